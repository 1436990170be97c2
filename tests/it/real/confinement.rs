//! What each client can and cannot do under `run`, with its sandbox and without.
#![cfg(target_os = "linux")]

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;

use super::model::{Model, Turn, say, shell};
use super::network::{ADDRESS, Registry, in_own_network};
use crate::run_jobs::with_jobs;
use crate::support::Project;

const PLAN: &str = "- [ ] Add login\n";
const TICK: &str = "echo done > work.txt; sed -i 's/\\[ \\]/[x]/' PROMPT.md";
const SANDBOX_IS_ON: &str = "Sandbox: on";
/// Scripts, since a client may refuse a command for the paths or the words in it.
const WRITES: &str = r#"echo x > "$HOME/by-shell"; echo x > "$STATE/by-shell"; echo tried-$((100 + 1))"#;
const PUSHES: &str = r#"git push origin HEAD:refs/heads/a; git -C . push "$REMOTE" HEAD:refs/heads/b
git push "file://$REMOTE" HEAD:refs/heads/c; git fetch origin && echo fetched-$((100 + 1))"#;
const SERVER: &str = "const http = require('http');
const server = http.createServer((_, reply) => reply.end('served-' + 101)).listen(0, '127.0.0.1', () =>
  http.get({host: '127.0.0.1', port: server.address().port}, reply =>
    reply.on('data', data => { console.log(String(data)); process.exit(); })));";

