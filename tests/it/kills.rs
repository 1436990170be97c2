//! `kill -9` at seeded moments: each file is whole, old or new, and the next call works. And hang-ups.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::run::{RUN, scripted};
use crate::support::{Dice, Project, feed};

/// Starts `arguments` and kills it somewhere within `span`.
fn kill_within(project: &Project, arguments: &str, span: Duration, dice: &mut Dice) {
    let mut child = feed(project.gate(arguments).stdout(Stdio::null()), "{}");
    std::thread::sleep(span.mul_f64(dice.below(1000) as f64 / 1000.0));
    child.kill().unwrap();
    child.wait().unwrap();
}

/// How long a call takes here, only to aim the kills.
fn span_of(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

#[test]
fn in_the_hook() {
    let old = format!("- [x] a (verify: `true`)\n- [x] b (verify: `false`)\n{}", "Some prose.\n".repeat(300));
    let new = old.replace("`true`)", "`true`) ✅ verified").replace("[x] b", "[ ] b");
    let project = Project::new().plan(&old).commit();
    let (mut dice, span) = (Dice(1), span_of(|| drop(project.hook("hook", "{}"))));
    for round in 0..200 {
        project.write("PROMPT.md", &old);
        project.write(&format!("tests/test_{}.py", round % 3), round.to_string());
        kill_within(&project, "hook", span, &mut dice);
        assert!([&old, &new].contains(&&project.read("PROMPT.md")), "round {round}");
        project.hook("hook", "{}").is("continue");
        assert_eq!(
            (project.read("PROMPT.md"), &project.status()["doubts"]),
            (new.clone(), &serde_json::json!([])),
            "round {round}"
        );
    }
}

#[test]
fn in_init() {
    let (old, files) =
        ("{\n  \"mine\": true\n}\n", [".claude/settings.json", "ralph-gate.toml", "PROMPT.md"]);
    let project = Project::new().file(files[0], old);
    let (mut dice, span) = (Dice(2), span_of(|| drop(project.run("init").success())));
    let new = files.map(|name| project.read(name));
    for round in 0..200 {
        project.write(files[0], old);
        files[1..].iter().for_each(|name| std::fs::remove_file(project.root.join(name)).unwrap());
        kill_within(&project, "init", span, &mut dice);
        for (name, new) in files.iter().zip(&new) {
            assert!(
                !project.has(name) || [old, new].contains(&project.read(name).as_str()),
                "round {round}: {name}"
            );
        }
        project.run("init").success();
        assert!(project.has(files[0]) && files.map(|name| project.read(name)) == new, "round {round}");
    }
}

#[test]
fn in_run() {
    // This agent's edit is atomic, so a torn plan could only be ours.
    let fresh = || scripted("agent", "tick").plan("- [ ] Add login (verify: `true`)\n- [ ] Add logout\n");
    let (mut dice, project) = (Dice(3), fresh());
    let span = span_of(|| drop(project.run(RUN).success()));
    for round in 0..60 {
        let project = fresh();
        kill_within(&project, RUN, span, &mut dice);
        assert_eq!(project.status()["tasks"].as_array().unwrap().len(), 2, "round {round}");
        project.run(RUN).success();
        assert_eq!(
            project.sh("git show HEAD:PROMPT.md"),
            "- [x] Add login (verify: `true`) ✅ verified\n- [x] Add logout",
            "round {round}"
        );
    }
}

/// These need Linux's `setsid` program.
#[cfg(target_os = "linux")]
mod hang_ups {
    use std::fs::File;
    use std::os::fd::OwnedFd;
    use std::process::{Command, Stdio};

    use assert_cmd::assert::OutputAssertExt;
    use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};

    use crate::run::{RUN, scripted};
    use crate::support::Project;

    const IGNORED: &str = "env --ignore-signal=HUP";
    /// The tests may themselves run under `nohup`.
    const NOT_IGNORED: &str = "env --default-signal=HUP";
    const NOTIFY: &str = "--notify 'echo $RALPH_GATE_OUTCOME >> ../told'";
    const HALF_DONE: &str = "echo half > work; echo $$ > ../pid; exec sleep 300";

    fn command(project: &Project, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let mut command = project.command(&words[0]);
        command.args(&words[1..]).env("TERM", "xterm");
        command
    }

    /// The end that a terminal's window holds, and the end that programs use.
    fn open_terminal() -> (OwnedFd, File) {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let window = openpt(flags).unwrap();
        unlockpt(&window).unwrap();
        let terminal = ioctl_tiocgptpeer(&window, flags).unwrap();
        (window, terminal.into())
    }

    /// Its first agent waits for `../go`, and each works long enough for the live line to be drawn.
    fn waiting_project() -> Project {
        let script =
            "echo $n > work; echo $$ > ../pid; until test -f ../go; do sleep 0.02; done; sleep 0.3; tick";
        scripted("agent", script)
    }

    /// Runs `line` in a terminal that closes while the first agent works, and returns the exit code.
    fn lose_terminal(project: &Project, line: &str) -> Option<i32> {
        let (window, terminal) = open_terminal();
        let mut running = command(project, line)
            .stdin(terminal.try_clone().unwrap())
            .stdout(terminal.try_clone().unwrap())
            .stderr(terminal)
            .spawn()
            .unwrap();
        project.wait_for("../pid");
        drop(window);
        project.write("../go", "");
        running.wait().unwrap().code()
    }

    #[test]
    fn an_ignored_one_ends_nothing_that_the_run_starts() {
        let hang_up = r#"kill -s HUP -- $(cat "$HOME/run") -$(cat "$HOME/run") $(pgrep -P $(cat "$HOME/run")) $$
                         echo $1 >> "$HOME/survived""#;
        let project = Project::new()
            .program("hang-up", hang_up)
            .program("agent", "hang-up agent; tick")
            .program("judge", r#"hang-up judge; echo '{"complete": true}'"#)
            .program("start", r#"echo $$ > "$HOME/run"; exec ralph-gate "$@""#)
            .plan("verify: `hang-up check`\n- [ ] Add login\n")
            .config("[judge]\ncommand = 'judge'\n")
            .commit();
        let flags = "--worktree --setup 'hang-up setup' --notify 'hang-up notify'";
        command(&project, &format!("setsid nohup start {RUN} {flags}")).assert().success();
        assert_eq!(project.sh("sort -u ../home/survived"), "agent\ncheck\njudge\nnotify\nsetup");
    }

    #[test]
    fn a_run_goes_on_without_its_terminal() {
        for (case, before, flags, code, outcome) in [
            ("ignored", format!("setsid --ctty {IGNORED}"), "", 0, "complete\n"),
            ("ignored, JSON", format!("setsid --ctty {IGNORED}"), "--json --max-iterations 2", 6, "limit\n"),
            ("nohup", "setsid --ctty nohup".into(), "", 0, "complete\n"),
            ("never sent", format!("setsid {NOT_IGNORED}"), "--max-iterations 2", 6, "limit\n"),
        ] {
            let project = waiting_project();
            let ended = lose_terminal(&project, &format!("{before} ralph-gate {RUN} {NOTIFY} {flags}"));
            assert_eq!((ended, project.read("../told").as_str()), (Some(code), outcome), "{case}");
            assert_eq!(project.sh("git show HEAD:work"), project.lines("../calls").to_string(), "{case}");
            assert_eq!(project.sh("git ls-files nohup.out"), "", "{case}");
        }
    }

    #[test]
    fn a_run_goes_on_when_nobody_reads_its_pipes() {
        for (flags, code, outcome) in [("--max-iterations 2", 6, "limit\n"), ("--json", 0, "complete\n")] {
            let project = waiting_project();
            let mut command = project.gate(&format!("{RUN} {NOTIFY} {flags}"));
            let mut running = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
            project.wait_for("../pid");
            drop((running.stdout.take(), running.stderr.take()));
            project.write("../go", "");
            let ended = running.wait().unwrap().code();
            assert_eq!((ended, project.read("../told").as_str()), (Some(code), outcome), "{flags}");
            assert_eq!(project.sh("git status --porcelain"), "", "{flags}");
        }
    }

    #[test]
    fn one_that_is_not_ignored_ends_the_agent_and_keeps_its_work() {
        assert_hang_up_interrupts(&scripted("agent", HALF_DONE), "ralph-gate");
    }

    fn assert_hang_up_interrupts(project: &Project, program: &str) {
        let ended = lose_terminal(project, &format!("setsid --ctty {NOT_IGNORED} {program} {RUN} {NOTIFY}"));
        assert_eq!((ended, project.read("../told").as_str()), (Some(130), "interrupted\n"));
        assert_eq!(project.sh("git show HEAD:work"), "half");
        project.assert_ended("../pid");
    }

    /// Named so that these run with the tests of the real runners, which have Node.
    mod runners {
        use super::*;
        use crate::support::{BINARY, fixture};

        const LAUNCHER: &str = "node ../launcher.js";

        /// Puts the launcher and the binary where npm would.
        fn from_npm(project: Project) -> Project {
            project.after(&format!(
                "cd ..; package=node_modules/ralph-gate-$(node -p 'process.platform + \"-\" + process.arch')
                 mkdir -p $package; ln -s '{BINARY}' $package/ralph-gate; cp '{}' .",
                fixture("../packaging/launcher.js").display()
            ))
        }

        #[test]
        #[ignore = "needs Node"]
        fn a_run_from_npm_goes_on_without_its_terminal() {
            for before in ["setsid --ctty nohup", "setsid"] {
                let project = from_npm(waiting_project());
                let ended = lose_terminal(&project, &format!("{before} {LAUNCHER} {RUN} {NOTIFY}"));
                assert_eq!((ended, project.read("../told").as_str()), (Some(0), "complete\n"), "{before}");
            }
        }

        #[test]
        #[ignore = "needs Node"]
        fn a_run_from_npm_is_interrupted_by_one_that_is_not_ignored() {
            assert_hang_up_interrupts(&from_npm(scripted("agent", HALF_DONE)), LAUNCHER);
        }
    }
}
