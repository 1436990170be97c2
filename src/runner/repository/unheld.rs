//! What agents have made that the branch does not hold.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::ignored::listed_around;
use super::left_out::{is_local_settings, name_of};
use super::status::{OnDisk, Status};
use super::submodules::Submodule;
use super::{Repository, Why};
use crate::project::folders::{is_in_tools_folder, is_tools_folder};
use crate::store::AgentStart;
use crate::suite::is_source;
use crate::sys::files::{self, MIB, path_from};
use crate::sys::walk;
use crate::text::pattern;
use crate::verdict::pins::{OffBranch, Unheld};

/// Each file or folder that the next checkpoint will not hold, and what is known to be wrong with that.
pub(super) type Outside = BTreeMap<PathBuf, Option<Unheld>>;

#[derive(Default)]
pub struct NotHeld {
    pub doubted: Vec<OffBranch>,
    /// Those and all the rest, such as data.
    pub names: Vec<String>,
}

impl Repository {
    pub(super) fn outside_commits(&self, status: &Status) -> Result<Outside> {
        let mut rules = self.rules();
        let mut outside: Outside =
            status.ignored.iter().chain(&status.nested).map(|path| (path.clone(), None)).collect();
        let changed = status.tracked.iter().filter(|file| file.on_disk != OnDisk::Gone && !file.is_submodule);
        let files = changed
            .map(|file| (&file.path, file.is_new))
            .chain(status.untracked.iter().map(|path| (path, true)));
        for (path, is_new) in files {
            let omission = if is_new { rules.of_new(path) } else { rules.of_changed(path) };
            if let Some(omission) = omission {
                outside.insert(
                    path.clone(),
                    if omission.why == Why::Secret { Some(Unheld::Secret) } else { None },
                );
            }
        }
        // After `update-index --skip-worktree` or `--assume-unchanged`, git does not look at a file.
        for entry in self.items(&["ls-files", "-z", "-v"])? {
            if let [b'S' | b'a'..=b'z', b' ', path @ ..] = &entry[..] {
                let path = path_from(path);
                let file = self.on_disk(&path);
                if file.is_file()
                    && self.file_in("", &file) != files::read(&file, 64 * MIB, "file").ok().flatten()
                {
                    outside.insert(path, Some(Unheld::Change));
                }
            }
        }
        outside.extend(self.inside_submodules()?);
        Ok(outside)
    }

    /// What no commit of a submodule holds.
    pub(super) fn inside_submodules(&self) -> Result<Outside> {
        let mut outside = Outside::new();
        for Submodule { path, repository, .. } in self.submodules()? {
            let Some(inner) = repository else {
                let files = walk::files(&self.top, &path, |_| true);
                outside.extend(files.map(|file| (file.path, Some(Unheld::Change))));
                continue;
            };
            let status = inner.status()?;
            let new = [status.ignored, status.nested, status.untracked]
                .concat()
                .into_iter()
                .map(|path| (path, None));
            let changed = status.tracked.into_iter().filter(|file| !file.is_submodule);
            let all = new
                .chain(changed.map(|file| (file.path, Some(Unheld::Change))))
                .chain(inner.inside_submodules()?);
            outside.extend(all.map(|(inside, why)| (path.join(inside), why)));
        }
        Ok(outside)
    }

    /// Notes what the agent has written outside the commits. `committed` is what it has added to them by itself.
    pub(super) fn note_made(&mut self, start: &AgentStart, committed: Vec<PathBuf>) -> Result<()> {
        let outside = self.outside_commits(&self.status()?)?;
        // The files of a folder that was moved show no change.
        let is_new_there = |path: &Path| listed_around(path, &start.outside).is_none();
        let mut made = Vec::new();
        for path in outside.keys().chain(&committed) {
            let is_wanted = outside.get(path).is_some_and(Option::is_some);
            if !is_wanted && (is_local_settings(path) || is_in_tools_folder(&self.top, path)) {
                continue;
            }
            if is_wanted && is_new_there(path) {
                made.push(path.clone());
            }
            for file in walk::files(&self.top, path, |folder| !is_tools_folder(&self.top, folder)) {
                if files::was_written(&file.metadata, start.time) || is_new_there(&file.path) {
                    made.push(file.path);
                }
            }
        }
        self.add_made(&made);
        for (path, commit) in self.commits_only_here()? {
            if !start.outside.contains(&commit) {
                self.left_out.made.insert(name_of(&path), None);
                self.newly_made.insert(name_of(&path));
            }
        }
        Ok(())
    }

    /// What [`Self::note_made`] tells the agent's work from.
    pub(super) fn agent_start(&self, time: Timestamp, status: &Status) -> Result<AgentStart> {
        let mut outside: BTreeSet<_> =
            self.outside_commits(status)?.keys().map(|path| name_of(path)).collect();
        outside.extend(self.commits_only_here()?.into_iter().map(|(_, commit)| commit));
        Ok(AgentStart { time, outside })
    }

