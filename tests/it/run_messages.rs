//! What a run's branch, its commits and its progress lines say of the work.

use crate::run::RUN;
use crate::run_jobs::with_jobs;
use crate::support::Project;

#[test]
fn the_branch_is_named_after_a_title_that_says_something() {
    for (top, goal, name) in [
        ("# Checkout flow\n## Tasks\n", "", "checkout-flow"),
        ("Checkout flow\n===\n", "", "checkout-flow"),
        ("---\nname: 'Dark mode'\n---\n# Colours\n", "", "dark-mode"),
        ("---\ntitle: Plan\n# a comment\n---\n# Tasks: Colours\n", "", "colours"),
        ("```sh\n# install it\n```\n## Backend\n", "", "add-login"),
        ("# Goal\nA shop.\n# Rules of the house\n", "", "add-login"),
        ("# Checkout flow\n", "'sell more'", "sell-more"),
    ] {
        let project =
            Project::new().plan(&format!("{top}\n- [ ] Add login\n")).program("agent", "tick").commit();
        project.run(&format!("{RUN} {goal} --check true")).success();
        assert_eq!(project.sh("git branch --show-current | cut -d- -f2-"), name, "{top}");
    }
}

const ALONE_AND_WITH_JOBS: [&str; 2] = ["", "--jobs 2"];
const JUDGE: &str = r#"[judge]
command = '''cat > /dev/null; echo '{"complete": true, "reason": "cart.py has it"}' '''
"#;

/// The messages of the run's checkpoints, the oldest first.
fn log(project: &Project) -> String {
    project.sh("git log --reverse --format=%B --grep=^ralph-iter --branches='ralph/*'")
}

#[test]
fn a_checkpoint_has_the_whole_task_and_its_evidence() {
    let plan = "- [ ] A discount of ten percent applies to every \"order\" above one hundred euros
  - #7: not for \x1b[1mgifts\x07, with API_TOKEN=hunter22 or $(touch planted)
  - done when: the total shows it
- [ ] B ships
  - verify: `test -e B`
";
    let agent =
        "echo work > $t; test $t = B || printf 'def test_ten():\\n    assert ten()\\n' > test_cart.py; claim";
    for flags in ALONE_AND_WITH_JOBS {
        let project = with_jobs(plan, agent).config(JUDGE).commit();
        project.run(&format!("{RUN} {flags}")).success();
        let wanted = "ralph-iter-1: A discount of ten percent applies to every \"order\"…

Done: A discount of ten percent applies to every \"order\" above one hundred euros
  - #7: not for gifts, with API_TOKEN=[masked] or $(touch planted)
  - done when: the total shows it
Evidence: judged
New tests: test_ten
The judge said: cart.py has it

ralph-iter-2: B ships

Done: B ships
Evidence: by its own check
Own check: test -e B";
        assert_eq!(log(&project), wanted, "{flags}");
    }
}

#[test]
fn a_checkpoint_has_each_task_that_it_finishes() {
    let agent = "touch A; sed -i 's/\\[ \\]/[x]/; $a\\  - because: A covers it' PROMPT.md";
    let project = with_jobs("- [x] Old\n- [ ] A\n- [ ] B\n", agent);
    project.run(RUN).success();
    let wanted = "ralph-iter-1: A

Done: A
Evidence: with changes only

Done: B
Evidence: with changes only
The agent said: A covers it";
    assert_eq!(log(&project), wanted);
}

#[test]
fn a_checkpoint_that_finishes_nothing_says_why() {
    let plan = "- [ ] A pays\n  - by card\n";
    for (agent, subject, why) in [
        ("touch half; echo half >> ralph-notes.md", "on A pays", ""),
        (
            "echo 'raise NotImplementedError' > pay.py; claim",
            "work on A pays",
            "\nSent back: its new code says that it is a stub",
        ),
        (
            "sed -i 's/\\[ \\]/[!]/; $a\\  - blocked: no key' PROMPT.md",
            "blocked: A pays",
            "\nBlocked: no key",
        ),
    ] {
        for flags in ALONE_AND_WITH_JOBS {
            let project = with_jobs(plan, agent);
            project.run(&format!("{RUN} {flags} --max-iterations 1")).failure();
            let log = log(&project);
            assert!(
                log.contains(&format!(" {subject}\n\nNot done: A pays\n  - by card{why}")),
                "{flags}: {log}"
            );
        }
    }
}

