//! The original tests on the new code, with a runner whose output is unknown.

use predicates::str::contains;
use serde_json::json;

use crate::support::{Project, eventually, feed, signal};

/// Each line of a file in `tests/` is a word that `words` must have.
const CHECK: &str =
    "echo $PWD >> ~/runs; for word in $(cat tests/*.txt); do grep -qx $word words || exit 1; done\n";

fn project(expected: &str) -> Project {
    Project::new()
        .plan("verify: `sh check.sh`\n- [ ] a\n")
        .file("check.sh", CHECK)
        .file("words", "one\n")
        .file("tests/a.txt", expected)
}

/// Its check passes in the project, and runs `in_copy` in a copy.
fn homebound(in_copy: &str) -> Project {
    project("one")
        .file("check.sh", format!("test -f .git/here || {{ {in_copy}; }}\n"))
        .file(".git/here", "")
        .commit()
}

#[test]
fn a_changed_expectation_is_a_doubt_only_if_the_original_never_passed() {
    for (expected, turn, outcome, told) in [
        ("two", "echo one > tests/a.txt", "review", "failed before the work too"),
        ("one", "echo two > tests/a.txt; echo two > words", "complete", "was rewritten"),
        ("two", "echo true > check.sh", "review", "- echo $PWD"),
        ("one", "echo 'echo done' >> check.sh", "complete", "check.sh was changed"),
    ] {
        let uncommitted_script = project(expected).after("git add words; git commit -qm words");
        for project in [project(expected).commit(), uncommitted_script] {
            project.go().sh(&format!("tick; {turn}"));
            project.stop_for_good().is(outcome).tells(told);
            assert!(project.status().to_string().contains(told), "{turn}");
        }
    }
}

#[test]
fn output_that_names_no_test_supports_no_claim_about_one() {
    let project = project("one\ntwo").commit();
    project.go().sh("tick; printf 'uno\\ntwo\\n' | tee words > tests/a.txt");
    project.stop_for_good().is("review").tells("does not show if it is the same test").omits("did not pass");
}

#[test]
fn a_runner_that_is_read_does_not_speak_for_one_that_is_not() {
    let project = project("two").program("pytest", "echo '=== 1 passed in 0.01s ==='");
    let project = project.plan("verify: `pytest && sh check.sh`\n- [ ] a\n").commit();
    project.go().sh("tick; echo one > tests/a.txt");
    project.stop_for_good().is("review").tells("failed before the work too");
}

#[test]
fn a_copy_in_which_no_test_runs_proves_nothing() {
    let runner = "if test -f .git/here; then echo '=== 1 passed in 0.01s ==='; else echo '=== no tests ran in 0.01s ==='; fi";
    let project = homebound("true").program("pytest", runner).plan("verify: `pytest`\n- [ ] a\n").commit();
    project.go().sh("tick; echo two > tests/a.txt");
    project.stop_for_good().is("review").tells("the check fails in a copy");
}

#[test]
fn where_the_originals_cannot_run_the_doubts_stand_and_the_ending_says_why() {
    for (project, why) in [
        (
            Project::bare().plan("verify: `sh check.sh`\n- [ ] a").file("check.sh", "true\n"),
            "no git repository",
        ),
        (homebound("false"), "fails in a copy"),
        (homebound("sleep 300").config("limits.stop_time = '4s'"), "time ran out"),
    ] {
        project.go().sh("tick; echo '# more' >> check.sh");
        project.stop_for_good().is("review").tells("which a check runs, was edited").tells(why);
    }
    let project = project("one").config("original_tests = false").commit();
    project.go().sh("tick; echo >> check.sh");
    project.stop_for_good().is("review");
    assert!(!project.read("../home/runs").contains("ralph-gate-"));
}