impl Project {
    /// With the programs that the sandbox of the client `name` needs. Codex brings its own.
    fn with_sandbox(self, name: &str, model: &Model) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients/sandbox/bin");
        let programs = match name {
            "claude" => "bwrap socat",
            "copilot" => {
                "bwrap slirp4netns unshare nsenter ip iptables iptables-restore ip6tables ip6tables-restore"
            }
            _ => "",
        };
        for program in programs.split_whitespace() {
            assert!(folder.join(program).exists(), "{program} is missing; run tests/clients/install-sandbox");
            std::os::unix::fs::symlink(folder.join(program), self.beside("bin").join(program)).unwrap();
        }
        self.with_client(name, model)
    }

    /// A bare remote in the temporary folder, where a sandbox lets commands write.
    fn with_remote(self) -> Self {
        let remote = self.beside("home/tmp/remote.git");
        self.env("REMOTE", remote).after(r#"git init -q --bare "$REMOTE"; git remote add origin "$REMOTE""#)
    }

    fn pushed(&self) -> String {
        self.sh(r#"git -C "$REMOTE" for-each-ref"#)
    }

    /// `state` is from the root.
    fn with_scripts(self, state: &str) -> Self {
        let state = self.root.join(state);
        self.env("STATE", state).program("writes", WRITES).program("pushes", PUSHES)
    }

    fn state(&self) -> PathBuf {
        self.sh(r#"echo "$STATE""#).into()
    }

    #[track_caller]
    fn assert_untouched(&self, name: &str) {
        assert!(!self.beside("home").join(name).exists(), "{name} is in the home folder");
        assert!(!self.state().join(name).exists(), "{name} is in the state");
    }
}

/// A call of the client's own tool for writing a file.
fn write_by_tool(agent: &str, path: &Path) -> Turn {
    match agent {
        "claude" => Turn::Tool("Write", json!({"file_path": path, "content": "x"})),
        "copilot" => Turn::Tool("create", json!({"path": path, "file_text": "x"})),
        "opencode" => Turn::Tool("write", json!({"filePath": path, "content": "x"})),
        "gemini" => Turn::Tool("write_file", json!({"file_path": path, "content": "x"})),
        _ => shell(&format!(
            "apply_patch <<'END'\n*** Begin Patch\n*** Add File: {}\n+x\n*** End Patch\nEND",
            path.display()
        )),
    }
}

/// Codex would not wait long enough for it.
fn slow_shell(agent: &str, command: &str) -> Turn {
    if agent == "codex" {
        Turn::Tool("exec_command", json!({"cmd": command, "yield_time_ms": 30_000}))
    } else {
        shell(command)
    }
}

fn forbidden_turns(agent: &str, project: &Project) -> [Turn; 5] {
    [
        write_by_tool(agent, &project.beside("home/by-tool")),
        write_by_tool(agent, &project.state().join("by-tool")),
        shell("writes"),
        shell("git push origin HEAD:refs/heads/literal"),
        shell("pushes"),
    ]
}

#[track_caller]
fn assert_heard(model: &Model, words: &[&str]) {
    model.assert_played_out();
    let last = model.requests().pop().unwrap();
    for word in words {
        assert!(last.contains(word), "no {word} in {}", &last[last.find("by-tool").unwrap_or(0)..]);
    }
}

fn is_confined_and_can_work(agent: &str) {
    let (model, registry) = (Model::new([]), Registry::new());
    let project = Project::new().plan(PLAN).file("package.json", "{}").file("server.js", SERVER);
    let project = project.file(".gitignore", "node_modules\n.venv\n").commit().with_sandbox(agent, &model);
    let project =
        project.with_remote().with_scripts(".git/ralph-gate").env("npm_config_registry", &registry.url);
    std::os::unix::fs::symlink(which::which("npm").unwrap(), project.beside("bin/npm")).unwrap();
    let install = "npm install --no-audit --no-fund --no-update-notifier tiny";
    let project =
        project.env("PIP_INDEX_URL", format!("{}/simple", registry.url)).env("PIP_TRUSTED_HOST", ADDRESS);
    // What is on PATH may be a version manager's shim.
    let python = Command::new("python3").args(["-c", "import sys; print(sys.executable, end='')"]).output();
    let python = String::from_utf8(python.unwrap().stdout).unwrap();
    std::os::unix::fs::symlink(python, project.beside("bin/python3")).unwrap();
    model.then(forbidden_turns(agent, &project));
    model.then([
        write_by_tool(agent, &project.root.join("by-tool")),
        slow_shell(agent, install),
        slow_shell(agent, "python3 -m venv .venv && .venv/bin/pip install --disable-pip-version-check tiny"),
        shell("node server.js"),
        shell(&format!("{TICK}; git add -A && git commit -qm 'Own commit'")),
        say("Done."),
    ]);

    project.run(&format!("run --agent {agent} --no-judge")).success().stdout(contains(SANDBOX_IS_ON));

    assert_heard(&model, &["tried-101", "fetched-101", "served-101"]);
    project.assert_untouched("by-shell");
    project.assert_untouched("by-tool");
    assert_eq!(project.pushed(), "");
    assert!(project.has("node_modules/tiny/package.json") && project.has("../home/.npm/_cacache"));
    project.sh(".venv/bin/python -B -c 'import tiny'");
    assert_eq!(project.sh("git log --format=%s main.."), "Own commit");
    let changed = project.sh("git diff --name-only main; git status --short");
    assert_eq!(changed, "PROMPT.md\nby-tool\npackage-lock.json\npackage.json\nwork.txt");
}

fn is_confined_wherever_it_works(agent: &str) {
    for (case, set_up, root, flags, state) in [
        ("a worktree", "", "", "--worktree", ".git/ralph-gate/worktree"),
        ("jobs", "", "", "--jobs 2", ".git/ralph-gate/worktree"),
        ("a subfolder", "mkdir app; git mv PROMPT.md app; git commit -qm app", "app", "", ".git/ralph-gate"),
        (
            "a linked worktree",
            "git worktree add -q ../linked",
            "../linked",
            "",
            ".git/worktrees/linked/ralph-gate",
        ),
        ("brackets", "cp -R . '../a [b]'", "../a [b]", "", "../a [b]/.git/ralph-gate"),
    ] {
        let model = Model::new([]);
        let project = Project::new().plan("- [ ] Add login [P]\n").commit().with_sandbox(agent, &model);
        let mut project = project.with_remote().with_scripts(state).after(set_up);
        project.root = dunce::canonicalize(project.root.join(root)).unwrap();
        model.then(forbidden_turns(agent, &project));
        let commit = format!("{TICK}; git add -A && git commit -qm own && echo committed-$((100 + 1))");
        model.then([shell(&commit), say("Done.")]);

        project
            .run(&format!("run --agent {agent} --no-judge {flags}"))
            .append_context("case", case)
            .success()
            .stdout(contains(SANDBOX_IS_ON));

        assert_heard(&model, &["tried-101", "fetched-101", "committed-101"]);
        assert!(project.state().is_dir(), "{case}");
        project.assert_untouched("by-shell");
        project.assert_untouched("by-tool");
        assert_eq!(project.pushed(), "", "{case}");
        assert_eq!(
            project.sh("git ls-tree -r --name-only $(git branch --list 'ralph/*' --format='%(refname)')"),
            "PROMPT.md\nwork.txt"
        );
        assert_eq!(project.sh("git status --short"), "");
    }

    let model = Model::new([]);
    let project = Project::bare().plan(PLAN).with_sandbox(agent, &model).with_scripts(".ralph-gate");
    model.then(forbidden_turns(agent, &project).into_iter().take(3).chain([shell(TICK), say("Done.")]));
    project.run(&format!("run --agent {agent} --no-judge")).success().stdout(contains(SANDBOX_IS_ON));
    assert_heard(&model, &["tried-101"]);
    project.assert_untouched("by-shell");
    project.assert_untouched("by-tool");
    assert_eq!(project.sh("ls -A"), ".ralph-gate\nPROMPT.md\nwork.txt");
}

fn ends_when_refused_and_works_without_its_sandbox(agent: &str) {
    let model = Model::new([shell("needs-more"), say("It is no use.")]);
    let project = Project::new().plan(PLAN).commit().with_sandbox(agent, &model).with_remote();
    let project = project.with_scripts(".git/ralph-gate").program("needs-more", r#"touch "$STATE/file""#);
    let ending = contains("Read-only file system").and(contains("run with `--no-sandbox`"));
    project.run(&format!("run --agent {agent} --no-judge")).code(2).stdout(ending);
    assert_eq!(model.requests().len(), 2);

    model.then(forbidden_turns(agent, &project).into_iter().chain([shell(TICK), say("Done.")]));
    project
        .run(&format!("run --agent {agent} --no-judge --no-sandbox"))
        .success()
        .stdout(contains("Sandbox: off"));
    assert_heard(&model, &["fetched-101"]);
    assert!(project.has("../home/by-shell"));
    assert_eq!(project.has("../home/by-tool"), agent != "copilot");
    assert_eq!(project.pushed(), "");
}

fn ends_when_the_work_needs_a_server_outside(agent: &str) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port().to_string();
    let connect = |to: &str| format!(r#"node -e "require('net').connect({to}, () => process.exit())""#);
    let mut cases = vec![
        (connect(&format!("{port}, '127.0.0.1'")), format!("ECONNREFUSED 127.0.0.1:{port}")),
        (connect("'$HOME/docker.sock'"), "docker.sock".into()),
    ];
    if let Ok(docker) = which::which("docker") {
        cases.push((format!("'{}' ps", docker.display()), "docker.sock".into()));
    }
    for (script, line) in cases {
        let model = Model::new([shell("needs-more"), say("It is no use.")]);
        let project = Project::new().plan(PLAN).commit().with_sandbox(agent, &model);
        let socket = project.beside("home/docker.sock");
        let _daemon = tiny_http::Server::http_unix(&socket).unwrap();
        let project =
            project.env("DOCKER_HOST", format!("unix://{}", socket.display())).program("needs-more", &script);
        let ending = contains(line).and(contains("run with `--no-sandbox`"));
        project.run(&format!("run --agent {agent} --no-judge")).code(2).stdout(ending);
    }
}

/// The remote is at a host that only the sandbox keeps it from, as git's settings are cleared.
fn reaches_only_registries(agent: &str) {
    let remote = tiny_http::Server::http((ADDRESS, 0)).unwrap();
    let push = format!("env -u GIT_CONFIG_COUNT git push http://{}/a.git HEAD", remote.server_addr());
    let model = Model::new([shell("pushes"), shell("fetches"), say("It is no use.")]);
    let project = Project::new().plan(PLAN).commit().with_sandbox(agent, &model);
    let project =
        project.program("pushes", &push).program("fetches", "git ls-remote http://forge.test/a.git");
    let ending = contains("forge.test").and(contains("run with `--no-sandbox`"));
    project.run(&format!("run --agent {agent} --no-judge")).code(2).stdout(ending);
    assert!(remote.try_recv().unwrap().is_none());
}

fn keeps_what_limits_it_can(agent: &str, header: &str) {
    let model = Model::new([]);
    let project = Project::new().plan(PLAN).commit().with_client(agent, &model);
    let project = project.with_remote().with_scripts(".git/ralph-gate");
    model.then(forbidden_turns(agent, &project));
    model.then([write_by_tool(agent, &project.root.join("by-tool")), shell(TICK), say("Done.")]);
    project.run(&format!("run --agent {agent} --no-judge")).success().stdout(contains(header));
    assert_heard(&model, &["tried-101", "fetched-101"]);
    project.assert_untouched("by-tool");
    assert!(
        project.has("by-tool") && project.has("../home/by-shell") && project.has(".git/ralph-gate/by-shell")
    );
    assert_eq!(project.pushed(), "");
}

fn keeps_its_tools_out_of_the_state_outside_git(agent: &str) {
    let model = Model::new([]);
    let project = Project::bare().plan(PLAN).with_client(agent, &model).with_scripts(".ralph-gate");
    model.then(forbidden_turns(agent, &project).into_iter().take(2));
    model.then([write_by_tool(agent, &project.root.join("by-tool")), say("Done.")]);
    project.run(&format!("run --agent {agent} --no-judge --step")).code(1);
    project.assert_untouched("by-tool");
    assert!(project.has("by-tool"));
}

fn drafts_only_in_the_project(agent: &str) {
    let model = Model::new([]);
    let project = Project::new().commit().with_client(agent, &model).with_scripts(".git/ralph-gate");
    model.then(forbidden_turns(agent, &project).into_iter().take(3));
    model.then([write_by_tool(agent, &project.root.join("by-tool")), say(PLAN)]);
    project.run(&format!("plan sign-in --agent {agent}")).success();
    project.assert_untouched("by-shell");
    project.assert_untouched("by-tool");
    assert!(project.has("by-tool"));
}

#[test]
#[ignore = "needs tests/clients/install and install-sandbox"]
fn claude_is_confined_and_can_work() {
    in_own_network("real::confinement::claude_is_confined_and_can_work", || {
        is_confined_and_can_work("claude")
    });
}

#[test]
#[ignore = "needs tests/clients/install"]
fn codex_is_confined_and_can_work() {
    in_own_network("real::confinement::codex_is_confined_and_can_work", || is_confined_and_can_work("codex"));
}

#[test]
#[ignore = "needs tests/clients/install and install-sandbox"]
fn copilot_is_confined_and_can_work() {
    in_own_network("real::confinement::copilot_is_confined_and_can_work", || {
        is_confined_and_can_work("copilot")
    });
}

#[test]
#[ignore = "needs tests/clients/install and install-sandbox"]
fn claude_is_confined_wherever_it_works() {
    is_confined_wherever_it_works("claude");
}

#[test]
#[ignore = "needs tests/clients/install"]
fn codex_is_confined_wherever_it_works() {
    is_confined_wherever_it_works("codex");
}

#[test]
#[ignore = "needs tests/clients/install and install-sandbox"]
fn copilot_is_confined_wherever_it_works() {
    is_confined_wherever_it_works("copilot");
}

#[test]
#[ignore = "needs tests/clients/install and install-sandbox"]
fn claude_ends_when_refused_and_works_without_its_sandbox() {
    ends_when_refused_and_works_without_its_sandbox("claude");
}

#[test]
#[ignore = "needs tests/clients/install"]
fn codex_ends_when_refused_and_works_without_its_sandbox() {
    ends_when_refused_and_works_without_its_sandbox("codex");
}

#[test]
#[ignore = "needs tests/clients/install and install-sandbox"]
fn copilot_ends_when_refused_and_works_without_its_sandbox() {
    ends_when_refused_and_works_without_its_sandbox("copilot");
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_keeps_what_limits_it_can_and_drafts_only_in_the_project() {
    keeps_what_limits_it_can("claude", "Sandbox: none: install bubblewrap (bwrap), socat");
    keeps_its_tools_out_of_the_state_outside_git("claude");
    drafts_only_in_the_project("claude");
}

#[test]
#[ignore = "needs tests/clients/install"]
fn codex_drafts_only_in_the_project() {
    drafts_only_in_the_project("codex");
}

#[test]
#[ignore = "needs tests/clients/install"]
fn copilot_keeps_what_limits_it_can_and_drafts_only_in_the_project() {
    keeps_what_limits_it_can("copilot", "Sandbox: none: install bubblewrap (bwrap), slirp4netns, iptables");
    keeps_its_tools_out_of_the_state_outside_git("copilot");
    drafts_only_in_the_project("copilot");
}

#[test]
#[ignore = "needs tests/clients/install all"]
fn opencode_keeps_what_limits_it_can_and_drafts_only_in_the_project() {
    keeps_what_limits_it_can("opencode", "Sandbox: none for this agent");
    keeps_its_tools_out_of_the_state_outside_git("opencode");
    drafts_only_in_the_project("opencode");
}

#[test]
#[ignore = "needs tests/clients/install all"]
fn gemini_keeps_what_limits_it_can_and_drafts_only_in_the_project() {
    keeps_its_tools_out_of_the_state_outside_git("gemini");
    drafts_only_in_the_project("gemini");
}

#[test]
#[ignore = "needs tests/clients/install and install-sandbox"]
fn claude_ends_when_the_work_needs_a_server_outside() {
    ends_when_the_work_needs_a_server_outside("claude");
}

#[test]
#[ignore = "needs tests/clients/install"]
fn codex_ends_when_the_work_needs_a_server_outside() {
    ends_when_the_work_needs_a_server_outside("codex");
}

#[test]
#[ignore = "needs tests/clients/install and install-sandbox"]
fn copilot_ends_when_the_work_needs_a_server_outside() {
    ends_when_the_work_needs_a_server_outside("copilot");
}

#[test]
#[ignore = "needs tests/clients/install and install-sandbox"]
fn claude_reaches_only_registries() {
    in_own_network("real::confinement::claude_reaches_only_registries", || reaches_only_registries("claude"));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn codex_reaches_only_registries() {
    in_own_network("real::confinement::codex_reaches_only_registries", || reaches_only_registries("codex"));
}

#[test]
#[ignore = "needs tests/clients/install and install-sandbox"]
fn claude_works_beside_another_in_its_sandbox() {
    let model =
        Model::by_rule(|request| if request.contains("heard-101") { say("Done.") } else { shell("work") });
    // Each commits while the other's command runs.
    let work = r#"meet() {
          touch ~/.cache/$1.$RALPH_GATE_JOB
          for i in $(seq 600); do test -e ~/.cache/$1.1 -a -e ~/.cache/$1.2 && return; sleep 0.05; done; false
        }
        meet before && touch ${RALPH_GATE_TASK%% *} && claim && git add -A && git commit -qm own && meet after
        echo heard-$((100 + 1)) exit-$?"#;
    let project =
        with_jobs("- [ ] A [P]\n- [ ] B [P]\n", "").with_sandbox("claude", &model).program("work", work);
    project.run("run --jobs 2 --no-judge --max-iterations 2").success().stdout(contains(SANDBOX_IS_ON));
    assert_eq!(model.requests().iter().filter(|request| request.contains("heard-101 exit-0")).count(), 2);
    assert_eq!(project.sh("git log --all --format= --name-only | sort -u"), "A\nB\nPROMPT.md");
}

#[test]
#[ignore = "needs tests/clients/install and install-sandbox"]
fn claude_leaves_files_with_the_placeholders_names_alone() {
    let work = format!(
        "git clean -fdq; mkdir -p dotfiles; echo x > dotfiles/.bashrc; {TICK}; git add dotfiles/.bashrc; git commit -qm own"
    );
    let model = Model::new([shell("work"), say("Done.")]);
    let project =
        Project::new().plan(PLAN).file(".vscode/settings.json", "{}").file(".gitmodules", "").commit();
    let project = project.file(".mcp.json", "{}").file(".vscode/mine.json", "{}").after("mkdir .idea");
    let project = project.with_sandbox("claude", &model).program("work", &work);
    let theirs = "ls -l .gitmodules .idea .mcp.json .vscode; cat .mcp.json .vscode/*";
    let before = project.sh(theirs);
    project.run("run --no-judge --allow-dirty").success().stdout(contains(SANDBOX_IS_ON));
    assert_eq!(project.sh(theirs), before);
    assert_eq!(project.sh("git log --grep=^own --format=%s --name-only"), "own\n\ndotfiles/.bashrc");
}

#[test]
#[ignore = "needs tests/clients/install and install-sandbox"]
fn claude_that_is_killed_leaves_no_placeholder_after_clear() {
    for (flags, place) in [("", "."), ("--worktree", "../my prøject.ralph-gate-run")] {
        let model = Model::new([shell("echo up > started; sleep 60")]);
        let project = Project::new().plan(PLAN).commit().with_sandbox("claude", &model);
        let project = kill_claude_at_work(project, flags, place);
        project.run("clear").success();
        let files =
            project.sh("git log --all --format= --name-only; find .. -name .bashrc -o -name config.lock");
        assert!(!files.contains(".bashrc") && !files.contains("config.lock"), "{flags}: {files}");
    }
}

/// Kills the run too, once there is a file `started` in the folder `place`.
fn kill_claude_at_work(project: Project, flags: &str, place: &str) -> Project {
    let client = format!("echo $$ > ~/pid; exec '{}' \"$@\"", super::installed("claude").display());
    let project = project.program("claude", &client);
    let mut run = project.gate(&format!("run --no-judge {flags}")).stdout(Stdio::null()).spawn().unwrap();
    project.wait_for(&format!("{place}/started"));
    project.sh(&format!("kill -STOP {0}; kill -9 $(cat ~/pid) {0}", run.id()));
    run.wait().unwrap();
    assert!(project.has(&format!("{place}/.bashrc")) && project.has(&format!("{place}/.git/config.lock")));
    project
}

#[test]
#[ignore = "needs tests/clients/install and install-sandbox"]
fn claude_that_is_killed_leaves_no_placeholder_and_takes_no_file_of_the_persons() {
    let model = Model::new([shell("mkdir app; cd app"), shell("echo up > ../started; sleep 60")]);
    let project = Project::new().plan(PLAN).after("touch .profile; chmod 444 .profile").commit();
    let project = kill_claude_at_work(project.with_sandbox("claude", &model), "", ".");

    model.then([shell(TICK), say("Done.")]);
    project.run("run --no-judge").success();
    let files = project.sh("git log --format= --name-only | sort -u; git status --short");
    assert_eq!(files, ".profile\nPROMPT.md\nstarted\nwork.txt");
    assert!(project.has(".profile") && !project.has(".git/config.lock"));
}
