//! The repository that a run works in. Nothing is ever pushed.
//!
//! Git runs at the top of the worktree, and every path here is from there.

mod admit;
mod agent;
mod branch;
mod built;
mod clash;
mod commit;
mod earlier_work;
mod ignored;
mod left_out;
mod lost;
mod omission;
mod original;
mod outside;
mod record;
mod secrets;
mod side_work;
mod status;
mod submodules;
mod take_off;
mod task;
mod unfit;
mod unheld;
mod worktree;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::gate::Gate;
use crate::project::workcopy::history;
use crate::state::{Branch, Store};
use crate::sys::files::{self, MIB};
use crate::sys::git::Git;
use record::{LeftOut, replaced_secrets};

pub use branch::{date_of, kept_stem, slug};
pub use commit::Committed;
pub use earlier_work::EarlierWork;
pub use lost::Lost;
pub use omission::{Omission, WhyLeftOut};
pub use record::spare_secrets;
pub use task::{SavedWork, TaskBranches};

/// A checkpoint saves unfinished work unattended, so no hook may refuse it. No command enters a submodule.
const UNATTENDED: [&str; 6] = [
    "core.hooksPath=/dev/null",
    "hook.reference-transaction.enabled=false",
    "hook.post-index-change.enabled=false",
    "hook.post-checkout.enabled=false",
    "submodule.recurse=false",
    "rerere.enabled=false",
];
const IDENTITY: [&str; 2] = ["user.name=ralph-gate", "user.email=ralph-gate@localhost"];
const TIME_LIMIT: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub struct Repository {
    git: Git,
    top: PathBuf,
    /// The repository that this one is a copy of.
    original: Option<Git>,
    /// Where `left_out` is saved.
    store: Store,
    left_out: LeftOut,
    /// What the person has yet to be told.
    omissions: Vec<Omission>,
    news: Vec<String>,
    /// Each value, and the file that it is from. `None` until they have been looked for.
    secrets: Option<BTreeMap<String, String>>,
    /// Has the earlier versions of their files. A job has the run's folder, since its own goes with its copy.
    replaced_secrets: PathBuf,
    /// What has been added to the files that agents have made.
    newly_made: BTreeSet<String>,
    /// Set once HEAD is where the checkpoints go.
    pub branch: Option<Branch>,
    /// In a run's own worktree, the branch that the person's checkout is on.
    pub checkout_branch: Option<String>,
    /// HEAD after this process's last checkpoint.
    last_checkpoint: Option<String>,
    /// The last checkpoint failed.
    is_behind: bool,
}

impl Repository {
    /// The error says why there will be no checkpoints.
    pub fn open(gate: &Gate) -> Result<Self> {
        let without = "so there are no checkpoints and no rollback";
        let root = &gate.root;
        let top = root
            .top()
            .with_context(|| format!("this is no git repository, {without}; `git init` makes one"))?;
        let mut git = Git::new(top, TIME_LIMIT);
        git.text(&["rev-parse", "--git-dir"])
            .with_context(|| format!("git does not work here, {without}"))?;
        if root.path != top && Git::new(&root.path, TIME_LIMIT).ignores(".") {
            bail!("git ignores this folder, {without}");
        }
        git.settings.extend(UNATTENDED.map(String::from));
        git.settings.extend(switches_for_configured_hooks(&git));
        if git.text(&["var", "GIT_COMMITTER_IDENT"]).is_err() {
            git.settings.extend(IDENTITY.map(String::from));
        }
        let store = Store::of_worktree(root);
        Ok(Self::with(git, top.to_owned(), store.clone(), LeftOut::load(&store)))
    }

    fn with(git: Git, top: PathBuf, store: Store, left_out: LeftOut) -> Self {
        Self {
            original: history::original_of(&top).map(|original| git.at(&original)),
            git,
            top,
            left_out,
            replaced_secrets: replaced_secrets(&store),
            store,
            omissions: Vec::new(),
            news: Vec::new(),
            secrets: None,
            newly_made: BTreeSet::new(),
            branch: None,
            checkout_branch: None,
            last_checkpoint: None,
            is_behind: false,
        }
    }

    fn change(&self, arguments: &[&str], input: Option<&[u8]>) -> Result<String> {
        change(&self.git, arguments, input)
    }

    pub fn is_ancestor(&self, commit: &str, of: &str) -> bool {
        self.git.is_ancestor(commit, of)
    }

    /// All the items of a command that has `-z`.
    fn items(&self, arguments: &[&str]) -> Result<Vec<Vec<u8>>> {
        let output = self.git.bytes(arguments, None, usize::MAX)?;
        Ok(crate::sys::git::items(&output).map(<[u8]>::to_vec).collect())
    }

    fn on_disk(&self, path: &Path) -> PathBuf {
        self.top.join(path)
    }

    /// The branch's last few commits and the files that they changed, for an agent to read.
    pub fn recent_commits(&self) -> String {
        let Some(branch) = &self.branch else { return String::new() };
        let range = branch.base.as_ref().map_or("HEAD".into(), |base| format!("{base}..HEAD"));
        let arguments = ["log", "-3", "--no-color", "--no-show-signature", "--stat=100,70,8", "--format=%s"];
        let log = self.git.text(&[&arguments[..], &[&range, "--"]].concat()).unwrap_or_default();
        crate::text::head(&log.replace("\n\n", "\n"), 2000).to_owned()
    }
}

/// Runs a command that takes one of git's locks. An editor may hold that for a moment.
fn change(git: &Git, arguments: &[&str], input: Option<&[u8]>) -> Result<String> {
    let mut tries = 1;
    loop {
        match git.bytes(arguments, input.map(<[u8]>::to_vec), 1 << 20) {
            Ok(output) => return Ok(String::from_utf8_lossy(&output).trim_end().to_owned()),
            Err(error) if tries == 10 => return Err(error),
            Err(_) => std::thread::sleep(Duration::from_millis(100)),
        }
        tries += 1;
    }
}

/// Git 2.54 runs hooks from its config too, and can switch those off only by name.
fn switches_for_configured_hooks(git: &Git) -> Vec<String> {
    let keys = git.text(&["config", "--name-only", "--get-regexp", r"^hook\..*\.event$"]).unwrap_or_default();
    keys.lines()
        .filter_map(|key| key.strip_suffix(".event"))
        .map(|hook| format!("{hook}.enabled=false"))
        .collect()
}

/// `None` if the file is missing, cannot be read, or is too large to hold in memory.
fn content_of(file: &Path) -> Option<Vec<u8>> {
    files::try_read(file, 64 * MIB)
}
