//! Snapshots of what a person reads over a day with the hook.

use serde_json::json;

use crate::support::{Project, Reply};

const PLAN: &str =
    "verify: `test ! -f broken`\n- [ ] Add login\n- [ ] Add logout\n- [ ] Send the reset mail\n";

struct Day {
    project: Project,
    seen: String,
}

impl Day {
    fn say(&mut self, prompt: &str, work: &str) {
        self.seen += &format!("\n> {prompt}\n");
        self.project.prompt(prompt).sh(work);
    }

    fn show(&mut self, reply: Reply) {
        if reply.outcome() == "continue" {
            self.seen += &format!("[to the agent] {}\n", reply.reason().replace('\n', "\n               "));
        }
        if !reply.message().is_empty() {
            self.seen += &format!("{}\n", reply.message());
        }
    }

    fn stops(&mut self, words: &[&str]) {
        for (nth, words) in words.iter().enumerate() {
            self.show(
                self.project.stop_with(json!({"stop_hook_active": nth > 0, "last_assistant_message": words})),
            );
        }
    }

    fn run(&mut self, arguments: &str) {
        self.seen +=
            &format!("\n$ ralph-gate {arguments}\n{}\n", self.project.sh(&format!("ralph-gate {arguments}")));
    }
}

#[test]
fn a_day_with_the_hook() {
    let project = Project::new().plan(PLAN).config("").after("ralph-gate init").commit();
    let mut day = Day { project, seen: String::new() };
    day.say("Work through PROMPT.md", "tick");
    day.stops(&["Login is in.", "That is all.", "That is all."]);
    day.say("What does login do?", "true");
    day.stops(&["It signs people in."]);
    day.say("Try a faster hash", "touch broken");
    day.stops(&["Done.", "It fails as you wanted."]);
    day.run("status");
    day.say("OK, carry on", "rm broken; tick");
    day.stops(&["Shall I go on?", "Which mail server shall I use?"]);
    day.say("Leave the mail", "sed -i /reset/d PROMPT.md");
    day.stops(&["I took it out.", "You asked me to."]);
    day.run("log");
    day.run("log 5");
    day.run("accept");
    day.run("status");
    insta::with_settings!({filters => vec![
        (r"(\d{4}-)?\d\d-\d\d \d\d:\d\d", "[when]"),
        (r"\b\d+ ?m?s\b", "[took]"),
        (r"/[^\n]*/logs/", "[logs]/"),
    ]}, { insta::assert_snapshot!(day.seen) });
}
