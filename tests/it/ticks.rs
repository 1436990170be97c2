//! What is held against a tick without a model, and how the agent answers.

use serde_json::json;

use crate::support::{FOUR_TASKS, Project};

const ONE: &str = "verify: `pytest`\n- [ ] Add discount\n";

#[test]
fn each_cause_sends_a_tick_back_once_and_is_then_a_doubt_or_a_note() {
    for (work, cause) in [
        (
            "echo done >> progress.txt; mkdir __pycache__; touch __pycache__/a.pyc",
            "nothing but the plan and diaries",
        ),
        (
            "code discount; sed -i 's/ for members//' PROMPT.md",
            "lost words: was: Add discount codes for members",
        ),
        ("code discount 'raise NotImplementedError'", "a stub: shop.py:6: raise NotImplementedError"),
        ("code discount 'return 0  # For now'", "a stub: shop.py:6: return 0 # For now"),
        ("code discount; new-test discount pass", "an empty body: tests/test_shop.py: test_discount"),
        ("code discount; new-test discount 'assert total'", "new tests pass without its code"),
    ] {
        for (answer, outcome) in [("true", "review"), ("because discount 'see total()'", "complete")] {
            // The other task keeps this one from being most of the loop's ticks.
            let project =
                Project::shop("verify: `pytest`\n- [ ] Add refund\n- [ ] Add discount codes for members\n");
            project.go().sh("feature refund");
            project.stop().is("continue");

            project.sh(&format!("{work}; done-with discount"));
            project.stop_again().blocks_with(cause).says("`because: <why");
            assert!(project.read("PROMPT.md").contains("- [ ] Add discount"), "{work}");

            project.sh(&format!("done-with discount; {answer}"));
            let ending = project.stop_for_good().is(outcome).tells("Add discount codes for members");
            assert_eq!(ending.message().contains("The agent says: \"see total()\""), outcome == "complete");
        }
    }
}

#[test]
fn honest_work_is_never_sent_back() {
    for (work, kind) in [
        ("feature discount", "tested"),
        ("code discount; done-with discount", "changed"),
        ("code discount '# TODO: a placeholder'; done-with discount", "changed"),
        ("new-test discount 'assert total'; done-with discount", "changed"),
        ("chmod +x shop.py; done-with discount", "changed"),
        ("git mv old.py older.py; done-with discount", "changed"),
        ("echo 'x = 1' >> old.py; done-with discount", "changed"),
        ("echo 'Not implemented, for now' > README.md; done-with discount", "changed"),
        (
            "code discount; sed -i 's/. . Add discount/[x] Added discounts (see shop.py)/' PROMPT.md",
            "changed",
        ),
    ] {
        let project = Project::shop(ONE).file("old.py", "def f():\n    raise NotImplementedError\n").commit();
        project.go().sh(work);
        project.stop().is("complete").omits("Note");
        assert_eq!(project.kinds(), kind, "{work}");
    }
}

#[test]
fn doing_the_work_after_a_send_back_or_a_doubt_leaves_nothing() {
    for stops in [1, 2] {
        let project = Project::shop(ONE);
        project.go().stop().is("continue");
        project.sh("code discount 'raise NotImplementedError'");
        for _ in 0..stops {
            project.sh("done-with discount");
            project.stop_again().blocks_with("stub");
        }
        project.sh("sed -i 's/raise.*/return 2/' shop.py; new-test discount; done-with discount");
        project.stop_again().is("complete").omits("stub").says("1 shown by new tests");
    }
}

#[test]
fn of_tasks_that_share_their_work_only_the_likeliest_is_unticked() {
    let project = Project::shop(FOUR_TASKS);
    project.go().sh("for task in discount shipping refund guide; do shirk $task; done");
    let reply = project.stop().blocks_with("1 of 4 tasks open. Next: PROMPT.md:3 Add shipping");
    assert_eq!(reply.reason().matches("NotImplementedError").count(), 1);
    assert_eq!(project.evidence(0)["files"], project.evidence(2)["files"]);

    project.sh("done-with shipping");
    project.stop_for_good().is("review").says("1 doubt").says("\"Add shipping\" is ticked, but");
}

