//! The content of every file under the root that git does not ignore.
//!
//! A file is known by its git blob id, taken from the index while the file is clean.
//! So a scan reads only dirty files, and a commit by itself changes nothing.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use sha1::{Digest as _, Sha1};

use crate::config::Globs;
use crate::project::Root;
use crate::sys::files::{self, MIB};
use crate::sys::git::{Git, Worktree};
use crate::text::Digest;

/// A larger file is known by its size and its change time.
const LARGEST_READ: u64 = 8 * MIB;
const READ_BUDGET: u64 = 128 * MIB;
/// About 5,000 files. Above it, three git processes share the work.
const LARGE_INDEX: u64 = MIB / 2;
const MOST_WALKED: usize = 30_000;
/// What git would be told to ignore, if there were git.
const CACHES: [&str; 10] = [
    ".git",
    ".ralph-gate",
    "node_modules",
    "target",
    "__pycache__",
    ".venv",
    ".pytest_cache",
    ".mypy_cache",
    ".gradle",
    ".cache",
];

pub type BlobId = [u8; 20];

#[derive(Clone, Debug)]
pub struct File {
    pub path: String,
    pub id: BlobId,
    executable: bool,
    pub source: Source,
    /// Worked out during the scan, while git is still busy.
    pub may_hold_tests: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// Clean, so the repository has this content.
    Index,
    Dirty,
    Untracked,
    /// In a submodule or another repository below the root.
    Nested,
}

impl File {
    fn new(path: String, id: BlobId, executable: bool, source: Source) -> Self {
        let may_hold_tests = source != Source::Nested && super::markers::language(&path).is_some();
        Self { path, id, executable, source, may_hold_tests }
    }

    pub fn digest(&self) -> Digest {
        Digest::of([&self.id[..], &[self.executable.into()]].concat())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// Sorted by path.
    pub files: Vec<File>,
    /// Why the scan may have missed a change.
    pub gap: Option<String>,
    /// Why git was not used, although there is a repository.
    pub fallback: Option<String>,
}

impl Tree {
    pub fn scan(root: &Root, limit: Duration) -> Self {
        let mut scan = Scan::new(&root.path, limit);
        if root.worktree.is_some()
            && let Err(error) = scan.repository("")
        {
            scan.tree.files.clear();
            scan.tree.fallback = Some(format!("{error:#}").replace('\n', "; "));
        }
        // Git lists nothing in a folder that its repository ignores.
        if scan.tree.files.is_empty() {
            scan.walk("", true, &|_| true);
        }
        scan.finish()
    }

    pub fn get(&self, path: &str) -> Option<&File> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|at| &self.files[at])
    }

    pub fn digest(&self, counts: impl Fn(&File) -> bool) -> Digest {
        digest_of(self.files.iter().filter(|file| counts(file)))
    }

    /// The files that `globs` match. A pattern that matches nothing here may mean files
    /// that git ignores; with `ignored_too` every pattern may.
    pub fn matching(&self, root: &Root, globs: &Globs, ignored_too: bool) -> Self {
        let mut scan = Scan::new(&root.path, Duration::from_secs(10));
        for (folder, matcher) in globs.matchers() {
            let before = scan.tree.files.len();
            let inside = self.files.iter().filter(|file| file.path.starts_with(&folder));
            scan.tree.files.extend(inside.filter(|file| matcher.is_match(&file.path)).cloned());
            if ignored_too || scan.tree.files.len() == before {
                scan.walk(&folder, false, &|path| matcher.is_match(path));
            }
        }
        scan.finish()
    }

    /// The files of `after` that are new or changed since `self`.
    pub fn written_in<'a>(&self, after: &'a Self) -> impl Iterator<Item = &'a File> {
        let mut before = self.files.iter().peekable();
        after.files.iter().filter(move |file| {
            while before.next_if(|old| old.path < file.path).is_some() {}
            before.peek().is_none_or(|old| old.path != file.path || old.id != file.id)
        })
    }

    /// Whether `file` is still as a check wrote it.
    pub fn is_noise(file: &File, noise: &BTreeMap<String, Digest>) -> bool {
        noise.get(&file.path).is_some_and(|written| *written == file.digest())
    }
}

