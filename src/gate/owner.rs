//! Which session a loop belongs to.

use jiff::{SignedDuration, Timestamp};

use crate::store::{Kind, Loop, Owner};
use crate::sys;

/// Where its process is unknown, a session is alive for this long after it last wrote.
const QUIET: SignedDuration = SignedDuration::from_mins(30);

/// The session that a hook or a control comes from.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    /// Empty for JSON that was piped by hand.
    pub session: String,
    pub pid: Option<u32>,
    pub transcript: Option<String>,
}

impl Loop {
    pub(super) fn is_owned_by(&self, caller: &Caller) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.session == caller.session)
    }

    /// The owner, if that is another session that is still at work here.
    pub(super) fn other_owner(&self, caller: &Caller) -> Option<&Owner> {
        let owner = self.owner.as_ref().filter(|owner| owner.session != caller.session)?;
        let in_turn = self.turn.is_some() && !self.memory.aside.contains(&owner.session);
        ((in_turn || self.kind != Kind::Auto) && is_alive(owner, caller)).then_some(owner)
    }

    pub(super) fn hand_to(&mut self, caller: &Caller) {
        if !self.is_owned_by(caller) {
            (self.memory.last_block, self.memory.woken) = (None, false);
            self.memory.background.clear();
        }
        let Caller { session, pid, transcript } = caller.clone();
        self.owner = Some(Owner { session, pid, transcript, bound: None });
    }
}

fn is_alive(owner: &Owner, caller: &Caller) -> bool {
    if let Some(pid) = owner.pid {
        // `/clear` makes a new session in the same process.
        return caller.pid != Some(pid) && sys::is_running(pid);
    }
    let written = owner.transcript.as_ref().and_then(|path| std::fs::metadata(path).ok()?.modified().ok());
    let heard = written.and_then(|time| Timestamp::try_from(time).ok()).or(owner.bound);
    heard.is_some_and(|time| Timestamp::now().duration_since(time).abs() < QUIET)
}
