//! Entry points for the targets in `.ci/fuzz/`. Each panics if a promise is broken.

use crate::config::AgentName;
use crate::plan::matching::{self, Earlier, Fate};
use crate::plan::{Document, Edit, Format, Mark};

fn documents(data: &[u8]) -> impl Iterator<Item = (Format, Document)> {
    let read = |format| Some((format, Document::read(data.to_vec(), format, None).ok()?));
    [Format::Markdown, Format::Json].into_iter().filter_map(read)
}

pub fn plan(data: &[u8]) {
    let _ = Document::read(data.to_vec(), Format::Markdown, Some("a"));
    for (_, document) in documents(data) {
        let tasks = &document.plan.tasks;
        crate::plan::mentioned_files(document.text());
        crate::plan::sounds_deferred(document.text());
        let earlier: Vec<_> =
            tasks.iter().map(|task| Earlier { text: &task.text, parent: task.parent }).collect();
        assert!(!matching::fates(&earlier, tasks).contains(&Fate::Lost));
        let (first, second) = tasks.split_at(tasks.len() / 2);
        assert_eq!(matching::fates(&earlier[..first.len()], second).len(), first.len());
    }
}

pub fn write_back(data: &[u8]) {
    for (format, before) in documents(data).filter(|(_, document)| document.plan.warnings.is_empty()) {
        let claimed =
            || (0..before.plan.tasks.len()).filter(|&at| before.plan.tasks[at].mark == Mark::Claimed);
        for edit in [Edit::Stamp, Edit::Untick] {
            let Ok(Some(bytes)) = before.edited(&claimed().map(edit).collect::<Vec<_>>()) else { continue };
            let after = Document::read(bytes, format, None).expect("an edited plan still reads").plan;
            assert_eq!(after.tasks.len(), before.plan.tasks.len());
            for (old, new) in before.plan.tasks.iter().zip(&after.tasks) {
                let stays_claimed = old.mark == Mark::Claimed && edit(0) == Edit::Stamp(0);
                assert_eq!((new.mark == Mark::Claimed, &new.checks), (stays_claimed, &old.checks));
            }
        }
    }
}

pub fn payload(data: &[u8]) {
    let _ = crate::host::Payload::parse(data);
    let _ = crate::config::parse(data);
}

pub fn events(data: &[u8]) {
    for name in [AgentName::Claude, AgentName::Codex, AgentName::Gemini, AgentName::Opencode] {
        crate::agent::replay::replay(name, data, data.last().copied().unwrap_or_default().into());
    }
}
