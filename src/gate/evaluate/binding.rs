//! Before a pass: binding each new tick to its work, and taking up again those whose grounds have changed.

use anyhow::Result;

use crate::gate::observe::Files;
use crate::gate::update::Update;
use crate::pins::{Cause, CauseKind, EvidenceKind, TaskPin, TickStage};
use crate::state::{BegunBy, Loop};
use crate::text::Digest;
use crate::ticks::{self, CauseFinder, WorkReader};

impl Update<'_> {
    /// Returns the id of the work. `earlier` is that of the same stop, before the plan was read again.
    pub(super) fn bind_ticks(&mut self, files: &Files, earlier: Option<Digest>) -> Result<Option<Digest>> {
        self.state.memory.ticks.is_under_way = true;
        if let Some(base) = &self.gate.since {
            let Loop { pins, memory, .. } = &mut self.state;
            let work_files = files.work_files(&self.gate.root, &memory.checks);
            ticks::bind_to_commits(
                base,
                &files.plan_file,
                &work_files,
                pins.plan.tasks_mut(),
                &mut memory.ticks,
            )?;
        }
        for (index, stage) in self.ticks_to_weigh_again(files) {
            self.state.pins.plan.tasks_mut()[index].weigh_again(stage);
        }

        let Loop { pins, memory, .. } = &mut self.state;
        let is_new = |pin: &TaskPin| pin.tick.stage == TickStage::New && pin.is_present();
        let mut owners: Vec<_> =
            (0..pins.plan.tasks.len()).filter(|&index| is_new(&pins.plan.tasks[index])).collect();
        // A kill may have come between a job's work and its tick, and the work must not go to the next job's.
        if let Some(id) = memory.ticks.landing.take()
            && owners.is_empty()
        {
            owners.extend(pins.plan.index_of(id));
        }
        if owners.is_empty() {
            return Ok(earlier);
        }

        let work = self.take_work(files).or(earlier);
        for index in owners {
            let pin = &mut self.state.pins.plan.tasks_mut()[index];
            if let Some(work) = work.filter(|work| !pin.tick.work.contains(work)) {
                pin.tick.work.push(work);
            }
            if is_new(pin) && pin.waits(&self.clock) {
                pin.tick.stage = TickStage::AwaitsChecks;
            }
        }
        Ok(work)
    }

    /// Records what has changed since the last tick, and returns the id of that, if anything has.
    pub(in crate::gate) fn take_work(&mut self, files: &Files) -> Option<Digest> {
        let Loop { memory, begun_by, .. } = &mut self.state;
        let work_files = files.work_files(&self.gate.root, &memory.checks);
        let work = memory.ticks.take_work(&work_files, self.gate.store.folder())?;
        if *begun_by == BegunBy::Run {
            memory.ticks.awaits_checkpoint = Some(work);
        }
        Some(work)
    }

    /// The loop is about to end, and with it the record of the files at its last tick.
    pub(in crate::gate) fn take_work_after_last_tick(&mut self, files: &Files) {
        if self.state.memory.ticks.has_moved_from_baseline(files.digests.tree) {
            self.take_work(files);
        }
    }

    pub(super) fn work_reader<'a>(&'a self, files: &'a Files) -> WorkReader<'a> {
        let memory = &self.state.memory;
        WorkReader::new(
            files.work_files(&self.gate.root, &memory.checks),
            &memory.ticks,
            self.gate.store.folder(),
        )
    }

    pub(super) fn cause_finder<'a>(&'a self, files: &'a Files) -> CauseFinder<'a> {
        CauseFinder {
            pins: &self.state.pins.plan.tasks,
            plan: files.plan(),
            loop_began: self.state.began,
            has_open_box: files.has_open_box(),
        }
    }

    /// The ticks whose doubts may have been met, or whose work has been undone, each with the stage to go back to.
    fn ticks_to_weigh_again(&self, files: &Files) -> Vec<(usize, TickStage)> {
        let Loop { pins, memory, .. } = &self.state;
        let pins = &pins.plan.tasks[..];
        let plan = files.plan();
        let has_open_box = files.has_open_box();
        let is_due = |index: &usize| match pins[*index].tick.stage {
            TickStage::AwaitsChecks => true,
            TickStage::Weighed => !has_open_box,
            _ => false,
        };
        let due: Vec<_> = (0..plan.tasks.len()).filter(is_due).collect();
        if due.is_empty() {
            return Vec::new();
        }
        let mut reader = self.work_reader(files);
        let finder = self.cause_finder(files);

        // What the agent has done since it was told of a doubt is its answer, unless a new tick claims that.
        let has_new_tick = pins.iter().any(|pin| pin.tick.stage == TickStage::New);
        let mut doubts = ticks::findings(pins, true);
        doubts.retain(|doubt| doubt.finding.is_among(&memory.stops.doubts_put));
        let challenged: Vec<_> = doubts.into_iter().flat_map(|doubt| doubt.tasks).collect();

        let mut again = Vec::new();
        for index in due {
            let pin = &pins[index];
            let standing: Vec<_> =
                pin.tick.doubts.iter().chain(&pin.tick.notes).map(|cause| cause.kind).collect();
            let has_new_answer =
                !pin.tick.doubts.is_empty() && pin.details.answer_in(&plan.tasks[index]) != pin.tick.answer;
            let is_undone = pin.tick.evidence != EvidenceKind::None
                && !standing.contains(&CauseKind::NothingChanged)
                && finder.lacks_work(index, &mut reader);

            if (challenged.contains(&index) || is_undone) && !has_new_tick && reader.has_unbound_work() {
                again.push((index, TickStage::New));
            } else if has_new_answer
                || is_undone
                || is_mended(&standing, || {
                    finder.find(&[index], &mut reader).into_values().flatten().collect()
                })
            {
                again.push((index, TickStage::AwaitsChecks));
            }
        }
        again
    }
}

/// Whether one of the `standing` causes that can be read from the files is no longer among those of `find_now`.
fn is_mended(standing: &[CauseKind], find_now: impl FnOnce() -> Vec<Cause>) -> bool {
    let is_readable =
        |kind: &&CauseKind| matches!(kind, CauseKind::Stub | CauseKind::EmptyTest | CauseKind::LostWords);
    let readable: Vec<_> = standing.iter().filter(is_readable).collect();
    if readable.is_empty() {
        return false;
    }
    let now = find_now();
    readable.into_iter().any(|kind| now.iter().all(|cause| cause.kind != *kind))
}
