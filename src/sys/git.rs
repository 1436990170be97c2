//! The `git` program, and finding a repository without it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::files;
use super::process::{Ending, Job};
use crate::text::one_line;

/// Set by git for its own hooks; they would point our commands at another repository.
const INHERITED: [&str; 8] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worktree {
    pub top: PathBuf,
    pub git_dir: PathBuf,
}

impl Worktree {
    pub fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(|top| {
            let dot_git = top.join(".git");
            let git_dir = if dot_git.is_dir() {
                dot_git
            } else {
                let link = files::read(&dot_git, files::MIB, "git link").ok()??;
                top.join(files::path_from(link.strip_prefix(b"gitdir:")?.trim_ascii()))
            };
            git_dir.join("HEAD").exists().then(|| Self { top: top.to_owned(), git_dir })
        })
    }

    /// The branch that is checked out, as far as the HEAD file says.
    pub fn head(&self) -> Option<String> {
        let head = std::fs::read_to_string(self.git_dir.join("HEAD")).ok()?;
        Some(head.strip_prefix("ref: refs/heads/")?.trim().to_owned())
    }
}

#[derive(Clone, Debug)]
pub struct Git {
    folder: PathBuf,
    limit: Duration,
}

impl Git {
    pub fn new(folder: &Path, limit: Duration) -> Self {
        Self { folder: folder.to_owned(), limit }
    }

    pub fn bytes(&self, arguments: &[&str], input: Option<Vec<u8>>, most: usize) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        // Without optional locks we never compete with the agent for `index.lock`.
        command.current_dir(&self.folder).arg("--no-optional-locks").args(arguments);
        for name in INHERITED {
            command.env_remove(name);
        }
        let job = Job::trusted(command, self.limit);
        let job = if let Some(input) = input { job.input(input) } else { job };
        let output = job.output(most).context("cannot run git\nhint: install it, or put it on PATH")?;
        let name = arguments.iter().find(|word| !word.starts_with('-') && !word.contains('=')).unwrap_or(&"");
        match output.ending {
            Ending::Exited(0) => Ok(output.stdout),
            Ending::TimedOut => bail!("git {name} took too long"),
            _ => bail!("git {name} failed: {}", one_line(&String::from_utf8_lossy(&output.stderr), 400)),
        }
    }

    /// What a command prints, up to 1 MiB, without its last line end.
    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments, None, 1 << 20)?).trim_end().to_owned())
    }

    /// The commit that `name` stands for, if there is one.
    pub fn commit_of(&self, name: &str) -> Option<String> {
        self.text(&["rev-parse", "--quiet", "--verify", &format!("{name}^{{commit}}")]).ok()
    }

    /// The content of each blob, or `None` where the repository lacks it.
    pub fn blobs(&self, ids: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
        let input = ids.iter().flat_map(|id| [id.as_str(), "\n"]).collect::<String>();
        let output = self.bytes(&["cat-file", "--batch"], Some(input.into()), 256 << 20)?;
        let mut rest = &output[..];
        let mut next = || {
            let (header, body) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')? + 1);
            rest = body;
            let size: usize = str::from_utf8(header).ok()?.split_whitespace().nth(2)?.parse().ok()?;
            rest = body.get(size + 1..).unwrap_or_default();
            body.get(..size).map(<[u8]>::to_vec)
        };
        Ok(ids.iter().map(|_| next()).collect())
    }
}