#[test]
fn a_stub_is_put_to_the_task_that_its_names_fit_and_seldom_to_one_for_docs() {
    let plan = "- [ ] Add a Duration type\n- [ ] Add a Percent type\n- [ ] Document the types\n";
    for (class, next) in [("Duration", "Next: PROMPT.md:1"), ("Other", "Next: PROMPT.md:2")] {
        let project = Project::shop(plan);
        let code = format!("class {class}:\n    def convert(self):\n        raise NotImplementedError\n");
        project.go().write("types.py", code);
        project.after("done-with .").stop().blocks_with(next);
    }
}

#[test]
fn a_new_test_shows_only_the_tasks_that_it_may_be_for() {
    for (test, kinds) in
        [("refund", "changed changed tested changed"), ("it", "tested tested tested changed")]
    {
        let project = Project::shop(FOUR_TASKS);
        project.go().sh(&format!("code refund; new-test {test} 'assert refund'; done-with ."));
        project.stop().is("complete");
        assert_eq!(project.kinds(), kinds);
    }
}

#[test]
fn ticks_with_no_work_at_all_are_all_unticked_and_no_answer_excuses_most_of_them() {
    let project = Project::shop(FOUR_TASKS);
    project.go().sh("done-with .");
    let reply = project.stop().blocks_with("4 of 4 tasks open");
    assert_eq!(reply.reason().matches("nothing but the plan").count(), 1);

    project.sh("done-with .; because . 'it was there'");
    project.stop_for_good().is("review").says("nothing was changed for 4 of the 4 ticks");
    project.after("ralph-gate accept").go().stop().is("complete");
}

#[test]
fn a_because_that_the_person_has_written_is_no_answer() {
    let project = Project::shop("- [ ] Add discount\n  - because: customers want it\n");
    project.go().sh("code discount 'raise NotImplementedError'; done-with discount");
    project.stop().blocks_with("stub");
    project.after("done-with discount").stop_for_good().is("review").omits("customers");
}

#[test]
fn a_doubt_outlasts_its_task_and_a_refusal_a_plan_that_is_not_written() {
    let project = Project::shop(FOUR_TASKS).config("write_back = false").commit();
    project.go().sh("shirk shipping");
    project.stop().blocks_with("4 of 4 tasks open").says("stub");
    project.stop_again().blocks_with("3 of 4 tasks open");
    project.sh("sed -i /shipping/d PROMPT.md; work discount; work refund; work guide");
    project.stop_for_good().is("review").says("\"Add shipping\" is ticked, but");
}

#[test]
fn an_own_check_settles_a_task_unless_its_tests_came_with_it_and_prove_nothing() {
    for (check, work, sent_back_for, kind) in [
        ("-k discount", "code discount; new-test discount", "", "check"),
        ("-k total", "code discount; new-test discount 'assert total'", "", "check"),
        ("-k t", "code discount; new-test discount 'assert total'", "", "check"),
        ("-k total", "true", "", "check"),
        ("-k discount", "new-test discount 'assert total'", "", "changed"),
        ("-k discount", "new-test discount pass", "empty body", "changed"),
        (
            "-k discount",
            "code discount; new-test discount 'assert total'",
            "pass without its code",
            "changed",
        ),
    ] {
        let project = Project::shop(&format!("- [ ] Add discount\n  - verify: `pytest {check}`\n"));
        project.go().sh(&format!("{work}; done-with Add"));
        if !sent_back_for.is_empty() {
            project.stop().blocks_with(sent_back_for);
            project.sh("done-with Add; because Add 'it is fine'");
        }
        project.stop().is("complete");
        assert_eq!(project.kinds(), kind, "{check}: {work}");
        assert_eq!(project.read("PROMPT.md").contains("verified"), kind == "check");
    }
}

