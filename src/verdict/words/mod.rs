//! What the agent and the person are told. Every sentence is made from a value, and none is read back.

mod block;
mod control;
mod doubt;
mod ending;
mod notice;
mod parts;
mod run;
mod unchecked;

use parts::{check_line, doubts, joined};

use crate::text::{Secrets, clip, plain};
use crate::verdict::decide::{Spent, Stall};
use crate::verdict::{Decision, Facts, Verdict};

/// What a reason may never exceed.
const MOST_CHARS: usize = 8000;

/// What the wording for a person depends on.
pub struct Reader {
    pub secrets: Secrets,
}

impl Verdict {
    /// For the agent and for scripts. It stands alone, since the agent may have lost its context.
    pub fn reason(&self) -> String {
        let text = match self {
            Self::Decided(Decision::Continue, facts) => return block::keep_going(facts),
            Self::Decided(Decision::Challenge, facts) => block::challenge(&facts.work),
            Self::Decided(Decision::Review, facts) => joined([self.summary(), doubts("", &facts.work)]),
            Self::Decided(Decision::Stalled(Stall::OtherWork), _) => self.summary(),
            Self::Decided(_, facts) => joined([self.summary(), doubts("Doubts:", &facts.work)]),
            _ => self.summary(),
        };
        clip(&text, MOST_CHARS)
    }

    /// How things stand, less the doubts.
    pub fn summary(&self) -> String {
        let text = match self {
            Self::Decided(decision, facts) => decided(*decision, facts),
            Self::Unchecked(why) => unchecked::reason(why),
            Self::NothingToJudge(why) => why.text(),
            Self::RunEnded(ending) => run::reason(ending),
            Self::Fault(error) => error.clone(),
        };
        clip(&plain(&text), MOST_CHARS)
    }

    /// The summary in one line.
    pub fn headline(&self) -> String {
        self.summary().lines().next().unwrap_or_default().to_owned()
    }

    /// The first check that failed, in one line.
    pub fn first_failure(&self) -> Option<String> {
        let Self::Decided(_, facts) = self else { return None };
        facts.work.failed().next().map(|check| check_line(&facts.work, check))
    }

    /// For the person's eyes only, since it names the commands that steer the loop.
    pub fn next_step(&self) -> Option<&'static str> {
        let Self::Decided(decision, _) = self else { return None };
        match decision {
            Decision::Complete
            | Decision::Continue
            | Decision::Challenge
            | Decision::Stalled(Stall::OtherWork) => None,
            Decision::Review => Some("If that is all fine, run `ralph-gate accept`."),
            Decision::Blocked => Some("Clear the way, put `[ ]` back and run `ralph-gate resume`."),
            Decision::Limit(Spent::StopTime) => Some(
                "Speed up the checks, or raise `stop_time` and the hook's timeout; `ralph-gate doctor` compares the two.",
            ),
            Decision::Limit(_) => Some("See `ralph-gate status`; `ralph-gate resume` renews the limits."),
            Decision::Waiting(_) => Some("See `ralph-gate status`."),
            Decision::Stalled(_) => {
                Some("See `ralph-gate status` and `ralph-gate log`; `ralph-gate resume` tries again.")
            }
        }
    }
}

fn decided(decision: Decision, facts: &Facts) -> String {
    let work = &facts.work;
    match decision {
        Decision::Complete => ending::done(work),
        Decision::Review => format!("{}. But a person should look at this:", ending::done(work)),
        Decision::Continue => parts::standing(work),
        Decision::Challenge => block::challenge_title(work),
        Decision::Blocked => ending::left(work),
        Decision::Limit(limit) => joined([ending::spent(limit, facts), ending::left(work)]),
        Decision::Waiting(wait) => joined([ending::waiting(wait, facts), ending::left(work)]),
        Decision::Stalled(Stall::OtherWork) => ending::stalled(Stall::OtherWork, facts),
        Decision::Stalled(stall) => joined([ending::stalled(stall, facts), ending::left(work)]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdict::decide::tests::facts;
    use crate::verdict::{CheckResult, TaskView};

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
            reason.ends_with("`blocked: <reason>`.") && reason.contains("more checks failed"),
            "{reason}"
        );
    }
}
