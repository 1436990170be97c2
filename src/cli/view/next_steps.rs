//! What the person may do when a run has ended.

use super::repository;
use crate::run::{InTheWay, Outdated, Summary};
use crate::state::{Branch, Outcome};
use crate::text::{head, quoted, some_of};

/// What the person can do now.
pub(super) fn next_steps(summary: &Summary) -> Vec<String> {
    let mut steps: Vec<_> = summary.news.iter().map(|text| format!("Note: {text}")).collect();
    if !summary.unheld_files.is_empty() {
        steps.push(format!("Made by the agent, and not on the branch: {}", some_of(&summary.unheld_files)));
    }
    steps.extend(summary.worktree.notes());
    if summary.last_checkpoint_failed {
        steps.push(
            "The last checkpoint failed, so the work is in the tree and not on the branch: see `git status`."
                .into(),
        );
        return steps;
    }
    let outcome = summary.verdict.outcome();
    if !summary.unheld_repositories.is_empty() {
        steps.push(repository::unheld(&summary.unheld_repositories));
    }
    if outcome == Outcome::Stalled && summary.was_sandboxed {
        steps.push(
            "Note: if the work needs Docker, your localhost or a write outside the project, run with `--no-sandbox`."
                .into(),
        );
    }
    if outcome == Outcome::Review {
        steps.extend(summary.verdict.next_step(&crate::gate::reader()));
    }
    if matches!(outcome, Outcome::Complete | Outcome::Review) {
        steps.push("Look:    ralph-gate report".into());
    } else if outcome.is_early_ending() {
        let flag = match summary.jobs {
            1 if summary.worktree.was_used => " --worktree".into(),
            1 => String::new(),
            jobs => format!(" --jobs {jobs}"),
        };
        let first = match outcome {
            Outcome::Blocked => "answer beneath the task, with its box open; then ",
            Outcome::Stalled => "make the task clearer or mend its check; then ",
            _ => "",
        };
        steps.push("Look:    ralph-gate report, or ralph-gate log".into());
        steps.push(format!(
            "Go on:   {first}`ralph-gate run{flag}` carries on. Give it the same flags again."
        ));
    }
    let Some(Branch { name, origin, base }) = &summary.branch else { return steps };
    match origin.as_deref().or(base.as_deref().map(|base| head(base, 12))) {
        Some(from) => steps.push(format!("See:     git log -p {}", quoted(&format!("{from}..{name}")))),
        None => steps.push(format!("See:     git log -p {}", quoted(name))),
    }
    if let Some(origin) = origin
        && matches!(outcome, Outcome::Complete | Outcome::Review)
    {
        // Git writes over an ignored file without a word, so the line stops while one is there.
        let at_risk = summary.worktree.lost_by_merging.iter();
        let mut commands: Vec<_> =
            at_risk.map(|file| format!("test ! -e {}", quoted(&file.to_string_lossy()))).collect();
        commands.push(format!("git switch {}", quoted(origin)));
        commands.extend(summary.worktree.outdated.iter().flat_map(|outdated| take_from(name, outdated)));
        commands.extend(summary.worktree.in_the_way.iter().flat_map(make_way));
        commands.push(format!("git merge {}", quoted(name)));
        if summary.worktree.in_the_way.as_ref().is_some_and(|in_the_way| in_the_way.same_in.is_some()) {
            steps.push(
                "The branch has your plan, so the next line drops your copy. It stops if you have edited that since."
                    .into(),
            );
        }
        steps.push(format!("Merge:   {}", commands.join(" && ")));
    }
    steps
}

/// The branch has later versions, which git would refuse to write over these. No edit is ever put aside or dropped.
fn make_way(in_the_way: &InTheWay) -> Vec<String> {
    let files = as_arguments(&in_the_way.files);
    let add = format!("git add -- {files}");
    match &in_the_way.same_in {
        // The line may be run long after it was printed, so it looks again.
        Some(commit) => vec![
            add,
            format!("git diff --cached --exit-code {commit:.12} -- {files}"),
            format!("git restore -SW -- {files}"),
        ],
        None => vec![
            add,
            format!("git commit -m \"Edit the plan\" -- {files}"),
            format!("git merge --no-edit -X ours {:.12}", in_the_way.first_commit),
        ],
    }
}

/// The `branch` has these with the person's edits and with its ticks.
fn take_from(branch: &str, outdated: &Outdated) -> Vec<String> {
    let files = as_arguments(&outdated.files);
    vec![
        format!("git diff --exit-code {:.12} -- {files}", outdated.commit),
        format!("git restore -s {} -- {files}", quoted(branch)),
        format!("git commit -m \"Take the plan from the run\" -- {files}"),
    ]
}

fn as_arguments(files: &[String]) -> String {
    files.iter().map(|file| quoted(file)).collect::<Vec<_>>().join(" ")
}
