//! Making a checkpoint.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Repository;
use super::left_out::is_local_settings;
use super::omission::{Omission, WhyLeftOut};
use super::status::{NO_FILE, OnDisk, SUBMODULE, WorktreeStatus};
use crate::sys::files::path_from;

pub enum Committed {
    New(String),
    NoChangeSince(String),
    /// The repository has no commit, and there is nothing to commit.
    NothingYet,
}

/// One record of `git diff-tree --raw`.
pub(super) struct Difference {
    pub path: PathBuf,
    pub old_mode: String,
    pub new_mode: String,
    pub old_id: String,
}

impl Repository {
    /// Commits all that has changed and may be committed.
    pub fn commit(&mut self, message: &str) -> Result<Committed> {
        self.is_behind = true;
        self.after_agent(None)?;
        let status = self.status()?;
        self.ensure_no_merge(&status)?;
        let is_agents = self.left_out.before_agent.is_some();
        if !is_agents {
            self.remember_ignored(&status)?;
            self.ensure_staged_can_be_kept(&status)?;
        }
        // What is in this commit was put there by the person, or has been held against the list.
        let trusted = match self.left_out.before_agent.clone() {
            Some(commit) => commit,
            None => self.or_empty_tree(status.head.clone())?,
        };
        if is_agents && status.head.as_ref().is_some_and(|head| *head != trusted) {
            self.name_what_agent_committed(&trusted)?;
        }

        let mut head = status.head.clone();
        let may_be_persons = !is_agents || self.last_checkpoint.is_none();
        if may_be_persons && status.tracked.iter().any(|file| file.has_version_only_in_index()) {
            head = self.commit_index("ralph-staged: what was staged", head, &trusted)?;
        }
        let has_staged = self.stage(&status)?;
        if has_staged || status.tracked.iter().any(|file| file.is_staged) || head.as_ref() != Some(&trusted) {
            head = self.commit_index(message, head, &trusted)?;
        }

        self.is_behind = false;
        self.last_checkpoint.clone_from(&head);
        self.left_out.before_agent = None;
        self.left_out.save(&self.store)?;
        Ok(match head {
            Some(head) if Some(&head) != status.head.as_ref() => Committed::New(head),
            Some(head) => Committed::NoChangeSince(head),
            None => Committed::NothingYet,
        })
    }

    /// Brings the index up to date, and says if there was anything to do. What stays out is never read by git.
    fn stage(&mut self, status: &WorktreeStatus) -> Result<bool> {
        let mut rules = self.rules();
        let mut omissions = Vec::new();
        let mut removals = Vec::new();
        let mut additions = Vec::new();
        for file in &status.tracked {
            let omission = if file.is_submodule { None } else { rules.of(&file.path, file.is_new) };
            if (file.is_new && omission.is_some()) || file.on_disk == OnDisk::Gone {
                removals.extend(index_entry(NO_FILE, &file.id, &file.path));
            } else if file.on_disk == OnDisk::Changed && omission.is_none() {
                additions.push(&file.path);
            }
            omissions.extend(omission);
        }
        for path in &status.untracked {
            match rules.of_new(path) {
                Some(omission) => omissions.push(omission),
                None => additions.push(path),
            }
        }
        for omission in omissions {
            self.note(omission);
        }
        self.set_index_entries(&removals)?;
        self.update_index(&["--add", "--remove", "--replace"], &additions)?;
        Ok(!removals.is_empty() || !additions.is_empty())
    }

    /// Commits the index on `head`, less what must stay out, and returns the new head.
    fn commit_index(&mut self, message: &str, head: Option<String>, trusted: &str) -> Result<Option<String>> {
        let mut tree = self.change(&["write-tree"], None)?;
        let differences = self.differences(trusted, &tree)?;
        let has_taken_out = self.take_out(&differences)?;
        if has_taken_out {
            tree = self.change(&["write-tree"], None)?;
        }
        let parent = self.or_empty_tree(head.clone())?;
        let is_unchanged = if parent == trusted && !has_taken_out {
            differences.is_empty()
        } else {
            self.differences(&parent, &tree)?.is_empty()
        };
        if is_unchanged {
            return Ok(head);
        }

        let mut arguments = vec!["commit-tree", "--no-gpg-sign", &tree];
        if let Some(head) = &head {
            arguments.extend(["-p", head]);
        }
        // It may be too long for an argument.
        let printed = self.git.bytes(&arguments, Some(format!("{message}\n").into_bytes()), usize::MAX)?;
        let commit = String::from_utf8_lossy(&printed).trim_end().to_owned();
        let subject = message.lines().next().unwrap_or_default();
        // With the old value given, a commit that has come in meanwhile is not written over.
        let old = head.unwrap_or_default();
        self.change(&["update-ref", "-m", subject, &self.reference(), &commit, &old], None)?;
        Ok(Some(commit))
    }

