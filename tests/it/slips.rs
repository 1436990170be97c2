//! A slip of the agent's goes back to the agent, and ends no night.

use assert_cmd::assert::OutputAssertExt;
use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;

use crate::run::{RUN, scripted};
use crate::run_jobs::{TWO, calls, with_jobs};
use crate::run_worktree::{assert_no_worktree, on_branch};
use crate::support::{Project, eventually};

const PRD: &str = "{\"userStories\": [\n{\"title\": \"A\", \"passes\": false},\n{\"title\": \"B\", \"passes\": false}\n]}\n";
const STRAY_COMMA: &str = "sed -i '2s/,$/,,/' prd.json";
const NO_STRAY_COMMA: &str = "sed -i 's/,,/,/' prd.json";
const DO_NEXT: &str = "echo work >> work; sed -i '0,/false/s//true/' prd.json";

fn with_prd(project: Project) -> Project {
    project.plan("Work through prd.json.\n").file("prd.json", PRD).commit()
}

#[test]
fn the_hook_sends_a_broken_plan_back_with_its_line() {
    let project = with_prd(Project::new());
    project.go().sh(&format!("{DO_NEXT}; {STRAY_COMMA}"));
    project.stop().blocks_with("prd.json can no longer be read").says("line 2");
    project.run("status").success().stdout(contains("line 2"));
    project.run("verify").code(1);

    project.sh(NO_STRAY_COMMA);
    project.stop_again().blocks_with("1 of 2 tasks open").omits("line 2");
    project.sh(DO_NEXT);
    project.stop_again().is("complete");
    assert_eq!(project.status()["checks"].to_string(), "[]");
}

#[test]
fn whatever_makes_the_plan_or_the_config_unreadable_is_a_failure_within_the_limits() {
    for (slip, text) in [
        (STRAY_COMMA, "line 2"),
        ("head -c 30 prd.json > cut; mv cut prd.json", "prd.json"),
        ("rm prd.json; mkdir prd.json", "prd.json"),
        ("printf '\\n[[check\\n' >> ralph-gate.toml", "ralph-gate.toml:3"),
        ("echo 'idel = 2' >> ralph-gate.toml", "ralph-gate.toml:2"),
    ] {
        let project = with_prd(Project::new().config("write_back = true\n"));
        project.go().sh(slip);
        project.stop().blocks_with(text);
        project.stop_again().is("continue");
        project.stop_again().is("stalled").tells(text);
    }
}

#[test]
fn a_plan_that_the_person_has_broken_is_an_error() {
    let project = with_prd(Project::new()).after(STRAY_COMMA);
    project.stop().is("error").tells("line 2");
}

#[test]
fn a_task_that_went_while_the_plan_was_broken_is_still_owed() {
    let project = with_prd(Project::new());
    project.go().sh(&format!("{DO_NEXT}; sed -i 3d prd.json; sed -i '2s/,$/,,/' prd.json"));
    project.stop_for_good().is("stalled");
    project.sh("sed -i 's/,,//' prd.json");
    project.go().stop_for_good().is("review").says("B");
}

#[test]
fn run_gives_a_broken_plan_to_the_next_agent() {
    let script =
        format!("case $n in 1) {DO_NEXT}; {STRAY_COMMA};; 2) {NO_STRAY_COMMA};; *) {DO_NEXT};; esac");
    for flags in ["", "--worktree"] {
        let project = with_prd(scripted("agent", &script));
        project.run(&format!("{RUN} {flags}")).success().stdout(contains("complete: 2 tasks done"));
        assert!(project.read("../prompt.2").contains("line 2"));
        assert_eq!(project.lines("../calls"), 3);
    }
    let project = with_prd(scripted("agent", &script));
    project.run(&format!("{RUN} --max-iterations 1")).code(6).stdout(contains("line 2"));
    project.run(&format!("{RUN} --max-iterations 5")).success();
}

#[test]
fn a_job_is_told_that_it_has_broken_its_copy_of_the_plan() {
    let agent = format!("touch $t; {DO_NEXT}; test $t$n != A1 || {STRAY_COMMA}");
    let project = with_prd(with_jobs("", &agent));
    project
        .run(crate::run_jobs::RUN)
        .success()
        .stdout(contains("complete").and(contains("The plan check failed")));
    assert!(project.read("../home/prompt.A.2").contains("line 2"));
}

