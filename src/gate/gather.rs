//! Running the checks of one stop, writing the plan back and noting what the checks wrote.

use super::Gate;
use super::assess::{Assessor, inputs_digest};
use super::evaluate::Question;
use super::look::Look;
use crate::evidence::tree::{Source, Tree};
use crate::evidence::{Bounds, protect};
use crate::store::{Loop, Revision};
use crate::verdict::Work;
use crate::verdict::pins::Author;
use anyhow::{Result, bail};
use std::cell::Cell;
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(150);
const MOST_READS: usize = 4;
const MOST_NOISE: usize = 500;

impl Gate {
    /// Runs the checks and writes the plan back. Returns the look that follows.
    pub(super) fn gather(
        &self,
        current: &mut Loop,
        revision: Revision,
        mut look: Look,
        question: &Question,
        notes: &mut Vec<String>,
    ) -> Result<(Work, Look)> {
        let polled = Cell::new(Instant::now());
        let is_cancelled = || {
            polled.get().elapsed() >= POLL && {
                polled.set(Instant::now());
                self.store.revision() != revision
            }
        };
        let stop_time = current.limits().stop_time.0;
        let bounds = Bounds {
            root: &self.root,
            store: &self.store,
            started: question.started,
            stop_time,
            is_cancelled: &is_cancelled,
        };
        let mut assessor = Assessor::new(&bounds, false);
        let checks = current.checks();
        let named_inputs: Vec<_> = checks.iter().map(|check| inputs_digest(check, &bounds, &look)).collect();
        let strays: Vec<_> = current.pins.protected.changes().map(|(path, _)| path.to_owned()).collect();

        let mut reads = 1;
        let (mut work, edits) = loop {
            let assessed = assessor.assess(current, &look)?;
            if look.file.is_current(&self.root) {
                break assessed;
            }
            if reads == MOST_READS {
                bail!(
                    "{} keeps changing while it is being checked\nhint: stop what is writing to it",
                    look.file.name
                );
            }
            reads += 1;
            look = self.look_again(current, Some(std::mem::take(&mut look.tree)))?;
        };
        let edits = if current.pins.config.pinned.write_back.0 { &edits[..] } else { &[] };
        let wrote = look.file.write_back(&self.root, edits).unwrap_or_else(|error| {
            notes.push(format!("{error:#}"));
            false
        });
        if !assessor.has_run() {
            return Ok((work, if wrote { self.look_again(current, Some(look.tree))? } else { look }));
        }

        let after = self.look_again(current, None)?;
        let written: Vec<_> = look.tree.written_in(&after.tree).filter(|file| after.is_work(file)).collect();
        // A check's own output is no reason to run it again; an edit to tracked files is.
        let only_output = written.iter().all(|file| file.source == Source::Untracked);
        let memory = &mut current.memory;
        memory.noise.retain(|path, digest| after.tree.get(path).is_some_and(|file| file.digest() == *digest));
        memory.noise.extend(
            written
                .iter()
                .take(MOST_NOISE.saturating_sub(memory.noise.len()))
                .map(|file| (file.path.clone(), file.digest())),
        );
        memory.passes.retain(|command, _| {
            checks.iter().any(|check| check.run == *command) && assessor.passed(command).is_none()
        });
        for (check, before) in
            checks.iter().zip(named_inputs).filter(|(check, _)| assessor.passed(&check.run) == Some(true))
        {
            let now = inputs_digest(check, &bounds, &after)
                .filter(|now| Some(*now) == before || (only_output && check.inputs.is_empty()));
            memory.passes.extend(now.map(|digest| (check.run.clone(), digest)));
        }

        // A check runs the agent's code, which could change what is pinned.
        protect::excuse_output(&mut current.pins, &self.root, &after.tree, &strays);
        work.checks.extend(protect::result(&current.pins).filter(|_| strays.is_empty()));
        work.doubts.extend(after.doubts.iter().filter(|doubt| !look.doubts.contains(doubt)).cloned());
        Ok((work, after))
    }

    fn look_again(&self, current: &mut Loop, tree: Option<Tree>) -> Result<Look> {
        let look = self.look_with(current, Author::Agent, tree)?;
        match &look.vacancy {
            Some(vacancy) => bail!("{}", vacancy.reason),
            None => Ok(look),
        }
    }
}
