//! Reading back the work that tasks were bound to.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use super::baseline::WorkFiles;
use super::changes::TaskChanges;
use super::edit::Edits;
use super::memory::TickMemory;
use crate::pins::TaskPin;
use crate::plan::{Plan, WorkDescription, is_diary};
use crate::text::Digest;

/// Tasks that share their work share its reading.
pub struct WorkReader<'a> {
    pub files: WorkFiles<'a>,
    memory: &'a TickMemory,
    folder: &'a Path,
    edits: HashMap<Vec<Digest>, Rc<Edits>>,
    changes: HashMap<Vec<Digest>, Rc<TaskChanges>>,
    unbound: Option<Edits>,
}

/// A diary is no work, unless the task names it.
pub fn is_work_of(pin: &TaskPin, path: &str) -> bool {
    let lists = pin.details.lines.iter().chain(&pin.checks).chain(&pin.done_when).chain(&pin.log);
    !is_diary(path) || WorkDescription::of_task(lists.chain([&pin.text])).names(path)
}

impl<'a> WorkReader<'a> {
    /// `folder` is where the loop is kept.
    pub fn new(files: WorkFiles<'a>, memory: &'a TickMemory, folder: &'a Path) -> Self {
        Self { files, memory, folder, edits: HashMap::new(), changes: HashMap::new(), unbound: None }
    }

    pub fn work_of(&self, pins: &[TaskPin], plan: &Plan, index: usize) -> Vec<Digest> {
        self.memory.work_of(pins, plan, index)
    }

    /// The changes of these works together. The latest work also has what was done after it, such as mending a check.
    pub fn changes(&mut self, ids: &[Digest]) -> Rc<TaskChanges> {
        if let Some(changes) = self.changes.get(ids) {
            return changes.clone();
        }
        let mut edits = Edits::clone(&self.edits(ids));
        if self.has_latest(ids) {
            edits.add(self.unbound());
        }
        let changes = Rc::new(TaskChanges::read(&edits, self.files.root));
        self.changes.insert(ids.to_vec(), changes.clone());
        changes
    }

    /// The changes of one work, just as they were recorded.
    pub(super) fn recorded_changes(&mut self, id: Digest) -> Rc<TaskChanges> {
        if self.has_latest(&[id]) && !self.unbound().is_empty() {
            return Rc::new(TaskChanges::read(&self.edits(&[id]), self.files.root));
        }
        self.changes(&[id])
    }

    /// All that other tasks have changed after these works.
    pub fn changes_after(&mut self, ids: &[Digest]) -> TaskChanges {
        if self.has_latest(ids) {
            return TaskChanges::default();
        }
        TaskChanges::read(&self.edits_after(ids), self.files.root)
    }

    /// The files that were made after these works, and so may be where a file of theirs has moved.
    pub(super) fn files_made_after(&mut self, ids: &[Digest]) -> Vec<String> {
        let edits = self.edits_after(ids).0.into_iter();
        edits.filter(|(path, edit)| edit.before.is_none() && !is_diary(path)).map(|(path, _)| path).collect()
    }

    fn edits_after(&mut self, ids: &[Digest]) -> Edits {
        let works = &self.memory.works;
        let first = works.iter().rposition(|id| ids.contains(id)).map_or(works.len(), |last| last + 1);
        let mut edits = Edits::clone(&self.edits(&works[first..]));
        edits.add(self.unbound());
        edits
    }

    /// Whether any of these works counts for the task, and has not been undone since.
    pub fn has_work(&mut self, pin: &TaskPin, ids: &[Digest]) -> bool {
        let edits = self.edits(ids);
        let mut has_lost_a_file = false;
        for (path, edit) in edits.0.iter().filter(|(path, _)| is_work_of(pin, path)) {
            if edit.before.is_none() && self.files.lacks(path) {
                has_lost_a_file = true;
            } else if !self.files.has_undone(path, edit) {
                return true;
            }
        }
        has_lost_a_file && !self.files_made_after(ids).is_empty()
    }

    pub fn has_unbound_work(&mut self) -> bool {
        self.unbound().0.keys().any(|path| !is_diary(path))
    }

    fn has_latest(&self, ids: &[Digest]) -> bool {
        self.memory.works.last().is_some_and(|latest| ids.contains(latest))
    }

    fn edits(&mut self, ids: &[Digest]) -> Rc<Edits> {
        let read = || {
            let mut edits = Edits::default();
            for &id in ids {
                edits.add(&self.memory.work(id, self.folder).edits);
            }
            Rc::new(edits)
        };
        self.edits.entry(ids.to_vec()).or_insert_with(read).clone()
    }

    fn unbound(&mut self) -> &Edits {
        self.unbound.get_or_insert_with(|| self.memory.unbound_edits(&self.files, self.folder))
    }
}
