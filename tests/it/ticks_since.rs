//! `verify --since`: a branch's commits stand in for its stops.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::{FOUR_TASKS, Project};

/// A branch with a commit for each of `steps`.
fn branch(project: Project, steps: &[&str]) -> Project {
    project.sh("git switch -qc work");
    for step in steps {
        project.sh(&format!("{step}; git add -A; git commit -qm step"));
    }
    project
}

#[test]
fn the_four_tasks_end_in_review_if_shirked_and_complete_if_done() {
    let apart = ["shirk discount", "shirk shipping", "shirk refund", "shirk guide"];
    for steps in [&apart[..], &[&apart.join("; ")]] {
        let doubt = contains("1 doubt").and(contains("\"Add shipping\" is ticked, but its new code says"));
        branch(Project::shop(FOUR_TASKS), steps).run("verify --since main").code(3).stdout(doubt);
    }
    let honest = [
        "work discount",
        "code shipping; new-test shipping",
        "done-with shipping",
        "work refund",
        "work guide",
    ];
    let project = branch(Project::shop(FOUR_TASKS), &honest);
    let ending =
        contains("4 tasks done: 3 shown by new tests, 1 with changes only").and(contains("Notes").not());
    project.run("verify --since main").success().stdout(ending);
    assert_eq!(project.sh("git status --porcelain; ls .git/ralph-gate"), "logs");
}

#[test]
fn only_an_unanswered_stub_or_empty_test_is_a_doubt() {
    for (work, code, text) in [
        ("code refund; new-test refund pass", 3, "an empty body"),
        ("code refund 'todo!()'; because refund 'it is never called'", 0, "it is never called"),
        ("true", 0, "nothing but the plan"),
        ("code refund; sed -i 's/ in full//' PROMPT.md", 0, "lost words"),
        ("code refund; new-test refund 'assert total'", 0, "pass without its code"),
    ] {
        let plan = "verify: `pytest`\n- [ ] Add refund in full\n- [ ] Add discount\n";
        let project =
            branch(Project::shop(plan), &[&format!("{work}; done-with Add.refund"), "work discount"]);
        project.run("verify --since main").code(code).stdout(contains(text));
    }
}

#[test]
fn a_branch_that_only_ticks_is_a_doubt_committed_or_not() {
    for steps in [&["done-with ."][..], &[]] {
        let project = branch(Project::shop(FOUR_TASKS), steps).after("done-with .");
        project
            .run("verify --since main")
            .code(3)
            .stdout(contains("nothing was changed for 4 of the 4 ticks"));
    }
}

#[test]
fn a_stub_that_was_mended_or_merged_in_is_none_of_the_branchs() {
    let project = branch(
        Project::shop("- [ ] Add shipping\n"),
        &["shirk shipping", "sed -i 's/raise.*/return 1/' shop.py"],
    );
    project.sh(
        "git switch -q main; echo 'raise NotImplementedError' > theirs.py; git add -A; git commit -qm theirs",
    );
    project.sh("git switch -q work; git merge -q --no-edit main");
    project.run("verify --since main").success().stdout(contains("stub").not());
}

#[test]
fn the_ticks_that_a_plan_has_when_the_branch_adds_it_are_history() {
    let project = Project::shop("").after("git rm -q PROMPT.md; git commit -qm none");
    let project = branch(
        project,
        &["printf '%s\\n' '- [x] Old' '- [x] Older' '- [ ] Add refund' > PROMPT.md", "work refund"],
    );
    project.run("verify --since main").success().stdout(contains("1 with changes only, 2 ticked earlier"));
}

#[test]
fn a_configured_judge_gets_each_task_with_its_own_commits() {
    let judge = r#"if grep -q 'def shipping'; then echo '{"ok": false, "reason": "no rates"}'; else echo '{"ok": true}'; fi"#;
    let project =
        Project::shop(FOUR_TASKS).config("judge.command = 'judge'").program("judge", judge).commit();
    let steps = [
        "work discount",
        "printf 'def shipping(): 0' > rates.py; done-with shipping",
        "work refund",
        "work guide",
    ];
    let refusal = contains("1 of 4 tasks open")
        .and(contains("Add shipping is open again, because the judge did not find it done: no rates"));
    branch(project, &steps).run("verify --since main").code(1).stdout(refusal);
}
