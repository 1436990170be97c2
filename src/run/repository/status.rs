//! How the index and the files differ from HEAD, from `git status --porcelain=v2`.

use std::path::PathBuf;

use anyhow::Result;

use super::Repository;
use crate::sys::files::path_from;

pub(super) const NO_FILE: &str = "000000";
pub(super) const SUBMODULE: &str = "160000";

#[derive(Default)]
pub(super) struct WorktreeStatus {
    /// `None` before the first commit.
    pub head: Option<String>,
    pub tracked: Vec<Tracked>,
    pub untracked: Vec<PathBuf>,
    /// Repositories inside this one that are neither submodules nor ignored.
    pub nested: Vec<PathBuf>,
    /// A folder stands for all that is in it.
    pub ignored: Vec<PathBuf>,
    pub has_conflicts: bool,
}

/// A file in HEAD or in the index that has changed.
pub(super) struct Tracked {
    pub path: PathBuf,
    /// The index differs from HEAD.
    pub is_staged: bool,
    pub is_new: bool,
    pub is_submodule: bool,
    /// It is a submodule with work that is not committed there.
    pub has_work_inside: bool,
    pub on_disk: OnDisk,
    /// Of its version in the index.
    pub id: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnDisk {
    AsInIndex,
    Changed,
    Gone,
}

impl Tracked {
    /// Whether staging the file would lose the version that is in the index.
    pub fn has_version_only_in_index(&self) -> bool {
        self.is_staged && self.on_disk != OnDisk::AsInIndex && !self.is_submodule
    }
}

impl Repository {
    pub(super) fn status(&self) -> Result<WorktreeStatus> {
        let records = self.items(&[
            "status",
            "--porcelain=v2",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "--untracked-files=all",
            "--ignored=matching",
            "--ignore-submodules=none",
        ])?;
        let mut status = WorktreeStatus::default();
        for record in records {
            status.add(&record);
        }
        Ok(status)
    }
}

impl WorktreeStatus {
    fn add(&mut self, record: &[u8]) {
        if let Some(id) = record.strip_prefix(b"# branch.oid ") {
            if id != b"(initial)" {
                self.head = Some(String::from_utf8_lossy(id).into_owned());
            }
            return;
        }
        match record.split_at_checked(2) {
            Some((b"? ", path)) => match path.strip_suffix(b"/") {
                Some(folder) => self.nested.push(path_from(folder)),
                None => self.untracked.push(path_from(path)),
            },
            Some((b"! ", path)) => self.ignored.push(path_from(path.strip_suffix(b"/").unwrap_or(path))),
            Some((b"u ", _)) => self.has_conflicts = true,
            Some((b"1 ", fields)) => self.add_tracked(fields),
            _ => {}
        }
    }

    fn add_tracked(&mut self, fields: &[u8]) {
        let fields: Vec<_> = fields.splitn(8, |&byte| byte == b' ').collect();
        let [&[staged, unstaged], submodule, head_mode, index_mode, disk_mode, _, id, path] = fields[..]
        else {
            return;
        };
        let is_submodule = index_mode == SUBMODULE.as_bytes();
        let has_become_repository = disk_mode == SUBMODULE.as_bytes() && !is_submodule;
        if has_become_repository {
            self.nested.push(path_from(path));
        }
        let on_disk = match unstaged {
            b'.' => OnDisk::AsInIndex,
            b'D' => OnDisk::Gone,
            _ if has_become_repository => OnDisk::Gone,
            _ => OnDisk::Changed,
        };
        self.tracked.push(Tracked {
            path: path_from(path),
            is_staged: staged != b'.',
            is_new: head_mode == NO_FILE.as_bytes(),
            is_submodule,
            has_work_inside: submodule.contains(&b'M') || submodule.contains(&b'U'),
            on_disk,
            id: String::from_utf8_lossy(id).into_owned(),
        });
    }
}
