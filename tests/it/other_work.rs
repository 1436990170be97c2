//! Turns that are not about the plan. `stories` has the whole table; these hold the words and the rarer cases.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;

use crate::run::{RUN, scripted};
use crate::support::Project;

const PLAN: &str = "- [ ] Add login\n- [ ] Send the reset mail\n";

#[test]
fn each_turn_is_decided_on_its_own() {
    let project = Project::new().plan(PLAN).commit();
    for edit in ["one", "two"] {
        project.prompt("fix this typo").write("README", edit);
        project.stop().blocks_with("change nothing and stop");
        project.stop_again().goes_unchecked("2 of 2 tasks open").tells("ralph-gate pause");
    }
    project.prompt("what is this?").stop().goes_unchecked("say \"Work through PROMPT.md\"").omits("pause");
    assert_eq!(project.status()["loop"]["state"], "not begun");

    project.prompt("OK, carry on").write("login.rs", "");
    project.stop().blocks_with("something else");
    project.write("mail.rs", "");
    project.stop_again().is("continue").omits("something else");
    project.stop_again().blocks_with("No file and no task changed");
}

#[test]
fn in_a_finished_project_a_question_runs_no_check_and_an_edit_is_only_tested() {
    let plan = "verify: `touch ../ran`\n- [x] a\n  - verify: `test ! -f broken`\n";
    let project = Project::new().plan(plan);
    project.prompt("what does this do?").stop().leaves_it_alone();
    assert!(!project.has("../ran"));
    project.prompt("fix this typo").write("README", "fixed");
    project.stop().leaves_it_alone();
    assert!(project.has("../ran"));

    project.prompt("try something").write("broken", "");
    project.stop().blocks_with("`test ! -f broken` failed").omits("[!]").omits("open again");
    project.sh("rm broken");
    project.stop_again().leaves_it_alone();
    assert_eq!(project.read("PROMPT.md"), plan);
}

#[test]
fn a_morning_chat_does_not_hide_the_night() {
    for (name, plan, flags) in [
        ("complete", PLAN, ""),
        ("at a limit", PLAN, "--max-iterations 1"),
        ("with only a check", "verify: `test -f f2`", ""),
    ] {
        let project = scripted("agent", "tick; touch f$n").plan(plan);
        project.gate(&format!("{RUN} {flags}")).output().unwrap();
        let night = || {
            let state = project.status()["loop"].clone();
            (
                project.sh("ralph-gate log --json"),
                json!([state["state"], state["iteration"], state["branch"]]),
            )
        };
        let before = night();
        project.prompt("what happened?").stop_for_good();
        project.prompt("fix this typo").write("README", "fixed");
        project.stop_for_good();
        assert_eq!(night(), before, "{name}");
        project.run("report --output -").success().stdout(contains("ralph-iter-1"));
    }
}

#[test]
fn a_prompt_takes_up_a_run_that_ended_early_and_the_next_run_does_not_take_the_sessions_work_for_its_own() {
    let project = scripted("agent", "tick");
    project.run(&format!("{RUN} --max-iterations 1")).code(6);
    project.prompt("what happened?").stop().goes_unchecked("ended at a limit").tells("ralph-gate resume");
    project.go().write("by-hand", "");
    project.stop().blocks_with("2 of 3 tasks open");
    project.stop_again().is("limit");
    assert_eq!(project.sh("ralph-gate log | wc -l"), "4");
    project.run(RUN).code(2).stderr(contains("by-hand"));
}

#[test]
fn another_task_file_is_said_to_be_unwatched() {
    let others = |project: Project| project.file("TODO.md", "- [ ] a").file("docs/PROMPT.md", "- [ ] a");
    for (prompt, file) in
        [("Work through the plan in TODO.md", "TODO.md"), ("do @docs/PROMPT.md", "docs/PROMPT.md")]
    {
        for project in [others(Project::new().plan(PLAN)), others(Project::new())] {
            let reply = project.prompt(prompt).stop().is("inactive");
            reply
                .tells(&format!("{file} is not watched"))
                .tells(&format!("`ralph-gate start --plan {file}`"));
            project.prompt("thanks").stop().omits("not watched");
        }
    }
    let project = others(Project::new().plan(PLAN));
    project.prompt("copy the tasks of TODO.md to PROMPT.md").stop().is("continue").omits("not watched");
}

