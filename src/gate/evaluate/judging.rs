//! What the judge is asked in a pass, and what its judgements mean.

use std::collections::BTreeMap;

use super::cases;
use super::pass::{CutShort, Pass, Purpose};
use super::weighing::PendingTick;
use crate::checks::{CheckResult, CheckStatus};
use crate::gate::clock;
use crate::gate::verdict::{JudgePause, LackOfJudge};
use crate::judge::{self, Case, Hearing, Judgement, NoRuling, Question, QuestionKind, Spending};
use crate::originals::{Proof, ProofEntry, ProofOutcome};
use crate::pins::{Cause, CauseKind, EvidenceKind, Refusal, Tick, TickStage};
use crate::plan::is_diary;
use crate::project::config::JudgeSetting;
use crate::state::Topic;
use crate::text::Digest;
use crate::ticks::{WorkReader, is_work_of};

const MOST_CALLS_FOR_REWRITES: usize = 10;

/// Has the ticks that await the judge ruled on. Those that share their changes share a call.
pub fn judge_ticks(
    pass: &mut Pass,
    pending: &mut [PendingTick],
    reader: &mut WorkReader,
) -> Result<(), CutShort> {
    let awaits_judge = |one: &&mut PendingTick| one.tick.stage == TickStage::AwaitsJudge;
    let mut groups: BTreeMap<(Vec<Digest>, Option<usize>), Vec<&mut PendingTick>> = BTreeMap::new();
    for one in pending.iter_mut().filter(awaits_judge) {
        // A log may be as long as the changes, so a task that has one is asked about alone.
        let alone = pass.pins.plan.tasks[one.index].log.as_ref().map(|_| one.index);
        groups.entry((one.work.clone(), alone)).or_default().push(one);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| group[0].index);

    for mut group in groups {
        if !pass.has_judge() || pass.evidence.judge.trouble.is_some() {
            break;
        }
        for together in group.chunks_mut(cases_in_a_call(pass)) {
            judge_together(pass, together, reader)?;
        }
    }

    for one in pending.iter_mut().filter(awaits_judge) {
        if !pass.has_judge() {
            go_without_judge(one);
        }
    }
    if is_verify_of_unjudged_ticks(pass) {
        pass.found.doubts.push(judge::no_answer("a ruling is still owed, and `verify` starts no model"));
    }
    Ok(())
}

fn is_verify_of_unjudged_ticks(pass: &Pass) -> bool {
    let state = &pass.update.state;
    pass.purpose == Purpose::Verify
        && *state.judge_setting() == JudgeSetting::Default
        && state.memory.ticks.default_judge.is_some()
        && pass.pins.plan.tasks.iter().any(|pin| pin.tick.stage == TickStage::AwaitsJudge)
}

fn judge_together(
    pass: &mut Pass,
    ticks: &mut [&mut PendingTick],
    reader: &mut WorkReader,
) -> Result<(), CutShort> {
    let pins = &pass.pins.plan.tasks;
    let cases: Vec<_> = ticks.iter().map(|one| cases::of_tick(pass, one)).collect();
    let subjects: Vec<_> = cases.iter().map(|case| case.text.as_str()).collect();
    let is_shown = |path: &str| ticks.iter().any(|one| is_work_of(&pins[one.index], path));
    let changes = reader.changes(&ticks[0].work).patch(&subjects, is_shown, judge::MOST_BYTES);

    let judgements = ask(pass, QuestionKind::Tasks, cases.clone(), changes)?;
    for ((one, case), judgement) in ticks.iter_mut().zip(&cases).zip(judgements) {
        let Some(judgement) = judgement else { continue };
        pass.found.ticks.has_advanced = true;
        one.tick.stage = TickStage::Weighed;
        let (Judgement::Granted(why) | Judgement::Refused(why) | Judgement::NotGranted(why)) = &judgement;
        one.tick.judges_reason = if why.is_empty() { None } else { Some(why.clone()) };

        let cause = Cause { kind: CauseKind::Judge, lines: vec![why.clone()] };
        match judgement {
            Judgement::Granted(_) if one.is_settled_by_check() => one.tick.evidence = EvidenceKind::Check,
            Judgement::Granted(_) => one.tick.evidence = EvidenceKind::Judged,
            Judgement::Refused(_) => {
                one.tick.sent_back_for.push(CauseKind::Judge);
                one.send_back(&[cause], cases::grounds(&one.work, &case.log));
            }
            Judgement::NotGranted(_) => one.tick.doubts.push(cause),
        }
    }
    Ok(())
}

/// A refusal stands until a judge lifts it.
fn go_without_judge(one: &mut PendingTick) {
    one.tick.stage = TickStage::Weighed;
    if let Some(why) = &one.tick.judges_reason {
        one.tick.doubts.push(Cause { kind: CauseKind::Judge, lines: vec![why.clone()] });
    } else if one.is_settled_by_check() {
        one.tick.evidence = EvidenceKind::Check;
    }
}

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

/// Asks about each test that passed before the work and was rewritten, and notes in `proof` what the judge grants.
pub fn judge_rewrites(pass: &mut Pass, proof: &mut Proof) -> Result<(), CutShort> {
    let mut rewrites: Vec<&mut ProofEntry> =
        proof.entries.iter_mut().filter(|entry| entry.is_for_the_judge()).collect();
    rewrites.sort_by_key(|entry| !entry.outcome.is_doubt());
    if rewrites.is_empty() || !pass.has_judge() {
        return Ok(());
    }

    for together in rewrites.chunks_mut(cases_in_a_call(pass)).take(MOST_CALLS_FOR_REWRITES) {
        let as_note = |entry: &ProofEntry| ProofEntry { outcome: ProofOutcome::Rewritten, ..entry.clone() };
        let texts: Vec<_> = together.iter().map(|entry| as_note(entry).finding().in_full()).collect();
        let changes = changes_of_loop(pass, &texts.iter().map(String::as_str).collect::<Vec<_>>());
        let cases = texts.into_iter().map(|text| Case { text, ..Case::default() }).collect();

        for (entry, judgement) in together.iter_mut().zip(ask(pass, QuestionKind::Rewrites, cases, changes)?)
        {
            match judgement {
                Some(Judgement::Granted(_)) => entry.outcome = ProofOutcome::Rewritten,
                Some(Judgement::Refused(why) | Judgement::NotGranted(why)) => {
                    pass.found.doubts.push(judge::refused_rewrite(&entry.subject, &why));
                }
                None => {}
            }
        }
    }
    Ok(())
}

fn cases_in_a_call(pass: &Pass) -> usize {
    pass.judge().map_or(1, |judge| judge.cases_in_a_call())
}

fn changes_of_loop(pass: &Pass, subjects: &[&str]) -> String {
    let changes = pass.work_reader().files.changes_since(pass.pins.judge_base.as_deref().unwrap_or("HEAD"));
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
    } else if pass.judge().is_none() && state.memory.ticks.default_judge.is_none() {
        Some(LackOfJudge::NoClient)
    } else {
        None
    }
}
