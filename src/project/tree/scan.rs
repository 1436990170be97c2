//! Collecting the files of a tree: from git where there is a repository, and else by walking folders.
//!
//! A `prefix` here is the path from the root to a repository. It is empty for the
//! project's own repository, and ends in a slash for a nested one.

use std::collections::HashMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use globset::GlobSet;

use super::content::{self, MAX_FILE_BYTES};
use super::files::{File, FileSource, Tree};
use super::ids;
use super::listing::{GitRecord, GitStatus};
use crate::project::config::Globs;
use crate::project::folders::{Property, name_has};
use crate::project::root::Root;
use crate::project::walk::Walker;
use crate::sys::Worktree;
use crate::sys::files::{self, MIB};
use crate::sys::git::{self, Git};

/// How much one scan reads in all. Further files are known by their size and their change time.
const READ_BUDGET: u64 = 128 * MIB;
/// The index of about 5,000 files. From this size on, three git processes share the work.
const LARGE_INDEX_BYTES: u64 = MIB / 2;
/// Each takes a git process.
const MOST_LINKS: usize = 50;
const MAX_WALKED_ENTRIES: usize = 30_000;

/// Which files a walk adds.
#[derive(Clone, Copy)]
pub(super) enum WantedFiles<'a> {
    /// All that no `.gitignore` excludes.
    NotIgnored,
    /// All that match, even if git ignores them.
    Matching(&'a GlobSet),
}

/// How long [`Tree::matching`] may search the disk.
const MATCHING_TIME_LIMIT: Duration = Duration::from_secs(10);

impl Tree {
    pub fn scan(root: &Root, time_limit: Duration) -> Self {
        let mut scan = Scan::new(&root.path, time_limit);
        if root.worktree.is_some()
            && let Err(error) = scan.add_repository("")
        {
            scan.tree.files.clear();
            scan.tree.fallback = Some(format!("{error:#}").replace('\n', "; "));
        }
        // Either there is no repository, or git failed, or the repository ignores the whole root.
        if scan.tree.files.is_empty() {
            scan.walk("", WantedFiles::NotIgnored);
        }
        scan.finish()
    }

    /// The files that `globs` match.
    ///
    /// A pattern that matches nothing in this tree may be meant for files that git ignores,
    /// so the disk is searched for it. With `ignored_too`, the disk is searched for every pattern.
    pub fn matching(&self, root: &Root, globs: &Globs, ignored_too: bool) -> Self {
        let mut scan = Scan::new(&root.path, MATCHING_TIME_LIMIT);
        for (folder, matcher) in globs.matchers() {
            let mut has_match = false;
            for file in &self.files {
                if file.path.starts_with(&folder) && matcher.is_match(&file.path) {
                    scan.tree.files.push(file.clone());
                    has_match = true;
                }
            }
            if ignored_too || !has_match {
                scan.walk(&folder, WantedFiles::Matching(&matcher));
            }
        }
        scan.finish()
    }
}

pub struct Scan<'a> {
    root: &'a Path,
    started: Instant,
    time_limit: Duration,
    bytes_left: u64,
    /// The files of the repository being added that were read from disk.
    hashed: Vec<Hashed>,
    /// Whether its index has shown SHA-1 ids.
    uses_sha1: bool,
    /// Unsorted until [`Scan::finish`].
    pub tree: Tree,
}

/// A file that we have given an id of our own.
struct Hashed {
    path: String,
    full_path: PathBuf,
    has_carriage_return: bool,
}

impl<'a> Scan<'a> {
    pub fn new(root: &'a Path, time_limit: Duration) -> Self {
        Self {
            root,
            started: Instant::now(),
            time_limit,
            bytes_left: READ_BUDGET,
            hashed: Vec::new(),
            uses_sha1: false,
            tree: Tree::default(),
        }
    }

    pub fn finish(mut self) -> Tree {
        self.tree.files.sort_by(|a, b| a.path.cmp(&b.path));
        self.tree.files.dedup_by(|a, b| a.path == b.path);
        self.tree
    }

    /// Adds the files of the repository at `prefix`.
    pub fn add_repository(&mut self, prefix: &str) -> Result<()> {
        let folder = self.root.join(prefix);
        let git = Git::new(&folder, self.time_limit);
        let Some(worktree) = Worktree::around(&folder) else { bail!("the repository is gone") };
        let outer_files = std::mem::take(&mut self.hashed);
        let outer_uses_sha1 = std::mem::take(&mut self.uses_sha1);
        let first = self.tree.files.len();
        let result = if has_large_index(&worktree) {
            self.add_large_repository(prefix, &git)
        } else {
            list_files(&git, &["--stage", "--modified", "--others"]).map(|all| self.add_listing(prefix, &all))
        };
        self.take_ids_from_git(&worktree.top, first);
        self.hashed = outer_files;
        self.uses_sha1 = outer_uses_sha1;
        result
    }

