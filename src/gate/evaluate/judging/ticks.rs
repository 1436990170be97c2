//! The judge's rulings on ticks.

use std::collections::BTreeMap;

use super::{ask, cases, cases_in_a_call};
use crate::gate::evaluate::pass::{CutShort, Pass, Purpose};
use crate::gate::evaluate::weighing::PendingTick;
use crate::judge::{self, Judgement, QuestionKind};
use crate::pins::{Cause, CauseKind, EvidenceKind, TickStage};
use crate::text::Digest;
use crate::ticks::{WorkReader, is_work_of};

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
    pass.purpose == Purpose::Verify
        && pass.update.state.has_default_judge()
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
