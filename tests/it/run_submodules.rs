//! Submodules work in every copy, and work inside one never passes for the branch's.

use predicates::prelude::*;
use predicates::str::contains;

use crate::run::RUN;
use crate::run_branch::{MODES, play};
use crate::run_jobs::{self, add_jobs};
use crate::run_worktree::{assert_no_worktree, on_branch};
use crate::support::Project;

fn with_submodule() -> Project {
    Project::new().after(
        "git config --global protocol.file.allow always
        git init -q ../lib; (cd ../lib; echo one > f; git add f; git commit -qm one)
        git submodule -q add ../lib sub",
    )
}

#[test]
fn submodules_can_be_updated_in_a_copy() {
    for mode in ["--worktree", "--jobs 2"] {
        for before in ["echo mine > sub/f; touch sub/new", "git submodule -q deinit --all"] {
            let project = play(with_submodule(), "git submodule update --init && cat sub/* > seen", "false")
                .after(before);
            let state = project.sh("git status --porcelain; git submodule status");
            let run = format!("{RUN} {mode} --setup 'git submodule update --init' --check 'test -e sub/f'");
            project.run(&run).success().stdout(contains("-kept").not());
            assert_eq!(on_branch(&project, "seen"), "one");
            assert_eq!(project.sh("git status --porcelain; git submodule status"), state);
            assert_no_worktree(&project);
        }
    }
}

#[test]
fn work_inside_a_submodule_is_a_doubt_and_is_not_lost() {
    for mode in MODES {
        let project = play(with_submodule(), "echo two > sub/f; git -C sub commit -qam two", "true");
        project.run(&format!("{RUN} {mode}")).code(3).stdout(contains("the new commit in the submodule sub"));
        assert_eq!(
            project.sh(
                "git -C sub show $(git rev-parse $(git branch --list 'ralph/*' --format='%(refname)'):sub):f"
            ),
            "two"
        );
        project.run(&format!("{RUN} {mode}")).code(3);

        let project = play(with_submodule(), "echo two > sub/f", "true");
        project
            .run(&format!("{RUN} {mode}"))
            .code(3)
            .stdout(contains("a change to a tracked file is not on the branch: sub/f"));
        assert_eq!(project.sh("cat ../*-kept/sub/f 2> /dev/null || cat sub/f"), "two");
    }
}

#[test]
fn a_submodule_may_be_moved_to_a_commit_that_anyone_can_fetch() {
    let agent = "test $t = B || git -C sub pull -q origin main; cat sub/f > $t; claim";
    for run in [RUN, run_jobs::RUN] {
        let project = add_jobs(with_submodule(), "- [ ] A\n- [ ] B\n", agent);
        let project = project.after("cd ../lib; echo two > f; git commit -qam two");
        project.run(run).success().stdout(contains("not on the branch").not());
        assert_eq!(on_branch(&project, "B"), "two");
        project.sh("git clone -q --recurse-submodules -b $(git branch --list 'ralph/*' --format='%(refname:short)') \"$PWD\" ../fresh");
        assert_eq!(project.read("../fresh/sub/f"), "two\n");
    }
}

#[test]
fn a_new_submodule_reaches_the_branch_as_one() {
    for mode in MODES {
        let project = play(with_submodule(), "git submodule -q add ../lib other", "false");
        project.run(&format!("{RUN} {mode} --check 'test -e other/f'")).success();
        assert!(
            project
                .sh("git ls-tree $(git branch --list 'ralph/*' --format='%(refname)') other")
                .starts_with("160000"),
            "{mode}"
        );
    }
}

#[test]
fn a_repository_inside_stays_one_in_a_copy() {
    let project = play(Project::new(), "git -C inner log --format=%s > seen", "false")
        .after("git init -q inner; cd inner; touch f; git add f; git commit -qm inside");
    project.run(run_jobs::RUN).success().stdout(contains("-kept").not());
    assert_eq!(
        (on_branch(&project, "seen").as_str(), project.sh("git log --all -- inner").as_str()),
        ("inside", "")
    );
}
