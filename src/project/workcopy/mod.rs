//! A second copy of the project, in which its checks work and cannot reach the first.

mod cmake;
mod copy;
mod environment;
pub mod history;
mod ignored;
mod paths;
mod relocation;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::root::Root;
use crate::sys::git::{self, Git};
use crate::sys::{self, Scratch, files};
use crate::text::pattern;
use copy::Listing;
use relocation::Relocation;

pub use copy::copy_paths;
pub use copy::copy_unchanged;
pub use environment::keeping_redirection;
pub use ignored::included;
pub use paths::{bring_along, is_as_copied, links_leading_out, make_folder_like, write_inside};

const GIT_TIME_LIMIT: Duration = Duration::from_secs(120);

/// The files that differ from the project's, by their paths from the root. `None` is one that is not there.
pub type Overlay = BTreeMap<String, Option<Vec<u8>>>;

/// It is removed when it is dropped.
pub struct WorkCopy {
    pub root: Root,
    relocation: Relocation,
    original_root: PathBuf,
    overlay: Overlay,
    folder: Scratch,
}

impl WorkCopy {
    /// Copies the whole worktree around `root`, ignored files too. `flow` is asked now and then.
    pub fn of(root: &Root, flow: &dyn Fn() -> ControlFlow<()>) -> Result<Self> {
        let top = root.top().context("this is no git repository\nhint: `git init` and commit")?;
        let sources = sources_in(top)?;
        let listing = all_to_copy(top, &sources)?;
        Self::with_history(root, history::borrow_for_files)?.filled(root, &listing, &sources, flow)
    }

    /// The same as a new copy of `root`, but ignored files, which are the bulk, are copied only if they differ.
    pub fn refreshed(mut self, root: &Root, flow: &dyn Fn() -> ControlFlow<()>) -> Result<Self> {
        ensure!(root.path == self.original_root, "it is a copy of another project");
        let top = root.git_top()?;
        let sources = sources_in(top)?;
        let mut listing = all_to_copy(top, &sources)?;

        let own_top = &self.folder.path;
        listing.compare_with_copy(own_top, &sources.iter().map(PathBuf::as_path).collect())?;
        self.overlay.clear();
        history::borrow_for_files(top, own_top)?;
        self.filled(root, &listing, &sources, flow)
    }

    fn filled(
        mut self,
        root: &Root,
        listing: &Listing,
        sources: &[PathBuf],
        flow: &dyn Fn() -> ControlFlow<()>,
    ) -> Result<Self> {
        paths::fill(listing, &self.relocation, &sources.iter().map(PathBuf::as_path).collect(), flow)?;
        self.root.variables = environment::variables(root, &self.root, sources)?;
        Ok(self)
    }

    /// Has only the files of `commit`.
    pub fn of_commit(root: &Root, commit: &str) -> Result<Self> {
        let copy = Self::with_history(root, history::borrow)?;
        git_in(&copy.folder.path).text(&["checkout", "--quiet", "--detach", commit])?;
        fs_err::create_dir_all(&copy.root.path)?;
        Ok(copy)
    }

    /// A repository with no files.
    fn with_history(root: &Root, borrow: fn(&Path, &Path) -> Result<()>) -> Result<Self> {
        let top = root.git_top()?;
        let folder = place_for(top)?;
        borrow(top, &folder.path)?;
        Ok(Self {
            root: Root::at(&root.place_under(&folder.path)),
            relocation: Relocation::new(top, &folder.path),
            original_root: root.path.clone(),
            overlay: Overlay::new(),
            folder,
        })
    }

