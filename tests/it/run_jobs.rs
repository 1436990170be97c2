//! `run --jobs`: what starts when, and what lands.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;

use crate::run_worktree::{assert_no_worktree, on_branch};
use crate::support::Project;

pub const RUN: &str = "run --jobs 2 --agent-command agent";
pub const TWO: &str = "- [ ] A [P]\n- [ ] B [P]\n";

/// The agent runs `script` with its task's first word in `$t`, and that task's try in `$n`.
/// `claim` ticks the task, `await FILE` waits for a file in the home folder, and `landed X` for a tick on the branch.
pub fn with_jobs(plan: &str, script: &str) -> Project {
    add_jobs(Project::new(), plan, script)
}

pub fn add_jobs(project: Project, plan: &str, script: &str) -> Project {
    let agent = format!(
        "t=${{RALPH_GATE_TASK%% *}}; echo $t >> ~/calls; n=$(grep -cx \"$t\" ~/calls); cat > ~/prompt.$t.$n\n{script}"
    );
    let until = |test: &str| {
        format!("for i in $(seq 600); do {test} && exit; sleep 0.05; done; echo $1 >> ~/in-vain")
    };
    project
        .plan(plan)
        .program("agent", &agent)
        .program(
            "claim",
            r#"sed -i "s/\[ \] ${RALPH_GATE_TASK%% *}\b/[x] ${RALPH_GATE_TASK%% *}/" PROMPT.md"#,
        )
        .program("await", &until("test -e ~/$1"))
        .program(
            "landed",
            &until(r#"git log --branches='ralph/*' --format=%s | grep -q "^ralph-iter.*: $1""#),
        )
        .commit()
}

pub fn calls(project: &Project) -> String {
    assert_eq!(project.read("../home/in-vain"), "", "an agent waited in vain");
    project.sh("sort ~/calls | tr -d '\\n'")
}

pub fn task_branches(project: &Project) -> String {
    project.sh("git branch --list 'ralph-task/*' --format='%(refname:short)'")
}

#[test]
fn a_diamond_runs_its_middle_side_by_side() {
    let plan = "- [ ] A\n  - verify: `test -e A`\n- [ ] B\n  - after: A\n- [ ] C\n  - after: A\n- [ ] D\n  - after: B, C\n";
    let agent = "touch ~/began.$t; case $t in B) await began.C;; C) await began.B;; esac
        seen=$(ls ? 2>/dev/null | tr -d '\\n'); echo $seen $RALPH_GATE_JOB > $t; echo note-$t >> ralph-notes.md; claim";
    let project =
        with_jobs(plan, agent).config("[[check]]\nrun = 'echo $RALPH_GATE_JOB$RALPH_GATE_TASK >> ~/checks'");
    let ran = project.run(&format!("{RUN} --json")).success();

    assert_eq!(["A", "B", "C"].map(|task| on_branch(&project, task)), ["1", "A 1", "A 2"]);
    assert!(on_branch(&project, "D").starts_with("ABC "));
    assert_eq!(on_branch(&project, "ralph-notes.md").matches("note-").count(), 4);
    assert!(on_branch(&project, "PROMPT.md").starts_with("- [x] A ✅"));
    assert!(project.read("../home/checks").contains("2C\n"));
    assert!(project.read("../home/prompt.C.1").contains("Your task: PROMPT.md:5"));
    assert_eq!(project.read("PROMPT.md"), plan);
    assert_eq!(task_branches(&project), "");
    assert_no_worktree(&project);

    let printed = String::from_utf8_lossy(&ran.get_output().stdout).into_owned();
    let events: Vec<Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let of_c =
        |kind: &str| events.iter().any(|one| one["event"] == kind && one["job"] == 2 && one["task"] == "C");
    assert!(["iteration", "task", "verdict", "checkpoint"].into_iter().all(of_c), "{printed}");
    project.run("report -o -").success().stdout(contains("When each task ran").and(contains("job 2 · ran")));
    project.run("rollback 1").success();
    assert_eq!(on_branch(&project, "PROMPT.md").matches("[x]").count(), 1);
}

#[test]
fn a_task_starts_as_soon_as_it_can() {
    let plan = "- [ ] Slow\n- [ ] A\n- [ ] B\n  - after: A\n";
    let project = with_jobs(plan, "test $t = Slow && landed B; touch $t; claim");
    project.run(RUN).success();
    assert_eq!(calls(&project), "ABSlow");
}

#[test]
fn a_plan_that_declares_nothing_runs_in_order() {
    let project = with_jobs("- [ ] A\n- [ ] B\n", "echo $t$RALPH_GATE_JOB >> f; claim");
    project.run(RUN).success().stdout(contains("they run in order").and(contains("[P]")));
    assert_eq!(on_branch(&project, "f"), "A1\nB1");
}

#[test]
fn a_run_with_one_job_has_the_variables_too() {
    let project = with_jobs("- [ ] A\n- [ ] B\n", "echo $t$RALPH_GATE_JOB >> f; claim");
    project
        .run("run --agent-command agent --check 'echo $RALPH_GATE_JOB$RALPH_GATE_TASK >> ~/checks'")
        .success();
    assert_eq!(project.read("f"), "A1\nB1\n");
    assert_eq!(project.read("../home/checks"), "1A\n1A\n1B\n");
}

#[test]
fn two_tasks_that_pass_alone_and_fail_together() {
    let agent =
        "case $t$n in A1) touch A;; B1) touch B; landed A;; B2) test -e A && mv B mended;; esac; claim";
    for (plan, config) in
        [(TWO, "[[check]]\nrun = 'clash'"), ("- [ ] A [P]\n  - verify: `clash`\n- [ ] B [P]\n", "")]
    {
        let project = with_jobs(plan, agent).config(config);
        let project = project.program("clash", "if test -e A -a -e B; then echo both-are-here; exit 1; fi");
        project.run(RUN).success().stdout(contains("B [P] did not land"));
        assert_eq!(calls(&project), "ABB");
        assert!(project.read("../home/prompt.B.2").contains("both-are-here"));
        assert_eq!(project.sh("git log --branches --format=%s -- B"), "");
        assert_eq!(project.sh("git log --branches --format=%s -- mended"), "ralph-iter-3: B [P]");
    }
}

#[test]
fn a_conflict_goes_back_to_its_task_and_no_marker_lands() {
    let agent = r"echo line-$t >> shared; echo $t$n >> progress.txt; case $t$n in
        B1) touch own; landed A;;
        B2) printf '<<<<<<< a\n=======\n>>>>>>> b\n' > marked; git add -A; git commit -qm mine;;
        B3) rm marked; sed -i '$d' shared;;
        esac; claim";
    let project = with_jobs(TWO, agent).file("shared", "start\n").commit();
    project
        .run(RUN)
        .success()
        .stdout(contains("a conflict in shared").and(contains("conflict markers in marked")));
    assert_eq!(on_branch(&project, "shared"), "start\nline-A\nline-B");
    assert_eq!(on_branch(&project, "progress.txt"), "A1\nB1\nB2\nB3");
    assert_eq!(on_branch(&project, "own"), "");
    assert!(project.read("../home/prompt.B.2").contains("+line-B"));
    assert_eq!(project.sh("git log --branches --format=%s -G'<<<<<<<'"), "");
    assert_eq!(task_branches(&project), "");
}

