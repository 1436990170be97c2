//! Whether the tree is fit for a run to start in.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Repository;
use super::omission::name_of;
use super::status::WorktreeStatus;
use crate::gate::NOTES;
use crate::project::{Root, config};
use crate::run::archive;
use crate::state::{BegunBy, Branch, Loop};
use crate::text::{quoted, some_of};

const HOOK_SETTINGS: [&str; 4] =
    [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json", ".github/hooks/ralph-gate.json"];

impl Repository {
    /// Goes back to the branch of an unfinished loop, unless its work has been merged here.
    pub fn return_to(&mut self, saved: &Loop, root: &Root) -> Result<Option<String>> {
        let Some(Branch { name, origin: Some(_), .. }) = &saved.branch else { return Ok(None) };
        if saved.begun_by != BegunBy::Run || saved.number == 0 || self.current_branch() == *name {
            return Ok(None);
        }
        let Some(tip) = self.tip_of(name) else { return Ok(None) };
        if self.is_ancestor(&tip, "HEAD") {
            return Ok(None);
        }
        if !self.dirty(&self.status()?).is_empty() {
            bail!(
                "the unfinished loop in {} is on {name}, and this tree has changes\n\
                 hint: `git switch {}` to carry on, or `ralph-gate clear` to begin another loop here",
                root.path.display(),
                quoted(name)
            );
        }
        self.ensure_nothing_in_the_way(&tip, &format!("the unfinished loop's branch {name}"))?;
        self.change(&["switch", "--quiet", name], None)?;
        Ok(Some(format!("switched back to {name}, where this loop works; `ralph-gate clear` would end it")))
    }

    /// Takes up the branch of a loop under way, and refuses a tree that is not fit to start in.
    pub fn admit(&mut self, state: &Loop, root: &Root, allow_dirty: bool) -> Result<()> {
        let here = self.current_branch();
        let is_here = |branch: &Branch| branch.name == here || self.agents_branch(branch).is_some();
        self.branch = state.branch.clone().filter(|branch| state.number > 0 && is_here(branch));
        let status = self.status()?;
        if self.branch.is_none() {
            self.begin_list_anew(&status)?;
        }
        self.forget_what_was_committed(&status)?;
        self.remember_ignored(&status)?;
        self.learn_secrets(&status)?;
        // A run that never let go of its loop was killed, and the changes are its work.
        if self.branch.is_some() && state.is_owned_by_run() {
            return Ok(());
        }
        self.ensure_no_merge(&status)?;
        self.ensure_staged_can_be_kept(&status)?;
        if allow_dirty { Ok(()) } else { self.ensure_clean(state, root) }
    }

    /// Refuses changes of the person's, which a checkpoint would pass off as the agent's.
    pub fn ensure_clean(&self, state: &Loop, root: &Root) -> Result<()> {
        let prompt = root.prompt_name();
        let plans = [&prompt, &state.pins.plan.file, &state.flags.plan, &state.pins.config.pinned.plan]
            .into_iter()
            .flatten();
        let written = plans.chain(state.memory.checks.outputs.keys()).map(String::as_str);
        let in_root = written.chain([config::FILE_NAME, NOTES]).chain(HOOK_SETTINGS);
        let mut ours: Vec<_> = in_root.map(|name| root.path.join(name)).collect();
        ours.extend(HOOK_SETTINGS.map(|name| self.top.join(name)));

        let mut dirty = self.dirty(&self.status()?);
        let is_ours = |file: PathBuf| ours.contains(&file) || archive::has_moved(root, &file);
        dirty.retain(|path| !is_ours(self.on_disk(path)));
        if dirty.is_empty() {
            return Ok(());
        }
        bail!(
            "the tree has uncommitted changes, which the checkpoints would mix with the agent's: {}\n\
             hint: commit or stash them, or pass --allow-dirty; with --worktree the run leaves this checkout alone",
            some_of(&dirty.iter().map(|path| name_of(path)).collect::<Vec<_>>())
        )
    }

    /// The changed and new files that a checkpoint would take in.
    pub(super) fn dirty(&self, status: &WorktreeStatus) -> Vec<PathBuf> {
        let mut rules = self.rules();
        let mut dirty = Vec::new();
        for file in &status.tracked {
            if !file.is_submodule && rules.of(&file.path, file.is_new).is_none() {
                dirty.push(file.path.clone());
            }
        }
        dirty.extend(status.untracked.iter().filter(|path| rules.of_new(path).is_none()).cloned());
        dirty
    }

    /// A commit would conclude it, conflict markers and all.
    pub(super) fn ensure_no_merge(&self, status: &WorktreeStatus) -> Result<()> {
        let names = b"MERGE_HEAD\nCHERRY_PICK_HEAD\nREVERT_HEAD\n".to_vec();
        let types = self.git.bytes(&["cat-file", "--batch-check=%(objecttype)"], Some(names), 1000)?;
        let is_merging = String::from_utf8_lossy(&types).lines().any(|line| line == "commit");
        // No rebase can have begun on the branch since its last checkpoint, as a rebase detaches HEAD.
        let may_be_rebasing = self.last_checkpoint.is_none() || self.reference() == "HEAD";
        if status.has_conflicts || is_merging || (may_be_rebasing && self.is_rebasing()?) {
            bail!("a merge or rebase is under way\nhint: finish or abort it; see `git status`");
        }
        Ok(())
    }

    pub(super) fn is_rebasing(&self) -> Result<bool> {
        let folders =
            self.git.text(&["rev-parse", "--git-path", "rebase-merge", "--git-path", "rebase-apply"])?;
        Ok(folders.lines().any(|folder| self.top.join(folder).exists()))
    }
}
