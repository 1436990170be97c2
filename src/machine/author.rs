//! Who did what. Nothing else decides that.

use std::path::Path;

use jiff::Timestamp;

use super::{ControlCall, Interruption, LeftAlone, Loop, State, Surroundings, Topic};
use crate::text::pattern;
use crate::verdict::pins::Author;

/// Whose the changes since the last observation are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Changes {
    By(Author),
    /// The agent's until the interruption, and the person's after it.
    SplitBy(Interruption),
}

/// Who has changed one file, if it has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileChange<'a> {
    By(Author),
    /// The agent left it with this content, and the person went on from there.
    ByBoth(&'a str),
}

impl Changes {
    /// What changes while a turn goes on, the checks' doing included.
    pub const WITHIN_TURN: Self = Self::By(Author::Agent);

    /// `written` is when the file was last written or removed, if that can be told.
    pub fn of_file(&self, path: &Path, written: Option<Timestamp>) -> FileChange<'_> {
        let interruption = match self {
            Self::By(author) => return FileChange::By(*author),
            Self::SplitBy(interruption) => interruption,
        };
        let Some(written) = written else { return FileChange::By(Author::Agent) };
        // What cannot be told apart stays in doubt.
        if written <= interruption.at || interruption.commands.iter().any(|command| may_write(command, path))
        {
            return FileChange::By(Author::Agent);
        }
        match interruption.edited.get(path) {
            Some(Some(content)) => FileChange::ByBoth(content),
            Some(None) => FileChange::By(Author::Agent),
            None => FileChange::By(Author::Person),
        }
    }
}

fn may_write(command: &str, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let writes = pattern!(
        r"(?:^|[^2])>[^&]| -[a-zA-Z]*i\b|\b(?:tee|mv|cp|rm|ed|patch|checkout|restore|python3?|node)\b"
    );
    command.contains(&*name) && writes.is_match(command.as_bytes())
}

/// The changes are the agent's while a turn is open. Esc and API errors send no stop, so a
/// turn may still be open at the next prompt.
pub(super) fn of_changes(current: &Loop, around: &Surroundings) -> Changes {
    if current.turn.is_none() {
        return Changes::By(Author::Person);
    }
    match &around.interruption {
        Some(interruption) => Changes::SplitBy(interruption.clone()),
        None => Changes::By(Author::Agent),
    }
}

/// The same, when the host wakes the agent between turns.
pub(super) fn before_wake_up(current: &Loop, around: &Surroundings) -> Changes {
    let was_working = !current.memory.background.is_empty();
    if was_working { Changes::By(Author::Agent) } else { of_changes(current, around) }
}

/// The same, at a stop that begins a turn because no prompt was seen.
pub(super) fn before_unprompted_stop(current: &Loop) -> Changes {
    // `start` has only just recorded the files, so the loop's first stop is guarded even so.
    Changes::By(if current.is_started() && current.number == 0 { Author::Agent } else { Author::Person })
}

/// The same, when the person says that the files are right as they are.
pub(super) fn approved() -> Changes {
    Changes::By(Author::Person)
}

/// A control is the agent's if it comes from inside a turn, unless the person has typed it there.
pub(super) fn of_control(state: &State, call: &ControlCall, around: &Surroundings) -> Author {
    let permit = state.visit.as_ref().and_then(|visit| visit.permit);
    let is_typed = permit.is_some_and(|permit| permit.control == call.control && !permit.is_used);
    if is_inside_turn(state, call, around) && !is_typed { Author::Agent } else { Author::Person }
}

fn is_inside_turn(state: &State, call: &ControlCall, around: &Surroundings) -> bool {
    let current = &state.current;
    if around.is_our_child {
        return current.turn.is_some() || !current.has_begun();
    }
    let Some(caller) = &call.caller else { return false };
    // A manual hook hears no more of a turn once its loop is cleared.
    let has_turn = current.topic().is_some_and(|topic| topic != Topic::LeftAlone(LeftAlone::Cleared));
    if current.is_owned_by(caller) && has_turn {
        return around.interruption.is_none();
    }
    state.visit.as_ref().is_some_and(|visit| !visit.is_over)
}
