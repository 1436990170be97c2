//! The account of the work: its rows, and how long it lasts.

use predicates::prelude::*;
use predicates::str::contains;
use unicode_width::UnicodeWidthStr;

use crate::run::{RUN, scripted};
use crate::run_jobs;
use crate::support::{FOUR_TASKS, Project};

/// The row of the Markdown table that begins with `task`.
#[track_caller]
pub fn row(project: &Project, task: &str) -> String {
    let body = project.sh("ralph-gate report --markdown");
    let found = body.lines().find(|line| line.starts_with(&format!("| {task}")));
    found.unwrap_or_else(|| panic!("no row for {task:?} in {body}")).to_owned()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
}

const NO_TASK: &str = "*Changes that belong to no finished task*";
const NOTE: &str = "it was there already";

/// An agent that does each task but "Add logout", which it answers for.
fn with_an_answered_task() -> Project {
    let answer = format!("only-tick; sed -i '/logout/a\\  - because: {NOTE}' PROMPT.md");
    scripted("agent", &format!("case $n in 2) only-tick;; 3) {answer};; *) tick;; esac"))
}

#[test]
fn the_account_of_a_night_in_each_form() {
    let agent = "cat > /dev/null; case $RALPH_GATE_TASK in
        *discount*) feature discount; seq 9 > uv.lock; echo day one > progress.txt;;
        *shipping*) code shipping 'return 0'; done-with shipping;;
        *refund*) done-with refund; because refund 'total() does that';;
        *guide*) sed -i '/guide/s/\\[ \\]/[!]/; /guide/a\\  - blocked: In which language?' PROMPT.md;;
        esac";
    let project = Project::shop(FOUR_TASKS).program("agent", agent).env("COLUMNS", "100");
    let mut text = project.sh(&format!("ralph-gate {RUN} | sed -n '/^blocked/,$p'"));
    for command in ["status", "report", "report --markdown", "verify --since main --markdown"] {
        text += &format!("\n\n$ {command}\n{}", project.sh(&format!("ralph-gate {command} || true")));
    }
    let filters = vec![
        (r"ralph/\d{8}[\w-]+", "BRANCH"),
        (r"\b[0-9a-f]{8,40}\b", "COMMIT"),
        (r"\b\d+m?s\b", "TIME"),
        (r"\d{4}-\d\d-\d\d \d\d:\d\d", "DATE"),
        (r"Wrote .*", "Wrote PATH"),
    ];
    insta::with_settings!({filters => filters}, { insta::assert_snapshot!(text) });
}

#[test]
fn a_row_has_only_its_own_lines_commit_and_cost() {
    let agent = r#"seq $((n * 10)) > shared.py; test $n != 2 || git checkout -q shared.py; only-tick
        test $n != 3 || echo "  - because: see shared.py" >> PROMPT.md
        echo "{\"type\":\"result\",\"is_error\":false,\"total_cost_usd\":0.$n}""#;
    let project =
        scripted("claude", agent).config("judge = false").plan("- [ ] First\n- [ ] Second\n").commit();
    project.run("run").success();
    let [first, second] =
        ["HEAD~1", "HEAD"].map(|name| project.sh(&format!("git rev-parse --short=10 {name}")));
    assert_has(&row(&project, "First"), &["`shared.py` +10 −0, new |", &format!("| {first}<br>"), "0.10 |"]);
    assert_has(&row(&project, "Second"), &["`shared.py` +20 −0 |", &format!("| {second}<br>"), "0.50 |"]);
}