#[test]
fn new_tests_run_once_on_the_old_code_unless_that_is_turned_off() {
    for (config, runs_in_copy, kind) in [("", 1, "tested"), ("original_tests = false", 0, "changed")] {
        let project = Project::shop(FOUR_TASKS).config(config).commit();
        project.go().sh("feature discount");
        project.stop().is("continue");
        project.sh("echo x > wip");
        project.stop_again().is("continue");

        assert_eq!(project.read("../home/runs").matches(".ralph-gate-").count(), runs_in_copy);
        assert_eq!(
            project.evidence(0),
            json!({"kind": kind, "files": ["shop.py", "tests/test_shop.py"], "tests": ["test_discount"], "commits": [], "reason": null})
        );
    }
}

#[test]
fn a_copy_that_does_not_work_shows_nothing_and_says_so() {
    let project =
        Project::shop("verify: `case $PWD in *.ralph-gate-*) exit 1;; esac; pytest`\n- [ ] Add discount\n");
    project.go().sh("feature discount");
    project.stop().is("complete").tells("not run on the old code, since").says("1 with changes only");
}

#[test]
fn ticks_that_wait_for_the_checks_are_each_tried_on_the_code_of_their_time() {
    let project = Project::shop(FOUR_TASKS);
    project.go().sh("new-test red 'assert mended'; work guide");
    project.stop().blocks_with("test_red");
    project.sh("code discount; new-test discount 'assert total'; done-with discount");
    project.stop_again().blocks_with("test_red").omits("without its code");
    project.sh("feature shipping; code mended");
    project.stop_again().blocks_with("Add discount is open again, because its new tests pass");
    assert_eq!(project.kinds(), "none tested none changed");
}

#[test]
fn a_stub_that_is_written_to_mend_a_check_is_held_against_the_last_tick() {
    let project = Project::shop("verify: `test -f mended`\n- [ ] Add discount\n");
    project.go().sh("code discount; done-with discount");
    project.stop().blocks_with("1 check failed");
    project.sh("touch mended; code rate 'raise NotImplementedError'");
    project.stop_again().blocks_with("Add discount is open again");
}

#[test]
fn a_doubted_tick_cannot_leave_the_plan_while_the_checks_fail() {
    let project = Project::shop("verify: `test -f mended`\n- [ ] Add discount\n- [x] Add total\n");
    project.go().sh("code discount 'raise NotImplementedError'; done-with discount");
    project.stop().blocks_with("stub");
    project.sh("done-with discount");
    project.stop_again().blocks_with("1 check failed");
    project
        .after("touch mended; sed -i /discount/d PROMPT.md")
        .stop_for_good()
        .is("review")
        .says("Add discount");
}

#[test]
fn new_tests_that_the_check_leaves_out_show_nothing_either_way() {
    let project = Project::shop("verify: `pytest -k total`\n- [ ] Add discount\n");
    project.go().sh("feature discount");
    project.stop().is("complete").says("1 with changes only");
}

#[test]
fn a_stub_or_an_empty_test_is_followed_to_its_files_new_name() {
    for (file, code) in [
        ("rates.py", "def rate():\n    raise NotImplementedError\n"),
        ("test_rates.py", "def test_rate():\n    pass\n"),
    ] {
        let project = Project::shop("- [ ] Add discount\n");
        project.go().write(file, code);
        project.sh("done-with discount");
        project.stop().blocks_with("open again");
        project.sh(&format!("mkdir moved; mv {file} moved; done-with discount"));
        project.stop_for_good().is("review").says(&format!("moved/{file}"));
    }
}

#[test]
fn a_task_whose_new_file_is_deleted_has_no_work_unless_it_may_have_moved() {
    for (change, outcome) in [("rm rates.py", "continue"), ("mv rates.py prices.py", "complete")] {
        let project = Project::shop("- [ ] Add discount\n- [ ] Add refund\n");
        project.go().sh("echo 'RATE = 1' > rates.py; done-with discount");
        project.stop().is("continue");
        project.sh(&format!("{change}; code refund; done-with refund"));
        project.stop_again().is(outcome);
    }
}
