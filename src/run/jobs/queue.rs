//! Which task a free job gets, and when a task has had its tries.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::landing::Landing;
use crate::gate::{
    ClosingWords, Decision, Facts, History, StopFacts, StuckTask, Verdict, Work, decide, situation,
};
use crate::pins::{TaskState, TaskView};
use crate::plan::Plan;
use crate::plan::order::{self, Readiness, TaskProgress};
use crate::project::config::Limits;
use crate::run::task_end::TaskEnd;
use crate::text::Digest;

/// After this many, a task runs alone.
const MOST_REFUSALS: u32 = 2;

/// The branch as the gate last saw it. The three have their tasks in the same order.
pub struct Tip {
    pub work: Work,
    pub plan: Arc<Plan>,
    pub ids: Vec<Digest>,
}

/// One run of an agent on one task.
pub struct TaskTry {
    pub end: TaskEnd,
    /// Whether it changed the work or its task.
    pub has_changed: bool,
    /// Of the work that it left.
    pub tree: Digest,
    pub closing_words: Option<ClosingWords>,
}

#[derive(Default)]
pub struct Queue {
    tasks: HashMap<Digest, TaskHistory>,
}

#[derive(Default)]
struct TaskHistory {
    is_running: bool,
    /// Set from its first try until it lands.
    done_before: Option<HashSet<Digest>>,
    refusals: u32,
    last_refusal: Option<TaskEnd>,
    idle_tries: u32,
    situations: Vec<Digest>,
    /// The verdict that has ended its tries.
    stuck: Option<Verdict>,
}

impl Queue {
    /// The index of the task to start now, if one may.
    pub fn next(&self, tip: &Tip) -> Option<usize> {
        let is_alone = |past: &TaskHistory| past.refusals >= MOST_REFUSALS;
        let mut running = self.tasks.values().filter(|past| past.is_running).peekable();
        let is_idle = running.peek().is_none();
        if running.any(is_alone) {
            return None;
        }
        let startable = self.startable(tip);
        match startable.iter().find(|&&index| self.tasks.get(&tip.ids[index]).is_some_and(is_alone)) {
            Some(&index) if is_idle => Some(index),
            Some(_) => None,
            None => startable.first().copied(),
        }
    }

    /// A task goes to one agent with all its subtasks, unless one of those has to wait.
    fn startable(&self, tip: &Tip) -> Vec<usize> {
        let past = |index: usize| self.tasks.get(&tip.ids[index]);
        let is_running = |index: usize| past(index).is_some_and(|past| past.is_running);
        let is_stuck = |index: usize| {
            tip.work.tasks[index].state == TaskState::Open
                && past(index).is_some_and(|past| past.stuck.is_some())
        };
        let mut progress: Vec<_> = tip.work.tasks.iter().map(TaskView::progress).collect();
        for index in (0..progress.len()).filter(|&index| is_stuck(index)) {
            progress[tip.plan.family(index)].fill(TaskProgress::Blocked);
        }
        let turns = order::turns(&tip.plan, &progress);
        let holds_up =
            |index: usize| is_running(index) || is_stuck(index) || turns[index] == Readiness::Waits;

        let mut startable = Vec::new();
        let mut index = 0;
        while index < turns.len() {
            let family = tip.plan.family(index);
            if is_running(index) {
                index = family.end;
            } else if matches!(turns[index], Readiness::Ready(_)) && !family.clone().any(holds_up) {
                startable.push(index);
                index = family.end;
            } else {
                index += 1;
            }
        }
        startable.sort_by_key(|&index| turns[index]);
        startable
    }

    /// With `has_earlier_work`, it is not known when the task began, unless that was in this run.
    pub fn start(&mut self, tip: &Tip, index: usize, has_earlier_work: bool) {
        let past = self.tasks.entry(tip.ids[index]).or_default();
        past.is_running = true;
        past.done_before.get_or_insert_with(|| {
            let own = tip.plan.family(index);
            let is_done =
                |other: &usize| !has_earlier_work && tip.work.tasks[*other].ticked && !own.contains(other);
            (0..tip.work.tasks.len()).filter(is_done).map(|other| tip.ids[other]).collect()
        });
    }

    pub fn landing(&self, tip: &Tip, id: Digest) -> Landing {
        let done_before = self.tasks.get(&id).and_then(|past| past.done_before.clone());
        Landing { done_before: done_before.unwrap_or_default(), at_tip: tip.work.checks.clone() }
    }

    pub fn last_refusal(&self, id: Digest) -> Option<&TaskEnd> {
        self.tasks.get(&id)?.last_refusal.as_ref()
    }

    /// For an agent that could not work, and so has used no try.
    pub fn put_back(&mut self, id: Digest) {
        self.tasks.entry(id).or_default().is_running = false;
    }

