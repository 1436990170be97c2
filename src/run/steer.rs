//! Carrying out the gate's orders, one after the other, until one ends the run.

use anyhow::{Result, bail};

use super::aftermath::look_after_agent;
use super::agent_run::CallKind;
use super::ask::Answer;
use super::checkpoint::checkpoint;
use super::ending::{ReviewTrouble, RunEnding, interruption};
use super::iteration::{ask_gate, iterate};
use super::jobs::{self, JobPool};
use super::orders::Order;
use super::repository::{Repository, TaskBranches};
use super::runner::{Runner, ensure_not_interrupted};
use super::summary::{ClosedWorktree, Summary};
use super::{own_task, rest, state};
use crate::agents::Sandbox;
use crate::gate::Verdict;
use crate::state::Outcome;
use crate::sys::{awake, signals};

/// Drives the loop to an ending.
pub fn drive(mut runner: Runner) -> Summary {
    let first_number = runner.state.number;
    let earlier_outcome = runner.state.last.as_ref().map(|last| last.outcome);
    let mut pool = JobPool::for_run(&runner);
    let verdict = match steer(&mut runner, &mut pool) {
        Ok(verdict) => verdict,
        Err(_) if signals::interrupted() => interruption(runner.counts),
        Err(error) => Verdict::fault(&error),
    };
    if let Some(pool) = &mut pool
        && let Err(error) = jobs::dismiss(&mut runner, pool)
    {
        runner.note(format!("{error:#}"));
    }
    let summary = finish(&mut runner, verdict);

    // Cron would tell of the same ending at every beat.
    let is_repeat = runner.state.number == first_number && earlier_outcome == Some(summary.verdict.outcome());
    if !(runner.is_step && is_repeat) {
        runner.notify(&summary.outcome_name(), &summary.notification());
    }
    awake::release();
    summary
}

fn steer(runner: &mut Runner, pool: &mut Option<JobPool>) -> Result<Verdict> {
    let mut answer = ask_between_iterations(runner, pool)?;
    loop {
        answer = hand_on(runner, pool, answer)?;
        let Answer { verdict, order } = confirm(runner, pool, answer)?;
        answer = match (order, verdict) {
            (Order::End, _) if runner.has_new_edits() && !runner.is_step => {
                ask_between_iterations(runner, pool)?
            }
            (Order::End, Some(verdict)) => return Ok(verdict),
            (Order::EndWith(ending), _) => return Ok(ending.verdict()),
            (Order::Start(kind), Some(verdict)) => match pool {
                Some(pool) if kind == CallKind::Work && pool.has_work(&verdict) => {
                    let answer = jobs::work_side_by_side(runner, pool, &verdict)?;
                    ensure_not_interrupted()?;
                    answer
                }
                _ => iterate(runner, pool, kind, &verdict)?,
            },
            (Order::Rest(why, length), _) => {
                rest::rest(runner, &why, length)?;
                ask_between_iterations(runner, pool)?
            }
            (Order::AwaitResume, _) => {
                rest::await_resume(runner)?;
                ask_between_iterations(runner, pool)?
            }
            (Order::StayUp(stay), Some(verdict)) => {
                if rest::stay_up(runner, &stay, &verdict)?.is_break() {
                    return Ok(verdict);
                }
                // The person may have answered meanwhile.
                runner.change(|state, _| state.pins.plan.renew_tries())?;
                ask_between_iterations(runner, pool)?
            }
            (_, None) => bail!("a bug in ralph-gate: this order needs a verdict"),
        };
    }
}

fn ask_between_iterations(runner: &mut Runner, pool: &mut Option<JobPool>) -> Result<Answer> {
    ensure_not_interrupted()?;
    let answer = ask_gate(runner, pool, None)?;
    if answer.verdict.is_some() {
        checkpoint(runner, "work between iterations")?;
    }
    Ok(answer)
}

/// The next task must not inherit what one that was set aside has broken.
fn hand_on(runner: &mut Runner, pool: &mut Option<JobPool>, answer: Answer) -> Result<Answer> {
    let Some(facts) = answer.verdict.as_ref().and_then(Verdict::facts) else { return Ok(answer) };
    let has_changed = own_task::hand_on(runner, &facts.work).unwrap_or_else(|error| {
        runner.note(format!("the last task's work breaks a check, and stays on the branch: {error:#}"));
        false
    });
    if !has_changed {
        return Ok(answer);
    }
    let again = ask_gate(runner, pool, None)?;
    // A rest or an ending was for the agent that has just worked, and still holds.
    if matches!(answer.order, Order::Start(_)) || again.verdict.is_none() {
        Ok(again)
    } else {
        Ok(Answer { order: answer.order, ..again })
    }
}

/// The checkpoint comes after the verdict, and `complete` is about the branch.
fn confirm(runner: &mut Runner, pool: &mut Option<JobPool>, answer: Answer) -> Result<Answer> {
    let is_done = answer.verdict.as_ref().is_some_and(|verdict| verdict.outcome() == Outcome::Complete);
    if !is_done {
        return Ok(answer);
    }
    let is_told = matches!(
        answer.order,
        Order::EndWith(RunEnding::ReviewUnsettled { trouble: ReviewTrouble::NotCommitted(_), .. })
    );
    if is_told == runner.checkpoint_fault.is_some() { Ok(answer) } else { ask_gate(runner, pool, None) }
}

/// Saves what the last agent left, and lets go of the loop.
fn finish(runner: &mut Runner, verdict: Verdict) -> Summary {
    if let Err(error) = look_after_agent(runner) {
        runner.note(format!("{error:#}"));
    }
    let is_interrupted = matches!(verdict, Verdict::Interrupted(_));
    if runner.state.turn.is_some()
        && let Err(error) = checkpoint(runner, if is_interrupted { "interrupted" } else { "work so far" })
    {
        runner.note(format!("{error:#}"));
    }
    if let Err(error) = let_go(runner, verdict.outcome()) {
        runner.note(format!("{error:#}"));
    }
    let repository = runner.repository.as_ref();
    let branches = TaskBranches::of(runner.state.began);
    let unlanded = repository.map(|repository| repository.unlanded(&branches)).unwrap_or_default();
    Summary {
        verdict,
        closing_words: runner.closing_words.clone(),
        account: runner.gate.status_with_account().ok().map(|(_, account)| account),
        was_sandboxed: *runner.agent.sandbox() == Sandbox::On,
        jobs: runner.settings.jobs(),
        plan: runner.state.pins.plan.file.clone(),
        progress: runner.progress(),
        branch: repository.and_then(|repository| repository.branch.clone()),
        unheld_repositories: repository
            .filter(|repository| repository.branch.is_some())
            .map(Repository::unheld_repositories)
            .unwrap_or_default(),
        unheld_files: repository
            .filter(|repository| repository.branch.is_some())
            .and_then(|repository| repository.not_held().ok())
            .unwrap_or_default()
            .names,
        news: runner.news.clone(),
        last_checkpoint_failed: runner.checkpoint_fault.is_some(),
        worktree: ClosedWorktree { unlanded, ..ClosedWorktree::default() },
    }
}

fn let_go(runner: &mut Runner, outcome: Outcome) -> Result<()> {
    runner.end_turn()?;
    let mut notices = Vec::new();
    runner.change(|state, clock| notices = state::let_go(state, outcome, clock))?;
    runner.pass_on(&notices);
    Ok(())
}
