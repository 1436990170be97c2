//! The list of what `run` keeps out of its commits. It can be long, so it has a file of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::sys::files::{self, MIB};

const FILE: &str = "left-out.json";

/// Paths are from the top of the worktree.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LeftOut {
    /// What git ignored whenever the person last had the files. A folder stands for all that is in it.
    pub ignored: BTreeSet<String>,
    /// The text of each `.gitignore` when the loop began.
    pub rules: BTreeMap<String, String>,
    /// HEAD when an agent started, until its work has been checkpointed.
    pub before_agent: Option<String>,
    /// What the person has been told of.
    pub named: BTreeSet<String>,
    pub named_as_committed: BTreeSet<String>,
    /// Set until what that agent has left has been looked at.
    pub agent_start: Option<AgentStart>,
    /// What agents have written outside the commits, each with the time that it had then.
    pub made: BTreeMap<String, Option<Timestamp>>,
    /// The stashes that they have left, and the tips of their own branches.
    pub side_commits: BTreeSet<String>,
    /// The person's files with secrets. Their values are never stored here.
    pub secret_files: BTreeSet<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentStart {
    pub time: Timestamp,
    /// What the branch did not hold even then.
    pub paths: BTreeSet<String>,
    pub commits: BTreeSet<String>,
}

impl Store {
    /// Has a copy of each file with secrets while an agent works.
    pub fn spare_secrets(&self) -> PathBuf {
        self.folder.join("spare-secrets")
    }

    /// Has the earlier versions of those that an agent has written over.
    pub fn replaced_secrets(&self) -> PathBuf {
        self.folder.join("replaced-secrets")
    }

    pub fn left_out(&self) -> LeftOut {
        let bytes = files::read(&self.folder.join(FILE), 512 * MIB, "state").ok().flatten();
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn save_left_out(&self, list: &LeftOut) -> Result<()> {
        self.create()?;
        files::replace_own(&self.folder.join(FILE), &serde_json::to_vec(list)?)
    }
}
