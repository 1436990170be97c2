//! The task of an agent that works alone. When the loop moves on from it, work that
//! has broken something goes to the task's branch, and comes back with the task.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::checkpoint::checkpoint;
use super::repository::{EarlierWork, Repository, TaskBranches};
use super::runner::Runner;
use crate::checks::{CheckResult, CheckScore};
use crate::gate::{NOTES, Work};
use crate::pins::{PlanPins, TaskPin, TaskView};
use crate::plan::is_diary;
use crate::project::config;
use crate::state::Store;
use crate::text::{Digest, one_line, some_of};

const FILE: &str = "own-task.json";

/// How things stood when the task was taken up, or when a task was last done. What came before that stays.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct TaskStart {
    id: Digest,
    /// As it is pinned. The id changes if the task is moved under another heading.
    text: String,
    branch: String,
    done: usize,
    commit: String,
    /// By name.
    checks: BTreeMap<String, CheckScore>,
    /// The checkpoint of its latest try. `None` from an agent's start until its work is committed.
    latest: Option<String>,
    /// What the person has changed between its tries.
    persons_files: BTreeSet<String>,
    has_earlier_work: bool,
}

impl TaskStart {
    /// Of the task at `index`, with the branch at `commit`.
    fn now(runner: &Runner, work: &Work, index: usize, commit: String) -> Self {
        let pins = &runner.state.pins.plan;
        let id = pins.ids()[index];
        let TaskPin { text, work_branch, .. } = pins.tasks[index].clone();
        let new_branch = || TaskBranches::of(runner.state.began).name(&work.tasks[index].text, id);
        Self {
            id,
            text,
            branch: work_branch.unwrap_or_else(new_branch),
            done: work.counts().done(),
            commit,
            checks: project_checks(runner, work)
                .iter()
                .map(|check| (check.name.clone(), check.score()))
                .collect(),
            ..Self::default()
        }
    }

    fn save(&self, store: &Store) -> Result<()> {
        store.write_json(FILE, self)
    }

    fn load(runner: &Runner) -> Option<Self> {
        let of_this_loop = TaskBranches::of(runner.state.began).folder;
        runner
            .gate
            .store
            .read_json::<Option<Self>>(FILE)
            .filter(|start| start.branch.starts_with(&of_this_loop))
    }

    /// Its index, unless it has left the plan.
    fn find(&self, pins: &PlanPins) -> Option<usize> {
        let index =
            pins.index_of(self.id).or_else(|| pins.tasks.iter().position(|pin| pin.text == self.text))?;
        if pins.tasks[index].is_present() { Some(index) } else { None }
    }

    fn note_persons_changes(&mut self, repository: &Repository, tip: &str) -> Result<()> {
        if let Some(latest) = self.latest.as_ref().filter(|latest| *latest != tip) {
            self.persons_files.extend(repository.changed_between(latest, tip)?);
        }
        Ok(())
    }
}

/// Before an agent starts on the next task of `work`. A task that comes back gets its earlier work.
pub fn before_try(runner: &mut Runner, work: &Work) -> Result<EarlierWork> {
    let pins = &runner.state.pins.plan;
    let Some(index) = work.next_index().filter(|index| *index < pins.tasks.len()) else {
        return Ok(EarlierWork::None);
    };
    let Some(repository) = &runner.repository else { return Ok(EarlierWork::None) };
    let Ok(tip) = repository.tip() else { return Ok(EarlierWork::None) };
    let mut start = TaskStart::now(runner, work, index, tip);
    let earlier_start = TaskStart::load(runner).filter(|start| start.find(pins) == Some(index));
    let may_have_earlier_work = earlier_start.is_none() || pins.tasks[index].work_branch.is_some();
    match earlier_start {
        // An agent's reset may have gone back before it.
        Some(mut same) if same.done == start.done && repository.is_ancestor(&same.commit, &start.commit) => {
            same.note_persons_changes(repository, &start.commit)?;
            start = TaskStart { latest: None, ..same };
        }
        Some(same) => start.has_earlier_work = same.has_earlier_work,
        None => {}
    }
    // First, so that after a kill the earlier work is still known to be the task's.
    start.save(&runner.gate.store)?;
    if may_have_earlier_work { bring_back(runner, start) } else { Ok(EarlierWork::None) }
}

fn bring_back(runner: &mut Runner, mut start: TaskStart) -> Result<EarlierWork> {
    let repository = runner.repository()?;
    let mut earlier_work = EarlierWork::None;
    if let Some(saved) = repository.tip_of(&start.branch) {
        repository.ensure_nothing_in_the_way(&saved, &start.branch)?;
        earlier_work = repository.add_earlier_work(&start.branch)?;
        start.has_earlier_work = true;
        start.save(&runner.gate.store)?;
    }
    let pins = &runner.state.pins.plan;
    if start.find(pins).is_some_and(|index| pins.tasks[index].work_branch.is_some()) {
        note_work_branch(runner, &start, None)?;
    }
    Ok(earlier_work)
}

