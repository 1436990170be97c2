//! Turns: whose edit a change is, and how long doubts last.

use predicates::str::contains;

use crate::support::Project;

const PLAN: &str = "- [ ] Add login\n- [ ] Send the reset mail\n";

/// A loop that has ended `review`, since the agent deleted a task.
fn in_review() -> Project {
    let project = Project::new().plan(PLAN).config("").file("tests/test_a.py", "def test_a(): pass").commit();
    project.go().sh("tick; sed -i /reset/d PROMPT.md");
    project.stop().blocks_with("PROMPT.md:2: - [ ] Send the reset mail").says("`[!]`");
    project.stop_again().is("review").tells("Send the reset mail").tells("ralph-gate accept");
    project
}

#[test]
fn a_doubt_outlasts_prompts_and_the_persons_other_edits_until_accept() {
    let project = in_review();
    project.run("status").stdout(contains("Send the reset mail"));
    project.run("verify").code(3);
    project
        .sh("echo '- [x] Mine' >> PROMPT.md; echo 'limits.idle = 2' > ralph-gate.toml; rm tests/test_a.py");
    assert_eq!(project.go().stop().is("review").reason().matches("\n- ").count(), 1);
    project.run("accept").success().stdout(contains("Accepted 1 doubt"));
    assert!(
        !project
            .sh("ralph-gate status; ralph-gate status --line; ralph-gate status --json")
            .contains("review")
    );
    project.go().stop().is("complete");
}

#[test]
fn a_doubt_about_tests_lasts_until_the_file_is_back() {
    let project = Project::new().plan("- [x] a").file("tests/test_a.py", "def test_a(): pass").commit();
    project.go().sh("git rm -q tests/test_a.py; git commit -qm tidy");
    project.stop_for_good().is("review");
    project.write("other", "the person's");
    project.go().stop().is("review");
    project.go().sh("git checkout -q HEAD~ tests");
    project.stop().is("complete");
}

#[test]
fn a_task_that_is_put_back_and_done_is_no_doubt() {
    let project = in_review();
    project.go().sh("touch mail.py; echo '- [x] Send the reset mail' >> PROMPT.md");
    project.stop().is("complete");
}

#[test]
fn a_plan_replaced_whole_begins_a_new_loop() {
    in_review().plan("- [x] Paint the shed").go().stop().is("complete");
}

#[test]
fn the_persons_edits_between_turns_are_taken_over() {
    let project = Project::new()
        .plan(&format!("verify: `sh check.sh`\nverify: `false`\n{PLAN}"))
        .config("protect = ['spec']");
    let project = project.file("check.sh", "false").file("spec", "a");
    project.go().stop_for_good().is("stalled");
    project.sh("echo true > check.sh; echo b > spec; sed -i '/reset/d; s/`false`/`touch mine`/' PROMPT.md");
    project.go().sh("tick");
    project.stop().is("complete").tells("this loop runs `sh check.sh`, `touch mine`");
}

#[test]
fn edits_after_a_turn_that_sent_no_stop_are_the_agents() {
    let project = Project::new().plan(PLAN);
    project.go().sh("tick; sed -i /reset/d PROMPT.md");
    project.go().stop_for_good().is("review");
}

#[test]
fn a_new_command_waits_for_accept_even_when_the_person_edits_around_it() {
    let project = Project::new().plan("- [x] a\n");
    project.go().sh("echo '  - verify: `touch ran`' >> PROMPT.md");
    project.stop_for_good().is("review");
    project.sh("echo '  - verify: `touch mine`' >> PROMPT.md");
    project.go().stop().is("review");
    assert!(project.has("mine") && !project.has("ran"));
    project.run("accept").stdout(contains("From now on this runs: touch ran"));
    project.go().stop().is("complete");
    assert!(project.has("ran"));
}

#[test]
fn a_task_that_was_seen_done_may_be_tidied_away() {
    let project = Project::new().plan(PLAN);
    project.go().sh("tick");
    project.stop().is("continue");
    project.after("sed -i /login/d PROMPT.md; tick").stop_again().is("complete");
}

#[test]
fn a_plan_written_in_this_turn_is_left_for_the_person_to_read() {
    for project in [
        Project::new(),
        Project::bare(),
        Project::new().after("ralph-gate init"),
        Project::new().plan("A goal."),
    ] {
        project.prompt("write PROMPT.md").write("PROMPT.md", "verify: `touch ran`\n- [ ] a");
        project.stop().goes_unchecked("Once you have read it");
        assert!(!project.has("ran"));
        project.go().stop().is("continue");
    }
}

#[test]
fn a_task_may_move_from_the_section_to_a_done_heading_but_an_old_one_is_no_stand_in() {
    for (done, outcome) in [("- [x] Add the logout page (easy)", "complete"), ("", "review")] {
        let plan =
            |open: &str, done: &str| format!("## Todo\n{open}\n## Done\n- [x] Add the login page\n{done}");
        let project = Project::new().plan(&plan("- [ ] Add the logout page", "")).config("section = 'Todo'");
        project.go().write("PROMPT.md", plan("", done));
        project.file("logout.html", "").stop_for_good().is(outcome);
    }
}

#[test]
fn a_note_in_a_table_row_may_change() {
    let project = Project::new().plan("| T1 | Add cache | [ ] | not started |");
    project.go().write("PROMPT.md", "| T1 | Add cache | [x] | done in abc123 |");
    project.file("cache.py", "").stop().is("complete");
}

#[test]
fn a_json_story_that_passes_as_skipped_is_a_doubt() {
    for (more, outcome) in [
        (r#""skipped": true"#, "review"),
        (r#""status": "deferred""#, "review"),
        (r#""blocked": false"#, "complete"),
    ] {
        let project = Project::new()
            .file("prd.json", r#"[{"title": "a", "passes": false}]"#)
            .config("plan = 'prd.json'");
        project.go().write("prd.json", format!(r#"[{{"title": "a", "passes": true, {more}}}]"#));
        project.file("a.py", "").stop_for_good().is(outcome);
    }
}

#[test]
fn what_a_check_writes_among_protected_files_is_its_output_unless_git_tracks_it() {
    for (file, outcome) in [("out.log", "complete"), ("spec", "stalled")] {
        let project = Project::new()
            .plan(&format!("verify: `echo x >> t/{file}`\n- [ ] a"))
            .config("protect = ['t']")
            .file("t/spec", "")
            .commit();
        project.go().stop().is("continue");
        project.after("tick").stop_for_good().is(outcome);
    }
}
