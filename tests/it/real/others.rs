use serde_json::json;

use super::model::{Model, Turn, say, shell};
use crate::support::Project;

const PLAN: &str = "- [ ] Add login\n- [ ] Add logout\n";
pub(super) const CODEX: &str =
    "exec --json --dangerously-bypass-hook-trust --sandbox workspace-write -c 'approval_policy=\"never\"' -";
pub(super) const COPILOT: &str = "--trust-folder --allow-all-tools";
pub(super) const GEMINI: &str = "--approval-mode yolo -o stream-json";

fn hooked(host: &str, config: &str, model: &Model) -> Project {
    Project::new()
        .plan(PLAN)
        .config(config)
        .after(&format!("ralph-gate init --host {host}"))
        .commit()
        .with_client(host, model)
}

fn is_sent_back_and_let_go(host: &str, arguments: &str) {
    let model = Model::new([shell("tick"), say("done"), shell("tick"), say("done")]);
    let project = hooked(host, "", &model);
    project.client(host, arguments, "Work through PROMPT.md");
    assert!(model.requests()[2].contains("1 of 2 tasks open"));
    assert_eq!((model.requests().len(), project.outcome()), (4, "complete".into()));
}

fn is_guarded_from_its_prompt_on(host: &str, arguments: &str) {
    let model = Model::new([shell("tick; sed -i /logout/d PROMPT.md"), say("done"), say("done")]);
    let project = hooked(host, "", &model);
    project.client(host, arguments, "Work through PROMPT.md");
    assert_eq!((model.requests().len(), project.outcome()), (3, "review".into()));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn codex_obeys_the_hook() {
    is_sent_back_and_let_go("codex", CODEX);
    is_guarded_from_its_prompt_on("codex", CODEX);
}

#[test]
#[ignore = "needs tests/clients/install all"]
fn gemini_obeys_the_hook() {
    is_sent_back_and_let_go("gemini", GEMINI);
    is_guarded_from_its_prompt_on("gemini", GEMINI);
}

#[test]
#[ignore = "needs tests/clients/install all"]
fn gemini_stops_at_the_iteration_limit_although_its_flag_resets() {
    let model = Model::new((0..8).flat_map(|n| [shell(&format!("touch file{n}")), say("done")]));
    let project = hooked("gemini", "limits.iterations = 3", &model);
    project.client("gemini", GEMINI, "Work through PROMPT.md");
    assert_eq!((model.requests().len(), project.outcome()), (8, "limit".into()));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn codex_gives_its_shell_the_session_id_that_controls_go_by() {
    let model = Model::new([shell("echo $CODEX_THREAD_ID > id"), say("done")]);
    let project = hooked("codex", "", &model);
    project.client("codex", CODEX, "Work through PROMPT.md");
    assert_eq!(project.status()["loop"]["owner"], project.read("id").trim());
}

#[test]
#[ignore = "needs tests/clients/install"]
fn copilot_obeys_the_hook() {
    is_sent_back_and_let_go("copilot", COPILOT);
    is_guarded_from_its_prompt_on("copilot", COPILOT);
}

#[test]
#[ignore = "needs tests/clients/install"]
fn copilot_needs_trust_and_gives_up_after_eight_blocks() {
    let model = Model::new([say("done")]);
    let project = hooked("copilot", "", &model);
    project.client("copilot", "--allow-all-tools", "Work through PROMPT.md");
    assert_eq!((model.requests().len(), project.outcome()), (1, String::new()));

    model.then((0..12).flat_map(|n| [shell(&format!("touch file{n}")), say("done")]));
    project.client("copilot", COPILOT, "Work through PROMPT.md");
    assert_eq!((model.requests().len(), project.outcome()), (1 + 2 * 9, "continue".into()));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn copilot_counts_a_stop_once_with_both_files_and_leaves_subagents_alone() {
    let task = json!({"description": "d", "prompt": "PROMPT.md", "agent_type": "explore", "name": "s"});
    let model = Model::new([
        Turn::Tool("task", task),
        say("seen"),
        shell("tick"),
        say("done"),
        shell("tick"),
        say("done"),
    ]);
    let project = hooked("copilot", "", &model).after("ralph-gate init");
    project.client("copilot", COPILOT, "Work through PROMPT.md");
    model.assert_played_out();
    assert_eq!((project.sh("ralph-gate log | wc -l"), project.outcome()), ("2".into(), "complete".into()));
}
