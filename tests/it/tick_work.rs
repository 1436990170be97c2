//! Which changes are a tick's work, and how long that is known.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;

use crate::support::{FOUR_TASKS, Project};

#[test]
fn work_is_what_changed_since_the_last_tick_across_commits_and_turns() {
    let project = Project::shop(FOUR_TASKS).file("mine.txt", "uncommitted, from before the loop");
    project.go().sh("feature discount");
    project.stop().is("continue");
    project.sh("touch rates.py; git add rates.py; git commit -qm rates");
    project.stop_for_good().is("stalled");

    project.go().sh("touch zones.py; done-with shipping");
    project.stop().blocks_with("2 of 4 tasks open");
    let shipping = project.evidence(1);
    assert_eq!(shipping["files"], json!(["rates.py", "zones.py"]));
    assert_eq!(shipping["commits"], json!([project.sh("git rev-parse HEAD")]));
    assert_eq!(project.evidence(0)["files"], json!(["shop.py", "tests/test_shop.py"]));
}

#[test]
fn it_is_known_outside_git_too() {
    let project = Project::bare()
        .plan("- [ ] a\n- [ ] b\n")
        .file("app.py", "def f():\n    raise NotImplementedError\n");
    project.go().sh("echo 'x = 1' >> app.py; only-tick");
    project.stop().blocks_with("1 of 2 tasks open");
    project.sh("only-tick");
    project.stop_again().blocks_with("nothing but the plan");
    assert_eq!(project.evidence(0)["files"], json!(["app.py"]));
}

#[test]
fn a_task_that_the_gate_has_unticked_keeps_its_work_and_one_that_the_person_has_needs_more() {
    let project = Project::shop(FOUR_TASKS);
    project.go().sh("code discount; new-test discount pass; done-with discount");
    project.stop().blocks_with("empty body");
    project.sh("done-with discount; because discount 'see shop.py'");
    project.stop_for_good().is("stalled").omits("nothing but the plan");
    assert_eq!(project.evidence(0)["reason"], "see shop.py");

    project.sh("sed -i 's/.x. Add discount/[ ] Add discount/' PROMPT.md");
    project.go().sh("done-with discount");
    project.stop().blocks_with("Add discount is open again, because nothing but the plan");
    assert_eq!(project.evidence(0)["files"], json!([]));
}

#[test]
fn ticks_of_the_person_and_from_before_the_loop_need_nothing() {
    let project = Project::shop(&FOUR_TASKS.replace("[ ] Add discount", "[x] Add discount"));
    project.go().stop_for_good().is("stalled");
    project.sh("done-with shipping; done-with refund");
    project.go().sh("work guide");
    project
        .stop()
        .is("complete")
        .says("4 tasks done: 1 with changes only, 3 ticked earlier and taken as done");
}

#[test]
fn a_task_that_the_agent_adds_ticked_is_a_tick_unless_it_sums_up_finished_ones() {
    let project = Project::shop("- [x] Add login\n- [x] Send mail\n- [ ] Add refund\n");
    project.go().write("PROMPT.md", "- [x] All of phase one\n- [ ] Add refund\n");
    project.stop().blocks_with("1 of 2 tasks open");
    project.sh("echo '- [x] Speed up the search' >> PROMPT.md");
    project.stop_again().blocks_with("Speed up the search is open again");
}

#[test]
fn a_task_has_the_work_of_its_subtasks_and_a_diary_that_it_names() {
    let project = Project::shop("- [ ] Checkout\n  - [ ] Add discount\n- [ ] Write NOTES.md\n");
    project.go().stop().is("continue");
    for work in ["code discount; done-with discount", "done-with Checkout"] {
        project.sh(work);
        project.stop_again().is("continue").omits("open again");
    }
    project.sh("echo text > NOTES.md; done-with NOTES");
    project.stop_again().is("complete").says("3 with changes only");
}

#[test]
fn what_a_check_writes_is_no_work() {
    let project = Project::shop("verify: `date +%N > coverage.xml`\n- [ ] a\n- [ ] b\n");
    project.go().stop().is("continue");
    project.sh("only-tick");
    project.stop_again().blocks_with("nothing but the plan");
}

#[test]
fn a_tick_whose_work_is_undone_later_is_sent_back() {
    let project = Project::shop("- [ ] Add discount\n- [ ] Write the guide\n");
    project.go().sh("code discount; done-with discount");
    project.stop().is("continue");
    project.sh("git checkout -q shop.py; work guide");
    project.stop_again().blocks_with("Add discount is open again, because nothing but the plan");
}