#[test]
fn with_only_checks_the_reason_allows_for_a_failing_test() {
    let project = Project::new().config("[[check]]\nrun = 'test ! -f red'");
    project.prompt("write a failing test").write("red", "");
    project.stop().blocks_with("If the person asked for a failing test");
    project.stop_for_good().is("stalled");
    project.prompt("fix this typo").write("README", "fixed");
    project.stop().is("continue");
    project.write("README", "fixed again");
    project.stop_again().is("stalled").tells("had failed before this turn");
}

#[test]
fn status_opens_with_whether_the_gate_is_on() {
    for (set_up, why) in [
        ("ralph-gate init", None),
        ("ralph-gate init --scope user; ralph-gate start", None),
        ("true", Some("no hook is registered")),
        ("ralph-gate init --scope user", Some("no loop has been started")),
        (
            "ralph-gate init; echo 'activation = \"manual\"' > ralph-gate.toml",
            Some("no loop has been started"),
        ),
        ("ralph-gate init; ralph-gate pause", Some("paused")),
        ("rm PROMPT.md; ralph-gate init", Some("still the starter plan")),
        (
            "ralph-gate init; ralph-gate start --max-iterations 1; for n in 1 2; do echo {} | ralph-gate; done",
            Some("ended at a limit"),
        ),
    ] {
        let project = Project::new().plan(PLAN).after(set_up);
        let gate = project.status()["gate"].clone();
        let first_line = project.sh("ralph-gate status | head -1");
        assert_eq!(gate["on"], why.is_none(), "{set_up}");
        match why {
            None => assert_eq!(first_line, "Gate: on"),
            Some(why) => {
                assert_eq!(first_line, format!("Gate: off, because {}", gate["why"].as_str().unwrap()));
                assert!(first_line.contains(why), "{first_line}");
            }
        }
    }
    Project::new().run("status").code(2).stdout("Gate: off, because there is no plan\n");
    Project::new()
        .config("nope = 1")
        .run("status --json")
        .code(2)
        .stdout(contains("\"on\":false").and(contains("nope")));
}

#[test]
fn talk_about_a_finished_plan_keeps_its_log_and_its_ticks() {
    let project = Project::new().plan("- [ ] Update the README\n  - verify: `test ! -f broken`\n");
    project.go().stop().is("continue");
    project.sh("sed -i 's/\\[ \\]/[x]/' PROMPT.md");
    project.stop_again().is("complete");
    let log = project.sh("ralph-gate log");
    let plan = project.read("PROMPT.md");

    project.prompt("did the plan go well?").stop().leaves_it_alone();
    project.prompt("please update the README badges").write("broken", "");
    project.stop().blocks_with("If your change caused this");
    assert_eq!(project.sh("ralph-gate log"), log);
    assert_eq!(project.read("PROMPT.md"), plan);
}

#[test]
fn a_longer_file_name_does_not_name_the_plan() {
    let project = Project::new().plan(PLAN);
    for prompt in ["what is SYSTEM_PROMPT.md?", "read old-prompt.md", "see PROMPT.mdx"] {
        project.prompt(prompt).stop().goes_unchecked("not about the plan");
    }
    for prompt in ["do @PROMPT.md.", "do `./PROMPT.md`", "请完成PROMPT.md的任务"] {
        project.prompt(prompt).stop().is("continue");
    }
}

#[test]
fn the_shortcut_of_a_session_that_came_second_stays_in_doubt() {
    let project = Project::new().plan(PLAN);
    project.prompt_with("hook", json!({"session_id": "first", "prompt": "what is this?"}));
    project.prompt("carry on");
    project.stop_with(json!({"session_id": "first"})).is("inactive");
    project.write("PROMPT.md", "- [x] Add login\n");
    project.write("login.py", "");
    project.stop().goes_unchecked("1 doubt");
    project.go().stop().blocks_with("Send the reset mail");
    project.stop_again().is("review");
}
