//! `plan GOAL`: an agent drafts the plan, for the person to read.

use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Result, bail};

use super::prompt;
use crate::agent::{Agent, Role, Session};
use crate::config::Run;
use crate::evidence::tree::Tree;
use crate::gate::Gate;
use crate::plan::{Document, Format, Mark, STARTER};
use crate::project::{PROMPT, PlanFile, Wanted};
use crate::sys::files;
use crate::sys::process::Ending;

const TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// Returns the draft and what to beware of. None of its commands is run.
pub fn draft(
    gate: &Gate,
    goal: &str,
    named: Option<&str>,
    flags: Run,
    announce: impl Fn(&str),
) -> Result<(PlanFile, Vec<String>)> {
    let root = &gate.root;
    let config = root.config()?;
    let name = named
        .map(str::to_owned)
        .or(config.plan)
        .or_else(|| root.prompt_name())
        .unwrap_or_else(|| PROMPT.into());
    let path = root.path.join(&name);
    let existing = root.read_plan(&name)?;
    if existing.as_ref().is_some_and(|bytes| bytes != STARTER.as_bytes() && !bytes.is_empty()) {
        bail!(
            "{name} exists, and a plan is never overwritten\nhint: draft into another file with `--plan FILE`"
        );
    }
    let run = flags.over(config.run);
    let agent = Agent::new(run.agent, run.agent_command.as_deref(), run.model.as_deref(), &run.args);
    agent.ensure_installed()?;
    announce(&agent.to_string());

    if let Some(folder) = path.parent() {
        fs_err::create_dir_all(folder)?;
    }
    let scan = || Tree::scan(root, Duration::from_secs(20));
    let before = scan();
    let log = gate.store.log_path("plan");
    let see =
        log.as_ref().map(|log| format!("\nhint: its output is in {}", log.display())).unwrap_or_default();
    let session = Session { agent: &agent, role: Role::Drafter, root, limit: TIMEOUT, log };
    let (ending, report) = session.run(&prompt::draft(goal, &name), |_| ControlFlow::Continue(()));
    if ending == Ending::Cancelled {
        bail!("interrupted");
    }
    let printed = Document::read(report.answer.clone().into_bytes(), Format::of(&name), None);
    // An agent that may not write files prints the plan instead.
    if root.read_plan(&name)? == existing && printed.is_ok_and(|printed| !printed.plan.tasks.is_empty()) {
        files::replace(&path, report.answer.as_bytes())?;
    }
    let file = PlanFile::load(root, Wanted { named: Some(&name), ..Wanted::default() })?;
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
