//! The JUnit reports that a check writes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::runners::{TestRun, read_junit};
use crate::project::config::Globs;
use crate::project::walk::Walker;
use crate::sys::files::{self, MIB};

const MAX_BYTES: u64 = 64 * MIB;

/// The files that a pattern matched before the check ran.
pub(super) struct Reports<'a> {
    root: &'a Path,
    pattern: &'a str,
    earlier: BTreeMap<PathBuf, (i64, i64)>,
}

impl<'a> Reports<'a> {
    pub fn before_run(root: &'a Path, pattern: &'a str) -> Self {
        Self { root, pattern, earlier: matching(root, pattern) }
    }

    /// What those say that have been written since. One that is left from an earlier run does not count.
    pub fn read(&self) -> Result<TestRun> {
        let mut written = matching(self.root, self.pattern);
        written.retain(|path, time| self.earlier.get(path) != Some(time));
        let run = read_files(self.root, written.keys().map(PathBuf::as_path))?;
        run.with_context(|| format!("it wrote no file that matches {}", self.pattern))
    }
}

/// What the reports at `paths` say together. `None` if there are none.
pub(super) fn read_files<'a>(root: &Path, paths: impl Iterator<Item = &'a Path>) -> Result<Option<TestRun>> {
    let mut trouble = None;
    let texts = paths.filter_map(|path| {
        let bytes = files::read(&root.join(path), MAX_BYTES, "report").unwrap_or_else(|error| {
            trouble = Some(error);
            None
        })?;
        Some((path.display().to_string(), encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
    });
    let run = read_junit(texts)?;
    trouble.map_or(Ok(run), Err)
}

fn matching(root: &Path, pattern: &str) -> BTreeMap<PathBuf, (i64, i64)> {
    let mut found = BTreeMap::new();
    for (folder, matcher) in Globs::try_from(vec![pattern.to_owned()]).unwrap_or_default().matchers() {
        let walker =
            Walker::new(&root.join(folder)).skip_names(|name| name == ".git" || name == "node_modules");
        for entry in walker.entries() {
            let path = entry.path().strip_prefix(root).unwrap_or(entry.path());
            // A pattern for a folder also covers the logs that lie beside the reports.
            let is_report = path.extension().is_some_and(|end| end == "xml") || entry.depth() == 0;
            if is_report
                && matcher.is_match(path)
                && let Some(metadata) = entry.metadata().ok().filter(|metadata| metadata.is_file())
            {
                found.insert(path.to_owned(), files::change_time(&metadata));
            }
        }
    }
    found
}
