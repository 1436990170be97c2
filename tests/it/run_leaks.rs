//! What stays out of `run`'s commits.

use std::process::Stdio;

use predicates::prelude::*;
use predicates::str::contains;

use crate::run::{RUN, scripted};
use crate::support::{Project, signal};

const PRIVATE: &str = "secret.cfg keys/a .claude/settings.local.json";

fn with_private_files(script: &str) -> Project {
    let project = scripted("agent", script).file(".gitignore", "*.cfg\nkeys/\n").commit();
    project.after(&format!("mkdir keys .claude; for f in {PRIVATE}; do echo private > $f; done"))
}

/// Every path that a commit of ours has added or changed.
fn committed_by_us(project: &Project) -> String {
    project
        .sh("git log --all --grep=^ralph- --diff-filter=AM --format= --name-only | grep -v ^work- | sort -u")
}

#[track_caller]
fn assert_kept_private(project: &Project) {
    let committed = committed_by_us(project);
    for path in PRIVATE.split(' ') {
        assert!(!committed.contains(path), "{path} was committed");
        assert_eq!(project.read(path), "private\n", "{path}");
    }
}

#[test]
fn what_git_ignored_stays_out_whatever_the_agent_does_to_the_rules() {
    for script in [
        ": > .gitignore",
        ": > .gitignore; git add -A",
        "git add -f .",
        "rm -f .gitignore; echo new > keys/b; git add -N .",
        ": > .gitignore; mkdir -p many; (cd many; seq 20000 | sed 's/^/a-rather-long-name-for-a-file-/' | tr '\\n' ' ' | (read all; touch $all)); git add -A",
    ] {
        let project = with_private_files(&format!("{script}; tick")).plan("- [ ] a\n");
        project.run(RUN).success();
        assert_kept_private(&project);
        assert!(!committed_by_us(&project).contains("keys/b"));
        project.run("rollback 0").success();
        assert_kept_private(&project);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn the_list_outlives_a_kill() {
    for then in [RUN, "rollback 0"] {
        let project = with_private_files(
            "tick; test $n != 1 || { : > .gitignore; git add -A; echo $$ > ../pid; sleep 300; }",
        );
        let mut running = project.gate(RUN).stdout(Stdio::null()).spawn().unwrap();
        project.wait_for("../pid");
        signal(&running, "KILL");
        running.wait().unwrap();
        project.assert_ended("../pid");
        project.run(then).success();
        assert_kept_private(&project);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn new_files_that_belong_in_no_commit_stay_out_and_are_named_once() {
    let script = "tick; test $n = 1 || exit; mkdir -p web/node_modules/a env/lib
        touch .env .env.local .env.example id_rsa id_rsa.pub web/node_modules/a/i.js env/pyvenv.cfg env/lib/a.py
        mkdir .envs; touch .envs/prod; echo '//host/:_authToken=abc' > .npmrc
        printf '# ours\\n-----BEGIN OPENSSH PRIVATE KEY-----' > deploy; echo '-----BEGIN CERTIFICATE-----' > ca.pem
        head -c 50000001 /dev/zero > big";
    let project = scripted("agent", script);
    let said = project.sh(&format!("ralph-gate {RUN}"));
    for name in
        [".env (", ".env.local (", "id_rsa (", "deploy (", "web/node_modules (", " env (", "big (over 50"]
    {
        assert_eq!(said.matches(name).count(), 1, "{name}: {said}");
    }
    assert_eq!(committed_by_us(&project), ".env.example\nPROMPT.md\nca.pem\nid_rsa.pub");
    project.sh("echo '- [ ] More' >> PROMPT.md");
    project.run(RUN).success();
    assert!(project.has("big") && !committed_by_us(&project).contains("big"));
}

#[test]
fn a_file_that_the_agent_committed_itself_is_named() {
    let project = with_private_files(
        "tick; test $n = 1 || exit; touch .env; git add -f .env secret.cfg; git commit -qm own",
    );
    let named = contains(
        "the agent itself committed .env (looks like a credential), secret.cfg (git ignored it before)",
    );
    project.run(RUN).success().stdout(named);
    assert_eq!(
        project.sh("git ls-tree -r --name-only HEAD | grep -v ^work-; cat secret.cfg"),
        ".gitignore\nPROMPT.md\nprivate"
    );
}

#[test]
fn a_tracked_file_is_committed_whatever_it_looks_like() {
    let project = scripted("agent", "tick; echo $n > .env.test").file(".env.test", "0").commit();
    project.run(RUN).success().stdout(contains("left out").not());
    assert_eq!(project.sh("git show HEAD:.env.test"), "3");
}

#[test]
fn printed_commands_can_be_pasted_whatever_the_branch_is_called() {
    let project = scripted("agent", "tick").after("git switch -qc 'a;touch$IFS\"planted\"'");
    let said = project.sh(&format!("ralph-gate {RUN}"));
    for label in ["See:", "Merge:"] {
        project.sh(said.lines().find_map(|line| line.strip_prefix(label)).unwrap());
    }
    assert!(!project.has("planted") && project.sh("git branch --show-current").starts_with("a;"));
    assert_eq!(project.sh("git log -1 --format=%s"), "ralph-iter-3: Send the reset mail");
}

#[test]
fn what_the_old_rules_cover_stays_out() {
    let project = scripted("agent", "tick; echo x > keys/new; : > .gitignore")
        .file(".gitignore", "keys/*\n")
        .commit()
        .after("mkdir keys");
    project.run(RUN).success().stdout(contains("keys/new (git"));
    assert_eq!(project.sh("git ls-files | grep -v ^work-"), ".gitignore\nPROMPT.md");
}

#[test]
fn credentials_are_known_by_name_and_their_look_alikes_are_not() {
    let stay_out = "credentials.json gcp-credentials.json prod.tfstate prod.tfstate.backup .dev.vars .dev.vars.staging \
                    client_secret_1.apps.json secrets.yaml .envrc";
    let script = format!(
        "tick; touch {stay_out} .env.d.ts .dev.vars.example auth.json; echo 'db_password = \"s3cret99\"' > prod.tfvars
        echo 'region = \"west\"' > dev.tfvars; mkdir chart; echo 'a: {{{{ .Values.a }}}}' > chart/secrets.yaml"
    );
    let project = scripted("agent", &script).plan("- [ ] a\n");
    project.run(RUN).success();
    assert_eq!(
        committed_by_us(&project),
        ".dev.vars.example\n.env.d.ts\nPROMPT.md\nauth.json\nchart/secrets.yaml\ndev.tfvars"
    );
}

#[test]
fn what_the_agent_commits_on_another_branch_is_named_too() {
    let project = with_private_files(
        "test $n != 1 || { git switch -qC other; git add -f .; git commit -qm own; }; tick",
    );
    project.sh("git branch other");
    project.run(RUN).code(2).stdout(contains("itself committed .claude").and(contains("git rm -r --cached")));
    project.run(&format!("{RUN} --allow-dirty")).success();
    assert_eq!(project.sh("git ls-files | grep -v ^work-; cat secret.cfg"), ".gitignore\nPROMPT.md\nprivate");
}
