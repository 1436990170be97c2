//! A copy changes nothing outside itself, and differs from the project only where it must.

use predicates::prelude::*;
use predicates::str::contains;

use crate::run::RUN;
use crate::run_branch::play;
use crate::run_jobs::{self, TWO, add_jobs};
use crate::run_worktree::{assert_no_worktree, on_branch};
use crate::support::Project;

const IN_COPIES: [&str; 2] = ["--worktree", "--jobs 2"];

fn ignoring(patterns: &str) -> Project {
    Project::new().file(".gitignore", patterns)
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn a_link_may_become_a_folder_and_a_folder_a_link() {
    let swap = "for l in out inner; do rm deps/$l; mkdir deps/$l; echo new > deps/$l/f; done; rm -r deps/real; ln -s ../src deps/real";
    let look = "cat deps/out/f deps/inner/f src/f; readlink deps/real || true";
    let agent = format!(
        "case $t$n in A1) {swap}; exit;; B1) await prompt.A.2; landed A;; C1) ({look}) > seen;; esac; touch $t; claim"
    );
    let project = ignoring("deps\n").file("src/f", "tracked\n").file("../sibling/f", "sibling\n");
    let project = add_jobs(project, &format!("{TWO}- [ ] C\n"), &agent)
        .file("deps/real/f", "real\n")
        .after("ln -s ../../sibling deps/out; ln -s ../src deps/inner");
    project.run(run_jobs::RUN).success();
    assert_eq!(on_branch(&project, "seen"), "new\nnew\ntracked\n../src");
    assert_eq!(project.sh(look), "sibling\ntracked\ntracked");
    assert_eq!(
        (on_branch(&project, "src/f").as_str(), project.read("deps/real/f").as_str()),
        ("tracked", "real\n")
    );
    assert_eq!(project.sh("cd ../*-kept; cat deps/out/f; readlink deps/real"), "new\n../src");
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn links_that_lead_out_are_named_and_those_that_lead_back_are_turned() {
    let project = ignoring("deps\n").file("src/f", "").after("mkdir ../data; ln -s ../data tracked");
    let project = play(project, "echo 1 >> deps/full/f; echo 2 >> deps/round/f", "false")
        .after("mkdir deps; ln -s \"$PWD/src\" deps/full; ln -s \"../../${PWD##*/}/src\" deps/round; ln -s /bin/sh deps/sh; ln -s ../../data deps/out");
    let data = project.root.with_file_name("data");
    let named = format!("outside the copy: deps/out -> {0}, tracked -> {0}\n", data.display());
    project.run(&format!("{RUN} --worktree")).success().stdout(contains(named));
    assert_eq!((project.read("src/f").as_str(), on_branch(&project, "src/f").as_str()), ("", "1\n2"));
}

#[test]
fn a_check_that_fails_in_the_fresh_copy_is_not_tried_in_the_checkout() {
    for mode in IN_COPIES {
        let project = play(ignoring("dev.db\n"), "touch work", "false").file("dev.db", "precious");
        let run = format!("{RUN} {mode} --check 'echo test > dev.db; test -e work'");
        project.run(&run).success().stdout(contains("fails in the fresh copy"));
        assert_eq!(project.read("dev.db"), "precious");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn ignored_text_gets_the_path_of_the_copy() {
    for mode in ["", "--worktree", "--jobs 2"] {
        let project = ignoring(".env\n*.db\n").file("tests/a.txt", "old");
        let project = play(project, "echo new > tests/a.txt", "false")
            .program("test-db", ". ./.env; for db in \"$DB\" \"$OTHER\"; do echo \"$PWD\" >> \"$db\"; done")
            .file("test.sh", "test-db")
            .commit();
        let project = project.after("printf '# caf\\351\\nDB=\"%s/dev.db\"\\nOTHER=\"$HOME/%s/other.db\"\\n' \"$PWD\" \"${PWD##*/}\" > .env; touch dev.db other.db");
        let home = project.root.parent().unwrap().to_owned();
        let project = project.after("cp ~/.gitconfig ..").env("HOME", home);
        project.run(&format!("{RUN} {mode} --check 'sh test.sh'")).success();
        assert!(!project.sh("cat dev.db other.db").contains("ralph-gate-"), "{mode}");
        assert_eq!(
            project.sh("ls -A ../*-kept 2> /dev/null || true"),
            if mode.is_empty() { "" } else { "dev.db\nother.db" }
        );
    }
}

#[test]
fn no_stash_is_shared_and_one_that_an_agent_leaves_is_kept() {
    for mode in IN_COPIES {
        let agent = "test -n \"$t\" || exit 0; git stash -q; git stash pop -q; touch $t; claim";
        // One job does both tasks, and the second must not find what the first has left.
        let leaves_one = if mode == "--worktree" { "B" } else { "A" };
        let agent = format!("{agent}; test $t != {leaves_one} || {{ echo left > f; git stash -q -- f; }}");
        let project = add_jobs(Project::new().file("f", "start"), "- [ ] A\n- [ ] B\n", &agent);
        let project = project.after("echo mine > f; git stash -q");
        project.run(&format!("{RUN} {mode}")).code(3).stdout(contains("-stash"));
        assert_eq!(on_branch(&project, "f"), "start");
        assert_eq!(project.sh("git stash list | wc -l; git show stash:f"), "1\nmine");
        assert_eq!(project.sh("git show $(git branch --list '*-stash' --format='%(refname)'):f"), "left");
        assert_no_worktree(&project);
    }
}

#[test]
fn a_copy_has_the_persons_git_settings_and_cannot_change_them() {
    let script = "touch private work; git config user.name > name; git describe --tags main > tag; git config user.name Other
        git tag -am new v2; git tag -d v1; git branch -qD mine; git switch -qc own; git add -A; git commit -qm own; git checkout -q -; git merge -q --squash own";
    for mode in IN_COPIES {
        let project = play(Project::new(), script, "false")
            .after("git config user.name Local; git tag v1; git branch mine; mkdir .git/info; echo private > .git/info/exclude");
        project.run(&format!("{RUN} {mode}")).success();
        assert_eq!([on_branch(&project, "name"), on_branch(&project, "tag")], ["Local", "v1"]);
        assert_eq!(project.sh("git tag"), "v1\nv2");
        assert_eq!(project.sh("git config user.name; git branch --list mine own; git log --all --format= --name-only -- private"), "Local\n  mine");
    }
}

#[test]
fn a_shallow_clone_and_a_worktree_of_a_bare_one_can_be_copied() {
    for make in [
        "git clone -q --depth 1 \"file://$PWD\" ../other",
        "git clone -q --bare . ../bare; git -C ../bare worktree add -q ../other main",
    ] {
        let project = play(Project::new().commit(), "touch work", "false").after(make);
        project.sh(&format!(
            "cd ../other; ralph-gate {}; git show $(git branch --list 'ralph/*'):work; git fsck",
            run_jobs::RUN
        ));
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn the_copies_are_as_private_as_the_project() {
    let script = "ls -ld ../*-run ../*-job-1 keys | awk '{print $1}' > modes; echo new > keys/new";
    let project =
        play(ignoring("keys\n"), script, "false").file("keys/old", "").after("chmod 700 .; chmod 710 keys");
    project.run(run_jobs::RUN).success();
    assert_eq!(on_branch(&project, "modes"), "drwx------\ndrwx------\ndrwx--x---");
    assert_eq!(project.sh("ls -ld ../*-kept ../*-kept/keys | awk '{print $1}'"), "drwx------\ndrwx--x---");
}

#[test]
fn a_copy_sets_no_variable_that_need_not_be_set() {
    let project = play(Project::new().file("cli/Cargo.toml", ""), "env > variables", "false");
    project.run(&format!("{RUN} --worktree")).success();
    assert!(contains("CARGO").or(contains("PYTHON")).not().eval(&on_branch(&project, "variables")));
}

#[test]
fn a_build_folder_that_the_project_shares_is_not_used() {
    for setting in [".cargo/config.toml", "../home/.cargo/config.toml"] {
        let project =
            Project::new().file("Cargo.toml", "").file(setting, "[build]\ntarget-dir = '../common-target'");
        let project = play(project, "echo \"$CARGO_TARGET_DIR\" > target", "false");
        project.run(&format!("{RUN} --worktree")).success();
        assert!(on_branch(&project, "target").contains(".ralph-gate-run"), "{setting}");
    }
}
