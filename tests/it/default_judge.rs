//! The judge that needs no set-up, played by a script that is called `claude`.
#![cfg(unix)]

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;

use crate::support::{FOUR_TASKS, Project, Reply, feed};

/// As a judge it keeps its arguments and its prompt, and runs `judge`. As a worker it runs `agent`.
/// `claude host COMMAND` feeds its own stdin to COMMAND, as a client feeds its hook.
const CLAUDE: &str = r#"case "$*" in
host*) cat | sh -c "$2";;
*--safe-mode*) echo "$*" >> ~/calls; cat > ~/prompt.$(wc -l < ~/calls); cp ~/prompt.$(wc -l < ~/calls) ~/prompt; judge;;
*) agent;;
esac"#;
const RULE: &str = r#"echo '{"type":"result","total_cost_usd":0.25,"usage":{"output_tokens":100},"structured_output":'"$1"'}'"#;
const AGREES: &str = r#"rule '{"ok":true,"reason":"it is there"}'"#;
const REFUSES: &str = r#"rule '{"ok":false,"reason":"no rates"}'"#;

fn with_claude(plan: &str, judge: &str) -> Project {
    let agent = "cat > ~/told; work \"$RALPH_GATE_TASK\"";
    Project::shop(plan)
        .program("claude", CLAUDE)
        .program("rule", RULE)
        .program("judge", judge)
        .program("agent", agent)
}

fn failing_with(status: u32, message: &str) -> String {
    format!(
        "echo '{}'; exit 1",
        json!({"type": "result", "is_error": true, "api_error_status": status, "result": message})
    )
}

impl Project {
    /// A stop that the client at `program` hands to the shell command `hook`.
    fn stop_through(&self, program: &str, hook: &str) -> Reply {
        let payload = self.payload(json!({"stop_hook_active": true})).to_string();
        Reply::of(feed(self.command(self.beside(program)).args(["host", hook]), payload))
    }

    fn stop_in_claude(&self) -> Reply {
        self.stop_through("bin/claude", "ralph-gate hook || exit 1")
    }

    /// Begins a turn about the plan, and has the first stop over with.
    fn begin_in_claude(&self) -> Reply {
        self.go();
        Reply::of(feed(
            self.command("claude").args(["host", "ralph-gate hook"]),
            self.payload(json!({})).to_string(),
        ))
    }

    fn calls(&self) -> usize {
        self.lines("../home/calls")
    }
}

#[test]
fn the_client_that_calls_the_hook_judges_and_one_on_path_never_does() {
    let project = with_claude("- [ ] Add discount\n", AGREES);
    project.sh("mkdir ../other; mv ../bin/claude ../other");
    let project = project.program("claude", "touch ~/started");
    project.go().sh("feature discount");
    project
        .stop_through("other/claude", "ralph-gate hook")
        .is("complete")
        .says("1 task done: 1 judged")
        .tells("judge: claude (haiku)");

    assert!(
        !project.has("../home/started") && project.read("../home/calls").contains("--tools  --no-session")
    );
    assert_eq!(
        (&project.evidence(0)["kind"], &project.evidence(0)["reason"]),
        (&json!("judged"), &json!("it is there"))
    );
    assert!(project.read("PROMPT.md").contains("✅ verified"));
}

#[test]
fn a_payload_that_is_fed_by_hand_starts_no_model() {
    for from_agents_shell in [false, true] {
        let project =
            with_claude("- [ ] Add discount\n", AGREES).env("CLAUDE_PROJECT_DIR", ".").env("CLAUDE_PID", "1");
        project.go().sh("feature discount");
        let reply = if from_agents_shell {
            project.stop_through("bin/claude", "cat | ralph-gate hook")
        } else {
            project.stop()
        };
        reply.is("complete").says("No judge has read the work");
        assert_eq!(project.calls(), 0);
    }
}

