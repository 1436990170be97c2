//! A project in a temporary folder, and the binary run in it with nothing inherited.

mod reply;
mod shop;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use assert_cmd::assert::{Assert, OutputAssertExt};
use serde_json::{Value, json};

pub use reply::Reply;
pub use shop::FOUR_TASKS;

pub const BINARY: &str = env!("CARGO_BIN_EXE_ralph-gate");
/// The program `tick`, which does the first open task of PROMPT.md: it writes `work-LINE.txt`, and ticks the box.
const TICK: &str = r#"line=$(awk '/\[ \]/ { print NR; exit }' PROMPT.md); test -z "$line" || echo done >> work-$line.txt; only-tick"#;
/// The program `only-tick`, which ticks that box and changes nothing else.
const ONLY_TICK: &str =
    r#"awk '!done && sub(/\[ \]/, "[x]") { done = 1 } 1' PROMPT.md > PROMPT.new && mv PROMPT.new PROMPT.md"#;

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(path)
}

pub struct Project {
    scratch: tempfile::TempDir,
    pub root: PathBuf,
    env: Vec<(String, String)>,
}

impl Project {
    /// Outside git. The path has a space and a non-ASCII letter, as people's do.
    pub fn bare() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap().join("my prøject");
        let project = Self { scratch, root, env: Vec::new() };
        for folder in [project.root.clone(), project.beside("home"), project.beside("bin")] {
            fs::create_dir(folder).unwrap();
        }
        system::install(Path::new(BINARY), &project.beside("bin"));
        fs::write(
            project.beside("home/.gitconfig"),
            "[user]\nname = Test\nemail = test@localhost\n[init]\ndefaultBranch = main\n",
        )
        .unwrap();
        project.program("tick", TICK).program("only-tick", ONLY_TICK)
    }

    pub fn new() -> Self {
        Self::bare().after("git init -q --template=")
    }

    /// A committed copy of a project in `fixtures/`.
    pub fn example(name: &str) -> Self {
        Self::new().after(&format!("cp -R '{}/.' .", fixture(name).display())).commit()
    }

    /// A path outside the root.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    pub fn plan(self, text: &str) -> Self {
        self.file("PROMPT.md", text)
    }

    pub fn config(self, text: &str) -> Self {
        self.file("ralph-gate.toml", text)
    }

    /// A shell script on PATH.
    pub fn program(self, name: &str, script: &str) -> Self {
        // Written by a child: a file that we held open for writing could not be run while another test forks.
        let path = self.beside("bin").join(name);
        let mut writer = Command::new(system::shell());
        feed(writer.args(["-c", "cat > \"$0\""]).arg(&path), format!("#!/bin/sh\n{script}\n"))
            .wait()
            .unwrap();
        system::make_executable(&path);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.into(), value.as_ref().to_str().unwrap().into()));
        self
    }

    pub fn after(self, script: &str) -> Self {
        self.sh(script);
        self
    }

    pub fn commit(self) -> Self {
        self.after("git add -A && git commit -q --allow-empty -m start")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Empty if there is no such file.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap_or_default()
    }

    pub fn has(&self, name: &str) -> bool {
        self.root.join(name).exists()
    }

    pub fn lines(&self, name: &str) -> usize {
        self.read(name).lines().count()
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().stdin(Stdio::null());
        command
            .env("PATH", std::env::join_paths([vec![self.beside("bin")], system::tools()].concat()).unwrap());
        system::add_variables(&mut command, &self.beside("home"));
        command.env("HOME", self.beside("home")).env("TZ", "UTC").env("GIT_CONFIG_NOSYSTEM", "1");
        command.envs(self.env.iter().cloned());
        command
    }

    /// Runs a script that must succeed, and returns what it printed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let output = self.command(system::shell()).args(["-ec", script]).assert().success();
        String::from_utf8_lossy(&output.get_output().stdout).trim().to_owned()
    }

    /// `ralph-gate` with arguments as a shell would split them.
    pub fn gate(&self, arguments: &str) -> Command {
        let mut command = self.command(BINARY);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Assert {
        self.gate(arguments).assert()
    }

    pub fn status(&self) -> Value {
        serde_json::from_slice(&self.run("status --json").success().get_output().stdout).unwrap()
    }

    #[track_caller]
    pub fn hook(&self, arguments: &str, payload: impl ToString) -> Reply {
        Reply::of(feed(&mut self.gate(arguments), payload.to_string()))
    }

    /// A payload of the session `a`, whose transcript grows each time.
    pub fn payload(&self, fields: Value) -> Value {
        let session = fields["session_id"].as_str().unwrap_or("a");
        let transcript = self.beside(&format!("{session}.jsonl"));
        fs::OpenOptions::new()
            .create(true)
            .append(true)
            .open(&transcript)
            .unwrap()
            .write_all(b"{}\n")
            .unwrap();
        let mut payload = json!({"session_id": session, "transcript_path": transcript, "cwd": self.root, "hook_event_name": "Stop"});
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        payload
    }

    #[track_caller]
    pub fn stop_with(&self, fields: Value) -> Reply {
        self.hook("hook", self.payload(fields))
    }

    /// The first stop of a turn.
    #[track_caller]
    pub fn stop(&self) -> Reply {
        self.stop_with(json!({"stop_hook_active": false}))
    }

    /// A stop that follows a block.
    #[track_caller]
    pub fn stop_again(&self) -> Reply {
        self.stop_with(json!({"stop_hook_active": true}))
    }

    /// Stops until the agent is let go.
    #[track_caller]
    pub fn stop_for_good(&self) -> Reply {
        let replies = std::iter::once(self.stop()).chain(std::iter::repeat_with(|| self.stop_again()));
        replies.take(8).find(|reply| reply.json["ok"] == true).expect("the agent is trapped")
    }

    #[track_caller]
    pub fn prompt_with(&self, arguments: &str, mut fields: Value) {
        fields["hook_event_name"] = "UserPromptSubmit".into();
        let child = feed(&mut self.gate(arguments), self.payload(fields).to_string());
        child.wait_with_output().unwrap().assert().success().stdout("").stderr("");
    }

    #[track_caller]
    pub fn prompt(&self, text: &str) -> &Self {
        self.prompt_with("hook", json!({"prompt": text}));
        self
    }

    /// Begins a turn about the plan.
    #[track_caller]
    pub fn go(&self) -> &Self {
        self.prompt("Work through the plan")
    }

    /// Waits for a file to have content.
    #[track_caller]
    pub fn wait_for(&self, name: &str) {
        eventually(name, || !self.read(name).is_empty());
    }

    /// Asserts that the processes whose ids are in a file come to an end.
    #[track_caller]
    pub fn assert_ended(&self, pids: &str) {
        assert!(self.lines(pids) > 0, "{pids} is empty");
        for pid in self.read(pids).split_whitespace() {
            eventually(&format!("the end of process {pid}"), || !system::is_running(pid));
        }
    }
}

/// Starts `command` with `input` on its stdin.
pub fn feed(command: &mut Command, input: impl AsRef<[u8]>) -> Child {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    child
}

pub fn signal(child: &Child, name: &str) {
    Command::new(system::shell()).args(["-c", &format!("kill -s {name} {}", child.id())]).assert().success();
}

/// The limit only keeps a broken test from hanging; it measures nothing.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Numbers that are the same on every run.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}
