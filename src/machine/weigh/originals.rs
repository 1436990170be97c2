//! When the checks are run in a copy of the project: with the original tests, or on the old code.

use super::{Depth, Scales};
use crate::config::Check;
use crate::machine::WhatToRun;
use crate::verdict::Doubt;

impl Scales<'_> {
    /// For work that would be `complete`, and for other work that would be doubted.
    pub(super) fn try_originals(&mut self, checks: &[Check]) -> Result<(), WhatToRun> {
        let is_done = self.no_task_is_open() && !self.files.has_blocked_box();
        let may_be_settled =
            |doubt: &Doubt| matches!(doubt, Doubt::ScriptEdited { .. } | Doubt::Tests { .. });
        let is_doubted = self.depth == Depth::OtherWork && self.files.doubts.iter().any(may_be_settled);
        if !self.files.has_changed_originals || !(is_done || is_doubted) {
            return Ok(());
        }
        if let Some(proof) =
            self.evidence.proof.as_ref().or(self.files.proof(self.current).filter(|proof| proof.was_run()))
        {
            return if self.has_judge() { self.consult_on_rewrites(proof) } else { Ok(()) };
        }

        // The copy's results are held against these, so a pass that was reused is not enough.
        for check in checks {
            if self.found.places.contains_key(&check.run) {
                self.run(check);
            }
        }
        self.end_round()?;
        let mut commands: Vec<_> = self.found.places.iter().collect();
        commands.sort_by_key(|(_, place)| **place);
        if commands.is_empty() || !self.all_pass() {
            return Ok(());
        }
        Err(WhatToRun::Originals(commands.into_iter().map(|(command, _)| self.check_of(command)).collect()))
    }

    /// Once in a loop, when failing tests are all that is left: did they fail before the work?
    pub(super) fn try_old_code(&self, checks: &[Check]) -> Result<(), WhatToRun> {
        let can_tell =
            self.current.pins.config.pinned.original_tests.0 && self.current.has_files_before_work();
        if self.depth != Depth::Usual || !can_tell || self.files.is_untouched || !self.no_task_is_open() {
            return Ok(());
        }
        let is_unexplained = |check: &&Check| {
            let history = self.current.memory.check_history.get(&check.run);
            let is_new = |function: &String| self.files.added_tests.iter().any(|test| test.name == *function);
            let result = self.evidence.checks.get(&check.run);
            result.is_some_and(|result| result.failing_tests().any(|test| !is_new(&test.function)))
                && history.is_none_or(|history| history.before_work.is_none())
                && !self.evidence.failing_on_old_code.contains_key(&check.run)
        };
        let unexplained: Vec<_> = checks.iter().filter(is_unexplained).cloned().collect();
        if unexplained.is_empty() { Ok(()) } else { Err(WhatToRun::OnOldCode(unexplained)) }
    }
}