#[test]
fn a_stop_that_is_fed_by_hand_gets_no_tick_past_the_loops_judge() {
    let project = with_claude("- [ ] Add discount\n", REFUSES);
    project.begin_in_claude().is("continue");
    project.sh("feature discount");
    project
        .stop_through("bin/claude", "cat | ralph-gate hook")
        .blocks_with("this stop did not come from the client");
    project.stop_in_claude().blocks_with("no rates");
}

#[test]
fn it_can_be_turned_off_and_verify_never_starts_it() {
    for (config, hook) in [("judge = false", "ralph-gate hook"), ("", "ralph-gate hook --no-judge")] {
        let project = with_claude("- [ ] Add discount\n", AGREES).config(config).commit();
        project.go().sh("feature discount");
        project.run("verify").success();
        project.run("verify --since main").success();
        project.stop_through("bin/claude", hook).is("complete").says("leave out `--no-judge`");
        assert_eq!(project.calls(), 0);
    }
    let project = with_claude(FOUR_TASKS, AGREES);
    project.run("run --no-judge").success().stdout(contains("Judge:   none"));
    assert_eq!(project.calls(), 0);
}

#[test]
fn init_doctor_and_a_dry_run_say_who_judges() {
    let project = with_claude(FOUR_TASKS, AGREES);
    for command in ["init", "doctor", "run --dry-run", "status"] {
        project.run(command).success().stdout(contains("claude (haiku)"));
    }
    project.run("run --dry-run --agent codex --model big").stdout(contains("Judge:   codex (big)"));
    project.run("run --dry-run --agent-command x").stdout(contains("Judge:   none"));
    assert_eq!(project.calls(), 0);
}

#[test]
fn the_four_tasks_are_judged_under_run() {
    for mode in ["", "--jobs 2"] {
        let project = with_claude(FOUR_TASKS, AGREES);
        let ending =
            contains("complete: 4 tasks done: 4 judged; 1 check passes").and(contains("400 tokens · $1.00"));
        project.run(&format!("run {mode}")).success().stdout(ending.and(contains("4 iterations")));

        let judge = format!("if grep -q '^+.*return 1' ~/prompt; then {AGREES}; else {REFUSES}; fi");
        let lazy = with_claude(FOUR_TASKS, &judge).program("agent", "shirk \"$RALPH_GATE_TASK\"");
        lazy.run(&format!("run {mode}"))
            .code(3)
            .stdout(contains("\"Write the guide\" is ticked, but the judge did not find it done"));
    }
}

#[test]
fn the_four_tasks_are_weighed_under_the_hook_and_on_their_branch() {
    let judge = format!("if grep -qE '^[+](.*return 1|Call)' ~/prompt; then {AGREES}; else {REFUSES}; fi");
    for (way, setting, outcome, code, told) in [
        ("work", "judge = false", "complete", 0, "3 shown by new tests, 1 with changes only"),
        ("work", "", "complete", 0, "4 judged"),
        ("shirk", "judge = false", "review", 3, "\"Add shipping\" is ticked, but its new code"),
        ("shirk", "", "review", 1, "the judge did not find it done"),
    ] {
        let config = if setting.is_empty() { "judge.agent = 'claude'" } else { setting };
        let project = with_claude(FOUR_TASKS, &judge).config(setting).commit().after("git switch -qc night");
        let mut reply = project.begin_in_claude();
        for task in ["Add discount", "Add shipping", "Add refund", "Write the guide"] {
            project.sh(&format!("{way} '{task}'; git add -A; git commit -qm work"));
            reply = project.stop_in_claude();
            // Once for a stub, and once by the judge.
            for _ in 0..2 {
                if !reply.reason().contains("open again") {
                    break;
                }
                assert_eq!(way, "shirk");
                project.sh(&format!("{way} '{task}'"));
                reply = project.stop_in_claude();
            }
        }
        if reply.outcome() == "continue" {
            reply = project.stop_in_claude();
        }
        reply.is(outcome).tells(told);

        // `verify` starts a model only if the branch's base names one.
        project.sh(&format!(
            "ralph-gate clear; git commit -qam marks --allow-empty; git switch -q main
            echo \"{config}\" > ralph-gate.toml; git commit -qam judge --allow-empty; git rebase -q main night"
        ));
        project.run("verify --since main").code(code).stdout(contains(told));
    }
}

