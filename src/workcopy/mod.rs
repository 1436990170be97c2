//! A second copy of the project, in which its checks work and cannot reach the first.

mod copy;
mod environment;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use copy::Copier;
pub use environment::Environment;

use crate::project::Root;
use crate::sys::git::{self, Git};
use crate::sys::{self, Scratch, files};

const GIT_TIME_LIMIT: Duration = Duration::from_secs(120);

/// The files that differ from the project's, by their paths from the root. `None` is one that is not there.
pub type Overlay = BTreeMap<String, Option<Vec<u8>>>;

/// It is removed when it is dropped.
pub struct WorkCopy {
    pub root: Root,
    pub environment: Environment,
    original_root: PathBuf,
    overlay: Overlay,
    folder: Scratch,
}

impl WorkCopy {
    /// Copies the whole worktree around `root`, ignored files too. `flow` is asked now and then.
    pub fn of(root: &Root, flow: &dyn Fn() -> ControlFlow<()>) -> Result<Self> {
        let mut copy = Self::with_history(root)?;
        let top = root.top().context("this is no git repository")?;
        let sources = sources_in(top)?;
        Copier::new(top, &copy.folder.path, flow).copy_all(&sources)?;
        // Before the first commit there is nothing to read.
        let _ = copy.git().text(&["read-tree", "HEAD"]);
        copy.environment =
            Environment::new(top, &root.variables, &copy.folder.path, &copy.root.path, &sources);
        Ok(copy)
    }

    /// Has only the files of `commit`.
    pub fn of_commit(root: &Root, commit: &str) -> Result<Self> {
        let copy = Self::with_history(root)?;
        copy.git().text(&["checkout", "--quiet", "--detach", commit])?;
        fs_err::create_dir_all(&copy.root.path)?;
        Ok(copy)
    }

    /// A repository with no files that borrows the project's commits. Unlike a worktree, it leaves no trace there.
    fn with_history(root: &Root) -> Result<Self> {
        let top = root.top().context("this is no git repository")?;
        let folder = place_for(top)?;
        let mut git = Git::new(&folder.path, GIT_TIME_LIMIT);
        git.settings.push("protocol.file.allow=always".into());
        git.text(&[
            "clone",
            "--quiet",
            "--shared",
            "--no-checkout",
            "--template=",
            &top.to_string_lossy(),
            ".",
        ])?;
        let path = root.place_under(&folder.path);
        Ok(Self {
            root: Root::at(&path),
            environment: Environment::default(),
            original_root: root.path.clone(),
            overlay: Overlay::new(),
            folder,
        })
    }

    fn git(&self) -> Git {
        let mut git = Git::new(&self.folder.path, GIT_TIME_LIMIT);
        git.settings.push("core.hooksPath=/dev/null".into());
        git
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

/// The files that git does not ignore, by their paths from `top`.
fn sources_in(top: &Path) -> Result<Vec<PathBuf>> {
    let arguments = ["ls-files", "-z", "-co", "--exclude-standard"];
    let listing = Git::new(top, GIT_TIME_LIMIT).bytes(&arguments, None, usize::MAX)?;
    Ok(git::items(&listing).map(files::path_from).collect())
}

/// Copies `paths` from the top of one worktree to that of another, where they lead to that one.
pub fn copy_paths(from: &Path, to: &Path, paths: &[PathBuf]) -> Result<()> {
    let flow =
        || if sys::signals::interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let copied = Copier::new(from, to, &flow).copy_paths(paths);
    ensure!(!sys::signals::interrupted(), "interrupted");
    copied
}

/// As [`copy_paths`], for a few files that a Ctrl-C must not lose.
pub fn copy_paths_to_the_end(from: &Path, to: &Path, paths: &[PathBuf]) -> Result<()> {
    Copier::new(from, to, &|| ControlFlow::Continue(())).copy_paths(paths)
}

/// What commands in `copy` need so as not to reach the `original`.
pub fn variables_for(original: &Root, copy: &Root) -> Result<Vec<(OsString, OsString)>> {
    let (from, to) = original.top().zip(copy.top()).context("this is no git repository")?;
    Ok(Environment::new(from, &original.variables, to, &copy.path, &sources_in(to)?).variables)
}

/// Whether the command `line` has the path of `folder`, or of something in it.
pub fn names_folder(line: &str, folder: &Path) -> bool {
    environment::with_new_path(line, folder, Path::new("")) != line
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
