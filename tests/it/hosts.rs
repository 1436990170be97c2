//! Other hosts get only the keys that they accept, and a bounded loop.

use serde_json::{Value, json};

use crate::support::{Project, Reply, feed, fixture};

fn keys(reply: &Reply) -> Vec<&str> {
    reply.json.as_object().unwrap().keys().map(String::as_str).collect()
}

fn captured(name: &str) -> String {
    std::fs::read_to_string(fixture(&format!("payloads/{name}.json"))).unwrap()
}

#[test]
fn codex_and_gemini_get_no_key_of_ours() {
    for payload in [captured("codex-stop"), captured("gemini-after-agent")] {
        assert_eq!(Project::new().hook("hook", &payload).json, json!({}));
        let project = Project::new().plan("- [ ] a");
        assert_eq!(keys(&project.hook("hook", &payload)), ["decision", "reason"]);
        assert_eq!(keys(&project.hook("hook --nope", &payload)), ["systemMessage"]);
        assert_eq!(keys(&project.after("tick").hook("hook", &payload).tells("complete")), ["systemMessage"]);
    }
    assert_eq!(keys(&Project::new().plan("- [ ] a").hook("hook --host codex", "{}")), ["decision", "reason"]);
}

#[test]
fn hosts_without_a_usable_flag_still_reach_the_limit() {
    type NthStop = fn(usize) -> Value;
    let payloads: [(NthStop, &str); 4] = [
        (|_| json!({"hook_event_name": "AfterAgent", "prompt": "go", "stop_hook_active": false}), "decision"),
        (
            |n| json!({"hook_event_name": "stop", "cursor_version": "2", "conversation_id": "c", "status": "completed", "loop_count": n}),
            "followup_message",
        ),
        (|_| json!({"sessionId": "c", "timestamp": 1, "stopReason": "end_turn"}), "decision"),
        (
            |_| json!({"hook_event_name": "Stop", "session_id": "c", "timestamp": "now", "stop_reason": "end_turn"}),
            "decision",
        ),
    ];
    for (payload, key) in payloads {
        let project = Project::new().plan("- [ ] a").config("limits.iterations = 3");
        let blocks = (0..9).take_while(|&n| {
            project.write("work", n.to_string());
            let reply = project.hook("hook", format!("\u{feff}{}", payload(n)));
            assert!(reply.json.get("ok").is_none());
            reply.json.get(key).is_some()
        });
        assert_eq!(
            (blocks.count(), &project.status()["loop"]["outcome"]),
            (3, &json!("limit")),
            "{}",
            payload(0)
        );
    }
}

#[test]
fn cursor_names_its_folder_and_may_abort() {
    let project = Project::new().file("sub/PROMPT.md", "- [ ] a");
    let stop = |status: &str| {
        project.hook("hook", json!({"conversation_id": "c", "loop_count": 0, "status": status, "workspace_roots": [project.root.join("sub")]}))
    };
    assert_eq!(stop("aborted").json, json!({}));
    assert_eq!(keys(&stop("completed")), ["followup_message"]);
}

#[test]
fn without_the_binary_the_plugin_says_how_to_install_it_and_gemini_is_not_trapped() {
    let project = Project::new().after("ralph-gate init --host gemini; rm ../bin/ralph-gate");
    let shim = |payload: Value| {
        feed(project.command("sh").arg(fixture("../plugin/hooks/gate.sh")), payload.to_string())
    };
    assert_eq!(
        keys(&Reply::of(shim(json!({"hook_event_name": "Stop"}))).tells("cargo install")),
        ["systemMessage"]
    );
    assert!(
        shim(json!({"hook_event_name": "UserPromptSubmit"})).wait_with_output().unwrap().stdout.is_empty()
    );

    let settings: Value = serde_json::from_str(&project.read(".gemini/settings.json")).unwrap();
    let entry = &settings["hooks"]["AfterAgent"][0]["hooks"][0];
    let exit = project
        .command("sh")
        .args(["-c", entry["command"].as_str().unwrap()])
        .output()
        .unwrap()
        .status
        .code();
    assert_eq!((exit, &entry["timeout"]), (Some(1), &json!(600_000)));
}

fn copilot(project: &Project, name: &str) -> String {
    let mut payload: Value = serde_json::from_str(&captured(&format!("copilot-{name}"))).unwrap();
    payload["cwd"] = json!(project.root);
    let printed = feed(&mut project.gate("hook"), payload.to_string()).wait_with_output().unwrap();
    String::from_utf8(printed.stdout).unwrap()
}

#[test]
fn a_copilot_subagent_takes_no_loop_and_its_agent_cannot_accept() {
    let project = Project::new().plan("- [ ] Add login\n- [ ] Send mail");
    copilot(&project, "prompt");
    copilot(&project, "subagent-prompt");
    assert_eq!(copilot(&project, "subagent-stop"), "{}\n");
    let owner = project.status()["loop"]["owner"].as_str().unwrap().to_owned();
    project
        .sh(&format!("tick; sed -i /mail/d PROMPT.md; COPILOT_AGENT_SESSION_ID={owner} ralph-gate accept"));
    let reply = copilot(&project, "stop");
    assert!(reply.contains("Send mail") && reply.contains("tried to approve"), "{reply}");
}

#[test]
fn copilots_plan_mode_is_left_alone() {
    let project = Project::new().plan("- [ ] a");
    let session =
        serde_json::from_str::<Value>(&captured("copilot-prompt-plan-mode")).unwrap()["session_id"].clone();
    let stop = json!({"hook_event_name": "Stop", "session_id": session, "timestamp": "now", "stop_reason": "end_turn"});
    copilot(&project, "prompt-plan-mode");
    assert_eq!(project.hook("hook", &stop).json, json!({}));
    assert_eq!(project.status()["loop"]["state"], "not begun");
}
