//! The list of what `run` keeps out of its commits. It can be long, so it has a file of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::state::Store;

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
    /// The names of all that there were. An earlier version has not noted them.
    pub branches: Option<BTreeSet<String>>,
}

impl LeftOut {
    pub fn load(store: &Store) -> Self {
        store.read_json(FILE)
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        store.write_json(FILE, self)
    }
}

/// The folder with a copy of each file with secrets, while an agent works.
pub fn spare_secrets(store: &Store) -> PathBuf {
    store.folder().join("spare-secrets")
}

/// The folder with the earlier versions of those that an agent has written over.
pub fn replaced_secrets(store: &Store) -> PathBuf {
    store.folder().join("replaced-secrets")
}
