//! The judge's ruling on the goal as a whole.

use super::{ask, cases, changes_of_loop};
use crate::checks::{CheckResult, CheckStatus};
use crate::gate::evaluate::pass::{CutShort, Pass, Purpose};
use crate::judge::{self, Case, Judgement, QuestionKind};
use crate::pins::{Refusal, Tick};
use crate::project::config::JudgeSetting;
use crate::state::Topic;

/// Once nothing else is left. A goal may take many tries, so a refusal is a failure each time.
pub fn judge_goal(pass: &mut Pass) -> Result<(), CutShort> {
    if !pass.is_all_done() || !is_goal_due(pass) || has_task_in_doubt(pass) {
        return Ok(());
    }
    let evidence = pass.files.digests.tree_less_outputs;
    let judgement = match &pass.pins.goal_refusal {
        _ if !pass.has_judge() => None,
        Some(refusal) if refusal.evidence == evidence => Some(Judgement::Refused(refusal.reason.clone())),
        _ => {
            let changes = changes_of_loop(pass, &[&cases::goal(pass)]);
            ask(pass, QuestionKind::Goal, vec![Case::default()], changes)?.pop().flatten()
        }
    };

    match judgement {
        Some(Judgement::Granted(_)) => {
            pass.found.results.list.push(CheckResult::bare("judge", CheckStatus::Passed))
        }
        Some(Judgement::Refused(reason)) => {
            pass.found.results.list.push(CheckResult::refusal("judge", &reason));
            pass.found.goal_refusal = Some(Refusal { evidence, reason });
        }
        Some(Judgement::NotGranted(why)) => pass.found.doubts.push(judge::unsure_of_goal(&why)),
        // Then nothing at all has shown it to be reached.
        None if !pass.has_judge() && !pass.files.has_tasks() && pass.update.state.checks().is_empty() => {
            pass.found.doubts.push(judge::no_answer("no judge could be asked, and the goal has no check"));
        }
        None => {}
    }
    pass.ensure_same_plan()
}

/// Then the judge would only say the same of the goal, and make a failure of what is a doubt.
fn has_task_in_doubt(pass: &Pass) -> bool {
    let mut ticks = pass
        .pins
        .plan
        .tasks
        .iter()
        .enumerate()
        .map(|(index, pin)| pass.found.ticks.records.get(&index).unwrap_or(&pin.tick));
    ticks.any(Tick::is_doubted_by_judge)
}

fn is_goal_due(pass: &Pass) -> bool {
    let state = &pass.update.state;
    let has_goal = state.goal.is_some() || pass.pins.plan.is_only_a_goal(pass.files.plan());
    if pass.purpose == Purpose::Iteration && has_goal && state.number == 0 {
        return false;
    }
    match state.judge_setting() {
        JudgeSetting::Off => false,
        JudgeSetting::Table(_) => true,
        // With checks and no tasks any turn is looked at, and most have nothing to do with the plan's prose.
        JudgeSetting::Default => {
            has_goal
                && (state.is_started() || state.topic() == Some(Topic::Plan) || state.checks().is_empty())
        }
    }
}
