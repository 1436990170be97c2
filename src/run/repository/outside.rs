//! All that the next checkpoint will not hold, whoever made it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::omission::{WhyLeftOut, name_of};
use super::status::{OnDisk, WorktreeStatus};
use super::submodules::{Index, Submodule};
use super::{Repository, content_of};
use crate::pins::Unheld;
use crate::project::walk;

/// Each file or folder, and what is known to be wrong with its staying out.
pub(super) type Paths = BTreeMap<PathBuf, Option<Unheld>>;

pub(super) struct Outside {
    pub paths: Paths,
    /// Each submodule that is at a commit which no clone of the branch could fetch, with that commit.
    pub submodule_commits: BTreeMap<String, String>,
}

impl Repository {
    pub(super) fn outside_commits(&self, status: &WorktreeStatus) -> Result<Outside> {
        let mut paths = Paths::new();
        paths.extend(status.ignored.iter().chain(&status.nested).map(|path| (path.clone(), None)));

        let mut rules = self.rules();
        let changed = status.tracked.iter().filter(|file| file.on_disk != OnDisk::Gone && !file.is_submodule);
        let changed = changed.map(|file| (&file.path, file.is_new));
        for (path, is_new) in changed.chain(status.untracked.iter().map(|path| (path, true))) {
            if let Some(omission) = rules.of(path, is_new) {
                let why = if omission.why == WhyLeftOut::Secret { Some(Unheld::Secret) } else { None };
                paths.insert(path.clone(), why);
            }
        }

        let Index { submodules, unwatched } = self.index()?;
        for path in unwatched {
            let file = self.on_disk(&path);
            let now = content_of(&file);
            if now.is_some() && now != self.file_in("", &file) {
                paths.insert(path, Some(Unheld::Change));
            }
        }
        paths.extend(self.inside_submodules(&submodules)?);
        let submodule_commits = submodules.iter().filter_map(|one| self.commit_only_here(one)).collect();
        Ok(Outside { paths, submodule_commits })
    }

    /// What no commit of theirs holds.
    pub(super) fn inside_submodules(&self, submodules: &[Submodule]) -> Result<Paths> {
        let mut paths = Paths::new();
        for Submodule { path, repository, .. } in submodules {
            let Some(inner) = repository else {
                paths.extend(walk::all_files(&self.top, path).map(|file| (file.path, Some(Unheld::Change))));
                continue;
            };
            let WorktreeStatus { ignored, nested, untracked, tracked, .. } = inner.status()?;
            for new in [ignored, nested, untracked].concat() {
                paths.insert(path.join(new), None);
            }
            for changed in tracked.iter().filter(|file| !file.is_submodule) {
                paths.insert(path.join(&changed.path), Some(Unheld::Change));
            }
            for (deeper, why) in inner.inside_submodules(&inner.submodules()?)? {
                paths.insert(path.join(deeper), why);
            }
        }
        Ok(paths)
    }

    fn commit_only_here(&self, submodule: &Submodule) -> Option<(String, String)> {
        let inner = submodule.repository.as_ref()?;
        let head = inner.head()?;
        let name = name_of(&submodule.path);
        let base = self.branch.as_ref().and_then(|branch| branch.base.as_deref()).unwrap_or("HEAD");
        let at_start = self.git.text(&["rev-parse", "--quiet", "--verify", &format!("{base}:{name}")]);
        let was_there = at_start.is_ok_and(|at_start| inner.is_ancestor(&head, &at_start));
        if was_there || inner.is_on_a_remote(&head) { None } else { Some((name, head)) }
    }
}
