//! The matches that have been found, which begin with the tasks whose text is the same.

use std::collections::HashMap;

use crate::plan::task::{Mark, Task};

pub struct EarlierTask<'t> {
    pub text: &'t str,
    /// The index of its parent among the earlier tasks.
    pub parent: Option<usize>,
    pub heading: &'t str,
    pub is_finished: bool,
    /// It was lost already when the plan was last seen.
    pub was_gone: bool,
}

impl<'t> EarlierTask<'t> {
    /// `task` as it is written.
    pub fn of(task: &'t Task) -> Self {
        let is_finished = task.mark == Mark::Claimed;
        Self { text: &task.text, parent: task.parent, heading: &task.heading, is_finished, was_gone: false }
    }
}

/// Where a task stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TaskPlace<'t> {
    pub(super) heading: &'t str,
    pub(super) parent: Option<&'t str>,
}

impl<'t> TaskPlace<'t> {
    pub(super) fn before(earlier: &[EarlierTask<'t>], old: usize) -> Self {
        let parent = earlier[old].parent.and_then(|parent| earlier.get(parent));
        Self { heading: earlier[old].heading, parent: parent.map(|parent| parent.text) }
    }

    pub(super) fn now(tasks: &'t [Task], new: usize) -> Self {
        Self {
            heading: &tasks[new].heading,
            parent: tasks[new].parent.map(|parent| tasks[parent].text.as_str()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TaskFate {
    /// It is the task with this index.
    Kept(usize),
    /// These tasks replace it: the parts that it was split into, its children, its duplicate,
    /// or the line that it was folded into.
    Merged(Vec<usize>),
    Lost,
}

/// The tasks that have one text.
#[derive(Default)]
struct Namesakes {
    earlier: Vec<usize>,
    present: Vec<usize>,
}

pub(super) struct Matching {
    /// For each earlier task. It is `Lost` until a match is found.
    pub(super) fates: Vec<TaskFate>,
    /// For each present task, whether it has been matched.
    pub(super) taken: Vec<bool>,
}

impl Matching {
    pub(super) fn is_lost(&self, old: usize) -> bool {
        self.fates[old] == TaskFate::Lost
    }

    pub(super) fn keep(&mut self, old: usize, new: usize) {
        self.fates[old] = TaskFate::Kept(new);
        self.taken[new] = true;
    }

    pub(super) fn keep_unchanged(&mut self, earlier: &[EarlierTask], tasks: &[Task]) {
        // Usually no task has moved, and then no table is needed.
        let is_unmoved = |(old, new): &(&EarlierTask, &Task)| {
            old.text == new.text && old.heading == &*new.heading && old.parent == new.parent
        };
        let unmoved = earlier.iter().zip(tasks).take_while(is_unmoved).count();
        for index in 0..unmoved {
            self.keep(index, index);
        }

        let mut by_text: HashMap<&str, Namesakes> = HashMap::new();
        for (new, task) in tasks.iter().enumerate().skip(unmoved) {
            by_text.entry(&task.text).or_default().present.push(new);
        }
        for (old, task) in earlier.iter().enumerate().skip(unmoved) {
            if let Some(namesakes) = by_text.get_mut(task.text) {
                namesakes.earlier.push(old);
            }
        }
        for namesakes in by_text.into_values() {
            self.keep_namesakes(namesakes, earlier, tasks);
        }
    }

    /// Those that stand where they stood are matched first, and the rest in order.
    fn keep_namesakes(&mut self, mut namesakes: Namesakes, earlier: &[EarlierTask], tasks: &[Task]) {
        if namesakes.earlier.len() + namesakes.present.len() > 2 {
            // Filled backwards, so that `pop` gives the first.
            let mut by_place: HashMap<TaskPlace, Vec<usize>> = HashMap::new();
            for &new in namesakes.present.iter().rev() {
                by_place.entry(TaskPlace::now(tasks, new)).or_default().push(new);
            }
            for &old in &namesakes.earlier {
                if let Some(new) = by_place.get_mut(&TaskPlace::before(earlier, old)).and_then(Vec::pop) {
                    self.keep(old, new);
                }
            }
        }
        namesakes.earlier.retain(|&old| self.is_lost(old));
        namesakes.present.retain(|&new| !self.taken[new]);
        // A tick that was there before must not stand in for an open task that is gone.
        let are_all_ticked = namesakes.present.iter().all(|&new| tasks[new].mark == Mark::Claimed);
        if namesakes.earlier.len() > namesakes.present.len() && are_all_ticked {
            namesakes.earlier.sort_by_key(|&old| !earlier[old].is_finished);
        }
        for (old, new) in namesakes.earlier.into_iter().zip(namesakes.present) {
            self.keep(old, new);
        }
    }

    /// A task is not lost if any of its children remain.
    pub(super) fn merge_parents_into_children(&mut self, earlier: &[EarlierTask]) {
        // For each earlier task, the present tasks that its children have become.
        let mut children_of: Vec<Vec<usize>> = vec![Vec::new(); earlier.len()];
        // Children come after their parents, so one pass from the end reaches grandparents.
        for (old, task) in earlier.iter().enumerate().rev() {
            let mut children = std::mem::take(&mut children_of[old]);
            if self.is_lost(old) && !children.is_empty() {
                children.sort_unstable();
                self.fates[old] = TaskFate::Merged(children);
            }

            let Some(parent) = task.parent else { continue };
            let Some(siblings) = children_of.get_mut(parent) else { continue };
            match &self.fates[old] {
                TaskFate::Kept(new) => siblings.push(*new),
                TaskFate::Merged(parts) => siblings.extend(parts),
                TaskFate::Lost => {}
            }
        }
    }
}
