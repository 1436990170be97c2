//! `cargo run --example speed [GROUP]`: each figure of docs/performance.md, as a ratio taken side by side.
#![expect(clippy::print_stdout, reason = "the table is the result")]

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
const TARGET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target");
const BINARY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/dist/ralph-gate");
const BY_HAND: &str = r#"input=$(cat)
active=$(echo "$input" | jq -r .stop_hook_active)
open=$(grep -c '^ *- \[ \]' PROMPT.md)
jq -n --arg reason "$open tasks open" '{decision: "block", reason: $reason}'"#;

struct Folder(tempfile::TempDir);

impl Folder {
    /// A repository with `files` files, five of them dirty, and `tasks` tasks.
    fn new(files: usize, tasks: usize) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for n in 0..files {
            let name = if n % 5 == 0 {
                format!("tests/t{}/test_{n}.py", n / 250)
            } else {
                format!("src/m{}/f{n}.py", n / 50)
            };
            folder.write(&name, &format!("def test_{n}():\n    assert {n}\n").repeat(20));
        }
        if tasks > 0 {
            folder.write("PROMPT.md", &plan(tasks, false));
        }
        folder.write("ralph-gate.toml", "limits.iterations = 100000\n");
        // A large commit would start `git gc` in the background, in the middle of the measurement.
        folder.sh("mkdir -p src/m0; git init -q; git config gc.auto 0; sleep 1; git add -A; git commit -qm start; for n in 1 2 3 4 6; do echo '#' >> src/m0/f$n.py; done; sync");
        folder
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join("root").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .current_dir(self.0.path().join("root"))
            .env_clear()
            .env("PATH", "/usr/bin:/bin");
        command
            .env("HOME", self.0.path())
            // A benchmark must not keep the machine awake.
            .env("DBUS_SYSTEM_BUS_ADDRESS", format!("unix:path={}", self.0.path().join("no-bus").display()))
            .env("GIT_AUTHOR_NAME", "b")
            .env("GIT_COMMITTER_NAME", "b")
            .env("EMAIL", "b@localhost");
        command
    }

    fn sh(&self, script: &str) -> String {
        let output = self.command(&["/bin/sh", "-ec", script, BINARY]).output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Milliseconds for one call, whose output must contain `expected`.
    fn time(&self, words: &[&str], payload: &str, expected: &str) -> f64 {
        self.write("../payload", payload);
        let mut command = self.command(words);
        command.stdin(fs::File::open(self.0.path().join("payload")).unwrap()).stderr(Stdio::null());
        let started = Instant::now();
        let output = command.output().unwrap();
        let took = started.elapsed().as_secs_f64() * 1000.0;
        assert!(String::from_utf8_lossy(&output.stdout).contains(expected), "{words:?}: {output:?}");
        took
    }

    fn prompt(&self) -> f64 {
        self.time(&[BINARY, "hook"], r#"{"hook_event_name": "UserPromptSubmit", "prompt": "PROMPT.md"}"#, "")
    }

    /// A stop in a turn in which the agent has just edited a file.
    fn stop(&self, round: usize, payload: &str) -> f64 {
        self.write("src/m0/f1.py", &format!("# {round}"));
        self.time(&[BINARY, "hook"], payload, "\"block\"")
    }

    fn git_status(&self) -> f64 {
        self.time(&["git", "status"], "", "f1.py")
    }
}

fn plan(tasks: usize, reworded: bool) -> String {
    let word = |n: usize| ["parser", "cache", "login", "export", "index", "queue", "report", "schema"][n % 8];
    let task = |n| match reworded {
        false => format!("- [ ] Add the {} of the {} for customer {n}\n", word(n), word(n / 8)),
        true => format!("- [ ] For customer {n}, added a {} to {} (see notes)\n", word(n), word(n / 8)),
    };
    (0..tasks).map(task).collect()
}

/// Runs both in turns and prints their medians.
fn compare(
    case: &str,
    goal: &str,
    rounds: usize,
    mut ours: impl FnMut(usize) -> f64,
    mut theirs: impl FnMut(usize) -> f64,
) {
    let times: (Vec<_>, Vec<_>) = (0..=rounds).map(|round| (ours(round), theirs(round))).skip(1).unzip();
    let [ours, theirs] = [times.0, times.1].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    println!("| {case} | {ours:.2} ms | {theirs:.2} ms | {:.2} | {goal} |", ours / theirs);
}

fn start_up() {
    let (bare, planned) = (Folder::new(0, 0), Folder::new(0, 5));
    bare.sh("rm ralph-gate.toml");
    let truth = |_| bare.time(&["/bin/true"], "{}", "");
    compare("no plan / `/bin/true`", "2", 500, |_| bare.time(&[BINARY, "hook"], "{}", "no plan"), truth);
    compare(
        "manual, no loop / `/bin/true`",
        "2",
        500,
        |_| planned.time(&[BINARY, "hook", "--manual"], "{}", "manual"),
        truth,
    );
}

/// As a release is linked, but with glibc.
fn static_start_up() {
    let host = Command::new("rustc").args(["--print", "host-tuple"]).output().unwrap().stdout;
    let host = str::from_utf8(host.trim_ascii()).unwrap();
    let build = Command::new(env!("CARGO"))
        .args(["build", "--profile", "dist", "--target", host, "--target-dir", TARGET])
        .env(
            "RUSTFLAGS",
            "-C target-feature=+crt-static -C relocation-model=static -C force-unwind-tables=no",
        )
        .status();
    assert!(build.unwrap().success());
    let binary = format!("{TARGET}/{host}/dist/ralph-gate");
    let bare = Folder::new(0, 0);
    bare.sh("rm ralph-gate.toml");
    let idle = |_| bare.time(&[&binary, "hook"], "{}", "no plan");
    compare("no plan, static / `/bin/true`", "1.5", 500, idle, |_| bare.time(&["/bin/true"], "{}", ""));

    // Packing needs Node and Cargo, wherever they are.
    let path = format!("export PATH='{}'", std::env::var("PATH").unwrap());
    let home = std::env::var("HOME").unwrap();
    let system = bare.sh(&format!("{path}; node -p 'process.platform + \"-\" + process.arch'"));
    bare.sh(&format!(
        "{path}; install -D '{binary}' ../binaries/{system}/ralph-gate
        HOME='{home}' '{REPOSITORY}/packaging/pack' ../binaries ..
        npm install --global --prefix ../npm-prefix --offline ../npm/*.tgz
        mkdir ../other; cd ../other; ../npm-prefix/bin/ralph-gate init"
    ));
    let line = bare.sh("jq -r '.hooks.Stop[0].hooks[0].command' ../other/.claude/settings.local.json");
    let in_shell = |line: &str| bare.time(&["/bin/sh", "-c", line], "{}", "no plan");
    let direct = format!("'{binary}' hook");
    compare(
        "the hook after an npm install / the binary",
        "1.2",
        500,
        |_| in_shell(&line),
        |_| in_shell(&direct),
    );
    compare(
        "npm's own command / the binary",
        "none",
        30,
        |_| in_shell(&format!("{path}; ../npm-prefix/bin/ralph-gate hook")),
        |_| in_shell(&direct),
    );
    println!("the static binary: {:.2} MB", Path::new(&binary).metadata().unwrap().len() as f64 / 1e6);
}

fn trees() {
    for (files, goal, rounds) in [(1000, "2", 200), (50_000, "1.3", 20)] {
        let folder = Folder::new(files, 200);
        folder.prompt();
        compare(
            &format!("stop, {files} files / `git status`"),
            goal,
            rounds,
            |round| folder.stop(round, "{}"),
            |_| folder.git_status(),
        );
        // Each prompt begins a turn after an edit of the person's, so everything is pinned anew.
        let prompt = |round| {
            folder.time(&[BINARY, "hook"], r#"{"permission_mode": "plan"}"#, "plan mode");
            folder.write("src/m0/f1.py", &format!("# mine {round}"));
            folder.prompt()
        };
        compare(&format!("prompt, {files} files / `git status`"), goal, rounds, prompt, |_| {
            folder.git_status()
        });
        if files == 1000 {
            let case = format!("stop, 1000 files / bash hook with {}", folder.sh("jq --version"));
            compare(
                &case,
                "0.2",
                50,
                |round| folder.stop(round, "{}"),
                |_| folder.time(&["bash", "-c", BY_HAND], "{}", "200 tasks"),
            );
        }
    }
}

/// What a tick adds to a stop, apart from the time of the checks and of the judge.
fn ticks() {
    // It stands in for pytest, and fails where the newest test has no code.
    let check = r#"[[check]]
run = '''n=$(ls tests | grep -c new); if test $n = $(ls src | grep -c new); then echo "=== 1 passed in 0.01s ==="
else echo "FAILED tests/test_new.py::test_part$((n - 1))"; echo "=== 1 failed in 0.01s ==="; false; fi'''"#;
    let judge = r#"judge.command = 'cat > /dev/null; echo "{\"ok\": true}"'"#;
    for (case, files, config, evidence, rounds) in [
        ("1000 files", 1000, "", "changed", 100),
        ("50000 files", 50_000, "", "changed", 20),
        ("1000 files and a judge that answers at once", 1000, judge, "judged", 100),
        ("1000 files and a new test to run in the copy", 1000, check, "tested", 20),
    ] {
        let [ticking, working] = [(); 2].map(|()| {
            let folder = Folder::new(files, 200);
            folder.write("ralph-gate.toml", &format!("limits.iterations = 100000\n{config}"));
            folder.prompt();
            folder
        });
        let tick = |round: usize| {
            ticking.write("PROMPT.md", &plan(200, false).replacen("[ ]", "[x]", round + 1));
            ticking.write(&format!("src/new{round}.py"), &format!("def part{round}():\n    return 1\n"));
            if evidence == "tested" {
                let test = format!("def test_part{round}():\n    assert part{round}()\n");
                ticking.write(&format!("tests/test_new{round}.py"), &test);
            }
            ticking.stop(round, "{}")
        };
        let case = format!("stop with a tick / without, {case}");
        compare(&case, "none", rounds, tick, |round| working.stop(round, "{}"));
        assert_eq!(
            ticking.sh(&format!("\"$0\" status --json | jq -r .tasks[{rounds}].evidence.kind")),
            evidence
        );
    }
}

fn growth() {
    let (long, empty) = (Folder::new(100, 20), Folder::new(100, 20));
    let line = |n| {
        format!(
            "{{\"message\":{{\"id\":\"m{n}\",\"usage\":{{\"input_tokens\":1}},\"content\":\"{}\"}}}}\n",
            "x".repeat(950)
        )
    };
    long.write("../t.jsonl", &(0..50_000).map(line).collect::<String>());
    empty.write("../t.jsonl", "");
    let payload = r#"{"transcript_path": "../t.jsonl"}"#;
    compare(
        "50 MB transcript / empty one",
        "1",
        100,
        |round| long.stop(round, payload),
        |round| empty.stop(round, payload),
    );

    let (old, young) = (Folder::new(100, 20), Folder::new(100, 20));
    for (folder, stops) in [(&old, 2000), (&young, 200)] {
        folder.prompt();
        (0..stops).for_each(|round| _ = folder.stop(round, "{}"));
    }
    compare(
        "a stop after 2,000 / after 200",
        "1",
        50,
        |round| old.stop(round + 9000, "{}"),
        |round| young.stop(round + 9000, "{}"),
    );

    for reworded in [false, true] {
        let [many, few] = [20_000, 2000].map(|tasks| {
            let folder = Folder::new(10, tasks);
            folder.prompt();
            folder.write("PROMPT.md", &plan(tasks, reworded));
            assert_eq!(folder.sh("\"$0\" status --json | jq '.doubts | length'"), "0");
            folder
        });
        let case = format!("20,000 tasks / 2,000{}", if reworded { ", all reworded" } else { "" });
        compare(&case, "12", 15, |round| many.stop(round, "{}"), |round| few.stop(round, "{}"));
    }
}

fn moved_tests() {
    let [many, few] = [10_000, 1000].map(|files| {
        let folder = Folder::new(files, 20);
        folder.prompt();
        folder.sh("mkdir tests/moved; mv tests/t* tests/moved");
        assert_eq!(folder.sh("\"$0\" status --json | jq '.doubts | length'"), "0");
        folder
    });
    compare(
        "2,000 test files moved / 200",
        "12",
        9,
        |round| many.stop(round, "{}"),
        |round| few.stop(round, "{}"),
    );
}

fn outer_loop() {
    let (ours, theirs) = (Folder::new(1000, 20), Folder::new(1000, 20));
    let run = |iterations: usize| {
        ours.sh("\"$0\" clear");
        let (limit, agent) = (iterations.to_string(), "echo x >> src/m0/f1.py");
        ours.time(
            &[
                BINARY,
                "run",
                "--allow-dirty",
                "--check",
                "true",
                "--agent-command",
                agent,
                "--max-iterations",
                &limit,
            ],
            "",
            "ran out",
        ) / iterations as f64
    };
    let commit = |round| {
        theirs.write("src/m0/f1.py", &format!("# {round}"));
        theirs.time(&["/bin/sh", "-c", "git add -A && git commit -m work"], "", "work")
    };
    compare(
        "an iteration of `run` / `git add -A && git commit`",
        "3",
        9,
        |_| run(20),
        |round| (0..20).map(|n| commit(round * 20 + n)).sum::<f64>() / 20.0,
    );
    compare("200 iterations of `run` / 20", "12", 3, |_| run(200) * 200.0, |_| run(20) * 20.0);
}

fn jobs() {
    let run = |jobs: &str, files: usize| {
        let folder = Folder::new(files, 0);
        folder.write("PROMPT.md", &(10..22).map(|n| format!("- [ ] T{n} [P]\n")).collect::<String>());
        let agent = r#"sleep 2; t=${RALPH_GATE_TASK% *}; touch $t; sed -i "s/ ] $t/x] $t/" PROMPT.md"#;
        folder.time(
            &[BINARY, "run", "--jobs", jobs, "--check", "true", "--agent-command", agent],
            "",
            "12 tasks done",
        )
    };
    for files in [100, 1000] {
        let case = format!("12 tasks of 2 s in {files} files, `--jobs 1` / `--jobs 4`");
        compare(&case, "at least 3", 1, |_| run("1", files), |_| run("4", files));
    }
}

fn footprint() {
    let folder = Folder::new(0, 1);
    let peak = "grep VmHWM /proc/$PPID/status > ../peak";
    let flood = "seq 1 200000000 | head -c 1000000000; false";
    let took = folder.time(&[BINARY, "hook", "--check", flood, "--check", peak], "{}", "\"block\"");
    let (peak, disk) = (folder.sh("tr -dc 0-9 < ../peak"), folder.sh("du -sk .git/ralph-gate | cut -f1"));
    println!(
        "a check that prints 1 GB: {peak} KiB of memory at the peak, {disk} KiB on disk, {:.1} s",
        took / 1000.0
    );
    println!("the stripped binary: {:.2} MB", Path::new(BINARY).metadata().unwrap().len() as f64 / 1e6);
}

fn main() {
    let build =
        Command::new(env!("CARGO")).args(["build", "--profile", "dist", "--target-dir", TARGET]).status();
    assert!(build.unwrap().success());
    let wanted = std::env::args().nth(1).unwrap_or_default();
    println!("| Case / beside | Ours | Theirs | Ratio | Goal |\n|---|---|---|---|---|");
    let groups: [(&str, fn()); 9] = [
        ("start", start_up),
        ("trees", trees),
        ("ticks", ticks),
        ("growth", growth),
        ("moved", moved_tests),
        ("run", outer_loop),
        ("jobs", jobs),
        ("footprint", footprint),
        ("linked", static_start_up),
    ];
    groups.into_iter().filter(|(name, _)| name.contains(&wanted)).for_each(|(_, group)| group());
}