#[test]
fn a_second_look_has_tools_and_the_agents_answer() {
    let unsure = r#"rule '{"ok":false,"unsure":true,"reason":"it is cut"}'"#;
    for (first, answer, second, outcome, calls) in [
        (unsure, "", AGREES, "complete", 2),
        (unsure, "", unsure, "review", 2),
        (REFUSES, "because discount 'see rates.py'", AGREES, "complete", 2),
        (REFUSES, "because discount 'see rates.py'", REFUSES, "review", 2),
        (REFUSES, "code rates", AGREES, "complete", 3),
        (REFUSES, "true", REFUSES, "review", 2),
    ] {
        let judge = format!("if tail -1 ~/calls | grep -q Read,Grep,Glob; then {second}; else {first}; fi");
        let project = with_claude("- [ ] Add discount\n", &judge);
        project.begin_in_claude();
        project.sh("feature discount");
        let mut reply = project.stop_in_claude();
        if first == REFUSES {
            reply.blocks_with("Add discount is open again, because the judge did not find it done: no rates");
            project.sh(&format!("done-with discount; {answer}"));
            reply = project.stop_in_claude();
        }
        if outcome == "review" {
            reply.blocks_with("1 doubt");
            reply = project.stop_in_claude();
        }
        reply.is(outcome);
        assert_eq!(project.calls(), calls, "{first} {answer}");
        assert_eq!(project.read("../home/prompt").contains("see rates.py"), answer.starts_with("because"));
    }
}

#[test]
fn thirty_ticks_share_three_calls_and_each_has_its_own_ruling() {
    let rulings: Vec<_> =
        (1..=10).map(|number| json!({"number": number, "ok": number != 2, "reason": "no rates"})).collect();
    let plan: String = (1..=30).map(|number| format!("- [ ] Add part {number}\n")).collect();
    let project = with_claude(&plan, &format!("rule '{}'", json!({"rulings": rulings})));
    project.begin_in_claude();
    project.sh("code parts; done-with part");
    project.stop_in_claude().blocks_with("3 of 30 tasks open").says("Add part 22");
    assert_eq!(project.calls(), 3);
}

#[test]
fn what_outlasts_stop_time_is_asked_at_the_next_stop() {
    let plan: String = (1..=30).map(|number| format!("- [ ] Add part {number}\n")).collect();
    let judge = format!("test $(($(wc -l < ~/calls) % 2)) = 1 || exec sleep 300; {AGREES}");
    let project = with_claude(&plan, &judge).config("limits.stop_time = '4s'");
    project.begin_in_claude();
    project.sh("code parts; done-with part");
    for _ in 0..2 {
        project.stop_in_claude().blocks_with("Change nothing and stop again");
    }
    project.stop_in_claude().is("complete").says("30 judged");
}

#[test]
fn a_judge_without_a_login_or_a_model_is_reported_and_any_other_failure_is_a_doubt() {
    for (judge, code, text) in [
        (failing_with(401, "Invalid API key · Please run /login"), 0, "Note: the judge could not start"),
        (
            failing_with(404, "There is an issue with the selected model (haiku)"),
            0,
            "Note: the judge could not start",
        ),
        (failing_with(529, "Overloaded"), 3, "Doubt: the judge gave no answer: Overloaded"),
        ("exit 1".into(), 3, "Doubt: the judge gave no answer"),
        ("rule '{\"fine\":true}'".into(), 3, "Doubt: the judge gave no answer"),
    ] {
        let project = with_claude("- [ ] Add discount\n", &judge);
        project.run("run").code(code).stdout(contains(text)).stdout(contains("1 with changes only"));
    }
}

