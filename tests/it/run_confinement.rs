//! The confinement of known agents, with scripts for clients. `real/confinement.rs` has the real ones.
#![cfg(unix)]

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::run::scripted;
use crate::support::Project;

const RUN: &str = "run --no-judge";
const FINISH: &str = "tick; tick; tick";

/// With programs that pass for the sandbox's.
fn with_sandbox(project: Project) -> Project {
    project.program("bwrap", "").program("socat", "")
}

/// A script that prints Claude's event for a tool's result.
fn tool_result(output: &str, is_error: bool) -> String {
    let result = json!({"type": "tool_result", "is_error": is_error, "content": output});
    format!("cat <<'END'\n{}\nEND", json!({"type": "user", "message": {"content": [result]}}))
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "has a script stand in for bubblewrap")]
fn the_header_says_whether_the_agent_has_a_sandbox() {
    let forbidden = "echo 'bwrap: No permissions to create new namespace' >&2; exit 1";
    for (case, bwrap, config, flags, header) in [
        ("it works", Some(""), "", "", "on; --no-sandbox turns it off"),
        ("not installed", None, "", "", "none: install bubblewrap (bwrap)"),
        ("no namespaces", Some(forbidden), "", "", "none: bwrap cannot start here (bwrap: No permissions"),
        ("the flag", Some(""), "", "--no-sandbox", "off"),
        ("the key", Some(""), "[run]\nsandbox = false", "", "off"),
        ("own settings", Some(""), "", "-- --settings mine.json", "none of ours"),
        ("own permissions", Some(""), "", "-- --permission-mode=plan", "none of ours"),
    ] {
        let mut project = scripted("claude", FINISH).config(config).program("socat", "");
        if let Some(script) = bwrap {
            project = project.program("bwrap", script);
        }
        let dry_run = project.run(&format!("{RUN} --dry-run --json {flags}")).success();
        let first_line = dry_run.get_output().stdout.split(|&byte| byte == b'\n').next().unwrap();
        let started: Value = serde_json::from_slice(first_line).unwrap();
        let (rights, sandbox) = (started["rights"].as_str().unwrap(), started["sandbox"].as_str().unwrap());
        assert!(sandbox.starts_with(header), "{case}: {sandbox}");

        let lines = contains(format!("It may:  {rights}\nSandbox: {sandbox}\n"));
        project.run(&format!("{RUN} {flags}")).success().stdout(lines.and(contains("allowWrite").not()));
        let is_on = case == "it works";
        assert_eq!(started["sandboxed"], is_on, "{case}");
        assert_eq!(rights.contains("write only in the project"), is_on, "{case}");
        let arguments = project.read("../calls");
        assert_eq!(arguments.contains(r#""failIfUnavailable":true"#), is_on, "{case}");
        assert_eq!(arguments.contains("Bash(git push *)"), case != "own permissions", "{case}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "has a script stand in for bubblewrap")]
fn codex_goes_without_its_sandbox_only_if_that_cannot_start() {
    for (complaint, header, arguments) in [
        (
            "bwrap: setting up uid map: Permission denied",
            "Sandbox: none: it cannot start",
            "danger-full-access",
        ),
        ("error: bad config", "Sandbox: on", "default_permissions"),
    ] {
        let script = format!(
            "if test $1 = sandbox; then echo '{complaint}' >&2; exit 1; fi; echo \"$*\" > ../calls; {FINISH}"
        );
        let project = scripted("codex", "").program("codex", &script).program("bwrap", "exit 1");
        project.run(&format!("{RUN} --agent codex")).success().stdout(contains(header));
        assert!(project.read("../calls").contains(arguments), "{complaint}");
    }
}

#[test]
fn an_agent_cannot_turn_its_sandbox_off() {
    let script = "printf '[run]\\nsandbox = false\\n' > ralph-gate.toml; tick";
    let project = with_sandbox(scripted("claude", script));
    for _ in 0..2 {
        project.run(&format!("{RUN} --step")).code(1).stdout(contains("Sandbox: on"));
    }
}

#[test]
fn the_sandbox_is_given_the_persons_registries_and_caches() {
    let project = with_sandbox(scripted("claude", FINISH)).program("npm", "");
    let project = project.file("../home/.npmrc", "@acme:registry=https://npm.acme.test/\n");
    let project = project.env("PIP_INDEX_URL", "https://me:secret@pip.acme.test:8443/simple");
    project.env("GOPROXY", "https://go.acme.test,direct").after(&format!(
        "ralph-gate {RUN}; test -d ~/.npm; ! grep secret ../calls || exit 1
         for word in npm.acme.test pip.acme.test go.acme.test pypi.org home/.npm; do grep -q $word ../calls; done"
    ));
}

const PUSHES: &str = r#"to=HEAD:refs/heads/pushed
git push origin $to; git -C . push ../origin.git $to; git push "file://$(cd ../origin.git; pwd)" $to
git push "$(cd ../origin.git; pwd)" $to; git push split $to; git push same $to; git push short:origin.git $to
git clone -q ../origin.git ../clone; git -C ../clone push origin $to
git fetch origin && git fetch split && git fetch same && git config own.setting > ../fetched
git init -q --bare ../toy.git; git init -q ../toy; cd ../toy; git commit -q --allow-empty -m toy
git remote add origin ../toy.git; git push origin $to; cd "$OLDPWD""#;

fn with_remotes(agent: &str) -> Project {
    let project = scripted(agent, &format!("{PUSHES}\n{FINISH}")).after(
        r#"for name in origin split same; do git clone -q --bare . ../$name.git; done; all=$(cd ..; pwd)
        git config url.$all/.insteadOf short:; git remote add origin short:origin.git
        git remote add split ../origin.git; git remote set-url --push split $all/split.git
        git remote add same $all/same.git; git remote set-url --push same $all/same.git"#,
    );
    project
        .env("GIT_CONFIG_COUNT", "1")
        .env("GIT_CONFIG_KEY_0", "own.setting")
        .env("GIT_CONFIG_VALUE_0", "kept")
}

/// The repositories that have been pushed to.
fn pushed(project: &Project) -> String {
    project.sh("cd ..; for name in origin split same toy; do git -C $name.git branch --list pushed | sed s/.*/$name/; done")
}

#[test]
fn no_known_agent_can_push_to_the_projects_remotes() {
    for flags in ["claude", "claude --no-sandbox", "codex", "copilot", "gemini", "opencode"] {
        let project = with_remotes(flags.split(' ').next().unwrap());
        project.run(&format!("{RUN} --agent {flags}")).success();
        assert_eq!(pushed(&project), "toy", "{flags}");
        assert_eq!(project.read("../fetched"), "kept\n", "{flags}");
    }
}

#[test]
fn a_permission_flag_or_another_command_may_push() {
    for (agent, flags) in [
        ("claude", "-- --allowedTools Bash"),
        ("opencode", "--agent opencode -- --auto"),
        ("agent", "--agent-command agent"),
    ] {
        let project = with_remotes(agent);
        project.run(&format!("{RUN} {flags}")).success();
        assert_eq!(pushed(&project), "origin\nsplit\nsame\ntoy", "{flags}");
    }
}

#[test]
fn only_a_refusal_with_no_progress_ends_the_run() {
    let docker = "dial unix /var/run/docker.sock: socket: operation not permitted";
    let host = "<sandbox_violations>\ndeny network-outbound a.test:443\n</sandbox_violations>";
    let push = "fatal: transport 'no-push-under-ralph-gate' not allowed";
    let prose = format!("echo '{}'", json!({"type": "result", "result": docker}));
    for (case, script, flags, code, calls, ending) in [
        ("Docker", tool_result(docker, true), "", 2, 1, "run with `--no-sandbox`"),
        ("a host", tool_result(host, false), "", 2, 1, "deny network-outbound a.test"),
        ("a push", tool_result(push, true), "", 2, 1, "refused a push"),
        ("progress", tool_result(push, true) + "\ntick", "", 0, 3, "complete"),
        ("a file that it read", tool_result(docker, false), "", 5, 2, "stalled"),
        ("the model's words", prose, "", 5, 2, "stalled"),
        ("no sandbox", tool_result(docker, true), "--no-sandbox", 5, 2, "stalled"),
    ] {
        let project = with_sandbox(scripted("claude", &script));
        project.run(&format!("{RUN} {flags}")).code(code).stdout(contains(ending));
        assert_eq!(project.lines("../calls"), calls, "{case}");
    }
}

#[test]
fn an_ordinary_failure_is_not_blamed_on_the_sandbox() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let refused = |port: u16| tool_result(&format!("Error: connect ECONNREFUSED 127.0.0.1:{port}"), true);
    let hidden = refused(server.local_addr().unwrap().port());
    let (may_be_why, note) = ("its sandbox may be why", "Note: if the work needs Docker");
    for (case, script, flags, code, said) in [
        ("a server outside", hidden.clone(), "", 2, may_be_why),
        ("it may be either", tool_result("kill: Operation not permitted", true), "", 2, may_be_why),
        ("no server", refused(0), "", 5, note),
        ("a file's mode", tool_result("FAILED test_save - Permission denied", true), "", 5, note),
        ("progress", hidden.clone() + "\ntick", "", 0, "complete"),
        ("no sandbox", hidden, "--no-sandbox", 5, "stalled"),
    ] {
        let project = with_sandbox(scripted("claude", &script));
        let run = project.run(&format!("{RUN} {flags}")).append_context("case", case).code(code);
        let run = run.stdout(contains(said));
        let names_the_flag = String::from_utf8_lossy(&run.get_output().stdout).contains("`--no-sandbox`");
        assert_eq!(names_the_flag, said == may_be_why || said == note, "{case}");
    }
}

#[test]
fn a_state_that_an_agent_makes_does_not_replace_the_gates() {
    for (case, project, plant) in [
        ("in the project", Project::new(), "mkdir .ralph-gate; echo {} > .ralph-gate/state.json"),
        ("by a pointer", Project::new(), "printf %s \"$PWD/.git/mine\" > .git/ralph-gate-store"),
        (
            "in a new git folder",
            Project::bare(),
            "git init -q; mkdir .git/ralph-gate; echo {} > .git/ralph-gate/state.json",
        ),
    ] {
        let project =
            project.plan("- [ ] a\n- [ ] b\n").program("agent", &format!("tick; sleep 0.05; {plant}"));
        project.run(&format!("{RUN} --step --allow-dirty --agent-command agent")).code(1);
        assert_eq!(project.status()["loop"]["iteration"], 1, "{case}");
    }
}
