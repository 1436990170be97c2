//! `plan GOAL`: an agent drafts the plan, for the person to read.

use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Result, bail};

use super::archive::{Archived, archive};
use super::prompt;
use crate::agents::{Agent, AgentRole, AgentSession, SandboxWish};
use crate::gate::Gate;
use crate::plan::{Document, Format, Mark, PlanFile, STARTER, WantedPlan};
use crate::project::PROMPT;
use crate::project::config::RunSettings;
use crate::project::tree::Tree;
use crate::state::Loop;
use crate::sys::process::Ending;
use crate::sys::{files, signals};
use crate::text::one_line;

const TIMEOUT: Duration = Duration::from_secs(30 * 60);

pub struct Draft {
    pub file: PlanFile,
    /// What to beware of.
    pub warnings: Vec<String>,
    /// The finished plan that was in its place.
    pub archived: Option<Archived>,
}

/// None of the draft's commands is run.
pub fn draft(
    gate: &Gate,
    goal: &str,
    named: Option<&str>,
    flags: RunSettings,
    announce: impl Fn(&str),
) -> Result<Draft> {
    let root = &gate.root;
    let config = root.config()?;
    let name = named
        .map(str::to_owned)
        .or(config.plan)
        .or_else(|| root.prompt_name())
        .unwrap_or_else(|| PROMPT.into());
    let run = flags.over(config.run);
    let agent = Agent::new(run.agent, run.agent_command.as_deref(), run.model.as_deref(), &run.args);
    let wish = if run.sandbox.0 { SandboxWish::Always } else { SandboxWish::Off };
    let agent = agent.confined(wish, root, gate.store.folder());
    let is_taken =
        root.read_plan(&name)?.is_some_and(|bytes| bytes != STARTER.as_bytes() && !bytes.is_empty());
    // From here on Ctrl-C must not end us before the old plan is back.
    signals::catch();
    let archived = if is_taken { Some(archive(gate, &name)?) } else { None };
    let drafted = agent.ensure_installed().and_then(|()| {
        announce(&agent.to_string());
        have_written(gate, &agent, goal, &name)
    });
    match (&archived, &drafted) {
        (Some(archived), Ok(_)) => archived.write(root)?,
        (Some(archived), Err(_)) => archived.move_back(root)?,
        (None, _) => {}
    }
    let (file, mut warnings) = drafted?;
    if let Ok((Loop { goal: Some(goal), .. }, _)) = gate.store.load() {
        warnings.push(format!(
            "the loop for \"{}\" is unfinished, and its checks and limits would go on; `ralph-gate clear` ends it",
            one_line(&goal, 80)
        ));
    }
    Ok(Draft { file, warnings, archived })
}

fn have_written(gate: &Gate, agent: &Agent, goal: &str, name: &str) -> Result<(PlanFile, Vec<String>)> {
    let root = &gate.root;
    let path = root.path.join(name);
    let existing = root.read_plan(name)?;
    if let Some(folder) = path.parent() {
        fs_err::create_dir_all(folder)?;
    }
    let scan = || Tree::scan(root, Duration::from_secs(20));
    let before = scan();
    let log = gate.store.log_path("plan");
    let see =
        log.as_ref().map(|log| format!("\nhint: its output is in {}", log.display())).unwrap_or_default();
    let session = AgentSession { agent, role: AgentRole::Drafter, root, limit: TIMEOUT, log };
    let (ending, report) = session.run(&prompt::draft(goal, name), |_| ControlFlow::Continue(()));
    if ending == Ending::Cancelled {
        bail!("interrupted");
    }
    let printed = Document::read(report.answer.clone().into_bytes(), Format::of(name), None);
    // An agent that may not write files prints the plan instead.
    if root.read_plan(name)? == existing && printed.is_ok_and(|printed| !printed.plan.tasks.is_empty()) {
        files::replace(&path, report.answer.as_bytes())?;
    }
    let file = PlanFile::load(root, WantedPlan { named: Some(name), ..WantedPlan::default() })?;
    let cause = report.failure.map(|failure| failure.message().to_owned()).or(report.remark);
    if file.plan.tasks.is_empty() {
        bail!(
            "the agent wrote no tasks to {name}{}{see}",
            cause.map(|cause| format!(": {cause}")).unwrap_or_default()
        );
    }
    let mut warnings = file.warnings();
    warnings.extend(cause.map(|cause| format!("the agent did not end well: {cause}")));
    let ticked = file.plan.tasks.iter().filter(|task| task.mark == Mark::Claimed);
    warnings.extend(ticked.take(5).map(|task| format!("{name}:{}: this task is already ticked", task.line)));
    let after = scan();
    let others = before.written_in(&after).filter(|other| other.path != file.name);
    warnings.extend(others.take(5).map(|other| format!("the agent also wrote {}", other.path)));
    Ok((file, warnings))
}
