//! A job's worktree. It is used for one task after another.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::outside;
use super::record::{JobRecord, UnsavedWork};
use crate::checks::CheckResult;
use crate::gate::{Gate, NOTES};
use crate::plan::merged_diary;
use crate::project::{Root, workcopy};
use crate::run::assignment::Assignment;
use crate::run::repository::{Repository, SavedWork};
use crate::run::setup::Setup;
use crate::sys::Worktree;

#[derive(Clone)]
pub struct JobCopy {
    pub record: JobRecord,
    pub root: Root,
    pub repository: Repository,
    pub setup: Setup,
    /// How many of the pool's shared files it has.
    pub shared: usize,
}

/// What an agent has left.
pub struct JobOutput {
    pub written: PlanAndNotes,
    pub saved: Result<SavedWork>,
}

/// Its versions of the plan and the notes.
pub struct PlanAndNotes {
    pub plan: Vec<u8>,
    pub notes: Vec<u8>,
}

/// A task's work on the branch's tip.
pub enum Merged {
    /// As this commit.
    Staged(String),
    /// In these files.
    Conflict(Vec<String>),
}

impl JobCopy {
    /// Makes it at the record's place, with the run's last `commit` and its files `outside_git`.
    pub fn make(
        checkout: &Path,
        run: &Gate,
        record: JobRecord,
        commit: &str,
        outside_git: &[PathBuf],
        setup: Setup,
    ) -> Result<Self> {
        let top = &record.top;
        workcopy::make_folder_like(checkout, top)?;
        workcopy::history::borrow(checkout, top)?;
        let repository = Repository::open(&run.at(Root::at(top)))?;
        repository.fill_from(commit)?;
        workcopy::bring_along(run.root.git_top()?, top, outside_git)?;
        fs_err::create_dir_all(run.root.place_under(top))?;
        let mut root = Root::at(&run.root.place_under(top));
        root.variables = workcopy::variables_for(&run.root, &root)?;
        Ok(Self { record, root, repository, setup, shared: 0 })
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
        news.retain(|path| !outside::overlaps(&self.record, path));
        workcopy::copy_paths(run.root.git_top()?, &self.record.top, &news)?;
        self.shared = shared.len();
        Ok(())
    }

    /// Puts the `saved` work on `tip`, with the run's notes, and `plan` in the file called `name`.
    pub fn merge(
        &mut self,
        run: &Gate,
        shared: &[PathBuf],
        tip: &str,
        saved: &SavedWork,
        name: &str,
        plan: &[u8],
    ) -> Result<Merged> {
        self.catch_up(run, shared)?;
        self.repository.put_on(tip)?;
        if let Some(work) = &saved.commit {
            let conflicts = self.repository.add_work(work)?;
            if !conflicts.is_empty() {
                return Ok(Merged::Conflict(conflicts));
            }
        }
        let staged = self.repository.commit_staged(tip)?;
        write_plan(&self.root, name, plan, &run.root.read_plan(NOTES)?.unwrap_or_default())?;
        Ok(Merged::Staged(staged))
    }

    /// Takes what an agent has left. A plan or notes that cannot be read have nothing to take over.
    pub fn collect(&mut self, work: &UnsavedWork, plan: &str, run_top: &Path) -> JobOutput {
        let read = |name: &str| self.root.read_plan(name).ok().flatten().unwrap_or_default();
        let written = PlanAndNotes { plan: read(plan), notes: read(NOTES) };
        JobOutput { written, saved: save(&mut self.record, &mut self.repository, work, run_top) }
    }
}

/// Puts an agent's `work` on its task's branch, and notes the files that it wrote which git does not hold.
fn save(
    record: &mut JobRecord,
    repository: &mut Repository,
    work: &UnsavedWork,
    run_top: &Path,
) -> Result<SavedWork> {
    let saved = repository.save_work(work, &record.branch)?;
    for path in repository.uncommitted()? {
        record.own_files.extend(outside::find_own(&record.top, run_top, &path, work.started));
    }
    record.work = None;
    Ok(saved)
}

/// Saves what is in the jobs' worktrees, also those of a run that was killed, and removes them.
/// Returns a note for each that has to stay.
pub fn remove_copies(run: &Gate) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for mut record in JobRecord::all_in(&run.store) {
        if let Some(work) = record.work.clone()
            && Worktree::at(&record.top).is_some()
        {
            // If this fails, the record still says that the work is unsaved.
            let _ = rescue(&mut record, &work, run);
        }
        notes.extend(remove_copy(record, run)?);
    }
    Ok(notes)
}

/// One that has unsaved work is left to the person, who is told by the note that is returned.
pub fn remove_copy(mut record: JobRecord, run: &Gate) -> Result<Option<String>> {
    let top = record.top.clone();
    if record.work.is_some() && top.exists() {
        record.forget(&run.store)?;
        return Ok(Some(format!("git could not save a job's work, so its files stay in {}", top.display())));
    }
    if top.exists() {
        // From here on its record says that it holds nothing of value.
        outside::put_away(&mut record, run)?;
        fs_err::remove_dir_all(&top)?;
    }
    Repository::open(run)?.forget_worktree(&top);
    record.forget(&run.store)?;
    Ok(None)
}

/// Saves the notes and the `work` of an agent whose run was killed.
fn rescue(record: &mut JobRecord, work: &UnsavedWork, run: &Gate) -> Result<()> {
    let root = Root::at(&run.root.place_under(&record.top));
    if let Ok(Some(returned)) = root.read_plan(NOTES) {
        let real = run.root.read_plan(NOTES)?.unwrap_or_default();
        let given = real.get(..work.notes_bytes).unwrap_or(&real);
        workcopy::write_inside(&run.root, NOTES, &merged_diary(&real, given, &returned))?;
    }
    save(record, &mut Repository::open(&run.at(root))?, work, run.root.git_top()?).map(drop)
}

/// Writes the notes, and then the plan, where they differ.
pub fn write_plan(root: &Root, name: &str, plan: &[u8], notes: &[u8]) -> Result<()> {
    for (name, bytes) in [(NOTES, notes), (name, plan)] {
        if root.read_plan(name).ok().flatten().unwrap_or_default() != bytes {
            workcopy::write_inside(root, name, bytes)?;
        }
    }
    Ok(())
}