    /// A check's `line` as it has to be in the copy.
    pub fn command(&self, line: &str) -> Result<String> {
        let moved = self.relocation.of_text(line);
        let own_target = pattern!(r#"(?:CARGO_TARGET_DIR=|--target-dir[ =])["']?(?:[/~$]|\.\.)"#);
        ensure!(
            !own_target.is_match(line.as_bytes()) || moved.is_some(),
            "the check builds in a folder outside the project\nhint: set CARGO_TARGET_DIR in the environment, and not in the check"
        );
        let line = moved.as_deref().unwrap_or(line);
        ensure!(
            !cmake::builds_outside(line, &self.root.path, &self.folder.path),
            "the check builds in a folder outside the project\nhint: have CMake build inside it, as with `cmake -B build`"
        );
        Ok(keeping_redirection(line, &self.root))
    }

    /// Makes the copy differ from the project by `overlay`, and by nothing else.
    pub fn show(&mut self, overlay: Overlay) -> Result<()> {
        let mut changes = overlay.clone();
        changes.retain(|name, content| self.overlay.get(name) != Some(content));
        for name in self.overlay.keys().filter(|name| !overlay.contains_key(*name)) {
            changes.insert(name.clone(), fs::read(self.original_root.join(name)).ok());
        }
        // Removals go first, since a file may take the place of a folder.
        let (writes, removals): (Vec<_>, Vec<_>) = changes.iter().partition(|(_, content)| content.is_some());
        for (name, content) in removals.into_iter().chain(writes) {
            self.write(name, content.as_deref())?;
        }
        self.overlay = overlay;
        Ok(())
    }

    fn write(&self, name: &str, content: Option<&[u8]>) -> Result<()> {
        let path = self.root.path.join(name);
        let nearest = path.ancestors().skip(1).find_map(|folder| files::real_path(folder).ok());
        ensure!(
            nearest.is_some_and(|folder| folder.starts_with(&self.folder.path)),
            "{name} lies behind a link"
        );
        if path.is_symlink() {
            return Ok(());
        }
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        let Some(content) = content else { return Ok(()) };
        fs_err::create_dir_all(path.with_file_name(""))?;
        fs_err::write(&path, content)?;
        let was_executable =
            self.original_root.join(name).metadata().is_ok_and(|metadata| files::is_executable(&metadata));
        if was_executable || content.starts_with(b"#!") {
            files::make_executable(&path)?;
        }
        Ok(())
    }
}

fn all_to_copy(top: &Path, sources: &[PathBuf]) -> Result<Listing> {
    let mut listing = Listing::of(top, &[PathBuf::new()]);
    // People write that file for other tools too, and then it may lack what the checks need.
    if listing.ensure_small_enough().is_err()
        && let Some(included) = included(top, &ignored::all(top)?)?
    {
        listing = Listing::of(top, &[sources, &included].concat());
    }
    listing.ensure_small_enough()?;
    Ok(listing)
}

fn git_in(top: &Path) -> Git {
    let mut git = Git::new(top, GIT_TIME_LIMIT);
    git.settings.push("core.hooksPath=/dev/null".into());
    git
}

/// What a command with `-z` lists.
fn paths_of(top: &Path, arguments: &[&str]) -> Result<Vec<PathBuf>> {
    let listing = git_in(top).bytes(arguments, None, usize::MAX)?;
    Ok(git::items(&listing).map(|path| files::path_from(path).components().collect()).collect())
}

/// The files that git does not ignore, by their paths from `top`.
fn sources_in(top: &Path) -> Result<Vec<PathBuf>> {
    let mut sources = paths_of(top, &["ls-files", "-z", "-co", "--exclude-standard"])?;
    sources.retain(|path| !cmake::is_generated(top, path));
    Ok(sources)
}

/// What commands in `copy` need so as not to reach the `original`.
pub fn variables_for(original: &Root, copy: &Root) -> Result<Vec<(OsString, OsString)>> {
    environment::variables(original, copy, &sources_in(copy.git_top()?)?)
}

/// Whether the command `line` has the path of `folder`, or of something in it.
pub fn names_folder(line: &str, folder: &Path) -> bool {
    Relocation::new(folder, folder).of_text(line).is_some()
}

/// The folder for a lasting copy of the project at `top`.
pub fn folder_beside(top: &Path) -> Result<PathBuf> {
    Ok(place_for(top)?.path.with_file_name("").components().collect())
}

/// Beside the project, where `../sibling` still works and no runner takes the copy for a part of it.
fn place_for(top: &Path) -> Result<Scratch> {
    let name = top.file_name().unwrap_or_default().to_string_lossy();
    if let Some(Ok(folder)) = top.parent().map(|parent| Scratch::new(parent, &name)) {
        return Ok(folder);
    }
    let home = || std::env::home_dir().map(|home| home.join(".cache"));
    let cache = sys::variable("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(home)
        .context("there is no place for a copy")?;
    fs_err::create_dir_all(cache.join("ralph-gate"))?;
    Ok(Scratch::new(&files::real_path(&cache.join("ralph-gate"))?, &name)?)
}
