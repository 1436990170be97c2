//! Following a plan that has been moved or renamed.

use std::path::Path;

use anyhow::Result;

use super::{LONGEST_SCAN, Observer};
use crate::originals::new_files;
use crate::pins::Pins;
use crate::plan::{PlanFile, WantedPlan};
use crate::project::tree::Tree;

const MOST_FILES_READ: usize = 50;

impl Observer<'_> {
    pub(super) fn load_wherever_moved<'p>(
        &self,
        pins: &'p Pins,
        mut wanted: WantedPlan<'p>,
    ) -> Result<PlanFile> {
        // It stays followed until its old place is filled again or another plan is named.
        let moved_from = pins.plan.moved_from.clone().filter(|old| {
            !self.root.file(old).exists()
                && wanted.named.is_none_or(|named| PlanFile::name_of(self.root, named) == *old)
        });
        if moved_from.is_some()
            && let Some(new) = &pins.plan.file
        {
            wanted = wanted.moved_to(new);
        }
        let mut file = PlanFile::load(self.root, wanted)?;
        file.moved_from = moved_from;

        let was_there = !pins.plan.tasks.is_empty() && pins.plan.file.as_ref() == Some(&file.name);
        if !file.exists()
            && was_there
            && let Some(mut moved) = self.find_moved_plan(pins, &file.name, wanted)
        {
            moved.moved_from = file.moved_from.or(Some(file.name));
            return Ok(moved);
        }
        Ok(file)
    }

    /// The plan in its new place, if a new file has most of the tasks that `name` had.
    /// An older file does not count, since it may be a template or last week's copy.
    fn find_moved_plan(&self, pins: &Pins, name: &str, wanted: WantedPlan) -> Option<PlanFile> {
        let tree = Tree::scan(self.root, LONGEST_SCAN);
        let extension = Path::new(name).extension();
        let mut paths = new_files(&tree, self.store.folder(), &pins.tests);
        paths.retain(|path| Path::new(path).extension() == extension);
        paths.sort_by_key(|path| Path::new(path).file_name() != Path::new(name).file_name());
        for path in paths.into_iter().take(MOST_FILES_READ) {
            let Ok(file) = PlanFile::load(self.root, wanted.moved_to(path)) else { continue };
            if pins.plan.lives_on_in(&file.plan) {
                return Some(file);
            }
        }
        None
    }
}
