//! May the agent stop?

use super::facts::{BackgroundKind, Facts, History, Jobs};
use super::work::JudgePause;
use crate::project::config::Limits;
use crate::state::{Outcome, Reminder, Used};

const MOST_BLIND_ITERATIONS: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Complete,
    Review,
    Blocked,
    Continue,
    /// All else is done, and the doubts go to the agent.
    Challenge,
    /// The agent has asked the person something, and can get no further.
    Asked,
    Limit(SpentLimit),
    Waiting(Wait),
    Stalled(Stall),
    /// The one block that other work may get.
    Remind(Reminder),
    /// Other work has ended, with doubts.
    DoubtsRemain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpentLimit {
    Iterations,
    Time,
    Deadline,
    Tokens,
    Cost,
    /// A limit on tokens or cost cannot be kept, since too much went uncounted.
    Uncounted,
    StopTime,
    /// Not the loop's own: that of the judge's account.
    JudgesUsage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Subagent,
    Shell,
    Scheduled,
    Until,
    /// For its usage limit to lift.
    Judge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stall {
    Once,
    NoRecord,
    Unsaved,
    NoTurn,
    Idle,
    Repeats,
    OldFailure,
    /// See [`Work::is_stuck`](super::work::Work::is_stuck).
    Tasks,
}

impl Decision {
    pub fn outcome(self) -> Outcome {
        match self {
            Self::Complete => Outcome::Complete,
            Self::Review | Self::DoubtsRemain => Outcome::Review,
            Self::Blocked | Self::Asked => Outcome::Blocked,
            Self::Continue | Self::Challenge | Self::Remind(_) => Outcome::Continue,
            Self::Limit(_) => Outcome::Limit,
            Self::Waiting(_) => Outcome::Waiting,
            Self::Stalled(_) => Outcome::Stalled,
        }
    }
}

pub fn decide(facts: &Facts) -> Decision {
    let work = &facts.work;
    if work.out_of_time {
        return Decision::Limit(SpentLimit::StopTime);
    }
    // An agent that has started may finish, and its work may land.
    if facts.stop.jobs == Jobs::AtWork {
        return Decision::Continue;
    }
    if let Some(JudgePause::UsageLimit { .. }) = work.judge_pause {
        return at_judges_usage_limit(facts);
    }
    let counts = work.counts();
    let is_unfinished = counts.open > 0 || facts.stop.is_goal_untried || work.judge_pause.is_some();
    if is_unfinished || facts.stop.running(BackgroundKind::Subagent).is_some() {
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

/// `run` can wait for it to lift, which takes no iteration. A hook cannot.
fn at_judges_usage_limit(facts: &Facts) -> Decision {
    if !facts.stop.in_run {
        return Decision::Limit(SpentLimit::JudgesUsage);
    }
    spent(&facts.limits, &Used { iterations: 0, ..facts.used })
        .map_or(Decision::Waiting(Wait::Judge), Decision::Limit)
}

/// Letting every stop go that follows a block gives no loop, and ignoring that it
/// does gives an endless one. So a further block must be earned.
fn unfinished(facts: &Facts) -> Decision {
    let Facts { work, limits, stop, .. } = facts;
    if let Some(limit) = spent(limits, &facts.used) {
        return Decision::Limit(limit);
    }
    if stop.running(BackgroundKind::Subagent).is_some() {
        return Decision::Waiting(Wait::Subagent);
    }
    if work.is_stuck() && (stop.follows_block || stop.in_run) {
        let all_ask = work.set_aside().all(|task| task.tries.question().is_some());
        return if all_ask { Decision::Asked } else { Decision::Stalled(Stall::Tasks) };
    }
    if !stop.follows_block || facts.has_moved_on {
        return Decision::Continue;
    }
    if matches!(facts.history, History::Unchanged { .. }) && stop.question().is_some() {
        return Decision::Asked;
    }
    let Some(stall) = stall(facts) else { return Decision::Continue };
    let is_idle = matches!(stall, Stall::NoTurn | Stall::Idle);
    if stop.running(BackgroundKind::Scheduled).is_some() {
        Decision::Waiting(Wait::Scheduled)
    } else if is_idle && stop.running(BackgroundKind::Shell).is_some() {
        Decision::Waiting(Wait::Shell)
    } else if is_idle && work.only_waits_until().is_some() {
        Decision::Waiting(Wait::Until)
    } else {
        Decision::Stalled(stall)
    }
}

/// Why another block would be of no use, if it would not.
fn stall(facts: &Facts) -> Option<Stall> {
    if facts.stop.once {
        return Some(Stall::Once);
    }
    if facts.has_only_old_failures {
        return Some(Stall::OldFailure);
    }
    match facts.history {
        History::Missing => return Some(Stall::NoRecord),
        History::Unsaved => return Some(Stall::Unsaved),
        History::Unchanged { took_turn: false, .. } => return Some(Stall::NoTurn),
        History::Unchanged { idle_tries, .. } if idle_tries >= facts.limits.idle => return Some(Stall::Idle),
        History::Unchanged { .. } | History::Changed => {}
    }
    if facts.repeats >= facts.limits.repeats { Some(Stall::Repeats) } else { None }
}

/// The limit that has run out, if one has.
pub fn spent(limits: &Limits, used: &Used) -> Option<SpentLimit> {
    if used.iterations >= limits.iterations {
        Some(SpentLimit::Iterations)
    } else if limits.time.is_some_and(|time| used.time >= time.0) {
        Some(SpentLimit::Time)
    } else if used.deadline_passed {
        Some(SpentLimit::Deadline)
    } else if limits.tokens.is_some_and(|tokens| used.tokens >= tokens) {
        Some(SpentLimit::Tokens)
    } else if limits.cost.is_some_and(|cost| used.cost >= cost) {
        Some(SpentLimit::Cost)
    } else if used.blind_iterations >= MOST_BLIND_ITERATIONS {
        Some(SpentLimit::Uncounted)
    } else {
        None
    }
}

#[cfg(test)]
pub mod tests {
    use crate::finding::{Finding, Key};
    use crate::pins::{RoundEnd, TaskState, TaskView, Until};
    use crate::plan::order::Readiness;
    use std::time::Duration;

    use super::{Decision::*, *};
    use crate::checks::CheckResult;
    use crate::gate::verdict::closing_words::ClosingWords;
    use crate::gate::verdict::facts::{Background, StopFacts};
    use crate::gate::verdict::work::Work;
    use crate::project::config::LimitSet;
    use crate::text::{Period, Secrets};

    /// A stop after a block, with one open task and some progress.
    pub fn facts() -> Facts {
        let limits = LimitSet::default().or_defaults();
        Facts {
            work: Work { tasks: vec![TaskView::default()], ..Work::default() },
            limits: Limits { time: Some(Period::seconds(60)), tokens: Some(100), cost: Some(2.0), ..limits },
            used: Used::default(),
            stop: StopFacts { follows_block: true, ..StopFacts::default() },
            history: History::Changed,
            repeats: 1,
            doubts_put: false,
            has_only_old_failures: false,
            has_moved_on: false,
        }
    }

    type FactsChange = fn(&mut Facts);
    const DONE: FactsChange = |f| f.work.tasks[0].state = TaskState::Claimed;
    const OPTIONAL: FactsChange = |f| f.work.tasks[0].state = TaskState::Optional;
    const OPEN: FactsChange = |f| f.work.tasks.push(TaskView::default());
    const BLOCKED: FactsChange =
        |f| f.work.tasks.push(TaskView { state: TaskState::Blocked, ..TaskView::default() });
    const FAILED: FactsChange = |f| f.work.checks.push(CheckResult::refusal("c", "no"));
    const DOUBT: FactsChange = |f| f.work.doubts.push(Finding::doubt(Key::new("any", &[]), "any"));
    const SPENT: FactsChange = |f| f.used.iterations = 50;
    const FIRST_STOP: FactsChange = |f| f.stop.follows_block = false;
    const ONCE: FactsChange = |f| f.stop.once = true;
    const NO_RECORD: FactsChange = |f| f.history = History::Missing;
    const NO_TURN: FactsChange = |f| f.history = History::Unchanged { took_turn: false, idle_tries: 0 };
    const FIRST_IDLE: FactsChange = |f| f.history = History::Unchanged { took_turn: true, idle_tries: 0 };
    const IDLE: FactsChange = |f| f.history = History::Unchanged { took_turn: true, idle_tries: 1 };
    const REPEATED: FactsChange = |f| f.repeats = 5;
    const UNTIL: FactsChange =
        |f| f.work.tasks[0].until = Some(Until { time: jiff::Timestamp::MAX, local_time: String::new() });
    const SUBAGENT: FactsChange = |f| background(f, BackgroundKind::Subagent);
    const SHELL: FactsChange = |f| background(f, BackgroundKind::Shell);

    const SCHEDULED: FactsChange = |f| background(f, BackgroundKind::Scheduled);
    const QUESTION: FactsChange =
        |f| f.stop.closing_words = ClosingWords::of("Which one?", &Secrets::among([]));
    const IN_RUN: FactsChange = |f| f.stop.in_run = true;
    const JUDGE_AT_LIMIT: FactsChange =
        |f| f.work.judge_pause = Some(JudgePause::UsageLimit { resets: None, message: String::new() });
    const GIVEN_UP: FactsChange = |f| give_up(f, RoundEnd::Idle);
    const GIVEN_UP_ASKING: FactsChange = |f| give_up(f, RoundEnd::Question("Which?".into()));
    const OLD_FAILURE: FactsChange = |f| f.has_only_old_failures = true;

    fn give_up(facts: &mut Facts, why: RoundEnd) {
        facts.work.tasks[0].turn = Readiness::GivenUp;
        facts.work.tasks[0].tries.end_round(why, false);
    }

    fn background(facts: &mut Facts, kind: BackgroundKind) {
        facts.stop.background.push(Background { id: String::new(), kind, description: String::new() });
    }

    #[test]
    fn the_first_row_that_fits_decides() {
        let table: &[(&str, &[FactsChange], Decision)] = &[
            ("progress", &[], Continue),
            ("done", &[DONE], Complete),
            ("done comes first", &[DONE, SPENT, ONCE, IDLE, REPEATED, SHELL], Complete),
            ("only an optional task", &[OPTIONAL], Complete),
            ("a failed check", &[DONE, FAILED], Continue),
            ("a blocked task beside an open one", &[BLOCKED], Continue),
            ("only a blocked task", &[DONE, BLOCKED, FAILED, DOUBT, SPENT], Blocked),
            ("done, but a subagent runs", &[DONE, SUBAGENT], Waiting(Wait::Subagent)),
            ("stop_time", &[DONE, |f| f.work.out_of_time = true], Limit(SpentLimit::StopTime)),
            ("one iteration left", &[|f| f.used.iterations = 49], Continue),
            ("iterations", &[SPENT, SUBAGENT, FIRST_STOP], Limit(SpentLimit::Iterations)),
            ("time", &[|f| f.used.time = Duration::from_secs(60)], Limit(SpentLimit::Time)),
            ("deadline", &[|f| f.used.deadline_passed = true], Limit(SpentLimit::Deadline)),
            ("tokens", &[|f| f.used.tokens = 100], Limit(SpentLimit::Tokens)),
            ("cost", &[|f| f.used.cost = 2.0], Limit(SpentLimit::Cost)),
            ("one blind iteration", &[|f| f.used.blind_iterations = 1], Continue),
            ("two blind iterations", &[|f| f.used.blind_iterations = 2], Limit(SpentLimit::Uncounted)),
            ("a subagent at the first stop", &[SUBAGENT, FIRST_STOP], Waiting(Wait::Subagent)),
            ("the first stop never stalls", &[FIRST_STOP, ONCE, IDLE, REPEATED], Continue),
            ("--once", &[ONCE], Stalled(Stall::Once)),
            ("no record", &[NO_RECORD, SHELL], Stalled(Stall::NoRecord)),
            ("unsaved", &[|f| f.history = History::Unsaved], Stalled(Stall::Unsaved)),
            ("no turn", &[NO_TURN], Stalled(Stall::NoTurn)),
            ("idle once", &[FIRST_IDLE], Continue),
            ("idle = 0", &[FIRST_IDLE, |f| f.limits.idle = 0], Stalled(Stall::Idle)),
            ("idle twice", &[IDLE, REPEATED], Stalled(Stall::Idle)),
            ("idle with a shell", &[IDLE, SHELL], Waiting(Wait::Shell)),
            ("progress with a shell", &[SHELL], Continue),
            ("idle with an until task", &[IDLE, UNTIL], Waiting(Wait::Until)),
            ("idle with an until task and another", &[IDLE, UNTIL, OPEN], Stalled(Stall::Idle)),
            ("progress with an until task", &[UNTIL], Continue),
            ("idle with a scheduled prompt", &[IDLE, SCHEDULED], Waiting(Wait::Scheduled)),
            ("repeats with a scheduled prompt", &[REPEATED, SCHEDULED], Waiting(Wait::Scheduled)),
            ("progress with a scheduled prompt", &[SCHEDULED], Continue),
            ("a question with no change", &[FIRST_IDLE, QUESTION], Asked),
            ("a question after progress", &[QUESTION], Continue),
            ("a question at the first stop", &[FIRST_STOP, FIRST_IDLE, QUESTION], Continue),
            ("a question when all is done", &[DONE, FIRST_IDLE, QUESTION], Complete),
            ("a question about a doubt", &[DONE, DOUBT, FIRST_IDLE, QUESTION], Review),
            ("an old failure at the first stop", &[DONE, FAILED, OLD_FAILURE, FIRST_STOP], Continue),
            ("an old failure after a block", &[DONE, FAILED, OLD_FAILURE], Stalled(Stall::OldFailure)),
            ("only a task that was given up", &[GIVEN_UP], Stalled(Stall::Tasks)),
            ("the same, over a question", &[GIVEN_UP_ASKING], Asked),
            ("the same at the first stop", &[GIVEN_UP, FIRST_STOP], Continue),
            ("a stall that has set its task aside", &[REPEATED, |f| f.has_moved_on = true], Continue),
            ("four repeats", &[|f| f.repeats = 4], Continue),
            ("five repeats", &[REPEATED], Stalled(Stall::Repeats)),
            (
                "the judge needs another stop",
                &[DONE, |f| f.work.judge_pause = Some(JudgePause::OutOfTime)],
                Continue,
            ),
            ("the judge's usage limit", &[JUDGE_AT_LIMIT], Limit(SpentLimit::JudgesUsage)),
            ("the same under run", &[DONE, SPENT, JUDGE_AT_LIMIT, IN_RUN], Waiting(Wait::Judge)),
            (
                "no time to wait for it",
                &[JUDGE_AT_LIMIT, IN_RUN, |f| f.used.deadline_passed = true],
                Limit(SpentLimit::Deadline),
            ),
            ("a doubt waits for the tasks", &[DOUBT], Continue),
            ("a new doubt", &[DONE, DOUBT], Challenge),
            ("a doubt that was put", &[DONE, DOUBT, |f| f.doubts_put = true], Review),
            ("a doubt at a limit", &[DONE, DOUBT, SPENT], Review),
            ("a doubt with --once", &[DONE, DOUBT, ONCE], Review),
        ];
        for (name, changes, want) in table {
            let mut facts = facts();
            for change in *changes {
                change(&mut facts);
            }
            assert_eq!(decide(&facts), *want, "{name}");
        }
    }
}
