//! What can happen in a story, done to a real project.

use std::panic::{AssertUnwindSafe, catch_unwind};

use assert_cmd::assert::OutputAssertExt;
use predicates::str::starts_with;
use serde_json::json;

use crate::support::{Project, Reply, feed};
use Act::*;
use Want::*;

/// The program `check`, which fails while there is a file `failure`, and prints it.
const CHECK: &str = "if [ -f failure ]; then cat failure; exit 1; fi";
/// Every reminder offers this, and no other block does.
const WAY_OUT: &str = "change nothing and stop";

#[derive(Clone, Copy, Debug)]
pub enum Act {
    Say(&'static str),
    /// The first of a slash command's two events.
    Expand(&'static str),
    WakeUp,
    Esc,
    Edit,
    Tick,
    Block,
    /// The check fails from now on, and prints this.
    Break(&'static str),
    Mend,
    DeleteTest,
    /// A command from a terminal.
    Person(&'static str),
    /// A command from inside the session.
    Inside(&'static str, Counts),
    Stop(Want),
    StopAgain(Want),
    AskAgain(Want),
    StopWithSubagent(Want),
}

#[derive(Clone, Copy, Debug)]
pub enum Counts {
    AsPerson,
    AsAgent,
}

#[derive(Clone, Copy, Debug)]
pub enum Want {
    /// Sent back, as at every stop of a turn about the plan.
    SentBack,
    /// Sent back from other work, with these words.
    Reminded(&'static str),
    /// Let go with this outcome.
    Ends(&'static str),
    /// `inactive`, and the person hears what is left.
    Told,
    /// `inactive`, with no word.
    Silent,
}

/// Plays each story, given as its name, its plan and its acts, in a project of its own.
pub fn play(table: &[(&str, &str, &[Act])]) {
    let mut failed = Vec::new();
    for (name, plan, story) in table {
        let project = Project::new()
            .program("check", CHECK)
            .plan(plan)
            .file("test_a.py", "def test_a(): pass\n")
            .commit();
        for (nth, act) in story.iter().enumerate() {
            if catch_unwind(AssertUnwindSafe(|| perform(&project, *act))).is_err() {
                failed.push(format!("{name}: step {nth}, {act:?}"));
                break;
            }
        }
    }
    assert!(failed.is_empty(), "these stories went otherwise:\n{}", failed.join("\n"));
}

fn perform(project: &Project, act: Act) {
    match act {
        Say(text) => prompt(project, "UserPromptSubmit", text),
        Expand(text) => prompt(project, "UserPromptExpansion", text),
        WakeUp => prompt(project, "UserPromptSubmit", "<task-notification>"),
        Esc => {
            let message = json!({"role": "user", "content": "[Request interrupted by user]"});
            let entry = json!({"type": "user", "message": message, "timestamp": jiff::Timestamp::now()});
            add_line(project, "../a.jsonl", &entry.to_string());
        }
        Edit => edit(project),
        Tick => {
            edit(project);
            mark_first_open_task(project, "[x]");
        }
        Block => mark_first_open_task(project, "[!]"),
        Break(output) => {
            project.write("failure", output);
            edit(project);
        }
        Mend => {
            project.sh("rm failure");
            edit(project);
        }
        DeleteTest => {
            project.sh("rm test_a.py");
        }
        Person(command) => {
            project.run(command).success();
        }
        Inside(command, counts) => {
            let answer = match (counts, command) {
                (Counts::AsAgent, _) => "This command is the person's to give",
                (Counts::AsPerson, "accept") => "Accepted",
                (Counts::AsPerson, "pause") => "Paused",
                (Counts::AsPerson, _) => panic!("add what `{command}` prints"),
            };
            project
                .gate(command)
                .env("CLAUDE_CODE_SESSION_ID", "a")
                .assert()
                .success()
                .stdout(starts_with(answer));
        }
        Stop(want) => expect(project.stop(), want),
        StopAgain(want) => expect(project.stop_again(), want),
        AskAgain(want) => {
            let fields = json!({"stop_hook_active": true, "last_assistant_message": "Which one?"});
            expect(project.stop_with(fields), want);
        }
        StopWithSubagent(want) => {
            let fields = json!({"background_tasks": [{"id": "b", "type": "subagent"}]});
            expect(project.stop_with(fields), want);
        }
    }
}

fn prompt(project: &Project, event: &str, text: &str) {
    let payload = project.payload(json!({"hook_event_name": event, "prompt": text}));
    let hook = feed(&mut project.gate("hook"), payload.to_string());
    hook.wait_with_output().unwrap().assert().success().stdout("").stderr("");
}

/// Leaves the files as they have never been before.
fn edit(project: &Project) {
    add_line(project, "README", "more");
}

fn add_line(project: &Project, name: &str, line: &str) {
    project.write(name, format!("{}{line}\n", project.read(name)));
}

fn mark_first_open_task(project: &Project, mark: &str) {
    project.write("PROMPT.md", project.read("PROMPT.md").replacen("[ ]", mark, 1));
}

fn expect(reply: Reply, want: Want) {
    match want {
        SentBack => reply.is("continue").omits(WAY_OUT),
        Reminded(words) => reply.blocks_with(words).says(WAY_OUT),
        Ends(outcome) => reply.is(outcome),
        Told => reply.is("inactive").tells("ralph-gate: not checked, because "),
        Silent => {
            // A project with nothing to judge is let go in silence too.
            let reasons = ["this turn was not about the plan", "the loop is paused"];
            assert!(reasons.contains(&reply.reason()), "{}", reply.json);
            assert_eq!(reply.message(), "");
            reply.is("inactive")
        }
    };
}
