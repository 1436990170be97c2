//! The test before any reset, checkout or merge. Git itself writes over ignored files without a word.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::omission::name_of;
use super::status::{SUBMODULE, WorktreeStatus};
use super::{Repository, content_of};
use crate::sys::files::path_from;
use crate::text::some_of;

impl Repository {
    /// Refuses if the files of `commit`, which the person knows as `title`, would replace what no commit holds.
    pub fn ensure_nothing_in_the_way(&mut self, commit: &str, title: &str) -> Result<()> {
        let status = self.status()?;
        // The commit has ignore rules of its own.
        self.remember_ignored(&status)?;
        let clashes = self.clashes_with(commit, &status)?;
        if clashes.is_empty() {
            return Ok(());
        }
        bail!(
            "{title} has other files in the place of {}, which no commit holds and which would be lost\n\
             hint: move that away first",
            some_of(&Vec::from_iter(clashes))
        )
    }

    /// The full path of each file that no commit holds, and that a merge of `branch` would replace by another.
    pub fn lost_by_merging(&self, branch: &str) -> Result<Vec<PathBuf>> {
        let tip = format!("refs/heads/{branch}");
        let clashes = self.clashes_with(&tip, &self.status()?)?;
        let differs = |file: &PathBuf| {
            let own = content_of(file);
            own.is_none() || own != self.file_in(&tip, file)
        };
        Ok(clashes.iter().map(|name| self.top.join(name)).filter(differs).collect())
    }

    fn clashes_with(&self, commit: &str, status: &WorktreeStatus) -> Result<BTreeSet<String>> {
        let unheld = self.unheld(status)?;
        let mut clashes = BTreeSet::new();
        for (path, is_submodule) in self.entries(&["ls-tree", "-r", "-z", commit])? {
            if is_submodule && self.on_disk(&path).is_dir() {
                continue;
            }
            if path.ancestors().any(|part| unheld.contains(part)) {
                clashes.extend(self.obstacle_to(&path, &unheld).as_deref().map(name_of));
            } else {
                // A file would take the place of the folder that these are in.
                let below = unheld.range(path.clone()..).take_while(|other| other.starts_with(&path));
                clashes.extend(below.map(|other| name_of(other)));
            }
        }
        Ok(clashes)
    }

    /// The files and folders whose content a checkpoint would not hold.
    fn unheld(&self, status: &WorktreeStatus) -> Result<BTreeSet<PathBuf>> {
        let mut rules = self.rules();
        let staged = status.tracked.iter().filter(|file| file.is_new).map(|file| &file.path);
        let left_out = status.untracked.iter().chain(staged).filter(|path| rules.of_new(path).is_some());
        let mut unheld: BTreeSet<_> =
            left_out.chain(&status.ignored).chain(&status.nested).cloned().collect();
        unheld.extend(self.submodule_paths()?);
        Ok(unheld)
    }

    /// What stands where a file at `path`, or one of its folders, would go.
    fn obstacle_to(&self, path: &Path, unheld: &BTreeSet<PathBuf>) -> Option<PathBuf> {
        let mut parts: Vec<_> = path.ancestors().collect();
        parts.reverse();
        for part in parts.into_iter().skip_while(|part| !unheld.contains(*part)) {
            if !self.on_disk(part).symlink_metadata().ok()?.is_dir() {
                return Some(part.to_owned());
            }
        }
        let first_inside =
            self.on_disk(path).read_dir().ok()?.flatten().map(|entry| entry.file_name()).min()?;
        Some(path.join(first_inside))
    }

    /// Each path in a listing of `MODE …<tab>PATH`, and whether it is a submodule.
    fn entries(&self, arguments: &[&str]) -> Result<Vec<(PathBuf, bool)>> {
        let mut entries = Vec::new();
        for record in self.items(arguments)? {
            if let Some(tab) = record.iter().position(|&byte| byte == b'\t') {
                entries.push((path_from(&record[tab + 1..]), record.starts_with(SUBMODULE.as_bytes())));
            }
        }
        Ok(entries)
    }
}