#[test]
fn a_block_that_follows_a_question_says_that_it_is_no_answer() {
    const NO_ANSWER: &str = "not the person's answer";
    let said = |words: &str| json!({"last_assistant_message": words});
    for (prompt, work) in [
        ("Work through the plan", "true"),
        ("Work through the plan", "tick; sed -i /logout/d PROMPT.md"),
        ("Tidy the database", "touch migration"),
    ] {
        let project = Project::new().plan("- [ ] Add login\n- [ ] Add logout\n").commit();
        project.prompt(prompt).sh(work);
        project.stop_with(said("May I drop the table? It has three rows.")).blocks_with(NO_ANSWER);
    }
    let project = Project::new().plan("- [ ] Add login\n").commit();
    project.go().stop_with(said("I have dropped nothing.")).is("continue").omits(NO_ANSWER);
}

#[test]
fn a_new_branch_of_the_agents_that_continues_ours_is_followed() {
    for (flags, makes_it) in [
        ("", "git switch -qc feature"),
        ("", "git branch -m feature"),
        ("--no-branch", "git checkout -qb feature"),
        ("--worktree", "git switch -qc feature; echo own > own; git add own; git commit -qm own"),
    ] {
        let project = scripted("agent", &format!("if test $n = 2; then {makes_it}; fi; tick"));
        let said = contains("the agent has made the branch feature").and(contains("git merge feature"));
        project.run(&format!("{RUN} {flags}")).success().stdout(said);
        assert_eq!(project.sh("git show feature:PROMPT.md | grep -c x]"), "3", "{makes_it}");
        assert_eq!(project.status()["loop"]["branch"], "feature");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn the_agents_branch_is_followed_after_a_kill_too() {
    let project =
        scripted("agent", "tick; if test $n = 2; then git switch -qc feature; kill -9 $(cat ../gate); fi");
    project
        .command("sh")
        .args(["-c", &format!("echo $$ > ../gate; exec ralph-gate {RUN}")])
        .assert()
        .interrupted();
    project.run(RUN).success().stdout(contains("git merge feature"));
    assert_eq!(project.sh("git show feature:PROMPT.md | grep -c x]"), "3");
}

#[test]
fn a_branch_that_is_the_persons_or_lacks_our_work_is_not_followed() {
    for (flags, switch) in [
        ("", "git switch -qc feature main"),
        ("", "git switch -qC mine"),
        ("--worktree", "git switch -qC mine"),
    ] {
        let project =
            scripted("agent", &format!("if test $n = 2; then {switch}; fi; tick")).after("git branch mine");
        project.run(&format!("{RUN} {flags}")).code(2).stdout(contains("HEAD is no longer on ralph/"));
    }
}

#[test]
fn a_stale_lock_in_a_copy_costs_nothing() {
    for flags in ["--jobs 2", "--worktree"] {
        let agent = "touch $t; claim; touch .git/index.lock .git/HEAD.lock";
        let project = with_jobs(TWO, agent);
        project.run(&format!("{RUN} {flags}")).success();
        assert_eq!(calls(&project), "AB");
        assert_no_worktree(&project);
    }
}

#[test]
fn a_folder_in_the_place_of_a_jobs_plan_or_notes_does_not_land() {
    for name in ["PROMPT.md", "ralph-notes.md"] {
        let agent = format!(
            "echo $n > $t; claim; test $t$n != A1 || {{ rm -f {name}; mkdir {name}; touch {name}/file; }}"
        );
        with_jobs(TWO, &agent).run(crate::run_jobs::RUN).success();
    }
}

#[test]
fn a_job_that_wrecks_its_copy_loses_that_try_only() {
    for wreck in
        ["rm -rf .git", "echo junk > .git/index", "echo [ > .git/config", "cd ..; rm -rf \"$OLDPWD\""]
    {
        let project = with_jobs(TWO, &format!("echo $n > $t; claim; if test $t$n = A1; then {wreck}; fi"));
        let ran = project.run(crate::run_jobs::RUN).success();
        assert_eq!((calls(&project).as_str(), on_branch(&project, "A").as_str()), ("AAB", "2"), "{wreck}");
        if !wreck.starts_with("cd") {
            ran.stdout(contains("Note: git could not save a job's work, so its files stay in"));
            assert_eq!(project.sh("cat ../*.ralph-gate-job-1/A"), "1");
        }
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn what_a_killed_run_has_left_in_a_copy_does_not_stop_the_next() {
    for trouble in ["touch .git/index.lock", "echo junk > .git/index"] {
        let project = with_jobs(
            TWO,
            &format!("touch $t; if test $t$n = A1; then {trouble}; kill -9 $(cat ~/gate); fi; claim"),
        );
        let run = crate::run_jobs::RUN;
        project
            .command("sh")
            .args(["-c", &format!("echo $$ > ~/gate; exec ralph-gate {run}")])
            .assert()
            .interrupted();
        // A git command that it had started runs to its end.
        eventually("the next run", || !project.gate(run).output().unwrap().stdout.is_empty());
        assert_eq!(project.status()["loop"]["outcome"], "complete");
    }
}