fn digest_of<'a>(files: impl Iterator<Item = &'a File>) -> Digest {
    let mut bytes = Vec::with_capacity(64 * files.size_hint().1.unwrap_or(0));
    for file in files {
        bytes.extend_from_slice(file.path.as_bytes());
        bytes.push(file.executable.into());
        bytes.extend_from_slice(&file.id);
    }
    Digest::of(bytes)
}

struct Scan<'a> {
    root: &'a Path,
    started: Instant,
    limit: Duration,
    budget: u64,
    tree: Tree,
}

impl<'a> Scan<'a> {
    fn new(root: &'a Path, limit: Duration) -> Self {
        Self { root, started: Instant::now(), limit, budget: READ_BUDGET, tree: Tree::default() }
    }

    fn finish(mut self) -> Tree {
        self.tree.files.sort_by(|a, b| a.path.cmp(&b.path));
        self.tree.files.dedup_by(|a, b| a.path == b.path);
        self.tree
    }

    /// Adds the files of the repository in `prefix`, which is empty or ends in a slash.
    fn repository(&mut self, prefix: &str) -> Result<()> {
        let folder = self.root.join(prefix);
        let git = Git::new(&folder, self.limit);
        let ask = |line: &str| git.bytes(&line.split(' ').collect::<Vec<_>>(), None, usize::MAX);
        let list = |which: &str| ask(&format!("ls-files -z -v --exclude-standard {which}"));
        let index = Worktree::around(&folder).and_then(|found| found.git_dir.join("index").metadata().ok());
        if index.is_none_or(|index| index.len() < LARGE_INDEX) {
            self.records(prefix, &list("--stage --modified --others")?);
            return Ok(());
        }
        // `diff-files` looks at the files on several threads, and meanwhile we read the index.
        std::thread::scope(|scope| {
            let modified = scope.spawn(|| ask("diff-files -z --name-only --relative --ignore-submodules"));
            let others = scope.spawn(|| list("--others"));
            self.records(prefix, &list("--stage")?);
            let [others, modified] =
                [others, modified].map(|asked| asked.join().expect("asking git does not panic"));
            let modified = modified?;
            let names: Vec<_> = modified.split(|&byte| byte == 0).filter(|name| !name.is_empty()).collect();
            let is_modified = |file: &File| {
                file.path
                    .strip_prefix(prefix)
                    .is_some_and(|name| names.binary_search(&name.as_bytes()).is_ok())
            };
            self.tree.files.retain(|file| !is_modified(file));
            names.iter().for_each(|name| self.on_disk(prefix, name, Source::Dirty));
            self.records(prefix, &others?);
            Ok(())
        })
    }

    fn records(&mut self, prefix: &str, listing: &[u8]) {
        listing.split(|&byte| byte == 0).for_each(|record| _ = self.record(prefix, record));
    }

    fn on_disk(&mut self, prefix: &str, name: &[u8], source: Source) {
        let (path, on_disk) = (
            [prefix, &String::from_utf8_lossy(name)].concat(),
            self.root.join(prefix).join(files::path_from(name)),
        );
        self.add(path, &on_disk, if prefix.is_empty() { source } else { Source::Nested });
    }

