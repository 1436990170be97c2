//! Moving a finished plan and its notes out of the way of the next one.

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::repository::{date_of, slug};
use crate::gate::{Gate, NOTES, Snapshot};
use crate::plan::Mark;
use crate::project::Root;
use crate::project::config::Flags;
use crate::state::Outcome;
use crate::sys::files;
use crate::sys::git::Git;
use crate::text::{count, unused_name};

/// In the root. It has a folder for each plan.
pub const ARCHIVE: &str = "ralph-archive";

pub struct Archived {
    /// From the root.
    pub folder: String,
    /// Each is held here too, since the drafting agent may clean up what git does not track.
    files: Vec<Moved>,
    was_ignored: bool,
}

struct Moved {
    /// From the root.
    name: String,
    bytes: Vec<u8>,
    /// Where it led, if it was a link.
    link: Option<PathBuf>,
}

/// Archives the plan that a draft into `name` would replace. An unfinished one is an error.
pub fn archive(gate: &Gate, name: &str) -> Result<Archived> {
    let root = &gate.root;
    // PROMPT.md may point at the file that has the tasks.
    let named = if root.prompt_name().as_deref() == Some(name) {
        root.config()?.plan.and(Some(name))
    } else {
        Some(name)
    };
    let flags = Flags { plan: named.map(str::to_owned), ..Flags::default() };
    let snapshot = gate.status_with(&flags)?;
    let is_it = |own: &str| root.path.join(own) == root.path.join(name);
    let why = match why_unfinished(&snapshot) {
        None => failure_of_checks(gate, &flags)?,
        why => why,
    };
    let file = match (snapshot.plan_file, why) {
        (file, None) if file.documents().any(|(own, _)| is_it(own)) => file,
        (_, why) => bail!(
            "{name} exists, and an unfinished plan is never overwritten{}\nhint: draft into another file with `--plan FILE`",
            why.map(|why| format!(": {why}")).unwrap_or_default()
        ),
    };

    let mut names = vec![name.to_owned()];
    if !is_it(&file.name) {
        names.push(file.name.clone());
    }
    if root.path.join(NOTES).exists() {
        names.push(NOTES.into());
    }
    let first_task = file.plan.tasks.iter().find(|task| task.mark == Mark::Claimed);
    let git = Git::new(&root.path, Duration::from_secs(60));
    let mut archived = Archived {
        folder: unused_folder(root, first_task.map_or("", |task| &task.text)),
        files: Vec::new(),
        was_ignored: names.iter().any(|name| git.ignores(name)),
    };
    for name in names {
        let path = root.path.join(&name);
        archived.files.push(Moved { name, bytes: fs_err::read(&path)?, link: path.read_link().ok() });
    }
    archived.write(root)?;
    for file in &archived.files {
        fs_err::remove_file(root.path.join(&file.name))?;
    }
    Ok(archived)
}

/// Whether `file` is in the archive, or is gone because it is there now.
pub fn has_moved(root: &Root, file: &Path) -> bool {
    let archive = root.path.join(ARCHIVE);
    let Ok(name) = file.strip_prefix(&root.path) else { return false };
    let mut plans = archive.read_dir().into_iter().flatten().flatten();
    file.starts_with(&archive) || (!file.exists() && plans.any(|plan| plan.path().join(name).exists()))
}

fn why_unfinished(snapshot: &Snapshot) -> Option<String> {
    let Snapshot { state, work, .. } = snapshot;
    let counts = work.counts();
    let has_failures = state.has_begun() && state.check_results.iter().any(|check| !check.status.passed());
    if snapshot.is_driven {
        Some("a run is at work on it".into())
    } else if counts.total() == 0 {
        Some("it has no tasks to tell by".into())
    } else if counts.done() < counts.total() {
        Some(format!("{} of {} done", counts.done(), count(counts.total(), "task")))
    } else if state.pins.config.pinned.section.is_some() {
        Some("only one section of it is done".into())
    } else if has_failures || !work.doubts.is_empty() {
        Some("its loop has a failing check or a doubt; see `ralph-gate status`".into())
    } else {
        None
    }
}

/// A tick may never have been tested, and what passed once may fail now.
fn failure_of_checks(gate: &Gate, flags: &Flags) -> Result<Option<String>> {
    let verdict = gate.verify_with(flags)?.verdict;
    if verdict.outcome() == Outcome::Complete {
        return Ok(None);
    }
    let why = verdict.first_failure().unwrap_or_else(|| verdict.headline());
    Ok(Some(format!("{why}; see `ralph-gate verify`")))
}

fn unused_folder(root: &Root, title: &str) -> String {
    let stem = format!("{ARCHIVE}/{}{}", date_of(Timestamp::now()), slug(title));
    unused_name(&stem, |folder| root.path.join(folder).exists())
}

impl Archived {
    pub fn names(&self) -> Vec<&str> {
        self.files.iter().map(|file| file.name.as_str()).collect()
    }

    pub fn write(&self, root: &Root) -> Result<()> {
        let folder = root.path.join(&self.folder);
        fs_err::create_dir_all(&folder)?;
        if self.was_ignored {
            files::replace(&folder.join(".gitignore"), b"*\n")?;
        }
        for file in &self.files {
            let to = self.place_of(&file.name, root);
            fs_err::create_dir_all(to.with_file_name(""))?;
            files::replace(&to, &file.bytes)?;
        }
        Ok(())
    }

    /// For when no new plan has come. What the agent has written in their place is of no use.
    pub fn move_back(&self, root: &Root) -> Result<()> {
        for Moved { name, bytes, link } in &self.files {
            let path = root.path.join(name);
            fs_err::create_dir_all(path.with_file_name(""))?;
            let _ = std::fs::remove_file(&path);
            match link {
                Some(target) => files::make_link(target, &path)?,
                None => files::replace(&path, bytes)?,
            }
        }
        let _ = std::fs::remove_dir_all(root.path.join(&self.folder));
        // This fails unless the folder is empty.
        let _ = std::fs::remove_dir(root.path.join(ARCHIVE));
        Ok(())
    }

    fn place_of(&self, name: &str, root: &Root) -> PathBuf {
        let parts = Path::new(name).components().filter(|part| matches!(part, Component::Normal(_)));
        root.path.join(&self.folder).join(parts.collect::<PathBuf>())
    }
}
