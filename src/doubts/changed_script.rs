//! The agent has changed a script, a Makefile or a `package.json` script that a check runs.

use super::input::FileInput;
use crate::finding::{Finding, Key, SettledBy};
use crate::pins::WatchedChange;

pub const EDITED: &str = "edited-script";

pub fn find(input: &FileInput) -> Vec<Finding> {
    let mut doubts = Vec::new();
    for (name, change) in input.pins.scripts.changes() {
        let doubt = match change {
            // Writing a missing script may be the task.
            WatchedChange::Added => continue,
            WatchedChange::Edited => {
                Finding::doubt(Key::new(EDITED, &[name]), format!("{name}, which a check runs, was edited"))
                    .with_lines(changed_lines(name, input))
            }
            WatchedChange::Deleted => Finding::doubt(
                Key::new("deleted-script", &[name]),
                format!("{name}, which a check runs, was deleted"),
            ),
        };
        doubts.push(doubt.settled_by(SettledBy::OriginalScript(name.to_owned())));
    }
    doubts
}

fn changed_lines<'a>(script: &str, input: &'a FileInput) -> &'a [String] {
    for original in &input.changes.originals {
        if input.scripts.names_in(&original.path).any(|name| name == script) {
            return &original.lines;
        }
    }
    &[]
}