#[test]
fn a_jobs_commit_keeps_its_agents_messages_from_every_try() {
    let agent = r#"say() { echo $n >> $t; git add $t; git commit -q --cleanup=verbatim -m "$1" -m "$2"; }
        case $t$n in
        A1) say 'Add the table' '# It needs API_TOKEN=hunter22'; say 'Fill it' 'From the list.';;
        A2) echo more >> A;;
        A3) landed B; git commit -qam 'Go on'; git merge -q --no-edit $(git branch --list 'ralph/*'); claim;;
        B1) say 'Ship it' 'By post.'; claim;;
        esac"#;
    let project = with_jobs("- [ ] A [P]\n- [ ] B [P]\n", agent);
    project.run(&format!("{RUN} --jobs 2")).success();
    let body_of = |file: &str| project.sh(&format!("git log --branches='ralph/*' --format=%b -- {file}"));
    let wanted = "Done: A [P]
Evidence: with changes only

The agent committed: Add the table

  # It needs API_TOKEN=[masked]

The agent committed: Fill it

  From the list.

The agent committed: Go on";
    assert_eq!(body_of("A"), wanted);
    assert_eq!(
        body_of("B"),
        "Done: B [P]\nEvidence: with changes only\n\nThe agent committed: Ship it\n\n  By post."
    );
}

/// The lines of a run's output that `is_wanted`.
fn printed(project: &Project, flags: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let output = project.gate(&format!("{RUN} {flags}")).output().unwrap().stdout;
    String::from_utf8_lossy(&output)
        .lines()
        .map(str::trim)
        .filter(|line| is_wanted(line))
        .map(Into::into)
        .collect()
}

#[test]
fn each_task_is_announced_once_with_how_it_was_shown() {
    let plan = "- [x] Old\n- [ ] A discounts\n- [ ] B ships\n  - verify: `test -e B`\n- [ ] C pays\n";
    let agent = "case $t$n in C1) echo 'raise NotImplementedError' > C.py;; C2) echo 'pay()' > C.py;; *) touch $t;; esac; claim";
    for flags in ALONE_AND_WITH_JOBS {
        let project = with_jobs(plan, agent).config(JUDGE).commit();
        let done = |flags: &str| printed(&project, flags, |line| line.starts_with("done:"));
        assert_eq!(done(&format!("{flags} --max-iterations 1")), ["done: A discounts (judged)"], "{flags}");
        assert_eq!(
            done(&format!("{flags} --max-iterations 9")),
            ["done: B ships (by its own check)", "done: C pays (judged)"],
            "{flags}"
        );
    }
}

#[test]
fn a_tick_that_waits_for_the_checks_is_announced_when_it_is_granted() {
    let project =
        with_jobs("verify: `test -e B`\n- [ ] A\n- [ ] B\n", "touch $t; claim").config(JUDGE).commit();
    let lines = printed(&project, "", |line| line.starts_with("done:") || line.starts_with("1 "));
    assert!(lines[0].starts_with("1  continue"), "{lines:?}");
    assert_eq!(lines[1..], ["done: A (judged)", "done: B (judged)"]);
    let wanted = "ralph-iter-1: A

Ticked: A
Evidence: none yet, since the tick waits for the checks or the judge

ralph-iter-2: B

Done: A
Evidence: judged
";
    assert!(log(&project).starts_with(wanted), "{}", log(&project));
}

#[test]
fn the_verdict_is_printed_once_when_work_is_taken_off_the_branch() {
    let plan = "verify: `! test -e broken`\n- [ ] A pays for the order with any of the cards that people have\n- [ ] B\n";
    let project = with_jobs(plan, "case $t in A) echo $n > broken;; B) touch B; claim;; esac");
    let lines = printed(&project, "--tries 1", |line| line.starts_with("1  ") || line.contains("is now on"));
    assert!(lines[0].starts_with("1  continue"), "{lines:?}");
    assert!(lines[1..].iter().all(|line| line.starts_with("note:")) && lines.len() > 1, "{lines:?}");
    assert_eq!(
        project.sh("git log -1 --format=%s --branches='ralph-task/*' --grep=^ralph-task"),
        "ralph-task: A pays for the order with any of the cards that people…"
    );
}

#[test]
fn a_task_that_is_blocked_beside_one_that_is_done_is_named_in_the_body() {
    let agent = r"touch B; sed -i 's/\[ \] A/[!] A\n  - blocked: no key/; s/\[ \] B/[x] B/' PROMPT.md";
    let project = with_jobs("- [ ] A\n- [ ] B\n", agent);
    project.run(RUN).code(4);
    let wanted = "ralph-iter-1: B\n\nDone: B\nEvidence: with changes only\n\nNot done: A\nBlocked: no key";
    assert_eq!(log(&project), wanted);
}
