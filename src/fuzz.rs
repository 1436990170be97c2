//! Entry points for the targets in `.ci/fuzz/`. Each panics if a promise is broken.

use crate::plan::matching::{self, EarlierTask, TaskFate};
use crate::plan::{Document, Edit, Format, Mark, Task};
use crate::project::config::AgentName;

const FORMATS: [Format; 4] = [Format::Markdown, Format::Json, Format::JsonLines, Format::Yaml];

pub fn plan(data: &[u8]) {
    let _ = Document::read(data.to_vec(), Format::Markdown, Some("a"));
    for format in FORMATS {
        let Ok(document) = Document::read(data.to_vec(), format, None) else { continue };
        crate::plan::mentioned_files(document.text());
        crate::plan::sounds_deferred(document.text());
        check_matching(&document.plan.tasks);
    }
}

fn check_matching(tasks: &[Task]) {
    let earlier: Vec<_> = tasks.iter().map(EarlierTask::of).collect();
    let against_itself = matching::fates(&earlier, tasks);
    assert!(!against_itself.contains(&TaskFate::Lost));

    // The two halves serve as two different versions of a plan.
    let half = tasks.len() / 2;
    let between_halves = matching::fates(&earlier[..half], &tasks[half..]);
    assert_eq!(between_halves.len(), half);
}

pub fn write_back(data: &[u8]) {
    for format in FORMATS {
        let Ok(document) = Document::read(data.to_vec(), format, None) else { continue };
        if !document.plan.warnings.is_empty() {
            continue;
        }
        let tasks = &document.plan.tasks;
        if let Some(stamped) = edit_claimed_tasks(&document, format, Edit::Stamp) {
            for (old, new) in tasks.iter().zip(&stamped) {
                assert_eq!(new.mark == Mark::Claimed, old.mark == Mark::Claimed);
            }
        }
        if let Some(unticked) = edit_claimed_tasks(&document, format, Edit::Untick) {
            assert!(unticked.iter().all(|task| task.mark != Mark::Claimed));
        }
    }
}

/// The tasks after `edit`, if it changed the file. No edit may change their number or their checks.
fn edit_claimed_tasks(before: &Document, format: Format, edit: fn(usize) -> Edit) -> Option<Vec<Task>> {
    let mut edits = Vec::new();
    for (index, task) in before.plan.tasks.iter().enumerate() {
        if task.mark == Mark::Claimed {
            edits.push(edit(index));
        }
    }
    if before.cannot_reopen(&edits).is_some() {
        return None;
    }
    let Ok(Some(bytes)) = before.edited(&edits) else { return None };
    let after = Document::read(bytes, format, None).expect("an edited plan still reads");
    assert_eq!(after.plan.tasks.len(), before.plan.tasks.len());
    for (old, new) in before.plan.tasks.iter().zip(&after.plan.tasks) {
        assert_eq!(new.checks, old.checks);
    }
    Some(after.plan.tasks.clone())
}

pub fn payload(data: &[u8]) {
    let _ = crate::hosts::Payload::parse(data);
    let _ = crate::project::config::parse(data);
}

pub fn events(data: &[u8]) {
    let mut reader = crate::checks::ResultReader::default();
    reader.feed(data);
    reader.finish();
    let exit_code = data.last().copied().unwrap_or_default();
    for name in
        [AgentName::Claude, AgentName::Codex, AgentName::Gemini, AgentName::Opencode, AgentName::Copilot]
    {
        crate::agents::replay::replay(name, data, exit_code.into());
    }
}
