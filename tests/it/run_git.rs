//! The branch, the checkpoints and `rollback`.

use predicates::str::contains;

use crate::run::{PLAN, RUN, scripted};
use crate::support::Project;

#[test]
fn checkpoints_go_to_a_new_branch_with_stamps_and_beside_the_agents_commits() {
    let project = scripted(
        "agent",
        "test $n = 2 && exit; tick; echo $n > f; test $n != 3 || { git add f; git commit -qm own; }",
    );
    let project =
        project.plan("- [ ] One (verify: `true`)\n- [ ] Two\n").file(".claude/settings.local.json", "{}");
    project.run(RUN).success().stdout(contains("git switch main && git merge ralph/"));
    let subjects = "ralph-start: the plan and the tree before the first iteration\nralph-iter-1: One\nown\nralph-iter-3: Two";
    assert_eq!(project.sh("git log --reverse --format=%s main.."), subjects);
    assert!(project.sh("git show HEAD~2:PROMPT.md").contains("✅ verified"));
    assert_eq!(
        project.sh("git show main:PROMPT.md; git status --porcelain -uall"),
        format!("{PLAN}?? .claude/settings.local.json")
    );
}

#[test]
fn a_finished_plan_starts_no_agent_and_makes_no_branch() {
    let project = scripted("agent", "").plan("- [x] a");
    project.run(RUN).success();
    assert_eq!((project.has("../calls"), project.sh("git branch").as_str()), (false, "* main"));
}

#[test]
fn a_dirty_tree_is_refused_unless_allowed() {
    let project = scripted("agent", "tick").file("mine.txt", "mine");
    project.run(RUN).code(2).stderr(contains("mine.txt")).stderr(contains("--allow-dirty"));
    project.run(&format!("{RUN} --allow-dirty --no-branch")).success();
    assert_eq!(project.sh("git branch; git show HEAD:mine.txt"), "* main\nmine");
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn an_unready_repository_works_or_gets_a_clear_message() {
    let ready = |project: Project| project.plan(PLAN).program("agent", "tick");
    ready(Project::bare()).run(RUN).success().stdout(contains("no git repository"));
    for damage in [
        "true",
        "printf '[user]\\nuseConfigOnly = true' > ../home/.gitconfig",
        "mkdir .git/hooks; for h in pre-commit prepare-commit-msg; do ln -s \"$(cd ..; pwd)/bin/refuse\" .git/hooks/$h; done",
        "git commit -q --allow-empty -m first; git switch -q --detach",
    ] {
        let project = ready(Project::new()).program("refuse", "exit 1").after(damage);
        project.run(RUN).success();
        assert_eq!(project.sh("git log --format=%s | grep -c ralph-iter"), "3", "{damage}");
    }
    let project = scripted("agent", "tick; tick; tick; touch .git/index.lock");
    let ran = project.run(RUN).code(3).stdout(contains("the work is not committed"));
    ran.stdout(contains("the branch does not have all of the work")).stdout(contains("index.lock"));
    project.sh("rm .git/index.lock");
    project.run(&format!("{RUN} --allow-dirty")).success();
    assert_eq!(project.sh("git status --porcelain; git show HEAD:PROMPT.md | grep -c x]"), "3");
}

#[test]
fn nothing_is_committed_on_a_branch_that_the_agent_switched_to() {
    let project = scripted("agent", "git switch -q main; tick");
    project.run(RUN).code(2).stdout(contains("HEAD is no longer on ralph/"));
    assert_eq!(project.sh("git log --format=%s main"), "start");
}

#[test]
fn an_unfinished_loop_goes_back_to_its_branch() {
    let project = scripted("agent", "tick");
    project.run(&format!("{RUN} --step")).code(1);
    project.sh("git switch -q main");
    project.run(RUN).success().stdout(contains("switched back"));
    assert_eq!(project.lines("../calls"), 3);
}

#[test]
fn rollback_keeps_the_later_work_under_a_name() {
    let project = scripted("agent", "tick; echo $n > f$n");
    project.run("rollback 1").code(2).stderr(contains("no checkpoint"));
    project.run(RUN).success();
    project.run(RUN).success();
    assert_eq!(project.sh("ralph-gate log | wc -l"), "4");
    project.stop().is("complete");
    project.run("rollback 9").code(2).stderr(contains("from 0 to 3"));
    project.write("unsaved", "mine");
    let said = project.sh("ralph-gate rollback 1");
    let kept = said.rsplit(' ').next().unwrap();
    assert_eq!(
        project.sh(&format!("ls; git show {kept}:f3 {kept}:unsaved")),
        "PROMPT.md\nf1\nwork-1.txt\n3\nmine"
    );
    project.run(RUN).success();
    assert_eq!(project.lines("../calls"), 5);
}

#[test]
fn ignored_files_are_neither_committed_nor_overwritten() {
    let project = scripted("agent", "git rm -q --cached local.cfg; echo local.cfg > .gitignore; tick");
    let project = project
        .file(".gitignore", ".env\nkeys/")
        .file("local.cfg", "old")
        .commit()
        .file(".env", "secret")
        .file("keys/a", "secret");
    project.run(RUN).success();
    assert_eq!(
        project.sh("git log --name-only --format= main.. | grep -v ^work- | sort -u"),
        ".gitignore\nPROMPT.md\nlocal.cfg"
    );
    project.write("local.cfg", "precious");
    project.run("rollback 0").code(2).stderr(contains("local.cfg"));
    assert_eq!(project.read("local.cfg"), "precious");
}

#[test]
fn a_merge_is_never_concluded() {
    let conflict = "git switch -qc other; echo a > f; git add f; git commit -qm a; git switch -q -; echo b > f; git add f; git commit -qm b; ! git merge other";
    let project = scripted("agent", "tick").after(conflict);
    let refused = project.run(&format!("{RUN} --allow-dirty --json --notify 'cat > ../told'")).code(2);
    refused.stdout(contains(r#""event":"finished","outcome":"error""#));
    assert!(project.read("../told").contains("merge or rebase"));

    let project = scripted("agent", &format!("test $n = 1 || exit 0; {conflict}; tick; tick; tick"));
    let ran = project.run(RUN).code(5).stdout(contains("in the tree and not on the branch"));
    ran.stdout(contains("The conflict check"));
    assert_eq!(project.sh("git log -1 --format=%s"), "b");
}

#[test]
fn after_a_rollback_the_loop_goes_on_with_its_flags_and_numbers() {
    let project = scripted("agent", "tick");
    project.run(&format!("{RUN} --check 'test 1'")).success();
    project.run("rollback 2").success();
    project.run(RUN).success().stdout(contains("Check:   test 1"));
    assert_eq!(project.sh("git log -1 --format=%s"), "ralph-iter-4: Send the reset mail");
}
