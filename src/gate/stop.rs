//! A stop: whose it is, which turn it belongs to, and whether it is judged.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};

use super::evaluate::Question;
use super::look::{Look, clock};
use super::{Answer, Caller, Gate, is_cancelled, retrying};
use crate::config::Activation;
use crate::evidence::transcript;
use crate::store::journal::Event;
use crate::store::{Delivery, Kind, LockKind, Loop, Phase, Revision, Saved, Store, Turn};
use crate::sys::files::Lock;
use crate::text::Digest;
use crate::verdict::pins::Author;
use crate::verdict::{Background, Outcome, Stop, Verdict};

/// One stop that comes through two registrations comes through both within this time.
const ECHO: SignedDuration = SignedDuration::from_secs(5);

const NOT_STARTED: &str = "manual activation, and no loop has been started";

/// What the host says of whether this stop follows a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    Set,
    Unset,
    /// The host resets its flag, but this digest of the prompt stays the same through a turn.
    IfSamePrompt(Digest),
    Unreported,
}

#[derive(Clone, Debug)]
pub struct StopEvent {
    pub caller: Caller,
    pub flag: Flag,
    /// Of the prompt, where the payload has it.
    pub prompt: Option<Digest>,
    pub background: Vec<Background>,
    pub plan_mode: bool,
    pub once: bool,
    pub manual: bool,
    pub counts_tokens: bool,
    /// The same for one stop, whichever registration brings it.
    pub identity: Digest,
    /// The registration that brought it.
    pub route: Digest,
}

impl Gate {
    pub fn stop(&self, event: &StopEvent) -> Result<Answer> {
        let (started, arrived) = (Instant::now(), Timestamp::now());
        let (saved, revision) = self.store.load()?;
        if let Some(answer) = self.declines(&saved, &event.caller, event.manual)? {
            return Ok(answer);
        }
        let patience = saved.live().map_or_else(|| Loop::default().limits(), Loop::limits).stop_time.0;
        let _queue = self.queue(&event.caller, patience)?;
        let mut loaded = Some((saved, revision)).filter(|_| self.store.revision() == revision);
        let mut is_retry = false;
        retrying(|| {
            let (saved, mut revision) = loaded.take().map_or_else(|| self.store.load(), Ok)?;
            let in_turn = std::mem::replace(&mut is_retry, true);
            match self.declines(&saved, &event.caller, event.manual)? {
                Some(answer) if !in_turn || saved.live().is_some() => Ok(answer),
                _ => self.admit(saved, &mut revision, event, (started, arrived), in_turn),
            }
        })
    }

    /// Waits for any other evaluation to end, unless that makes this stop someone else's.
    fn queue(&self, caller: &Caller, patience: Duration) -> Result<Option<Lock>> {
        let started = Instant::now();
        loop {
            match self.store.lock(LockKind::Evaluation, Duration::from_millis(100)) {
                // Where no lock can be made nothing can be saved, and the verdict says so.
                Err(_) => return Ok(None),
                Ok(Some(lock)) => return Ok(Some(lock)),
                Ok(None)
                    if self
                        .store
                        .load()?
                        .0
                        .live()
                        .is_some_and(|current| current.other_owner(caller).is_some()) =>
                {
                    return Ok(None);
                }
                Ok(None) if started.elapsed() >= patience => {
                    bail!("another stop is still being checked\nhint: see `ralph-gate status`")
                }
                Ok(None) => {}
            }
        }
    }

    /// The answer to an event that is none of ours. Nothing is written to give it.
    pub(super) fn declines(&self, saved: &Saved, caller: &Caller, manual: bool) -> Result<Option<Answer>> {
        let live = saved.live();
        let reason = if self.root.is_active() {
            "this session was started by ralph-gate itself"
        } else if live.is_some_and(|current| current.other_owner(caller).is_some()) {
            "the loop belongs to another session"
        } else if live.is_some_and(|current| current.kind != Kind::Auto) {
            return Ok(None);
        } else if manual || (live.is_none() && self.is_configured_manual()?) {
            if let Saved::Lost = saved {
                bail!(
                    "the state in {} is unreadable\nhint: run `ralph-gate start` to begin again, or `ralph-gate clear`",
                    self.store.folder().display()
                );
            }
            NOT_STARTED
        } else {
            return Ok((live.is_none() && self.is_bare()).then(|| self.no_plan().into()));
        };
        Ok(Some(Answer::inactive(reason)))
    }

