//! Finished work that an agent has taken off the branch, as `git reset --hard main` does.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::branch::kept_stem;
use super::omission::name_of;
use super::{Repository, content_of};
use crate::plan::is_diary;
use crate::sys::files::path_from;

/// A file's content, or `None` if it is not there.
type FileVersion<'a> = Option<&'a [u8]>;

pub struct Lost {
    /// The branch that has it now.
    pub kept: String,
    /// The last commit that is still on the run's branch.
    pub fork: Option<String>,
    /// Then no task is reopened.
    pub was_amended: bool,
}

impl Repository {
    /// `trusted` is the last checkpoint. The `plan` says what was done, and is not the work itself.
    pub(super) fn keep_lost_work(&self, trusted: &str, plan: Option<&Path>) -> Result<Option<Lost>> {
        let Some(branch) = &self.branch else { return Ok(None) };
        let reference = self.reference();
        let is_commit = self.git.commit_of(trusted).is_some();
        if !is_commit || self.is_ancestor(trusted, &reference) {
            return Ok(None);
        }
        let fork = self.git.text(&["merge-base", trusted, &reference]).ok();
        let base = self.or_empty_tree(fork.clone())?;
        // An amended commit has its changes on purpose. Only a file that it drops would be in no commit at all.
        let was_amended = self.has_only_committed_since(trusted, &reference);
        let is_lost = if was_amended {
            |before: FileVersion, done: FileVersion, now: FileVersion| now == before && now != done
        } else {
            is_undone
        };
        if !self.lacks_work(&base, trusted, plan, is_lost)? {
            return Ok(None);
        }
        let kept = self.keep(trusted, &format!("{}-before-reset", kept_stem(&branch.name)))?;
        Ok(Some(Lost { kept, fork, was_amended }))
    }

    /// What a job's work is a change to: the `base` that it was given, unless a reset has taken
    /// work out of its files. That is no part of its task, and must not land with it.
    pub(super) fn start_of_work(&self, base: &str) -> Result<String> {
        if let Ok(fork) = self.git.text(&["merge-base", base, "HEAD"])
            && fork != base
            && !self.has_only_committed_since(base, "HEAD")
            && self.lacks_work(&fork, base, None, is_undone)?
        {
            return Ok(fork);
        }
        Ok(base.into())
    }

    /// Whether the files lack what this stash or branch has.
    pub(super) fn lacks_side_work(&self, commit: &str) -> Result<bool> {
        let base = self.or_empty_tree(self.git.text(&["merge-base", commit, "HEAD"]).ok())?;
        // A stash has its untracked files in a third parent.
        if let Some(untracked) = self.git.commit_of(&format!("{commit}^3"))
            && self.lacks_work(&self.or_empty_tree(None)?, &untracked, None, is_undone)?
        {
            return Ok(true);
        }
        self.lacks_work(&base, commit, None, is_undone)
    }

    /// Whether the change from `base` to `commit` is lost in any file that has not just been renamed.
    fn lacks_work(
        &self,
        base: &str,
        commit: &str,
        plan: Option<&Path>,
        is_lost: fn(FileVersion, FileVersion, FileVersion) -> bool,
    ) -> Result<bool> {
        let renamed = self.items(&["diff", "-z", "--name-status", "-M", "--diff-filter=R", commit, "--"])?;
        for path in self.items(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", base, commit])? {
            // A rename back to the old name is itself undone work.
            let is_new = |name: &Vec<u8>| self.file_in(base, &self.on_disk(&path_from(name))).is_none();
            if renamed.chunks(3).any(|rename| matches!(rename, [_, old, new] if *old == path && is_new(new)))
            {
                continue;
            }
            let path = path_from(&path);
            let name = name_of(&path);
            let file = self.on_disk(&path);
            let versions = self.git.blobs(&[format!("{base}:{name}"), format!("{commit}:{name}")])?;
            let [before, done] = &versions[..] else { continue };
            let now = match file.read_link() {
                Ok(target) => Some(target.into_os_string().into_encoded_bytes()),
                Err(_) => content_of(&file),
            };
            // A plan is work if the person has added it or written in it.
            let is_bookkeeping = is_diary(&name) || (plan == Some(&file) && has_as_many_lines(before, done));
            if !is_bookkeeping && is_lost(before.as_deref(), done.as_deref(), now.as_deref()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// As with `git commit --amend`, and no reset.
    fn has_only_committed_since(&self, trusted: &str, reference: &str) -> bool {
        let log = self.git.text(&["log", "--walk-reflogs", "-100", "--format=%H %gs", reference, "--"]);
        for line in log.unwrap_or_default().lines() {
            match line.split_once(' ') {
                Some((commit, _)) if commit == trusted => return true,
                Some((_, what)) if what.starts_with("commit") => {}
                _ => return false,
            }
        }
        false
    }
}

/// A tick adds no line to a plan.
fn has_as_many_lines(before: &Option<Vec<u8>>, after: &Option<Vec<u8>>) -> bool {
    let lines = |text: &Option<Vec<u8>>| text.as_ref().map(|text| text.split(|&byte| byte == b'\n').count());
    lines(before) == lines(after)
}

/// Whether most of the change from `before` to `done` is missing `now`.
fn is_undone(before: FileVersion, done: FileVersion, now: FileVersion) -> bool {
    if now == done {
        return false;
    }
    if now == before {
        return true;
    }
    fn lines(text: Option<&[u8]>) -> HashSet<&[u8]> {
        text.unwrap_or_default().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).collect()
    }
    let before = lines(before);
    let done = lines(done);
    let now = lines(now);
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
