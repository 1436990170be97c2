//! Keeping a session's record in step with its turns.
//!
//! It is saved apart from the loop, so that one session's prompt cannot cancel another's checks.

use std::path::Path;

use anyhow::Result;

use super::event::{Prompt, PromptKind, Stop};
use super::update::{Update, is_cancelled};
use super::verdict::{Unchecked, Verdict};
use super::{Gate, mention};
use crate::state::{Caller, Control, Permit, SessionRecord, Subject};

pub(super) struct Session<'a> {
    /// The loop's root.
    root: &'a Path,
    latest: SessionRecord,
}

impl Gate {
    /// An update that comes from a session, if there is a `caller`.
    pub(super) fn update_in_session<T>(
        &self,
        caller: Option<&Caller>,
        mut body: impl FnMut(Update, &mut Session) -> Result<T>,
    ) -> Result<T> {
        let root = &self.loop_root.path;
        // A manual hook writes nothing. If this fails, the loop stays where it is.
        if !self.is_manual_hook {
            let _ = self.take_over_run_beside();
        }
        self.update(|update| {
            let saved = caller.and_then(|caller| self.sessions.session_record(&caller.session));
            let saved = saved.unwrap_or_else(|| SessionRecord { is_over: true, ..SessionRecord::at(root) });
            let mut session = Session { root, latest: saved.clone() };
            let result = body(update, &mut session);
            if let Some(caller) = caller
                && session.latest != saved
                && !result.as_ref().is_err_and(is_cancelled)
            {
                // Where this cannot be written nothing can, and the verdict says so.
                let _ = self.sessions.save_session_record(&caller.session, &session.latest);
            }
            result
        })
    }
}

impl Session<'_> {
    /// What the session's prompt was about, while its turn lasts.
    pub fn open_subject(&self) -> Option<Subject> {
        if self.latest.is_over { None } else { Some(self.latest.subject) }
    }

    /// What its latest prompt was about.
    pub fn last_subject(&self) -> Subject {
        self.latest.subject
    }

    pub fn asked_for_plan(&self) -> bool {
        self.open_subject() == Some(Subject::Plan)
    }

    pub fn begin_turn(&mut self, prompt: &Prompt, subject: Subject, other_plan: Option<String>) {
        self.latest = SessionRecord {
            subject,
            other_plan,
            permit: self.permit_for(prompt),
            ..SessionRecord::at(self.root)
        };
    }

    /// For a hook that judges nothing here. It leaves the turn to one that does, and notes only the plugin's commands.
    pub fn note_unread_prompt(&mut self, prompt: &Prompt) {
        let permit = self.permit_for(prompt);
        if permit.is_none() {
            self.end_unread_turn();
        } else if permit != self.latest.permit {
            self.begin_turn(prompt, Subject::Unknown, None);
        }
    }

    fn end_unread_turn(&mut self) {
        if self.latest.subject == Subject::Unknown && self.latest.permit.is_some() {
            self.latest.permit = None;
            self.latest.is_over = true;
        }
    }

    fn permit_for(&self, prompt: &Prompt) -> Option<Permit> {
        let control = mention::plugin_command(&prompt.text)?.parse().ok()?;
        match self.latest.permit {
            // The command has run already, between this prompt's two events.
            Some(permit) if permit.control == control && prompt.kind != PromptKind::Expansion => Some(permit),
            _ => Some(Permit { control, is_used: false }),
        }
    }

    /// Whether the person has typed `control` as a plugin command. That is good for one call.
    pub fn use_permit(&mut self, control: Control) -> bool {
        match &mut self.latest.permit {
            Some(permit) if permit.control == control && !permit.is_used => {
                permit.is_used = true;
                true
            }
            _ => false,
        }
    }

    /// Takes note of the verdict on one of its stops. Returns the task file that its prompt named in the plan's place.
    pub fn note_verdict(&mut self, stop: &Stop, verdict: &Verdict) -> Option<String> {
        match verdict {
            Verdict::Unchecked { why: Unchecked::OurChild | Unchecked::AlreadyAnswered, .. } => return None,
            Verdict::Unchecked { why: Unchecked::NotStarted, .. } => {
                self.end_unread_turn();
                return None;
            }
            _ => {}
        }
        let goes_on = verdict.outcome().keeps_turn_open();
        // A turn with no prompt has a root too. JSON that is piped by hand has no session to keep it for.
        if goes_on && self.latest.is_over && !stop.caller.session.is_empty() {
            self.latest = SessionRecord::at(self.root);
        }
        self.latest.permit = None;
        if goes_on {
            return self.latest.other_plan.clone();
        }
        self.latest.is_over = true;
        self.latest.other_plan.take()
    }
}
