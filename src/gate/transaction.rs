//! One attempt at an event: doing what `step` asks for, until it answers.

use std::cell::Cell;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::{Gate, clock, is_cancelled, surroundings};
use crate::evidence::{self, Bounds, Halt, Observer, Seen, transcript};
use crate::machine::{
    self, Answer, Caller, Changes, Checked, Entry, Event, Evidence, Findings, Loop, Next, Observation, Reply,
    Stage, State, Surroundings, TranscriptRead, Visit, WhatToRun,
};
use crate::project::PlanFile;
use crate::store::{LockKind, Source};
use crate::sys::files::Lock;
use crate::verdict::Notice;

/// How often a running check looks whether someone has changed the loop.
const POLL: Duration = Duration::from_millis(150);
const MOST_PLAN_READS: usize = 4;

pub enum Attempt {
    Finished(Box<Finished>),
    /// Another stop was being checked, so the state has to be loaded again.
    Queued,
}

pub struct Finished {
    pub reply: Reply,
    pub notices: Vec<Notice>,
    pub current: Loop,
    pub files: Option<Observation>,
    pub plan_file: Option<PlanFile>,
    pub evidence: Evidence,
    pub(super) around: Surroundings,
}

pub struct Transaction<'a> {
    gate: &'a Gate,
    event: &'a Event,
    started: Instant,
    state: State,
    source: Source,
    saved_visit: Option<Visit>,
    around: Surroundings,
    seen: Option<Seen>,
    evidence: Evidence,
    plan_reads: usize,
}

impl<'a> Transaction<'a> {
    pub fn load(gate: &'a Gate, event: &'a Event, started: Instant) -> Result<Self> {
        let (saved, source) = gate.store.load()?;
        let current = gate.pinned.clone().unwrap_or(saved);
        let visit = caller_of(event).and_then(|caller| gate.visits.visit(&caller.session));
        Ok(Self {
            gate,
            event,
            started,
            around: surroundings::of(gate, &current, event),
            state: State { current, visit: visit.clone() },
            source,
            saved_visit: visit,
            seen: None,
            evidence: Evidence::default(),
            plan_reads: 1,
        })
    }

    /// `queue` is the lock that stops take turns by. It is kept from one attempt to the next.
    pub fn run(mut self, queue: &mut Option<Lock>) -> Result<Attempt> {
        let mut next = machine::step(&mut self.state, self.event, Stage::Arrived, &self.around);
        if matches!((&next, self.event), (Next::Observe(_), Event::Stop(_))) && !self.has_its_turn(queue)? {
            return Ok(Attempt::Queued);
        }
        loop {
            next = match next {
                Next::Observe(changes) => self.observe(&changes),
                Next::Assess(what) => self.assess(&what)?,
                Next::WriteBack(findings) => self.write_back(*findings)?,
                Next::Answer(answer) if !answer.saves => return self.finish(*answer),
                Next::Answer(answer) => match self.save(answer.entry.as_ref()) {
                    Ok(()) => return self.finish(*answer),
                    Err(error) if is_cancelled(&error) => return Err(error),
                    Err(error) => {
                        let stage = Stage::NotSaved { answer, why: format!("{error:#}") };
                        machine::step(&mut self.state, self.event, stage, &self.around)
                    }
                },
            };
        }
    }

    /// Waits a moment for any other stop to be through, and says if this one may go on.
    fn has_its_turn(&self, queue: &mut Option<Lock>) -> Result<bool> {
        if queue.is_some() {
            return Ok(true);
        }
        // Where no lock can be made nothing can be saved, and the verdict says so.
        let Ok(lock) = self.gate.store.lock(LockKind::Evaluation, Duration::from_millis(100)) else {
            return Ok(true);
        };
        *queue = lock;
        if queue.is_none() && self.started.elapsed() >= self.state.current.limits().stop_time.0 {
            bail!("another stop is still being checked\nhint: see `ralph-gate status`");
        }
        Ok(queue.is_some() && self.gate.store.revision() == self.source.revision)
    }

