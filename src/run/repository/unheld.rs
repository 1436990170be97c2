//! What agents have made that the branch does not hold.
//! Not seen: anything in `node_modules` or a venv, an empty folder, and a full path in a committed file or link.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::Repository;
use super::built::{Builds, is_any_source};
use super::ignored::listed_around;
use super::left_out::is_local_settings;
use super::omission::name_of;
use super::record::AgentStart;
use super::side_work::side_commits;
use super::status::WorktreeStatus;
use crate::pins::{OffBranch, Unheld};
use crate::project::folders::{is_in_tools_folder, own_files};
use crate::sys::files;

#[derive(Default)]
pub struct NotHeld {
    pub doubted: Vec<OffBranch>,
    /// Those and all the rest, such as data.
    pub names: Vec<String>,
}

impl NotHeld {
    fn doubt(&mut self, file: OffBranch) {
        self.names.push(file.path.clone());
        self.doubted.push(file);
    }
}

impl Repository {
    /// What [`Self::note_made`] tells the agent's work from.
    pub(super) fn agent_start(&self, time: Timestamp, status: &WorktreeStatus) -> Result<AgentStart> {
        let outside = self.outside_commits(status)?;
        let mut commits: BTreeSet<_> = outside.submodule_commits.into_values().collect();
        commits.extend(side_commits(&self.git).into_iter().map(|commit| commit.id));
        let paths = outside.paths.keys().map(|path| name_of(path)).collect();
        Ok(AgentStart { time, paths, commits, branches: Some(self.branch_names()?) })
    }

    /// Notes what the agent has written outside the commits. `committed` is what it has added to them by itself.
    pub(super) fn note_made(
        &mut self,
        start: &AgentStart,
        status: &WorktreeStatus,
        committed: &[PathBuf],
    ) -> Result<()> {
        let outside = self.outside_commits(status)?;
        // The files of a folder that was moved show no change, and neither does one that is gone.
        let is_new_there = |path: &Path| listed_around(path, &start.paths).is_none();
        let mut made = Vec::new();
        for path in outside.paths.keys().chain(committed) {
            let is_wrong = outside.paths.get(path).is_some_and(Option::is_some);
            let is_written = || {
                self.on_disk(path).symlink_metadata().is_ok_and(|now| files::was_written(&now, start.time))
            };
            if is_wrong && (is_new_there(path) || is_written()) {
                made.push(path.clone());
            } else if !is_local_settings(path) {
                for file in own_files(&self.top, path) {
                    if is_new_there(&file.path) || files::was_written(&file.metadata, start.time) {
                        made.push(file.path);
                    }
                }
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
        self.left_out.named.extend(job.left_out.named.iter().cloned());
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
                    found.doubt(OffBranch::new(&name_of_commit(id), Unheld::SideWork, None));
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
                found.doubt(OffBranch::new(name, Unheld::Commit, None));
            }
            let Some((ignored, &why)) = path.ancestors().find_map(|part| outside.paths.get_key_value(part))
            else {
                continue;
            };
            // Otherwise a check, `setup` or the person has written or removed it since.
            let is_as_left = || modified.is_some() && files::modified(&self.on_disk(path)) == modified;
            if let Some(why) = why {
                found.doubt(OffBranch {
                    detail: self.where_secret_is(path),
                    ..OffBranch::new(name, why, modified)
                });
            } else if is_as_left() && is_any_source(&self.top, path) {
                code.push((name, ignored, modified));
            } else if is_as_left() && !is_in_tools_folder(&self.top, path) {
                found.names.push(name.clone());
            }
        }
        if !code.is_empty() {
            let mut builds = Builds::of(self)?;
            for (name, ignored, modified) in code {
                if !builds.have_written(Path::new(name), ignored) {
                    found.doubt(OffBranch::new(name, Unheld::Source, modified));
                }
            }
        }
        Ok(())
    }
}

fn name_of_commit(id: &str) -> String {
    format!("commit {id:.12}")
}
