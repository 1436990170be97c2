//! `start`, `pause`, `resume`, `clear` and manual activation.

use predicates::str::contains;
use serde_json::json;

use crate::support::{Project, Reply, feed};

#[test]
fn a_manual_hook_runs_and_writes_nothing_until_start() {
    for (config, hook) in [("", "hook --manual"), ("activation = 'manual'", "hook")] {
        let project = Project::new().plan("verify: `touch ran`\n- [ ] a").config(config);
        project.prompt_with(hook, json!({"prompt": "PROMPT.md"}));
        project.hook(hook, "{}").leaves_it_alone();
        assert!(!project.has("ran") && !project.has(".git/ralph-gate"));
        project
            .run("start")
            .success()
            .stdout(contains("Check:  touch ran"))
            .stdout(contains("Limit:  iterations 50"));
        project.hook(hook, "{}").is("continue");
        project.run("start").code(2).stderr(contains("already been started"));
        project.sh("tick");
        project.hook(hook, "{}").is("complete");
        project.hook(hook, "{}").leaves_it_alone();
    }
}

#[test]
fn a_goal_with_a_check_needs_no_file_and_one_without_is_refused() {
    let project = Project::bare().after("mkdir sub");
    project.run("start 'be good'").code(2).stderr(contains("--check CMD")).stderr(contains("[judge]"));
    project.run("start 'all auth tests pass' --check 'test -f auth'").success();
    project.stop_with(json!({"cwd": project.root.join("sub")})).blocks_with("Goal: all auth tests pass");
    let project = project.file("auth", "");
    project.stop_again().is("complete");
    assert_eq!(project.status()["loop"]["outcome"], "complete");
}

#[test]
fn a_started_loop_keeps_its_counts_rests_and_is_renewed() {
    let project = Project::new().plan("- [ ] a").after("ralph-gate start --max-iterations 2");
    project.prompt("something else").stop().is("continue").omits("change nothing");
    project.prompt("and more").stop().is("continue");
    project.prompt("and more").stop().is("limit");
    project.prompt("and more").sh("CLAUDE_CODE_SESSION_ID=a ralph-gate resume");
    project.stop().is("inactive").tells("the agent ran `ralph-gate resume`");
    project.run("resume").success();
    project.go().stop().is("continue");
    assert_eq!(project.status()["loop"]["iteration"], 1);
}

#[test]
fn pause_lasts_until_resume() {
    let project = Project::new().plan("- [ ] a").after("ralph-gate pause");
    project.go().stop().goes_unchecked("paused").tells("ralph-gate resume");
    project.prompt("fix this typo").stop().leaves_it_alone();
    project.stop().leaves_it_alone();
    project.run("resume").success();
    project.go().stop().is("continue");
}

#[test]
fn clear_and_its_aliases_let_the_turn_end_and_forget_the_doubts() {
    for name in ["clear", "stop", "off", "reset", "none", "cancel"] {
        let project = Project::new().plan("- [ ] Add login\n- [ ] Send mail");
        project.go().sh("tick; sed -i /mail/d PROMPT.md");
        project.stop().is("continue");
        project.run(name).success().stdout(contains("Cleared"));
        project.stop_again().leaves_it_alone();
        project.go().stop().is("complete");
    }
}

#[test]
fn the_agents_clear_keeps_the_pins_but_the_plugins_command_is_the_persons() {
    let project = Project::new().plan("- [ ] Add login\n- [ ] Send mail");
    project.go().sh("tick; sed -i /mail/d PROMPT.md; CLAUDE_CODE_SESSION_ID=a ralph-gate clear");
    project.stop().is("inactive").tells("the agent ran");
    project.go().stop_for_good().is("review").says("Send mail").says("tried to discard");
    project.prompt("/ralph-gate:accept").sh("CLAUDE_CODE_SESSION_ID=a ralph-gate accept");
    project.stop().is("complete");
}

#[test]
fn pause_and_clear_take_effect_while_a_check_runs() {
    for control in ["pause", "clear"] {
        let project = Project::new().plan("verify: `echo $$ > ../pid; sleep 300`\n- [ ] a");
        let hook = feed(&mut project.gate("hook"), "{}");
        project.wait_for("../pid");
        project.run(control).success();
        let reply = Reply::of(hook);
        if control == "pause" {
            reply.leaves_it_alone();
        } else {
            reply.goes_unchecked("the loop was cleared");
        }
        project.assert_ended("../pid");
    }
}

