//! Boxes that explain the markers, such as `- [ ] = to do`, and are no tasks.

use super::wording::{Wording, plain};

const STATES: [&str; 24] = [
    "to do",
    "todo",
    "not started",
    "not done",
    "not yet started",
    "open",
    "pending",
    "incomplete",
    "planned",
    "in progress",
    "wip",
    "done",
    "complete",
    "completed",
    "finished",
    "blocked",
    "skipped",
    "optional",
    "待办",
    "未开始",
    "未完成",
    "进行中",
    "已完成",
    "完成",
];
const LONGEST: usize = 100;

/// Whether `line` announces a legend.
pub fn is_title(line: &str) -> bool {
    if line.len() > LONGEST {
        return false;
    }
    let title = line.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    ["legend", "markers", "symbols", "图例"].iter().any(|word| title.ends_with(word))
        || matches!(&*title, "key" | "status key")
}

/// Whether `text`, which follows a box, says what that box means. "Done" alone may well be
/// a task, so it takes a sign before it, or a title above.
pub fn is_entry(text: &str, is_under_title: bool) -> bool {
    if text.len() > LONGEST {
        return false;
    }
    let text = text.trim();
    if is_definition(text) {
        let meaning = format!(" {} ", plain(text));
        return STATES.iter().any(|state| meaning.contains(&format!(" {state} ")));
    }
    (has_sign(text) || is_under_title) && is_state(Wording::of(text).subject)
}

pub fn is_definition(text: &str) -> bool {
    text.starts_with(['=', '＝']) || text.starts_with("means ")
}

pub fn has_sign(text: &str) -> bool {
    text.starts_with(['-', '–', '—', ':', '：', '→'])
}

/// Whether `text` is nothing but the name of a state.
pub fn is_state(text: &str) -> bool {
    text.len() <= LONGEST && STATES.contains(&plain(text).trim_end_matches(" task"))
}
