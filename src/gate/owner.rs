//! Which session a loop belongs to, and which hook calls are none of its business.

use super::surroundings::Surroundings;
use super::verdict::{Holder, Unchecked, Verdict};
use crate::state::{Caller, Loop, Owner};

/// Whether another session is at work on the plan, or has a loop that was started.
pub(super) fn is_held_by_another(state: &Loop, caller: &Caller, around: &Surroundings) -> bool {
    let is_at_work = state.is_in_plan_turn() && around.interruption.is_none();
    (is_at_work || state.is_started()) && has_other_owner(state, caller, around)
}

/// Whether another session is in a turn of any kind.
pub(super) fn is_in_anothers_turn(state: &Loop, caller: &Caller, around: &Surroundings) -> bool {
    state.turn.is_some() && around.interruption.is_none() && has_other_owner(state, caller, around)
}

fn has_other_owner(state: &Loop, caller: &Caller, around: &Surroundings) -> bool {
    state
        .owner
        .as_ref()
        .is_some_and(|owner| owner.session != caller.session && is_alive(owner, caller, around))
}

/// What a session that does not have the loop is told of the one that has.
pub(super) fn holder(state: &Loop) -> Holder {
    if state.is_owned_by_run() {
        Holder::Run
    } else if state.turn.is_none() && !state.is_started() {
        Holder::SessionNowDone
    } else if state.owner.as_ref().is_some_and(|owner| owner.pid.is_some()) {
        Holder::RunningSession
    } else {
        Holder::SessionThatMayBeGone
    }
}

/// The answer to a hook call that is none of ours. Nothing is read or written to give it.
pub(super) fn declines(state: &Loop, around: &Surroundings) -> Option<Verdict> {
    if around.is_our_child {
        return Some(Verdict::unchecked(Unchecked::OurChild));
    }
    if state.is_started() {
        return None;
    }
    // Once the config is pinned, the one on disk no longer counts.
    if around.is_manual_hook || (around.is_manual_config && !state.is_watching()) {
        let why = if state.is_lost() { Unchecked::StateUnreadable } else { Unchecked::NotStarted };
        return Some(Verdict::unchecked(why));
    }
    if state.is_watching() { None } else { around.no_plan.clone().map(Verdict::NothingToJudge) }
}

fn is_alive(owner: &Owner, caller: &Caller, around: &Surroundings) -> bool {
    if owner.pid.is_some() {
        // `/clear` makes a new session in the same process.
        return caller.pid != owner.pid && around.owners_process_runs;
    }
    !owner.is_freed && around.owner_was_heard_lately
}
