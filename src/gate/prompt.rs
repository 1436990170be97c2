//! A prompt: where a turn begins and the pins are taken.

use anyhow::Result;

use super::look::clock;
use super::other_work::is_about;
use super::{Caller, Gate, retrying};
use crate::evidence::transcript;
use crate::store::{Kind, Loop, Phase, Saved, Store, Turn, Unrelated};
use crate::text::Digest;

pub(super) const PLUGIN_PREFIX: &str = "/ralph-gate:";

#[derive(Clone, Debug)]
pub struct Prompt {
    pub caller: Caller,
    pub text: String,
    /// The host wrote it, when background work ended.
    pub is_notification: bool,
    pub manual: bool,
}

impl Gate {
    pub fn prompt(&self, prompt: &Prompt) -> Result<()> {
        let began = retrying(|| self.begin(prompt));
        // If the agent writes the plan, or mends the config, a person reads it before it is acted on.
        let is_unguarded = match &began {
            _ if prompt.manual || prompt.is_notification => None,
            Ok(unguarded) => *unguarded,
            Err(_) => self
                .store
                .load()
                .ok()
                .map(|(saved, _)| saved.live().is_none_or(|current| current.turn.is_none())),
        };
        is_unguarded.map_or(Ok(()), |unguarded| {
            Store::of(&self.home).set_left_alone(&prompt.caller.session, unguarded)
        })
    }

    /// Says whether the turn begins with nothing to judge by; `None` if the turn is none of ours.
    fn begin(&self, prompt: &Prompt) -> Result<Option<bool>> {
        let (clock, caller) = (clock(), &prompt.caller);
        let (saved, mut revision) = self.store.load()?;
        if saved.live().is_none() && !prompt.manual && !self.root.is_active() && self.is_bare() {
            return Ok(Some(true));
        }
        if self.declines(&saved, caller, prompt.manual)?.is_some() {
            return Ok(None);
        }
        let is_our_reason = |current: &Loop| {
            current.memory.last_block.is_some_and(|block| block.reason == Digest::of(prompt.text.trim()))
        };
        if prompt.is_notification || saved.live().is_some_and(is_our_reason) {
            if let Saved::Loop(mut current) = saved
                && prompt.is_notification
                && current.is_owned_by(caller)
                && !current.memory.background.is_empty()
            {
                current.memory.woken = true;
                self.commit(&mut current, &mut revision, None)?;
            }
            return Ok(None);
        }

        let was_live = saved.live().is_some();
        let mut current = Loop::from_saved(saved, &clock);
        // Esc and API errors send no stop, so a turn that is still open keeps its pins.
        let author = current.author();
        current.hand_to(caller);
        let command = prompt
            .text
            .trim_start()
            .strip_prefix(PLUGIN_PREFIX)
            .and_then(|rest| rest.split_whitespace().next());
        let is_fresh = current.turn.is_none();
        current.begin_turn(
            Turn { prompted: true, command: command.map(str::to_owned), ..Turn::default() },
            &clock,
        );
        self.take_flags(&mut current, is_fresh);
        let look = self.look(&mut current, author)?;
        if current.reason_to_end(&look).is_some() {
            if was_live && current.phase != Phase::Paused {
                current.enter(Phase::Cleared, &clock);
                current.turn = None;
                self.commit(&mut current, &mut revision, None)?;
            }
            return Ok((!current.awaits_start()).then_some(true));
        }
        if let (Some(turn), Kind::Auto) = (&mut current.turn, current.kind) {
            if is_about(&prompt.text, &look) {
                current.memory.aside.retain(|session| *session != caller.session);
            } else {
                turn.unrelated =
                    Some(Unrelated { plan: look.plan_digest(), tree: look.digest, asked: false });
            }
        }
        if let Some(path) = &caller.transcript
            && (current.kind == Kind::Auto || !current.memory.transcripts.contains_key(path))
        {
            transcript::skip_to_end(&mut current.memory.transcripts, path);
        }
        self.commit(&mut current, &mut revision, None)?;
        Ok(Some(false))
    }
}
