//! Which of the tasks that the gate calls ready a free job gets.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::landing::Landing;
use crate::gate::Work;
use crate::plan::Plan;
use crate::plan::order::Readiness;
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
        let is_running = |index: usize| self.tasks.get(&tip.ids[index]).is_some_and(|past| past.is_running);
        let turns: Vec<_> = tip.work.tasks.iter().map(|task| task.turn).collect();
        let holds_up = |index: usize| is_running(index) || turns[index] == Readiness::Waits;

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

    pub fn finish(&mut self, id: Digest, end: &TaskEnd) {
        let past = self.tasks.entry(id).or_default();
        past.is_running = false;
        if end.has_landed() {
            *past = TaskHistory::default();
        } else if end.is_refusal() {
            past.refusals += 1;
            past.last_refusal = Some(end.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use jiff::tz::TimeZone;

    use super::*;
    use crate::pins::{Author, Pins, PlanNow, RoundEnd, Tries};
    use crate::plan::{Document, Format};
    use crate::text::Clock;

    fn tip(text: &str) -> Tip {
        tip_with(text, |_| {})
    }

    fn tip_with(text: &str, change_first: impl Fn(&mut Tries)) -> Tip {
        let plan = Document::read(text.into(), Format::Markdown, None).unwrap().plan;
        let clock = Clock { now: Timestamp::UNIX_EPOCH, find_zone: || TimeZone::UTC };
        let mut pins = Pins::default().plan;
        let now = PlanNow { name: "PROMPT.md", plan: &plan, exists: true, iterations: None, trusted: &[] };
        pins.observe(&now, Author::Person, &clock);
        change_first(&mut pins.tasks_mut()[0].tries);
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
        queue.finish(tip.ids[0], &TaskEnd::Conflict(Vec::new()));
        assert_eq!(start_all(&mut queue, &tip), "A");
        queue.finish(tip.ids[0], &TaskEnd::Conflict(Vec::new()));
        assert_eq!(start_all(&mut queue, &tip), "");
        queue.finish(tip.ids[1], &TaskEnd::Unfinished);
        assert_eq!(start_all(&mut queue, &tip), "A");
    }

    #[test]
    fn a_task_that_is_set_aside_holds_back_only_what_waits_for_it() {
        let plan = "# 1\n- [ ] A\n  - [ ] a\n- [ ] B\n  - after: A\n# 2\n- [ ] C";
        for (name, plan, has_round_left, wanted) in [
            ("the rest comes first", plan, true, "C"),
            ("its last round", &plan.replace("[ ] C", "[x] C"), true, "A"),
            ("given up", &plan.replace("[ ] C", "[x] C"), false, ""),
        ] {
            let tip = tip_with(plan, |first| first.end_round(RoundEnd::Idle, has_round_left));
            assert_eq!(start_all(&mut Queue::default(), &tip), wanted, "{name}");
        }
    }
}
