//! Weighing the ticks that are neither granted nor refused: by what needs no model, and then by the judge.

use super::judging;
use super::new_tests::run_new_tests;
use super::pass::{CutShort, Pass, Purpose};
use crate::pins::{Cause, CauseKind, Claim, EvidenceKind, Refusal, Tick, TickStage};
use crate::text::Digest;
use crate::ticks::{self, SendBack, WorkReader};

/// A tick, while a pass is at it.
pub struct PendingTick {
    pub index: usize,
    pub tick: Tick,
    /// Of its task and the subtasks.
    pub work: Vec<Digest>,
    pub own_check_passes: bool,
    /// What this pass has found against it.
    pub causes: Vec<Cause>,
    /// Set if it is sent back.
    pub refusal: Option<Refusal>,
}

impl PendingTick {
    pub fn is_settled_by_check(&self) -> bool {
        self.own_check_passes && !self.tick.has_weak_check
    }

    /// `evidence` is a digest of the work that the refusal stands on.
    pub fn send_back(&mut self, causes: &[Cause], evidence: Digest) {
        let describe = |cause: &Cause| match &cause.lines[..] {
            [] => ticks::clause_of(cause.kind).to_owned(),
            lines => format!("{}: {}", ticks::clause_of(cause.kind), lines.join("; ")),
        };
        let reason = causes.iter().map(describe).collect::<Vec<_>>().join(". Also, ");
        self.refusal = Some(Refusal { evidence, reason });
        self.tick.stage = TickStage::NotRequested;
    }
}

/// `ticked` has the indexes of the ticked tasks, whose own checks have run.
pub fn weigh_ticks(pass: &mut Pass, ticked: &[usize], project_passes: bool) -> Result<(), CutShort> {
    let mut reader = pass.update.work_reader(pass.files);
    let mut pending = pending_ticks(pass, ticked, &reader);

    let is_due = |one: &&mut PendingTick| match one.tick.stage {
        TickStage::New => true,
        TickStage::AwaitsChecks => project_passes || pass.purpose == Purpose::Verify,
        _ => false,
    };
    let mut due: Vec<_> = pending.iter_mut().filter(is_due).collect();
    if !due.is_empty() {
        weigh_without_model(pass, &mut due, &mut reader, project_passes)?;
        pass.found.ticks.has_advanced = true;
    }
    if project_passes {
        judging::judge_ticks(pass, &mut pending, &mut reader)?;
    }
    for one in pending {
        record(pass, one);
    }
    Ok(())
}

fn pending_ticks(pass: &Pass, ticked: &[usize], reader: &WorkReader) -> Vec<PendingTick> {
    let pins = &pass.pins.plan.tasks;
    let mut pending = Vec::new();
    for &index in ticked {
        let claim = pass.found.ticks.claims.get(&index);
        if pins[index].tick.is_pending() && claim != Some(&Claim::Refuted) {
            pending.push(PendingTick {
                index,
                tick: pins[index].tick.clone(),
                work: reader.work_of(pins, pass.files.plan(), index),
                own_check_passes: !pins[index].checks.is_empty() && claim == Some(&Claim::Verified),
                causes: Vec::new(),
                refusal: None,
            });
        }
    }
    pending
}

fn weigh_without_model(
    pass: &mut Pass,
    due: &mut [&mut PendingTick],
    reader: &mut WorkReader,
    project_passes: bool,
) -> Result<(), CutShort> {
    let pins = &pass.pins.plan.tasks;
    let plan = pass.files.plan();
    let finder = pass.update.cause_finder(pass.files);
    let mut causes = finder.find(&due.iter().map(|one| one.index).collect::<Vec<_>>(), reader);
    for one in due.iter_mut() {
        one.tick.start_over(TickStage::AwaitsChecks);
        one.tick.answer = pins[one.index].details.answer_in(&plan.tasks[one.index]);
        one.causes = causes.remove(&one.index).unwrap_or_default();
        if finder.has_work(one.index, reader) {
            one.tick.evidence = EvidenceKind::Changed;
        }
    }

    run_new_tests(pass, due, reader, project_passes)?;

    let send_back = if pass.update.gate.since.is_some() { SendBack::Impossible } else { SendBack::Possible };
    for one in due {
        let mut causes = std::mem::take(&mut one.causes);
        if one.is_settled_by_check() {
            // Its check has shown it done by other tests.
            one.tick.notes.extend(causes.extract_if(.., |cause| cause.kind == CauseKind::EmptyTest));
        }
        let causes = ticks::answer_causes(&mut one.tick, causes, send_back);
        let is_done_with =
            one.is_settled_by_check() && (!pins[one.index].has_condition_in_words() || !pass.has_judge());
        if !causes.is_empty() {
            one.send_back(&causes, Digest::default());
        } else if is_done_with {
            one.tick.stage = TickStage::Weighed;
            one.tick.evidence = EvidenceKind::Check;
            one.tick.judges_reason = None;
        } else if project_passes {
            one.tick.stage = TickStage::AwaitsJudge;
        }
    }
    Ok(())
}

fn record(pass: &mut Pass, one: PendingTick) {
    let claim = if one.refusal.is_some() {
        Claim::Refuted
    } else if one.tick.is_pending() && (pass.has_judge() || !one.tick.doubts.is_empty()) {
        Claim::Untested
    } else if one.tick.is_pending() || one.tick.evidence < EvidenceKind::Judged {
        Claim::Taken
    } else {
        Claim::Verified
    };
    let found = &mut pass.found.ticks;
    found.claims.insert(one.index, claim);
    found.records.insert(one.index, one.tick);
    found.refusals.extend(one.refusal.map(|refusal| (one.index, refusal)));
}
