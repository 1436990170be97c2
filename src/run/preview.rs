//! What a run would do, before anything is saved or started.

use anyhow::{Result, anyhow, bail};

use super::event::{Event, Terms};
use super::options::RunOptions;
use super::prompt::{self, prompt_file};
use super::repository::EarlierWork;
use super::state;
use super::task_end::one_task;
use crate::agents::{Agent, SandboxWish};
use crate::gate::{Decision, Facts, Gate, NothingToJudge, Snapshot, Verdict};
use crate::judge::DefaultJudge;
use crate::project;
use crate::project::config::RunSettings;
use crate::text::quoted;

pub(super) fn dry_run(gate: &Gate, options: RunOptions, emit: &mut dyn FnMut(Event)) -> Result<()> {
    let gate = &with_default_judge(gate, &options.run);
    let preview = preview(gate, options.goal.as_deref())?;
    let run = with_config(options.run, &preview);
    let agent = agent_for(gate, &run, &preview)?;
    emit(Event::Started(Terms::of(&preview, &agent)));
    // What the agent would be told, as far as that is known without running a check.
    let facts = Facts::at_first_sight(preview.work.clone(), preview.state.limits());
    let reason = Verdict::Decided(Decision::Continue, Box::new(facts)).reason();
    let file = prompt_file(gate, &preview.state)?;
    let work = &preview.work;
    let text = match work.next_task() {
        Some(task) if run.jobs() > 1 => {
            prompt::task(file, &work.plan, &one_task(work, task, None), &EarlierWork::None)
        }
        _ => prompt::work(file, work, &reason, &EarlierWork::None, "", &[]),
    };
    emit(Event::Prompt { text });
    Ok(())
}

/// `gate`, with the run's own client as its default judge. Any other command is no judge.
pub(super) fn with_default_judge(gate: &Gate, flags: &RunSettings) -> Gate {
    let config = gate.config_that_counts();
    let run = flags.clone().over(config.run);
    let mut gate = gate.at(gate.root.clone());
    if run.agent_command.is_none() {
        gate.default_judge =
            DefaultJudge::Client(Agent::small(run.agent.unwrap_or_default(), run.model.as_deref()));
    }
    gate
}

/// The loop that `run` would drive, with nothing saved.
pub(super) fn preview(gate: &Gate, goal: Option<&str>) -> Result<Snapshot> {
    let snapshot = match state::preview(gate, goal) {
        Ok(snapshot) => snapshot,
        Err(error) => {
            return Err(match (gate.status().ok().and_then(|status| status.nothing_to_judge), goal) {
                (Some(NothingToJudge::NoPlan { .. } | NothingToJudge::StarterPlan { .. }), Some(goal)) => {
                    needs_a_check(gate, goal)
                }
                (Some(NothingToJudge::NoPlan { .. }), None) => {
                    anyhow!("{error:#}\nOr, with no file: {}", line_to_type(gate, "YOUR GOAL"))
                }
                _ => error,
            });
        }
    };
    // The ticks of an earlier plan say nothing of a new goal.
    let is_measured = snapshot.state.number > 0
        || snapshot.work.counts().open > 0
        || !snapshot.state.checks().is_empty()
        || snapshot.judge.is_some();
    match goal {
        Some(goal) if !is_measured => Err(needs_a_check(gate, goal)),
        _ => Ok(snapshot),
    }
}

fn needs_a_check(gate: &Gate, goal: &str) -> anyhow::Error {
    anyhow!(
        "there is no check and no open task, so nothing could show that the goal is reached\nhint: {}",
        line_to_type(gate, goal)
    )
}

fn line_to_type(gate: &Gate, goal: &str) -> String {
    let check = project::usual_check(&gate.root).unwrap_or_else(|| "YOUR TEST COMMAND".into());
    format!("ralph-gate run {} --check {}", quoted(goal), quoted(&check))
}

/// The config is the pinned one, which the agent cannot change.
pub(super) fn with_config(flags: RunSettings, preview: &Snapshot) -> RunSettings {
    flags.over(preview.state.pins.config.pinned.run.clone())
}

pub(super) fn agent_for(gate: &Gate, run: &RunSettings, preview: &Snapshot) -> Result<Agent> {
    let agent = Agent::new(run.agent, run.agent_command.as_deref(), run.model.as_deref(), &run.args);
    let limits = preview.state.limits();
    let unreported = if limits.tokens.is_some() && !agent.reports_tokens() {
        "tokens"
    } else if limits.cost.is_some() && !agent.reports_cost() {
        "cost"
    } else {
        let wish = if run.sandbox.0 { SandboxWish::WhereItWorks } else { SandboxWish::Off };
        return Ok(agent.confined(wish, &gate.root, gate.store.folder()));
    };
    bail!(
        "there is a {unreported} limit, but `{agent}` does not report its {unreported}\nhint: take that limit out, and limit the iterations or the time"
    )
}
