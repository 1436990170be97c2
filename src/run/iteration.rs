//! One iteration of an agent that works alone.

use std::ops::ControlFlow;
use std::time::Instant;

use anyhow::{Context, Result};

use super::agent_run::{AgentRun, CallKind};
use super::ask::{self, Answer};
use super::assignment::Assignment;
use super::call::{AgentCall, Brief, worker};
use super::checkpoint::{checkpoint_with, enter_branch};
use super::event::Event;
use super::jobs::{self, JobPool};
use super::message::Message;
use super::orders::Order;
use super::progress::Progress;
use super::repository::EarlierWork;
use super::runner::{Runner, ensure_not_interrupted};
use super::{own_task, prompt, rest};
use crate::gate::{Facts, History, Verdict, Work, quote_agent};
use crate::text::one_line;

/// `before` is the verdict that has asked for it. Returns the gate's answer to the agent's work.
pub fn iterate(
    runner: &mut Runner,
    pool: &mut Option<JobPool>,
    kind: CallKind,
    before: &Verdict,
) -> Result<Answer> {
    let work = &before.facts().context("a bug in ralph-gate: the verdict has no facts")?.work;
    runner.agent.ensure_installed()?;
    enter_branch(runner, before)?;
    runner.assignment = Assignment::alone(work.next_task());
    let given =
        work.next_index().and_then(|index| Some(runner.state.pins.plan.tasks.get(index)?.text.clone()));
    if let Some(repository) = &mut runner.repository {
        repository.before_agent()?;
    }
    let prompt = match kind {
        CallKind::Review => review_prompt(runner, work)?,
        CallKind::Work | CallKind::Task => work_prompt(runner, work, before)?,
    };

    let root = runner.assignment.given_to(&runner.gate.root);
    let call = runner.start_agent(Brief { kind, role: worker(&runner.state), root, prompt })?;
    let run = watch(runner, call);
    runner.account_for(&run, false)?;

    let answer = loop {
        ensure_not_interrupted()?;
        let answer = ask_gate(runner, pool, Some(&run))?;
        // After a pause, this agent's work has still to be judged.
        match answer.order {
            Order::AwaitResume => rest::await_resume(runner)?,
            _ => break answer,
        }
    };

    if let Some(facts) = answer.verdict.as_ref().and_then(Verdict::facts) {
        checkpoint_with(runner, message(runner, kind, given.as_deref(), work, &facts.work))?;
        if run.was_a_try() {
            note_setbacks(runner, facts);
        }
    }
    Ok(answer)
}

/// Asks while no agent is at work. A run that has jobs keeps them up to date with the answer.
pub fn ask_gate(runner: &mut Runner, pool: &mut Option<JobPool>, after: Option<&AgentRun>) -> Result<Answer> {
    match pool {
        Some(pool) => jobs::ask_with_jobs(runner, pool, after, None, None),
        None => ask::ask_without_jobs(runner, after),
    }
}

fn work_prompt(runner: &mut Runner, work: &Work, verdict: &Verdict) -> Result<String> {
    let earlier = own_task::before_try(runner, work).unwrap_or_else(|error| {
        runner.note(format!("the task goes on without its earlier work: {error:#}"));
        EarlierWork::None
    });
    let file = prompt::prompt_file(runner.gate, &runner.state)?;
    let recent = runner.repository.as_ref().map(|repository| repository.recent_commits()).unwrap_or_default();
    Ok(prompt::work(file, work, &verdict.reason(), &earlier, &recent, &runner.setbacks))
}

fn review_prompt(runner: &Runner, work: &Work) -> Result<String> {
    let file = prompt::prompt_file(runner.gate, &runner.state)?;
    let base = runner.state.branch.as_ref().and_then(|branch| branch.base.as_deref());
    Ok(prompt::review(file, &work.plan, &runner.gate.changes_since(base.unwrap_or("HEAD"))?))
}

/// Runs the agent, shows what it does and holds it to the limits.
fn watch(runner: &mut Runner, call: AgentCall) -> AgentRun {
    let start = runner.progress();
    let began = Instant::now();
    call.run(|live| {
        let progress = Progress { seconds: start.seconds + began.elapsed().as_secs(), ..start.with(&live) };
        runner.send(Event::Activity { progress, action: &live.action, seconds_left: None });
        if runner.must_end_agents(progress.tokens) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })
}

/// What a checkpoint says of the work between two verdicts. `given` is the agent's task, as it is pinned.
fn message(runner: &Runner, kind: CallKind, given: Option<&str>, before: &Work, after: &Work) -> Message {
    if kind == CallKind::Review {
        return Message::of("review");
    }
    if before.is_plan_broken {
        return Message::of(format!("mend {}", before.plan));
    }
    match given {
        Some(given) => runner.ticked.after_try(given, "work on", &runner.state.pins.plan.tasks, after),
        None => Message::of("work on the checks"),
    }
}

/// For the next prompts.
fn note_setbacks(runner: &mut Runner, facts: &Facts) {
    let work = &facts.work;
    for check in work.failed().take(3) {
        let gist = one_line(&check.excerpt.within(120), 120);
        runner.setback(&format!("`{}` {}: {gist}", one_line(&check.name, 60), check.status));
    }
    if facts.history == History::Changed {
        return;
    }
    runner.setback("no file and no task changed");
    if work.has_goal() && work.counts().open == 0 && work.failed().next().is_none() {
        let words =
            runner.closing_words.as_ref().map(|words| format!("\n{}", quote_agent(&words.to_string())));
        runner.note(format!(
            "the agent changed nothing, and the checks passed before it began{}",
            words.unwrap_or_default()
        ));
    }
}
