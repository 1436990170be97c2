//! The events of the outer loop.

mod landing;
mod orders;
mod queue;

pub use landing::Landing;
pub use orders::{Order, Rest, StayUp, Steering};
pub use queue::{Queue, Tip, Try};

use super::conclude::{Asking, Conclusion, conclude};
use super::weigh;
use super::{
    BegunBy, Branch, Caller, End, Entry, Evidence, Happening, Last, Loop, Next, Phase, PlanWork, Record,
    Reply, Stage, Surroundings, Topic, Turn, TurnStart, WhatToRun, author, owner,
};
use crate::config::Flags;
use crate::text::Secrets;
use crate::verdict::pins::OffBranch;
use crate::verdict::{
    Clock, ClosingWords, Facts, Failure, Incident, Outcome, Refused, RunEnding, StopFacts, Uncounted, Verdict,
};

#[derive(Clone, Debug)]
pub enum RunEvent {
    /// As `TakeUp`, with nothing saved.
    Preview {
        flags: Flags,
        goal: Option<String>,
    },
    /// Makes the loop this process's. With `renews`, limits that ran out begin again.
    TakeUp {
        flags: Flags,
        goal: Option<String>,
        pid: u32,
        renews: bool,
    },
    /// What is the verdict, and what is to be done about it?
    Ask {
        steering: Steering,
        after: Option<AgentRun>,
        /// What a job's copy has shown of the same files.
        known: Option<Box<Evidence>>,
    },
    /// May this job's work land? The files are those of its copy, and nothing is saved.
    Lands(Landing),
    /// From here on, changes are the agent's.
    AgentStarts {
        job: Job,
        /// The figures that it is expected to report.
        awaited: Uncounted,
    },
    AgentEnded {
        run: AgentRun,
        others_work: bool,
    },
    /// From here on, changes are the person's.
    Rests,
    /// There is no work, but the loop's time goes on.
    StaysUp,
    Ends(Outcome),
    Branched(Branch),
    RolledBack {
        to: u32,
    },
    /// The saved state is gone, and this is the loop as it was last seen.
    StateDestroyed(Box<Loop>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    Work,
    /// Work on one task, beside other agents. The [`Queue`] counts its tries.
    Task,
    Review,
}

/// How one run of the agent went.
#[derive(Clone, Debug)]
pub struct AgentRun {
    pub job: Job,
    pub tokens: u64,
    pub cost: f64,
    pub uncounted: Uncounted,
    /// Its final message, or all that a custom command printed.
    pub answer: String,
    pub was_cancelled: bool,
    pub failure: Option<Failure>,
    /// Why it ended early, where that is no failure.
    pub remark: Option<String>,
    pub denied_tool: Option<String>,
}

impl AgentRun {
    /// An agent that could not work has said nothing of its own.
    pub fn closing_words(&self, secrets: &Secrets) -> Option<ClosingWords> {
        if self.failure.is_some() { None } else { ClosingWords::of(&self.answer, secrets) }
    }

