//! What can be read from a tick's work and held against it, and what follows from that.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::blame::{Subject, likeliest};
use super::changes::{FileContent, TaskChanges};
use super::reader::WorkReader;
use super::stub::{self, Stub};
use crate::pins::{Cause, CauseKind, TaskPin, Tick};
use crate::plan::{Plan, has_lost_words, is_struck};
use crate::suite::{Suite, is_source};
use crate::sys::{self, files};
use crate::text::{Digest, one_line};

const MOST_LINES: usize = 4;

pub struct CauseFinder<'a> {
    pub pins: &'a [TaskPin],
    pub plan: &'a Plan,
    pub loop_began: Timestamp,
    pub has_open_box: bool,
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
            // What has changed since then is the next task's, if there is one.
            let changes = if self.has_open_box { reader.recorded_changes(id) } else { reader.changes(&[id]) };
            for fault in faults_in(&changes, id, reader) {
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

    /// A check or a clock may show a task done with no change, unless the person has rejected it as it is.
    pub fn lacks_work(&self, index: usize, reader: &mut WorkReader) -> bool {
        let pin = &self.pins[index];
        let needs_work = (pin.checks.is_empty() && pin.until.is_none()) || pin.why_rejected().is_some();
        needs_work && !self.has_work(index, reader)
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

/// The stubs and the empty tests that `changes`, which are of the work `id`, have added, and that the files still have.
fn faults_in(changes: &TaskChanges, id: Digest, reader: &mut WorkReader) -> Vec<WorkFault> {
    let stubs = stub::added_by(changes);
    let empty_tests: Vec<_> = changes.new_tests.iter().filter(|test| test.is_empty).collect();
    let mut paths: BTreeSet<_> = stubs.iter().map(|stub| stub.path.clone()).collect();
    paths.extend(empty_tests.iter().map(|test| test.path.clone()));
    if paths.iter().any(|path| reader.files.lacks(path)) {
        paths.extend(reader.files_made_after(&[id]).into_iter().filter(|path| is_source(path)));
    }

    let mut faults = Vec::new();
    for path in paths {
        let text = FileContent::on_disk(reader.files.root, &path).text().unwrap_or_default();
        let standing =
            stub::stubs_in(&path, &text).into_iter().filter(|now| stubs.iter().any(|stub| stub.is_like(now)));
        faults.extend(standing.map(WorkFault::of_stub));
        if !empty_tests.is_empty() {
            let mut tests = Suite::of_file(&path, &text).tests;
            tests.retain(|now| now.is_empty && empty_tests.iter().any(|test| test.name == now.name));
            faults.extend(tests.iter().map(|test| WorkFault::of_empty_test(&path, &test.name)));
        }
    }
    faults
}

impl WorkFault {
    fn of_stub(stub: Stub) -> Self {
        let code = one_line(&sys::secrets().mask(&stub.line), 120);
        Self {
            kind: CauseKind::Stub,
            line: format!("{}:{}: {code}", stub.path, stub.line_number),
            subject: Subject { names: format!("{} {}", stub.owners.join(" "), stub.line), paths: stub.path },
        }
    }

    fn of_empty_test(path: &str, name: &str) -> Self {
        Self {
            kind: CauseKind::EmptyTest,
            line: format!("{path}: {}", one_line(name, 120)),
            subject: Subject { names: name.into(), paths: path.into() },
        }
    }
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
    use super::CauseKind::{EmptyTest, NothingChanged, Stub};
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
