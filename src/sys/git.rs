//! Running the `git` program.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::process::{Ending, Subprocess};
use crate::text::one_line;

/// Git sets these for its own hooks. They would point our commands at another repository.
const REPOSITORY_VARIABLES: [&str; 8] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
];
const MOST_SQUASH_CANDIDATES: usize = 10;
const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_BLOBS_BYTES: usize = 256 << 20;

#[derive(Clone, Debug)]
pub struct Git {
    folder: PathBuf,
    time_limit: Duration,
    /// Each as `key=value`. They override git's config.
    pub settings: Vec<String>,
    /// In the place of the worktree's own.
    pub index: Option<PathBuf>,
}

impl Git {
    /// Runs commands in `folder`, each for at most `time_limit`.
    pub fn new(folder: &Path, time_limit: Duration) -> Self {
        Self { folder: folder.to_owned(), time_limit, settings: Vec::new(), index: None }
    }

    /// The same, in another folder.
    pub fn at(&self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..self.clone() }
    }

    /// What a command prints, up to `max_bytes`. Any exit code but 0 is an error.
    pub fn bytes(&self, arguments: &[&str], input: Option<Vec<u8>>, max_bytes: usize) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        // Without optional locks we never compete with the agent for `index.lock`.
        command.current_dir(&self.folder).arg("--no-optional-locks");
        for setting in &self.settings {
            command.args(["-c", setting]);
        }
        command.args(arguments);
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        if let Some(index) = &self.index {
            command.env("GIT_INDEX_FILE", index);
        }
        let mut job = Subprocess::trusted(command, self.time_limit);
        if let Some(input) = input {
            job = job.input(input);
        }

        let output = job.output(max_bytes).context("cannot run git\nhint: install it, or put it on PATH")?;
        let name = arguments.first().unwrap_or(&"");
        match output.ending {
            Ending::Exited(0) => Ok(output.stdout),
            Ending::TimedOut => bail!("git {name} took too long"),
            _ => bail!("git {name} failed: {}", one_line(&String::from_utf8_lossy(&output.stderr), 400)),
        }
    }

    /// What a command prints, up to 1 MiB, without its last line end.
    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        let bytes = self.bytes(arguments, None, MAX_TEXT_BYTES)?;
        Ok(String::from_utf8_lossy(&bytes).trim_end().to_owned())
    }

    /// The commit that `name` stands for, if there is one.
    pub fn commit_of(&self, name: &str) -> Option<String> {
        self.text(&["rev-parse", "--quiet", "--verify", &format!("{name}^{{commit}}")]).ok()
    }

    pub fn is_ancestor(&self, commit: &str, of: &str) -> bool {
        self.text(&["merge-base", "--is-ancestor", commit, of]).is_ok()
    }

    /// Whether `commit` has been merged into `target`. To tell of a squash takes git 2.38.
    pub fn has_work_of(&self, commit: &str, target: &str) -> bool {
        self.is_ancestor(commit, target) || self.has_squash_of(commit, target)
    }

    pub fn has_squash_of(&self, commit: &str, target: &str) -> bool {
        self.look_for_squash(commit, target).unwrap_or(false)
    }

    /// Later edits may conflict with `commit`, so this looks at the first commits that touch one of its files.
    fn look_for_squash(&self, commit: &str, target: &str) -> Result<bool> {
        let changed = ["diff", "--name-only", "--no-relative", "-z", &format!("{target}...{commit}"), "--"];
        let changed = self.bytes(&changed, None, MAX_TEXT_BYTES)?;
        let Some(file) = items(&changed).next_back() else { return Ok(false) };
        let file = format!(":(top,literal){}", String::from_utf8_lossy(file));
        let touching = self.text(&["rev-list", "--reverse", &format!("{commit}..{target}"), "--", &file])?;
        for candidate in touching.lines().take(MOST_SQUASH_CANDIDATES) {
            let merged = self.text(&["merge-tree", "--write-tree", candidate, commit]).ok();
            if merged == Some(self.text(&["rev-parse", &format!("{candidate}^{{tree}}")])?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `path` is from the folder that commands run in, or a full one.
    pub fn ignores(&self, path: &str) -> bool {
        self.text(&["check-ignore", "--quiet", "--", path]).is_ok()
    }

    /// The content of each blob, or `None` where the repository lacks it.
    pub fn blobs(&self, ids: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let mut input = String::new();
        for id in ids {
            input.push_str(id);
            input.push('\n');
        }
        let output = self.bytes(&["cat-file", "--batch"], Some(input.into_bytes()), MAX_BLOBS_BYTES)?;

        let mut unread = output.as_slice();
        let mut blobs = Vec::new();
        for _ in ids {
            blobs.push(take_blob(&mut unread));
        }
        Ok(blobs)
    }
}

/// The items of any output that was asked for with `-z`.
pub fn items(output: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|item| !item.is_empty())
}

/// Takes one answer of `git cat-file --batch` off the front of `unread`.
/// An answer is either `ID TYPE SIZE\nCONTENT\n` or `ID missing\n`.
fn take_blob(unread: &mut &[u8]) -> Option<Vec<u8>> {
    let line_end = unread.iter().position(|&byte| byte == b'\n')?;
    let (header, after_header) = unread.split_at(line_end + 1);
    *unread = after_header;

    let header = str::from_utf8(header).ok()?;
    let size: usize = header.split_whitespace().nth(2)?.parse().ok()?;
    *unread = after_header.get(size + 1..).unwrap_or_default();

    let content = after_header.get(..size)?;
    Some(content.to_vec())
}
