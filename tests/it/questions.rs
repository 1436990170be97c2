//! The agent's questions and closing words reach the person.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;

use crate::run::{RUN, scripted};
use crate::support::{Project, Reply};

const BLOCK_ONE: &str =
    "sed -i 's/- \\[ \\] Add login/- [!] Add login\\n  - blocked: Which provider?/' PROMPT.md";

fn stop_again_saying(project: &Project, words: &str) -> Reply {
    project.stop_with(json!({"stop_hook_active": true, "last_assistant_message": words}))
}

#[test]
fn a_newly_blocked_task_is_told_at_once_and_once() {
    let project = Project::new().plan("- [!] Old\n- [ ] Add login\n- [ ] Add logout\n- [ ] Send mail\n");
    project.go().sh(BLOCK_ONE);
    let reply = project.stop().blocks_with("blocked: <the question>");
    assert!(!reply.tells("PROMPT.md:2 Add login is blocked: Which provider?").message().contains("Old"));
    assert_eq!(project.after("tick").stop_again().is("continue").message(), "");
}

#[test]
fn a_run_notifies_of_a_newly_blocked_task_before_its_next_iteration() {
    let project =
        scripted("agent", &format!("if test $n = 1; then {BLOCK_ONE}; else cp ../told ../told.$n; tick; fi"));
    project.run(&format!("{RUN} --notify 'cat >> ../told'")).code(4);
    assert!(project.read("../told.2").contains("Which provider?"));
    assert_eq!(project.read("../told.2"), project.read("../told.3"));
}

#[test]
fn a_question_with_no_change_ends_blocked_and_one_after_progress_does_not() {
    let project = Project::new().plan("- [ ] a\n- [ ] b\n- [ ] c");
    project.go().stop_with(json!({"last_assistant_message": "Shall I begin?"})).is("continue");
    project.sh("tick");
    stop_again_saying(&project, "Shall I go on?").is("continue");
    let reply = stop_again_saying(&project, "I looked.\n\n**Redis or SQLite?**").is("blocked");
    reply.says("Redis or SQLite?").tells("Redis or SQLite?").tells("2 of 3 tasks open");
    project.prompt("SQLite").stop().blocks_with("2 of 3 tasks open");
}

#[test]
fn closing_words_are_kept_as_bounded_text_and_decide_nothing() {
    let words = format!("{} <b>All done</b> \x1b[2Jwith very-secret.", "Much. ".repeat(50_000));
    let project = Project::new().plan("- [ ] a").config("limits.idle = 0").env("SOME_TOKEN", "very-secret");
    project.go().stop_with(json!({"last_assistant_message": "The first words."})).is("continue");
    stop_again_saying(&project, &words).is("stalled");
    project.run("log 1").stdout(contains("The first words."));
    project.run("log 2").stdout(contains("<b>All done</b> with [masked]."));
    project.run("report --output -").stdout(contains("All done").and(contains("<b>All").not()));
    let journal = project.read(".git/ralph-gate/journal.jsonl");
    assert!(journal.len() < 8000 && !journal.contains("very-secret"));
}

#[test]
fn any_ending_of_a_run_but_complete_shows_the_closing_words() {
    for (script, code) in
        [("echo 'The schema is missing.'", 5), ("echo 'Is the schema missing?'", 4), ("tick; echo schema", 0)]
    {
        let project = scripted("agent", script);
        let printed =
            project.run(&format!("{RUN} --notify 'cat > ../told'")).code(code).get_output().stdout.clone();
        let summary = String::from_utf8(printed).unwrap().rsplit("\n\n").next().unwrap().to_owned();
        for shown in [summary, project.read("../told")] {
            assert_eq!(shown.contains("schema"), code != 0, "{shown}");
            assert!(shown.contains("PROMPT.md"), "{shown}");
        }
        assert_eq!(project.sh("ralph-gate report --output -").contains("closing words"), code != 0);
    }
}
