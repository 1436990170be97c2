//! A job's worktree. It is used for one task after another.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use jiff::Timestamp;

use crate::gate::Gate;
use crate::project::Root;
use crate::runner::Assignment;
use crate::runner::repository::{Repository, SavedWork};
use crate::runner::setup::Setup;
use crate::runner::worktree::keep;
use crate::store::{JobCopy, UnsavedWork};
use crate::sys::git::Worktree;
use crate::text::Digest;
use crate::workcopy;

/// A file's time comes from a coarser clock than ours.
const CLOCK_TICK: Duration = Duration::from_millis(10);

pub struct Copy {
    pub record: JobCopy,
    pub root: Root,
    pub repository: Repository,
    pub setup: Setup,
    /// How many of the crew's shared files it has.
    pub shared: usize,
    pub last_task: Option<Digest>,
}

impl Copy {
    /// Makes a worktree at the record's place with the files of the run's.
    pub fn make(run: &Gate, of_run: &Repository, record: JobCopy, setup: Setup) -> Result<Self> {
        let top = &record.top;
        of_run.add_worktree(top, None)?;
        let mut outside_git = of_run.outside_git()?;
        outside_git.extend(of_run.untracked()?);
        workcopy::copy_paths(top_of(run)?, top, &outside_git)?;
        fs_err::create_dir_all(run.root.place_under(top))?;
        let mut root = Root::at(&run.root.place_under(top));
        root.variables = workcopy::variables_for(&run.root, &root)?;
        let mut repository = Repository::open(&run.at(root.clone()))?;
        repository.take_list_from(of_run);
        Ok(Self { record, root, repository, setup, shared: 0, last_task: None })
    }

    pub fn gate(&self, run: &Gate, assignment: &Assignment) -> Gate {
        run.at(assignment.given_to(&self.root))
    }

    /// Gets the files outside git that have landed since it last looked.
    /// This comes before git writes a source file, so that a build tool takes that for the newer one.
    pub fn catch_up(&mut self, run: &Gate, shared: &[PathBuf]) -> Result<()> {
        let mut news = shared[self.shared..].to_vec();
        news.retain(|path| !self.record.own_files.contains(path));
        workcopy::copy_paths_to_the_end(top_of(run)?, &self.record.top, &news)?;
        self.shared = shared.len();
        Ok(())
    }
}

pub fn top_of(gate: &Gate) -> Result<&Path> {
    gate.root.top().context("this is no git repository")
}

/// Puts an agent's `work` on its task's branch, and notes the files that it wrote which git does not hold.
pub fn save(
    record: &mut JobCopy,
    repository: &mut Repository,
    work: &UnsavedWork,
    run: &Gate,
) -> Result<SavedWork> {
    let saved = repository.save_work(work)?;
    let mut differing = Vec::new();
    for path in repository.outside_git()?.into_iter().chain(repository.untracked()?) {
        keep::find_own(&record.top, top_of(run)?, &path, &mut differing)?;
    }
    let since = work.started.duration_since(Timestamp::UNIX_EPOCH).unsigned_abs().saturating_sub(CLOCK_TICK);
    let is_new = |path: &PathBuf| {
        let written = record.top.join(path).symlink_metadata().and_then(|metadata| metadata.modified());
        written.is_ok_and(|written| written >= SystemTime::UNIX_EPOCH + since)
    };
    differing.retain(is_new);
    record.own_files.extend(differing);
    record.work = None;
    Ok(saved)
}

/// Copies the files outside git that agents have written in a job's worktree to the run's, and returns them.
pub fn pass_on(record: &mut JobCopy, run: &Gate, of_run: &mut Repository) -> Result<Vec<PathBuf>> {
    let paths: Vec<_> = std::mem::take(&mut record.own_files).into_iter().collect();
    of_run.leave_out(&paths)?;
    workcopy::copy_paths_to_the_end(&record.top, top_of(run)?, &paths)?;
    Ok(paths)
}

/// Saves what is in the jobs' worktrees, also those of a run that was killed, and removes them.
pub fn remove_copies(run: &Gate) -> Result<()> {
    let mut records = run.store.job_copies();
    if records.is_empty() {
        return Ok(());
    }
    let mut of_run = Repository::open(run)?;
    while let Some(mut record) = records.pop() {
        let top = record.top.clone();
        if Worktree::at(&top).is_some() {
            if let Some(work) = record.work.clone() {
                let mut repository = Repository::open(&run.at(Root::at(&top)))?;
                save(&mut record, &mut repository, &work, run)
                    .with_context(|| format!("cannot save the work in {}", top.display()))?;
            }
            pass_on(&mut record, run, &mut of_run)?;
        }
        // From here on it holds nothing of value, so half of it is not taken for work.
        run.store.save_job_copies(&records.iter().chain([&record]).collect::<Vec<_>>())?;
        if top.exists() {
            fs_err::remove_dir_all(&top)?;
        }
        of_run.forget_worktree(&top);
        run.store.save_job_copies(&records.iter().collect::<Vec<_>>())?;
    }
    Ok(())
}