    /// Reads `? path`, or `TAG mode id stage<tab>path`.
    fn record(&mut self, prefix: &str, record: &[u8]) -> Option<()> {
        let (tag, rest) = (*record.first()?, record.get(2..)?);
        let (facts, name) = if tag == b'?' {
            (&rest[..0], rest)
        } else {
            rest.split_at(rest.iter().position(|&byte| byte == b'\t')? + 1)
        };
        let path = str::from_utf8(name).map_or_else(|_| String::from_utf8_lossy(name), Into::into);
        let path = if prefix.is_empty() { path.into_owned() } else { [prefix, &path].concat() };

        if facts.starts_with(b"160000") || path.ends_with('/') {
            let folder = format!("{}/", path.trim_end_matches('/'));
            // Claude Code keeps other sessions' worktrees inside the project.
            let is_own =
                !folder.contains(".claude/worktrees/") && self.root.join(&folder).join(".git").exists();
            if is_own && tag != b'C' && self.repository(&folder).is_err() {
                self.walk(&folder, true, &|_| true);
            }
        } else if tag == b'H' {
            let digit = |hex: u8| (hex & 15) + 9 * (hex >> 6);
            let mut id = BlobId::default();
            for (byte, &[high, low]) in id.iter_mut().zip(facts.get(7..47)?.as_chunks().0) {
                *byte = digit(high) << 4 | digit(low);
            }
            let source = if prefix.is_empty() { Source::Index } else { Source::Nested };
            self.tree.files.push(File::new(path, id, facts.starts_with(b"100755"), source));
        } else {
            // Modified, untracked, unmerged, or flagged so that git does not look.
            self.tree.files.pop_if(|listed| listed.path == path);
            self.on_disk(prefix, name, if tag == b'?' { Source::Untracked } else { Source::Dirty });
        }
        Some(())
    }

    fn walk(&mut self, folder: &str, obey_ignores: bool, wanted: &dyn Fn(&str) -> bool) {
        let mut walk = ignore::WalkBuilder::new(self.root.join(folder));
        walk.standard_filters(false).git_ignore(obey_ignores).require_git(false).sort_by_file_name(Ord::cmp);
        walk.filter_entry(|entry| !CACHES.iter().any(|cache| entry.file_name() == *cache));
        for (seen, entry) in walk.build().flatten().enumerate() {
            if seen >= MOST_WALKED || self.started.elapsed() > self.limit {
                self.tree.gap = Some("the folder has too many files to watch without git".into());
                return;
            }
            let path = entry.path().strip_prefix(self.root).unwrap_or(entry.path());
            let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            if wanted(&path) {
                self.add(path, entry.path(), Source::Untracked);
            }
        }
    }

    fn add(&mut self, path: String, on_disk: &Path, source: Source) {
        if self.started.elapsed() > self.limit {
            self.tree.gap = Some("there are too many changed files to read in time".into());
            return;
        }
        let Some(meta) = on_disk.symlink_metadata().ok().filter(|meta| meta.is_file() || meta.is_symlink())
        else {
            return;
        };
        if path.ends_with(".ralph-gate-new") {
            return;
        }
        let affordable = meta.len() <= LARGEST_READ.min(self.budget);
        self.budget -= if affordable { meta.len() } else { 0 };
        let content = if meta.is_symlink() {
            on_disk.read_link().ok().map(|target| target.into_os_string().into_encoded_bytes())
        } else {
            affordable.then(|| read(on_disk)).flatten()
        };
        let id = blob_id(&content.unwrap_or_else(|| stand_in(&meta)));
        self.tree.files.push(File::new(path, id, meta.is_file() && files::is_executable(&meta), source));
    }
}

/// A file's content, unless it is too large to be source code.
pub fn read(path: &Path) -> Option<Vec<u8>> {
    files::read(path, LARGEST_READ, "file").ok().flatten()
}

/// A digest of all of a file, however large.
pub fn content_digest(path: &Path) -> Option<Digest> {
    let (file, size) = files::open(path).ok()?;
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(file.take(size)).ok()?;
    Some(Digest::of(hasher.finalize().as_bytes()))
}

fn stand_in(meta: &Metadata) -> Vec<u8> {
    format!("{} {:?}", meta.len(), files::change_time(meta)).into_bytes()
}

fn blob_id(content: &[u8]) -> BlobId {
    Sha1::new().chain_update(format!("blob {}\0", content.len())).chain_update(content).finalize().into()
}