    /// Whether there is no plan, config or flag to go by.
    pub(super) fn is_bare(&self) -> bool {
        self.flags.checks.is_empty() && self.flags.plan.is_none() && !self.root.has_plan_or_config(None)
    }

    fn is_configured_manual(&self) -> Result<bool> {
        Ok(self.root.config()?.activation == Activation::Manual)
    }

    fn admit(
        &self,
        saved: Saved,
        revision: &mut Revision,
        event: &StopEvent,
        (started, arrived): (Instant, Timestamp),
        is_retry: bool,
    ) -> Result<Answer> {
        let (clock, caller) = (clock(), &event.caller);
        let saved = match saved {
            Saved::Loop(mut current) => {
                if current.is_echo(event, arrived) {
                    self.save_quietly(&mut current, revision, None)?;
                    return Ok(Answer::inactive("this stop has been answered through another registration"));
                }
                let in_turn = current
                    .turn
                    .as_ref()
                    .is_some_and(|turn| event.flag == Flag::Set || (turn.prompted && !turn.stopped));
                if current.phase == Phase::Cleared && (is_retry || (in_turn && current.is_owned_by(caller))) {
                    current.turn = None;
                    self.save_quietly(&mut current, revision, None)?;
                    return Ok(Answer::inactive("the loop was cleared"));
                }
                Saved::Loop(current)
            }
            other => other,
        };
        let was_live = saved.live().is_some();
        let mut current = Loop::from_saved(saved, &clock);
        let is_new_owner = !current.is_owned_by(caller);
        current.hand_to(caller);
        let flagged = current.follows_block(event);
        let goes_on = flagged || is_retry || current.turn.as_ref().is_some_and(|turn| turn.prompted);
        if let Some(reason) = current.why_not_judged(event, goes_on) {
            if current.turn.is_none() && current.memory.notices.is_empty() {
                return Ok(Answer::inactive(reason));
            }
            // What the turn changed goes on record, so that it does not pass for the person's edit.
            let _ = current.turn.is_some().then(|| self.look(&mut current, Author::Agent));
            return self.stand_down(&mut current, revision, Answer::inactive(reason), None);
        }

        // `start` has only just pinned the project, so its first stop is guarded even with no prompt.
        let author = if goes_on || (current.kind != Kind::Auto && current.number == 0) {
            Author::Agent
        } else {
            Author::Person
        };
        if !goes_on {
            current.begin_turn(Turn::default(), &clock);
            current.memory.announced.take_if(|_| current.kind == Kind::Auto);
        } else if is_new_owner && current.kind == Kind::Auto {
            current.count_afresh(&clock);
        }
        current.turn.get_or_insert_default();
        self.take_flags(&mut current, !goes_on);
        let look = self.look(&mut current, author)?;
        if let Some(vacancy) = current.reason_to_end(&look) {
            if !was_live {
                return Ok(vacancy.into());
            }
            current.enter(Phase::Cleared, &clock);
            return self.stand_down(&mut current, revision, vacancy.into(), None);
        }
        if current.kind == Kind::Auto && Store::of(&self.home).is_left_alone(&caller.session) {
            return Ok(Answer::inactive("this turn began with nothing to judge by; the next one is judged"));
        }

        let mut notes = Vec::new();
        if let Some(path) = caller.transcript.as_deref().filter(|_| event.counts_tokens) {
            let since = (current.kind != Kind::Auto).then_some(current.began);
            current.tally.tokens = current.tally.tokens.saturating_add(transcript::new_tokens(
                &mut current.memory.transcripts,
                path,
                since,
            ));
        } else if current.limits().tokens.is_some() && !flagged {
            notes.push("this host's tokens cannot be counted, so the tokens limit does not apply".to_owned());
        }
        current.memory.background = event.background.iter().map(|task| task.id.clone()).collect();
        current.memory.woken = false;
        let mut question = Question {
            stop: Stop { flagged, once: event.once, background: event.background.clone(), ..Stop::default() },
            transcript_bytes: Some(transcript::size(caller.transcript.as_deref())),
            prompt: event.prompt,
            after_agent: true,
            needs_state: !matches!(event.flag, Flag::Set | Flag::Unset),
            started,
        };
        if let Some(answer) = self.other_work(&mut current, revision, &look, &mut question, caller)? {
            return Ok(answer);
        }
        // Other sessions and controls must find the loop while its checks run.
        if (!goes_on || is_new_owner)
            && (!current.commands().is_empty() || current.pins.config.pinned.judge.is_some())
        {
            self.save_quietly(&mut current, revision, None)?;
        }
        current.memory.delivery =
            Some(Delivery { stop: event.identity, routes: vec![event.route], at: arrived });
        let mut answer = self.evaluate(&mut current, revision, look, question)?;
        answer.notes.extend(notes);
        Ok(answer)
    }

