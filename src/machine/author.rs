//! Who did what. Nothing else decides that.

use super::{BegunBy, ControlCall, Loop, Surroundings};
use crate::verdict::pins::Author;

/// Whose the changes since the last observation are: the agent's while a turn is open.
/// Esc and API errors send no stop, so a turn may still be open at the next prompt.
pub(super) fn of_changes(current: &Loop) -> Author {
    if current.turn.is_some() { Author::Agent } else { Author::Person }
}

/// The same, at a stop that begins a turn because no prompt was seen.
pub(super) fn before_unprompted_stop(current: &Loop) -> Author {
    // `start` has only just recorded the files, so the loop's first stop is guarded even so.
    if current.is_started() && current.number == 0 { Author::Agent } else { Author::Person }
}

/// A control is the agent's if it comes from inside a turn that the person did not begin with it.
pub(super) fn of_control(current: &Loop, call: &ControlCall, around: &Surroundings) -> Author {
    if current.begun_by == BegunBy::Nobody {
        return if around.is_our_child { Author::Agent } else { Author::Person };
    }
    let is_from_owner = call.caller.as_ref().is_some_and(|caller| current.is_owned_by(caller));
    let is_unasked = current.turn.as_ref().is_some_and(|turn| turn.command != Some(call.control));
    if (is_from_owner || around.is_our_child) && is_unasked { Author::Agent } else { Author::Person }
}
