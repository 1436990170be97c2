//! A task's work is one commit, on a branch of its own while the run's branch cannot take it.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;

use super::branch::slug;
use super::commit::{Committed, with_end};
use super::omission::name_of;
use super::original::fetch;
use super::status::WorktreeStatus;
use super::{Repository, change, content_of};
use crate::gate::is_left_in_conflict;
use crate::project::walk;
use crate::run::jobs::UnsavedWork;
use crate::run::message::{self, Message};
use crate::sys::files::{self, path_from};
use crate::text::Digest;

/// The branches of one loop's tasks.
pub struct TaskBranches {
    pub folder: String,
}

impl TaskBranches {
    pub fn of(loop_began: Timestamp) -> Self {
        Self { folder: format!("ralph-task/{}", loop_began.strftime("%Y%m%d-%H%M%S")) }
    }

    pub fn name(&self, text: &str, id: Digest) -> String {
        format!("{}/{:.6}{}", self.folder, id.to_string(), slug(text))
    }

    pub fn subject(text: &str) -> String {
        Message::of(text).text("ralph-task", &crate::sys::secrets())
    }

    /// Where the work of `branch` stays whole, when it goes on without what conflicts.
    pub fn before_conflict(branch: &str) -> String {
        format!("{branch}-before-conflict")
    }
}

pub struct SavedWork {
    /// `None` if the task has changed no file.
    pub commit: Option<String>,
    /// The files in which it leaves conflict markers.
    pub with_markers: Vec<String>,
    /// What the agents' own commits have said, in this try and the earlier ones.
    pub messages: String,
}

impl Repository {
    /// The commit that the next task begins at, or lands on.
    pub fn tip(&self) -> Result<String> {
        match &self.last_checkpoint {
            Some(tip) if !self.is_behind => Ok(tip.clone()),
            _ => bail!(
                "the last checkpoint failed, so no task can start or land\nhint: mend that, and run again"
            ),
        }
    }

    /// Lets a job's agent see how far the run's `branch` has come.
    pub fn show_branch(&self, branch: &str, commit: &str) {
        let _ = self.git.text(&["update-ref", &format!("refs/heads/{branch}"), commit]);
    }

    pub fn delete_task_branch(&self, branch: &str) -> Result<()> {
        let kept = TaskBranches::before_conflict(branch);
        let commands = format!("delete refs/heads/{branch}\ndelete refs/heads/{kept}\n");
        change(self.branches(), &["update-ref", "--stdin"], Some(commands.as_bytes())).map(drop)
    }

    pub fn delete_branch(&self, branch: &str) -> Result<()> {
        change(self.branches(), &["update-ref", "-d", &format!("refs/heads/{branch}")], None).map(drop)
    }