#[test]
fn what_a_job_does_to_other_tasks_is_dropped() {
    let plan = "- [ ] A [P]\n- [ ] B [P]\n- [ ] C\n- [ ] D\n";
    let agent =
        r"touch $t; claim; test $t = A && sed -i '/ B /d; s/\[ \] C/[x] C/; 1a\  - [x] part' PROMPT.md; true";
    let project = with_jobs(plan, agent);
    project.run(RUN).success().stdout(contains("job 1 has changed tasks that are not its own"));
    assert_eq!(calls(&project), "ABCD");
    assert_eq!(on_branch(&project, "PROMPT.md"), "- [x] A [P]\n  - [x] part\n- [x] B [P]\n- [x] C\n- [x] D");
}

#[test]
fn an_old_failure_holds_back_only_newly_failing_tests() {
    let tests = r#"for t in old new; do test -e broken.$t && r=FAILED || r=ok; echo "test $t ... $r"; done
        f=$(ls broken.* 2>/dev/null | wc -l); test $f = 0 && r=ok || r=FAILED
        echo "test result: $r. $((2 - f)) passed; $f failed; 0 ignored; 0 measured; 0 filtered out"; test $f = 0"#;
    let agent = "case $t$n in A1) touch A;; B1) touch broken.new;; B2) mv broken.new B;; *) rm broken.old;; esac; claim";
    let project = with_jobs(TWO, agent).program("tests", tests).file("broken.old", "").commit();
    project.run(&format!("{RUN} --check tests")).success().stdout(contains("A [P] landed"));
    assert_eq!(calls(&project), "ABB");
    assert_eq!(project.lines("../home/calls"), 4);
}

#[test]
fn the_final_verdict_runs_the_original_tests() {
    let project = with_jobs(TWO, "test $t = A && echo true > check.sh; claim");
    let project = project.file("check.sh", "test -e feature").commit();
    project.run(&format!("{RUN} --check 'sh check.sh'")).code(3).stdout(contains("check.sh"));
}