    /// A hook's flags are the loop's; those of `start` or `run` come first.
    pub(super) fn take_flags(&self, current: &mut Loop, turn_begins: bool) {
        current.flags = match current.kind {
            Kind::Auto if turn_begins => self.flags.clone(),
            Kind::Auto => self.flags.over(&current.flags),
            Kind::Started | Kind::Run => current.flags.over(&self.flags),
        };
    }

    /// Ends the turn without an evaluation.
    pub(super) fn stand_down(
        &self,
        current: &mut Loop,
        revision: &mut Revision,
        answer: Answer,
        event: Option<Event>,
    ) -> Result<Answer> {
        current.turn = None;
        if current.kind == Kind::Auto {
            current.enter(current.phase, &clock());
            current.tally.ticked = None;
        }
        let notes = std::mem::take(&mut current.memory.notices);
        self.save_quietly(current, revision, event)?;
        Ok(Answer { notes, ..answer })
    }

    /// Saves where a failure to write does not change the answer.
    fn save_quietly(&self, current: &mut Loop, revision: &mut Revision, event: Option<Event>) -> Result<()> {
        self.commit(current, revision, event)
            .or_else(|error| if is_cancelled(&error) { Err(error) } else { Ok(()) })
    }
}

impl Loop {
    fn why_not_judged(&self, event: &StopEvent, turn_goes_on: bool) -> Option<&'static str> {
        match self.phase {
            _ if event.plan_mode => Some("the session is in plan mode"),
            Phase::Paused => Some("the loop is paused"),
            Phase::Resting => Some("the loop has ended and rests until it is resumed"),
            Phase::Dismissed if self.turn.is_some() || turn_goes_on => {
                Some("the agent has let itself out of the loop")
            }
            _ => None,
        }
    }

    /// The answer, if there turns out to be nothing to judge, or the person has turned the hook to manual.
    pub(super) fn reason_to_end(&self, look: &Look) -> Option<Verdict> {
        look.vacancy
            .clone()
            .or_else(|| self.awaits_start().then(|| Verdict::plain(Outcome::Inactive, NOT_STARTED)))
    }

    pub(super) fn awaits_start(&self) -> bool {
        self.kind == Kind::Auto && self.pins.config.pinned.activation == Activation::Manual
    }

    /// Hosts reset `stop_hook_active` when no person was involved, so it alone does not tell.
    fn follows_block(&self, event: &StopEvent) -> bool {
        let block = self.memory.last_block.filter(|_| self.turn.is_some());
        let has_ended = |id: &String| event.background.iter().all(|task| task.id != *id);
        let is_wake_up = self.memory.woken || self.memory.background.iter().any(has_ended);
        is_wake_up
            || match event.flag {
                Flag::Set => true,
                Flag::Unset => false,
                Flag::IfSamePrompt(prompt) => block.is_some_and(|block| block.prompt == Some(prompt)),
                Flag::Unreported => block.is_some(),
            }
    }

    /// Whether the last stop was this one, by another route. Notes that this route has had it.
    fn is_echo(&mut self, event: &StopEvent, arrived: Timestamp) -> bool {
        let answered = self.last.as_ref().map(|last| last.at);
        let Some(last) = self.memory.delivery.as_mut() else { return false };
        let is_recent = arrived >= last.at - ECHO && arrived <= answered.unwrap_or(last.at) + ECHO;
        let is_echo = last.stop == event.identity && is_recent && !last.routes.contains(&event.route);
        last.routes.extend(is_echo.then_some(event.route));
        is_echo
    }
}