    pub fn unlanded(&self, branches: &TaskBranches) -> Vec<String> {
        let folder = format!("refs/heads/{}", branches.folder);
        let names = self.branches().text(&["for-each-ref", "--format=%(refname:lstrip=2)", &folder]);
        names.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// Gives each of the `branches` a name that is made from `stem`, and returns those.
    pub fn keep_task_branches(&self, branches: &TaskBranches, stem: &str) -> Result<Vec<String>> {
        let mut kept = Vec::new();
        for branch in self.unlanded(branches) {
            let name = self.unused(&format!("{stem}-{}", branch.rsplit('/').next().unwrap_or_default()));
            change(self.branches(), &["branch", "--move", &branch, &name], None)?;
            kept.push(name);
        }
        Ok(kept)
    }

    /// For a copy whose work has been saved: its new files were written by checks.
    pub fn remove_new_files(&self) -> Result<()> {
        self.take_copy_back()?;
        let mut rules = self.rules();
        for path in self.untracked()?.iter().filter(|path| rules.of_new(path).is_none()) {
            let _ = std::fs::remove_file(self.on_disk(path));
        }
        Ok(())
    }

    /// Makes each file as it is in the index, or removes it if it is not there.
    pub(super) fn restore(&self, paths: &[PathBuf]) {
        for path in paths.iter().filter(|path| walk::first_gap(&self.top, path).is_none()) {
            let _ = std::fs::remove_file(self.on_disk(path));
        }
        let input = paths.iter().flat_map(|path| with_end(path)).collect();
        // It fails for a file that is not in the index, and goes on with the others.
        let _ = self.git.bytes(&["checkout-index", "-q", "-u", "-z", "--stdin"], Some(input), 0);
    }

    /// From here on, what differs from `base` is an agent's work.
    pub fn before_task(&mut self, base: &str) -> Result<()> {
        self.left_out.before_agent = Some(base.to_owned());
        self.before_agent()
    }

    /// Makes one commit of all that an agent has left here, whatever it has done with git.
    pub fn save_work(&mut self, work: &UnsavedWork, branch: &str) -> Result<SavedWork> {
        self.take_copy_back()?;
        if self.is_rebasing()? {
            self.change(&["rebase", "--quit"], None)?;
        }
        self.learn_secrets_once()?;
        let base = &self.start_of_work(&work.base)?;
        let messages = self.agents_messages(&work.base, branch);
        self.hand_over_tags(base)?;
        self.put_side_work_away(branch)?;
        let forced = self.items(&["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"])?;
        self.change(&["update-ref", "--no-deref", "HEAD", base], None)?;
        self.change(&["reset", "--quiet"], None)?;
        for path in work.not_its_own.iter().filter(|path| walk::first_gap(&self.top, path).is_none()) {
            files::remove(&self.on_disk(path))?;
        }
        self.restore(&work.not_its_own);
        self.send_submodules()?;
        let status = self.status()?;
        self.stage_new_submodules(&status.nested)?;
        self.set_changes_with_secrets_apart(&status)?;
        self.stage_again(&forced)?;
        self.left_out.before_agent = Some(base.clone());
        let message = format!("{}\n\n{messages}", work.subject);
        let Committed::New(commit) = self.commit(message.trim_end())? else {
            self.delete_branch(branch)?;
            return Ok(SavedWork { commit: None, with_markers: Vec::new(), messages });
        };
        self.set_branch(branch, &commit)?;
        let touched = self.items(&["diff-tree", "-r", "-z", "--name-only", "-G^<<<<<<< ", base, &commit])?;
        let paths = touched.iter().map(|path| path_from(path));
        let read = |path: &Path| content_of(&self.on_disk(path)).unwrap_or_default();
        let with_markers =
            paths.filter(|path| is_left_in_conflict(&name_of(path), &read(path))).map(|path| name_of(&path));
        Ok(SavedWork { commit: Some(commit), with_markers: with_markers.collect(), messages })
    }

    /// Those of the earlier tries, which are the body of the commit on `branch`, and those since `base`.
    fn agents_messages(&self, base: &str, branch: &str) -> String {
        let log = |arguments: &[&str]| {
            let arguments =
                [&["log", "--no-show-signature", "--encoding=UTF-8"], arguments, &["--"]].concat();
            self.git.text(&arguments).unwrap_or_default()
        };
        let mut all =
            Vec::from_iter(self.tip_of(branch).map(|earlier| log(&["-1", "--format=%b", &earlier])));
        let new = log(&["-z", "--reverse", "--no-merges", "--format=%B", "HEAD", "--not", base]);
        // The agent may have merged the run's branch, or another task's.
        let is_ours = |text: &str| ["ralph-iter-", "ralph-task: "].iter().any(|kind| text.starts_with(kind));
        all.extend(
            new.split('\0').filter(|text| !text.trim().is_empty() && !is_ours(text)).map(message::of_agent),
        );
        message::body(&all, &crate::sys::secrets())
    }

    /// What the agent has added with `git add -f`. The checkpoint takes out again what must stay out.
    fn stage_again(&self, forced: &[Vec<u8>]) -> Result<()> {
        let is_there =
            |path: &PathBuf| walk::first_gap(&self.top, path).is_none() && self.on_disk(path).is_file();
        let paths: Vec<_> = forced.iter().map(|path| path_from(path)).filter(is_there).collect();
        self.update_index(&["--add", "--replace"], &paths)
    }

    /// Only a file that git does not track can land without a commit, so such a change gets a name of its own.
    fn set_changes_with_secrets_apart(&self, status: &WorktreeStatus) -> Result<()> {
        for file in status.tracked.iter().filter(|file| self.holds_secret(&file.path)) {
            fs_err::rename(
                self.on_disk(&file.path),
                self.on_disk(&file.path).with_added_extension("with-secret"),
            )?;
            self.restore(std::slice::from_ref(&file.path));
        }
        Ok(())
    }

    /// A commit of the index on `tip`, which no branch has.
    pub fn commit_staged(&self, tip: &str) -> Result<String> {
        let tree = self.change(&["write-tree"], None)?;
        self.commit_tree(&tree, tip, "ralph-landing")
    }

    /// Moves the index and the files from `tip` to the `commit` that `job` has. The next checkpoint commits that.
    pub fn take_in(&mut self, tip: &str, job: &Self, commit: &str) -> Result<()> {
        self.add_made_in(job);
        self.distrust_later_commits()?;
        self.left_out.save(&self.store)?;
        fetch(&self.git, &job.top, &[commit])?;
        self.move_files(tip, commit)?;
        self.follow_submodules()
    }

    pub(super) fn move_files(&self, tip: &str, tree: &str) -> Result<()> {
        let arguments = ["read-tree", "-m", "-u", tip, tree];
        if self.git.text(&arguments).is_ok() {
            return Ok(());
        }
        // A file that was only touched must not count as changed.
        self.change(&["update-index", "-q", "--refresh"], None)?;
        self.change(&arguments, None).map(drop).map_err(|error| {
            anyhow!("an edit in {} is in the way of a task's work: {error}\nhint: the same command carries on with both", self.top.display())
        })
    }
}
