//! What the person should hear beside a verdict, and what they have heard already.

use crate::config::Weakness;
use crate::evidence::Files;
use crate::machine::{KnownFailure, Loop};
use crate::plan::Mark;
use crate::text::Digest;
use crate::verdict::{CheckResult, CheckStatus, Left, Notice, Outcome, TaskState, Unchecked, Work};

const MOST_WARNINGS: usize = 3;
const MOST_FAILURES: usize = 200;

pub(super) fn beside(
    current: &mut Loop,
    files: &Files,
    work: &Work,
    outcome: Outcome,
    in_run: bool,
) -> Vec<Notice> {
    // Nobody may be watching a block, so the ending says these again.
    let mut notices = if outcome.may_stop() || in_run {
        current.take_notices()
    } else {
        current.memory.agent_ran.iter().copied().map(Notice::AgentRan).collect()
    };
    // An ending lists the blocked tasks itself.
    if outcome == Outcome::Continue {
        notices.extend(newly_blocked(current, work));
    }
    current.know_blocked_tasks(files);

    let commands = current.commands();
    let digest = Digest::of_all(&commands);
    let announced = current.memory.announced.replace(digest);
    let is_first = announced != Some(digest);
    let were_printed_at_start = current.is_started() && announced.is_none();
    if is_first && !commands.is_empty() && !were_printed_at_start {
        notices.push(Notice::Commands(commands));
    }
    if is_first {
        notices.extend(current.weak_checks());
    }
    let not_started =
        work.checks.iter().filter(|check| matches!(check.status, CheckStatus::NotStarted { .. }));
    notices.extend(not_started.take(3).map(|check| Notice::CheckCannotStart(Box::new(check.clone()))));
    if is_first || outcome.may_stop() {
        notices.extend(warnings(files));
    }
    notices
}

fn newly_blocked(current: &Loop, work: &Work) -> Vec<Notice> {
    let mut notices = Vec::new();
    for task in work.in_state(TaskState::Blocked) {
        if !current.memory.known_blocked.contains(&blocked_id(&task.text, task.why.as_deref())) {
            notices.push(Notice::TaskBlocked { plan: work.plan.clone(), task: Box::new(task.clone()) });
        }
    }
    notices.truncate(8);
    notices
}

fn blocked_id(text: &str, why: Option<&str>) -> Digest {
    Digest::of_all([text, why.unwrap_or_default()])
}

fn warnings(files: &Files) -> Vec<Notice> {
    let mut notices: Vec<_> =
        files.warnings.iter().take(MOST_WARNINGS).cloned().map(Notice::PlanWarning).collect();
    if files.warnings.len() > MOST_WARNINGS {
        notices.push(Notice::MoreWarnings(files.warnings.len() - MOST_WARNINGS));
    }
    if let Some(why) = files.tree.fallback.clone() {
        notices.push(Notice::WithoutGit { why });
    }
    if let Some(why) = files.tree.gap.clone() {
        notices.push(Notice::ChangesMayGoUnseen { why });
    }
    notices
}

impl KnownFailure {
    fn of(result: &CheckResult) -> Self {
        Self { check: Digest::of(&result.name), output: result.output }
    }
}

impl Loop {
    /// A notice for each check that cannot fail as it should.
    pub fn weak_checks(&self) -> Vec<Notice> {
        let weak = |command: String| Some(Notice::WeakCheck { weakness: Weakness::of(&command)?, command });
        self.check_commands().into_iter().filter_map(weak).take(MOST_WARNINGS).collect()
    }

    pub fn know_blocked_tasks(&mut self, files: &Files) {
        let blocked = files.plan().tasks.iter().filter(|task| task.mark == Mark::Blocked);
        self.memory.known_blocked = blocked.map(|task| blocked_id(&task.text, task.why_blocked())).collect();
    }

    pub(super) fn is_known_failure(&self, result: &CheckResult) -> bool {
        self.memory.known_failures.contains(&KnownFailure::of(result))
    }

    /// At the end of a turn.
    pub(super) fn remember_failures(&mut self, work: &Work) {
        let known = &mut self.memory.known_failures;
        for failure in work.failed().map(KnownFailure::of) {
            if !known.contains(&failure) {
                known.push(failure);
            }
        }
        known.drain(..known.len().saturating_sub(MOST_FAILURES));
    }

    /// A check that has passed and fails again is news.
    pub(super) fn forget_mended_failures(&mut self, work: &Work) {
        for result in work.checks.iter().filter(|result| result.status.passed()) {
            let check = Digest::of(&result.name);
            self.memory.known_failures.retain(|failure| failure.check != check);
        }
    }

    /// What a stop that is not judged leaves undone, if anything.
    pub(super) fn left(&self, work: &Work) -> Option<Left> {
        let counts = work.counts();
        let left = Left {
            plan: if work.has_plan_file { Some(work.plan.clone()) } else { None },
            open: counts.open,
            blocked: counts.blocked,
            total: counts.total(),
            failing: self.failing_checks(),
            doubts: work.doubts.len(),
        };
        let is_any = left.open + left.blocked + left.failing.len() + left.doubts > 0;
        if is_any || self.is_started() { Some(left) } else { None }
    }

    /// The same as it was last seen, for a session that must not hold up the loop's owner.
    pub(super) fn left_when_last_seen(&self) -> Option<Left> {
        let plan = &self.pins.plan;
        let counted = || {
            plan.tasks.iter().filter(|pin| pin.is_present() && !pin.owed.is_some_and(|owed| owed.optional))
        };
        let left = Left {
            plan: plan.file.clone(),
            open: counted().filter(|pin| !pin.is_finished()).count(),
            blocked: 0,
            total: counted().count(),
            failing: self.failing_checks(),
            doubts: 0,
        };
        if left.open + left.failing.len() > 0 || self.is_started() || self.is_in_plan_turn() {
            Some(left)
        } else {
            None
        }
    }

    fn failing_checks(&self) -> Vec<String> {
        let failing = self.check_results.iter().filter(|record| !record.status.passed());
        failing.map(|record| record.name.clone()).collect()
    }

    pub(super) fn why_resting(&self) -> Unchecked {
        Unchecked::Resting(self.early_ending())
    }

    pub(super) fn early_ending(&self) -> Option<Outcome> {
        self.last.as_ref().map(|last| last.outcome).filter(|outcome| outcome.is_early_ending())
    }
}
