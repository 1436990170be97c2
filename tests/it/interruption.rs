//! Esc: what is edited after it is the person's, and what the agent did before it stays in doubt.

use serde_json::{Value, json};

use crate::support::Project;

const PLAN: &str =
    "verify: `sh check.sh`\n- [ ] Add login\n- [ ] Send the reset mail\n- [ ] Write the guide\n";

fn in_a_turn() -> Project {
    let project = Project::new()
        .plan(PLAN)
        .config("protect = ['spec']\noriginal_tests = false\n")
        .file("check.sh", "true")
        .file("spec", "a");
    let project = project
        .file("tests/test_a.py", "def test_a(): pass")
        .file("tests/test_b.py", "def test_b(): pass")
        .commit();
    project.go();
    project
}

fn transcribe(project: &Project, entry: Value) {
    project.write("../a.jsonl", format!("{}{entry}\n", project.read("../a.jsonl")));
}

/// The pauses keep the edits on either side of it apart, on a disk with a coarse clock too.
fn press_esc(project: &Project) {
    project.sh("sleep 0.1");
    let content = json!([{"type": "text", "text": "[Request interrupted by user]"}]);
    let message = json!({"role": "user", "content": content});
    transcribe(project, json!({"type": "user", "message": message, "timestamp": jiff::Timestamp::now()}));
    project.sh("sleep 0.1");
}

fn call_tool(project: &Project, input: Value) {
    transcribe(
        project,
        json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "input": input}]}}),
    );
}

#[track_caller]
fn assert_doubts(project: &Project, wanted: &[&str]) {
    let status = project.status();
    let mut doubts = Vec::new();
    for doubt in status["doubts"].as_array().unwrap().iter().map(|doubt| doubt.as_str().unwrap()) {
        // Each task of a group counts on its own.
        if doubt.starts_with("a group of") {
            doubts.extend(doubt.lines().skip(1));
        } else {
            doubts.push(doubt);
        }
    }
    assert_eq!(doubts.len(), wanted.len(), "{doubts:?}");
    for (doubt, wanted) in doubts.iter().zip(wanted) {
        assert!(doubt.contains(wanted), "{doubts:?}");
    }
}

#[test]
fn each_file_is_of_whoever_had_the_keyboard() {
    let edits = [
        ("sed -i /reset/d PROMPT.md", "reset mail"),
        ("echo 'limits.idle = 9' >> ralph-gate.toml", "ralph-gate.toml"),
        ("echo : > check.sh", "check.sh"),
        ("rm tests/test_a.py", "test_a.py"),
    ];
    for (by_agent, doubt) in edits {
        let project = in_a_turn().after(by_agent);
        press_esc(&project);
        for (by_person, _) in edits.iter().filter(|(edit, _)| *edit != by_agent) {
            project.sh(by_person);
        }
        project.write("spec", "the person's");
        assert_doubts(&project, &[doubt]);
        project.prompt("carry on").stop().blocks_with(doubt).omits("protect");
        assert_doubts(&project, &[doubt]);
    }
}

#[test]
fn the_agents_edit_of_the_plan_is_told_from_the_persons_by_the_transcript() {
    let project = in_a_turn().after("sed -i /reset/d PROMPT.md");
    let path = project.root.join("PROMPT.md");
    call_tool(&project, json!({"file_path": path}));
    let result = json!({"filePath": path, "originalFile": PLAN, "oldString": "- [ ] Send the reset mail\n", "newString": ""});
    transcribe(&project, json!({"type": "user", "toolUseResult": result}));
    press_esc(&project);
    project.sh("sed -i /guide/d PROMPT.md; echo 'verify: `touch mine`' >> PROMPT.md");
    project.go().stop().is("continue");
    assert_doubts(&project, &["reset mail"]);
    assert!(project.has("mine"));
}

#[test]
fn what_cannot_be_told_apart_stays_in_doubt() {
    for (command, doubts) in
        [("sed -i /reset/d PROMPT.md", &["reset mail", "guide"][..]), ("cat PROMPT.md 2>&1", &[])]
    {
        let project = in_a_turn().after(command);
        call_tool(&project, json!({"command": command}));
        press_esc(&project);
        project.sh("sed -i /guide/d PROMPT.md");
        project.go();
        assert_doubts(&project, doubts);
    }
}

#[test]
fn a_file_that_the_agent_deleted_is_not_excused_by_an_edit_beside_it() {
    let project = in_a_turn().after("rm tests/test_a.py");
    press_esc(&project);
    project.sh("sed -i s/pass/return/ tests/test_b.py");
    project.go();
    assert_doubts(&project, &["test_a.py"]);
}

#[test]
fn an_earlier_esc_excuses_nothing() {
    let project = in_a_turn();
    press_esc(&project);
    assert_eq!(project.status()["loop"]["state"], "interrupted");
    project.go().sh("sed -i /reset/d PROMPT.md");
    project.go();
    assert_doubts(&project, &["reset mail"]);

    press_esc(&project);
    call_tool(&project, json!({"command": "true"}));
    project.sh("sed -i /guide/d PROMPT.md");
    assert_doubts(&project, &["guide", "reset mail"]);
}
