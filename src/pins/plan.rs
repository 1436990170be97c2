//! The plan's side of the pins: its tasks, checks, limit and goal.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Author;
use super::carry::carry;
use super::follow::PlanChange;
use super::task::TaskPin;
use super::task_view::{TaskState, TaskView};
use super::tries::Tries;
use crate::plan::Plan;
use crate::plan::matching::{self, TaskFate};
use crate::plan::order::{self, Readiness, TaskProgress};
use crate::text::{Clock, Digest, one_line};

/// A limit from the plan, with the `file:line` that states it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatedLimit {
    pub value: u32,
    pub place: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanPins {
    /// The file that held the tasks, once there were any.
    pub file: Option<String>,
    /// Where the plan was, if it has been followed to another file.
    pub moved_from: Option<String>,
    /// Of the PROMPT.md that pointed at it when last seen.
    pub seen_pointer: Option<Digest>,
    /// Whether there was a plan when last seen.
    pub present: bool,
    /// The agent has left it unreadable. What else it has changed in it is yet to be seen.
    pub is_broken: bool,
    /// Whether there was one when the person last had their hands on it.
    pub expected: bool,
    /// One for each task of the plan as last seen, in order; then those with an unknown marker; then those that are gone.
    /// There may be thousands, so copies of the pins share them until one changes.
    pub tasks: Arc<Vec<TaskPin>>,
    pub checks: Vec<String>,
    pub seen_checks: Vec<String>,
    pub iterations: Option<StatedLimit>,
    pub seen_iterations: Option<u32>,
    pub goal: String,
    pub seen_goal: Digest,
    /// Commands that the agent wrote.
    #[serde(rename = "unaccepted")]
    pub unapproved: Vec<String>,
    /// Hidden boxes and unknown markers that the person has accepted, for as long as they stay as they are.
    pub tolerated: Vec<String>,
}

/// A plan as it is now.
pub struct PlanNow<'a> {
    pub name: &'a str,
    pub plan: &'a Plan,
    pub exists: bool,
    pub iterations: Option<StatedLimit>,
    /// The commands of the config and the flags.
    pub trusted: &'a [String],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Succession {
    SamePlan,
    /// The person has put another plan in the old one's place.
    Replaced,
}

impl PlanPins {
    /// Takes note of the plan as `author` has left it.
    pub fn observe(&mut self, now: &PlanNow, author: Author, clock: &Clock) -> Succession {
        let plan = now.plan;
        if author == Author::Person {
            self.take_over(now);
        }
        let unapproved = self.find_unapproved(now, author);
        let had_tasks =
            !self.tasks.is_empty() && (!self.present || self.tasks.iter().any(TaskPin::is_present));
        let change = PlanChange { author, clock, unapproved: &unapproved };
        let carried = carry(&self.tasks, &plan.with_unknown(), &change);
        self.tasks = Arc::new(carried.pins);
        for command in &plan.checks {
            if !unapproved.contains(command) && !self.checks.contains(command) {
                self.checks.push(command.clone());
            }
        }

        if !self.tolerated.is_empty() {
            let lines: HashSet<_> = plan.lines_not_counted().into_iter().collect();
            self.tolerated.retain(|line| lines.contains(line));
        }
        self.unapproved = unapproved;
        self.present = now.exists;
        self.is_broken = false;
        self.seen_checks.clone_from(&plan.checks);
        self.seen_iterations = now.iterations.as_ref().map(|limit| limit.value);
        self.seen_goal = Digest::of(&plan.goal);
        if plan.tasks.is_empty() {
            return Succession::SamePlan;
        }
        self.file = Some(now.name.to_owned());
        if author == Author::Person && had_tasks && carried.survivors == 0 {
            Succession::Replaced
        } else {
            Succession::SamePlan
        }
    }

    /// Pins what the person has changed outside the tasks.
    fn take_over(&mut self, now: &PlanNow) {
        let plan = now.plan;
        self.checks.retain(|command| plan.checks.contains(command) || !self.seen_checks.contains(command));
        let stated = now.iterations.as_ref().map(|limit| limit.value);
        if stated != self.seen_iterations || stated == self.pinned_iterations() {
            self.iterations.clone_from(&now.iterations);
        }
        if Digest::of(&plan.goal) != self.seen_goal {
            self.goal.clone_from(&plan.goal);
        }
        let was_deleted_by_agent = self.expected && !self.present;
        self.expected = now.exists || was_deleted_by_agent;
    }

