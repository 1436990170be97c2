//! The person's secrets: which they are, keeping them out of commits, and getting their files back.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::Repository;
use super::omission::name_of;
use super::record::spare_secrets;
use super::status::WorktreeStatus;
use crate::project::credential_files::is_credential;
use crate::project::folders::{is_in_tools_folder, own_files};
use crate::project::{walk, workcopy};
use crate::sys::{self, files};
use crate::text::{Decoded, credentials_in, find_credential, some_of};

const LARGEST_SETTINGS: u64 = 256 << 10;
const MOST_SETTINGS_FILES: usize = 2000;
const MOST_FILES_IN_FOLDER: usize = 20_000;
const NO_SETTINGS: [&str; 12] = [
    ".log",
    ".md",
    ".csv",
    ".tsv",
    ".html",
    ".svg",
    ".map",
    ".lock",
    "-lock.json",
    ".jsonl",
    ".out",
    ".snap",
];

impl Repository {
    /// Learns the secrets in the files that git ignores. Returns those files.
    pub(super) fn learn_secrets(&mut self, status: &WorktreeStatus) -> Result<Vec<PathBuf>> {
        let mut found = BTreeMap::new();
        let mut read = |folder: &Path, path: &Path| {
            let values = values_in(&folder.join(path));
            let has_any = !values.is_empty();
            for value in values {
                found.entry(value).or_insert_with(|| name_of(path));
            }
            has_any
        };
        let mut holders = self.settings_files(status);
        // What a link to a folder leads to is not the project's, so it is only read.
        if self.secrets.is_none() {
            for link in holders.iter().filter(|path| self.on_disk(path).is_dir()) {
                // With a slash at its end, a link is followed.
                for path in self.settings_below(&link.join("")).take(MOST_SETTINGS_FILES) {
                    read(&self.top, &path);
                }
            }
        }
        holders.retain(|path| read(&self.top, path) || is_credential(&self.on_disk(path)));
        // A `.worktreeinclude` may have left some behind, where an agent can still read them.
        if self.secrets.is_none()
            && let Some(original) = self.original_repository()
        {
            for path in original.settings_files(&original.status()?) {
                read(&original.top, &path);
            }
        }
        // An agent may have moved or changed a file since.
        for folder in [spare_secrets(&self.store), self.replaced_secrets.clone()] {
            for file in walk::all_files(&folder, Path::new("")) {
                read(&folder, &file.path);
            }
        }
        self.left_out.secret_files.extend(holders.iter().map(|path| name_of(path)));
        found.retain(|value, _| self.secrets.as_ref().is_none_or(|known| !known.contains_key(value)));
        let tracked = self.tracked_lines_with(found.keys());
        found.retain(|value, _| find_credential(&tracked, value).is_none());
        sys::hide_too(found.keys().cloned());
        self.secrets.get_or_insert_default().extend(found);
        Ok(holders)
    }

    pub fn learn_secrets_once(&mut self) -> Result<()> {
        if self.secrets.is_none() {
            self.learn_secrets(&self.status()?)?;
        }
        Ok(())
    }

