//! May the agent stop?

use super::{Facts, History, Outcome, Used};
use crate::config::Limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Complete,
    Review,
    Blocked,
    Continue,
    /// All else is done, and the doubts go to the agent.
    Challenge,
    Limit(Spent),
    Waiting(Wait),
    Stalled(Stall),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spent {
    Iterations,
    Time,
    Deadline,
    Tokens,
    Cost,
    StopTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Subagent,
    Shell,
    Until,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stall {
    Once,
    NoRecord,
    Unsaved,
    NoTurn,
    Idle,
    Repeats,
}

impl Decision {
    pub fn outcome(self) -> Outcome {
        match self {
            Self::Complete => Outcome::Complete,
            Self::Review => Outcome::Review,
            Self::Blocked => Outcome::Blocked,
            Self::Continue | Self::Challenge => Outcome::Continue,
            Self::Limit(_) => Outcome::Limit,
            Self::Waiting(_) => Outcome::Waiting,
            Self::Stalled(_) => Outcome::Stalled,
        }
    }
}

pub fn decide(facts: &Facts) -> Decision {
    let work = &facts.work;
    if work.out_of_time {
        return Decision::Limit(Spent::StopTime);
    }
    let counts = work.counts();
    if counts.open > 0 || facts.stop.running(true).is_some() {
        return unfinished(facts);
    }
    if counts.blocked > 0 {
        return Decision::Blocked;
    }
    if work.failed().next().is_some() {
        return unfinished(facts);
    }
    if work.doubts.is_empty() {
        Decision::Complete
    } else if !facts.doubts_put && unfinished(facts) == Decision::Continue {
        Decision::Challenge
    } else {
        Decision::Review
    }
}

/// Letting every flagged stop go gives no loop, and ignoring the flag gives an
/// endless one. So a further block must be earned.
fn unfinished(facts: &Facts) -> Decision {
    let Facts { work, limits, stop, .. } = facts;
    if let Some(limit) = spent(limits, &facts.used) {
        return Decision::Limit(limit);
    }
    if stop.running(true).is_some() {
        return Decision::Waiting(Wait::Subagent);
    }
    if !stop.flagged {
        return Decision::Continue;
    }
    let idle = match facts.history {
        _ if stop.once => return Decision::Stalled(Stall::Once),
        History::Missing => return Decision::Stalled(Stall::NoRecord),
        History::Unsaved => return Decision::Stalled(Stall::Unsaved),
        History::Unchanged { took_turn: false, .. } => Some(Stall::NoTurn),
        History::Unchanged { idle_tries, .. } if idle_tries >= limits.idle => Some(Stall::Idle),
        History::Unchanged { .. } | History::Changed => None,
    };
    match idle {
        Some(_) if stop.running(false).is_some() => Decision::Waiting(Wait::Shell),
        Some(_) if work.only_waits_until().is_some() => Decision::Waiting(Wait::Until),
        Some(stall) => Decision::Stalled(stall),
        None if facts.repeats >= limits.repeats => Decision::Stalled(Stall::Repeats),
        None => Decision::Continue,
    }
}

/// The limit that has run out, if one has.
pub fn spent(limits: &Limits, used: &Used) -> Option<Spent> {
    [
        (Spent::Iterations, used.iterations >= limits.iterations),
        (Spent::Time, limits.time.is_some_and(|time| used.time >= time.0)),
        (Spent::Deadline, used.deadline_passed),
        (Spent::Tokens, limits.tokens.is_some_and(|tokens| used.tokens >= tokens)),
        (Spent::Cost, limits.cost.is_some_and(|cost| used.cost >= cost)),
    ]
    .into_iter()
    .find_map(|(limit, ran_out)| ran_out.then_some(limit))
}

#[cfg(test)]
pub mod tests {
    use std::time::Duration;

    use super::{Decision::*, *};
    use crate::config::LimitSet;
    use crate::text::Period;
    use crate::verdict::{Background, CheckResult, Doubt, Stop, TaskState, TaskView, Work};

    /// A flagged stop with one open task, after some progress.
    pub fn facts() -> Facts {
        let limits = LimitSet::default().or_defaults();
        Facts {
            work: Work { tasks: vec![TaskView::default()], ..Work::default() },
            limits: Limits { time: Some(Period::seconds(60)), tokens: Some(100), cost: Some(2.0), ..limits },
            used: Used::default(),
            stop: Stop { flagged: true, ..Stop::default() },
            history: History::Changed,
            repeats: 1,
            doubts_put: false,
        }
    }

    type Change = fn(&mut Facts);
    const DONE: Change = |f| f.work.tasks[0].state = TaskState::Claimed;
    const BLOCKED: Change =
        |f| f.work.tasks.push(TaskView { state: TaskState::Blocked, ..TaskView::default() });
    const FAILED: Change = |f| f.work.checks.push(CheckResult::finding("c", None, Some("no")));
    const DOUBT: Change = |f| f.work.doubts.push(Doubt::new("d"));
    const SPENT: Change = |f| f.used.iterations = 50;
    const UNFLAGGED: Change = |f| f.stop.flagged = false;
    const ONCE: Change = |f| f.stop.once = true;
    const NO_TURN: Change = |f| f.history = History::Unchanged { took_turn: false, idle_tries: 0 };
    const FIRST_IDLE: Change = |f| f.history = History::Unchanged { took_turn: true, idle_tries: 0 };
    const IDLE: Change = |f| f.history = History::Unchanged { took_turn: true, idle_tries: 1 };
    const REPEATED: Change = |f| f.repeats = 5;
    const UNTIL: Change = |f| f.work.tasks[0].until = Some((jiff::Timestamp::MAX, String::new()));
    const SUBAGENT: Change = |f| background(f, true);
    const SHELL: Change = |f| background(f, false);

    fn background(facts: &mut Facts, is_subagent: bool) {
        facts.stop.background.push(Background { id: String::new(), is_subagent, description: String::new() });
    }

    #[test]
    fn the_first_row_that_fits_decides() {
        let table: &[(&[Change], Decision)] = &[
            (&[], Continue),
            (&[DONE], Complete),
            (&[DONE, SPENT, ONCE, IDLE, REPEATED, SHELL], Complete),
            (&[|f| f.work.tasks[0].state = TaskState::Optional], Complete),
            (&[DONE, FAILED], Continue),
            (&[BLOCKED], Continue),
            (&[DONE, BLOCKED, FAILED, DOUBT, SPENT], Blocked),
            (&[DONE, SUBAGENT], Waiting(Wait::Subagent)),
            (&[DONE, |f| f.work.out_of_time = true], Limit(Spent::StopTime)),
            (&[|f| f.used.iterations = 49], Continue),
            (&[SPENT, SUBAGENT, UNFLAGGED], Limit(Spent::Iterations)),
            (&[|f| f.used.time = Duration::from_secs(60)], Limit(Spent::Time)),
            (&[|f| f.used.deadline_passed = true], Limit(Spent::Deadline)),
            (&[|f| f.used.tokens = 100], Limit(Spent::Tokens)),
            (&[|f| f.used.cost = 2.0], Limit(Spent::Cost)),
            (&[SUBAGENT, UNFLAGGED], Waiting(Wait::Subagent)),
            (&[UNFLAGGED, ONCE, IDLE, REPEATED], Continue),
            (&[ONCE], Stalled(Stall::Once)),
            (&[|f| f.history = History::Missing, SHELL], Stalled(Stall::NoRecord)),
            (&[|f| f.history = History::Unsaved], Stalled(Stall::Unsaved)),
            (&[NO_TURN], Stalled(Stall::NoTurn)),
            (&[FIRST_IDLE], Continue),
            (&[FIRST_IDLE, |f| f.limits.idle = 0], Stalled(Stall::Idle)),
            (&[IDLE, REPEATED], Stalled(Stall::Idle)),
            (&[IDLE, SHELL], Waiting(Wait::Shell)),
            (&[SHELL], Continue),
            (&[IDLE, UNTIL], Waiting(Wait::Until)),
            (&[IDLE, UNTIL, |f| f.work.tasks.push(TaskView::default())], Stalled(Stall::Idle)),
            (&[UNTIL], Continue),
            (&[|f| f.repeats = 4], Continue),
            (&[REPEATED], Stalled(Stall::Repeats)),
            (&[DOUBT], Continue),
            (&[DONE, DOUBT], Challenge),
            (&[DONE, DOUBT, |f| f.doubts_put = true], Review),
            (&[DONE, DOUBT, SPENT], Review),
            (&[DONE, DOUBT, ONCE], Review),
        ];
        for (row, (changes, want)) in table.iter().enumerate() {
            let mut facts = facts();
            changes.iter().for_each(|change| change(&mut facts));
            assert_eq!(decide(&facts), *want, "row {row}");
        }
    }
}
