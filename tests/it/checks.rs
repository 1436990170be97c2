//! Checks: their processes, their logs and what is shown of their output.

use crate::support::{Project, Reply, feed, fixture, signal};

fn checking(script: &str, more: &str) -> Project {
    Project::new()
        .plan("- [x] a")
        .file("../check.sh", script)
        .config(&format!("[[check]]\nname = 'it'\nrun = 'sh ../check.sh'\n{more}"))
}

#[test]
fn checks_from_all_sources_run_in_order_and_once() {
    let project = Project::new().plan("---\ntest_command: echo 3 >> ../order\n---\nverify: `echo 1 >> ../order`\n- [x] a\n  - verify: `echo 3 >> ../order`");
    let project = project.config("[[check]]\nrun = 'echo 1 >> ../order'");
    project.hook("hook --check 'echo 2 >> ../order'", "{}").is("complete").says("3 checks pass");
    assert_eq!(project.read("../order"), "1\n2\n3\n");
}

#[test]
fn a_check_for_the_end_waits_until_no_task_is_open() {
    let project = checking("echo late; false", "when = 'done'").plan("- [ ] a");
    project.stop().is("continue").omits("late");
    project.after("tick").stop_again().blocks_with("late");
}

#[test]
fn a_check_has_no_stdin_and_leaves_nothing_behind() {
    let project = checking("cat; sleep 300 & echo $! > ../pids", "");
    project.stop().is("complete");
    project.assert_ended("../pids");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux")]
fn a_child_that_escapes_with_the_pipe_does_not_hold_the_decision() {
    let project = checking(
        "setsid sh -c 'echo $$ > ../pid; exec sleep 300' & until test -s ../pid; do sleep 0.01; done",
        "",
    );
    project.stop().is("complete");
    project.sh("kill $(cat ../pid)");
}

#[test]
fn a_check_that_ignores_term_is_killed_at_its_timeout() {
    let project =
        checking("trap '' TERM; echo started; sleep 300 & echo $$ $! > ../pids; wait", "timeout = '1s'");
    project.stop().blocks_with("timed out after 1s").says("started");
    project.assert_ended("../pids");
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn when_the_hook_is_ended_so_is_its_check() {
    for name in ["TERM", "KILL"] {
        // It fills the pipe first, which is read only once the watchdog knows of it.
        let project = checking("trap '' TERM; seq 50000; sleep 300 & echo $$ $! > ../pids; wait", "");
        let mut hook = feed(&mut project.gate("hook"), "{}");
        project.wait_for("../pids");
        signal(&hook, name);
        if name == "TERM" {
            Reply::of(hook).is("error").says("interrupted");
        } else {
            hook.wait().unwrap();
        }
        project.assert_ended("../pids");
    }
}

#[test]
fn past_stop_time_nothing_is_unticked() {
    let plan = "- [x] a\n  - verify: `false`\n- [x] b\n  - verify: `sleep 300`\n";
    let project = Project::new().plan(plan).config("limits.stop_time = '1s'");
    project.stop().is("limit").says("stop_time");
    assert_eq!(project.read("PROMPT.md"), plan);
}

#[test]
fn a_command_that_cannot_start_fails_and_the_person_is_told() {
    Project::new()
        .plan("verify: `no-such-program`")
        .stop()
        .blocks_with("could not start")
        .tells("no-such-program: command not found");
}

#[test]
fn output_is_clean_masked_and_fenced() {
    let script = r#"printf '\033[31mred\033[0m \377\000\007 ```\n'; echo "key $SOME_API_KEY"; false"#;
    let reply = checking(script, "").env("SOME_API_KEY", "sk-very-secret").stop();
    reply.blocks_with("````text\nred \u{fffd} ```\nkey [masked]\n````").omits("sk-very-secret");
}

#[test]
fn a_flood_leaves_a_bounded_log_with_its_start_and_end() {
    let project = checking("echo first; yes ok | head -c 6000000; echo; echo last; false", "");
    let reply = project.stop().blocks_with("last");
    let log = reply.reason().lines().find_map(|line| line.strip_prefix("Full log: ")).unwrap();
    let log = std::fs::read_to_string(log).unwrap();
    assert!(log.len() < 1_300_000 && log.starts_with("first\n") && log.ends_with("last\n"));
}

#[test]
fn a_real_failure_among_thousands_of_passes_is_shown_in_full() {
    for (tool, wanted) in [
        (
            "cargo",
            &["case_2500_total_includes_tax", "src/lib.rs:2501", "tax is missing", "left: 107", "right: 119"]
                [..],
        ),
        ("pytest", &["test_total_includes_tax", "test_cart.py:7", "tax is missing", "assert 107 == 119"]),
        ("tsc", &["src/cart.ts(1,14)", "Type 'string' is not assignable to type 'number'"]),
        ("jest", &["total includes tax", "cart.test.js:2502", "Expected: 119", "Received: 107"]),
        ("go", &["TestTotalIncludesTax", "cart_test.go:1253", "tax is missing: total = 107"]),
        ("maven", &["totalIncludesTax", "CartTest.java:", "tax is missing expected:<119> but was:<107>"]),
    ] {
        let project = checking(
            &format!(
                "gzip -dc '{}' > ../out; cat ../out; false",
                fixture(&format!("output/{tool}.txt.gz")).display()
            ),
            "",
        );
        let reply = wanted.iter().fold(project.stop().is("continue"), |reply, text| reply.says(text));
        assert!(
            project.lines("../out") >= 5000 && reply.reason().chars().count() <= 2000,
            "{}",
            reply.reason()
        );
        reply.omits("handles_error").omits("✓");
    }
}
