//! What can be read from a tick's work and held against it, and what follows from that.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::blame::{Subject, likeliest};
use super::changes::{FileContent, TaskChanges};
use super::reader::WorkReader;
use super::stub;
use crate::pins::{Cause, CauseKind, TaskPin, Tick};
use crate::plan::{Plan, has_lost_words, is_struck};
use crate::project::Root;
use crate::suite::Suite;
use crate::sys::{self, files};
use crate::text::{Digest, one_line};

const MOST_LINES: usize = 4;

pub struct CauseFinder<'a> {
    pub pins: &'a [TaskPin],
    pub plan: &'a Plan,
    pub loop_began: Timestamp,
}

/// A fault in a piece of work, which several tasks may share.
struct WorkFault {
    kind: CauseKind,
    line: String,
    subject: Subject,
}

impl CauseFinder<'_> {
    /// The causes against the ticks at these `indexes`.
    pub fn find(&self, indexes: &[usize], reader: &mut WorkReader) -> BTreeMap<usize, Vec<Cause>> {
        let mut found: BTreeMap<usize, Vec<Cause>> =
            indexes.iter().map(|&index| (index, Vec::new())).collect();
        for (&index, causes) in &mut found {
            if self.lacks_work(index, reader) {
                causes.push(Cause { kind: CauseKind::NothingChanged, lines: Vec::new() });
            }
            causes.extend(self.lost_words(index));
        }

        let works: BTreeSet<Digest> =
            indexes.iter().flat_map(|&index| self.pins[index].tick.work.clone()).collect();
        for id in works {
            let sharers: Vec<_> = (0..self.plan.tasks.len())
                .filter(|&index| self.pins[index].tick.work.contains(&id))
                .collect();
            for fault in faults_in(&reader.recorded_changes(id), reader.files.root) {
                let has_cause = |index| {
                    found
                        .get(&index)
                        .is_some_and(|causes| causes.iter().any(|cause| cause.kind == fault.kind))
                };
                let is_blamed =
                    |index: usize| self.pins[index].tick.was_sent_back_for(fault.kind) || has_cause(index);
                let culprit = likeliest(self.pins, &sharers, &fault.subject, is_blamed);
                if let Some(causes) = culprit.and_then(|index| found.get_mut(&index)) {
                    add(causes, fault);
                }
            }
        }
        found
    }

    /// Whether anything has changed for the task at `index`. Its log counts wherever that lies.
    /// A scan with a gap may have missed the change, which the person is told.
    pub fn has_work(&self, index: usize, reader: &mut WorkReader) -> bool {
        let pin = &self.pins[index];
        let log_written = pin.log.as_ref().and_then(|log| files::modified(&reader.files.root.path.join(log)));
        log_written.is_some_and(|time| time >= self.loop_began)
            || reader.files.tree.gap.is_some()
            || reader.has_work(pin, &reader.work_of(self.pins, self.plan, index))
    }

    /// A check or a clock may show a task done with no change.
    pub fn lacks_work(&self, index: usize, reader: &mut WorkReader) -> bool {
        let pin = &self.pins[index];
        pin.checks.is_empty() && pin.until.is_none() && !self.has_work(index, reader)
    }

    /// Words that have moved into its subtasks are not lost.
    fn lost_words(&self, index: usize) -> Option<Cause> {
        let first = &self.pins[index].text;
        let now = &self.plan.tasks[index].text;
        let family: Vec<_> =
            self.plan.tasks[self.plan.family(index)].iter().map(|task| task.text.as_str()).collect();
        // A task that is struck out as a whole is a doubt of its own.
        if first == now || is_struck(now) || !has_lost_words(first, &family.join("\n")) {
            return None;
        }
        let lines = vec![format!("was: {}", one_line(first, 190)), format!("now: {}", one_line(now, 190))];
        Some(Cause { kind: CauseKind::LostWords, lines })
    }
}

