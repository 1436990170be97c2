//! `kill -9` at seeded moments: each file is whole, old or new, and the next call works.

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
