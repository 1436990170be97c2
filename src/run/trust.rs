//! A check must give the same result in a copy as in the project, or a broken copy would pass for broken work.

use anyhow::{Result, bail};

use super::runner::Runner;
use super::setup::failure_text;
use crate::checks::CheckResult;
use crate::gate::Gate;
use crate::project::workcopy;
use crate::state::Loop;
use crate::text::{one_line, some_of};

const REMEDY: &str = "commit what it needs, name that in .worktreeinclude, or have `[run] setup` make it";

/// Such a check would test the checkout, and pass whatever the agent does.
pub(super) fn ensure_checks_stay_inside(checkout: &Gate, state: &Loop) -> Result<()> {
    let top = checkout.root.top().unwrap_or(&checkout.root.path);
    let checks = state.checks();
    let mut commands = checks.iter().map(|check| check.run.as_str()).chain(state.pins.plan.commands());
    if let Some(command) = commands.find(|command| workcopy::names_folder(command, top)) {
        bail!(
            "the check `{}` names {}, so it would not test the worktree\nhint: give its paths from the project's root",
            one_line(&crate::sys::secrets().mask(command), 200),
            top.display()
        );
    }
    Ok(())
}

/// The error for a check that does worse in `place` than in the run's worktree.
pub(super) fn differs(result: &CheckResult, place: &str) -> anyhow::Error {
    anyhow::anyhow!(
        "a check fails in {place}, and not so in the run's: {}\nhint: {REMEDY}",
        failure_text(result)
    )
}

/// Only a run in the checkout could tell a broken copy from broken work, and nothing is ever run there.
pub fn note_failures_in_fresh_copy(runner: &mut Runner) {
    let mut failing = runner.checks_at_tip();
    failing.retain(|(_, result)| !result.status.passed());
    if runner.checkout.is_none() || failing.is_empty() || runner.state.number > 0 {
        return;
    }
    let names: Vec<_> =
        failing.iter().map(|(_, result)| format!("`{}`", one_line(&result.name, 80))).collect();
    runner.note(format!(
        "{} fails in the fresh copy, before any work. If it passes in your checkout, the copy lacks something: {REMEDY}",
        some_of(&names)
    ));
}
