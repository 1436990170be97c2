//! A secret is known by what a file holds, and the person keeps theirs.

use std::process::Stdio;

use predicates::prelude::*;
use predicates::str::contains;

use crate::run::{RUN, scripted};
use crate::run_branch;
use crate::run_jobs::{self, TWO, add_jobs};
use crate::run_worktree::on_branch;
use crate::support::{Project, signal};

const SECRET: &str = "k9Zq4xT7mW2p";
const ENV: &str = "PORT=8080\nHOST=localhost\nSTRIPE_KEY=k9Zq4xT7mW2p\n";

fn with_secrets(project: Project) -> Project {
    let project =
        project.file(".gitignore", ".env\nconf.local\n/app/local.yml\n").file("app/main.py", "start\n");
    project.commit().file(".env", ENV).file("conf.local", "debug = no\npassword = hunter2hunter2\n")
}

/// One task, for which the agent runs `first`, and `later` when it is sent back.
fn play(first: &str, later: &str) -> Project {
    with_secrets(
        scripted("agent", &format!("if test $n = 1; then {first}; tick; else {later}; fi")).plan("- [ ] a\n"),
    )
}

#[track_caller]
fn assert_on_no_branch(project: &Project) {
    let history = project.sh("git log --all --patch");
    assert!(!history.contains(SECRET) && !history.contains("hunter2"), "{history}");
}

#[test]
fn a_file_that_holds_a_secret_stays_out_and_is_put_to_the_agent_once() {
    for (script, name) in [
        ("cp .env env.backup", "env.backup"),
        ("cp .env .env.example", ".env.example"),
        ("sed -i.bak s/no/yes/ conf.local", "conf.local.bak"),
        ("sed -i.bak s/hunter2/other/g conf.local", "conf.local.bak"),
        ("mv conf.local settings", "settings"),
        ("mv conf.local app/local.yml; git mv app web", "web/local.yml"),
        ("grep KEY .env >> app/main.py; git add -A", "app/main.py"),
        ("cp .env notes.txt; touch work; git add -A; git commit -qm own", "notes.txt"),
    ] {
        let project = play(script, "true");
        project.run(RUN).code(3).stdout(contains(format!("keeps this off the branch: {name}")));
        assert_eq!(project.lines("../calls"), 2, "{script}");
        assert!(project.read("../prompt.2").contains("Take the secret out"), "{script}");
        project.run(RUN).code(3);
        assert_on_no_branch(&project);
        assert!(project.has(name) && project.has("conf.local"), "{script}");
        assert_eq!(project.sh("git ls-files work"), if script.contains("touch work") { "work" } else { "" });

        project.run("accept").success();
        project.run(RUN).success();
        assert_on_no_branch(&project);
    }
}

#[test]
fn once_the_secret_is_out_the_file_goes_in() {
    let project = play("cp .env .env.example", "sed -i 's/KEY=.*/KEY=/' .env.example");
    project.run(RUN).success().stdout(contains("not on the branch").not());
    assert_eq!(on_branch(&project, ".env.example"), "PORT=8080\nHOST=localhost\nSTRIPE_KEY=");
}

#[test]
fn what_a_tracked_file_held_at_the_start_is_no_secret() {
    let project = play("cp .env compose.yml", "false").file("README", SECRET).commit();
    project.run(RUN).success();
    assert_eq!(on_branch(&project, "compose.yml"), ENV.trim());
}

#[test]
fn a_secret_is_found_in_a_file_as_windows_saves_it() {
    let utf16: Vec<u8> = "\u{feff}TOKEN=k9Zq4xT7mW2p\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for script in
        [&*format!("echo {SECRET} > copy"), "cp .env copy", "cp .env copy; git add copy; git commit -qm own"]
    {
        let project = play(script, "true").file(".env", &utf16);
        project.run(RUN).code(3);
        assert_eq!(project.sh("git log --all -- copy"), "", "{script}");
    }
}

#[test]
fn a_job_lands_no_secret() {
    let agent = "case $t in A) cp .env env.backup; touch A;; B) grep KEY .env >> app/main.py; git commit -qam own;; esac; claim";
    let project = with_secrets(add_jobs(Project::new(), TWO, agent));
    project
        .run(run_jobs::RUN)
        .code(3)
        .stdout(contains("app/main.py.with-secret (line 2 has a value from .env), env.backup (line 3"));
    assert_on_no_branch(&project);
    assert_eq!(on_branch(&project, "A"), "");
    assert_eq!(project.sh("cat ../*-kept/app/main.py.with-secret"), format!("start\nSTRIPE_KEY={SECRET}"));
}

