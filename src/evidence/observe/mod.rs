//! Reading the project as it stands, against a loop's pins.

mod moved;
mod plan;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;

pub use plan::no_plan;

use super::authors::Authors;
use super::changes::{self, Now};
use super::diary::{Assignment, is_diary};
use super::scripts::Scripts;
use super::tree::{File, Source, Tree};
use super::{conflicts, elsewhere, protect};
use crate::config::{self, Check};
use crate::machine::{BegunBy, Changes, CheckOutput, FileChange, Loop, Observation};
use crate::project::{PlanFile, Root};
use crate::store::Store;
use crate::sys::files;
use crate::sys::git::Git;
use crate::text::Digest;
use crate::verdict::pins::{Author, OffBranch, Pins, Succession, Unheld};
use crate::verdict::{Clock, Doubt, Proof};
use crate::workcopy::history;

/// Where `run` has the agent keep notes. Writing them is no progress.
pub const NOTES: &str = "ralph-notes.md";
const LONGEST_SCAN: Duration = Duration::from_secs(20);
const MOST_OUTPUTS: usize = 500;

pub struct Observer<'a> {
    pub root: &'a Root,
    pub store: &'a Store,
    pub current: &'a Loop,
    pub clock: &'a Clock,
}

/// An observation, with what it was made from.
pub struct Seen {
    pub files: Observation,
    pub plan_file: PlanFile,
    pub tree: Tree,
    /// Only `run` looks there: beside a session, it may be anyone's work.
    elsewhere: Tree,
    pub(super) changes: changes::Changes,
    /// Of each protected file, what a formatter would leave of it.
    protected_code: BTreeMap<String, Digest>,
}

impl Seen {
    pub(super) fn is_work(&self, file: &File) -> bool {
        is_work(file, &self.plan_file)
    }
}

fn is_work(file: &File, plan: &PlanFile) -> bool {
    let is_pointer = plan.pointer.as_ref().is_some_and(|(name, _)| *name == file.path);
    file.path != NOTES && file.path != plan.name && !is_pointer
}

