//! `run` and `rollback` lose nothing of the person's.

use predicates::str::contains;

use crate::run::{PLAN, RUN, scripted};

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn a_rollback_is_refused_for_every_clash_with_ignored_content() {
    for (case, tracked, later, precious) in [
        ("a file where a folder is", "echo old > data", "mkdir data", "data/db"),
        ("a file where a deep folder is", "echo old > data", "mkdir -p data/a/b", "data/a/b/db"),
        ("a folder where a file is", "mkdir data; echo old > data/f", "true", "data"),
        ("a link where a folder is", "ln -s PROMPT.md data", "mkdir data", "data/db"),
        (
            "a folder where a link is",
            "mkdir data; echo old > data/f",
            "mkdir ../d; ln -s ../d data",
            "data/f",
        ),
        ("a file in an ignored folder", "mkdir data; echo old > data/db", "mkdir data", "data/db"),
        ("a file where a repository is", "echo old > data", "git init -q data", "data/db"),
    ] {
        let project = scripted("agent", "rm -rf data; echo data > .gitignore; tick").after(tracked).commit();
        project.run(RUN).success();
        project.sh(&format!("{later}; echo precious > {precious}"));
        let before = project.sh("git rev-parse HEAD; git branch");
        project.run("rollback 0").code(2).stderr(contains("in the place of data"));
        assert_eq!(project.read(precious), "precious\n", "{case}");
        assert_eq!(project.sh("git rev-parse HEAD; git branch"), before, "{case}");
    }
}

#[test]
fn ignored_content_beside_what_comes_back_is_no_clash() {
    let project =
        scripted("agent", "rm -f data/f; echo data > .gitignore; tick").file("data/f", "old").commit();
    project.run(RUN).success();
    project.write("data/db", "precious");
    project.run("rollback 0").success();
    assert_eq!(project.sh("cat data/f data/db"), "oldprecious");
    project.run(RUN).success();
    assert_eq!(project.sh("git log --all --format= --name-only -- data/db"), "");
}

#[test]
fn going_back_to_the_loops_branch_overwrites_no_ignored_file() {
    let project =
        scripted("agent", "tick; echo > .gitignore; echo new > out").file(".gitignore", "").commit();
    project.run(&format!("{RUN} --step")).code(1);
    project.sh("git switch -q main; mkdir -p .git/info; echo out > .git/info/exclude; echo precious > out");
    project.run(RUN).code(2).stderr(contains("in the place of out"));
    assert_eq!(project.read("out"), "precious\n");
}

#[test]
fn a_rollback_restores_a_plan_that_git_ignores() {
    let project = scripted("agent", "tick; echo $n > f$n")
        .after("git rm -q --cached PROMPT.md; echo PROMPT.md > .gitignore")
        .commit();
    project.run(RUN).success();
    project.sh("echo 'my note' >> PROMPT.md");
    let said = project.sh("ralph-gate rollback 1");
    assert_eq!(project.read("PROMPT.md"), PLAN.replacen("[ ]", "[x]", 1));
    let kept = said.lines().find_map(|line| line.strip_prefix("Its later version is kept as ")).unwrap();
    assert!(project.read(kept).ends_with("[x] Send the reset mail\nmy note\n"));
    project.run(RUN).success();
    assert_eq!(project.lines("../calls"), 5);
}

#[test]
fn allow_dirty_keeps_a_version_that_was_only_staged() {
    let project =
        scripted("agent", "tick").after("echo staged > f; echo gone > g; git add f g; echo later > f; rm g");
    project.run(&format!("{RUN} --allow-dirty")).success();
    let patches = project.sh("git log -p -- f g");
    assert!(["+staged", "+later", "+gone"].iter().all(|line| patches.contains(line)), "{patches}");
}

#[test]
fn a_staged_version_that_can_be_neither_committed_nor_dropped_is_refused() {
    let project = scripted("agent", "tick").after("echo one > .env; git add .env; echo two > .env");
    project.run(&format!("{RUN} --allow-dirty")).code(2).stderr(contains("only in the index"));
    assert_eq!(project.sh("git show :.env"), "one");
}

#[test]
fn an_edit_that_git_does_not_look_at_refuses_a_rollback() {
    let project = scripted("agent", "tick; echo $n > f");
    project.run(RUN).success();
    project.sh("git update-index --skip-worktree f; echo mine > f");
    project.run("rollback 1").code(2).stderr(contains("told not to look at"));
    assert_eq!(project.sh("cat f; git branch --list 'ralph-kept/*'"), "mine");
}
