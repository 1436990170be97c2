//! Finding the tasks of an earlier version of a plan in the present one.
//!
//! Throughout, `old` is an index into the earlier tasks and `new` one into the present tasks.

mod reworded;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use super::Task;

pub struct Earlier<'t> {
    pub text: &'t str,
    /// The index of its parent among the earlier tasks.
    pub parent: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It is the task with this index.
    Kept(usize),
    /// These tasks replace it: the parts that it was split into, its children, or its exact duplicate.
    Merged(Vec<usize>),
    Lost,
}

/// What became of each earlier task.
pub fn fates(earlier: &[Earlier], tasks: &[Task]) -> Vec<Fate> {
    let mut matching = Matching { fates: vec![Fate::Lost; earlier.len()], taken: vec![false; tasks.len()] };
    matching.keep_unchanged(earlier, tasks);
    if matching.fates.contains(&Fate::Lost) {
        reworded::find(&mut matching, earlier, tasks);
        matching.merge_duplicates(earlier);
        matching.merge_parents_into_children(earlier);
    }
    matching.fates
}

struct Matching {
    /// For each earlier task. It is `Lost` until a match is found.
    fates: Vec<Fate>,
    /// For each present task, whether it has been matched.
    taken: Vec<bool>,
}

impl Matching {
    fn is_lost(&self, old: usize) -> bool {
        self.fates[old] == Fate::Lost
    }

    fn keep(&mut self, old: usize, new: usize) {
        self.fates[old] = Fate::Kept(new);
        self.taken[new] = true;
    }

    fn keep_unchanged(&mut self, earlier: &[Earlier], tasks: &[Task]) {
        // Usually no task has moved, and then no table is needed.
        let unmoved = earlier.iter().zip(tasks).take_while(|(old, new)| old.text == new.text).count();
        for index in 0..unmoved {
            self.keep(index, index);
        }

        // Filled backwards, so that `pop` gives the first of several tasks with the same text.
        let mut by_text: HashMap<&str, Vec<usize>> = HashMap::new();
        for (new, task) in tasks.iter().enumerate().skip(unmoved).rev() {
            by_text.entry(&task.text).or_default().push(new);
        }
        for (old, task) in earlier.iter().enumerate().skip(unmoved) {
            if let Some(new) = by_text.get_mut(task.text).and_then(Vec::pop) {
                self.keep(old, new);
            }
        }
    }

    /// A task that was listed twice is not lost if one copy remains.
    fn merge_duplicates(&mut self, earlier: &[Earlier]) {
        let mut kept_by_text = HashMap::new();
        for (old, task) in earlier.iter().enumerate() {
            if let Fate::Kept(new) = self.fates[old] {
                kept_by_text.insert(task.text, new);
            }
        }
        for (old, task) in earlier.iter().enumerate() {
            if self.is_lost(old)
                && let Some(&new) = kept_by_text.get(task.text)
            {
                self.fates[old] = Fate::Merged(vec![new]);
            }
        }
    }

    /// A task is not lost if any of its children remain.
    fn merge_parents_into_children(&mut self, earlier: &[Earlier]) {
        // For each earlier task, the present tasks that its children have become.
        let mut children_of: Vec<Vec<usize>> = vec![Vec::new(); earlier.len()];
        // Children come after their parents, so one pass from the end reaches grandparents.
        for (old, task) in earlier.iter().enumerate().rev() {
            let mut children = std::mem::take(&mut children_of[old]);
            if self.is_lost(old) && !children.is_empty() {
                children.sort_unstable();
                self.fates[old] = Fate::Merged(children);
            }

            let Some(parent) = task.parent else { continue };
            let Some(siblings) = children_of.get_mut(parent) else { continue };
            match &self.fates[old] {
                Fate::Kept(new) => siblings.push(*new),
                Fate::Merged(parts) => siblings.extend(parts),
                Fate::Lost => {}
            }
        }
    }
}
