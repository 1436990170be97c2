//! Keeping each session's [`Visit`] in step with its turns.

use super::{Answer, Permit, Prompt, PromptKind, Reply, State, Stop, Subject, Surroundings, Visit, topic};
use crate::verdict::{Control, Notice, Unchecked, Verdict};

impl State {
    /// What the session's prompt was about, while its turn lasts.
    pub(super) fn open_subject(&self) -> Option<Subject> {
        self.visit.as_ref().filter(|visit| !visit.is_over).map(|visit| visit.subject)
    }

    /// What its latest prompt was about.
    pub(super) fn last_subject(&self) -> Subject {
        self.visit.as_ref().map_or(Subject::Unknown, |visit| visit.subject)
    }

    pub(super) fn begin_visit(
        &mut self,
        prompt: &Prompt,
        subject: Subject,
        other_plan: Option<String>,
        around: &Surroundings,
    ) {
        let permit = self.permit_for(prompt);
        self.visit = Some(Visit { root: around.root.clone(), subject, other_plan, permit, is_over: false });
    }

    /// For a hook that judges nothing here. It leaves the visit to one that does, and notes only the plugin's commands.
    pub(super) fn note_unread_prompt(&mut self, prompt: &Prompt, around: &Surroundings) {
        let permit = self.permit_for(prompt);
        if permit.is_some() && permit != self.permit() {
            self.begin_visit(prompt, Subject::Unknown, None, around);
        } else if permit.is_none() {
            self.end_unread_visit();
        }
    }

    fn end_unread_visit(&mut self) {
        if let Some(visit) = &mut self.visit
            && visit.subject == Subject::Unknown
            && visit.permit.is_some()
        {
            visit.permit = None;
            visit.is_over = true;
        }
    }

    fn permit(&self) -> Option<Permit> {
        self.visit.as_ref()?.permit
    }

    fn permit_for(&self, prompt: &Prompt) -> Option<Permit> {
        let control = topic::plugin_command(&prompt.text)?.parse().ok()?;
        match self.permit() {
            // The command has run already, between this prompt's two events.
            Some(permit) if permit.control == control && prompt.kind != PromptKind::Expansion => Some(permit),
            _ => Some(Permit { control, is_used: false }),
        }
    }

    pub(super) fn use_permit(&mut self, control: Control) {
        if let Some(Visit { permit: Some(permit), .. }) = &mut self.visit
            && permit.control == control
        {
            permit.is_used = true;
        }
    }

    /// Brings the visit up to date with the answer to one of its stops.
    pub(super) fn note_answer(&mut self, stop: &Stop, answer: &mut Answer, around: &Surroundings) {
        let Reply::Verdict(verdict) = &answer.reply else { return };
        match verdict {
            Verdict::Unchecked { why: Unchecked::OurChild | Unchecked::AlreadyAnswered, .. } => return,
            Verdict::Unchecked { why: Unchecked::NotStarted, .. } => return self.end_unread_visit(),
            _ => {}
        }
        let goes_on = verdict.outcome().keeps_turn_open();
        // A turn with no prompt has a root too. JSON that is piped by hand has no session to keep it for.
        if goes_on && self.open_subject().is_none() && !stop.caller.session.is_empty() {
            self.visit = Some(Visit { root: around.root.clone(), ..Visit::default() });
        }
        let Some(visit) = &mut self.visit else { return };
        if let Some(file) = visit.other_plan.clone() {
            answer.notices.push(Notice::NotWatched { file, has_started_loop: self.current.is_started() });
        }
        visit.permit = None;
        if !goes_on {
            visit.is_over = true;
            visit.other_plan = None;
        }
    }
}
