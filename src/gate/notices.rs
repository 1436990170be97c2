//! What the person should hear beside a verdict, and what they have heard already.

use super::observe::Files;
use super::verdict::{Notice, Work};
use crate::checks::{CheckStatus, Weakness};
use crate::pins::TaskState;
use crate::plan::Mark;
use crate::state::{Loop, Outcome};
use crate::text::Digest;

const MOST_WARNINGS: usize = 3;

pub(super) fn beside(
    state: &mut Loop,
    files: &Files,
    work: &Work,
    outcome: Outcome,
    in_run: bool,
) -> Vec<Notice> {
    // Nobody may be watching a block, so the ending says these again.
    let mut notices = if outcome.may_stop() || in_run {
        take_untold(state)
    } else {
        state.memory.notices.agent_ran.iter().copied().map(Notice::AgentRan).collect()
    };
    // An ending lists the blocked tasks itself.
    if outcome == Outcome::Continue {
        notices.extend(newly_blocked(state, work));
    }
    know_blocked_tasks(state, files);

    let commands = state.commands();
    let digest = Digest::of_all(&commands);
    let announced = state.memory.notices.announced.replace(digest);
    let is_first = announced != Some(digest);
    let were_printed_at_start = state.is_started() && announced.is_none();
    if is_first && !commands.is_empty() && !were_printed_at_start {
        notices.push(Notice::Commands(commands));
    }
    if is_first {
        notices.extend(weak_checks(state));
    }
    let not_started =
        work.checks.iter().filter(|check| matches!(check.status, CheckStatus::NotStarted { .. }));
    notices.extend(not_started.take(3).map(|check| Notice::CheckCannotStart(Box::new(check.clone()))));
    if is_first || outcome.may_stop() {
        notices.extend(warnings(files));
    }
    notices
}

fn newly_blocked(state: &Loop, work: &Work) -> Vec<Notice> {
    let mut notices = Vec::new();
    for task in work.in_state(TaskState::Blocked) {
        if !state.memory.notices.known_blocked.contains(&blocked_id(&task.text, task.why.as_deref())) {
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

/// A notice for each check that cannot fail as it should.
pub fn weak_checks(state: &Loop) -> Vec<Notice> {
    let weak = |command: String| Some(Notice::WeakCheck { weakness: Weakness::of(&command)?, command });
    state.check_commands().into_iter().filter_map(weak).take(MOST_WARNINGS).collect()
}

pub fn know_blocked_tasks(state: &mut Loop, files: &Files) {
    let blocked = files.plan().tasks.iter().filter(|task| task.mark == Mark::Blocked);
    state.memory.notices.known_blocked =
        blocked.map(|task| blocked_id(&task.text, task.why_blocked())).collect();
}

/// What the person has yet to be told.
pub fn take_untold(state: &mut Loop) -> Vec<Notice> {
    state.memory.notices.agent_ran.drain(..).map(Notice::AgentRan).collect()
}
