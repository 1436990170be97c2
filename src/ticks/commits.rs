//! Binding a branch's ticks to their work where no stop was seen. Commits stand in for stops.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use anyhow::Result;

use super::baseline::{WorkFiles, is_in_cache_folder, path_from_root};
use super::edit::{Edits, FileEdit, FileVersion, read_all};
use super::memory::TickMemory;
use crate::pins::{TaskPin, Tick, TickStage};
use crate::plan::{Mark, PlanFile, is_diary, matching};
use crate::project::Root;
use crate::sys::git::{self, Git};

struct BranchCommit {
    id: String,
    edits: Edits,
}

/// Binds each new tick that a commit after `base` has made. One that was never committed stays new.
pub fn bind_to_commits(
    base: &str,
    plan: &PlanFile,
    files: &WorkFiles,
    pins: &mut [TaskPin],
    memory: &mut TickMemory,
) -> Result<()> {
    let requested: BTreeSet<_> =
        (0..pins.len()).filter(|&index| pins[index].tick.stage == TickStage::New).collect();
    let mut edits = Edits::default();
    let mut commits = Vec::new();
    let mut last_ticked = Vec::new();

    for mut commit in commits_since(base, files.root)? {
        let plan_edit = commit.edits.0.get(&plan.name).cloned();
        commit
            .edits
            .0
            .retain(|path, _| !files.not_work.contains(&path.as_str()) && !is_in_cache_folder(path));
        edits.add(&commit.edits);
        commits.push(commit.id);
        let Some(plan_edit) = plan_edit else { continue };

        let [before, after] = marks_around(&plan_edit, plan, files.root);
        let is_ticked_here =
            |index: &usize| after[*index] == Some(Mark::Claimed) && before[*index] != after[*index];
        let ticked: Vec<_> = requested.iter().copied().filter(is_ticked_here).collect();
        let only_brings_plan = plan_edit.before.is_none() && edits.0.keys().all(|path| is_diary(path));
        if only_brings_plan && after.contains(&Some(Mark::Open)) {
            // Those are the plan's history.
            for index in ticked {
                pins[index].tick = Tick::default();
            }
        } else if !ticked.is_empty() {
            let work = memory.add_work(std::mem::take(&mut edits), std::mem::take(&mut commits), files.root);
            for &index in &ticked {
                pins[index].tick.work.extend(work);
                pins[index].tick.stage = TickStage::AwaitsChecks;
            }
            last_ticked = ticked;
        }
    }

    // The last commits belong to the ticks that are yet to be committed, or else to the last ones.
    let uncommitted: Vec<_> =
        requested.into_iter().filter(|&index| pins[index].tick.stage == TickStage::New).collect();
    let work = memory.add_work(edits, commits, files.root);
    for index in if uncommitted.is_empty() { last_ticked } else { uncommitted } {
        pins[index].tick.work.extend(work);
    }
    Ok(())
}

/// The oldest first. What a merge brings in from another branch is no work of this one.
fn commits_since(base: &str, root: &Root) -> Result<Vec<BranchCommit>> {
    read_commits(&[format!("{base}..HEAD")], "--topo-order", root)
}

/// What each of these commits has changed. Those that git no longer has are left out.
pub(super) fn edits_of_commits(ids: &[String], root: &Root) -> HashMap<String, Edits> {
    let commits =
        if ids.is_empty() { Vec::new() } else { read_commits(ids, "--no-walk", root).unwrap_or_default() };
    commits.into_iter().map(|commit| (commit.id, commit.edits)).collect()
}

fn read_commits(revisions: &[String], walk: &str, root: &Root) -> Result<Vec<BranchCommit>> {
    let mut arguments = vec!["log", "--reverse", walk, "--no-merges", "--no-show-signature", "--format=%H"];
    arguments.extend([
        "--raw",
        "-z",
        "--no-abbrev",
        "--no-renames",
        "--no-relative",
        "--ignore-missing",
        "--stdin",
    ]);
    let input = Some((revisions.join("\n") + "\n").into_bytes());
    let log = Git::new(&root.path, Duration::from_secs(120)).bytes(&arguments, input, usize::MAX)?;
    Ok(read_raw_log(&log, Vec::new(), root))
}

/// All that differs between two commits.
pub(super) fn edits_between(base: &str, tip: &str, root: &Root) -> Result<Edits> {
    let arguments = ["diff-tree", "-r", "--raw", "-z", "--no-abbrev", "--no-renames", base, tip, "--"];
    let git = Git::new(root.git_top()?, Duration::from_secs(120));
    let only = vec![BranchCommit { id: tip.to_owned(), edits: Edits::default() }];
    let read = read_raw_log(&git.bytes(&arguments, None, usize::MAX)?, only, root);
    Ok(read.into_iter().next().map(|commit| commit.edits).unwrap_or_default())
}

/// Adds to `commits` what git has printed with `--raw -z`: each commit's id, and then its changes.
fn read_raw_log(log: &[u8], mut commits: Vec<BranchCommit>, root: &Root) -> Vec<BranchCommit> {
    let mut items = git::items(log).map(String::from_utf8_lossy);
    while let Some(item) = items.next() {
        let Some(change) = item.trim().strip_prefix(':') else {
            commits.push(BranchCommit { id: item.trim().to_owned(), edits: Edits::default() });
            continue;
        };
        if let [old_mode, new_mode, old_id, new_id, _] = change.split(' ').collect::<Vec<_>>()[..]
            && let (Some(path), Some(commit)) = (items.next(), commits.last_mut())
        {
            let edit = FileEdit {
                before: FileVersion::in_git(old_mode, old_id),
                after: FileVersion::in_git(new_mode, new_id),
            };
            commit.edits.0.insert(path_from_root(root, &path), edit);
        }
    }
    commits
}

/// The mark that each task of `plan` had before `edit` and after it, where it was there.
fn marks_around(edit: &FileEdit, plan: &PlanFile, root: &Root) -> [Vec<Option<Mark>>; 2] {
    let tasks = &plan.plan.tasks;
    [&edit.before, &edit.after].map(|version| {
        let bytes = version.as_ref().and_then(|version| read_all(&[version], root).pop().flatten());
        let then = bytes.and_then(|bytes| plan.document()?.with_bytes(bytes).ok());
        let tasks_then = then.as_ref().map_or(&[][..], |then| &then.plan.tasks);
        let mut marks = vec![None; tasks.len()];
        for (task, place) in tasks_then.iter().zip(matching::places(tasks_then, tasks)) {
            if let Some(place) = place {
                marks[place] = Some(task.mark);
            }
        }
        marks
    })
}