/// The first checkpoint after an agent's start has its work, however that agent has ended.
pub fn after_checkpoint(runner: &Runner) -> Result<()> {
    let Some(mut start) = TaskStart::load(runner).filter(|start| start.latest.is_none()) else {
        return Ok(());
    };
    let Some(repository) = &runner.repository else { return Ok(()) };
    let Ok(tip) = repository.tip() else { return Ok(()) };
    if start.has_earlier_work {
        repository.delete_branch(&start.branch)?;
    }
    start.latest = Some(tip);
    start.save(&runner.gate.store)
}

/// After each verdict, which has found `work`. Says if the files have changed, so that the verdict is outdated.
pub fn hand_on(runner: &mut Runner, work: &Work) -> Result<bool> {
    let Some(start) = TaskStart::load(runner) else { return Ok(false) };
    let index = start.find(&runner.state.pins.plan);
    let task = index.and_then(|index| work.tasks.get(index));
    // Its work has a branch already if a kill has come in the middle of moving that.
    let goes_on =
        task.is_some_and(|task| task.work_branch.is_none()) && work.next_index() == index && !work.is_stuck();
    if goes_on || work.is_plan_broken {
        return Ok(false);
    }
    let has_changed = leave(runner, start, task, work);
    // Only now, so that the next run finishes what a kill has cut short.
    forget(&runner.gate.store)?;
    has_changed
}

pub fn forget(store: &Store) -> Result<()> {
    store.write_json(FILE, &None::<TaskStart>)
}

/// There is no `task` if it has left the plan.
fn leave(runner: &mut Runner, start: TaskStart, task: Option<&TaskView>, work: &Work) -> Result<bool> {
    if task.is_some_and(|task| task.state.is_done()) && start.has_earlier_work {
        runner.repository()?.delete_task_branch(&start.branch)?;
    }
    // No task would inherit a failure. The agent is sent back for it, or the person looks at it.
    let is_last = work.next_task().is_none();
    // A tick may rest on the same changes.
    if is_last || work.counts().done() != start.done {
        return Ok(false);
    }
    let is_new = |check: &CheckResult| {
        check.is_worse_than(&start.checks.get(&check.name).cloned().unwrap_or_default())
    };
    match project_checks(runner, work).into_iter().find(is_new) {
        Some(broken) => take_off_branch(runner, start, &work.plan, &broken),
        None => Ok(false),
    }
}

/// The results that any task would inherit.
fn project_checks(runner: &Runner, work: &Work) -> Vec<CheckResult> {
    let mut results: Vec<_> = runner.checks_at_tip().into_iter().map(|(_, result)| result).collect();
    results.extend(work.failed().filter(|check| check.command.is_none() && check.task.is_none()).cloned());
    results
}

fn take_off_branch(
    runner: &mut Runner,
    mut start: TaskStart,
    plan: &str,
    broken: &CheckResult,
) -> Result<bool> {
    // The person may have written these from the checkout at any time.
    let root = &runner.gate.root;
    let mut names = vec![plan.to_owned(), NOTES.to_owned()];
    names.extend(root.prompt_name());
    if !runner.state.pins.config.is_broken {
        names.push(config::FILE_NAME.into());
    }
    let not_its_own = root.paths_from_top(&names)?;

    if let Some(why) = &runner.checkpoint_fault {
        bail!("the last checkpoint failed: {why}");
    }
    let repository = runner.repository()?;
    let with_work = repository.tip()?;
    start.note_persons_changes(repository, &with_work)?;
    let is_own = |name: &str| {
        !start.persons_files.contains(name) && !is_diary(name) && not_its_own.iter().all(|path| path != name)
    };
    let Some(without_work) = repository.commit_without(&start.commit, is_own)? else { return Ok(false) };

    let subject = TaskBranches::subject(&start.text);
    repository.keep_as_task(&with_work, &without_work, &subject, &start.branch)?;
    let files = some_of(&repository.changed_between(&without_work, &with_work)?);
    note_work_branch(runner, &start, Some(&start.branch))?;
    runner.repository()?.take_files_of(&without_work)?;
    checkpoint(runner, &format!("set aside {}", start.text))?;
    // Git can merge the task's branch only if that has grown from this checkpoint.
    let repository = runner.repository()?;
    if let Ok(tip) = repository.tip() {
        repository.keep_as_task(&with_work, &tip, &subject, &start.branch)?;
    }
    runner.setbacks.clear();
    runner.has_taken_work_off = true;
    runner.note(format!(
        "the work on \"{}\" makes `{}` fail, so it is now on {}: {files}",
        one_line(&start.text, 80),
        one_line(&broken.name, 80),
        start.branch
    ));
    Ok(true)
}

fn note_work_branch(runner: &mut Runner, start: &TaskStart, branch: Option<&str>) -> Result<()> {
    runner.change(|state, _| {
        let Some(index) = start.find(&state.pins.plan) else { return };
        state.pins.plan.tasks_mut()[index].work_branch = branch.map(str::to_owned);
        // Taking its work off is no work of the next task's.
        if branch.is_some() {
            state.memory.ticks.landing = Some(state.pins.plan.ids()[index]);
        }
    })
}
