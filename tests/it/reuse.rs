//! A pass is reused only while its inputs are unchanged.

use crate::support::{Dice, Project};

const COUNTED: &str = "[[check]]\nrun = 'echo >> ../runs'\n";

#[test]
fn a_pass_is_reused_but_never_for_complete_and_a_failure_never() {
    for (config, runs) in [
        (COUNTED.to_owned(), [1, 1, 2]),
        (format!("{COUNTED}cache = false"), [1, 2, 3]),
        (COUNTED.replace("runs", "runs; false"), [1, 2, 3]),
    ] {
        let project = Project::new().plan("- [ ] a\n- [ ] b").config(&config).commit();
        for want in runs {
            project.stop();
            assert_eq!(project.lines("../runs"), want, "{config}");
            project.sh("only-tick");
        }
    }
}

#[test]
fn only_named_inputs_count_and_they_may_be_ignored_by_git() {
    let project = Project::new()
        .plan("- [ ] a")
        .config(&format!("{COUNTED}inputs = ['src', 'data/*.csv']"))
        .file(".gitignore", "data")
        .commit();
    for (edit, runs) in [
        ("mkdir src data", 1),
        ("echo a > README", 1),
        ("echo a > src/a", 2),
        ("echo a > data/a.csv", 3),
        ("echo b > data/a.csv", 4),
        ("echo a > data/b.txt", 4),
    ] {
        project.sh(edit);
        project.stop();
        assert_eq!(project.lines("../runs"), runs, "{edit}");
    }
}

#[test]
fn a_large_repository_shows_each_kind_of_change() {
    let project = Project::new()
        .plan("- [ ] a")
        .config(COUNTED)
        .after("mkdir many; cd many; touch $(seq -f %080g 4000)")
        .commit();
    assert!(project.root.join(".git/index").metadata().unwrap().len() > 1 << 19);
    let file = format!("many/{:080}", 7);
    for (edit, runs) in [
        ("true", 1),
        ("touch $f", 1),
        ("echo a > $f", 2),
        ("echo b > $f", 3),
        ("git commit -qam b", 3),
        ("rm $f", 4),
        ("touch new", 5),
    ] {
        project.sh(&format!("f={file}; {edit}"));
        project.stop();
        assert_eq!(project.lines("../runs"), runs, "{edit}");
    }
}

/// The check records what it saw. After any edit and a stop, that must be what is there.
#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn a_reused_pass_is_never_stale() {
    let listing = "find src -name .git -prune -o -type f -print | sort | while read -r f; do test -x $f && echo x; echo $f; cat $f; done";
    for (seed, inputs) in [(1, ""), (2, "inputs = ['src/**']"), (3, "")] {
        let project = if seed == 3 { Project::bare() } else { Project::new() };
        let project =
            project.plan("- [ ] a").file("src/a", "0").file("src/b", "0").file("../list.sh", listing);
        let project =
            project.config(&format!("[[check]]\nrun = 'sh ../list.sh > ../seen; echo >> ../runs'\n{inputs}"));
        let git = |line: &str| format!("! test -d .git || {{ {line}; }}");
        project.sh("git init -q ../lib; echo 0 > ../lib/a; git -C ../lib add .; git -C ../lib commit -qm a; mkdir -p src/lib");
        project.sh(&git("rm -r src/lib; git -c protocol.file.allow=always submodule add -q ../lib src/lib; git add -A; git commit -qm a"));
        let (mut dice, steps) = (Dice(seed), 60);
        for _ in 0..steps {
            let mut file = || ["src/a", "src/b", "src/c", "src/lib/a", "src/lib/b"][dice.below(5)];
            let (one, other, digit) = (file(), file(), dice.below(3));
            let edit = match dice.below(10) {
                0..=2 => format!("echo {digit} > {one}"),
                3 => format!("touch {one}; cp -p {one} ../was; echo {digit} > {one}; touch -r ../was {one}"),
                4 => format!("mv {one} {other} || true"),
                5 => format!("rm -f {one}"),
                6 => format!("chmod {} {one} || true", ["+x", "-x"][digit % 2]),
                7 => git(
                    "git -C src/lib add -A; git -C src/lib commit -qm b --allow-empty; git add -A; git commit -qm b --allow-empty",
                ),
                8 => git(&format!("git update-index --assume-unchanged {one} || true")),
                _ => "echo other > README".into(),
            };
            project.sh(&edit);
            project.stop().is("continue");
            assert_eq!(project.read("../seen").trim(), project.sh(listing), "seed {seed}, after {edit}");
        }
        assert!(project.lines("../runs") < steps - 5, "nothing was reused");
    }
}
