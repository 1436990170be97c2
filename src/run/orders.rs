//! What the outer loop does about each verdict.

use std::time::Duration;

use jiff::Timestamp;

use super::agent_run::{AgentRun, CallKind};
use super::ending::{ReviewTrouble, RunEnding, UsageLimit};
use crate::agents::Failure;
use crate::gate::{Facts, History, JobTry, Jobs, JudgePause, SpentLimit, Verdict, Work, spent};
use crate::pins::{OffBranch, Until};
use crate::plan::{Document, Format, Mark};
use crate::state::{LeftAlone, Loop, Outcome, Phase, Topic, Used};
use crate::text::{Clock, time_between};

const MOST_REVIEWS: u32 = 2;
const MOST_USAGE_WAITS: u32 = 100;
/// When the agent does not say when its usage limit resets.
const BLIND_WAIT: Duration = Duration::from_secs(15 * 60);

/// The options that decide what `run` does next.
#[derive(Clone, Debug, Default)]
pub struct Steering {
    /// The agent's name.
    pub agent: String,
    pub is_step: bool,
    pub every: Option<Duration>,
    pub reviews: bool,
    pub retries: u32,
    pub jobs: Jobs,
    pub job_try: Option<JobTry>,
    /// Each with whether an agent has made it since the gate was last asked.
    pub off_branch: Vec<(OffBranch, bool)>,
    /// Why the last checkpoint failed, if it did.
    pub checkpoint_fault: Option<String>,
}