impl Observer<'_> {
    /// Reads everything. The person's changes are pinned anew; the agent's may be doubts.
    pub fn observe(&self, changes: &Changes) -> Result<Seen> {
        let changes = if self.current.pins.are_taken { changes } else { &Changes::By(Author::Person) };
        let authors = Authors { root: self.root, changes };
        let pins = self.read_config(authors)?;
        let limit = pins.limits(&self.current.flags).stop_time.0.min(LONGEST_SCAN);
        let scan = || Tree::scan(self.root, limit);
        std::thread::scope(|scope| {
            // A loop that is under way will need the tree, so git works while the plan is read.
            let early_scan = if pins.are_taken { Some(scope.spawn(scan)) } else { None };
            let mut seen = self.read_plan(pins, authors)?;
            if seen.files.nothing_to_judge.is_none() && seen.files.succession == Succession::SamePlan {
                if self.current.begun_by == BegunBy::Run {
                    seen.elsewhere = elsewhere::scan(self.root, limit);
                }
                seen.tree = early_scan.and_then(|thread| thread.join().ok()).unwrap_or_else(scan);
                self.compare_tree(&mut seen, authors);
            }
            Ok(seen)
        })
    }

    /// Pins the files as they are, even where they give nothing to judge by.
    pub fn take_pins(&self) -> Result<Pins> {
        let authors = Authors { root: self.root, changes: &Changes::By(Author::Person) };
        let mut seen = self.read_plan(self.read_config(authors)?, authors)?;
        seen.tree = Tree::scan(self.root, LONGEST_SCAN);
        self.compare_tree(&mut seen, authors);
        Ok(seen.files.pins)
    }

    /// Reads the plan again, during a stop. The tree is taken to be as it was `earlier`.
    pub fn observe_plan_again(&self, earlier: &Seen) -> Result<Seen> {
        let authors = Authors { root: self.root, changes: &Changes::WITHIN_TURN };
        let mut seen = self.read_plan(self.read_config(authors)?, authors)?;
        seen.tree = earlier.tree.clone();
        seen.elsewhere = earlier.elsewhere.clone();
        self.compare_tree(&mut seen, authors);
        seen.files.check_inputs.clone_from(&earlier.files.check_inputs);
        seen.files.transcript = earlier.files.transcript.clone();
        Ok(seen)
    }

    /// Reads everything again, and tells what the checks have written since `before`.
    pub fn observe_after_checks(&self, before: &Seen) -> Result<(Seen, CheckOutput)> {
        let mut after = self.observe(&Changes::WITHIN_TURN)?;
        after.files.transcript = before.files.transcript.clone();
        let is_only_formatted = |path: &str| {
            let code = before.protected_code.get(path);
            code.is_some() && code == after.protected_code.get(path)
        };
        protect::excuse_output(
            &mut after.files.pins,
            &before.files.pins,
            self.root,
            &after.tree,
            is_only_formatted,
        );
        let mut output =
            CheckOutput { files: self.current.memory.check_outputs.clone(), changed_tracked_files: false };
        output.files.retain(|path, digest| after.tree.get(path).is_some_and(|file| file.digest() == *digest));
        for file in before.tree.written_in(&after.tree).filter(|file| after.is_work(file)) {
            output.changed_tracked_files |= file.source != Source::Untracked;
            if output.files.len() < MOST_OUTPUTS {
                output.files.insert(file.path.clone(), file.digest());
            }
        }
        Ok((after, output))
    }

    /// A copy of the loop's pins that has seen the config.
    fn read_config(&self, authors: Authors) -> Result<Pins> {
        let mut pins = self.current.pins.clone();
        let author = match authors.change_of(config::FILE_NAME) {
            FileChange::By(author) => author,
            FileChange::ByBoth(as_agent_left_it) => {
                pins.config.observe(Some(as_agent_left_it.as_bytes()), Author::Agent)?;
                Author::Person
            }
        };
        let file = match self.root.read_config() {
            Ok(file) => file,
            // Bytes that do not parse stand in, so that this is the same doubt as a broken config.
            Err(error) if author == Author::Agent => Some(format!("\0{error}").into_bytes()),
            Err(error) => return Err(error),
        };
        pins.config.observe(file.as_deref(), author)?;
        Ok(pins)
    }

    fn compare_tree(&self, seen: &mut Seen, authors: Authors) {
        let digest = seen.tree.digest(|file| seen.is_work(file));
        self.measure_work(seen, digest);
        let Seen { files, tree, plan_file, .. } = seen;
        files.tree_gap.clone_from(&tree.gap);
        files.without_git.clone_from(&tree.fallback);

        let pins = &mut files.pins;
        let commands = pins.commands(&self.current.flags);
        let scripts = Scripts::reached_by(&commands, self.root, &pins.scripts);
        scripts.show_to(&mut pins.scripts, authors);
        protect::observe(pins, tree, &files.plan_name, authors);
        seen.protected_code = protect::code_of_each(pins, self.root);
        for pattern in pins.idle_protect_patterns() {
            files
                .warnings
                .push(format!("{}: the `protect` pattern `{pattern}` matches no file", config::FILE_NAME));
        }

        let current = self.current;
        let now = Now {
            root: self.root,
            store: self.store,
            tree,
            is_work: &|file| is_work(file, plan_file),
            digest,
            scripts: &scripts,
            secrets: &files.secrets,
            holds_unproven: current.has_begun()
                || current.memory.proof.as_ref().is_some_and(Proof::has_doubts),
            is_mid_loop: current.has_begun() && current.number > 0,
        };
        let changes = now.observe(&mut pins.tests, authors);
        for doubt in
            scripts.doubts(&pins.scripts, &changes.originals).into_iter().chain(changes.doubts.clone())
        {
            if !files.doubts.contains(&doubt) {
                files.doubts.push(doubt);
            }
        }
        files.has_changed_originals = pins.config.pinned.original_tests.0 && !changes.originals.is_empty();
        files.proof_key = Digest::of_all(
            [digest, pins.tests.listing, Digest::of_all(&commands)].map(|part| part.to_string()),
        );
        files.is_untouched = pins.tests.taken_from == Some(digest);
        files.added_tests = changes.added_tests();
        files.conflicts = conflicts::find(self.root, tree, &changes);
        files.doubts.extend(self.doubts_off_branch(&pins.off_branch, tree));
        seen.changes = changes;

        // The judge is shown the changes since the loop began.
        let needs_base = pins.judge_base.is_none() || !self.current.has_begun();
        if needs_base
            && pins.config.pinned.judge.is_some()
            && authors.end_with_person()
            && self.root.worktree.is_some()
        {
            pins.judge_base = Git::new(&self.root.path, LONGEST_SCAN).commit_of("HEAD");
        }
        pins.are_taken = true;
        files.check_inputs = self.check_inputs(pins.checks(&self.current.flags), tree, files.tree);
    }

    /// `run` keeps the list up to date. Between its looks, a check or the person may settle a file.
    fn doubts_off_branch(&self, pinned: &[OffBranch], tree: &Tree) -> Vec<Doubt> {
        let top = self.root.top().unwrap_or(&self.root.path);
        let is_settled = |file: &OffBranch| {
            let path = top.join(&file.path);
            match files::modified(&path) {
                // What a copy of the branch lacks is in the folder that the run has kept.
                None => file.modified.is_some() && history::original_of(top).is_none(),
                Some(_) if file.why != Unheld::Source => false,
                now => {
                    now != file.modified
                        || tree
                            .get(&self.root.relative(&path))
                            .is_some_and(|file| file.source == Source::Index)
                }
            }
        };
        OffBranch::doubts(&pinned.iter().filter(|file| !is_settled(file)).collect::<Vec<_>>())
    }

    /// Fills in the digests that tell whether anything has changed. `whole` is of all the work in the root.
    fn measure_work(&self, seen: &mut Seen, whole: Digest) {
        let outputs = &self.current.memory.check_outputs;
        let all = seen.tree.files.iter().chain(&seen.elsewhere.files);
        let mut diaries: HashSet<&str> =
            all.map(|file| file.path.as_str()).filter(|path| is_diary(path)).collect();
        if !diaries.is_empty() {
            let assignment = Assignment::of(&seen.files.plan, self.current.goal.as_deref());
            diaries.retain(|path| !assignment.names(path));
        }
        let digest_without = |outputs: &BTreeMap<String, Digest>, diaries: &HashSet<&str>| {
            let counts = |file: &File| !diaries.contains(file.path.as_str());
            let here = if outputs.is_empty() && diaries.is_empty() {
                whole
            } else {
                seen.tree.digest(|file| {
                    seen.is_work(file) && counts(file) && !Tree::is_check_output(file, outputs)
                })
            };
            if seen.elsewhere.files.iter().any(counts) {
                here.and(seen.elsewhere.digest(counts))
            } else {
                here
            }
        };
        let tree = digest_without(&BTreeMap::new(), &HashSet::new());
        let tree_less_outputs = digest_without(outputs, &HashSet::new());
        let progress = digest_without(&BTreeMap::new(), &diaries);
        let progress_less_outputs = digest_without(outputs, &diaries);
        seen.files.tree = tree;
        seen.files.tree_less_outputs = tree_less_outputs;
        seen.files.progress = progress;
        seen.files.progress_less_outputs = progress_less_outputs;
    }

    fn check_inputs(&self, checks: Vec<Check>, tree: &Tree, whole: Digest) -> HashMap<String, Digest> {
        let mut digests = HashMap::new();
        if tree.gap.is_some() {
            return digests;
        }
        for check in checks {
            if check.inputs.is_empty() {
                digests.insert(check.run, whole);
                continue;
            }
            let inputs = tree.matching(self.root, &check.inputs, false);
            if inputs.gap.is_none() {
                digests
                    .insert(check.run, inputs.digest(|_| true).and(Digest::of_all(check.inputs.patterns())));
            }
        }
        digests
    }
}
