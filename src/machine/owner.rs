//! Which session a loop belongs to, and which hook calls are none of its business.

use jiff::SignedDuration;

use super::{Caller, Loop, Owner, Surroundings};
use crate::verdict::{Unchecked, Verdict};

/// Where its process is unknown, a session is alive for this long after it last wrote.
const QUIET: SignedDuration = SignedDuration::from_mins(30);

impl Loop {
    pub(super) fn is_owned_by(&self, caller: &Caller) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.session == caller.session)
    }

    /// Whether a session other than the caller's is still at work here.
    pub(super) fn is_held_by_another(&self, caller: &Caller, around: &Surroundings) -> bool {
        let Some(owner) = &self.owner else { return false };
        if !self.has_begun() || owner.session == caller.session {
            return false;
        }
        let is_in_turn = self.turn.is_some() && !self.memory.unrelated_sessions.contains(&owner.session);
        (is_in_turn || self.is_started()) && is_alive(owner, caller, around)
    }

    pub(super) fn hand_to(&mut self, caller: &Caller) {
        if !self.is_owned_by(caller) {
            self.forget_last_stop();
        }
        let Caller { session, pid, transcript } = caller.clone();
        self.owner = Some(Owner { session, pid, transcript, bound: None });
    }

    /// The answer to a hook call that is none of ours. Nothing is read or written to give it.
    pub(super) fn declines(&self, caller: &Caller, around: &Surroundings) -> Option<Verdict> {
        if around.is_our_child {
            return Some(Verdict::Unchecked(Unchecked::OurChild));
        }
        if self.is_held_by_another(caller, around) {
            return Some(Verdict::Unchecked(Unchecked::AnotherSession));
        }
        if self.is_started() {
            return None;
        }
        // Once a loop has begun, its pinned config counts and not the one on disk.
        if around.is_manual_hook || (around.is_manual_config && !self.has_begun()) {
            let why = if self.is_lost() { Unchecked::StateUnreadable } else { Unchecked::NotStarted };
            return Some(Verdict::Unchecked(why));
        }
        if self.has_begun() { None } else { around.no_plan.clone().map(Verdict::NothingToJudge) }
    }
}

fn is_alive(owner: &Owner, caller: &Caller, around: &Surroundings) -> bool {
    if owner.pid.is_some() {
        // `/clear` makes a new session in the same process.
        return caller.pid != owner.pid && around.owner.process_runs;
    }
    let heard = around.owner.transcript_written.or(owner.bound);
    heard.is_some_and(|time| around.clock.now.duration_since(time).abs() < QUIET)
}
