//! What agents have made that the branch does not hold.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::Repository;
use super::built::is_built;
use super::ignored::listed_around;
use super::left_out::{is_local_settings, name_of};
use super::outside::side_commits;
use super::status::Status;
use crate::project::folders::{is_in_tools_folder, is_tools_folder};
use crate::store::AgentStart;
use crate::suite::is_source;
use crate::sys::files::{self, path_from};
use crate::sys::walk;
use crate::verdict::pins::{OffBranch, Unheld};

#[derive(Default)]
pub struct NotHeld {
    pub doubted: Vec<OffBranch>,
    /// Those and all the rest, such as data.
    pub names: Vec<String>,
}

impl NotHeld {
    fn add(&mut self, name: &str, why: Option<Unheld>, modified: Option<Timestamp>) {
        self.names.push(name.into());
        self.doubted.extend(why.map(|why| OffBranch { path: name.into(), why, modified }));
    }
}

impl Repository {
    /// What [`Self::note_made`] tells the agent's work from.
    pub(super) fn agent_start(&self, time: Timestamp, status: &Status) -> Result<AgentStart> {
        let outside = self.outside_commits(status)?;
        let mut commits: BTreeSet<_> = outside.submodule_commits.into_values().collect();
        commits.extend(side_commits(&self.git).into_iter().map(|commit| commit.id));
        Ok(AgentStart { time, paths: outside.paths.keys().map(|path| name_of(path)).collect(), commits })
    }

    /// Notes what the agent has written outside the commits. `committed` is what it has added to them by itself.
    pub(super) fn note_made(
        &mut self,
        start: &AgentStart,
        status: &Status,
        committed: &[PathBuf],
    ) -> Result<()> {
        let outside = self.outside_commits(status)?;
        // The files of a folder that was moved show no change, and neither does one that is gone.
        let is_new_there = |path: &Path| listed_around(path, &start.paths).is_none();
        let mut made = Vec::new();
        for path in outside.paths.keys().chain(committed) {
            let is_wrong = outside.paths.get(path).is_some_and(Option::is_some);
            if is_wrong && is_new_there(path) {
                made.push(path.clone());
            } else if is_wrong || !(is_local_settings(path) || is_in_tools_folder(&self.top, path)) {
                let all = walk::files(&self.top, path, |folder| !is_tools_folder(&self.top, folder));
                let own = all.filter(|file| {
                    files::was_written(&file.metadata, start.time) || is_new_there(&file.path)
                });
                made.extend(own.map(|file| file.path));
            }
        }
        for (submodule, commit) in outside.submodule_commits {
            if !start.commits.contains(&commit) {
                made.push(submodule.into());
            }
        }
        self.add_made(&made);
        for commit in side_commits(&self.git) {
            if !commit.is_anothers && !start.commits.contains(&commit.id) {
                self.add_side_commit(&commit.id);
            }
        }
        Ok(())
    }

    /// Counts these files, as they are now, as an agent's.
    pub fn add_made<'p>(&mut self, paths: impl IntoIterator<Item = &'p PathBuf>) {
        for path in paths {
            self.left_out.made.insert(name_of(path), files::modified(&self.on_disk(path)));
            self.newly_made.insert(name_of(path));
        }
    }

    pub(super) fn add_side_commit(&mut self, id: &str) {
        self.left_out.side_commits.insert(id.into());
        self.newly_made.insert(name_of_commit(id));
    }

    /// The same for what a job's agent has made, which lands here.
    pub fn add_made_in(&mut self, job: &Self) {
        let files = job.left_out.made.iter().filter(|(name, _)| job.newly_made.contains(*name));
        self.left_out.made.extend(files.map(|(name, modified)| (name.clone(), *modified)));
        self.left_out.side_commits.extend(job.left_out.side_commits.iter().cloned());
        self.newly_made.extend(job.newly_made.iter().cloned());
    }

    /// The names of what has been made since this was last asked.
    pub fn take_newly_made(&mut self) -> BTreeSet<String> {
        std::mem::take(&mut self.newly_made)
    }

    /// What agents have made, is still as they left it, and will not be in the next checkpoint.
    pub fn not_held(&self) -> Result<NotHeld> {
        let mut found = NotHeld::default();
        if !self.left_out.made.is_empty() {
            self.add_files_not_held(&mut found)?;
        }
        if !self.left_out.side_commits.is_empty() {
            // A job's are on branches of the person's repository by now, and so are those of an earlier copy.
            let all = [&self.git, self.branches()].into_iter().flat_map(side_commits);
            let standing: BTreeSet<_> = all.map(|commit| commit.id).collect();
            for id in self.left_out.side_commits.intersection(&standing) {
                if self.lacks_side_work(id)? {
                    found.add(&name_of_commit(id), Some(Unheld::SideWork), None);
                }
            }
        }
        Ok(found)
    }

    fn add_files_not_held(&self, found: &mut NotHeld) -> Result<()> {
        let outside = self.outside_commits(&self.status()?)?;
        let mut code = Vec::new();
        for (name, &modified) in &self.left_out.made {
            let path = Path::new(name);
            if outside.submodule_commits.contains_key(name) {
                found.add(name, Some(Unheld::Commit), None);
            }
            let Some(&why) = path.ancestors().find_map(|part| outside.paths.get(part)) else { continue };
            // Otherwise a check, `setup` or the person has written or removed it since.
            let is_as_left = || modified.is_some() && files::modified(&self.on_disk(path)) == modified;
            if why.is_some() {
                found.add(name, why, modified);
            } else if is_as_left() && is_source(name) {
                code.push((name, modified));
            } else if is_as_left() {
                found.add(name, None, modified);
            }
        }
        if !code.is_empty() {
            let sources = self.items(&["ls-files", "-z", "-co", "--exclude-standard"])?;
            let sources: Vec<_> = sources.iter().map(|path| path_from(path)).collect();
            for (name, modified) in code {
                if !is_built(&self.top, Path::new(name), &sources) {
                    found.add(name, Some(Unheld::Source), modified);
                }
            }
        }
        Ok(())
    }
}

fn name_of_commit(id: &str) -> String {
    format!("commit {id:.12}")
}