#[derive(Debug)]
pub enum Order {
    Start(CallKind),
    /// Wait this long, and ask again.
    Rest(Rest, Duration),
    AwaitResume,
    StayUp(StayUp),
    /// End with the verdict.
    End,
    EndWith(RunEnding),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Rest {
    UntilNextBeat,
    Retry { nth: u32, cause: String },
    UsageLimit(UsageLimit),
}

/// There is no work for an agent now, but `--every` waits for some.
#[derive(Debug)]
pub struct StayUp {
    pub every: Duration,
    /// Set if only `until` tasks are left.
    pub until: Option<Until>,
    /// An `until` task that is not ticked is work for each beat.
    pub has_work_each_beat: bool,
}

/// The order, if a control has taken the loop out of our hands.
pub(super) fn after_control(state: &Loop, steering: &Steering) -> Option<Order> {
    if !state.has_begun() {
        return Some(Order::EndWith(RunEnding::Cleared));
    }
    if state.phase == Phase::Paused {
        // Nobody may be there to resume a loop that the agent paused.
        let is_persons = state.memory.notices.agent_ran.is_empty();
        return Some(if is_persons && !steering.is_step {
            Order::AwaitResume
        } else {
            Order::EndWith(RunEnding::Paused)
        });
    }
    if state.topic() == Some(Topic::LeftAlone(LeftAlone::Dismissed)) {
        return Some(Order::EndWith(RunEnding::Dismissed));
    }
    None
}

pub(super) fn after_verdict(
    state: &mut Loop,
    verdict: &Verdict,
    steering: &Steering,
    after: Option<&AgentRun>,
    clock: &Clock,
) -> Order {
    let Some(facts) = verdict.facts() else { return Order::End };
    let outcome = verdict.outcome();
    if let Some(run) = after
        && let Some(order) = after_trouble(state, outcome, facts, run, steering, clock)
    {
        return order;
    }
    if let Some(JudgePause::UsageLimit { resets, message }) = &facts.work.judge_pause
        && outcome != Outcome::Limit
    {
        return at_usage_limit(state, "the judge", *resets, message.clone(), steering, clock);
    }
    if let (Outcome::Complete, Some(why)) = (outcome, &steering.checkpoint_fault) {
        return unsettled(facts, ReviewTrouble::NotCommitted(why.clone()));
    }
    let was_review = after.is_some_and(|run| run.kind == CallKind::Review);
    let is_due_for_review =
        steering.reviews && !was_review && state.memory.run.reviews < MOST_REVIEWS && state.number > 0;
    if outcome == Outcome::Complete && is_due_for_review {
        return match limit_on_review(facts) {
            None => Order::Start(CallKind::Review),
            Some(_) => unsettled(facts, ReviewTrouble::LimitRanOut),
        };
    }
    let has_worked = after.is_some() && steering.jobs == Jobs::Idle;
    if steering.is_step {
        in_a_step(outcome, &facts.work, has_worked)
    } else if let Some(every) = steering.every {
        in_a_heartbeat(outcome, facts, has_worked, every)
    } else if outcome == Outcome::Continue {
        Order::Start(CallKind::Work)
    } else {
        Order::End
    }
}

/// A review spends no iteration, so only the other limits can rule it out.
pub(super) fn limit_on_review(facts: &Facts) -> Option<SpentLimit> {
    spent(&facts.limits, &Used { iterations: 0, ..facts.used })
}

fn unsettled(facts: &Facts, trouble: ReviewTrouble) -> Order {
    Order::EndWith(RunEnding::ReviewUnsettled { work: Box::new(facts.work.clone()), trouble })
}

fn in_a_step(outcome: Outcome, work: &Work, has_worked: bool) -> Order {
    if outcome != Outcome::Continue || has_worked {
        return Order::End;
    }
    match work.only_waits_until() {
        Some(until) if work.only_needs_the_clock() => {
            Order::EndWith(RunEnding::OnlyUntilTasksLeft { local_time: until.local_time.clone() })
        }
        _ => Order::Start(CallKind::Work),
    }
}

fn in_a_heartbeat(outcome: Outcome, facts: &Facts, has_worked: bool, every: Duration) -> Order {
    let only_needs_the_clock = facts.work.only_needs_the_clock();
    if outcome == Outcome::Continue && !only_needs_the_clock {
        return if has_worked {
            Order::Rest(Rest::UntilNextBeat, every)
        } else {
            Order::Start(CallKind::Work)
        };
    }
    if matches!(outcome, Outcome::Stalled | Outcome::Limit) {
        return Order::End;
    }
    let until = facts.work.only_waits_until().cloned();
    if until.is_none() && spent(&facts.limits, &facts.used).is_some() {
        return Order::End;
    }
    let has_work_each_beat = until.is_some() && !only_needs_the_clock;
    Order::StayUp(StayUp { every, until, has_work_each_beat })
}

/// The order, if the way that the agent ended decides it.
fn after_trouble(
    state: &mut Loop,
    outcome: Outcome,
    facts: &Facts,
    run: &AgentRun,
    steering: &Steering,
    clock: &Clock,
) -> Option<Order> {
    // Work that is done is done, however the agent ended.
    if let Some(failure) = &run.failure
        && (outcome == Outcome::Continue || run.kind == CallKind::Review)
    {
        let order = after_failure(state, failure.clone(), steering, clock);
        let is_at_limit = matches!(
            order,
            Order::EndWith(RunEnding::UsageLimitOutlastsTime(_) | RunEnding::UsageLimitDoesNotLift { .. })
        );
        if is_at_limit && outcome == Outcome::Complete {
            return Some(unsettled(facts, ReviewTrouble::DidNotFinish { why: failure.message().into() }));
        }
        return Some(order);
    }
    state.memory.run.retries = 0;
    state.memory.run.usage_waits = 0;
    if let Some(denial) = &run.denied_tool
        && (facts.history != History::Changed || run.kind == CallKind::Task)
        && matches!(outcome, Outcome::Continue | Outcome::Stalled)
    {
        return Some(Order::EndWith(RunEnding::ToolDenied(denial.clone())));
    }
    if run.kind == CallKind::Review && outcome == Outcome::Complete {
        return review_trouble(run).map(|trouble| unsettled(facts, trouble));
    }
    None
}

fn after_failure(state: &mut Loop, failure: Failure, steering: &Steering, clock: &Clock) -> Order {
    match failure {
        Failure::Fatal(cause) => {
            Order::EndWith(RunEnding::AgentCannotWork { agent: steering.agent.clone(), cause })
        }
        Failure::Transient { message: cause, least_wait } => {
            let earlier = state.memory.run.retries;
            if earlier >= steering.retries {
                return Order::EndWith(RunEnding::AgentKeptFailing { times: earlier + 1, cause });
            }
            state.memory.run.retries += 1;
            Order::Rest(Rest::Retry { nth: earlier + 1, cause }, backoff(earlier).max(least_wait))
        }
        Failure::UsageLimit { resets, message } => {
            at_usage_limit(state, "the agent", resets, message, steering, clock)
        }
    }
}

fn at_usage_limit(
    state: &mut Loop,
    whose: &'static str,
    resets: Option<Timestamp>,
    message: String,
    steering: &Steering,
    clock: &Clock,
) -> Order {
    let earlier = state.memory.run.usage_waits;
    if earlier >= MOST_USAGE_WAITS {
        return Order::EndWith(RunEnding::UsageLimitDoesNotLift { whose, message });
    }
    state.memory.run.usage_waits += 1;
    let limit = UsageLimit { whose, until: resets.map(|time| clock.local(time)), message };
    if steering.is_step {
        return Order::EndWith(RunEnding::AtUsageLimit(limit));
    }
    let Some(resets) = resets else { return Order::Rest(Rest::UsageLimit(limit), BLIND_WAIT) };
    let wait = time_between(clock.now, resets) + backoff(earlier);
    if state.time_left(clock).is_some_and(|left| left < wait) {
        return Order::EndWith(RunEnding::UsageLimitOutlastsTime(limit));
    }
    Order::Rest(Rest::UsageLimit(limit), wait)
}

fn backoff(tries: u32) -> Duration {
    Duration::from_secs(1 << tries.min(8))
}

/// Why a review that added no task is no clean bill.
fn review_trouble(run: &AgentRun) -> Option<ReviewTrouble> {
    if run.was_cancelled {
        return Some(ReviewTrouble::LimitRanOut);
    }
    if let Some(why) = &run.remark {
        return Some(ReviewTrouble::DidNotFinish { why: why.clone() });
    }
    let printed = Document::read(run.answer.clone().into_bytes(), Format::Markdown, None).ok()?;
    let open = printed.plan.tasks.iter().filter(|task| task.mark == Mark::Open);
    let findings: Vec<_> = open.map(|task| task.text.clone()).collect();
    if findings.is_empty() { None } else { Some(ReviewTrouble::Unfiled(findings)) }
}
