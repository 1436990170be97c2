//! The reply: one JSON object and exit 0, whatever comes in.

use predicates::str::contains;
use serde_json::{Value, json};

use crate::support::{Project, Reply, feed, fixture};

fn captured(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(fixture(&format!("payloads/{name}.json"))).unwrap()).unwrap()
}

#[test]
fn a_block_stands_alone() {
    let later: String = (1..=6).map(|n| format!("- [ ] Later {n}\n")).collect();
    let project = Project::new()
        .plan(&format!("1. [x] Users\n2. [ ] Login\n   - done when: a wrong password gets 401\n{later}"));
    let reply = project.hook("", "{}").blocks_with("7 of 8 tasks open. Next: PROMPT.md:2 Login");
    reply.says("done when: a wrong password gets 401").says("Later 4").omits("Later 5").says("`[!]`");
}

#[test]
fn complete_says_what_the_tasks_rest_on() {
    let project = Project::new().plan("verify: `true`\n- [x] a\n- [x] b\n  - verify: `test 1`\n- [ ]* c");
    project.stop().is("complete").says(
        "2 tasks done: 1 by its own check, 1 ticked earlier and taken as done; 2 checks pass; 1 optional",
    );
}

#[test]
fn blocked_lists_reasons_and_failed_checks() {
    let project = Project::new().plan("verify: `false`\n- [x] a\n- [!] Send mail\n  - blocked: needs SMTP");
    project
        .stop()
        .is("blocked")
        .tells("Send mail: needs SMTP")
        .tells("`false` failed")
        .tells("change `[!]` back to `[ ]`, and say \"Work through PROMPT.md\"");
    project.prompt("Use port 25").stop().goes_unchecked("To go on, change `[!]` back to `[ ]` and say");
    project.run("verify").code(4);
}

#[test]
fn an_empty_plan_is_an_error_with_a_line_to_paste() {
    for plan in ["", "# Goal\nBe good.", "- [ ]* only optional"] {
        let project = Project::new().plan(plan).file("Cargo.toml", "");
        project.stop().is("error").says("nothing to judge by").says("verify: `cargo test`");
        project.run("verify").code(2);
    }
}

#[test]
fn no_plan_is_inactive_names_a_task_file_and_writes_nothing() {
    let project = Project::bare().file("TODO.md", "- [ ] a");
    project.stop().says("--plan TODO.md").leaves_it_alone();
    project.run("verify").code(2);
    assert_eq!(project.sh("ls -A"), "TODO.md");
}

#[test]
fn bad_input_and_bad_flags_let_the_agent_stop() {
    let project = Project::new().plan("- [ ] a");
    project.hook("hook", "").is("error").says("echo '{}' | ralph-gate hook");
    for input in ["{", "[]", "null", "{} {}", "\u{0}"] {
        project.hook("hook", input).is("error").says("not a JSON object");
    }
    project
        .hook("hook", r#"{"stop_hook_active": "yes"}"#)
        .is("error")
        .says("`stop_hook_active` must be true or false");
    for arguments in ["hook --nope", "--nope", "hook --max-iterations 0", "hook --check ''", "hook stray"] {
        project.hook(arguments, "{}").is("error").says("command line is wrong");
    }
    project.prompt_with("hook --nope", json!({"prompt": "go"}));
    project.run("verify --nope").code(2).stderr(contains("--nope"));
    project.env("CLAUDE_PROJECT_DIR", "/").hook("hok", "{}").is("error");
}

#[test]
fn odd_but_usable_payloads_are_read() {
    let project = Project::new().plan("- [ ] a");
    let halves = br#"{"last_assistant_message": "\ud83d", "prompt": "\ud83d", "cwd": null}"#;
    for input in [&b"\xef\xbb\xbf{}"[..], halves, b"{\"model\": \"\xff\"}", br#"{"cwd": "/no/such/folder"}"#]
    {
        Reply::of(feed(&mut project.gate("hook"), input)).is("continue");
    }
}

#[test]
fn captured_payloads_get_their_outcomes() {
    for (name, outcome) in [
        ("claude-stop", "continue"),
        ("claude-stop-active", "stalled"),
        ("claude-stop-bg-shell", "continue"),
        ("claude-stop-bg-subagent", "waiting"),
        ("claude-stop-bg-workflow", "waiting"),
        ("claude-stop-cron", "continue"),
        ("claude-stop-plan", "inactive"),
        ("claude-stop-failure-429", "inactive"),
        ("claude-subagent-stop", "inactive"),
    ] {
        Project::new().plan("- [ ] a").hook("hook", captured(name)).is(outcome);
    }
    for name in ["claude-prompt", "claude-prompt-task-notification"] {
        let output = feed(&mut Project::new().plan("- [ ] a").gate("hook"), captured(name).to_string())
            .wait_with_output()
            .unwrap();
        assert!(output.status.success() && output.stdout.is_empty());
    }
}

#[test]
fn the_same_input_gives_the_same_answer() {
    let project = Project::new().plan("verify: `echo no; false`\n- [ ] a");
    let first =
        project.hook("hook --max-iterations 1", "{}").is("continue").tells("this loop runs `echo no; false`");
    (0..6).for_each(|_| assert_eq!(project.hook("hook --max-iterations 1", "{}").json, first.json));
}

#[test]
fn the_root_is_found_from_a_subfolder_but_not_past_the_worktree() {
    let project = Project::new().plan("- [ ] outer").file("sub/deep/x", "").commit();
    let from = |project: &Project, folder: &str| project.stop_with(json!({"cwd": project.root.join(folder)}));
    from(&project, "sub/deep").blocks_with("outer");
    project.write("sub/PROMPT.md", "- [ ] inner");
    from(&project, "sub/deep").blocks_with("inner");

    let folder = project.root.clone();
    let project = project.env("CLAUDE_PROJECT_DIR", folder).after("git worktree add -q .claude/worktrees/w");
    from(&project, "sub/deep").blocks_with("outer");
    project.write(".claude/worktrees/w/PROMPT.md", "- [ ] linked");
    from(&project, ".claude/worktrees/w/sub").blocks_with("linked");
    assert!(project.has(".git/worktrees/w/ralph-gate/state.json"));
    project.sh("mkdir other; git init -q other");
    from(&project, "other").leaves_it_alone();
}

#[test]
fn a_hook_inside_a_check_stands_down() {
    let project = Project::new().plan("verify: `echo {} | ralph-gate > ../inner`\n- [x] a");
    project.stop().is("complete");
    assert!(project.read("../inner").contains("\"inactive\""));
    project.plan("verify: `ralph-gate verify`").stop().says("runs that check again");
}

#[test]
fn verify_gives_the_verdict_and_changes_nothing() {
    let plan = "- [x] a\n  - verify: `false`\n- [ ] b\n";
    let project =
        Project::new().plan(plan).config("[[check]]\nrun = 'echo late > ../late'\nwhen = 'done'").commit();
    let printed = project.run("verify --json").code(1).get_output().stdout.clone();
    let reply: Value = serde_json::from_slice(&printed).unwrap();
    assert_eq!((&reply["ok"], &reply["outcome"]), (&json!(false), &json!("continue")));
    assert!(
        project.has("../late")
            && project.read("PROMPT.md") == plan
            && !project.has(".git/ralph-gate/state.json")
    );
    project.plan("- [x] a").run("verify").success().stdout(contains("complete: 1 task done"));
}