    /// The plan's commands that no person has written or accepted, sorted.
    fn find_unapproved(&self, now: &PlanNow, author: Author) -> Vec<String> {
        let approved: HashSet<&str> = self.commands().chain(now.trusted.iter().map(String::as_str)).collect();
        let of_tasks = now.plan.tasks.iter().chain(&now.plan.unknown).flat_map(|task| &task.checks);
        let mut unapproved = Vec::new();
        for command in now.plan.checks.iter().chain(of_tasks) {
            let is_agents = author == Author::Agent || self.unapproved.contains(command);
            if is_agents && !approved.contains(command.as_str()) {
                unapproved.push(command.clone());
            }
        }
        unapproved.sort_unstable();
        unapproved.dedup();
        unapproved
    }

    pub fn pinned_iterations(&self) -> Option<u32> {
        self.iterations.as_ref().map(|limit| limit.value)
    }

    /// Whether the plan is gone, and had tasks of which none was left to do.
    pub fn is_finished_and_deleted(&self) -> bool {
        let is_settled = |pin: &TaskPin| pin.is_finished() || pin.when_open.is_some_and(|open| open.optional);
        !self.present && self.file.is_some() && self.tasks.iter().all(is_settled)
    }

    /// Whether `plan`, which has just been observed, has prose and has never had a task.
    pub fn is_only_a_goal(&self, plan: &Plan) -> bool {
        self.file.is_none()
            && plan.unknown.is_empty()
            && !self.goal.trim().is_empty()
            && !plan.has_starters_goal()
    }

    /// Whether `plan` has most of the pinned tasks.
    pub fn lives_on_in(&self, plan: &Plan) -> bool {
        let earlier: Vec<_> = self.tasks.iter().map(TaskPin::as_earlier).collect();
        let fates = matching::fates(&earlier, &plan.with_unknown());
        fates.iter().filter(|fate| **fate != TaskFate::Lost).count() * 2 > fates.len()
    }

    /// How each task of `plan`, which has just been observed, stands.
    pub fn views(&self, plan: &Plan, clock: &Clock) -> Vec<TaskView> {
        let mut views: Vec<_> =
            self.tasks.iter().zip(&plan.tasks).map(|(pin, task)| pin.view(task, clock)).collect();
        self.give_turns(plan, &mut views);
        views
    }

    /// Tells each of the `views` of `plan` its tries, and when its turn comes.
    pub fn give_turns(&self, plan: &Plan, views: &mut [TaskView]) {
        let mut progress = vec![TaskProgress::Settled; plan.tasks.len()];
        for ((progress, view), pin) in progress.iter_mut().zip(&mut *views).zip(self.tasks.iter()) {
            if view.state == TaskState::Open {
                view.tries.clone_from(&pin.tries);
            }
            *progress = view.progress();
        }
        for (view, turn) in views.iter_mut().zip(order::turns(plan, &progress)) {
            view.turn = turn;
            if let Readiness::BlockedBy(index) = turn {
                view.state = TaskState::Blocked;
                view.why =
                    Some(format!("it waits for a blocked task: {}", one_line(&plan.tasks[index].text, 80)));
            }
        }
    }

    /// Each task that was given up gets one more round.
    pub fn renew_tries(&mut self) {
        if self.tasks.iter().any(|pin| pin.tries.is_given_up()) {
            for aside in self.tasks_mut().iter_mut().filter_map(|pin| pin.tries.set_aside.as_mut()) {
                aside.has_round_left = true;
            }
        }
    }

    pub fn forget_tries(&mut self) {
        if self.tasks.iter().any(|pin| pin.tries != Tries::default()) {
            for pin in self.tasks_mut() {
                pin.tries = Tries::default();
            }
        }
    }

    /// For each task, a name that outlasts ticks, notes and edits of other tasks.
    pub fn ids(&self) -> Vec<Digest> {
        Digest::numbered(self.tasks.iter().map(|pin| {
            let parent = pin.parent.map_or("", |parent| &self.tasks[parent].text);
            Digest::of_all([&*pin.heading, parent, &pin.text])
        }))
    }

    pub fn index_of(&self, id: Digest) -> Option<usize> {
        self.ids().iter().position(|other| *other == id)
    }

    /// Every pinned command of the plan.
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.checks.iter().chain(self.tasks.iter().flat_map(|pin| &pin.checks)).map(String::as_str)
    }

    /// Whether there is a plan, or should be one.
    pub fn is_expected(&self) -> bool {
        self.expected || self.present
    }

    /// Pins that remember only what was verified and when tasks were first seen.
    pub fn released(self) -> Self {
        let present = self.tasks.iter().filter(|pin| pin.is_present());
        let tasks = Arc::new(present.cloned().map(TaskPin::released).collect());
        Self { tasks, tolerated: self.tolerated, present: self.present, ..Self::default() }
    }

    pub fn tasks_mut(&mut self) -> &mut Vec<TaskPin> {
        Arc::make_mut(&mut self.tasks)
    }
}
