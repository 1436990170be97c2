//! What the agent and the person are told. Every sentence is made from a value, and none is read back.

mod block;
mod ending;
mod failures;
mod nothing_to_judge;
mod notice;
mod parts;
mod ticks;
mod tries;
mod unchecked;

use super::answer::Verdict;
use super::closing_words::quote_agent;
use super::decide::{Decision, SpentLimit};
use crate::originals::ProofEntry;
use crate::state::Outcome;
use crate::text::{Secrets, clip, plain};
use parts::{doubts, notes};

pub use block::{HONEST_WORK, your_task};
pub use ending::{done, what_is_done};
pub use failures::failures;
pub use parts::{Audience, check_line, joined, list, standing};
pub use ticks::rests_on;
pub use tries::{end_of_round, failure_of_try};

/// What a reason may never exceed.
const MOST_CHARS: usize = 8000;

/// What the wording for a person depends on.
pub struct Reader {
    pub secrets: Secrets,
    /// They steer the loop with the plugin's commands.
    pub has_plugin: bool,
}

impl Reader {
    /// A command that the plugin has too, as this person would type it.
    pub fn command(&self, name: &str) -> String {
        if self.has_plugin { format!("`/ralph-gate:{name}`") } else { format!("`ralph-gate {name}`") }
    }
}

impl Verdict {
    /// For the agent and for scripts. It stands alone, since the agent may have lost its context.
    pub fn reason(&self) -> String {
        match self {
            Self::Decided(Decision::Continue, facts) => block::keep_going(facts),
            Self::Decided(Decision::Challenge, facts) => {
                tidy(&joined([block::no_answer(facts), block::challenge(&facts.work)]))
            }
            Self::Decided(Decision::Remind(reminder), facts) => {
                tidy(&joined([block::no_answer(facts), block::remind(*reminder, &facts.work)]))
            }
            Self::Decided(decision, facts) => {
                let doubts = doubts(&facts.work, Audience::Agent);
                tidy(&joined([
                    ending::of(*decision, facts, Audience::Agent),
                    doubts,
                    notes(&facts.work, Audience::Agent),
                ]))
            }
            _ => self.summary(),
        }
    }

    /// How things stand, for the person, less the doubts.
    pub fn summary(&self) -> String {
        tidy(&match self {
            Self::Decided(decision, facts) => ending::of(*decision, facts, Audience::Person),
            Self::Unchecked { why, .. } => unchecked::reason(why),
            Self::NothingToJudge(why) => why.text(),
            Self::RunEnded { reason, .. } | Self::Interrupted(reason) => reason.clone(),
            Self::Fault(error) => error.clone(),
        })
    }

    pub fn summary_with_doubts(&self) -> String {
        let work = match self {
            Self::RunEnded { work: Some(work), .. } => work,
            Self::Decided(_, facts) => &facts.work,
            _ => return self.summary(),
        };
        tidy(&joined([self.summary(), doubts(work, Audience::Person), notes(work, Audience::Person)]))
    }

    /// What the agent says to the doubts and the notes that it leaves.
    fn explanation(&self) -> Option<String> {
        let facts = self.facts()?;
        let has_note_on_originals = facts.work.notes.iter().any(|note| note.key.kind == ProofEntry::KIND);
        if self.outcome() != Outcome::Review && !has_note_on_originals {
            return None;
        }
        Some(quote_agent(&facts.stop.closing_words.as_ref()?.to_string()))
    }

    /// The summary's first line, which is a whole sentence.
    pub fn headline(&self) -> String {
        self.summary().lines().next().unwrap_or_default().to_owned()
    }

    /// The first check that failed, or else the first tick that was sent back, in one line.
    pub fn first_failure(&self) -> Option<String> {
        let work = &self.facts()?.work;
        let sent_back = || work.tasks_sent_back().next().map(|task| ticks::in_short(work, task));
        work.failed().next().map(|check| check_line(work, check)).or_else(sent_back)
    }

    /// What the person is told of a stop: every ending, and any work that is left unchecked.
    pub fn message(&self, reader: &Reader) -> Option<String> {
        if let Self::Unchecked { why, left: Some(left) } = self {
            return Some(tidy(&unchecked::line(why, left, reader)));
        }
        let outcome = self.outcome();
        if matches!(outcome, Outcome::Continue | Outcome::Inactive) {
            return None;
        }
        Some(joined([
            format!("{outcome}: {}", self.summary_with_doubts()),
            self.explanation().unwrap_or_default(),
            self.next_step(reader).unwrap_or_default(),
        ]))
    }

    /// For the person's eyes only, since it names the commands that steer the loop.
    pub fn next_step(&self, reader: &Reader) -> Option<String> {
        let Self::Decided(decision, facts) = self else { return None };
        let status = reader.command("status");
        let resume = reader.command("resume");
        // Unlike `resume`, this also takes up a loop that the hook began.
        let say = unchecked::say_work_through(facts.work.has_plan_file.then_some(&facts.work.plan));
        Some(match decision {
            Decision::Complete | Decision::Continue | Decision::Challenge | Decision::Remind(_) => return None,
            Decision::Review | Decision::DoubtsRemain => format!("If that is all fine, run {}. If not, undo the change or untick its task, and set the agent to work again.", reader.command("accept")),
            Decision::Blocked => format!("Answer the agent here. Or change `[!]` back to `[ ]`, and {say}."),
            Decision::Asked => "Answer the agent here, and the work goes on.".into(),
            Decision::Limit(SpentLimit::StopTime) => {
                "Speed up the checks, or raise `stop_time` and the hook's timeout; `ralph-gate doctor` compares the two.".into()
            }
            Decision::Limit(SpentLimit::JudgesUsage) => format!("When that has lifted, {say}."),
            Decision::Limit(_) if facts.stop.in_run => format!("See {status}; {resume} renews the limits."),
            Decision::Limit(_) => format!("See {status}. To renew the limits, {say}."),
            Decision::Waiting(_) => format!("See {status}."),
            Decision::Stalled(_) if facts.stop.in_run => format!("See {status}; {resume} tries again."),
            Decision::Stalled(_) => format!("See {status}. To try again, {say}."),
        })
    }
}

/// Plain text, and no longer than a reason may be.
pub fn tidy(text: &str) -> String {
    clip(&plain(text), MOST_CHARS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::CheckResult;
    use crate::gate::verdict::decide::tests::facts;
    use crate::pins::TaskView;

    #[test]
    fn a_reason_stays_bounded_and_keeps_the_way_out() {
        let long = "`é".repeat(5000);
        let mut facts = facts();
        let task = TaskView {
            text: long.clone(),
            checks: vec![long.clone(); 9],
            done_when: vec![long.clone(); 9],
            ..TaskView::default()
        };
        facts.work.tasks = vec![task; 50];
        let failure = CheckResult::refusal(&long, &format!("{long}\n").repeat(50));
        facts.work.checks = vec![CheckResult { task: Some(0), ..failure }; 50];
        let reason = Verdict::Decided(Decision::Continue, Box::new(facts)).reason();
        assert!(reason.chars().count() <= MOST_CHARS);
        assert!(
            reason.ends_with("`blocked: <the question>`.") && reason.contains("more checks failed"),
            "{reason}"
        );
    }
}
