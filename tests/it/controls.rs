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
    project.go().sh("CLAUDE_CODE_SESSION_ID=a ralph-gate resume");
    project.stop().is("inactive").tells("the agent ran `ralph-gate resume`");
    project.run("resume").success();
    project.go().stop().is("continue");
    assert_eq!(project.status()["loop"]["iteration"], 1);
}

#[test]
fn pause_lasts_until_resume() {
    let project = Project::new().plan("- [ ] a").after("ralph-gate pause");
    project.go().stop().leaves_it_alone();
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
        Reply::of(hook).leaves_it_alone();
        project.assert_ended("../pid");
    }
}
