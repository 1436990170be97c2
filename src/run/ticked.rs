//! Which tasks a verdict has brought further, for the next checkpoint and the progress lines.

use std::collections::HashMap;
use std::path::Path;

use super::message::{self, Message};
use crate::gate::Work;
use crate::pins::{TaskPin, TaskState, TaskView};
use crate::plan::Plan;
use crate::state::Loop;
use crate::text::Digest;
use crate::ticks::evidence_of_tasks;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    NotTicked,
    /// Its tick has yet to be weighed.
    Waits,
    Doubted,
    Done,
}

impl Stage {
    fn of(pin: &TaskPin, task: &TaskView) -> Self {
        if !task.state.is_done() {
            Self::NotTicked
        } else if pin.tick.is_pending() {
            Self::Waits
        } else if pin.tick.doubts.is_empty() {
            Self::Done
        } else {
            Self::Doubted
        }
    }
}

struct Step {
    /// As it is pinned.
    task: String,
    from: Stage,
    to: Stage,
    paragraph: String,
}

#[derive(Default)]
pub struct Ticked {
    /// By the tasks' words, since an id changes when its task is moved under a heading such as "Done".
    stages: HashMap<Digest, Stage>,
    /// Since the last checkpoint.
    steps: Vec<Step>,
}

impl Ticked {
    pub fn at_start(state: &Loop, work: &Work) -> Self {
        let pins = &state.pins.plan.tasks;
        let stages = pins.iter().zip(&work.tasks).map(|(pin, task)| Stage::of(pin, task));
        Self { stages: keys(pins).into_iter().zip(stages).collect(), steps: Vec::new() }
    }

    /// Takes note of a verdict's `work`, and returns the tasks that are newly done. `folder` is where the loop is kept.
    pub fn see(&mut self, state: &Loop, plan: &Plan, work: &Work, folder: &Path) -> Vec<TaskView> {
        let pins = &state.pins.plan.tasks;
        let mut evidence = None;
        let mut done = Vec::new();
        for (index, ((pin, task), key)) in pins.iter().zip(&work.tasks).zip(keys(pins)).enumerate() {
            let from = self.stages.get(&key).copied().unwrap_or(Stage::NotTicked);
            let to = Stage::of(pin, task);
            // A tick that stands may be weighed again.
            if from == to || (from == Stage::Done && to != Stage::NotTicked) {
                continue;
            }
            self.stages.insert(key, to);
            if to == Stage::NotTicked || task.is_history {
                continue;
            }
            let paragraph = if to == Stage::Done {
                done.push(task.clone());
                let all = evidence
                    .get_or_insert_with(|| evidence_of_tasks(pins, plan, &state.memory.ticks, folder));
                message::done(pin, task, all.get(index).unwrap_or(&Default::default()))
            } else {
                message::not_done(pin, task)
            };
            self.steps.push(Step { task: pin.text.clone(), from, to, paragraph });
        }
        done
    }

    /// For the checkpoint after a try at the task that is pinned as `given`. `doing` is such as "work on".
    pub fn after_try(&self, given: &str, doing: &str, pins: &[TaskPin], work: &Work) -> Message {
        let is_its_work = |step: &&Step| step.from == Stage::NotTicked || step.task == given;
        let mut ticked = self.steps.iter().filter(is_its_work).filter(|step| step.to != Stage::Doubted);
        let first = ticked.clone().find(|step| step.task == given).or(ticked.next());
        let open =
            pins.iter().zip(&work.tasks).find(|(pin, task)| pin.text == given && !task.state.is_done());
        let subject = match (first, open) {
            (Some(step), _) => step.task.clone(),
            (None, Some((_, task))) if task.state == TaskState::Blocked => format!("blocked: {given}"),
            (None, _) => format!("{doing} {given}"),
        };
        let untold = open.filter(|(_, task)| first.is_none() || task.why.is_some());
        Message {
            subject,
            paragraphs: Vec::from_iter(untold.map(|(pin, task)| message::not_done(pin, task))),
        }
    }

    pub fn paragraphs(&self) -> impl Iterator<Item = String> {
        self.steps.iter().map(|step| step.paragraph.clone())
    }

    pub fn after_checkpoint(&mut self) {
        self.steps.clear();
    }
}

fn keys(pins: &[TaskPin]) -> Vec<Digest> {
    Digest::numbered(pins.iter().map(|pin| Digest::of(&pin.text)))
}