    /// Corrects the ids that may differ from git's, among the files from `first` on.
    fn take_ids_from_git(&mut self, top: &Path, first: usize) {
        let mut hashed = std::mem::take(&mut self.hashed);
        if hashed.is_empty() {
            return;
        }
        let files = &mut self.tree.files[first..];
        let has_attributes = top.join(".gitattributes").exists()
            || files.iter().any(|file| file.path.ends_with(".gitattributes"));
        hashed.retain(|file| !self.uses_sha1 || has_attributes || file.has_carriage_return);
        let (links, plain): (Vec<_>, Vec<_>) = hashed.iter().partition(|file| file.full_path.is_symlink());

        let mut found = HashMap::new();
        if !plain.is_empty() {
            let paths: Vec<_> = plain.iter().map(|file| file.full_path.as_path()).collect();
            let ids = ids::of_files(top, &paths, self.time_limit).unwrap_or_default();
            found.extend(plain.iter().map(|file| file.path.as_str()).zip(ids));
        }
        if !self.uses_sha1 {
            for link in links.iter().take(MOST_LINKS) {
                let target = content::link_target(&link.full_path).unwrap_or_default();
                found.extend(ids::of_link(top, target, self.time_limit).map(|id| (link.path.as_str(), id)));
            }
        }
        for file in files.iter_mut().filter(|file| file.source != FileSource::Index) {
            if let Some(id) = found.get(file.path.as_str()) {
                file.id = *id;
            }
        }
    }

    /// Asks for the index, the modified files and the untracked files at the same time.
    fn add_large_repository(&mut self, prefix: &str, git: &Git) -> Result<()> {
        thread::scope(|scope| {
            let modified = scope.spawn(|| list_modified_names(git));
            let untracked = scope.spawn(|| list_files(git, &["--others"]));

            let index = list_files(git, &["--stage"])?;
            self.add_listing(prefix, &index);

            let untracked = untracked.join().expect("running git does not panic");
            let modified = modified.join().expect("running git does not panic");
            self.replace_modified(prefix, &modified?);
            self.add_listing(prefix, &untracked?);
            Ok(())
        })
    }

    /// Replaces what the index says about each modified file with what is on disk.
    fn replace_modified(&mut self, prefix: &str, modified_names: &[u8]) {
        // Git prints the names in order, so they can be searched as they are.
        let names: Vec<&[u8]> = git::items(modified_names).collect();
        self.tree.files.retain(|file| {
            let Some(name) = file.path.strip_prefix(prefix) else { return true };
            names.binary_search(&name.as_bytes()).is_err()
        });
        for name in names {
            self.add_listed_file_from_disk(prefix, name, FileSource::Dirty);
        }
    }

    fn add_listing(&mut self, prefix: &str, output: &[u8]) {
        for item in git::items(output) {
            if let Some(record) = GitRecord::parse(item) {
                self.add_record(prefix, &record);
            }
        }
    }

    fn add_record(&mut self, prefix: &str, record: &GitRecord) {
        let path = path_from_root(prefix, record.name);
        if record.status == GitStatus::Unmerged && prefix.is_empty() {
            self.tree.unmerged.push(path.clone());
        }
        if record.is_repository() {
            // A modified submodule is listed twice, and one scan of it is enough.
            if record.status != GitStatus::Modified {
                self.add_nested_repository(&path);
            }
            return;
        }

        let source = match record.status {
            GitStatus::InIndex => return self.add_from_index(prefix, path, record),
            GitStatus::Modified | GitStatus::Unmerged | GitStatus::Unchecked => FileSource::Dirty,
            GitStatus::Untracked => FileSource::Untracked,
        };
        // The record before this one may have added the same file.
        if self.tree.files.last().is_some_and(|previous| previous.path == path) {
            self.tree.files.pop();
        }
        self.add_listed_file_from_disk(prefix, record.name, source);
    }

    fn add_nested_repository(&mut self, path: &str) {
        let prefix = format!("{}/", path.trim_end_matches('/'));
        // Claude Code keeps other sessions' worktrees inside the project.
        if prefix.contains(".claude/worktrees/") {
            return;
        }
        let is_checked_out = self.root.join(&prefix).join(".git").exists();
        if !is_checked_out {
            return;
        }
        if self.add_repository(&prefix).is_err() {
            self.walk(&prefix, WantedFiles::NotIgnored);
        }
    }

