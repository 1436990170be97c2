//! A loop belongs to one session.

use serde_json::json;

use crate::support::{Project, Reply, feed};

fn other(project: &Project) -> Reply {
    project.stop_with(json!({"session_id": "b"}))
}

#[test]
fn a_second_session_changes_nothing_while_the_owner_is_in_a_turn() {
    let project = Project::new().plan("- [ ] a");
    project.go().stop().is("continue");
    let state = project.read(".git/ralph-gate/state.json");
    project.prompt_with("hook", json!({"session_id": "b", "prompt": "PROMPT.md"}));
    other(&project).goes_unchecked("another session").tells("1 of 1 tasks open");
    assert_eq!(project.read(".git/ralph-gate/state.json"), state);
    project.stop_again().is("continue");
    project.stop_again().is("stalled");
    other(&project).is("continue");
}

#[test]
fn an_owner_that_is_gone_is_taken_over() {
    let project = Project::new().plan("- [ ] a");
    project.stop().is("continue");
    other(&project.after("touch -d '31 minutes ago' ../a.jsonl")).is("continue");

    let project = Project::new().plan("- [ ] a");
    let stop = |session: &str, pid: u32| {
        Reply::of(feed(
            project.gate("hook").env("CLAUDE_PID", pid.to_string()),
            project.payload(json!({"session_id": session})).to_string(),
        ))
    };
    let mut process = project.command("sleep").arg("300").spawn().unwrap();
    stop("a", process.id()).is("continue");
    stop("b", std::process::id()).goes_unchecked("Go on in that session");
    stop("cleared", process.id()).is("continue");
    process.kill().unwrap();
    process.wait().unwrap();
    stop("b", std::process::id()).is("continue");
}

#[test]
fn start_inside_a_session_binds_the_loop_to_it() {
    let project = Project::new().plan("- [ ] a").after("CLAUDE_CODE_SESSION_ID=a ralph-gate start");
    other(&project).goes_unchecked("another session").tells("1 of 1 tasks open");
    project.stop().is("continue");
}

#[test]
fn sixteen_hooks_at_once_give_one_owner_and_no_lost_count() {
    for (sessions, blocks) in [(16, 1), (1, 16)] {
        let project = Project::new().plan("verify: `sleep 0.02; false`\n- [ ] a").after("ralph-gate start");
        let payloads: Vec<_> =
            (0..16).map(|n| project.payload(json!({"session_id": format!("s{}", n % sessions)}))).collect();
        let hooks: Vec<_> =
            payloads.iter().map(|payload| feed(&mut project.gate("hook"), payload.to_string())).collect();
        let outcomes: Vec<_> = hooks.into_iter().map(|hook| Reply::of(hook).outcome().to_owned()).collect();
        let count = |outcome: &str| outcomes.iter().filter(|own| *own == outcome).count();
        assert_eq!((count("continue"), count("inactive")), (blocks, 16 - blocks));
        assert_eq!(project.status()["loop"]["iteration"], blocks);
    }
}

#[test]
fn one_stop_through_two_registrations_is_counted_once() {
    let project = Project::new().plan("- [ ] a\n- [ ] b\n- [ ] c").after("ralph-gate start");
    for (flagged, first, second) in
        [(false, "hook", "hook --manual"), (true, "hook", "hook --manual"), (true, "hook --manual", "hook")]
    {
        let payload = project.payload(json!({"stop_hook_active": flagged}));
        project.hook(first, &payload).is("continue");
        project.hook(second, &payload).leaves_it_alone();
        project.sh("tick");
    }
    assert_eq!(project.status()["loop"]["iteration"], 3);
}

#[test]
fn resume_frees_a_loop_whose_owner_may_be_gone() {
    let project = Project::new().plan("- [ ] Add login\n- [ ] Send mail").after("ralph-gate start");
    project.go().stop().is("continue");
    project.sh("tick; sed -i /mail/d PROMPT.md");
    other(&project).goes_unchecked("run `ralph-gate resume`");
    project.run("resume").success();
    project.prompt_with("hook", json!({"session_id": "b", "prompt": "carry on"}));
    other(&project).blocks_with("Send mail");
    project.stop().goes_unchecked("another session");
}

#[test]
fn other_work_keeps_no_session_from_the_plan_and_is_not_drawn_into_it() {
    let project = Project::new().plan("- [ ] a\n- [ ] b");
    project.prompt("what does this do?");
    project.prompt_with("hook", json!({"session_id": "b", "prompt": "Work through PROMPT.md"}));
    project.sh("tick");
    other(&project).is("continue");
    project
        .stop_with(json!({"session_id": "b", "stop_hook_active": true, "last_assistant_message": "Which?"}))
        .is("blocked");
    project.stop().goes_unchecked("another session was at work");
}
