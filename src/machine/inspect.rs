//! `status` and `verify`: how things stand, with nothing saved.

use super::weigh::{Depth, weigh};
use super::{End, Evidence, Loop, Next, Observation, Phase, Reply, Stage, Surroundings, author};
use crate::config::Flags;
use crate::verdict::{Clock, Decision, Facts, Notice, Off, Verdict, Wait, decide};

/// A word for how a loop stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Standing {
    #[strum(serialize = "not begun")]
    NotBegun,
    #[strum(serialize = "at work")]
    AtWork,
    /// A turn is open, but the person cut it short or its process is gone.
    Interrupted,
    #[strum(serialize = "between turns")]
    BetweenTurns,
    Paused,
    Resting,
    Complete,
    Cleared,
}

impl Standing {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Complete | Self::Cleared)
    }
}

impl Loop {
    pub fn standing(&self, around: &Surroundings) -> Standing {
        if self.phase == Phase::Paused {
            return Standing::Paused;
        }
        match self.end_of_previous() {
            Some(End::Complete) => return Standing::Complete,
            Some(End::Cleared) => return Standing::Cleared,
            None if !self.has_begun() => return Standing::NotBegun,
            None => {}
        }
        let knows_process = self.owner.as_ref().is_some_and(|owner| owner.pid.is_some());
        if self.phase == Phase::Resting {
            Standing::Resting
        } else if !self.is_in_plan_turn() {
            Standing::BetweenTurns
        } else if around.interruption.is_some() || (knows_process && !around.owner.process_runs) {
            Standing::Interrupted
        } else {
            Standing::AtWork
        }
    }

    /// Why a hook would not check the next turn, if it would not.
    pub fn why_off(&self, files: &Observation) -> Option<Off> {
        if self.phase == Phase::Paused {
            Some(Off::Paused)
        } else if let Some(why) = &files.nothing_to_judge {
            Some(Off::NothingToJudge(why.clone()))
        } else if self.phase == Phase::Resting {
            Some(Off::Resting(self.early_ending()))
        } else if self.awaits_start() {
            Some(Off::NotStarted)
        } else {
            None
        }
    }

    /// The loop to show: one that has ended keeps its counts, beside the pins that would be taken now.
    pub fn into_shown(self) -> Self {
        match self.previous {
            Some(previous) => Self {
                pins: self.pins,
                flags: self.flags,
                last: self.last,
                check_results: self.check_results,
                phase: self.phase,
                ..previous.was
            },
            None => self,
        }
    }
}

pub(super) fn status(current: &mut Loop, flags: &Flags, stage: Stage, around: &Surroundings) -> Next {
    match stage {
        Stage::Arrived => {
            if let Some(previous) = &current.previous {
                // Other work may have been watched by another plan than the loop's that is shown.
                if previous.was.flags.plan.is_some() && previous.was.flags.plan != current.flags.plan {
                    current.pins = std::mem::take(&mut current.pins).released();
                }
                current.flags.clone_from(&previous.was.flags);
                current.goal.clone_from(&previous.was.goal);
            }
            look_with(current, flags, around)
        }
        Stage::Observed(_) => Next::reply(Reply::Nothing),
        other => other.unhandled(),
    }
}

pub(super) fn verify(current: &mut Loop, flags: &Flags, stage: Stage, around: &Surroundings) -> Next {
    match stage {
        Stage::Arrived => look_with(current, flags, around),
        Stage::Observed(files) => match &files.nothing_to_judge {
            Some(why) => Next::reply(Reply::Verdict(Verdict::NothingToJudge(why.clone()))),
            None => verdict(current, files, &Evidence::default(), &around.clock),
        },
        Stage::Assessed(files, evidence) => verdict(current, files, evidence, &around.clock),
        other => other.unhandled(),
    }
}

/// Puts `flags` on top of the loop's. A plan that is not the loop's is looked at without its pins.
fn look_with(current: &mut Loop, flags: &Flags, around: &Surroundings) -> Next {
    let own = current.pins.plan.file.as_ref().or(current.flags.plan.as_ref());
    if let Some(named) = &flags.plan
        && current.is_watching()
        && own.is_none_or(|own| around.root.join(own) != around.root.join(named))
    {
        *current = Loop::default();
    }
    current.flags = flags.over(&current.flags);
    Next::Observe(author::of_changes(current, around))
}

fn verdict(current: &mut Loop, files: &Observation, evidence: &Evidence, clock: &Clock) -> Next {
    let mut work = match weigh(current, files, evidence, Depth::Thorough, clock) {
        Ok(findings) => findings.work,
        Err(missing) => return Next::Assess(missing),
    };
    current.learn_from_checks(&mut work, evidence, files, files);
    let only_waits = work.failed().next().is_none() && work.only_needs_the_clock();
    let facts = Facts::at_first_sight(work, current.limits());
    let decision = match decide(&facts) {
        Decision::Continue if only_waits => Decision::Waiting(Wait::Until),
        decision => decision,
    };
    Next::Answer(Box::new(super::Answer {
        reply: Reply::Verdict(Verdict::Decided(decision, Box::new(facts))),
        notices: files.warnings.iter().cloned().map(Notice::PlanWarning).collect(),
        saves: false,
        entry: None,
    }))
}
