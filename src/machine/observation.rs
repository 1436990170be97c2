//! What the gate finds out for the machine, without running anything.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::{Cursors, Loop};
use crate::plan::{Mark, Plan};
use crate::text::{Digest, Secrets, some_of};
use crate::verdict::pins::{Pins, Succession};
use crate::verdict::{CheckResult, Clock, Doubt, NothingToJudge, Proof, Work};

/// What is cheap to know, and comes with every stage.
#[derive(Clone, Debug)]
pub struct Surroundings {
    pub clock: Clock,
    /// The loop's root.
    pub root: PathBuf,
    /// The worktree whose files are looked at in its place, if any.
    pub workplace: Option<PathBuf>,
    /// We run inside a check, a judge or an agent that this root's gate started.
    pub is_our_child: bool,
    /// The hook has `--manual`.
    pub is_manual_hook: bool,
    /// The config on disk says that nothing runs until `start`.
    pub is_manual_config: bool,
    /// Set where there is no plan, no config and no flag to go by.
    pub no_plan: Option<NothingToJudge>,
    pub owner: OwnerSigns,
    /// Set if the person has cut the owner's open turn short.
    pub interruption: Option<Interruption>,
    /// The files with open tasks that a prompt names, and the plan if it names that.
    pub task_files_named: Vec<String>,
}

/// The person pressed Esc, and the agent has done nothing since.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interruption {
    pub at: Timestamp,
    /// The files that the agent's editing tools wrote since the last observation, each as
    /// they left it where the transcript shows that.
    pub edited: BTreeMap<PathBuf, Option<String>>,
    /// The shell commands that it ran in that time.
    pub commands: Vec<String>,
}

/// Signs that the loop's owner is still there.
#[derive(Clone, Copy, Debug, Default)]
pub struct OwnerSigns {
    pub process_runs: bool,
    pub transcript_written: Option<Timestamp>,
}

/// The project as it stands.
pub struct Observation {
    /// The loop's pins, brought up to date with it.
    pub pins: Pins,
    pub succession: Succession,
    pub doubts: Vec<Doubt>,
    /// The files with a conflict that nobody has resolved.
    pub conflicts: Vec<String>,
    /// A test or what drives the tests has changed, so the originals have to run before `complete`.
    pub has_changed_originals: bool,
    /// Of all that the result of running them depends on.
    pub proof_key: Digest,
    /// The tests that have been added since the files were pinned.
    pub added_tests: Vec<AddedTest>,
    /// No file has changed since then.
    pub is_untouched: bool,
    /// If this is set, the tree has not been scanned.
    pub nothing_to_judge: Option<NothingToJudge>,

    /// The plan's path from the root, whether or not it exists.
    pub plan_name: String,
    pub plan_exists: bool,
    pub plan: Arc<Plan>,
    /// The plan's file, and a PROMPT.md that points at it.
    pub plan_texts: Vec<PlanText>,
    /// Of all the bytes of those.
    pub plan_digest: Digest,
    pub warnings: Vec<String>,

    /// Of the files that count as work: all but the plan and the notes.
    pub tree: Digest,
    /// The same, less the files that are still as checks wrote them.
    pub tree_less_outputs: Digest,
    /// These two again, less the agent's diaries.
    pub progress: Digest,
    pub progress_less_outputs: Digest,
    /// For each project check's command, a digest of what it reads, if all of that could be seen.
    pub check_inputs: HashMap<String, Digest>,
    /// Why the scan may have missed a change.
    pub tree_gap: Option<String>,
    /// Why git was not used, although there is a repository.
    pub without_git: Option<String>,

    pub transcript: TranscriptRead,
    /// What must not be shown of a check's name or command.
    pub secrets: Secrets,
}

#[derive(Clone, Debug)]
pub struct AddedTest {
    pub path: String,
    pub name: String,
    pub body: Digest,
    pub is_skipped: bool,
}

#[derive(Clone, Debug)]
pub struct PlanText {
    pub name: String,
    /// Its start.
    pub text: String,
}

/// The calling session's transcript.
#[derive(Clone, Debug, Default)]
pub struct TranscriptRead {
    pub bytes: u64,
    /// Past all that has been read; `None` if its tokens cannot be counted.
    pub cursors: Option<Cursors>,
    pub new_tokens: u64,
}

impl Observation {
    /// Of the tasks as they are written. Prose around them is no part of it.
    pub fn tasks_digest(&self) -> Digest {
        Digest::of_all(self.plan.tasks.iter().flat_map(|task| [&task.lead, &task.text]))
    }

    /// Of all that a check's result may depend on.
    pub fn tree_and_tasks(&self) -> Digest {
        self.tree.and(self.tasks_digest())
    }

    pub fn conflict_failure(&self) -> Option<CheckResult> {
        if self.conflicts.is_empty() {
            return None;
        }
        let text = format!(
            "A conflict in {} is unresolved: mend it, leave no marker, and `git add` the file.",
            some_of(&self.conflicts)
        );
        Some(CheckResult { output: Some(Digest::of(&text)), ..CheckResult::refusal("conflict", &text) })
    }

    pub fn has_tasks(&self) -> bool {
        self.plan.tasks.iter().any(|task| task.mark != Mark::Optional)
    }

    pub fn has_blocked_box(&self) -> bool {
        self.plan.tasks.iter().any(|task| task.mark == Mark::Blocked)
    }

    pub fn has_open_box(&self) -> bool {
        self.plan.tasks.iter().any(|task| task.mark == Mark::Open)
    }

    /// What the original tests have shown of these very files.
    pub fn proof<'a>(&self, current: &'a Loop) -> Option<&'a Proof> {
        let proof = current.memory.proof.as_ref()?;
        if proof.files == self.proof_key && self.has_changed_originals { Some(proof) } else { None }
    }

    pub fn has_doubts(&self, current: &Loop) -> bool {
        match self.proof(current) {
            Some(proof) => proof.has_doubts() || !self.doubts.iter().all(|doubt| proof.settles(doubt)),
            None => !self.doubts.is_empty(),
        }
    }

    /// How the work stands before any check has run.
    pub fn work(&self, current: &Loop, clock: &Clock) -> Work {
        let mut work = Work {
            plan: self.plan_name.clone(),
            has_plan_file: self.plan_exists || current.pins.plan.is_expected(),
            format: self.plan.format,
            goal: current.goal.clone(),
            tasks: current.pins.plan.views(&self.plan, clock),
            doubts: self.doubts.clone(),
            notes: current.notes_on_checks(&self.secrets),
            ..Work::default()
        };
        if let Some(proof) = self.proof(current) {
            proof.apply_to(&mut work);
        }
        work
    }
}

impl PlanText {
    pub const BYTES: usize = 16 << 10;
}
