//! The doubts and notes about the ticks that stand, and the words for each cause.

use crate::finding::{Finding, Key, Weight};
use crate::pins::{Cause, CauseKind, EvidenceKind, TaskPin, TickStage};
use crate::text::{one_line, some_of};

const KIND: &str = "tick";

pub struct TickFinding {
    pub finding: Finding,
    /// The indexes of the pins that it is about.
    pub tasks: Vec<usize>,
}

pub fn is_about_a_tick(finding: &Finding) -> bool {
    finding.key.kind == KIND
}

/// `why` follows "since".
pub fn not_tried(why: &str) -> Finding {
    let sentence = format!("some new tests were not run on the old code, since {}", one_line(why, 300));
    Finding::note(Key::new("not-tried", &[]), sentence)
}

/// What is held against one task. Its lines come after it.
pub fn clause_of(kind: CauseKind) -> &'static str {
    match kind {
        CauseKind::NothingChanged => "nothing but the plan and diaries has changed for it",
        CauseKind::LostWords => "its text has lost words",
        CauseKind::Stub => "its new code says that it is a stub",
        CauseKind::EmptyTest => "a test that came with it has an empty body",
        CauseKind::PassesOnOldCode => {
            "its new tests pass without its code, so they do not show that it works"
        }
        CauseKind::Judge => "the judge did not find it done",
    }
}

/// `is_finished` says that no task is open.
pub fn findings(pins: &[TaskPin], is_finished: bool) -> Vec<TickFinding> {
    let mut found = Vec::new();
    let mut unanswered_with_no_change = Vec::new();
    for (index, pin) in pins.iter().enumerate().filter(|(_, pin)| pin.tick.stage == TickStage::Weighed) {
        for cause in &pin.tick.doubts {
            if cause.kind == CauseKind::NothingChanged {
                unanswered_with_no_change.push(index);
            } else {
                found.push(TickFinding { finding: of_cause(Weight::Doubt, pin, cause), tasks: vec![index] });
            }
        }
        for cause in &pin.tick.notes {
            found.push(TickFinding { finding: of_cause(Weight::Note, pin, cause), tasks: vec![index] });
        }
    }

    match mostly_unchanged(pins) {
        Some((unchanged, all)) if is_finished && unchanged.len() > unanswered_with_no_change.len() => {
            let sentence = format!(
                "nothing was changed for {} of the {all} ticks that no check or judge has granted",
                unchanged.len()
            );
            found.push(about_several("mostly-unchanged", &sentence, pins, unchanged));
        }
        _ if !unanswered_with_no_change.is_empty() => {
            let sentence = "ticked again with no change and no `because`";
            found.push(about_several("unchanged", sentence, pins, unanswered_with_no_change));
        }
        _ => {}
    }
    found
}

/// Of the finding that `cause` makes for the task with this `text`.
pub fn key_of(cause: &Cause, text: &str) -> Key {
    Key::new(KIND, &[cause.kind.into(), text])
}

fn of_cause(weight: Weight, pin: &TaskPin, cause: &Cause) -> Finding {
    let key = key_of(cause, &pin.text);
    let mut sentence = format!("\"{}\" is ticked, but {}", one_line(&pin.text, 80), clause_of(cause.kind));
    let mut lines = cause.lines.clone();
    if cause.kind == CauseKind::Judge {
        sentence += &format!(": {}", std::mem::take(&mut lines).join(" "));
    }
    let answer =
        pin.tick.answer.as_ref().map(|answer| format!("The agent says: \"{}\"", one_line(answer, 400)));
    match answer {
        Some(answer) if weight == Weight::Note => sentence += &format!(". {answer}"),
        _ => lines.extend(answer),
    }
    Finding::new(weight, key, sentence).with_lines(&lines)
}

fn about_several(kind: &str, sentence: &str, pins: &[TaskPin], tasks: Vec<usize>) -> TickFinding {
    let titles: Vec<_> =
        tasks.iter().map(|&index| format!("\"{}\"", one_line(&pins[index].text, 60))).collect();
    let key = Key::new(KIND, &[kind, &titles.join("\n")]);
    TickFinding { finding: Finding::doubt(key, format!("{sentence}: {}", some_of(&titles))), tasks }
}

/// The ticks with no change and the number of all, less those that a check, a clock or the judge has granted.
/// `None` unless the first are more than half.
fn mostly_unchanged(pins: &[TaskPin]) -> Option<(Vec<usize>, usize)> {
    let counts = |pin: &TaskPin| {
        pin.tick.stage == TickStage::Weighed && pin.until.is_none() && pin.evidence() < EvidenceKind::Judged
    };
    let all: Vec<_> = (0..pins.len()).filter(|&index| counts(&pins[index])).collect();
    let unchanged: Vec<_> =
        all.iter().copied().filter(|&index| pins[index].evidence() == EvidenceKind::None).collect();
    if 2 * unchanged.len() > all.len() { Some((unchanged, all.len())) } else { None }
}
