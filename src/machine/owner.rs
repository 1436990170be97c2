//! The one session whose stops a loop judges.

use super::state::{Loop, Owner};

/// What `run` is called as an owner.
pub const RUN: &str = "ralph-gate run";

/// The session that a hook or a control comes from.
#[derive(Clone, Debug)]
pub struct Caller {
    /// Empty for JSON that was piped by hand.
    pub session: String,
    pub pid: Option<u32>,
    pub transcript: Option<String>,
}

impl Loop {
    pub fn is_owned_by(&self, caller: &Caller) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.session == caller.session)
    }

    /// Whether the loop is `run`'s, which holds it until it ends or is killed.
    pub fn is_owned_by_run(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.session == RUN)
    }

    /// Only the person can know that an owner is gone whose process is unknown.
    pub fn free(&mut self) {
        if let Some(owner) = &mut self.owner {
            owner.is_freed = owner.pid.is_none();
        }
    }

    pub fn hand_to(&mut self, caller: &Caller) {
        if !self.is_owned_by(caller) {
            self.forget_last_stop();
        }
        let Caller { session, pid, transcript } = caller.clone();
        self.owner = Some(Owner { session, pid, transcript, bound: None, is_freed: false });
    }
}