    /// Holds the index against the list, whoever staged it, and says if anything had to go.
    fn take_out(&mut self, differences: &[Difference]) -> Result<bool> {
        let mut rules = self.rules();
        let mut omissions = Vec::new();
        let mut entries = Vec::new();
        for Difference { path, old_mode, new_mode, old_id } in differences {
            if new_mode == SUBMODULE && old_mode != SUBMODULE {
                // Without a line in `.gitmodules`, nobody could check it out.
                if !self.is_registered_submodule(path) {
                    entries.extend(index_entry(NO_FILE, old_id, path));
                }
            } else if let Some(omission) = rules.of(path, old_mode == NO_FILE) {
                entries.extend(index_entry(old_mode, old_id, path));
                omissions.push(omission);
            }
        }
        for omission in omissions {
            self.note(omission);
        }
        self.set_index_entries(&entries)?;
        Ok(!entries.is_empty())
    }

    pub(super) fn is_registered_submodule(&self, path: &Path) -> bool {
        let path = path.to_string_lossy();
        let arguments =
            ["config", "--file", ".gitmodules", "--fixed-value", "--get-regexp", r"\.path$", &path];
        self.git.text(&arguments).is_ok()
    }

    /// Such a file is in the branch's history, even if a later commit has removed it.
    pub(super) fn name_what_agent_committed(&mut self, trusted: &str) -> Result<()> {
        for (_, omission) in self.unfit_in_agents_commits(trusted)? {
            self.note(Omission { was_committed: true, ..omission });
        }
        Ok(())
    }

    /// The files that must stay out, and that a commit since `trusted` has.
    pub(super) fn unfit_in_agents_commits(&self, trusted: &str) -> Result<Vec<(PathBuf, Omission)>> {
        if self.head().is_none_or(|head| head == trusted) {
            return Ok(Vec::new());
        }
        let commits = self.git.bytes(&["rev-list", "HEAD", "--not", trusted, "--"], None, usize::MAX)?;
        let arguments = ["diff-tree", "--stdin", "--root", "--no-commit-id", "-r", "-z", "--no-renames"];
        let output = self.git.bytes(&arguments, Some(commits), usize::MAX)?;
        let mut rules = self.rules();
        let mut unfit = Vec::new();
        for Difference { path, old_mode, .. } in parse_differences(&output) {
            // A secret that is in the file now need not have been in the commit.
            if (old_mode == NO_FILE || is_local_settings(&path))
                && let Some(omission) =
                    rules.of_new(&path).filter(|omission| omission.why != WhyLeftOut::Secret)
            {
                unfit.push((path, omission));
            }
        }
        Ok(unfit)
    }

    /// A version that is only in the index can be neither committed nor dropped, if its file must stay out.
    pub(super) fn ensure_staged_can_be_kept(&self, status: &WorktreeStatus) -> Result<()> {
        let mut rules = self.rules();
        for file in status.tracked.iter().filter(|file| file.has_version_only_in_index()) {
            if (file.is_new || is_local_settings(&file.path)) && rules.of_new(&file.path).is_some() {
                let path = file.path.to_string_lossy();
                bail!(
                    "{path} must stay out of checkpoints, and one version of it is only in the index\n\
                     hint: commit that version yourself, or drop it with `git reset -- {}`",
                    crate::text::quoted(&path)
                );
            }
        }
        Ok(())
    }

    /// Puts `paths` into the index as they are on disk. `options` say what else git may do for that.
    pub(super) fn update_index(&self, options: &[&str], paths: &[impl AsRef<Path>]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let input: Vec<_> = paths.iter().flat_map(|path| with_end(path.as_ref())).collect();
        self.change(&[&["update-index"], options, &["-z", "--stdin"]].concat(), Some(&input))?;
        Ok(())
    }

    fn set_index_entries(&self, entries: &[u8]) -> Result<()> {
        if !entries.is_empty() {
            self.change(&["update-index", "-z", "--index-info"], Some(entries))?;
        }
        Ok(())
    }

    pub(super) fn differences(&self, old: &str, new: &str) -> Result<Vec<Difference>> {
        let arguments = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", old, new];
        Ok(parse_differences(&self.git.bytes(&arguments, None, usize::MAX)?))
    }

    pub(super) fn or_empty_tree(&self, commit: Option<String>) -> Result<String> {
        match commit {
            Some(commit) => Ok(commit),
            None => self.change(&["mktree"], Some(b"")),
        }
    }
}

/// Each is `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, and then its path.
fn parse_differences(output: &[u8]) -> Vec<Difference> {
    let mut items = crate::sys::git::items(output);
    let mut differences = Vec::new();
    while let (Some(record), Some(path)) = (items.next(), items.next()) {
        let record = String::from_utf8_lossy(record);
        let mut fields = record.trim_start_matches(':').split(' ').map(str::to_owned);
        if let (Some(old_mode), Some(new_mode), Some(old_id)) = (fields.next(), fields.next(), fields.next())
        {
            differences.push(Difference { path: path_from(path), old_mode, new_mode, old_id });
        }
    }
    differences
}

/// For `update-index --index-info`. The mode [`NO_FILE`] removes the entry.
pub(super) fn index_entry(mode: &str, id: &str, path: &Path) -> Vec<u8> {
    [format!("{mode} {id}\t").into_bytes(), with_end(path)].concat()
}

pub(super) fn with_end(path: &Path) -> Vec<u8> {
    [path.as_os_str().as_encoded_bytes(), b"\0"].concat()
}
