//! What happens while a stop's checks run: other processes come, and the plan changes.

use std::process::Child;

use serde_json::json;

use crate::support::{Project, Reply, eventually, feed, signal};

/// The program `held`, which notes its id and then waits for as long as the file `hold` is there.
const HELD: &str = "echo $$ >> ../began; while [ -f ../hold ]; do sleep 0.01; done; echo $$ >> ../ended";

fn holding(plan: &str) -> Project {
    Project::new().program("held", HELD).file("../hold", "").plan(plan)
}

fn begin_stop(project: &Project, follows_block: bool) -> Child {
    feed(&mut project.gate("hook"), project.payload(json!({"stop_hook_active": follows_block})).to_string())
}

fn let_checks_end(project: &Project) {
    project.sh("rm ../hold");
}

#[test]
fn the_loop_is_there_for_others_while_its_first_checks_run() {
    let project = holding("verify: `held`\n- [ ] a");
    let stop = begin_stop(&project, false);
    project.wait_for("../began");
    let seen = project.status()["loop"].clone();
    assert_eq!(json!([seen["state"], seen["owner"], seen["iteration"]]), json!(["at work", "a", 0]));
    project.prompt_with("hook", json!({"session_id": "b", "prompt": "Work through PROMPT.md"}));
    project.stop_with(json!({"session_id": "b"})).goes_unchecked("another session");

    let_checks_end(&project);
    Reply::of(stop).is("continue");
    assert_eq!(project.lines("../began"), 1, "the other session has made the stop begin again");
}

#[test]
fn a_control_or_the_owners_prompt_ends_the_checks_and_the_stop_begins_again() {
    let accept: fn(&Project) = |project| drop(project.run("accept").success());
    let prompt: fn(&Project) =
        |project| project.prompt_with("hook", json!({"prompt": "Go on with the plan"}));
    // Only `accept` settles the doubt about the deleted task.
    for (name, come_between, outcome) in [("accept", accept, "complete"), ("a prompt", prompt, "continue")] {
        let project = holding("verify: `held`\n- [ ] Add login\n- [ ] Send mail\n");
        project.go().sh("tick; sed -i /mail/d PROMPT.md");
        let stop = begin_stop(&project, false);
        project.wait_for("../began");
        project.sh("cp ../began ../first");
        come_between(&project);
        project.assert_ended("../first");
        eventually("the second run of the check", || project.lines("../began") == 2);

        let_checks_end(&project);
        assert_eq!(Reply::of(stop).outcome(), outcome, "{name}");
        assert_eq!((project.lines("../began"), project.lines("../ended")), (2, 1), "{name}");
    }
}

#[test]
fn a_control_that_comes_as_the_last_check_ends_is_not_written_over() {
    let project = Project::new().plan("verify: `ralph-gate pause`\n- [ ] a");
    project.go().stop().is("inactive").says("paused");
    assert_eq!(project.status()["loop"]["state"], "paused");
}

#[test]
fn a_task_that_is_ticked_during_the_checks_is_tested_in_the_same_stop() {
    let project = holding("verify: `held`\n- [ ] a\n  - verify: `echo not yet; false`\n");
    let stop = begin_stop(&project, false);
    project.wait_for("../began");
    project.sh("tick");
    let_checks_end(&project);
    Reply::of(stop).blocks_with("`echo not yet; false` failed");
    assert!(project.read("PROMPT.md").contains("- [ ] a"));
    assert_eq!(project.lines("../began"), 1);
}

#[test]
fn a_plan_is_read_four_times_at_most_in_one_stop() {
    // Each task's check ticks the next task.
    let chain = |tasks: usize| {
        let plan: String = (0..tasks).map(|n| format!("- [ ] Task {n}\n  - verify: `tick {n}`\n")).collect();
        Project::new().plan(&plan).after("tick")
    };
    chain(4).stop().is("complete");
    chain(5).stop().is("error").says("PROMPT.md keeps changing");
}

#[test]
fn a_second_stop_waits_for_the_first_and_goes_on_from_what_that_saved() {
    let project = holding("verify: `held; false`\n- [ ] a");
    project.go();
    let first = begin_stop(&project, false);
    project.wait_for("../began");
    let second = begin_stop(&project, true);
    // Gives the second its chance to push in. Nothing below depends on how long this is.
    project.sh("sleep 0.5");
    assert_eq!(project.lines("../began"), 1);

    let_checks_end(&project);
    Reply::of(first).is("continue").omits("No file and no task changed");
    Reply::of(second).blocks_with("No file and no task changed");
    assert_eq!(project.status()["loop"]["iteration"], 2);
    assert_eq!((project.lines("../began"), project.read("../ended")), (2, project.read("../began")));
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn a_stop_whose_turn_never_comes_runs_no_check_and_gives_up() {
    let project = holding("verify: `held`\n- [ ] a");
    let mut first = begin_stop(&project, false);
    project.wait_for("../began");
    // Frozen, the first keeps its place and does not learn of the shorter time.
    signal(&first, "STOP");
    project.write("ralph-gate.toml", "limits.stop_time = '1s'");
    let accepted = project.run("accept");
    let second = project.stop_again();
    first.kill().unwrap();
    first.wait().unwrap();

    accepted.success();
    second.is("error").says("another stop is still being checked");
    assert_eq!(project.lines("../began"), 1);
}