#[test]
fn ignored_files_come_along_and_setup_runs_where_it_must() {
    let plan = "- [ ] A\n- [ ] B\n  - after: none\n- [ ] C\n  - after: A, B\n  - verify: `test -e data/A -a -e data/B`\n";
    let agent = "cat port data/wanted > $t; test -e data/large && exit; touch data/$t
        case $t in A) echo 2 > package.json;; B) landed A;; esac; claim";
    let project =
        with_jobs(plan, agent).file(".gitignore", "data\n").file(".worktreeinclude", "data/wanted\r\n");
    let project =
        project.file("package.json", "1\n").commit().file("data/wanted", "w").file("data/large", "");
    let project = project.config(
        "[[check]]\nrun = 'test $(cat installed) = $(cat package.json)'
        [run]\nsetup = 'cp package.json installed; echo $RALPH_GATE_JOB > port; echo ${PWD##*gate-} >> ~/setups'",
    );
    project.run(RUN).success();
    assert_eq!([on_branch(&project, "A"), on_branch(&project, "B")], ["1\nw", "2\nw"]);
    assert_eq!(project.sh("sort ~/setups"), "job-1\njob-1\njob-2\njob-2\nrun\nrun");
    assert_eq!(project.sh("git log --branches --format=%s -- port installed data"), "");
    assert_eq!(project.sh("ls ../*-kept/data"), "A\nB\nC");
}

#[test]
fn a_copy_in_which_the_checks_behave_otherwise_is_an_error_before_any_agent() {
    for (flags, cause) in [
        ("--check 'test $RALPH_GATE_JOB = 1'", "fails in the worktree of job 2"),
        ("--check \"ls 'ROOT'\"", "would not test the worktree"),
        ("--setup 'echo no-network; false'", "no-network"),
    ] {
        let project = with_jobs(TWO, "claim");
        let ran =
            project.run(&format!("{RUN} {}", flags.replace("ROOT", project.root.to_str().unwrap()))).code(2);
        let output = ran.get_output();
        assert!(
            String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).contains(cause),
            "{output:?}"
        );
        assert!(!project.has("../home/calls"));
        assert_no_worktree(&project);
    }
}

#[test]
fn a_file_that_conflicts_with_a_folder_takes_nothing_away() {
    for (first, second, wanted) in
        [("echo a > x", "mkdir x; echo b > x/b", "x"), ("mkdir x; echo a > x/b", "echo b > x", "x/b")]
    {
        let project = with_jobs(
            TWO,
            &format!("case $t$n in A1) {first};; B1) {second}; landed A;; B2) touch B;; esac; claim"),
        );
        project.run(RUN).success().stdout(contains("a conflict in x"));
        assert_eq!(on_branch(&project, wanted), "a");
        assert!(project.read("../home/prompt.B.2").contains("+b"));
    }
}

#[test]
fn files_outside_git_land_with_their_task_or_wait_with_it() {
    let plan = "- [ ] A [P]\n  - verify: `test -e node_modules/new/i`\n- [ ] B [P]\n- [ ] C\n- [ ] D\n";
    let agent = r"echo $t >> .env; case $t$n in
        A1) mkdir node_modules/new; touch -d 2020-01-01 node_modules/new/i data/old;;
        B1) touch B; landed A;;
        C1) echo tried > data/c; exit;;
        C2) cp data/c seen;;
        D1) sed -i 's/\[ \] D/[!] D/' PROMPT.md;;
        esac; claim";
    let project = with_jobs(plan, agent).file(".gitignore", "node_modules\ndata\n.env\n").commit();
    let project = project.file("node_modules/lib/i", "").file("data/mine", "");
    project
        .run(RUN)
        .code(4)
        .stdout(contains("two tasks have written .env").and(contains("Files outside git that did not land")));
    assert_eq!(on_branch(&project, "seen"), "tried");
    assert_eq!(project.sh("cat ../*-kept/.env; ls ../*-kept/data"), "B\nC\nC\nc\nold");
    let aside = "cd .git/ralph-gate/worktree/ralph-task/*; cat *-replaced/.env; tail -1 *-d/.env";
    assert_eq!(project.sh(aside), "A\nD");
}

#[test]
fn a_source_file_lands_although_another_task_has_ignored_its_folder() {
    let agent =
        "mkdir data; touch data/$t; case $t in A) echo data/ > .gitignore;; B) landed A;; esac; claim";
    let project = with_jobs(TWO, agent);
    project.run(RUN).success();
    assert_eq!(on_branch(&project, "data/B"), "");
}
