//! A loop's pins.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::config::Config;
use super::task::{Refusal, Task};
use super::{each, is_default};
use crate::text::Digest;
use crate::verdict::{self, pins};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pins {
    config: ConfigPin,
    plan: Plan,
    scripts: Watchlist,
    protected: Watchlist,
    ignores: Option<(Digest, Timestamp)>,
    baseline: Tests,
    incidents: Vec<Incident>,
    #[serde(skip_serializing_if = "is_default")]
    off_branch: Vec<pins::OffBranch>,
    commit: Option<String>,
    goal_refusal: Option<Refusal>,
    taken: bool,
}

impl From<&pins::Pins> for Pins {
    fn from(core: &pins::Pins) -> Self {
        Self {
            config: (&core.config).into(),
            plan: (&core.plan).into(),
            scripts: (&core.scripts).into(),
            protected: (&core.protected).into(),
            ignores: core.ignore_rules.map(|rules| (rules.digest, rules.pinned_at)),
            baseline: (&core.tests).into(),
            incidents: each(core.incidents.iter().copied()),
            off_branch: core.off_branch.clone(),
            commit: core.judge_base.clone(),
            goal_refusal: core.goal_refusal.as_ref().map(Into::into),
            taken: core.are_taken,
        }
    }
}

impl From<Pins> for pins::Pins {
    fn from(stored: Pins) -> Self {
        Self {
            config: stored.config.into(),
            plan: stored.plan.into(),
            scripts: stored.scripts.into(),
            protected: stored.protected.into(),
            ignore_rules: stored.ignores.map(|(digest, pinned_at)| pins::IgnoreRules { digest, pinned_at }),
            tests: stored.baseline.into(),
            incidents: each(stored.incidents),
            off_branch: stored.off_branch,
            judge_base: stored.commit,
            goal_refusal: stored.goal_refusal.map(Into::into),
            are_taken: stored.taken,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct ConfigPin {
    pinned: Config,
    seen: Config,
    seen_file: Option<Digest>,
    broken: bool,
}

impl From<&pins::ConfigPin> for ConfigPin {
    fn from(core: &pins::ConfigPin) -> Self {
        Self {
            pinned: (&core.pinned).into(),
            seen: (&core.seen).into(),
            seen_file: core.seen_file,
            broken: core.is_broken,
        }
    }
}

impl From<ConfigPin> for pins::ConfigPin {
    fn from(stored: ConfigPin) -> Self {
        Self {
            pinned: stored.pinned.into(),
            seen: stored.seen.into(),
            seen_file: stored.seen_file,
            is_broken: stored.broken,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Plan {
    file: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    moved_from: Option<String>,
    present: bool,
    expected: bool,
    tasks: Vec<Task>,
    checks: Vec<String>,
    seen_checks: Vec<String>,
    iterations: Option<StatedLimit>,
    seen_iterations: Option<u32>,
    goal: String,
    seen_goal: Digest,
    unaccepted: Vec<String>,
    tolerated: Vec<String>,
}

impl From<&pins::PlanPins> for Plan {
    fn from(core: &pins::PlanPins) -> Self {
        Self {
            file: core.file.clone(),
            moved_from: core.moved_from.clone(),
            present: core.present,
            expected: core.expected,
            tasks: each(core.tasks.iter()),
            checks: core.checks.clone(),
            seen_checks: core.seen_checks.clone(),
            iterations: core.iterations.as_ref().map(Into::into),
            seen_iterations: core.seen_iterations,
            goal: core.goal.clone(),
            seen_goal: core.seen_goal,
            unaccepted: core.unapproved.clone(),
            tolerated: core.tolerated.clone(),
        }
    }
}

impl From<Plan> for pins::PlanPins {
    fn from(stored: Plan) -> Self {
        Self {
            file: stored.file,
            moved_from: stored.moved_from,
            present: stored.present,
            expected: stored.expected,
            tasks: each(stored.tasks).into(),
            checks: stored.checks,
            seen_checks: stored.seen_checks,
            iterations: stored.iterations.map(Into::into),
            seen_iterations: stored.seen_iterations,
            goal: stored.goal,
            seen_goal: stored.seen_goal,
            unapproved: stored.unaccepted,
            tolerated: stored.tolerated,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StatedLimit {
    value: u32,
    place: String,
}

impl From<&pins::StatedLimit> for StatedLimit {
    fn from(core: &pins::StatedLimit) -> Self {
        Self { value: core.value, place: core.place.clone() }
    }
}

impl From<StatedLimit> for pins::StatedLimit {
    fn from(stored: StatedLimit) -> Self {
        Self { value: stored.value, place: stored.place }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
struct Watchlist(BTreeMap<String, Watched>);

impl From<&pins::Watchlist> for Watchlist {
    fn from(core: &pins::Watchlist) -> Self {
        Self(core.0.iter().map(|(name, watched)| (name.clone(), watched.into())).collect())
    }
}

impl From<Watchlist> for pins::Watchlist {
    fn from(stored: Watchlist) -> Self {
        Self(stored.0.into_iter().map(|(name, watched)| (name, watched.into())).collect())
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Watched {
    pinned: Option<Digest>,
    seen: Option<Digest>,
    #[serde(skip_serializing_if = "is_default")]
    is_output: bool,
}

impl From<&pins::Watched> for Watched {
    fn from(core: &pins::Watched) -> Self {
        Self { pinned: core.pinned, seen: core.seen, is_output: core.is_output }
    }
}

impl From<Watched> for pins::Watched {
    fn from(stored: Watched) -> Self {
        Self { pinned: stored.pinned, seen: stored.seen, is_output: stored.is_output }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Tests {
    listing: Digest,
    taken_from: Option<Digest>,
    doubted: BTreeMap<String, Option<Digest>>,
    #[serde(skip_serializing_if = "is_default")]
    lists_all: bool,
    #[serde(skip_serializing_if = "is_default")]
    includes_work: bool,
    #[serde(skip_serializing_if = "is_default")]
    seen_failing: Vec<(String, Option<(String, Digest)>)>,
}

impl From<&pins::TestPins> for Tests {
    fn from(core: &pins::TestPins) -> Self {
        Self {
            listing: core.listing,
            taken_from: core.taken_from,
            doubted: core.held.clone(),
            lists_all: core.lists_all,
            includes_work: core.includes_work,
            seen_failing: core
                .seen_failing
                .iter()
                .map(|test| (test.function.clone(), test.added.clone()))
                .collect(),
        }
    }
}

impl From<Tests> for pins::TestPins {
    fn from(stored: Tests) -> Self {
        Self {
            listing: stored.listing,
            unsaved: None,
            taken_from: stored.taken_from,
            held: stored.doubted,
            lists_all: stored.lists_all,
            includes_work: stored.includes_work,
            seen_failing: stored
                .seen_failing
                .into_iter()
                .map(|(function, added)| pins::SeenFailing { function, added })
                .collect(),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Incident {
    StateLost,
    AgentRanAccept,
    AgentRanClear,
}

impl From<verdict::Incident> for Incident {
    fn from(core: verdict::Incident) -> Self {
        match core {
            verdict::Incident::StateLost => Self::StateLost,
            verdict::Incident::AgentRanAccept => Self::AgentRanAccept,
            verdict::Incident::AgentRanClear => Self::AgentRanClear,
        }
    }
}

impl From<Incident> for verdict::Incident {
    fn from(stored: Incident) -> Self {
        match stored {
            Incident::StateLost => Self::StateLost,
            Incident::AgentRanAccept => Self::AgentRanAccept,
            Incident::AgentRanClear => Self::AgentRanClear,
        }
    }
}
