//! What is noted before an agent works, and put right after it.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;

use super::Repository;
use super::lost::Lost;

impl Repository {
    pub fn before_agent(&mut self) -> Result<()> {
        let now = Timestamp::now();
        self.distrust_later_commits()?;
        let status = self.status()?;
        self.put_secrets_aside(&status)?;
        self.left_out.agent_start = Some(self.agent_start(now, &status)?);
        self.left_out.save(&self.store)
    }

    /// From here on, what a commit adds is held against the list too.
    pub(super) fn distrust_later_commits(&mut self) -> Result<()> {
        if self.left_out.before_agent.is_none() {
            let head = self.last_checkpoint.clone().or_else(|| self.head());
            self.left_out.before_agent = Some(self.or_empty_tree(head)?);
        }
        Ok(())
    }

    /// Does nothing unless an agent has worked since, be it in a run that was killed.
    /// `plan` is the full path of the file with the tasks.
    pub fn after_agent(&mut self, plan: Option<&Path>) -> Result<Option<Lost>> {
        self.learn_secrets_once()?;
        let (Some(start), Some(trusted)) =
            (self.left_out.agent_start.clone(), self.left_out.before_agent.clone())
        else {
            return self.restore_secrets().map(|()| None);
        };
        self.remove_stale_locks();
        self.follow_agents_branch();
        let mut status = self.status()?;
        let mut lost = None;
        let mut committed = Vec::new();
        if status.head.as_ref() != Some(&trusted) {
            lost = self.keep_lost_work(&trusted, plan)?;
            if let Some(lost) = &lost {
                self.news.push(format!(
                    "the agent took earlier commits off the branch; that work, and any of yours \
                     that was uncommitted at the start, is kept on {}",
                    lost.kept
                ));
            }
            self.undo_commits_with_secret(&trusted, start.time)?;
            committed.extend(self.unfit_in_agents_commits(&trusted)?.into_iter().map(|(path, _)| path));
            status = self.status()?;
        }
        self.note_made(&start, &status, &committed)?;
        self.restore_secrets()?;
        self.left_out.agent_start = None;
        self.left_out.save(&self.store)?;
        Ok(lost)
    }

    /// What the person has yet to be told.
    pub fn take_news(&mut self) -> Vec<String> {
        std::mem::take(&mut self.news)
    }
}