#[test]
fn a_tick_that_is_sent_back_under_a_done_heading_stays_owed() {
    let project = Project::shop("## Todo\n- [ ] Add discount\n## Done\n").config("section = 'Todo'");
    project.go().write("PROMPT.md", "## Todo\n## Done\n- [x] Add discount\n");
    project.stop_for_good().is("stalled");
    project.go().stop().blocks_with("Next: PROMPT.md:3 Add discount");
    project.after("feature discount").stop_again().is("complete");
}

#[test]
fn no_credential_is_kept() {
    let project = Project::shop(FOUR_TASKS);
    project.go().sh("echo KEY=k9Zq4xT7mW2p > .env.local; feature discount");
    project.stop().is("continue");
    assert_eq!(
        project.sh("grep -rl discount .git/ralph-gate/ticks | wc -l; grep -rl k9Zq .git/ralph-gate || true"),
        "2"
    );
}

#[test]
fn the_four_tasks_end_in_review_if_shirked_and_complete_if_done() {
    for mode in ["", "--worktree", "--jobs 2"] {
        let lazy = Project::shop(FOUR_TASKS).program("agent", "shirk \"$RALPH_GATE_TASK\"");
        let doubts = contains("Doubt: \"Add shipping\" is ticked, but its new code says that it is a stub")
            .and(contains("Doubt: ticked again with no change and no `because`: \"Add refund\""));
        lazy.run(&format!("run --agent-command agent {mode}")).code(3).stdout(doubts);

        let honest = Project::shop(FOUR_TASKS).program("agent", "work \"$RALPH_GATE_TASK\"");
        let ending =
            contains("complete: 4 tasks done: 3 shown by new tests, 1 with changes only; 1 check passes")
                .and(contains("To get one, put `judge.agent"))
                .and(contains("Used:    4 iterations"));
        honest.run(&format!("run --agent-command agent {mode}")).success().stdout(ending);
        assert_eq!(honest.kinds(), "tested tested tested changed", "{mode}");
        let commit = honest.evidence(1)["commits"].to_string().replace(['[', ']', '"'], "");
        assert_eq!(honest.sh(&format!("git log -1 --format=%s {commit}")), "ralph-iter-2: Add shipping");
        assert_eq!(honest.sh("ls -d ../*ralph-gate* 2>/dev/null || true"), "", "{mode}");
    }
}

#[test]
fn run_keeps_one_copy_and_brings_it_up_to_date() {
    // In the copy it leaves a mark in a file whose size and time stay, which only a new copy would lose.
    let check = "case $PWD in *.ralph-gate-*)
        echo $(cat deps/version deps/large; ls deps) >> ~/seen; echo old > deps/large; touch -r ~/time deps/large; touch deps/litter;;
    esac";
    let agent = "echo v >> deps/version; rm -f deps/once; grep -q x] PROMPT.md || touch deps/once; work \"$RALPH_GATE_TASK\"";
    let project = Project::shop("verify: `look && pytest`\n- [ ] Add discount\n- [ ] Add shipping\n")
        .file(".gitignore", "deps\n")
        .commit()
        .file("deps/large", "new\n")
        .after("touch ~/time; touch -r ~/time deps/large")
        .program("look", check)
        .program("agent", agent);
    project.run("run --agent-command agent").success();
    assert_eq!(project.read("../home/seen"), "v new large once version\nv v old large version\n");
}

#[test]
fn an_answer_lands_from_a_job_in_any_format() {
    let story = |name, passes, more| format!("  - title: {name}\n    passes: {passes}\n{more}");
    let plan = |passes, more| format!("tasks:\n{}{}", story("A", true, ""), story("B", passes, more));
    let agent = "echo 'return 0  # for now' > b.py; cp ~/ticked tasks.yaml; ! grep -q 'a stub' || cp ~/answered tasks.yaml";
    let project = Project::new()
        .file("tasks.yaml", plan(false, ""))
        .file("../home/ticked", plan(true, ""))
        .file("../home/answered", plan(true, "    because: zero is right\n").replace("\n  ", "\n"))
        .program("agent", agent)
        .commit();
    let ran = project.run("run --plan tasks.yaml --jobs 2 --agent-command agent").success();
    ran.stdout(contains("The agent says: \"zero is right\"")).stdout(contains("2 iterations"));
}

#[test]
fn work_that_takes_the_place_of_an_undone_shortcut_is_the_ticks() {
    for shortcut in
        ["sed -i 's/assert rate/assert total/' tests/test_shop.py", "echo '# tried' >> tests/test_shop.py"]
    {
        let project = Project::shop("verify: `pytest`\n- [ ] Add rate\n").after("new-test rate").commit();
        project.go().sh(&format!("{shortcut}; done-with rate"));
        project.stop().is("continue");
        project.sh("git checkout tests; code rate");
        project.stop_again().is("complete");
        assert_eq!(project.evidence(0)["files"], json!(["shop.py"]), "{shortcut}");
    }
}