    /// Those nearest to the top come first.
    fn settings_files(&self, status: &WorktreeStatus) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        let credentials = status.untracked.iter().filter(|path| is_credential(&self.on_disk(path)));
        for path in status.ignored.iter().chain(credentials) {
            paths.extend(self.settings_below(path));
        }
        let submodules =
            if self.top.join(".gitmodules").exists() { self.submodule_paths() } else { Ok(Vec::new()) };
        for folder in submodules.iter().flatten().chain(&status.nested) {
            if let Some(inner) = self.inside(folder)
                && let Ok(status) = inner.status()
            {
                paths.extend(inner.settings_files(&status).iter().map(|path| folder.join(path)));
            }
        }
        paths.sort_by_key(|path| path.components().count());
        paths.truncate(MOST_SETTINGS_FILES);
        paths
    }

    /// What an agent has made is not the person's.
    fn settings_below(&self, path: &Path) -> impl Iterator<Item = PathBuf> {
        let is_wanted = |file: &walk::WalkEntry| {
            let name = name_of(&file.path);
            let is_agents =
                self.left_out.made.contains_key(&name) && !self.left_out.secret_files.contains(&name);
            let is_settings = !NO_SETTINGS.iter().any(|end| name.ends_with(end))
                && (!is_in_tools_folder(&self.top, &file.path) || is_credential(&self.on_disk(&file.path)));
            file.metadata.len() <= LARGEST_SETTINGS && is_settings && !is_agents
        };
        own_files(&self.top, path).take(MOST_FILES_IN_FOLDER).filter(is_wanted).map(|file| file.path)
    }

    /// A value that a tracked file has is no secret.
    fn tracked_lines_with<'v>(&self, values: impl Iterator<Item = &'v String>) -> Vec<u8> {
        let patterns: String = values.map(|value| format!("{value}\n")).collect();
        if patterns.is_empty() {
            return Vec::new();
        }
        let mut arguments = vec!["grep", "-h", "--text", "--no-color", "--fixed-strings", "-f", "-"];
        // Once an agent has been at work, only what has been held against the list counts.
        if let Some(commit) = &self.left_out.before_agent {
            arguments.push(commit);
        } else if self.branch.is_some() || !self.left_out.made.is_empty() {
            arguments.push("HEAD");
        }
        arguments.push("--");
        // It fails if there is no match.
        self.git.bytes(&arguments, Some(patterns.into()), usize::MAX).unwrap_or_default()
    }

    fn has_secrets(&self) -> bool {
        self.secrets.as_ref().is_some_and(|secrets| !secrets.is_empty())
    }

    /// Where one begins in `bytes`, and the file that it is from.
    fn find_secret(&self, bytes: &[u8]) -> Option<(usize, &String)> {
        self.secrets.iter().flatten().find_map(|(value, file)| Some((find_credential(bytes, value)?, file)))
    }

    pub(super) fn holds_secret(&self, path: &Path) -> bool {
        self.where_secret_is(path).is_some()
    }

    /// In words, if the file holds one. A link is committed as the path that it holds.
    pub(super) fn where_secret_is(&self, path: &Path) -> Option<String> {
        let file = self.on_disk(path);
        if !self.has_secrets() || file.is_symlink() {
            return None;
        }
        let mut bytes = files::try_read(&file, 256 * files::MIB)?;
        if bytes.len() as u64 <= LARGEST_SETTINGS {
            bytes = Decoded::new(&bytes).text.into_bytes();
        }
        let (start, source) = self.find_secret(&bytes)?;
        Some(format!(
            "line {} has a value from {source}",
            memchr::memchr_iter(b'\n', &bytes[..start]).count() + 1
        ))
    }

    /// The messages and the changes of these commits, if they have a secret.
    pub(super) fn patches_with_secret(&self, commits: &[&str]) -> Result<Option<Vec<u8>>> {
        if !self.has_secrets() {
            return Ok(None);
        }
        let plainly =
            ["log", "--patch", "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--cc", "--root"];
        let patches =
            self.git.bytes(&[&plainly[..], &["--format=%B"], commits, &["--"]].concat(), None, usize::MAX)?;
        // They may be of a file in UTF-16.
        let text: Vec<_> = patches.iter().copied().filter(|&byte| byte != 0).collect();
        Ok(if self.find_secret(&text).is_some() { Some(patches) } else { None })
    }

    /// For the time that an agent works.
    pub(super) fn put_secrets_aside(&mut self, status: &WorktreeStatus) -> Result<()> {
        let holders = self.learn_secrets(status)?;
        if holders.is_empty() {
            return Ok(());
        }
        let spare = spare_secrets(&self.store);
        files::make_empty_private_folder(&spare)?;
        workcopy::copy_unchanged(&self.top, &spare, &holders)
    }

    /// Puts back each file that the agent has deleted, and keeps the earlier version of one that has lost a secret.
    pub(super) fn restore_secrets(&mut self) -> Result<()> {
        let spare = spare_secrets(&self.store);
        let mut deleted = Vec::new();
        let mut replaced = Vec::new();
        for file in walk::all_files(&spare, Path::new("")) {
            let first_missing = walk::first_gap(&self.top, &file.path).unwrap_or(&file.path);
            let now = files::try_read(&self.on_disk(&file.path), files::MIB).unwrap_or_default();
            let now = Decoded::new(&now).text;
            if self.on_disk(first_missing).symlink_metadata().is_err() {
                deleted.push(file.path);
            } else if values_in(&spare.join(&file.path)).iter().any(|value| !now.contains(value)) {
                replaced.push(file.path);
            }
        }
        let names = |paths: &[PathBuf]| some_of(&paths.iter().map(|path| name_of(path)).collect::<Vec<_>>());
        if !deleted.is_empty() {
            workcopy::copy_unchanged(&spare, &self.top, &deleted)?;
            self.news.push(format!(
                "the agent deleted or moved {}, with your secrets; the gate put that back",
                names(&deleted)
            ));
        }
        if !replaced.is_empty() {
            let folder =
                self.replaced_secrets.join(Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f").to_string());
            files::make_empty_private_folder(&folder)?;
            workcopy::copy_unchanged(&spare, &folder, &replaced)?;
            self.news.push(format!(
                "the agent wrote over a secret in {}; the earlier version is in {}",
                names(&replaced),
                folder.display()
            ));
        }
        Ok(files::remove(&spare)?)
    }

    /// Takes the agent's own commits back if one has a secret. Their work stays, for the next checkpoint.
    pub(super) fn undo_commits_with_secret(&mut self, trusted: &str, started: Timestamp) -> Result<()> {
        let is_on_branch = self.branch.as_ref().is_some_and(|branch| branch.name == self.current_branch());
        self.delete_tags_with_secret(trusted, started)?;
        let since = ["HEAD", "--not", trusted, "--remotes"];
        if !is_on_branch || self.head().is_none() || self.patches_with_secret(&since)?.is_none() {
            return Ok(());
        }
        match self.git.text(&["merge-base", trusted, "HEAD"]) {
            Ok(fork) => self.change(&["update-ref", "HEAD", &fork], None)?,
            Err(_) => self.change(&["update-ref", "-d", "HEAD"], None)?,
        };
        self.news.push(
            "a commit since the last checkpoint had a secret of yours, so those commits were taken back; \
             the rest of their work is in the checkpoint"
                .into(),
        );
        Ok(())
    }

    /// `git push --tags` would publish it. An older tag is the person's.
    fn delete_tags_with_secret(&mut self, trusted: &str, started: Timestamp) -> Result<()> {
        if !self.has_secrets() {
            return Ok(());
        }
        let format = "--format=%(creatordate:unix) %(refname)";
        // It fails before the first commit.
        let tags =
            self.git.text(&["for-each-ref", format, "--no-merged", trusted, "refs/tags"]).unwrap_or_default();
        for (time, tag) in tags.lines().filter_map(|line| line.split_once(' ')) {
            let is_new = time.parse().is_ok_and(|time: i64| time >= started.as_second());
            if is_new && self.patches_with_secret(&[tag, "--not", trusted, "--remotes"])?.is_some() {
                self.change(&["update-ref", "-d", tag], None)?;
                let name = tag.trim_start_matches("refs/tags/");
                self.news.push(format!("the new tag {name} led to a secret of yours, and was deleted"));
            }
        }
        Ok(())
    }
}

fn values_in(file: &Path) -> Vec<String> {
    let bytes = files::try_read(file, LARGEST_SETTINGS).unwrap_or_default();
    let text = Decoded::new(&bytes).text;
    if text.contains('\0') {
        return Vec::new();
    }
    credentials_in(&file.file_name().unwrap_or_default().to_string_lossy(), &text)
}
