//! Asking the judge in a pass, and what it means if there is no answer.

mod cases;
mod goal;
mod rewrites;
mod ticks;

use super::pass::{CutShort, Pass, Purpose};
use crate::gate::clock;
use crate::gate::verdict::{JudgePause, LackOfJudge};
use crate::judge::{self, Case, Hearing, Judgement, NoRuling, Question, QuestionKind, Spending};
use crate::pins::TickStage;
use crate::plan::is_diary;
use crate::project::config::JudgeSetting;
use crate::ticks::TaskChanges;

pub use goal::judge_goal;
pub use rewrites::judge_rewrites;
pub use ticks::judge_ticks;

fn cases_in_a_call(pass: &Pass) -> usize {
    pass.judge().map_or(1, |judge| judge.cases_in_a_call())
}

fn changes_of_loop(pass: &Pass, subjects: &[&str]) -> String {
    let changes = TaskChanges::since(
        pass.pins.judge_base.as_deref().unwrap_or("HEAD"),
        &pass.update.work_reader(pass.files).files,
    );
    let goal = cases::goal(pass);
    // What the agent says of its own work is no evidence.
    changes.patch(subjects, |path| !is_diary(path) || goal.contains(path), judge::MOST_BYTES)
}

fn ask(
    pass: &mut Pass,
    kind: QuestionKind,
    cases: Vec<Case>,
    changes: String,
) -> Result<Vec<Option<Judgement>>, CutShort> {
    let Some(judge) = pass.judge() else {
        let why = "this stop did not come from the client that judges the loop";
        pass.evidence.judge.trouble = Some(NoRuling::Failed(why.into()));
        return Ok(Vec::new());
    };
    pass.save_before_running()?;
    let results = pass.found.results.list.iter();
    let question = Question {
        kind,
        cases,
        goal: cases::goal(pass),
        titles: if kind == QuestionKind::Tasks { Vec::new() } else { cases::ticked_titles(pass) },
        check_results: results.map(|result| format!("{}: {}\n", result.name, result.status)).collect(),
        changes,
    };
    let clock = clock();
    let mut hearing = Hearing {
        judge: &judge,
        bounds: pass.bounds,
        local_time: clock.local(clock.now),
        allowance: allowance(pass),
        log: &mut pass.evidence.judge,
    };
    Ok(hearing.ask(&question)?)
}

/// `verify` is no part of a loop, and so of its limits.
fn allowance(pass: &Pass) -> Spending {
    let state = &pass.update.state;
    let mut allowance = Spending { tokens: u64::MAX, cost: f64::MAX };
    if pass.purpose != Purpose::Verify {
        let limits = state.limits();
        allowance.tokens = limits.tokens.map_or(u64::MAX, |most| most.saturating_sub(state.tally.tokens));
        allowance.cost = limits.cost.map_or(f64::MAX, |most| most - state.tally.cost);
    }
    allowance
}

/// Says what it means that the judge has left something unanswered, if it has.
pub fn report_trouble(pass: &mut Pass) {
    let Some(trouble) = pass.evidence.judge.trouble.clone() else { return };
    let has_judge = pass.has_judge();
    let found = &mut pass.found;
    match trouble {
        NoRuling::CannotStart(why) if !has_judge => found.judge_fault = Some(why),
        NoRuling::CannotStart(why) | NoRuling::Failed(why) => found.doubts.push(judge::no_answer(&why)),
        NoRuling::OutOfTime if found.ticks.has_advanced => found.judge_pause = Some(JudgePause::OutOfTime),
        // The next stop would get no further.
        NoRuling::OutOfTime => found
            .doubts
            .push(judge::no_answer("stop_time left it too little time; raise that under [limits]")),
        NoRuling::LimitIsSpent => found.judge_pause = Some(JudgePause::LimitIsSpent),
        NoRuling::UsageLimit { resets, message } => {
            found.judge_pause = Some(JudgePause::UsageLimit { resets, message })
        }
    }
}

/// Why no judge has read the finished work, if one would have had something to rule on.
pub fn lack_of_judge(pass: &Pass) -> Option<LackOfJudge> {
    let state = &pass.update.state;
    let has_a_tick = pass.pins.plan.tasks.iter().any(|pin| pin.tick.stage != TickStage::NotRequested);
    let has_worked_on_a_goal = state.is_started() && pass.pins.plan.is_only_a_goal(pass.files.plan());
    if !pass.is_all_done() || !(has_a_tick || has_worked_on_a_goal) {
        None
    } else if *state.judge_setting() == JudgeSetting::Off {
        Some(LackOfJudge::TurnedOff)
    } else if pass.judge().is_none() && !state.has_default_judge() {
        Some(LackOfJudge::NoClient)
    } else {
        None
    }
}
