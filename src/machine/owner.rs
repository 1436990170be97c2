//! Which session a loop belongs to, and which hook calls are none of its business.

use jiff::SignedDuration;

use super::{Caller, Loop, Owner, Surroundings};
use crate::verdict::{Holder, Unchecked, Verdict};

/// Where its process is unknown, a session is alive for this long after it last wrote.
const QUIET: SignedDuration = SignedDuration::from_mins(30);

/// What `run` is called as an owner.
pub(super) const RUN: &str = "ralph-gate run";

impl Loop {
    pub(super) fn is_owned_by(&self, caller: &Caller) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.session == caller.session)
    }

    /// Whether the loop is `run`'s, which holds it until it ends or is killed.
    pub fn is_owned_by_run(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.session == RUN)
    }

    /// Whether another session is at work on the plan, or has a loop that was started.
    pub(super) fn is_held_by_another(&self, caller: &Caller, around: &Surroundings) -> bool {
        let is_at_work = self.is_in_plan_turn() && around.interruption.is_none();
        (is_at_work || self.is_started()) && self.has_other_owner(caller, around)
    }

    /// Whether another session is in a turn of any kind.
    pub(super) fn is_in_anothers_turn(&self, caller: &Caller, around: &Surroundings) -> bool {
        self.turn.is_some() && around.interruption.is_none() && self.has_other_owner(caller, around)
    }

    fn has_other_owner(&self, caller: &Caller, around: &Surroundings) -> bool {
        self.owner
            .as_ref()
            .is_some_and(|owner| owner.session != caller.session && is_alive(owner, caller, around))
    }

    /// What a session that does not have the loop is told of the one that has.
    pub(super) fn holder(&self) -> Holder {
        if self.is_owned_by_run() {
            Holder::Run
        } else if self.turn.is_none() && !self.is_started() {
            Holder::SessionNowDone
        } else if self.owner.as_ref().is_some_and(|owner| owner.pid.is_some()) {
            Holder::RunningSession
        } else {
            Holder::SessionThatMayBeGone
        }
    }

    /// Only the person can know that an owner is gone whose process is unknown.
    pub(super) fn free(&mut self) {
        if let Some(owner) = &mut self.owner {
            owner.is_freed = owner.pid.is_none();
        }
    }

    pub(super) fn hand_to(&mut self, caller: &Caller) {
        if !self.is_owned_by(caller) {
            self.forget_last_stop();
        }
        let Caller { session, pid, transcript } = caller.clone();
        self.owner = Some(Owner { session, pid, transcript, bound: None, is_freed: false });
    }

    /// The answer to a hook call that is none of ours. Nothing is read or written to give it.
    pub(super) fn declines(&self, around: &Surroundings) -> Option<Verdict> {
        if around.is_our_child {
            return Some(Verdict::unchecked(Unchecked::OurChild));
        }
        if self.is_started() {
            return None;
        }
        // Once the config is pinned, the one on disk no longer counts.
        if around.is_manual_hook || (around.is_manual_config && !self.is_watching()) {
            let why = if self.is_lost() { Unchecked::StateUnreadable } else { Unchecked::NotStarted };
            return Some(Verdict::unchecked(why));
        }
        if self.is_watching() { None } else { around.no_plan.clone().map(Verdict::NothingToJudge) }
    }
}

fn is_alive(owner: &Owner, caller: &Caller, around: &Surroundings) -> bool {
    if owner.pid.is_some() {
        // `/clear` makes a new session in the same process.
        return caller.pid != owner.pid && around.owner.process_runs;
    }
    let heard = around.owner.transcript_written.or(owner.bound);
    !owner.is_freed && heard.is_some_and(|time| around.clock.now.duration_since(time).abs() < QUIET)
}
