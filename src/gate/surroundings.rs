//! What is cheap to know about a loop and its owner, before any file of the project is read.

use jiff::SignedDuration;

use super::observe::no_plan;
use super::update::Update;
use super::verdict::NothingToJudge;
use crate::agents::interruption::{self, Interruption};
use crate::agents::transcript;
use crate::pins::ChangedBy;
use crate::project::config::Activation;
use crate::state::{Caller, Loop};
use crate::sys;

/// Where its process is unknown, a session is alive for this long after it last wrote.
const QUIET: SignedDuration = SignedDuration::from_mins(30);

#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// We run inside a check, a judge or an agent that this root's gate started.
    pub is_our_child: bool,
    /// The hook has `--manual`.
    pub is_manual_hook: bool,
    /// The config on disk says that nothing runs until `start`.
    pub is_manual_config: bool,
    /// Set where there is no plan, no config and no flag to go by.
    pub no_plan: Option<NothingToJudge>,
    pub owners_process_runs: bool,
    pub owner_was_heard_lately: bool,
    /// Set if the person has cut the owner's open turn short.
    pub interruption: Option<Interruption>,
}

impl Surroundings {
    pub fn of(update: &Update) -> Self {
        Self::find(update, None)
    }

    pub fn at_stop(update: &Update, caller: &Caller) -> Self {
        Self::find(update, Some(caller))
    }

    fn find(update: &Update, stopping: Option<&Caller>) -> Self {
        let Update { gate, state, clock, .. } = update;
        let root = &gate.root;
        let mut around = Self {
            is_our_child: root.is_active() || gate.loop_root.is_active(),
            is_manual_hook: gate.is_manual_hook,
            ..Self::default()
        };
        // A manual hook reads nothing of a project until a loop is started there.
        if gate.is_manual_hook && !state.is_started() {
            return around;
        }
        if let Some(owner) = &state.owner {
            around.owners_process_runs = owner.pid.is_some_and(sys::is_running);
            let heard = owner.transcript.as_deref().and_then(transcript::last_written).or(owner.bound);
            around.owner_was_heard_lately =
                heard.is_some_and(|time| clock.now.duration_since(time).abs() < QUIET);
            // An agent that stops was not cut short.
            if let (Some(path), Some(turn)) = (&owner.transcript, &state.turn)
                && stopping.is_none_or(|caller| caller.session != owner.session)
            {
                around.interruption = interruption::find(path, turn.transcript_bytes);
            }
        }
        if state.is_watching() {
            return around;
        }
        if root.has_plan_or_config(None) {
            around.is_manual_config =
                root.config().is_ok_and(|config| config.activation == Activation::Manual);
        } else if gate.flags.checks.is_empty() && gate.flags.plan.is_none() {
            around.no_plan = Some(no_plan(root));
        }
        around
    }

    /// Whose the changes to the files are. They are the agent's while a turn is open.
    /// Esc and API errors send no stop, so a turn may still be open at the next prompt.
    pub fn changed_by(&self, state: &Loop) -> ChangedBy {
        if state.turn.is_none() {
            return ChangedBy::Person;
        }
        match &self.interruption {
            Some(interruption) => ChangedBy::Both(interruption.clone()),
            None => ChangedBy::Agent,
        }
    }
}
