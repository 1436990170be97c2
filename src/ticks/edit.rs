//! The record of a piece of work: each file that it changed, before and after.

use std::collections::BTreeMap;
use std::time::Duration;

use encoding_rs::mem::{decode_latin1, encode_latin1_lossy};
use serde::{Deserialize, Serialize};

use crate::project::Root;
use crate::sys::git::Git;
use crate::text::is_default;

/// What changed between two stops that had a tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TickWork {
    pub edits: Edits,
    pub commits: Vec<String>,
    /// The names of the tests that it added.
    pub tests: Vec<String>,
}

/// By each file's path from the root.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Edits(pub BTreeMap<String, FileEdit>);

/// `None` where there is no such file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileEdit {
    pub before: Option<FileVersion>,
    pub after: Option<FileVersion>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileVersion {
    /// The first 40 digits of its id in git.
    pub id: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_executable: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub content: StoredContent,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredContent {
    #[default]
    InGit,
    /// A character for each byte.
    Kept(String),
    NotKept,
}

impl Edits {
    /// Makes these the edits from before themselves to after the `later` ones.
    pub fn add(&mut self, later: &Self) {
        for (path, edit) in &later.0 {
            let before = self.0.remove(path).map_or(edit.before.clone(), |earlier| earlier.before);
            if !is_same(before.as_ref(), edit.after.as_ref()) {
                self.0.insert(path.clone(), FileEdit { before, after: edit.after.clone() });
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FileVersion {
    /// From the `mode` and the `id` that git prints. Zeros stand for no file.
    pub fn in_git(mode: &str, id: &str) -> Option<Self> {
        if mode == "000000" {
            return None;
        }
        // A link or a submodule has no text of its own.
        let content = if mode.starts_with("100") { StoredContent::InGit } else { StoredContent::NotKept };
        Some(Self { id: id.get(..40)?.to_owned(), is_executable: mode == "100755", content })
    }
}

impl StoredContent {
    pub fn kept(bytes: &[u8]) -> Self {
        Self::Kept(decode_latin1(bytes).into_owned())
    }
}

pub fn is_same(one: Option<&FileVersion>, other: Option<&FileVersion>) -> bool {
    one.map(|one| (&one.id, one.is_executable)) == other.map(|other| (&other.id, other.is_executable))
}

/// The bytes of each of the `versions`, where they are still to be had.
pub fn read_all(versions: &[&FileVersion], root: &Root) -> Vec<Option<Vec<u8>>> {
    let in_git = versions.iter().filter(|version| version.content == StoredContent::InGit);
    let ids: Vec<_> = in_git.map(|version| version.id.clone()).collect();
    let git = Git::new(&root.path, Duration::from_secs(30));
    let mut blobs = git.blobs(&ids).unwrap_or_default().into_iter();
    let read = |version: &&FileVersion| match &version.content {
        StoredContent::InGit => blobs.next().flatten(),
        StoredContent::Kept(text) => Some(encode_latin1_lossy(text).into_owned()),
        StoredContent::NotKept => None,
    };
    versions.iter().map(read).collect()
}
