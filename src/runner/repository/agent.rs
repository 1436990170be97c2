//! What is noted before an agent works, and put right after it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::Repository;
use super::lost::Lost;
use crate::text::some_of;

/// What the person is told when it happens, and again in the ending.
pub(super) enum News {
    SecretsRestored(Vec<String>),
    /// With the folder that has their earlier versions.
    SecretsReplaced(Vec<String>, PathBuf),
    CommitsUndone,
    /// With the branch that has it.
    WorkLost(String),
}

impl Repository {
    pub fn before_agent(&mut self) -> Result<()> {
        let now = Timestamp::now();
        self.distrust_later_commits()?;
        let status = self.status()?;
        self.put_secrets_aside(&status)?;
        self.left_out.agent_start = Some(self.agent_start(now, &status)?);
        self.store.save_left_out(&self.left_out)
    }

    /// From here on, what a commit adds is held against the list too.
    pub(super) fn distrust_later_commits(&mut self) -> Result<()> {
        if self.left_out.before_agent.is_none() {
            let head = self.last_checkpoint.clone().or_else(|| self.head());
            self.left_out.before_agent = Some(self.or_empty_tree(head)?);
        }
        self.store.save_left_out(&self.left_out)
    }

    /// Does nothing unless an agent has worked since, be it in a run that was killed.
    /// `plans` are the full paths of the files with tasks.
    pub fn after_agent(&mut self, plans: &[&Path]) -> Result<Option<Lost>> {
        self.learn_secrets_once()?;
        let (Some(start), Some(trusted)) =
            (self.left_out.agent_start.clone(), self.left_out.before_agent.clone())
        else {
            return self.restore_secrets().map(|()| None);
        };
        let mut status = self.status()?;
        let mut lost = None;
        let mut committed = Vec::new();
        if status.head.as_ref() != Some(&trusted) {
            lost = self.keep_lost_work(&trusted, plans)?;
            if let Some(lost) = &lost {
                self.add_news(News::WorkLost(lost.kept.clone()));
            }
            self.undo_commits_with_secret(&trusted)?;
            committed.extend(self.unfit_in_agents_commits(&trusted)?.into_iter().map(|(path, _)| path));
            status = self.status()?;
        }
        self.note_made(&start, &status, &committed)?;
        self.restore_secrets()?;
        self.left_out.agent_start = None;
        self.store.save_left_out(&self.left_out)?;
        Ok(lost)
    }

    pub(super) fn add_news(&mut self, news: News) {
        self.news.push(match news {
            News::SecretsRestored(names) => format!("the agent deleted or moved {}, with your secrets; the gate put that back", some_of(&names)),
            News::SecretsReplaced(names, folder) => format!(
                "the agent wrote over a secret in {}; the earlier version is in {}",
                some_of(&names),
                folder.display()
            ),
            News::CommitsUndone => {
                "a commit since the last checkpoint had a secret of yours, so those commits were taken back; the rest of their work is in the checkpoint".into()
            }
            News::WorkLost(branch) => format!(
                "the agent took earlier commits off the branch; that work, and any of yours that was uncommitted at the start, is kept on {branch}"
            ),
        });
    }

    /// What the person has yet to be told.
    pub fn take_news(&mut self) -> Vec<String> {
        std::mem::take(&mut self.news)
    }
}
