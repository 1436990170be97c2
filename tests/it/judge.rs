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
fn a_refusal_unticks_and_the_next_is_a_doubt_until_the_work_is_done() {
    let project = judged("- [ ] Greet\n  - done when: it is polite\n", "");
    project.go().sh("tick");
    project.stop().blocks_with("not good yet").says("Greet is open again");
    project.sh("tick");
    project.stop_again().blocks_with("\"Greet\" is ticked, but the judge did not find it done: not good yet");
    assert_eq!(project.read("../prompts").matches("Is this one task done?").count(), 2);

    project.sh("touch good");
    project.stop_again().is("complete").says("1 judged").says("the judge agrees");
    assert!(project.read("PROMPT.md").starts_with("- [x] Greet ✅ verified"));
}

#[test]
fn it_is_asked_after_the_checks_and_not_about_history_or_what_a_check_settles() {
    let plan = "verify: `test -f good`\n- [x] old\n- [ ] a (verify: `true`)\n- [ ] b\n- [ ] c\n- [ ] d";
    let project = judged(plan, "");
    project.go().sh("tick; tick; tick");
    project.stop().is("continue");
    assert!(!project.has("../calls"));
    project.write("good", "");
    project.stop_again().is("continue");
    assert_eq!((project.lines("../calls"), project.kinds().as_str()), (2, "none check judged judged none"));
}

#[test]
fn it_gets_the_task_as_pinned_its_whole_log_and_its_own_changes_with_the_relevant_first() {
    let plan = "- [ ] Add login\n- [ ] Add parse_size\n  - it takes KiB\n  - log: ../run.log\n  - [ ] reject negatives\n- [ ] c";
    let project = judged(plan, "").file("good", "").commit();
    project.go().sh("echo 'def login(): 1' > login.py; only-tick");
    project.stop().is("continue");

    project.sh("rm ../prompts; seq -f 'entry %g' 3000 > ../run.log
        for name in a b c; do seq -f 'value_%g = 1' 4000 > $name.py; done
        (seq -f 'other_%g = 1' 4000; echo 'def parseSize(text): return 1') > z.py
        echo 'I did it' > progress.txt; sed -i '/KiB/d' PROMPT.md; only-tick");
    project.stop_again().is("continue");
    let prompt = project.read("../prompts");
    for text in
        ["it takes KiB", "reject negatives", "\nentry 1\n", "entry 3000", "+def parseSize", "+value_1 ="]
    {
        assert!(prompt.contains(text), "{text}");
    }
    assert!(!prompt.contains("login.py") && !prompt.contains("I did it"));
    let changes = prompt.split_once("## Changes").unwrap().1;
    assert!(changes.len() < 41_000 && changes.find("z.py") < changes.find("a.py"), "{}", changes.len());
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
        let project = judged("- [ ] a\n", "timeout = '500ms'").program("judge", script);
        project.go().sh("tick");
        project.stop_for_good().is("review").says("the judge gave no answer");
        assert_eq!(project.read("PROMPT.md"), "- [x] a\n");
    }
    let project = Project::new().plan("- [ ] a").config("judge.agent = 'claude'");
    project.go().sh("tick");
    project.stop_for_good().is("review").says("no answer");
}

#[test]
fn a_test_that_a_stop_saw_fail_may_be_rewritten_if_it_passed_before_and_the_judge_agrees() {
    for (config, earlier_test, is_good, outcome) in [
        ("judge.command = 'judge'", "total", true, "complete"),
        ("judge.command = 'judge'", "total", false, "review"),
        ("judge.command = 'judge'", "missing", true, "review"),
        ("", "total", true, "review"),
    ] {
        let judge =
            format!(r#"grep -q 'was rewritten' && echo '{{"ok": {is_good}}}' || echo '{{"ok": true}}'"#);
        let project = Project::shop("verify: `pytest`\n- [ ] Rename total to sum\n")
            .after(&format!(
                "sed -i 's/assert total/assert {earlier_test}/' tests/*; new-test other 'assert def'"
            ))
            .config(config)
            .program("judge", &judge)
            .commit();
        project.go().sh("sed -i s/total/sum/ shop.py");
        project.stop().blocks_with("test_total");
        project.sh("sed -i '2s/assert .*/assert sum/' tests/*; only-tick");
        project.stop_for_good().is(outcome).tells("test_total");
    }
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