    /// Counts these files, as they are now, as an agent's.
    pub fn add_made<'p>(&mut self, paths: impl IntoIterator<Item = &'p PathBuf>) {
        for path in paths {
            self.left_out.made.insert(name_of(path), files::modified(&self.on_disk(path)));
            self.newly_made.insert(name_of(path));
        }
    }

    /// The same for what a job's agent has made, which lands here.
    pub fn add_made_in(&mut self, job: &Self) {
        for name in &job.newly_made {
            self.left_out.made.insert(name.clone(), job.left_out.made.get(name).copied().flatten());
            self.newly_made.insert(name.clone());
        }
    }

    /// Each submodule that is at a commit which no clone of the branch could fetch, with that commit.
    fn commits_only_here(&self) -> Result<Vec<(PathBuf, String)>> {
        let base = self.branch.as_ref().and_then(|branch| branch.base.as_deref()).unwrap_or("HEAD");
        let mut found = Vec::new();
        for Submodule { path, repository, .. } in self.submodules()? {
            let Some((head, inner)) = repository.and_then(|inner| Some((inner.head()?, inner))) else {
                continue;
            };
            let at_start =
                self.git.text(&["rev-parse", "--quiet", "--verify", &format!("{base}:{}", name_of(&path))]);
            if !at_start.is_ok_and(|at_start| inner.is_ancestor(&head, &at_start))
                && !inner.is_on_a_remote(&head)
            {
                found.push((path, head));
            }
        }
        Ok(found)
    }

    /// What agents have made, is still as they left it, and will not be in the next checkpoint.
    pub fn not_held(&self) -> Result<NotHeld> {
        let mut found = NotHeld::default();
        if self.left_out.made.is_empty() {
            return Ok(found);
        }
        let mut outside = self.outside_commits(&self.status()?)?;
        let submodules: HashSet<_> = self.commits_only_here()?.into_iter().map(|(path, _)| path).collect();
        outside.retain(|path, _| !submodules.contains(path));
        let mut sources = None;
        for (name, modified) in &self.left_out.made {
            let path = Path::new(name);
            let why = match path.ancestors().find_map(|part| outside.get(part)) {
                _ if submodules.contains(path) => Some(Unheld::Commit),
                None => continue,
                Some(Some(why)) => Some(*why),
                // A check, `setup` or the person has written or removed it since.
                Some(None) if modified.is_none() || files::modified(&self.on_disk(path)) != *modified => {
                    continue;
                }
                Some(None) if is_in_tools_folder(&self.top, path) => continue,
                Some(None) if !is_source(name) => None,
                Some(None) => {
                    if sources.is_none() {
                        sources = Some(self.items(&["ls-files", "-z", "-co", "--exclude-standard"])?);
                    }
                    if self.is_built(path, sources.iter().flatten().map(|source| path_from(source))) {
                        continue;
                    }
                    Some(Unheld::Source)
                }
            };
            found.names.push(name.clone());
            found.doubted.extend(why.map(|why| OffBranch { path: name.clone(), why, modified: *modified }));
        }
        Ok(found)
    }

    /// The names of what has been made since this was last asked.
    pub fn take_newly_made(&mut self) -> BTreeSet<String> {
        std::mem::take(&mut self.newly_made)
    }

    /// Whether a build has written this file: it says so, or it is a copy or a translation of one of the `sources`.
    fn is_built(&self, path: &Path, sources: impl Iterator<Item = PathBuf>) -> bool {
        let read = |path: &Path| {
            files::read(&self.on_disk(path), 16 * MIB, "file").ok().flatten().unwrap_or_default()
        };
        let bytes = read(path);
        let says_so = pattern!(
            r#"(?i)@generated|do not edit|auto-?generated|generated (?:by|from|file|code)|automatically generated"#
        );
        let is_compiled = pattern!(r#"sourceMappingURL=|\(exports, ?["']__esModule|__webpack_"#);
        if says_so.is_match(&bytes[..bytes.len().min(1000)]) || is_compiled.is_match(&bytes) {
            return true;
        }
        let is_javascript = |path: &Path| {
            pattern!(r"\.(?:[cm]?js|d\.[cm]?ts)$").is_match(path.as_os_str().as_encoded_bytes())
        };
        let becomes_javascript = |path: &Path| {
            pattern!(r"\.(?:[cm]?ts|[jt]sx|vue|svelte|coffee)$").is_match(path.as_os_str().as_encoded_bytes())
        };
        sources.filter(|source| source != path && source.file_prefix() == path.file_prefix()).any(|source| {
            (is_javascript(path) && becomes_javascript(&source))
                || (!bytes.is_empty() && read(&source) == bytes)
        })
    }
}
