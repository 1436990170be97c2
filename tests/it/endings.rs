//! `stop_hook_active`, stalls and limits, through the binary.

use serde_json::{Value, json};

use crate::support::Project;

fn in_and_outside_git(test: impl Fn(Project)) {
    test(Project::new().commit());
    test(Project::bare());
}

fn running(kind: &str) -> Value {
    json!([{"id": "b1", "type": kind, "status": "running", "description": "slow job"}])
}

#[test]
fn an_idle_agent_gets_one_more_try() {
    in_and_outside_git(|project| {
        let project = project.plan("verify: `echo x >> checked.log`\n- [ ] a\n").config("");
        project.stop().is("continue");
        project.sh("echo 'Some prose.' >> PROMPT.md; touch ralph-gate.toml");
        project
            .stop_again()
            .blocks_with("No file and no task changed since the last block (stop_hook_active)");
        project.stop_again().is("stalled").says("stop_hook_active").tells("1 of 1 tasks open");
    });
}

#[test]
fn without_a_turn_or_a_record_or_with_once_a_flagged_stop_ends() {
    let (project, flagged) = (Project::new().plan("- [ ] a\n- [ ] b"), r#"{"stop_hook_active": true}"#);
    project.hook("hook", flagged).is("stalled").says("no record");
    project.hook("hook", "{}").is("continue");
    project.hook("hook", flagged).is("stalled").says("took no turn");
    project.hook("hook --once", "{}").is("continue");
    project.sh("tick");
    project.hook("hook --once", flagged).is("stalled").says("--once");
}

#[test]
fn steady_progress_is_no_stall() {
    in_and_outside_git(|project| {
        let project = project.plan("- [ ] a");
        project.stop().is("continue");
        for edit in 0..12 {
            project.write("dirty.txt", format!("{edit:02}"));
            project.stop_again().is("continue").omits("last try");
        }
    });
}

#[test]
fn a_commit_alone_is_no_change() {
    let project = Project::new().plan("- [ ] a").file("work.txt", "x").config("limits.idle = 0");
    project.stop().is("continue");
    project.commit().stop_again().is("stalled");
}

#[test]
fn going_back_and_forth_stalls_after_a_warning() {
    in_and_outside_git(|project| {
        let project = project
            .plan("verify: `echo x >> checked.log`\n- [ ] a")
            .config("limits.repeats = 3")
            .file("f", "A");
        project.stop().is("continue");
        for (content, warns) in [("B", false), ("A", true), ("B", true)] {
            project.write("f", content);
            assert_eq!(project.stop_again().is("continue").reason().contains("take another approach"), warns);
        }
        project.write("f", "A");
        project.stop_again().is("stalled").says("3 times");
    });
}

#[test]
fn the_same_error_after_five_rewrites_stalls_and_a_falling_count_does_not() {
    for (errors, last) in [("3", "stalled"), ("$(cat n)", "continue")] {
        let project = Project::new()
            .plan(&format!("verify: `echo \"{errors} errors in 0.$(cat n)s\"; false`"))
            .file("n", "9");
        project.stop().is("continue");
        for n in [8, 7, 6] {
            project.write("n", n.to_string());
            project.stop_again().is("continue");
        }
        project.write("n", "5");
        project.stop_again().is(last);
    }
}

#[test]
fn the_iteration_limit_allows_that_many_blocks_and_done_comes_first() {
    for (tasks, last) in [(2, "complete"), (3, "limit")] {
        let project =
            Project::new().plan(&format!("Run at most 2 iterations.\n{}", "- [ ] a\n".repeat(tasks)));
        project.stop().is("continue");
        project.sh("tick");
        project.stop_again().is("continue");
        project.sh("tick");
        project.stop_again().is(last);
        assert_eq!(
            (&project.status()["loop"]["outcome"], &project.status()["loop"]["iteration"]),
            (&json!(last), &json!(2))
        );
    }
}

#[test]
fn time_and_deadline_limits_are_named() {
    let project = Project::new().plan("- [ ] a").config("limits.time = '1ms'");
    project.go().sh("sleep 0.01");
    project.stop().is("limit").says("time limit (1ms)");
    Project::new()
        .plan("- [ ] a")
        .config("limits.deadline = '2020-01-01 06:00'")
        .stop()
        .is("limit")
        .says("deadline");
}

#[test]
fn a_subagent_is_waited_for_and_its_wake_up_is_no_new_turn() {
    let project =
        Project::new().plan("verify: `echo >> ../runs; false`\n- [x] a").config("limits.iterations = 2");
    project.go().stop_with(json!({"background_tasks": running("subagent")})).is("waiting").tells("slow job");
    assert!(!project.has("../runs"));
    project.prompt("<task-notification>\n<task-id>b1</task-id>").stop().blocks_with("stop_hook_active");
    project.stop_again().is("limit");
}

#[test]
fn an_idle_agent_waits_for_its_shell_once() {
    let project = Project::new().plan("- [ ] a").config("limits.idle = 0");
    project.stop_with(json!({"background_tasks": running("shell")})).is("continue");
    project
        .stop_with(json!({"stop_hook_active": true, "background_tasks": running("shell")}))
        .is("waiting")
        .tells("may never end");
    project.stop().is("stalled");
}

#[test]
fn tokens_count_each_message_once_across_subagents_and_stops() {
    let line = |id: &str| {
        json!({"message": {"id": id, "usage": {"input_tokens": 100, "output_tokens": 20, "cache_creation_input_tokens": 5, "cache_read_input_tokens": 9000}}}).to_string()
    };
    let project = Project::new().plan("- [ ] a\n- [ ] b\n- [ ] c").config("limits.tokens = 500");
    let event = |name: &str, flagged: bool| json!({"hook_event_name": name, "prompt": "PROMPT.md", "stop_hook_active": flagged, "transcript_path": project.beside("t.jsonl")});
    let append = |text: &str| project.write("../t.jsonl", project.read("../t.jsonl") + text);
    append(&format!("{}\n", line("before the turn")));
    project.prompt_with("hook", event("", false));
    let half = line("m2");
    append(&format!("{0}\nnot json\n{0}\n{1}", line("m1"), &half[..30]));
    project.write("../t/subagents/agent-1.jsonl", line("s1") + "\n");
    project.stop_with(event("Stop", false)).is("continue");
    assert_eq!(project.status()["loop"]["tokens"], 250);
    append(&format!("{}\n{}\n", &half[30..], line("m1")));
    project.stop_with(event("Stop", true)).is("continue");
    assert_eq!(project.status()["loop"]["tokens"], 375);
    append(&line("m3"));
    project.stop_with(event("Stop", true)).is("limit").says("tokens limit (500)");
}

#[test]
fn a_stop_that_would_stall_waits_for_the_wake_up_that_the_agent_scheduled() {
    let project = Project::new().plan("- [ ] a").config("limits.idle = 0\nlimits.iterations = 3");
    let stop = |flagged: bool| {
        project.stop_with(
            json!({"stop_hook_active": flagged, "session_crons": [{"id": "c1", "prompt": "check CI"}]}),
        )
    };
    project.go();
    stop(false).is("continue");
    stop(true).is("waiting").tells("check CI");
    // The wake-up is no person, so it renews no limit.
    project.prompt("check CI");
    stop(false).is("waiting");
    project.prompt("check CI");
    stop(false).is("limit");
}