    fn observer(&self) -> Observer<'_> {
        Observer {
            root: &self.gate.root,
            store: &self.gate.store,
            current: &self.state.current,
            clock: &self.around.clock,
        }
    }

    fn observe(&mut self, changes: &Changes) -> Next {
        let stage = match self.observer().observe(changes) {
            Ok(mut seen) => {
                seen.files.transcript = self.read_transcript();
                Stage::Observed(&self.seen.insert(seen).files)
            }
            Err(error) => Stage::Unreadable(format!("{error:#}")),
        };
        self.around.clock = clock();
        machine::step(&mut self.state, self.event, stage, &self.around)
    }

    fn read_transcript(&self) -> TranscriptRead {
        let Some(path) = caller_of(self.event).and_then(|caller| caller.transcript.as_deref()) else {
            return TranscriptRead::default();
        };
        let current = &self.state.current;
        match self.event {
            Event::Stop(stop) if stop.counts_tokens => {
                transcript::count_tokens(path, &current.memory.transcripts, current.counts_tokens_since())
            }
            Event::Stop(_) => TranscriptRead { bytes: transcript::size(path), ..TranscriptRead::default() },
            _ => transcript::skip_to_end(path),
        }
    }

    fn assess(&mut self, what: &WhatToRun) -> Result<Next> {
        // Other sessions and controls must find the loop while its checks run.
        if matches!(self.event, Event::Stop(_))
            && !self.evidence.has_run()
            && let Err(error) = self.save(None)
            && is_cancelled(&error)
        {
            return Err(error);
        }
        let mut seen = self.seen.take().expect("the files are observed before they are assessed");
        let polled = Cell::new(Instant::now());
        let is_cancelled = || {
            // `verify` saves nothing, so a change of the loop is no concern of its.
            if matches!(self.event, Event::Verify(_)) || polled.get().elapsed() < POLL {
                return false;
            }
            polled.set(Instant::now());
            self.gate.store.revision() != self.source.revision
        };
        let bounds = Bounds {
            root: &self.gate.root,
            store: &self.gate.store,
            started: self.started,
            stop_time: self.state.current.limits().stop_time.0,
            is_hook: matches!(self.event, Event::Stop(_)),
            is_cancelled: &is_cancelled,
        };
        let earlier = std::mem::take(&mut self.evidence);
        self.evidence =
            evidence::assess(what, earlier, &self.state.current, &seen, &bounds, &self.around.clock)?;
        self.around.clock = clock();

        if !seen.plan_file.is_current(&self.gate.root) {
            if self.plan_reads == MOST_PLAN_READS {
                bail!(
                    "{} keeps changing while it is being checked\nhint: stop what is writing to it",
                    seen.plan_file.name
                );
            }
            self.plan_reads += 1;
            seen = has_something_to_judge(self.observer().observe_plan_again(&seen)?)?;
        }
        let stage = Stage::Assessed(&self.seen.insert(seen).files, &self.evidence);
        Ok(machine::step(&mut self.state, self.event, stage, &self.around))
    }

    fn write_back(&mut self, findings: Findings) -> Result<Next> {
        let before = self.seen.take().expect("the files are observed before they are written");
        let root = &self.gate.root;
        // An edit that has come in since the plan was read must not be written over.
        let wrote = if !findings.edits.is_empty() && before.plan_file.is_current(root) {
            before.plan_file.write_back(root, &findings.edits)
        } else {
            Ok(false)
        };
        let mut after = None;
        let mut output = None;
        if self.evidence.has_run() {
            let (seen, written) = self.observer().observe_after_checks(&before)?;
            after = Some(has_something_to_judge(seen)?);
            output = Some(written);
        } else if matches!(wrote, Ok(true)) {
            after = Some(has_something_to_judge(self.observer().observe_plan_again(&before)?)?);
        }
        let checked = Checked {
            findings,
            evidence: &self.evidence,
            before: &before.files,
            after: after.as_ref().map(|after| &after.files),
            output,
            write_fault: wrote.err().map(|error| format!("{error:#}")),
        };
        self.around.clock = clock();
        let next =
            machine::step(&mut self.state, self.event, Stage::WrittenBack(Box::new(checked)), &self.around);
        self.seen = Some(after.unwrap_or(before));
        Ok(next)
    }

    /// Saves the loop and journals `entry`, unless someone else has changed the loop since it was loaded.
    fn save(&mut self, entry: Option<&Entry>) -> Result<()> {
        let store = &self.gate.store;
        let _lock = store.lock_state()?;
        if store.revision() != self.source.revision {
            return Err(Halt::Cancelled.into());
        }
        store.save(&self.state.current, &mut self.source)?;
        if let Some(entry) = entry {
            // The history is a convenience; the loop goes on without it.
            let _ = store.record(entry);
        }
        Ok(())
    }

    fn finish(self, answer: Answer) -> Result<Attempt> {
        if let (Some(caller), Some(visit)) = (caller_of(self.event), &self.state.visit)
            && self.saved_visit.as_ref() != Some(visit)
        {
            // Where this cannot be written nothing can, and the verdict says so.
            let _ = self.gate.visits.save_visit(&caller.session, visit);
        }
        if let Reply::Refused(why) = answer.reply {
            bail!("{}", why.text(&super::reader()));
        }
        let (files, plan_file) = self.seen.map(|seen| (seen.files, seen.plan_file)).unzip();
        Ok(Attempt::Finished(Box::new(Finished {
            reply: answer.reply,
            notices: answer.notices,
            current: self.state.current,
            files,
            plan_file,
            evidence: self.evidence,
            around: self.around,
        })))
    }
}

fn caller_of(event: &Event) -> Option<&Caller> {
    match event {
        Event::Prompt(prompt) => Some(&prompt.caller),
        Event::Stop(stop) => Some(&stop.caller),
        Event::Control(call) => call.caller.as_ref(),
        _ => None,
    }
}

fn has_something_to_judge(seen: Seen) -> Result<Seen> {
    match &seen.files.nothing_to_judge {
        Some(why) => bail!("{}", why.text()),
        None => Ok(seen),
    }
}