#[test]
fn a_tiny_change_that_a_judge_has_granted_is_quoted() {
    let project = scripted("agent", "seq $((n * n * 3)) > f$n.py; only-tick")
        .config(r#"judge.command = "echo '{\"ok\": true}'""#);
    project.run(RUN).success().stdout(contains("Weakest evidence: \"Add login\"\n"));
    project
        .run("report --markdown")
        .stdout(contains("only the judge has granted (1 file +3 −0)\n  ```text\n  +1\n"));
}

#[test]
fn a_question_in_the_closing_words_needs_the_person() {
    let project = scripted("agent", "echo 'Which server should I use?'").plan("- [ ] Send mail\n");
    project.run(RUN).code(4);
    project.run("report --markdown").stdout(contains("- **Question:** Which server should I use?\n"));
}

#[test]
fn each_job_has_its_own_row() {
    let project = run_jobs::add_jobs(Project::new(), run_jobs::TWO, "echo $t > $t; claim");
    project.run(run_jobs::RUN).success();
    for task in ["A", "B"] {
        assert_has(&row(&project, task), &[&format!("| `{task}` +1 −0, new |"), "s |"]);
    }
}

#[test]
fn what_no_task_has_changed_has_a_row_of_its_own() {
    let project = scripted("agent", "tick").file("mine.txt", "a\nb\n");
    project.run(&format!("{RUN} --allow-dirty")).success();
    assert_has(&row(&project, NO_TASK), &["| `mine.txt` +2 −0, new |"]);
    let judged = project.sh("git rev-parse HEAD");

    project.sh("git rm -q work-1.txt; git commit -qm later");
    assert_has(&row(&project, NO_TASK), &["`work-1.txt` +0 −1, deleted"]);
    let body = project.sh("ralph-gate report --markdown");
    assert_has(
        &body,
        &["**not judged**", &format!("was on commit {judged}, and the branch has changed since.")],
    );
}

#[test]
fn under_the_hook_what_mends_a_check_after_the_last_tick_is_shown() {
    let project = Project::new().plan("verify: `test -f mended`\n- [ ] Add login\n").commit();
    project.go().sh("tick");
    project.stop().is("continue");
    project.sh("echo 1 > mended");
    project.stop_again().is("complete");
    assert_has(&row(&project, NO_TASK), &["| `mended` +1 −0, new |"]);
    project.run("report --markdown").stdout(contains("together with changes that are not committed"));

    let commit = project.sh("git add -A; git commit -qm night; git rev-parse HEAD");
    project.run("report --markdown").stdout(contains(format!("The verdict is on commit {commit}.\n")));
    project.write("mended", "2");
    let body = project.sh("ralph-gate report --markdown");
    assert_has(
        &body,
        &["**not judged**", "The files have changed since the last verdict.", "`mended` +1 −0, new"],
    );
    assert!(!body.contains("passe"), "{body}");
}

#[test]
fn a_task_keeps_its_row_and_its_first_words_when_the_agent_tidies_the_plan() {
    let agent = "sed -i '/x] Add login/d' PROMPT.md; echo $n > f$n; only-tick; sed -i '/x] Add logout$/s/$/ (see f2)/' PROMPT.md";
    let project = scripted("agent", agent);
    project.run(RUN).success();
    assert_has(&row(&project, "Add login |"), &["`f1`"]);
    assert_has(&row(&project, "Add logout |"), &["`f2`"]);
}

#[test]
fn a_question_in_the_morning_hides_nothing_of_the_night() {
    for change in ["true", "echo mine > mine.txt"] {
        let project = with_an_answered_task();
        project.run(RUN).success();
        let log = project.sh("ralph-gate log");
        project.sh(change);
        project.prompt("Summarise what you did for PROMPT.md").stop().is("complete");
        if change == "true" {
            assert_eq!(project.sh("ralph-gate log"), log);
            assert_eq!(project.status()["loop"]["iteration"], 4);
        }

        assert!(project.sh("ralph-gate log").starts_with(&log), "{change}");
        assert_has(&project.status()["notes"].to_string(), &[NOTE]);
        assert_has(&row(&project, "Add login"), &["`work-1.txt`"]);
    }
}

#[test]
fn a_finished_plan_that_is_named_again_is_checked_again() {
    let project = Project::new().plan("verify: `test ! -f ../broken`\n- [ ] Add login\n").commit();
    project.go().sh("tick");
    project.stop().is("complete");
    project.prompt("Work through PROMPT.md").stop().is("complete");
    project.write("../broken", "");
    project.prompt("Work through PROMPT.md").stop().blocks_with("1 check failed");
}

#[test]
fn a_second_run_on_the_branch_keeps_the_first_ones_notes_until_the_merge() {
    let project = with_an_answered_task();
    project.run(RUN).success();
    project.sh("echo '- [ ] Add search' >> PROMPT.md");
    let both_runs = || contains(NOTE).and(contains("Add login")).and(contains("Add search"));
    project.run(RUN).success().stdout(both_runs().and(contains("git merge")));
    for command in ["status", "report", "report --markdown", "report -o -"] {
        project.run(command).success().stdout(both_runs());
    }

    project.sh("b=$(git branch --show-current); git switch -q main; git merge -q $b; echo '- [ ] Add help' >> PROMPT.md");
    project.run(RUN).success().stdout(contains(NOTE).not().and(contains("Add login").not()));
    project.run("report").stdout(
        contains(NOTE).not().and(contains("Done before this work began, or ticked by you: 4 tasks.")),
    );
}

#[test]
fn a_look_at_another_branch_loses_no_evidence() {
    let project = with_an_answered_task();
    project.run(RUN).success();
    let before = project.sh("ralph-gate report --markdown");
    let branch = project.sh("git branch --show-current; git switch -q main");
    assert_eq!(project.sh("ralph-gate report --markdown"), before);
    project.run("status").stdout(contains(format!("but on the branch {branch}")));

    project
        .prompt("Summarise what you did for PROMPT.md")
        .stop()
        .goes_unchecked(&format!("on the branch {branch}"));
    project.sh("git switch -q -");
    assert_eq!(project.kinds(), "changed none changed");
    assert_eq!(project.sh("ralph-gate report --markdown"), before);
}

#[test]
fn work_that_was_rolled_back_leaves_the_account() {
    let project = scripted("agent", "echo $n > f$n; only-tick");
    project.run(RUN).success();
    project.run("rollback 1").success();
    project.run(RUN).success();
    assert_has(&row(&project, "Add login"), &["| `f1` +1 −0, new |"]);
    assert_has(&row(&project, "Add logout"), &["| `f4` +1 −0, new |"]);
    project.run("report --markdown").stdout(contains(NO_TASK).not());
}

#[test]
fn status_names_no_branch_of_an_earlier_run() {
    for end in ["git branch -qd $b", "true"] {
        let project = scripted("agent", "tick");
        project.run(RUN).success();
        project.sh(&format!("b=$(git branch --show-current); git switch -q main; git merge -q $b; {end}"));
        project.sh("echo '- [ ] Add search' >> PROMPT.md");
        project.go();
        project.run("status").success().stdout(contains("ralph/").not());
        project.stop().is("continue");
        assert!(project.status()["loop"]["branch"].is_null(), "{end}");
    }
}

#[test]
fn verify_in_the_checkout_says_where_the_work_of_a_worktree_is() {
    let project = scripted("agent", "tick");
    project.run(&format!("{RUN} --worktree")).success();
    let hint = format!("but on the branch {}", project.status()["loop"]["branch"].as_str().unwrap());
    project.run("verify --since main").code(1).stdout(contains("3 of 3 tasks open").and(contains(&hint)));
    project.run("verify --since main --markdown").code(1).stderr(contains(&hint));
}

#[test]
fn accept_says_what_the_verdict_is_now_and_the_account_keeps_the_doubt() {
    for (change, now) in [
        ("true", "The verdict is now complete: 2 of 2 tasks done"),
        ("echo '- [ ] More' >> PROMPT.md", "The verdict is now continue: 1 of 3 tasks open"),
        ("echo mine > mine.txt", "`ralph-gate verify` gives the verdict"),
    ] {
        let project = scripted("agent", "tick; sed -i /reset/d PROMPT.md");
        project.run(RUN).code(3);
        project.sh(change);
        project.run("accept").success().stdout(contains(now));
        let body = project.sh("ralph-gate report --markdown");
        assert_has(&body, &["(accepted) an unfinished task is gone"]);
        assert!(!body.contains("Doubt"), "{body}");
    }
}

#[test]
fn the_short_form_of_twenty_tasks_fits_a_screen_and_any_ending_says_what_got_done() {
    let plan: String = (1..=20).map(|n| format!("- [ ] Task {n} {}\n", "of many words ".repeat(9))).collect();
    let project = scripted("agent", "tick").plan(&plan).commit().env("COLUMNS", "80");
    let ending = project.sh(&format!("ralph-gate {RUN} --max-iterations 19 | sed -n '/^limit/,$p'"));
    assert_has(&ending, &["19 of 20 tasks done: 19 with changes only"]);
    for text in [ending, project.sh("ralph-gate status")] {
        let rows: usize = text.lines().map(|line| line.width().div_ceil(80).max(1)).sum();
        let tasks =
            text.lines().filter(|line| line.contains("+1 −0") && line.ends_with("(with changes only)"));
        assert!(rows <= 40 && tasks.count() == 19, "{rows} rows in {text}");
    }
}

#[test]
fn the_page_leaves_out_what_is_over_its_limit_and_says_so() {
    let project = scripted("agent", "test $n != 1 || { seq 3000 > big.py; printf 'a\\0' > logo.png; }; tick");
    project.run(RUN).success();
    let page = project.sh("ralph-gate report -o -");
    assert_has(
        &page,
        &[
            "<ins>+999</ins>",
            "2001 more lines are left out",
            "at most 1,000 lines of a file",
            "It is no text",
        ],
    );
    assert!(!page.contains("<ins>+1000</ins>"));
}

#[test]
fn a_question_after_a_run_in_a_worktree_has_nothing_done_again() {
    let project = with_an_answered_task();
    project.run(&format!("{RUN} --worktree")).success();
    let before = project.sh("ralph-gate report --markdown; ralph-gate log");
    project.prompt("Summarise what you did for PROMPT.md").stop().goes_unchecked("and not merged");
    assert_eq!(project.sh("ralph-gate report --markdown; ralph-gate log"), before);

    project.sh("git switch -q $(git branch --list 'ralph/*')");
    project.prompt("Summarise what you did for PROMPT.md").stop().is("complete");
    assert_eq!(project.sh("ralph-gate report --markdown; ralph-gate log"), before);

    project.sh("git switch -q main; ralph-gate start");
    project.go().stop().blocks_with("3 of 3 tasks open");
}

#[test]
fn a_runs_checkpoint_is_not_named_for_a_later_verdict() {
    let project = scripted("agent", "tick").plan("verify: `test -f mended`\n- [ ] Add login\n").commit();
    project.run(&format!("{RUN} --max-iterations 1")).code(6);
    project.go().sh("touch mended");
    project.stop().is("complete");
    project.sh("git stash -qu");
    project.run("report --markdown").stdout(contains("**not judged**").and(contains("on commit").not()));
}

#[test]
fn what_is_merged_in_from_the_origin_is_in_no_row() {
    let project = scripted("agent", "tick");
    project.run(&format!("{RUN} --max-iterations 1")).code(6);
    project.sh("git switch -q main; seq 5 > others.py; git add -A; git commit -qm others; git switch -q -; git merge -q main");
    project.run(&format!("{RUN} --max-iterations 9")).success();
    project.run("report --markdown").stdout(contains("work-2.txt").and(contains("others.py").not()));
}

#[test]
fn a_squash_is_a_merge() {
    for flag in ["", "--worktree"] {
        let project = scripted("agent", "tick");
        project.run(&format!("{RUN} {flag}")).success();
        project.sh(
            "git switch -q main; git merge -q --squash $(git branch --list 'ralph/*'); git commit -qm all",
        );
        project.sh("echo edited > work-3.txt; echo '- [ ] Add search' >> PROMPT.md; git commit -qam more");
        project.run("verify").code(1).stdout(contains("not in these files").not());
        project.run(&format!("{RUN} {flag}")).success().stdout(contains("Add login").not());
    }
}

#[test]
fn a_subtask_has_the_work_that_its_task_was_ticked_with() {
    let project = Project::new().plan("- [ ] Auth\n  - [ ] Add login\n").file("mine.txt", "1\n").commit();
    project.write("mine.txt", "2\n");
    project.go().sh("echo 1 > login.py; only-tick; only-tick");
    project.stop().is("complete");
    assert_has(&row(&project, "Add login"), &["**with changes only** | `login.py` +1 −0, new |"]);
    assert_has(&row(&project, "Auth"), &["**by its subtasks**"]);
    assert_has(&row(&project, NO_TASK), &["`mine.txt` +1 −1"]);
}

#[test]
fn a_doubt_that_took_a_run_to_find_outlasts_another_edit() {
    let project = Project::shop("verify: `pytest`\n- [ ] Add discount\n").after("new-test vat").commit();
    project.go().sh("sed -i 's/assert vat/assert total/' tests/test_shop.py; feature discount");
    project.stop_for_good().is("review");
    project.write("README.md", "more");
    project.run("report --markdown").stdout(contains("the original of test_vat"));
}

#[test]
fn a_chat_on_another_branch_settles_no_doubt_and_asks_for_no_work() {
    for (agent, code, command) in [("tick; sed -i /reset/d PROMPT.md", 3, "clear"), ("tick", 0, "start")] {
        let project = scripted("agent", agent);
        project.run(RUN).code(code);
        project.sh("git switch -q main");
        project.prompt("Write a summary").sh("echo all > SUMMARY.md");
        project.stop().goes_unchecked(&format!("to work here without it, run `ralph-gate {command}`"));
        project.sh("rm SUMMARY.md; git switch -q -");
        project.run(RUN).code(code);
        assert_has(&row(&project, "Add login"), &["**with changes only** | `work-1.txt`"]);
    }
}

#[test]
fn an_agent_that_switches_to_the_runs_branch_is_held_to_its_ticks() {
    for flag in ["", "--worktree"] {
        let project = scripted("agent", "tick");
        project.run(&format!("{RUN} {flag} --max-iterations 1")).code(6);
        project.sh("git switch -q main");
        project
            .prompt("Switch to the branch and go on")
            .sh("git switch -q $(git branch --list 'ralph/*'); only-tick");
        project.stop().blocks_with("Add logout is open again");
    }
}

#[test]
fn a_tick_by_hand_does_not_bring_back_the_evidence_of_a_deleted_branch() {
    let project = scripted("agent", "tick");
    project.run(RUN).success();
    project.sh("git switch -q main; git branch -qD $(git branch --list 'ralph/*')");
    project.prompt("hello").stop().is("inactive");
    project.sh("sed -i 's/\\[ \\]/[x]/' PROMPT.md");
    project.prompt("Work through PROMPT.md").stop().is("complete").says("3 ticked earlier");
    project.run("report --markdown").stdout(contains("work-1.txt").not());
}
