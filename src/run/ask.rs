//! Asking the gate what is to be done next.

use anyhow::Result;

use super::aftermath::{look_after_agent, off_branch};
use super::agent_run::AgentRun;
use super::event::Event;
use super::orders::{Order, Steering};
use super::runner::Runner;
use super::setup::failure_text;
use super::state::{self, Judged, SavedAnswer};
use super::worktree::edits;
use crate::gate::{Evidence, Gate, JobTry, Jobs, Verdict};
use crate::sys::awake;

const RETRIES: u32 = 5;
pub const CHECKING: &str = "checking the work";

/// What the gate is asked. Any thread can put it.
pub struct Inquiry {
    gate: Gate,
    steering: Steering,
}

/// The gate's. There is no verdict if a control has taken the loop out of our hands.
pub(super) struct Answer {
    pub verdict: Option<Verdict>,
    pub order: Order,
}

/// `after` is the agent that has worked since the gate was last asked.
pub fn ask_without_jobs(runner: &mut Runner, after: Option<&AgentRun>) -> Result<Answer> {
    let inquiry = prepare(runner, Jobs::Idle, None)?;
    runner.send(Event::Activity { progress: runner.progress(), action: CHECKING, seconds_left: None });
    Ok(take_in(runner, inquiry.put(after, None)?))
}

/// Puts the worktree in order, and gathers what the gate has to know.
pub fn prepare(runner: &mut Runner, jobs: Jobs, job_try: Option<JobTry>) -> Result<Inquiry> {
    awake::hold();
    let gate = runner.gate.at(runner.assignment.given_to(&runner.gate.root));
    look_after_agent(runner)?;
    take_up_edits(runner)?;
    keep_up_setup(runner, &gate)?;
    let steering = Steering {
        agent: runner.agent.to_string(),
        is_step: runner.is_step,
        every: runner.settings.every.map(|every| every.0),
        reviews: runner.settings.review,
        retries: runner.settings.retries.unwrap_or(RETRIES),
        jobs,
        job_try,
        off_branch: off_branch(runner)?,
        checkpoint_fault: runner.checkpoint_fault.clone(),
    };
    Ok(Inquiry { gate, steering })
}

impl Inquiry {
    /// `known` is what has been found out about the same files already.
    pub fn put(&self, after: Option<&AgentRun>, known: Option<&Evidence>) -> Result<SavedAnswer> {
        state::ask(&self.gate, &self.steering, after, known)
    }
}

/// Takes note of what the gate has said, and reports it.
pub fn take_in(runner: &mut Runner, asked: SavedAnswer) -> Answer {
    let SavedAnswer { judged, order, state, notices } = asked;
    let mut done = Vec::new();
    if let Some(Judged { verdict, plan_file, .. }) = &judged
        && let Some(facts) = verdict.facts()
    {
        done = runner.ticked.see(&state, &plan_file.plan, &facts.work, runner.gate.store.folder());
    }
    runner.state = state.into_latest();
    let is_repeat = std::mem::take(&mut runner.has_taken_work_off);
    let mut answer = Answer { verdict: None, order };
    if let Some(Judged { verdict, evidence, .. }) = judged {
        runner.evidence = evidence;
        if let Some(facts) = verdict.facts() {
            runner.counts = facts.work.counts();
        }
        runner.send(Event::Verdict {
            progress: runner.progress(),
            verdict: &verdict,
            done: &done,
            is_repeat,
        });
        answer.verdict = Some(verdict);
    }
    runner.pass_on(&notices);
    answer
}

/// If it fails, so will the checks that need it, and an agent is sent to mend those.
fn keep_up_setup(runner: &mut Runner, gate: &Gate) -> Result<()> {
    let Some(repository) = &mut runner.repository else { return Ok(()) };
    if let Some(failure) = runner.setup.keep_up(gate, repository, "")? {
        runner.note(failure_text(&failure));
        runner.setback(&failure_text(&failure));
    }
    Ok(())
}

fn take_up_edits(runner: &mut Runner) -> Result<()> {
    let Some(checkout) = runner.checkout else { return Ok(()) };
    let now = Some(edits::glance(checkout));
    if now == runner.checkout_as_seen {
        return Ok(());
    }
    let origin = runner.state.branch.as_ref().and_then(|branch| branch.origin.clone());
    let home = origin.or(runner.repository()?.checkout_branch.clone());
    let Some(notes) = edits::take_up(checkout, runner.gate, home.as_deref())? else { return Ok(()) };
    runner.checkout_as_seen = now;
    for note in [notes.taken, notes.refused].concat() {
        runner.announce_twice(note);
    }
    Ok(())
}
