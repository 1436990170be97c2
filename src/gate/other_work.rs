//! Leaving a turn alone that is about something else than the plan.

use super::evaluate::{Question, history};
use super::look::Look;
use super::prompt::PLUGIN_PREFIX;
use super::{Answer, Caller, Gate};
use crate::store::journal::{Event, Record};
use crate::store::{Last, Loop, Revision};
use crate::text::head;
use crate::verdict::{History, Outcome};
use anyhow::Result;

impl Gate {
    /// The answer, if the turn turns out to be about something else than the plan.
    pub(super) fn other_work(
        &self,
        current: &mut Loop,
        revision: &mut Revision,
        look: &Look,
        question: &mut Question,
        caller: &Caller,
    ) -> Result<Option<Answer>> {
        let is_idle = matches!(history(current, look, question), History::Unchanged { .. });
        let Some(turn) = &mut current.turn else { return Ok(None) };
        turn.unrelated.take_if(|start| start.plan != look.plan_digest() || (start.asked && !is_idle));
        let Some(start) = turn.unrelated else {
            current.memory.aside.retain(|session| *session != caller.session);
            return Ok(None);
        };
        let is_untouched = start.tree == look.digest && look.work(current).counts().open == 0;
        if is_untouched || current.memory.aside.contains(&caller.session) {
            return self
                .stand_down(current, revision, Answer::inactive("this turn was not about the plan"), None)
                .map(Some);
        }
        if !start.asked || !question.stop.background.is_empty() {
            question.stop.maybe_other_work = !start.asked && look.has_open_box();
            return Ok(None);
        }
        current.memory.aside.insert(0, caller.session.clone());
        current.memory.aside.truncate(32);
        let (name, counts) = (&look.file.name, look.work(current).counts());
        let reason = format!(
            "No file and no task changed since the last block (stop_hook_active), so this is taken for other work. {} of {} tasks stay open.\n\
             This session is left alone until a prompt names {name} or a turn edits it.",
            counts.open,
            counts.total()
        );
        let answer = Answer::plain(Outcome::Stalled, &reason);
        current.number += 1;
        current.last = Some(Last {
            at: look.clock.now,
            outcome: Outcome::Stalled,
            headline: answer.verdict.headline().into(),
            checks: Vec::new(),
        });
        let (tokens, doubts) = (current.tally.tokens, look.doubts.clone());
        let record = Record {
            outcome: Outcome::Stalled,
            reason,
            counts,
            checks: Vec::new(),
            doubts,
            tokens,
            cost: 0.0,
        };
        self.stand_down(current, revision, answer, Some(Event::Verdict(record))).map(Some)
    }
}

/// A shorter line could be in any prompt by chance.
const SHORTEST_QUOTE: usize = 12;

/// Whether `prompt` names the plan or quotes it.
pub(super) fn is_about(prompt: &str, look: &Look) -> bool {
    let prompt = head(prompt.trim(), 16 << 10).to_lowercase();
    let names = |name: &str| prompt.contains(&name.rsplit('/').next().unwrap_or(name).to_lowercase());
    let is_whole = |text: &str| !prompt.is_empty() && head(text.trim(), 16 << 10).to_lowercase() == prompt;
    let plan = &look.file.plan;
    let lines = plan.tasks.iter().map(|task| task.text.as_str()).chain(plan.goal.lines());
    let mut quotes = lines
        .map(|line| line.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(|line| line.len() >= SHORTEST_QUOTE);
    prompt.starts_with(PLUGIN_PREFIX)
        || prompt
            .match_indices("the plan")
            .any(|(at, words)| !prompt[at + words.len()..].starts_with(char::is_alphabetic))
        || look.file.documents().any(|(name, document)| names(name) || is_whole(document.text()))
        || names(&look.file.name)
        || quotes.any(|line| prompt.contains(&line.to_lowercase()))
}
