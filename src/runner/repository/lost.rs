//! Finished work that an agent has taken off the branch, as `git reset --hard main` does.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::left_out::name_of;
use super::{Repository, kept_stem};
use crate::evidence::is_diary;
use crate::sys::files::{self, MIB, path_from};

pub struct Lost {
    /// The branch that has it now.
    pub kept: String,
    /// The last commit that is still on the run's branch.
    pub fork: Option<String>,
}

impl Repository {
    /// `trusted` is the last checkpoint. The files in `plans` say what was done, and are not the work itself.
    pub(super) fn keep_lost_work(&self, trusted: &str, plans: &[&Path]) -> Result<Option<Lost>> {
        let Some(branch) = &self.branch else { return Ok(None) };
        let reference = self.reference();
        let is_commit = self.git.commit_of(trusted).is_some();
        if !is_commit || self.is_ancestor(trusted, &reference) || self.has_only_committed_since(trusted) {
            return Ok(None);
        }
        let fork = self.git.text(&["merge-base", trusted, &reference]).ok();
        if !self.lacks_work(&self.or_empty_tree(fork.clone())?, trusted, plans)? {
            return Ok(None);
        }
        let kept = self.keep(trusted, &format!("{}-before-reset", kept_stem(&branch.name)))?;
        Ok(Some(Lost { kept, fork }))
    }

    /// Whether the files lack what this stash or branch has.
    pub(super) fn lacks_side_work(&self, commit: &str) -> Result<bool> {
        let base = self.or_empty_tree(self.git.text(&["merge-base", commit, "HEAD"]).ok())?;
        // A stash has its untracked files in a third parent.
        if let Some(untracked) = self.git.commit_of(&format!("{commit}^3"))
            && self.lacks_work(&self.or_empty_tree(None)?, &untracked, &[])?
        {
            return Ok(true);
        }
        self.lacks_work(&base, commit, &[])
    }

    /// Whether the change from `base` to `commit` is undone in any file.
    fn lacks_work(&self, base: &str, commit: &str, plans: &[&Path]) -> Result<bool> {
        for path in self.items(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", base, commit])? {
            let path = path_from(&path);
            let (name, file) = (name_of(&path), self.on_disk(&path));
            let versions = self.git.blobs(&[format!("{base}:{name}"), format!("{commit}:{name}")])?;
            let [before, done] = &versions[..] else { continue };
            let now = match file.read_link() {
                Ok(target) => Some(target.into_os_string().into_encoded_bytes()),
                Err(_) => files::read(&file, 64 * MIB, "file").ok().flatten(),
            };
            // A plan is work if the person has added it or written in it.
            let is_bookkeeping =
                is_diary(&name) || (plans.contains(&&*file) && has_as_many_lines(before, done));
            if !is_bookkeeping && is_undone(before.as_deref(), done.as_deref(), now.as_deref()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `git commit --amend` replaces a commit and loses none of it.
    fn has_only_committed_since(&self, trusted: &str) -> bool {
        let log =
            self.git.text(&["log", "--walk-reflogs", "-100", "--format=%H %gs", &self.reference(), "--"]);
        for line in log.unwrap_or_default().lines() {
            match line.split_once(' ') {
                Some((commit, _)) if commit == trusted => return true,
                Some((_, what)) if what.starts_with("commit") => {}
                _ => return false,
            }
        }
        false
    }

    /// The content of `file`, which is a full path, in `commit`.
    pub fn file_in(&self, commit: &str, file: &Path) -> Option<Vec<u8>> {
        let path =
            file.strip_prefix(&self.top).ok()?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        self.git.blobs(&[format!("{commit}:{path}")]).ok()?.pop()?
    }
}

/// A tick adds no line to a plan.
fn has_as_many_lines(before: &Option<Vec<u8>>, after: &Option<Vec<u8>>) -> bool {
    let lines = |text: &Option<Vec<u8>>| text.as_ref().map(|text| text.split(|&byte| byte == b'\n').count());
    lines(before) == lines(after)
}

/// Whether most of the change from `before` to `done` is missing `now`. `None` is a file that is not there.
fn is_undone(before: Option<&[u8]>, done: Option<&[u8]>, now: Option<&[u8]>) -> bool {
    if now == done || now == before {
        return now != done;
    }
    fn lines(text: Option<&[u8]>) -> HashSet<&[u8]> {
        text.unwrap_or_default().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).collect()
    }
    let (before, done, now) = (lines(before), lines(done), lines(now));
    let changed: Vec<_> = before.symmetric_difference(&done).filter(|line| !line.is_empty()).collect();
    let undone = changed.iter().filter(|line| now.contains(**line) == before.contains(**line)).count();
    undone * 2 > changed.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_undone_when_most_of_it_is_missing() {
        for (before, done, now, wanted) in [
            (None, Some(""), None, true),
            (Some("a"), None, Some("a"), true),
            (None, Some("1\n"), Some("2\n"), true),
            (Some("a\n"), Some("a\nb\n"), Some("a\nc\n"), true),
            (Some("a\nb\n"), Some("a\n"), Some("a\nb\nc\n"), true),
            (Some("a\n"), Some("a\nb\n"), Some("a\r\nb\r\nc\r\n"), false),
            (Some("a\n"), Some("a\nb\nc\n"), Some("a\nb\nd\n"), false),
            (None, Some("a"), Some("a"), false),
        ] {
            let [before, done, now] = [before, done, now].map(|text| text.map(str::as_bytes));
            assert_eq!(is_undone(before, done, now), wanted, "{before:?} {done:?} {now:?}");
        }
    }
}