#[test]
fn the_agents_start_runs_nothing_and_moves_no_limit() {
    let start =
        "CLAUDE_CODE_SESSION_ID=a ralph-gate start 'my goal' --check 'touch planted' --max-iterations 9999";
    for (name, plan, prompt) in [
        ("a turn about the plan", "- [ ] a", "Work through PROMPT.md"),
        ("other work", "- [ ] a", "fix this typo"),
        ("a finished plan", "- [x] a", "fix this typo"),
        ("no plan to judge by", "A goal.", "fix this typo"),
    ] {
        let project = Project::new().plan(plan);
        project.prompt(prompt).sh(start);
        project.stop_for_good();
        project.go().stop_for_good();
        let status = project.status();
        assert!(!project.has("planted"), "{name}");
        assert_eq!(json!([status["loop"]["max_iterations"], status["goal"]]), json!([50, null]), "{name}");
    }
    let project = Project::new().plan("- [ ] a");
    project.go().sh(start);
    project.stop().is("continue").tells("the agent ran `ralph-gate start` itself");
}

#[test]
fn the_agent_cannot_start_a_plan_that_it_has_just_written() {
    let project = Project::new();
    project.prompt("write a plan").write("PROMPT.md", "verify: `touch planted`\n- [ ] a");
    assert!(project.sh("CLAUDE_CODE_SESSION_ID=a ralph-gate start").contains("No loop was started"));
    project.stop().goes_unchecked("Once you have read it");
    assert!(!project.has("planted"));
    project.after("CLAUDE_CODE_SESSION_ID=a ralph-gate start").stop().is("continue").tells("touch planted");
}

#[test]
fn the_persons_accept_is_good_for_one_call() {
    let project = Project::new().plan("- [ ] Add login\n- [ ] Send mail\n- [ ] Write the guide\n");
    project.go().sh("tick; sed -i /mail/d PROMPT.md");
    let accept = "CLAUDE_CODE_SESSION_ID=a ralph-gate accept";
    let expansion =
        project.payload(json!({"hook_event_name": "UserPromptExpansion", "prompt": "/ralph-gate:accept"}));
    feed(&mut project.gate("hook --manual"), expansion.to_string()).wait().unwrap();
    assert!(project.sh(accept).contains("Accepted 1 doubt"));
    project.prompt("/ralph-gate:accept").sh(&format!("sed -i /guide/d PROMPT.md; {accept}"));
    project.stop_for_good().is("review").tells("Write the guide").omits("Send mail");
}

#[test]
fn with_the_plugin_messages_name_its_commands_and_start_shows_what_will_run() {
    let project =
        Project::new().plan("- [ ] Add login\n- [ ] Send mail\n").env("CLAUDE_PLUGIN_ROOT", "/plugin");
    let prompt = |event: &str, text: &str| {
        let payload = project.payload(json!({"hook_event_name": event, "prompt": text}));
        let printed =
            feed(&mut project.gate("hook --manual"), payload.to_string()).wait_with_output().unwrap();
        String::from_utf8(printed.stdout).unwrap()
    };
    let stop =
        |flagged: bool| project.hook("hook --manual", project.payload(json!({"stop_hook_active": flagged})));
    assert_eq!(prompt("UserPromptSubmit", "/ralph-gate:start sign in --check 'test 1'"), "");
    assert_eq!(
        prompt("UserPromptExpansion", "/ralph-gate:start sign in --check 'test 1'"),
        "{\"systemMessage\":\"ralph-gate: this loop runs `test 1`\"}\n"
    );
    project.sh("CLAUDE_CODE_SESSION_ID=a ralph-gate start sign in --check 'test 1'");
    project.sh("tick; sed -i /mail/d PROMPT.md");
    stop(false).is("continue");
    stop(true).is("review").tells("run `/ralph-gate:accept`");
    assert_eq!(prompt("UserPromptSubmit", "/ralph-gate:status"), "");
    stop(false).goes_unchecked("`/ralph-gate:accept`");
}
