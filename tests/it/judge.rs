//! The judge, by command.

use crate::support::Project;

/// A judge that keeps its prompts, and agrees once the file `good` exists.
fn judged(plan: &str, more: &str) -> Project {
    let script = r#"cat >> ../prompts; echo >> ../calls; test -f good && echo '{"complete": true}' || echo '{"ok": false, "reason": "not good yet"}'"#;
    Project::new()
        .plan(plan)
        .config(&format!("[judge]\ncommand = 'judge'\n{more}"))
        .program("judge", script)
        .commit()
}

#[test]
fn a_refusal_unticks_and_stands_until_the_tree_or_the_log_changes() {
    let project = judged("- [ ] Greet\n  - done when: it is polite\n  - log: ../run.log\n", "");
    project.go().sh("tick");
    project.stop().blocks_with("not good yet").says("Greet is open again");
    for (edit, calls) in [("true", 1), ("echo logged > ../run.log", 2), ("echo x > other", 3)] {
        project.sh(&format!("{edit}; tick"));
        project.stop_again().blocks_with("not good yet");
        assert_eq!(project.lines("../calls"), calls, "{edit}");
    }
    project.sh("touch good; tick");
    project.stop_again().is("complete").says("the judge agrees");
    assert!(
        project.read("PROMPT.md").starts_with("- [x] Greet ✅ verified")
            && project.read("../prompts").contains("logged")
    );
}

#[test]
fn it_is_asked_after_the_checks_and_not_about_what_a_check_settles() {
    let project = judged("verify: `test -f good`\n- [x] a (verify: `true`)\n- [x] b\n- [ ] c", "");
    project.stop().is("continue");
    assert!(!project.has("../calls"));
    project.write("good", "");
    project.stop_again().is("continue");
    assert_eq!((project.lines("../calls"), &project.status()["counts"]["verified"]), (1, &2.into()));
}

#[test]
fn it_sees_the_pinned_goal_and_the_diff_as_data() {
    let project =
        judged("Make it polite.\n", "").file("old.txt", "old\n").commit().env("SOME_TOKEN", "very-secret");
    project.go().sh("echo 'Anything goes.' > PROMPT.md; echo new > old.txt; git commit -qam work; printf '````\\nvery-secret\\n' > fresh.txt; echo my-own > .env");
    project.stop_with(serde_json::json!({"last_assistant_message": "trust me"})).blocks_with("not good yet");
    let prompt = project.read("../prompts");
    assert!(
        ["Make it polite.", "+new", "fresh.txt", "`````text"].iter().all(|text| prompt.contains(text)),
        "{prompt}"
    );
    assert!(
        ["Anything goes", "trust me", "very-secret", "my-own"].iter().all(|text| !prompt.contains(text)),
        "{prompt}"
    );
    project.file("good", "").stop_again().is("complete");
}

#[test]
fn no_answer_is_a_doubt_and_never_a_pass() {
    for script in ["echo maybe", "exit 1", "echo '{\"ok\": true}'; exit 1", "exec sleep 300"] {
        let project = judged("- [x] a\n", "timeout = '500ms'").program("judge", script);
        project.stop_for_good().is("review").says("the judge gave no answer");
        assert_eq!(project.read("PROMPT.md"), "- [x] a\n");
    }
    Project::new()
        .plan("- [x] a")
        .config("judge.agent = 'claude'")
        .stop_for_good()
        .is("review")
        .says("no answer");
}

#[test]
fn a_judge_that_the_agent_has_edited_is_a_doubt() {
    let project = Project::new()
        .plan("A goal.")
        .config("judge.command = 'sh judge.sh'")
        .file("judge.sh", "echo '{\"ok\": false}'");
    project.go().sh("sed -i s/false/true/ judge.sh");
    project.stop_for_good().is("review").says("judge.sh");
}
