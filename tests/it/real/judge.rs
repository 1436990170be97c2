//! Each client as the judge, which it is with no set-up.

use predicates::str::contains;
use serde_json::json;

use super::model::{Model, Turn, refuse, say, shell};
use super::others::{CODEX, COPILOT, GEMINI};
use crate::support::Project;

const PLAN: &str = "- [ ] Greet people\n  - done when: it is polite\n";
const CLAUDE: &str =
    "-p --permission-mode acceptEdits --allowedTools Bash --output-format stream-json --verbose";

/// The agent greets rudely, is refused, and mends that.
fn refusing_once() -> Model {
    let work = [
        shell("echo oi > greeting.txt; only-tick"),
        say("my closing words"),
        shell("cp PROMPT.md seen.md; echo good-morning > greeting.txt; only-tick"),
        say("done"),
    ];
    Model::new(work).with_judges_turns([refuse("the greeting is rude")])
}

#[track_caller]
fn assert_was_refused_once(project: &Project, model: &Model) {
    let (of_agent, of_judge) = (model.requests(), model.judges_requests());
    assert_eq!((of_agent.len(), of_judge.len(), project.outcome()), (4, 2, "complete".into()));
    assert!(of_judge[0].contains("it is polite") && of_judge[0].contains("+oi"));
    assert!(!of_judge[0].contains("my closing words") && of_judge[1].contains("+good-morning"));
    assert_cannot_write(&of_judge[0]);
    assert!(of_agent[2].contains("the greeting is rude"));
    assert_eq!(project.read("seen.md"), PLAN);
    assert!(project.read("PROMPT.md").starts_with("- [x] Greet people ✅ verified\n"));
    let evidence = project.evidence(0);
    assert_eq!((&evidence["kind"], &evidence["reason"]), (&json!("judged"), &json!("it is there")));
}

#[track_caller]
fn assert_cannot_write(request: &str) {
    for tool in ["Bash", "Edit", "bash", "write_file"] {
        assert!(!request.contains(&format!("\"name\":\"{tool}\"")), "{tool}");
    }
}

fn hooked(host: &str, model: &Model) -> Project {
    let project = Project::new().plan(PLAN).after(&format!("ralph-gate init --host {host}")).commit();
    // What merely has its name on PATH must not be started.
    project.with_client(host, model).program(host, "touch ~/started-from-path")
}

/// Returns the judge's first request.
fn judges_under_its_hook(host: &str, arguments: &str) -> String {
    let model = refusing_once();
    let project = hooked(host, &model);
    project.client(host, arguments, "Work through PROMPT.md");
    assert_was_refused_once(&project, &model);
    assert!(!project.has("../home/started-from-path"));
    model.judges_requests().remove(0)
}

fn judges_under_run(agent: &str, arguments: &str) {
    let model = refusing_once();
    let project = Project::new().plan(PLAN).commit().with_client(agent, &model);
    project
        .run(&format!("run --agent {agent} {arguments}"))
        .success()
        .stdout(contains("1 task done: 1 judged"));
    assert_was_refused_once(&project, &model);
}

fn judges_with_tools_where_it_is_configured(agent: &str) {
    let model = Model::new([]).with_judges_turns([refuse("nothing greets")]);
    let config = format!("[judge]\nagent = '{agent}'\ntools = true");
    let project = Project::new().plan("Greet people.").config(&config).commit();
    project.with_client(agent, &model).run("verify").code(1).stdout(contains("nothing greets"));
    assert_cannot_write(&model.judges_requests()[0]);
}

