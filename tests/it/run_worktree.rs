//! `run --worktree`: the checkout stays as it is, and nothing of the run is lost.

use std::process::Stdio;

use predicates::prelude::*;
use predicates::str::contains;

use crate::run::{PLAN, scripted};
use crate::support::{Project, eventually, signal};

const RUN: &str = "run --worktree --agent-command agent";
const CHECKOUT: &str = "git branch --show-current; git status --porcelain; cat PROMPT.md";

pub fn on_branch(project: &Project, file: &str) -> String {
    project.sh(&format!("git show $(git branch --list 'ralph/*' --format='%(refname)' | tail -1):{file}"))
}

#[track_caller]
pub fn assert_no_worktree(project: &Project) {
    assert_eq!(
        project.sh("git worktree list | wc -l; ls .. | grep ralph-gate- | grep -v kept || true").trim(),
        "1"
    );
}

#[test]
fn a_dirty_checkout_stays_as_it_is_and_the_printed_merge_works() {
    let project = scripted("agent", "tick; cat deps/lib > built.$n").file(".gitignore", "deps\n").commit();
    let project =
        project.file("deps/lib", "v1").file("mine.txt", "half done").plan(&format!("{PLAN}- [ ] More\n"));
    let project = project.config("[[check]]\nrun = 'test -e deps/lib && ! test -e mine.txt'");
    project.run("run --agent-command agent").code(2).stderr(contains("--worktree"));
    let before = project.sh(CHECKOUT);

    let ran = project.run(RUN).success().stdout(contains("complete: 4 tasks done").and(contains("mine.txt")));
    assert_eq!(project.sh(CHECKOUT), before);
    assert_eq!(on_branch(&project, "built.4"), "v1");
    assert_no_worktree(&project);
    assert_eq!(project.status()["counts"]["claimed"], 4);
    project.run("log").success().stdout(contains("complete"));
    project.run("report -o -").success().stdout(contains("More"));
    project.run(RUN).success();
    assert_eq!(project.lines("../calls"), 4);

    let printed = String::from_utf8_lossy(&ran.get_output().stdout).into_owned();
    project.sh(printed.lines().find_map(|line| line.strip_prefix("Merge:")).unwrap());
    assert!(project.has("built.4") && project.has("mine.txt"));
    assert_no_worktree(&project);
}

#[test]
fn what_no_checkpoint_holds_is_kept_and_comes_back() {
    let agent = "tick; echo $n >> .env; echo $n >> data/out; git init -q inner; mkdir -p cache; touch cache/CACHEDIR.TAG";
    let project = scripted("agent", agent).file(".gitignore", "PROMPT.md\ndata\ncache");
    let project = project.after("git rm -q --cached PROMPT.md").commit().file("data/old", "mine");
    project.run(&format!("{RUN} --max-iterations 1")).code(6).stdout(contains(".ralph-gate-kept"));
    assert_eq!(project.status()["counts"]["claimed"], 1);
    project.run(&format!("{RUN} --max-iterations 5")).success();

    let kept = project.sh(
        "cd ../*-kept; echo $(ls -A . data); echo $(cat .env data/out); grep -c x] PROMPT.md; ls -A inner",
    );
    assert_eq!(kept, ".: .env PROMPT.md data inner data: out\n1 2 3 1 2 3\n3\n.git");
    assert_eq!(project.read("PROMPT.md"), PLAN);
    assert_no_worktree(&project);
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn after_a_kill_the_same_command_carries_on_and_clear_tidies_up() {
    for command in [RUN, "clear"] {
        let project =
            scripted("agent", "tick; echo $n >> work; [ $n != 1 ] || { echo $$ > ../pids; exec sleep 300; }");
        let mut run = project.gate(RUN).stdout(Stdio::null()).spawn().unwrap();
        project.wait_for("../pids");
        assert_eq!(project.status()["counts"]["claimed"], 1);
        project.run(RUN).code(2).stderr(contains("another"));
        assert!(
            project.sh("cd ../*-run; ralph-gate run --agent-command agent 2>&1 || true").contains("another")
        );
        signal(&run, "KILL");
        run.wait().unwrap();
        project.assert_ended("../pids");

        project.run(command).success();
        assert_eq!(on_branch(&project, "work"), if command == RUN { "1\n2\n3" } else { "1" });
        assert_no_worktree(&project);
    }
}

#[test]
fn the_controls_reach_the_run_from_the_checkout() {
    let project = scripted("agent", "echo half > work; echo $$ > ../pids; exec sleep 300");
    let mut run = project.gate(RUN).stdout(Stdio::null()).spawn().unwrap();
    project.wait_for("../pids");
    project.run("pause").success();
    assert_eq!(project.status()["loop"]["state"], "paused");
    project.run("clear").success();
    eventually("the run ends", || run.try_wait().unwrap().is_some());
    assert_eq!(on_branch(&project, "work"), "half");
    assert_no_worktree(&project);
}

#[test]
fn rollback_moves_the_branch_and_not_the_checkout() {
    let project = scripted("agent", "tick; echo $n >> work");
    project.run(RUN).success();
    let before = project.sh(CHECKOUT);
    project.run("rollback 1").success();
    assert_eq!(on_branch(&project, "work"), "1");
    assert_eq!(project.sh(CHECKOUT), before);
    assert_no_worktree(&project);

    project.run(RUN).success();
    assert_eq!(on_branch(&project, "work"), "1\n4\n5");
}

#[test]
fn a_worktree_with_work_on_no_branch_stays() {
    let project = scripted("agent", "git switch -q --detach; echo work > f");
    project.run(RUN).code(2).stdout(contains("-run stays"));
    assert_eq!(project.sh("cat ../*-run/f"), "work");
}

#[test]
fn commands_in_the_worktree_do_not_reach_the_checkout() {
    let project = scripted("agent", "tick; echo \"$TOOLS\" > tools");
    let top = project.sh("pwd -P").trim().to_owned();
    let project = project.env("TOOLS", format!("{top}/bin"));
    project.sh(&format!("ralph-gate {RUN} --plan '{top}/PROMPT.md'"));
    assert_eq!(on_branch(&project, "tools"), format!("{top}.ralph-gate-run/bin"));
    assert_eq!(project.read("PROMPT.md"), PLAN);
}

#[test]
fn without_a_commit_there_is_no_worktree() {
    Project::bare().plan(PLAN).run(RUN).code(2).stderr(contains("needs a git repository"));
    let project = Project::bare().plan(PLAN).after("git init -q");
    project.run(RUN).code(2).stderr(contains("needs a commit"));
    assert_no_worktree(&project);
}