    /// Whether it used up one of the agent's tries.
    pub fn was_a_try(&self) -> bool {
        self.job == Job::Work && self.failure.is_none()
    }
}

pub(super) fn step(current: &mut Loop, event: &RunEvent, stage: Stage, around: &Surroundings) -> Next {
    let clock = &around.clock;
    if let Stage::Unreadable(_) = stage
        && let RunEvent::Rests = event
    {
        // The turn stays open, so that what could not be read does not pass for the person's.
        return Next::reply(Reply::Nothing);
    }
    if let Stage::Observed(files) = stage
        && let Some(why) = &files.nothing_to_judge
        && !matches!(event, RunEvent::Rests)
    {
        return Next::refuse(Refused::NothingToJudge(why.clone()));
    }
    match (event, stage) {
        // `complete` rests on nothing but these very files.
        (RunEvent::Ask { known: Some(known), .. }, Stage::Observed(files)) if files.has_open_box() => {
            current.turn.get_or_insert_default();
            Next::Assess(WhatToRun::Known(known.clone()))
        }
        (RunEvent::Ask { steering, after, .. }, stage) => {
            ask(current, steering, after.as_ref(), stage, around)
        }
        (RunEvent::Lands(landing), stage) => landing::step(current, landing, stage, clock),
        (RunEvent::Preview { flags, goal } | RunEvent::TakeUp { flags, goal, .. }, Stage::Arrived) => {
            take_up(current, flags, goal.as_deref(), around)
        }
        (RunEvent::Preview { goal, .. }, Stage::Observed(_)) => {
            set_goal(current, goal.as_deref());
            Next::reply(Reply::Nothing)
        }
        (RunEvent::TakeUp { goal, pid, renews, .. }, Stage::Observed(files)) => {
            // A new plan has begun a new loop, which has no goal yet.
            set_goal(current, goal.as_deref());
            if current.turn.is_none() {
                current.know_blocked_tasks(files);
            }
            taken_up(current, *pid, *renews, clock)
        }
        (RunEvent::Rests, Stage::Arrived) if current.turn.is_none() => Next::reply(Reply::Nothing),
        (RunEvent::Rests, Stage::Arrived) if current.has_begun() => {
            Next::Observe(author::of_changes(current, around))
        }
        (RunEvent::Rests, Stage::Arrived | Stage::Observed(_)) => {
            current.turn = None;
            Next::save(Reply::Nothing)
        }
        (_, Stage::Arrived) => note(current, event, around),
        (_, other) => other.unhandled(),
    }
}

fn set_goal(current: &mut Loop, goal: Option<&str>) {
    if let Some(goal) = goal.filter(|goal| current.goal.as_deref() != Some(goal)) {
        current.goal = Some(goal.to_owned());
        current.memory.is_goal_tried = false;
    }
}

fn take_up(current: &mut Loop, flags: &Flags, goal: Option<&str>, around: &Surroundings) -> Next {
    if current.phase == Phase::Paused {
        return Next::refuse(Refused::Paused);
    }
    let knows_process = current.owner.as_ref().is_some_and(|owner| owner.pid.is_some());
    let is_in_session =
        current.is_in_plan_turn() && !current.is_owned_by_run() && around.interruption.is_none();
    if current.is_started() && is_in_session && knows_process && around.owner.process_runs {
        return Next::refuse(Refused::SessionAtWork);
    }
    if current.is_started() && current.number > 0 && goal.is_some() && goal != current.goal.as_deref() {
        return Next::refuse(Refused::OtherGoal(current.goal.clone()));
    }
    // A hook's loop is taken over with its pins and doubts, but counted as a new one.
    if !current.is_started() {
        current.begun_by = BegunBy::Nobody;
        current.number = 0;
        current.memory.last_block = None;
        current.memory.situations.clear();
    }
    current.begin(BegunBy::Run, &around.clock);
    current.begun_by = BegunBy::Run;
    set_goal(current, goal);
    current.tally.ticked = None;
    current.flags = flags.over(&current.flags);
    if !flags.checks.is_empty() {
        current.flags.checks.clone_from(&flags.checks);
    }
    Next::Observe(author::of_changes(current, around))
}

fn taken_up(current: &mut Loop, pid: u32, renews: bool, clock: &Clock) -> Next {
    if renews && current.phase == Phase::Resting {
        current.renew(clock);
    } else if renews {
        current.renew_time(clock);
    }
    let lost_in_a_kill = std::mem::take(&mut current.tally.awaited);
    if lost_in_a_kill.any() {
        current.spend_uncounted(lost_in_a_kill);
    } else if renews {
        current.tally.blind_iterations = 0;
    }
    if renews || current.phase != Phase::Resting {
        current.enter(Phase::Active, clock);
    }
    current.set_topic(Topic::Plan);
    current.workplace = None;
    current.memory.retries = 0;
    current.memory.usage_waits = 0;
    // Steps add up to a stall, so the last block outlives the process that gave it.
    let last_block = current.memory.last_block;
    current.hand_to(&Caller { session: owner::RUN.into(), pid: Some(pid), transcript: None });
    current.memory.last_block = last_block;
    Next::save(Reply::Nothing)
}

fn ask(
    current: &mut Loop,
    steering: &Steering,
    after: Option<&AgentRun>,
    stage: Stage,
    around: &Surroundings,
) -> Next {
    let clock = &around.clock;
    match stage {
        Stage::Arrived => {
            if !current.has_begun() && current.previous.is_none() {
                return Next::refuse(Refused::StateGone);
            }
            current.pins.off_branch =
                OffBranch::still_in_doubt(&current.pins.off_branch, &steering.off_branch);
            match orders::after_control(current, steering) {
                Some(order) => Next::reply(Reply::Order(None, order)),
                None => Next::Observe(author::of_changes(current, around)),
            }
        }
        Stage::Observed(files) => {
            current.turn.get_or_insert_default();
            weigh::next(current, files, &Evidence::default(), clock)
        }
        Stage::Assessed(files, evidence) => weigh::next(current, files, evidence, clock),
        Stage::WrittenBack(checked) => {
            let after_agent = after.is_some_and(AgentRun::was_a_try);
            let work = &checked.findings.work;
            let has_ended_well =
                after.is_some_and(|run| run.failure.is_none() && run.remark.is_none() && !run.was_cancelled);
            current.memory.is_goal_tried |=
                has_ended_well || work.failed().next().is_some() || work.counts().open > 0;
            // A loop that rests and was not renewed must earn its next iteration.
            let is_resting = current.phase == Phase::Resting && current.memory.last_block.is_some();
            let stop = StopFacts {
                follows_block: after_agent || is_resting,
                in_run: true,
                is_goal_untried: current.goal.is_some() && !current.memory.is_goal_tried,
                closing_words: after.and_then(|run| run.closing_words(&checked.before.secrets)),
                jobs: steering.jobs.clone(),
                ..StopFacts::default()
            };
            let asking = Asking { stop, transcript_bytes: None, prompt: None, after_agent };
            let Conclusion { verdict, notices, mut entry } = conclude(current, *checked, &asking, clock);
            let order = orders::after_verdict(current, &verdict, steering, after, clock);
            if let (Order::EndWith(ending @ RunEnding::ReviewUnsettled { .. }), Some(facts)) =
                (&order, verdict.facts())
            {
                entry = Some(end_in_review(current, &Verdict::RunEnded(ending.clone()), facts, clock));
            }
            Next::record(Reply::Order(Some(verdict), order), notices, entry)
        }
        other => other.unhandled(),
    }
}

/// The work was found complete, but `status` and `log` must say how the run has ended.
fn end_in_review(current: &mut Loop, ending: &Verdict, facts: &Facts, clock: &Clock) -> Entry {
    let record = Record::of(ending, facts, current);
    current.last = Some(Last::of(&record, clock.now));
    // The next `run` then renews the limit, and has the work reviewed.
    if orders::limit_on_review(facts).is_some() {
        current.enter(Phase::Resting, clock);
    }
    current.entry(Happening::Verdict(record), clock.now)
}

/// The events that need to know nothing of the files.
fn note(current: &mut Loop, event: &RunEvent, around: &Surroundings) -> Next {
    let clock = &around.clock;
    if let RunEvent::StateDestroyed(copy) = event {
        current.clone_from(copy);
        current.pins.note(Incident::StateLost);
    }
    if !current.has_begun() && current.previous.is_none() {
        return Next::refuse(Refused::StateGone);
    }
    match event {
        RunEvent::AgentStarts { job, awaited } => agent_starts(latest(current), *job, *awaited),
        RunEvent::AgentEnded { run, others_work } => agent_ended(latest(current), run, *others_work),
        RunEvent::StaysUp if current.phase == Phase::Resting => current.enter(Phase::Active, clock),
        RunEvent::Branched(branch) => current.branch = Some(branch.clone()),
        RunEvent::Ends(outcome) => {
            let notices = current.take_notices();
            current.stop_the_clock(clock);
            current.owner = None;
            if *outcome == Outcome::Complete {
                current.end(End::Complete, clock);
            }
            return Next::record(Reply::Nothing, notices, None);
        }
        RunEvent::RolledBack { to } => {
            rolled_back(current, around);
            let entry = latest(current).entry(Happening::Rollback { to: *to }, clock.now);
            return Next::record(Reply::Nothing, Vec::new(), Some(entry));
        }
        _ => {}
    }
    Next::save(Reply::Nothing)
}

/// The run's loop, even if the person has just cleared it.
fn latest(current: &mut Loop) -> &mut Loop {
    match current.previous {
        Some(ref mut previous) => &mut previous.was,
        None => current,
    }
}

fn agent_starts(current: &mut Loop, job: Job, awaited: Uncounted) {
    current.tally.awaited = awaited;
    open_turn(current);
    // Tasks that run side by side are numbered as they end, which is the order of the checkpoints.
    if job != Job::Task {
        current.number += 1;
    }
    if job != Job::Review {
        current.tally.iterations += 1;
    }
}

fn open_turn(current: &mut Loop) {
    current.turn = Some(Turn { start: TurnStart::Prompt, topic: Topic::Plan, ..Turn::default() });
}

fn agent_ended(current: &mut Loop, run: &AgentRun, others_work: bool) {
    if !others_work {
        current.tally.awaited = Uncounted::default();
    }
    if run.job == Job::Task {
        open_turn(current);
        current.number += 1;
    }
    current.spend(run.tokens, run.cost);
    current.spend_uncounted(run.uncounted);
    if run.failure.is_none() {
        if run.job == Job::Review && !run.was_cancelled && run.remark.is_none() {
            current.memory.reviews += 1;
        }
        return;
    }
    // An agent that could not work has used no iteration, and if it did nothing, no number.
    if run.job != Job::Review {
        current.tally.iterations = current.tally.iterations.saturating_sub(1);
    }
    if run.tokens == 0 && !run.uncounted.any() {
        current.number = current.number.saturating_sub(1);
    }
}

fn rolled_back(current: &mut Loop, around: &Surroundings) {
    // A turn that a kill left open would make the rollback the agent's doing.
    if !around.is_our_child {
        current.turn = None;
    }
    // The loop is unfinished again, and goes on with its flags and its numbering.
    let finished_run = current
        .previous
        .take_if(|previous| previous.how == End::Complete && previous.was.begun_by == BegunBy::Run);
    if let Some(previous) = finished_run {
        let mut pins = std::mem::take(&mut current.pins);
        pins.judge_base.clone_from(&previous.was.pins.judge_base);
        *current = Loop { pins, phase: Phase::Resting, ..previous.was };
    }
    current.memory.situations.clear();
    current.last = None;
    current.check_results.clear();
    current.memory.check_history.clear();
    if current.has_begun() {
        current.plan_work = PlanWork::Unfinished;
    }
}
