//! A check must give the same result in a copy as in the project, or a broken copy would pass for broken work.

use anyhow::{Result, bail};

use super::Runner;
use super::repository::Repository;
use super::setup::failure_text;
use crate::config::{self, Check, When};
use crate::evidence::{NOTES, run_alone};
use crate::gate::Gate;
use crate::machine::Loop;
use crate::text::one_line;
use crate::verdict::{CheckResult, CheckStatus};
use crate::workcopy;

const HINT: &str = "hint: commit what it needs, name that in .worktreeinclude, or have `[run] setup` make it";

/// Such a check would test the checkout, and pass whatever the agent does.
pub(super) fn ensure_checks_stay_inside(checkout: &Gate, current: &Loop) -> Result<()> {
    let top = checkout.root.top().unwrap_or(&checkout.root.path);
    let checks = current.checks();
    let mut commands = checks.iter().map(|check| check.run.as_str()).chain(current.pins.plan.commands());
    if let Some(command) = commands.find(|command| workcopy::names_folder(command, top)) {
        bail!(
            "the check `{}` names {}, so it would not test the worktree\nhint: give its paths from the project's root",
            one_line(&crate::sys::secrets().mask(command), 200),
            top.display()
        );
    }
    Ok(())
}

/// The error for a check that does worse in `place` than in the project.
pub(super) fn differs(result: &CheckResult, place: &str) -> anyhow::Error {
    anyhow::anyhow!("a check fails in {place}, and not so in the project: {}\n{HINT}", failure_text(result))
}

impl Runner<'_> {
    /// The project's checks that run at every verdict, each with its last result.
    pub(super) fn checks_at_tip(&self) -> Vec<(Check, CheckResult)> {
        let mut checks = Vec::new();
        for check in self.current.checks().into_iter().filter(|check| check.when == When::Always) {
            let reused = || CheckResult::of(&check, CheckStatus::Reused, &crate::sys::secrets());
            let result = self.evidence.checks.get(&check.run).cloned().unwrap_or_else(reused);
            checks.push((check, result));
        }
        checks
    }

    /// Before a loop's first agent, runs what fails in the run's worktree in the checkout too, if that has the same files.
    pub(super) fn ensure_worktree_is_true(&mut self) -> Result<()> {
        let (Some(checkout), Some(repository)) = (self.checkout, &self.repository) else { return Ok(()) };
        let mut failing = self.checks_at_tip();
        failing.retain(|(_, result)| !result.status.passed());
        if failing.is_empty() || self.current.number > 0 {
            return Ok(());
        }
        let names = [self.current.pins.plan.file.clone(), checkout.root.prompt_name()].into_iter().flatten();
        let names = names.chain([config::FILE_NAME.into(), NOTES.into()]);
        let brought: Vec<_> = names.map(|name| checkout.root.path.join(name)).collect();
        let theirs = Repository::open(checkout)?;
        if theirs.head() != repository.head() || theirs.has_edits(&brought)? {
            return Ok(());
        }
        let root = self.assignment.given_to(&checkout.root);
        let store = &self.gate.store;
        for (check, result) in failing {
            let action = "trying a failing check in the checkout";
            if result.is_worse_than(&self.meanwhile(action, || run_alone(&check, "-checkout", &root, store))?)
            {
                return Err(differs(&result, "the worktree"));
            }
        }
        Ok(())
    }
}