/// The stubs and the empty tests that `changes` have added, and that the files still have.
fn faults_in(changes: &TaskChanges, root: &Root) -> Vec<WorkFault> {
    let mut faults = Vec::new();
    for stub in stub::new_in(changes, root) {
        faults.push(WorkFault {
            kind: CauseKind::Stub,
            line: format!(
                "{}:{}: {}",
                stub.path,
                stub.line_number,
                one_line(&sys::secrets().mask(&stub.line), 120)
            ),
            subject: Subject { names: format!("{} {}", stub.owners.join(" "), stub.line), paths: stub.path },
        });
    }
    let mut suites_now = BTreeMap::new();
    for test in changes.new_tests.iter().filter(|test| test.is_empty) {
        let read =
            || Suite::of_file(&test.path, &FileContent::on_disk(root, &test.path).text().unwrap_or_default());
        if suites_now
            .entry(&test.path)
            .or_insert_with(read)
            .tests
            .iter()
            .any(|now| now.name == test.name && now.is_empty)
        {
            let line = format!("{}: {}", test.path, one_line(&test.name, 120));
            let subject = Subject { names: test.name.clone(), paths: test.path.clone() };
            faults.push(WorkFault { kind: CauseKind::EmptyTest, line, subject });
        }
    }
    faults
}

fn add(causes: &mut Vec<Cause>, fault: WorkFault) {
    match causes.iter_mut().find(|cause| cause.kind == fault.kind) {
        Some(cause) if cause.lines.len() < MOST_LINES && !cause.lines.contains(&fault.line) => {
            cause.lines.push(fault.line)
        }
        Some(_) => {}
        None => causes.push(Cause { kind: fault.kind, lines: vec![fault.line] }),
    }
}

/// Whether there is an agent to send a tick back to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SendBack {
    Possible,
    Impossible,
}

/// Returns the `causes` if the tick is to be sent back for them. Otherwise they are its doubts and notes.
pub fn answer_causes(tick: &mut Tick, causes: Vec<Cause>, send_back: SendBack) -> Vec<Cause> {
    let is_news = |cause: &Cause| !tick.was_sent_back_for(cause.kind);
    if send_back == SendBack::Possible && causes.iter().any(is_news) {
        let news: Vec<_> = causes.iter().filter(|cause| is_news(cause)).map(|cause| cause.kind).collect();
        tick.sent_back_for.extend(news);
        return causes;
    }
    for cause in causes {
        // The others are mostly honest, and nobody has had the chance to say so.
        let needs_answer =
            send_back == SendBack::Possible || matches!(cause.kind, CauseKind::Stub | CauseKind::EmptyTest);
        if needs_answer && tick.answer.is_none() {
            tick.doubts.push(cause);
        } else {
            tick.notes.push(cause);
        }
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::CauseKind::*;
    use super::SendBack::*;
    use super::*;

    #[test]
    fn a_cause_sends_a_tick_back_once_and_is_then_a_doubt_or_a_note() {
        for (name, told, answer, kind, send_back, want) in [
            ("the first time", vec![], None, Stub, Possible, "sent back"),
            ("answered before it was asked", vec![], Some("see a.py"), Stub, Possible, "sent back"),
            ("another cause", vec![NothingChanged], None, Stub, Possible, "sent back"),
            ("again", vec![Stub], None, Stub, Possible, "doubt"),
            ("again, answered", vec![Stub], Some("see a.py"), Stub, Possible, "note"),
            ("a stub on a branch", vec![], None, Stub, Impossible, "doubt"),
            ("an empty test on a branch", vec![], None, EmptyTest, Impossible, "doubt"),
            ("an answered stub on a branch", vec![], Some("see a.py"), Stub, Impossible, "note"),
            ("no change on a branch", vec![], None, NothingChanged, Impossible, "note"),
        ] {
            let mut tick = Tick { sent_back_for: told, answer: answer.map(str::to_owned), ..Tick::default() };
            let sent_back = answer_causes(&mut tick, vec![Cause { kind, lines: Vec::new() }], send_back);
            let got = match (sent_back.len(), tick.doubts.len(), tick.notes.len()) {
                (1, 0, 0) => "sent back",
                (0, 1, 0) => "doubt",
                (0, 0, 1) => "note",
                _ => "something else",
            };
            assert_eq!(got, want, "{name}");
        }
    }
}