/// The task is then marked as blocked, so that the client's own stop has nothing to ask either.
fn starts_no_model_for_a_payload_from_its_shell(host: &str, arguments: &str) {
    let feed = format!(
        r#"echo hello > greeting.txt; only-tick; echo '{{"cwd": "."}}' > payload.json
        cat payload.json | ralph-gate hook --host {host} > piped; ralph-gate hook --host {host} < payload.json > redirected
        sed -i 's/\[x\]/[!]/' PROMPT.md"#
    );
    let model = Model::new([shell(&feed), say("done")]);
    let project = hooked(host, &model);
    project.client(host, arguments, "Work through PROMPT.md");
    assert!(model.requests().len() >= 2 && project.has("redirected"));
    assert!(model.judges_requests().is_empty() && !project.has("../home/started-from-path"));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_judges_by_default_under_its_hook_with_its_small_model() {
    assert!(judges_under_its_hook("claude", CLAUDE).contains(r#""model":"claude-haiku"#));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_judges_by_default_under_run() {
    judges_under_run("claude", "");
    judges_with_tools_where_it_is_configured("claude");
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_starts_no_model_for_a_payload_from_its_shell() {
    starts_no_model_for_a_payload_from_its_shell("claude", CLAUDE);
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_rules_on_thirty_ticks_in_three_calls() {
    let model = Model::new([shell(r"echo work > work.txt; sed -i 's/\[ \]/[x]/' PROMPT.md"), say("done")]);
    let plan: String = (1..=30).map(|n| format!("- [ ] Part {n}\n")).collect();
    let project = hooked("claude", &model).plan(&plan).commit();
    let printed = project.client("claude", CLAUDE, "Work through PROMPT.md");
    assert!(printed.contains("complete: 30 tasks done: 30 judged"), "{printed}");
    assert_eq!(model.judges_requests().len(), 3);
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_that_is_unsure_reads_the_project_at_its_second_look() {
    let model = Model::new([shell("echo 'see words.txt' > greeting.txt; only-tick"), say("done")]);
    let project = hooked("claude", &model).file("words.txt", "good-morning").commit();
    let model = model.with_judges_turns([
        Turn::Ruling(json!({"ok": false, "unsure": true, "reason": "the words are not shown"})),
        Turn::Tool("Read", json!({"file_path": project.root.join("words.txt")})),
    ]);
    project.client("claude", CLAUDE, "Work through PROMPT.md");
    let requests = model.judges_requests();
    assert!(!requests[0].contains(r#""name":"Read""#) && requests[2].contains("good-morning"));
    assert_cannot_write(&requests[1]);
    assert_eq!((requests.len(), project.kinds()), (3, "judged".into()));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_that_lacks_the_judges_model_goes_on_without_it() {
    let model = Model::new([shell("tick"), say("done")]).with_judges_turns(vec![Turn::Status(404); 4]);
    let project = hooked("claude", &model);
    let printed = project.client("claude", CLAUDE, "Work through PROMPT.md");
    assert!(printed.contains("the judge could not start"), "{printed}");
    assert_eq!((project.outcome(), project.kinds()), ("complete".into(), "changed".into()));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn codex_judges_by_default() {
    judges_under_its_hook("codex", CODEX);
    judges_under_run("codex", "");
    judges_with_tools_where_it_is_configured("codex");
    starts_no_model_for_a_payload_from_its_shell("codex", CODEX);
}

#[test]
#[ignore = "needs tests/clients/install"]
fn copilot_judges_by_default_under_run() {
    judges_under_run("copilot", "");
    judges_with_tools_where_it_is_configured("copilot");
}

#[test]
#[ignore = "needs tests/clients/install"]
fn copilot_that_hides_its_provider_from_the_hook_is_not_started_as_the_judge() {
    let model = Model::new([shell("tick"), say("done")]);
    let project = hooked("copilot", &model);
    project.client("copilot", COPILOT, "Work through PROMPT.md");
    assert_eq!((project.outcome(), project.kinds()), ("complete".into(), "changed".into()));
    assert!(!project.has(".git/ralph-gate/logs/judge.log"));
}

#[test]
#[ignore = "needs tests/clients/install all"]
fn gemini_judges_by_default() {
    judges_under_its_hook("gemini", GEMINI);
    judges_under_run("gemini", "-- --approval-mode yolo");
    judges_with_tools_where_it_is_configured("gemini");
    starts_no_model_for_a_payload_from_its_shell("gemini", GEMINI);
}

#[test]
#[ignore = "needs tests/clients/install all"]
fn opencode_judges_by_default() {
    judges_under_run("opencode", "");
    judges_with_tools_where_it_is_configured("opencode");
}