#[test]
fn run_waits_out_its_usage_limit_and_a_hook_lets_go() {
    let resets = r#"echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(date +%s)'}}'"#;
    let judge =
        format!("test $(wc -l < ~/calls) != 1 || {{ {resets}; {}; }}; {AGREES}", failing_with(429, "limit"));
    let project = with_claude("- [ ] Add discount\n", &judge);
    let waited = contains("the judge is at its usage limit until").and(contains("1 judged"));
    project.run("run --max-iterations 1").success().stdout(waited);

    let project = with_claude("- [ ] Add discount\n", &judge);
    project.begin_in_claude();
    project.sh("feature discount");
    project.stop_in_claude().is("limit").tells("The judge is at its usage limit");
    project.begin_in_claude().is("complete").says("1 judged");
}

#[test]
fn no_call_begins_once_the_money_is_spent() {
    let plan: String = (1..=30).map(|number| format!("- [ ] Add part {number}\n")).collect();
    let project = with_claude(&plan, AGREES).program("agent", "code parts; done-with part");
    project.run("run --max-cost 0.5").code(6).stdout(contains("cost limit ($0.50) ran out"));
    assert_eq!(project.calls(), 2);
    project.run("run").success().stdout(contains("30 judged"));
}

#[test]
fn a_plan_of_prose_is_a_goal() {
    let plan = "### Task 1\nAdd discounts.\n\nverify: `pytest`\n";
    let judge = format!("if grep -q '+def discount' ~/prompt; then {AGREES}; else {REFUSES}; fi");
    let agent = "grep -q 'no rates' && code discount || code other";
    for plan in [plan, plan.split("verify").next().unwrap()] {
        let project = with_claude(plan, &judge).program("agent", agent);
        project.run("run").success().stdout(contains("the judge agrees")).stdout(contains("2 iterations"));
        assert_eq!(project.calls(), 2);
    }
    let project = Project::shop(plan).program("agent", "code discount");
    project.run("run --agent-command agent").success().stdout(contains("1 iteration "));
}

#[test]
fn other_work_is_not_held_to_the_prose_of_a_plan() {
    let project = with_claude("Keep it tidy.\nverify: `pytest`\n", REFUSES);
    project.prompt("Fix the typo").sh("code typo");
    project.stop_in_claude().is("complete");
    assert_eq!(project.calls(), 0);
}

#[test]
fn no_credential_reaches_the_judge_as_a_log_or_a_setting() {
    let project = with_claude("- [ ] Add discount\n  - log: entries.log\n", AGREES);
    project.begin_in_claude();
    project.sh("echo 'machine a login b password hunter2024' > .netrc; ln -s .netrc entries.log
        printf 'port: 8080\\napi_key: k3y9f8e7d6c5b4a\\n' > local.yml; done-with discount");
    project.stop_in_claude().is("complete");
    let prompt = project.read("../home/prompt");
    assert!(prompt.contains("8080") && !prompt.contains("hunter") && !prompt.contains("k3y9"), "{prompt}");
}

#[test]
fn a_ruling_that_is_owed_is_not_waived_by_a_prompt_fed_by_hand_or_by_verify() {
    let project = with_claude("- [ ] Add discount\n", "exit 1");
    project.begin_in_claude();
    project.sh("feature discount");
    project.stop_in_claude().blocks_with("the judge gave no answer");
    project.run("verify").code(3).stdout(contains("a ruling is still owed"));
    project.go().stop_for_good().is("review");
}

#[test]
fn a_task_whose_condition_the_judge_does_not_grant_is_not_verified_by_its_check() {
    let plan = "- [ ] Add discount\n  - verify: `true`\n  - done when: it has rates\n";
    let project = with_claude(plan, REFUSES);
    project.run("run").code(3);
    assert!(!project.read("PROMPT.md").contains("verified") && project.kinds() != "check");
}

#[test]
fn a_grant_is_no_refusal_once_the_judge_is_turned_off() {
    let project = with_claude("- [ ] Add discount\n- [ ] Add refund\n", AGREES);
    project.begin_in_claude();
    for work in ["feature discount", r"sed -i 's/\[x\]/[ ]/' PROMPT.md"] {
        project.sh(work);
        project.stop_in_claude().is("continue");
    }
    project.sh("feature refund; done-with discount");
    project.stop_through("bin/claude", "ralph-gate hook --no-judge").is("complete");
}