    fn add_from_index(&mut self, prefix: &str, path: String, record: &GitRecord) {
        let Some(id) = record.blob_id() else { return };
        self.uses_sha1 = record.has_sha1_id();
        let source = source_within(prefix, FileSource::Index);
        self.tree.files.push(File::new(path, id, record.is_executable(), source));
    }

    fn add_listed_file_from_disk(&mut self, prefix: &str, name: &[u8], source: FileSource) {
        // The name need not be UTF-8, so the file is opened by its exact bytes.
        let full_path = self.root.join(prefix).join(files::path_from(name));
        self.add_from_disk(path_from_root(prefix, name), &full_path, source_within(prefix, source));
    }

    /// Adds files under `folder` without the help of git.
    pub fn walk(&mut self, folder: &str, wanted: WantedFiles) {
        let mut walker = Walker::new(&self.root.join(folder))
            .skip_names(|name| name_has(name, Property::Unwatched))
            .sorted();
        if matches!(wanted, WantedFiles::NotIgnored) {
            walker = walker.skip_ignored();
        }
        for (entries_seen, entry) in walker.entries().enumerate() {
            if entries_seen >= MAX_WALKED_ENTRIES || self.is_out_of_time() {
                self.tree.gap = Some("the folder has too many files to watch without git".into());
                return;
            }
            let path = entry.path().strip_prefix(self.root).unwrap_or(entry.path());
            let path = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
            if let WantedFiles::Matching(matcher) = wanted
                && !matcher.is_match(&path)
            {
                continue;
            }
            self.add_from_disk(path, entry.path(), FileSource::Untracked);
        }
    }

    /// Adds a regular file or a symlink. Anything else, and a file that is gone, is left out.
    fn add_from_disk(&mut self, path: String, full_path: &Path, source: FileSource) {
        if self.is_out_of_time() {
            self.tree.gap = Some("there are too many changed files to read in time".into());
            return;
        }
        // This is our own temporary file, from `files::replace`.
        if path.ends_with(".ralph-gate-new") {
            return;
        }
        let Ok(metadata) = full_path.symlink_metadata() else { return };
        if !metadata.is_file() && !metadata.is_symlink() {
            return;
        }
        let size = metadata.len();
        let mut bytes = None;
        if metadata.is_symlink() {
            bytes = content::link_target(full_path);
        } else if size <= MAX_FILE_BYTES && size <= self.bytes_left {
            self.bytes_left -= size;
            bytes = content::read(full_path);
        }
        let id = match bytes {
            Some(bytes) => {
                let has_carriage_return = bytes.contains(&b'\r');
                self.hashed.push(Hashed {
                    path: path.clone(),
                    full_path: full_path.to_owned(),
                    has_carriage_return,
                });
                content::blob_id(&bytes)
            }
            None => content::id_from_metadata(&metadata),
        };
        let executable = metadata.is_file() && files::is_executable(&metadata);
        self.tree.files.push(File::new(path, id, executable, source));
    }

    fn is_out_of_time(&self) -> bool {
        self.started.elapsed() > self.time_limit
    }
}

/// Only the speed depends on this, so it is not worth asking git.
fn has_large_index(worktree: &Worktree) -> bool {
    let Ok(index) = worktree.git_dir.join("index").metadata() else { return false };
    index.len() >= LARGE_INDEX_BYTES
}

fn list_files(git: &Git, selection: &[&str]) -> Result<Vec<u8>> {
    let mut arguments = vec!["ls-files", "-z", "-v", "--exclude-standard"];
    arguments.extend(selection);
    git.bytes(&arguments, None, usize::MAX)
}

/// Unlike `ls-files --modified`, `diff-files` looks at the files on several threads.
fn list_modified_names(git: &Git) -> Result<Vec<u8>> {
    git.bytes(&["diff-files", "-z", "--name-only", "--relative", "--ignore-submodules"], None, usize::MAX)
}

fn path_from_root(prefix: &str, name: &[u8]) -> String {
    let name = String::from_utf8_lossy(name);
    if prefix.is_empty() { name.into_owned() } else { format!("{prefix}{name}") }
}

/// Every file of a nested repository counts as [`FileSource::Nested`], whatever its state there.
fn source_within(prefix: &str, source: FileSource) -> FileSource {
    if prefix.is_empty() { source } else { FileSource::Nested }
}