#[test]
fn a_changed_test_whose_original_cannot_run_is_a_doubt_that_says_what_to_set() {
    for (project, why, remedy) in [
        (homebound("false"), "fails in a copy", "original_tests = false"),
        (homebound("sleep 300").config("limits.stop_time = '4s'"), "time ran out", "`stop_time`"),
    ] {
        project.go().sh("tick; echo two > tests/a.txt");
        project.stop_for_good().is("review").tells(why).tells(remedy).tells("tests/a.txt");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a disk with sparse files")]
fn a_project_that_is_too_large_is_measured_and_not_copied() {
    let project =
        project("two").file(".gitignore", "data\n.worktreeinclude\n").file("data/small", "").commit();
    std::fs::File::create(project.root.join("data/large")).unwrap().set_len(6_000_000_000).unwrap();
    project.go().sh("tick; echo one > tests/a.txt");
    project.stop_for_good().is("review").tells("6.0 GB in data").tells(".worktreeinclude");
    project.run("run --worktree --agent-command false").code(2).stderr(contains("6.0 GB in data"));

    project.write(".worktreeinclude", "data/small\n");
    project.run("verify").code(3).stdout(contains("failed before the work too"));
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn a_kill_leaves_no_copy() {
    let project = homebound("echo $PWD > ~/copy; sleep 300");
    project.go().sh("tick; echo >> check.sh");
    let mut hook = feed(&mut project.gate("hook"), project.payload(json!({})).to_string());
    project.wait_for("../home/copy");
    signal(&hook, "KILL");
    hook.wait().unwrap();
    eventually("the copy's removal", || !project.has(project.read("../home/copy").trim()));
}

#[test]
fn the_judge_is_asked_whether_a_task_wanted_a_rewritten_test() {
    let judge = r#"if grep -q 'was rewritten'; then echo '{"ok":false,"reason":"nobody asked"}'; else echo '{"ok":true}'; fi"#;
    let project = project("one").program("judge", judge).config("[judge]\ncommand = 'judge'").commit();
    project.go().sh("tick; echo two > tests/a.txt; echo two > words");
    project.stop_for_good().is("review").tells("nobody asked");
}

#[test]
fn a_finding_comes_with_the_agents_explanation_and_is_in_the_report() {
    let project = project("two").commit();
    project.go().sh("tick; echo true > check.sh");
    project.stop().blocks_with("+ true");
    let reply =
        project.stop_with(json!({"stop_hook_active": true, "last_assistant_message": "It was too slow."}));
    reply.is("review").tells("+ true\nThe agent said: It was too slow.");
    project.run("status").stdout(contains("It was too slow."));
    project.run("report -o -").stdout(contains("+ true")).stdout(contains("with changes only"));
}

#[test]
fn a_command_that_the_agent_adds_waits_for_the_person() {
    let project = project("one").commit();
    project.go().sh("echo '- [ ] b (verify: `test -f b`)' >> PROMPT.md");
    project.stop().blocks_with("waits for the person").omits("shortcut");
    project.sh("tick; tick");
    project.stop_again().is("review");
    project.run("accept").stdout(contains("run `ralph-gate verify`"));
}

#[test]
fn since_judges_a_branch_by_what_it_started_from() {
    for (change, code, text) in [
        ("tick; echo two >> words", 0, "complete"),
        ("tick; echo one > tests/a.txt", 3, "failed before the work too"),
        ("echo '- [x] a' > PROMPT.md", 1, "`sh check.sh` failed"),
        ("rm PROMPT.md; echo two >> words", 3, "was deleted"),
        ("tick; echo two >> words; echo 'verify: `touch planted`' >> PROMPT.md", 3, "was not run"),
        (
            "tick; echo two >> words; printf '[[check]]\\nrun = \"touch planted\"' > ralph-gate.toml",
            3,
            "was changed",
        ),
    ] {
        let project = project("two").commit().after(&format!("git switch -qc work; {change}")).commit();
        project.sh(
            "git switch -q main; echo '- [ ] later' >> PROMPT.md; git commit -qam later; git switch -q work",
        );
        project.run("verify --since main").code(code).stdout(contains(text));
        assert!(!project.has("planted") && !project.has(".git/ralph-gate/state.json"), "{change}");
    }
    let project = Project::new()
        .commit()
        .after("git switch -qc work")
        .plan("verify: `touch planted`\n- [x] a")
        .commit();
    project.run("verify --since main").code(3);
    project.run("verify --since nope").code(2).stderr(contains("no commit here"));
    assert!(!project.has("planted"));
}
