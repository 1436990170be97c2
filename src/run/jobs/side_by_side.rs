//! Handing out tasks and landing them, until no job is at work.

use std::sync::atomic::Ordering;
use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;

use super::land::{take_back, take_back_unfinished};
use super::pool::{FinishedJob, JobPool};
use super::queue::Tip;
use super::start::hand_out;
use super::watch::{meanwhile, show};
use crate::gate::{Evidence, JobTry, Jobs, Verdict, Work};
use crate::run::agent_run::AgentRun;
use crate::run::ask::{self, Answer};
use crate::run::call::POLL;
use crate::run::checkpoint::{checkpoint, checkpoint_with, enter_branch};
use crate::run::ending::RunEnding;
use crate::run::event::Event;
use crate::run::orders::{Order, Rest};
use crate::run::rest;
use crate::run::runner::{Runner, ensure_not_interrupted};
use crate::run::state::Judged;
use crate::state::Outcome;
use crate::sys::signals;

/// Why no task starts, while the jobs that are at work go on.
enum Hold {
    Resting(Rest, Instant),
    Ending(Box<Answer>),
}

/// Hands out tasks and lands them until no job is at work. Returns the gate's last answer.
pub fn work_side_by_side(runner: &mut Runner, pool: &mut JobPool, verdict: &Verdict) -> Result<Answer> {
    runner.agent.ensure_installed()?;
    enter_branch(runner, verdict)?;
    pool.show_branch(runner.repository()?);
    hand_out(runner, pool)?;
    if !pool.is_busy() {
        let known = runner.evidence.clone();
        return ask_with_jobs(runner, pool, None, None, Some(&known));
    }
    let mut hold = None;
    loop {
        let answer = next_answer(runner, pool, &mut hold)?;
        pool.show_branch(runner.repository()?);
        if !pool.is_busy() {
            return Ok(last_word(answer, hold));
        }
        match answer.order {
            Order::EndWith(RunEnding::Cleared) => return Ok(answer),
            _ if hold.is_some() => {}
            Order::Start(_) => hand_out(runner, pool)?,
            Order::Rest(why, length) => {
                let until = Timestamp::now().checked_add(length).ok();
                runner.send(Event::Waiting { reason: &rest::reason_for(&why), until });
                hold = Some(Hold::Resting(why, Instant::now() + length));
            }
            Order::End | Order::EndWith(_) => hold = Some(Hold::Ending(Box::new(answer))),
            Order::AwaitResume | Order::StayUp(_) => {}
        }
    }
}

/// Waits for an agent, for the end of a rest or for a control, and asks the gate.
fn next_answer(runner: &mut Runner, pool: &mut JobPool, hold: &mut Option<Hold>) -> Result<Answer> {
    let rest_ends = if let Some(Hold::Resting(_, until)) = hold { Some(*until) } else { None };
    let returned = wait_for_an_agent(runner, pool, rest_ends)?;
    if rest_ends.is_some_and(|until| until <= Instant::now()) {
        *hold = None;
    }
    let Some(returned) = returned else {
        // The person may have used a pause to edit the files.
        let answer = ask_with_jobs(runner, pool, None, None, None)?;
        checkpoint(runner, "work between iterations")?;
        return Ok(answer);
    };
    let back = take_back(runner, pool, returned)?;
    // The agents that were at work have all met the same trouble, which counts once.
    let after = if back.run.failure.is_some() && hold.is_some() { None } else { Some(&back.run) };
    let answer = ask_with_jobs(runner, pool, after, back.tried, Some(&back.evidence))?;
    let unknown = Work::default();
    let work = answer.verdict.as_ref().and_then(Verdict::facts).map_or(&unknown, |facts| &facts.work);
    let doing = if back.has_landed { "work on" } else { "notes on" };
    let mut message = runner.ticked.after_try(&back.task, doing, &runner.state.pins.plan.tasks, work);
    message.paragraphs.extend(back.messages);
    checkpoint_with(runner, message)?;
    Ok(answer)
}

/// `None` if the time `until` comes first, or someone pauses, resumes or clears the loop.
fn wait_for_an_agent(
    runner: &mut Runner,
    pool: &mut JobPool,
    until: Option<Instant>,
) -> Result<Option<FinishedJob>> {
    let mut revision = None;
    loop {
        ensure_not_interrupted()?;
        show(runner, pool, "");
        if let Ok(returned) = pool.receiver.recv_timeout(POLL) {
            if signals::interrupted() {
                take_back_unfinished(runner, pool, &returned)?;
                continue;
            }
            return Ok(Some(returned));
        }
        let earlier = revision.replace(runner.gate.store.revision());
        if until.is_some_and(|until| until <= Instant::now())
            || (earlier != revision && runner.was_controlled()?)
        {
            return Ok(None);
        }
    }
}

/// Ends the agents that are still at work, and counts what they have spent.
pub fn dismiss(runner: &mut Runner, pool: &mut JobPool) -> Result<()> {
    pool.must_end.store(true, Ordering::Relaxed);
    let all: Vec<_> = pool.receiver.iter().take(pool.at_work.len()).collect();
    let mut outcome = Ok(());
    for returned in all {
        outcome = outcome.and(take_back_unfinished(runner, pool, &returned));
    }
    outcome
}

/// What holds once the last job is through.
fn last_word(answer: Answer, hold: Option<Hold>) -> Answer {
    let outcome = answer.verdict.as_ref().map(Verdict::outcome);
    match (hold, &answer.order) {
        (Some(Hold::Ending(held)), _) if !matches!(outcome, Some(Outcome::Complete | Outcome::Review)) => {
            *held
        }
        (Some(Hold::Resting(why, until)), Order::Start(_)) => {
            Answer { order: Order::Rest(why, until.saturating_duration_since(Instant::now())), ..answer }
        }
        _ => answer,
    }
}

/// Asks as a run without jobs does, and meanwhile goes on showing the agents.
/// `known` is what has been found out about the same files already.
pub fn ask_with_jobs(
    runner: &mut Runner,
    pool: &mut JobPool,
    after: Option<&AgentRun>,
    job_try: Option<JobTry>,
    known: Option<&Evidence>,
) -> Result<Answer> {
    let jobs = if pool.is_busy() { Jobs::AtWork } else { Jobs::Idle };
    let inquiry = ask::prepare(runner, jobs, job_try)?;
    let asked = meanwhile(runner, pool, ask::CHECKING, || inquiry.put(after, known))?;
    if let Some(Judged { verdict, plan_file, .. }) = &asked.judged
        && let Some(facts) = verdict.facts()
    {
        let tip =
            Tip { work: facts.work.clone(), plan: plan_file.plan.clone(), ids: asked.state.pins.plan.ids() };
        pool.see(tip, plan_file.clone());
    }
    Ok(ask::take_in(runner, asked))
}