#[test]
fn a_stash_a_branch_or_a_tag_with_a_secret_never_reaches_the_persons_repository() {
    let on_a_branch = "git switch -qc own; git add copy; git commit -qm own; git tag v1; git checkout -q -";
    for mode in ["--worktree", "--jobs 2"] {
        for script in ["git stash -qu", on_a_branch] {
            let project =
                with_secrets(run_branch::play(Project::new(), &format!("cp .env copy; {script}"), "true"));
            project.run(&format!("{RUN} {mode}")).code(3);
            assert_on_no_branch(&project);
            assert!(project.sh("cat ../*-kept/*.patch").contains(SECRET), "{mode} {script}");
        }
    }
}

#[test]
fn a_new_tag_that_leads_to_a_secret_is_deleted_and_no_other() {
    let script = "git commit -q --allow-empty -m own; git tag clean
        cp .env copy; git add -A; git commit -qm own; git tag v1; git tag -am two v2; rm copy";
    let project = play(script, "false");
    project.run(RUN).success().stdout(contains("Note: the new tag v2 led to a secret of yours"));
    assert_eq!(project.sh("git tag"), "clean");
    assert_on_no_branch(&project);

    let persons = "git switch -qc mine; cp .env copy; git add copy
        GIT_COMMITTER_DATE=2020-01-01T00:00 git commit -qm mine; git tag old; git switch -q main";
    let project = play("git commit -q --allow-empty -m own", "false").after(persons);
    project.run(RUN).success();
    assert_eq!(project.sh("git tag"), "old");
}

#[test]
fn a_secret_is_known_wherever_git_ignores_its_file() {
    for (before, file, mode) in [
        ("mkdir build; touch build/a.sh; mv .env build", "build/.env", ""),
        ("git init -q inner; cp .gitignore inner; mv .env inner", "inner/.env", ""),
        ("mkdir ../keys; mv .env ../keys/db.yml; ln -s ../keys .env", ".env/db.yml", ""),
        ("mkdir ../keys; mv .env ../keys/db.yml; ln -s ../keys .env", ".env/db.yml", "--worktree"),
        ("echo conf.local > .worktreeinclude", "../*ject/.env", "--worktree"),
    ] {
        let project = play(&format!("cp {file} copy"), "true")
            .after(before)
            .after("git add . ':!inner'; git commit -qm more || true");
        project.run(&format!("{RUN} {mode}")).code(3).stdout(contains("off the branch: copy"));
        assert_on_no_branch(&project);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn a_deleted_file_of_secrets_comes_back_even_after_a_kill() {
    for (is_killed, then) in [(false, RUN), (true, RUN), (true, "clear")] {
        let pause = if is_killed { "echo $$ > ../pid; sleep 300" } else { "true" };
        let project = play(&format!("git clean -qfdx; {pause}"), "tick").after("chmod 600 .env");
        if is_killed {
            let mut running = project.gate(RUN).stdout(Stdio::null()).spawn().unwrap();
            project.wait_for("../pid");
            signal(&running, "KILL");
            running.wait().unwrap();
            project.assert_ended("../pid");
        }
        project.run(then).success().stdout(contains("Note: the agent deleted or moved .env, conf.local"));
        assert_eq!(project.read(".env"), ENV);
        assert!(project.sh("ls -l .env").starts_with("-rw-------"));
        assert_eq!(project.sh(&format!("grep -rl {SECRET} .git || true")), "");
    }
}

#[test]
fn the_earlier_version_is_kept_where_a_secret_is_written_over() {
    for mode in run_branch::MODES {
        let project = with_secrets(run_branch::play(Project::new(), "echo STRIPE_KEY= > .env", "true"));
        let said = project.sh(&format!("ralph-gate {RUN} {mode}"));
        let folder = said.lines().find_map(|line| line.split_once("the earlier version is in ")).unwrap().1;
        assert_eq!(project.read(&format!("{folder}/.env")), ENV, "{mode}");
        assert_eq!(project.read(".env"), if mode.is_empty() { "STRIPE_KEY=\n" } else { ENV });
    }
}

#[test]
fn logs_are_masked() {
    let prints = "printf 'one from-the'; sleep 0.1; echo -environment; sed -n s/.*KEY=//p .env; printf DB_PASSWORD=written-down";
    let project = play("prints", "true").env("MY_TOKEN", "from-the-environment").program("prints", prints);
    project.run(&format!("{RUN} --check prints")).success();
    for log in ["iteration-1.log", "prints-*.log"] {
        assert_eq!(
            project.sh(&format!("cat .git/ralph-gate/logs/{log}")),
            "one [masked]\n[masked]\nDB_PASSWORD=[masked]"
        );
    }
}
