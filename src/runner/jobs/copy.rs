//! A job's worktree. It is used for one task after another.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use jiff::Timestamp;

use crate::evidence::NOTES;
use crate::gate::Gate;
use crate::project::Root;
use crate::runner::Assignment;
use crate::runner::repository::{Repository, SavedWork};
use crate::runner::setup::Setup;
use crate::runner::worktree::keep;
use crate::store::{JobCopy, UnsavedWork};
use crate::sys::git::Worktree;
use crate::text::Digest;
use crate::verdict::CheckResult;
use crate::workcopy;

/// A file's time comes from a coarser clock than ours.
const CLOCK_TICK: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct Copy {
    pub record: JobCopy,
    pub root: Root,
    pub repository: Repository,
    pub setup: Setup,
    /// How many of the crew's shared files it has.
    pub shared: usize,
    pub last_task: Option<Digest>,
}

/// What an agent has left.
pub struct Left {
    pub written: Written,
    pub saved: Result<SavedWork>,
}

/// Its versions of the plan and the notes.
pub struct Written {
    pub plan: Vec<u8>,
    pub notes: Vec<u8>,
}

impl Copy {
    /// Fills the empty worktree at the record's place with the run's files. `uncommitted` are those outside git.
    pub fn fill(run: &Gate, record: JobCopy, uncommitted: &[PathBuf], setup: Setup) -> Result<Self> {
        let top = &record.top;
        let repository = Repository::open(&run.at(Root::at(top)))?;
        repository.fill()?;
        workcopy::copy_paths(top_of(run)?, top, uncommitted)?;
        fs_err::create_dir_all(run.root.place_under(top))?;
        let mut root = Root::at(&run.root.place_under(top));
        root.variables = workcopy::variables_for(&run.root, &root)?;
        Ok(Self { record, root, repository, setup, shared: 0, last_task: None })
    }

    pub fn gate(&self, run: &Gate, assignment: &Assignment) -> Gate {
        run.at(assignment.given_to(&self.root))
    }

    /// Returns the failure of `setup`, if it had to run and has failed.
    pub fn keep_up_setup(&mut self, run: &Gate, assignment: &Assignment) -> Result<Option<CheckResult>> {
        let gate = self.gate(run, assignment);
        self.setup.keep_up(&gate, &mut self.repository, &format!("-job-{}", assignment.job))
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

    /// Takes what an agent has left. A plan or notes that cannot be read have nothing to take over.
    pub fn collect(&mut self, work: &UnsavedWork, plan: &str, run_top: &Path) -> Left {
        let read = |name: &str| self.root.read_plan(name).ok().flatten().unwrap_or_default();
        let written = Written { plan: read(plan), notes: read(NOTES) };
        Left { written, saved: save(&mut self.record, &mut self.repository, work, run_top) }
    }
}

pub fn top_of(gate: &Gate) -> Result<&Path> {
    gate.root.top().context("this is no git repository")
}

/// Puts an agent's `work` on its task's branch, and notes the files that it wrote which git does not hold.
fn save(
    record: &mut JobCopy,
    repository: &mut Repository,
    work: &UnsavedWork,
    run_top: &Path,
) -> Result<SavedWork> {
    let saved = repository.save_work(work)?;
    let mut differing = Vec::new();
    for path in repository.uncommitted()? {
        keep::find_own(&record.top, run_top, &path, &mut differing)?;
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
                save(&mut record, &mut repository, &work, top_of(run)?)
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