    /// Counts a try by the rules of a loop whose plan has only this `task`. Returns the verdict if it was the last.
    pub fn count(
        &mut self,
        tip: &Tip,
        id: Digest,
        task: &TaskView,
        tried: TaskTry,
        limits: Limits,
    ) -> Option<&Verdict> {
        let past = self.tasks.entry(id).or_default();
        past.is_running = false;
        if tried.end.has_landed() {
            past.done_before = None;
            past.refusals = 0;
            past.last_refusal = None;
        } else if tried.end.is_refusal() {
            past.refusals += 1;
            past.last_refusal = Some(tried.end.clone());
        }

        let mut work = Work { plan: tip.work.plan.clone(), tasks: vec![task.clone()], ..Work::default() };
        if let TaskEnd::Failed(merged) = &tried.end {
            work.checks.extend(merged.checks.iter().cloned());
            for check in &mut work.checks {
                check.task = Some(task.line);
            }
        }
        let situation = situation(&work, tried.tree);
        past.situations.push(situation);
        let history = if tried.has_changed {
            History::Changed
        } else {
            History::Unchanged { took_turn: true, idle_tries: past.idle_tries }
        };
        past.idle_tries = if tried.has_changed { 0 } else { past.idle_tries + 1 };
        let facts = Facts {
            stop: StopFacts {
                follows_block: true,
                in_run: true,
                closing_words: tried.closing_words,
                ..StopFacts::default()
            },
            history,
            repeats: past.situations.iter().filter(|seen| **seen == situation).count() as u32,
            ..Facts::at_first_sight(work, limits)
        };
        let decision = decide(&facts);
        if decision != Decision::Continue {
            past.stuck = Some(Verdict::Decided(decision, Box::new(facts)));
        }
        past.stuck.as_ref()
    }

    /// The open tasks that have had their tries.
    pub fn stuck(&self, tip: &Tip) -> Vec<StuckTask> {
        let open = tip.work.tasks.iter().zip(&tip.ids).filter(|(task, _)| task.state == TaskState::Open);
        open.filter_map(|(_, id)| self.tasks.get(id)?.stuck.as_ref()).map(Verdict::stuck_task).collect()
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use jiff::tz::TimeZone;

    use super::*;
    use crate::pins::{Author, Pins, PlanNow};
    use crate::plan::{Document, Format};
    use crate::project::config::Flags;
    use crate::text::Clock;

    fn tip(text: &str) -> Tip {
        let plan = Document::read(text.into(), Format::Markdown, None).unwrap().plan;
        let clock = Clock { now: Timestamp::UNIX_EPOCH, find_zone: || TimeZone::UTC };
        let mut pins = Pins::default().plan;
        let now = PlanNow { name: "PROMPT.md", plan: &plan, exists: true, iterations: None, trusted: &[] };
        pins.observe(&now, Author::Person, &clock);
        Tip { work: Work { tasks: pins.views(&plan, &clock), ..Work::default() }, ids: pins.ids(), plan }
    }

    fn start_all(queue: &mut Queue, tip: &Tip) -> String {
        let mut started = String::new();
        while let Some(index) = queue.next(tip) {
            queue.start(tip, index, false);
            started += &tip.work.tasks[index].text[..1];
        }
        started
    }

    fn end(queue: &mut Queue, tip: &Tip, index: usize, end: TaskEnd, has_changed: bool) -> bool {
        let tried = TaskTry { end, has_changed, tree: Digest::default(), closing_words: None };
        let limits = Pins::default().limits(&Flags::default());
        queue.count(tip, tip.ids[index], &tip.work.tasks[index], tried, limits).is_some()
    }

    #[test]
    fn what_starts_side_by_side() {
        for (name, plan, wanted) in [
            ("nothing declared", "- [ ] A\n- [ ] B", "A"),
            ("marked", "- [ ] A [P]\n- [ ] B [P]\n- [ ] C", "AB"),
            ("namesakes", "- [ ] A [P]\n- [ ] A [P]", "AA"),
            (
                "a diamond",
                "- [x] A\n- [ ] B\n  - after: A\n- [ ] C\n  - after: A\n- [ ] D\n  - after: B, C",
                "BC",
            ),
            ("subtasks go with their task", "- [ ] A\n  - after: none\n  - [ ] B\n  - [ ] C\n- [ ] D", "AD"),
            ("unless one waits", "- [ ] A\n  - [ ] B\n  - [ ] C\n    - after: D\n- [ ] D", "BD"),
        ] {
            assert_eq!(start_all(&mut Queue::default(), &tip(plan)), wanted, "{name}");
        }
    }

    #[test]
    fn after_a_second_refusal_a_task_runs_alone() {
        let tip = tip("- [ ] A [P]\n- [ ] B [P]");
        let mut queue = Queue::default();
        assert_eq!(start_all(&mut queue, &tip), "AB");
        end(&mut queue, &tip, 0, TaskEnd::Conflict(Vec::new()), true);
        assert_eq!(start_all(&mut queue, &tip), "A");
        end(&mut queue, &tip, 0, TaskEnd::Conflict(Vec::new()), true);
        assert_eq!(start_all(&mut queue, &tip), "");
        end(&mut queue, &tip, 1, TaskEnd::Unfinished, true);
        assert_eq!(start_all(&mut queue, &tip), "A");
    }

    #[test]
    fn a_stalled_task_holds_back_only_what_waits_for_it() {
        let tip = tip("# 1\n- [ ] A\n  - [ ] a\n- [ ] B\n  - after: A\n# 2\n- [ ] C");
        let mut queue = Queue::default();
        for is_last in [false, true] {
            assert_eq!(start_all(&mut queue, &tip), "A");
            assert_eq!(end(&mut queue, &tip, 0, TaskEnd::Unfinished, false), is_last);
        }
        assert_eq!(start_all(&mut queue, &tip), "C");
        assert_eq!(queue.stuck(&tip).len(), 1);
    }
}
