//! The person's secrets: which they are, keeping them out of commits, and getting their files back.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::left_out::name_of;
use super::status::Status;
use super::unfit::is_credential;
use super::{News, Repository};
use crate::project::folders::{is_in_tools_folder, is_tools_folder};
use crate::sys::{self, files, walk};
use crate::text::{Decoded, credentials_in};
use crate::workcopy;

const LARGEST_SETTINGS: u64 = 256 << 10;
const MOST_SETTINGS_FILES: usize = 2000;
/// How far below an ignored folder they are looked for.
const DEPTH: usize = 4;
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
    pub(super) fn learn_secrets(&mut self, status: &Status) -> Result<Vec<PathBuf>> {
        let mut found = BTreeSet::new();
        let mut holders = Vec::new();
        for path in self.settings_files(status) {
            let file = self.on_disk(&path);
            let values = values_in(&file);
            if !values.is_empty() || is_credential(&file) {
                self.left_out.secret_files.insert(name_of(&path));
                holders.push(path);
            }
            found.extend(values);
        }
        // An agent may have moved or changed a file since.
        for folder in [self.store.spare_secrets(), self.store.replaced_secrets()] {
            found.extend(
                walk::files(&folder, Path::new(""), |_| true)
                    .flat_map(|file| values_in(&folder.join(file.path))),
            );
        }
        found.retain(|value| !self.secrets.iter().flatten().any(|known| known == value));
        let tracked = self.tracked_among(&found);
        found.retain(|value| !tracked.contains(value));
        sys::hide_too(found.iter().cloned());
        self.secrets.get_or_insert_default().extend(found);
        Ok(holders)
    }

    pub(super) fn learn_secrets_once(&mut self) -> Result<()> {
        if self.secrets.is_none() {
            self.learn_secrets(&self.status()?)?;
        }
        Ok(())
    }

    /// Those nearest to the top come first. What an agent has made is not the person's.
    fn settings_files(&self, status: &Status) -> Vec<PathBuf> {
        let credentials = status.untracked.iter().filter(|path| is_credential(&self.on_disk(path)));
        let mut paths = Vec::new();
        for path in
            status.ignored.iter().chain(credentials).filter(|path| !is_in_tools_folder(&self.top, path))
        {
            let deepest = path.components().count() + DEPTH;
            let enters =
                |folder: &Path| folder.components().count() < deepest && !is_tools_folder(&self.top, folder);
            for file in walk::files(&self.top, path, enters) {
                let name = name_of(&file.path);
                let is_agents =
                    self.left_out.made.contains_key(&name) && !self.left_out.secret_files.contains(&name);
                if file.metadata.len() <= LARGEST_SETTINGS
                    && !is_agents
                    && !NO_SETTINGS.iter().any(|end| name.ends_with(end))
                {
                    paths.push(file.path);
                }
            }
        }
        paths.sort_by_key(|path| path.components().count());
        paths.truncate(MOST_SETTINGS_FILES);
        paths
    }

    /// Those of `values` that a tracked file has, which are then no secrets.
    fn tracked_among(&self, values: &BTreeSet<String>) -> BTreeSet<String> {
        if values.is_empty() {
            return BTreeSet::new();
        }
        let mut arguments = vec!["grep", "-h", "--text", "--no-color", "--fixed-strings", "-f", "-"];
        // Once an agent has been at work, only what has been held against the list counts.
        if let Some(commit) = &self.left_out.before_agent {
            arguments.push(commit);
        } else if self.branch.is_some() || !self.left_out.made.is_empty() {
            arguments.push("HEAD");
        }
        let patterns: String = values.iter().map(|value| format!("{value}\n")).collect();
        // It fails if there is no match.
        let lines = self
            .git
            .bytes(&[&arguments[..], &["--"]].concat(), Some(patterns.into()), usize::MAX)
            .unwrap_or_default();
        values
            .iter()
            .filter(|value| memchr::memmem::find(&lines, value.as_bytes()).is_some())
            .cloned()
            .collect()
    }

    pub(super) fn has_secret(&self, bytes: &[u8]) -> bool {
        self.secrets.iter().flatten().any(|secret| memchr::memmem::find(bytes, secret.as_bytes()).is_some())
    }

    /// A link is committed as the path that it holds.
    pub(super) fn holds_secret(&self, path: &Path) -> bool {
        let file = self.on_disk(path);
        self.secrets.as_ref().is_some_and(|secrets| !secrets.is_empty())
            && !file.is_symlink()
            && files::read(&file, 256 * files::MIB, "file")
                .ok()
                .flatten()
                .is_some_and(|bytes| self.has_secret(&bytes))
    }

    /// For the time that an agent works.
    pub(super) fn put_secrets_aside(&mut self, status: &Status) -> Result<()> {
        let holders = self.learn_secrets(status)?;
        if holders.is_empty() {
            return Ok(());
        }
        let spare = self.store.spare_secrets();
        files::make_empty_private_folder(&spare)?;
        workcopy::copy_unchanged(&self.top, &spare, &holders)
    }

    /// Puts back each file that the agent has deleted, and keeps the earlier version of one that has lost a secret.
    pub(super) fn restore_secrets(&mut self) -> Result<()> {
        let spare = self.store.spare_secrets();
        let mut deleted = Vec::new();
        let mut replaced = Vec::new();
        for file in walk::files(&spare, Path::new(""), |_| true) {
            let first_missing = walk::first_gap(&self.top, &file.path).unwrap_or(&file.path);
            let now =
                files::read(&self.on_disk(&file.path), files::MIB, "file").ok().flatten().unwrap_or_default();
            let now = Decoded::new(&now).text;
            if self.on_disk(first_missing).symlink_metadata().is_err() {
                deleted.push(file.path);
            } else if values_in(&spare.join(&file.path)).iter().any(|value| !now.contains(value)) {
                replaced.push(file.path);
            }
        }
        let names = |paths: &[PathBuf]| paths.iter().map(|path| name_of(path)).collect();
        if !deleted.is_empty() {
            workcopy::copy_unchanged(&spare, &self.top, &deleted)?;
            self.add_news(News::SecretsRestored(names(&deleted)));
        }
        if !replaced.is_empty() {
            let folder = self
                .store
                .replaced_secrets()
                .join(Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f").to_string());
            files::make_empty_private_folder(&folder)?;
            workcopy::copy_unchanged(&spare, &folder, &replaced)?;
            self.add_news(News::SecretsReplaced(names(&replaced), folder));
        }
        Ok(files::remove(&spare)?)
    }

    /// Takes the agent's own commits back if one has a secret. Their work stays, for the next checkpoint.
    pub(super) fn undo_commits_with_secret(&mut self, trusted: &str) -> Result<()> {
        let is_on_branch = self.branch.as_ref().is_some_and(|branch| branch.name == self.current_branch());
        if !is_on_branch
            || self.secrets.as_ref().is_none_or(Vec::is_empty)
            || self.head().is_none_or(|head| head == trusted)
        {
            return Ok(());
        }
        let plainly =
            ["log", "--patch", "--text", "--no-ext-diff", "--no-textconv", "--cc", "--root", "--format=%B"];
        let patches =
            self.git.bytes(&[&plainly[..], &["HEAD", "--not", trusted, "--"]].concat(), None, usize::MAX)?;
        if !self.has_secret(&patches) {
            return Ok(());
        }
        match self.git.text(&["merge-base", trusted, "HEAD"]) {
            Ok(fork) => self.change(&["update-ref", "HEAD", &fork], None)?,
            Err(_) => self.change(&["update-ref", "-d", "HEAD"], None)?,
        };
        self.add_news(News::CommitsUndone);
        Ok(())
    }
}

fn values_in(file: &Path) -> Vec<String> {
    let bytes = files::read(file, LARGEST_SETTINGS, "file").ok().flatten().unwrap_or_default();
    let text = Decoded::new(&bytes).text;
    if text.contains('\0') {
        return Vec::new();
    }
    credentials_in(&file.file_name().unwrap_or_default().to_string_lossy(), &text)
}
