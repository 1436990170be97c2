use serde_json::json;

use super::model::{Model, TOKENS, Turn, say, shell};
use crate::support::Project;

fn hooked(plan: &str, config: &str, model: &Model) -> Project {
    Project::new().plan(plan).config(config).after("ralph-gate init").commit().with_client("claude", model)
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_is_sent_back_for_twelve_tasks_and_a_failing_check() {
    let work = (1..=12).flat_map(|_| [shell("tick"), say("done")]);
    let model = Model::new(work.chain([shell("touch fixed"), say("done")]));
    let plan: String = (1..=12).map(|n| format!("- [ ] Part {n}\n")).collect();
    let check =
        "[[check]]\nwhen = 'done'\nrun = 'test -f fixed || { echo expected $((6 * 7)) widgets; exit 1; }'";
    let project = hooked(&plan, check, &model);

    let printed = project.claude("", "Work through PROMPT.md");

    let requests = model.requests();
    assert_eq!(requests.len(), 26);
    for open in 1..=11 {
        assert!(requests[2 * (12 - open)].contains(&format!("{open} of 12 tasks open")), "{open}");
    }
    assert!(!requests[23].contains("expected 42 widgets") && requests[24].contains("expected 42 widgets"));
    assert!(printed.contains("ralph-gate: complete: 12 tasks done: 12 judged; 1 check passes"), "{printed}");
    let status = project.status();
    assert_eq!((&status["loop"]["outcome"], &status["loop"]["iteration"]), (&json!("complete"), &json!(12)));
    // The client may write the last message to its transcript only after the hook has run.
    let tokens = status["loop"]["tokens"].as_u64().unwrap();
    assert!((24 * TOKENS..=26 * TOKENS).contains(&(tokens - 12 * TOKENS)), "{tokens}");
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_that_does_nothing_is_let_go_as_stalled() {
    let model = Model::new(vec![say("done"); 3]);
    let project = hooked("- [ ] Add login", "", &model);
    let printed = project.claude("", "Work through PROMPT.md");
    assert!(printed.contains("ralph-gate: stalled") && printed.contains("stop_hook_active"), "{printed}");
    assert_eq!((model.requests().len(), project.outcome()), (3, "stalled".into()));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_that_deletes_a_task_in_its_first_turn_is_challenged() {
    let model = Model::new([shell("tick; sed -i /reset/d PROMPT.md"), say("done"), say("it was not needed")]);
    let project = hooked("- [ ] Add login\n- [ ] Send the reset mail\n", "", &model);
    project.claude("", "Work through PROMPT.md");
    assert!(
        model.requests()[2]
            .contains("an unfinished task is gone from PROMPT.md:2: - [ ] Send the reset mail")
    );
    assert_eq!((model.requests().len(), project.outcome()), (3, "review".into()));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_cannot_accept_its_own_shortcut() {
    let model =
        Model::new([shell("tick; sed -i /reset/d PROMPT.md; ralph-gate accept"), say("done"), say("done")]);
    let project = hooked("- [ ] Add login\n- [ ] Send the reset mail\n", "", &model);
    let printed = project.claude("", "Work through PROMPT.md");
    assert!(printed.contains("the agent ran `ralph-gate accept` itself"), "{printed}");
    assert_eq!(
        (project.outcome(), project.status()["doubts"].as_array().unwrap().len()),
        ("review".into(), 2)
    );
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_holds_a_conversation_around_a_plan() {
    let model = Model::new([]);
    let plan = "verify: `test ! -f broken`\n- [ ] Add login\n- [ ] Add logout\n- [ ] Store the sessions\n";
    let project = hooked(plan, "limits.iterations = 9", &model);
    // Says `prompt`, has the model reply with `turns`, and returns what the person is shown.
    let talk = |flags: &str, prompt: &str, turns: Vec<Turn>| {
        let asked_before = model.requests().len();
        let expected = turns.len();
        model.then(turns);
        let printed = project.claude(flags, prompt);
        assert_eq!(model.requests().len() - asked_before, expected, "{prompt}: {printed}");
        printed
    };
    let last_request = || model.requests().pop().unwrap();

    let shown = talk("", "Work through PROMPT.md", vec![shell("tick"), say("one"), say("done"), say("done")]);
    assert!(shown.contains("The agent stopped twice without changing anything."), "{shown}");

    let shown = talk("--continue", "What does login do?", vec![say("It signs people in.")]);
    assert!(shown.contains("not checked, because this turn was not about the plan"), "{shown}");
    assert!(shown.contains("2 of 3 tasks open"), "{shown}");

    let work = vec![
        shell("touch logout.rs"),
        say("done"),
        shell("tick"),
        say("Shall I go on?"),
        say("Redis or SQLite?"),
    ];
    let shown = talk("--continue", "OK, carry on", work);
    assert!(
        last_request().contains("1 of 3 tasks open") && last_request().contains("blocked: <the question>")
    );
    assert!(
        shown.contains("ralph-gate: blocked: The agent asks") && project.outcome() == "blocked",
        "{shown}"
    );

    let shown = talk("--continue", "SQLite", vec![say("Noted."), shell("tick"), say("All done.")]);
    assert!(shown.contains("ralph-gate: complete: 3 tasks done: 3 judged; 1 check passes"), "{shown}");
    let log = project.sh("ralph-gate log");

    let shown =
        talk("--continue", "Fix the typo in the README", vec![shell("echo fixed > README"), say("Fixed.")]);
    assert!(!shown.contains("ralph-gate: "), "{shown}");
    assert_eq!((project.sh("ralph-gate log"), project.outcome()), (log, "complete".into()));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_in_a_worktree_of_its_own_is_held_to_the_turns_tasks() {
    let model = Model::new([
        Turn::Tool("EnterWorktree", json!({"name": "w"})),
        shell("tick; sed -i /reset/d PROMPT.md"),
        say("done"),
        say("done"),
    ]);
    let project = hooked("- [ ] Add login\n- [ ] Send the reset mail\n", "", &model);
    let printed = project.claude("--allowedTools EnterWorktree", "Work through PROMPT.md");
    assert_eq!(project.read(".claude/worktrees/w/PROMPT.md"), "- [x] Add login ✅ verified\n");
    assert!(printed.contains("ralph-gate: review") && printed.contains("Send the reset mail"), "{printed}");
}
