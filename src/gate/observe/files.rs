//! The project as it stands, found out without running any of its commands.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::checks::{CheckMemory, CheckResult};
use crate::finding::Finding;
use crate::gate::verdict::{NothingToJudge, Work};
use crate::judge;
use crate::originals::{Changes, Proof};
use crate::pins::Succession;
use crate::plan::{Mark, Plan, PlanFile};
use crate::project::Root;
use crate::project::tree::{File, Tree};
use crate::state::Loop;
use crate::text::{Clock, Digest, Secrets, some_of};
use crate::ticks::{self, WorkFiles};

pub struct Files {
    pub plan_file: PlanFile,
    /// Of all the bytes of the plan's file, and of a PROMPT.md that points at it.
    pub plan_digest: Digest,
    pub succession: Succession,
    /// If this is set, the tree has not been scanned.
    pub nothing_to_judge: Option<NothingToJudge>,
    /// Why the plan cannot be read, if the agent has left it so. Then `plan_file` has no tasks.
    pub broken_plan: Option<String>,
    /// The same for the config, whose pinned settings hold.
    pub broken_config: Option<String>,
    pub warnings: Vec<String>,
    pub doubts: Vec<Finding>,

    pub tree: Tree,
    /// Only `run` looks outside the root: beside a session, that may be anyone's work.
    pub(super) elsewhere: Tree,
    pub digests: WorkDigests,
    /// How the files differ from those that were pinned.
    pub changes: Changes,
    /// The files with a conflict that nobody has resolved.
    pub conflicts: Vec<String>,
    /// For each project check's command, a digest of what it reads, if all of that could be seen.
    pub check_inputs: HashMap<String, Digest>,
    /// Of each protected file, what a formatter would leave of it.
    pub(super) protected_code: BTreeMap<String, Digest>,
    /// What must not be shown of a check's name or command.
    pub secrets: Secrets,
}

/// These tell whether anything has changed.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorkDigests {
    /// Of the files that count as work: all but the plan and the notes.
    pub tree: Digest,
    /// The same, less the files that are still as checks wrote them.
    pub tree_less_outputs: Digest,
    /// These two again, less the agent's diaries.
    pub progress: Digest,
    pub progress_less_outputs: Digest,
    /// Of the tasks as they are written. Prose around them is no part of it.
    pub tasks: Digest,
}

impl WorkDigests {
    /// Of all that a check's result may depend on.
    pub fn tree_and_tasks(&self) -> Digest {
        self.tree.and(self.tasks)
    }
}

impl Files {
    /// With nothing of the tree.
    pub fn of_plan(plan_file: PlanFile) -> Self {
        Self {
            plan_digest: Digest::of_all(plan_file.documents().map(|(_, document)| document.raw())),
            warnings: plan_file.warnings(),
            plan_file,
            succession: Succession::SamePlan,
            nothing_to_judge: None,
            broken_plan: None,
            broken_config: None,
            doubts: Vec::new(),
            tree: Tree::default(),
            elsewhere: Tree::default(),
            digests: WorkDigests::default(),
            changes: Changes::default(),
            conflicts: Vec::new(),
            check_inputs: HashMap::new(),
            protected_code: BTreeMap::new(),
            secrets: crate::sys::secrets(),
        }
    }

    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan_file.plan
    }

    pub fn is_work(&self, file: &File) -> bool {
        is_work(file, &self.plan_file)
    }

    /// For a command that cannot go on without something to judge by.
    pub fn ensure_something_to_judge(&self) -> Result<()> {
        match &self.nothing_to_judge {
            Some(why) => bail!("{}", why.text()),
            None => Ok(()),
        }
    }

    /// What is wrong with the files themselves, whatever the checks say.
    pub fn failures(&self) -> Vec<CheckResult> {
        let mut failures = Vec::new();
        if let Some(error) = &self.broken_plan {
            failures.push(CheckResult::fault("plan", error));
        }
        if let Some(error) = &self.broken_config {
            let text = format!("{error}\nMend it or put it back. The earlier settings hold meanwhile.");
            failures.push(CheckResult::fault("config", &text));
        }
        if !self.conflicts.is_empty() {
            let text = format!(
                "A conflict in {} is unresolved: mend it, leave no marker, and `git add` the file.",
                some_of(&self.conflicts)
            );
            failures.push(CheckResult::fault("conflict", &text));
        }
        failures
    }

    pub fn has_tasks(&self) -> bool {
        self.plan().tasks.iter().any(|task| task.mark != Mark::Optional)
    }

    pub fn has_blocked_box(&self) -> bool {
        self.plan().tasks.iter().any(|task| task.mark == Mark::Blocked)
    }

    pub fn has_open_box(&self) -> bool {
        self.plan().tasks.iter().any(|task| task.mark == Mark::Open)
    }

    /// How the work stands before any check has run.
    pub fn work(&self, state: &Loop, clock: &Clock) -> Work {
        let mut work = Work {
            plan: self.plan_file.name.clone(),
            has_plan_file: self.plan_file.exists() || state.pins.plan.is_expected(),
            is_plan_broken: self.broken_plan.is_some(),
            format: self.plan().format,
            goal: state.goal.clone(),
            plan_is_goal: state.pins.plan.is_only_a_goal(self.plan()),
            tasks: state.pins.plan.views(self.plan(), clock),
            doubts: self.doubts.clone(),
            ..Work::default()
        };
        if let Some(proof) = self.proof(state) {
            work.doubts.retain(|doubt| !proof.settles(doubt));
            for entry in &proof.entries {
                work.add(entry.finding());
            }
        }
        let ticks = &state.memory.ticks;
        for found in ticks::findings(&state.pins.plan.tasks, !self.has_open_box()) {
            work.add(found.finding);
        }
        work.notes.extend(ticks.judge_fault.as_deref().map(judge::could_not_start));
        work.notes.extend(ticks.copy_fault.as_deref().map(ticks::not_tried));
        work
    }

    pub fn work_files<'a>(&'a self, root: &'a Root, checks: &'a CheckMemory) -> WorkFiles<'a> {
        let mut not_work = vec![NOTES, &self.plan_file.name];
        not_work.extend(self.plan_file.pointer.as_ref().map(|(name, _)| name.as_str()));
        WorkFiles {
            root,
            tree: &self.tree,
            elsewhere: &self.elsewhere,
            not_work,
            check_outputs: &checks.outputs,
            digest: self.digests.tree,
        }
    }

    /// What the original tests have shown of these very files.
    pub fn proof<'a>(&self, state: &'a Loop) -> Option<&'a Proof> {
        let proof = state.memory.proof.as_ref()?;
        if proof.files == self.changes.proof_key { Some(proof) } else { None }
    }
}

pub(super) fn is_work(file: &File, plan: &PlanFile) -> bool {
    let is_pointer = plan.pointer.as_ref().is_some_and(|(name, _)| *name == file.path);
    file.path != NOTES && file.path != plan.name && !is_pointer
}

/// Where `run` has the agent keep notes. Writing them is no progress.
pub const NOTES: &str = "ralph-notes.md";
