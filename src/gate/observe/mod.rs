//! Reading the project as it stands, against a loop's pins.

mod conflicts;
mod files;
mod moved;
mod plan;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;

use crate::doubts::{self, FileInput};
use crate::finding::Finding;
use crate::judge::DefaultJudge;
use crate::originals::{Changes, FilesNow, Proof};
use crate::pins::{Author, Authors, ChangedBy, FileChange, Pins, Succession, protect, scripts};
use crate::plan::{Mark, Task, WorkDescription, is_diary};
use crate::project::config::{self, Check, Config};
use crate::project::tree::{File, Tree};
use crate::project::{Root, elsewhere};
use crate::state::{BegunBy, Loop, Store};
use crate::text::{Clock, Digest};
use files::is_work;

pub use conflicts::is_left_in_conflict;
pub use files::{Files, NOTES, WorkDigests};
pub use plan::no_plan;

const LONGEST_SCAN: Duration = Duration::from_secs(20);

pub struct Observer<'a> {
    pub root: &'a Root,
    pub store: &'a Store,
    pub state: &'a Loop,
    pub clock: &'a Clock,
    pub default_judge: &'a DefaultJudge,
}

impl Observer<'_> {
    /// Reads everything, and returns the pins brought up to date with it.
    /// The person's changes are pinned anew; the agent's may be doubts.
    pub fn observe(&self, changed_by: &ChangedBy) -> Result<(Files, Pins)> {
        let authors = self.authors(changed_by);
        let mut pins = self.read_config(authors)?;
        let limit = pins.limits(&self.state.flags).stop_time.0.min(LONGEST_SCAN);
        let scan = || Tree::scan(self.root, limit);
        std::thread::scope(|scope| {
            // A loop that is under way will need the tree, so git works while the plan is read.
            let early_scan = if pins.are_taken { Some(scope.spawn(scan)) } else { None };
            let mut files = self.read_plan(&mut pins, authors)?;
            if files.nothing_to_judge.is_none() && files.succession == Succession::SamePlan {
                if self.state.begun_by == BegunBy::Run {
                    files.elsewhere = elsewhere::scan(self.root, limit);
                }
                files.tree = early_scan.and_then(|thread| thread.join().ok()).unwrap_or_else(scan);
                self.compare_tree(&mut files, &mut pins, authors);
            }
            Ok((files, pins))
        })
    }

    /// Reads only the config, and returns what would be pinned of it.
    pub fn config(&self, changed_by: &ChangedBy) -> Result<Config> {
        Ok(self.read_config(self.authors(changed_by))?.config.pinned)
    }

    fn authors<'c>(&'c self, changed_by: &'c ChangedBy) -> Authors<'c> {
        let changed_by = if self.state.pins.are_taken { changed_by } else { &ChangedBy::Person };
        Authors { root: self.root, changed_by }
    }

    /// Pins the files as they are, even where they give nothing to judge by.
    pub fn take_pins(&self) -> Result<Pins> {
        let authors = Authors { root: self.root, changed_by: &ChangedBy::Person };
        let mut pins = self.read_config(authors)?;
        let mut files = self.read_plan(&mut pins, authors)?;
        files.tree = Tree::scan(self.root, LONGEST_SCAN);
        self.compare_tree(&mut files, &mut pins, authors);
        Ok(pins)
    }

    /// Reads the plan again, during a stop. The tree is taken to be as it was `earlier`.
    pub fn observe_plan_again(&self, earlier: &Files) -> Result<(Files, Pins)> {
        let authors = Authors { root: self.root, changed_by: &ChangedBy::Agent };
        let mut pins = self.read_config(authors)?;
        let mut files = self.read_plan(&mut pins, authors)?;
        files.ensure_something_to_judge()?;
        files.tree = earlier.tree.clone();
        files.elsewhere = earlier.elsewhere.clone();
        self.compare_tree(&mut files, &mut pins, authors);
        files.check_inputs.clone_from(&earlier.check_inputs);
        Ok((files, pins))
    }

    /// Reads everything again. What the checks have done to protected files since `before` may be excused.
    pub fn observe_after_checks(&self, before: &Files) -> Result<(Files, Pins)> {
        let (after, mut pins) = self.observe(&ChangedBy::Agent)?;
        after.ensure_something_to_judge()?;
        let is_only_formatted = |path: &str| {
            let code = before.protected_code.get(path);
            code.is_some() && code == after.protected_code.get(path)
        };
        protect::excuse_output(&mut pins, &self.state.pins, self.root, &after.tree, is_only_formatted);
        Ok((after, pins))
    }

    /// A copy of the loop's pins that has seen the config.
    fn read_config(&self, authors: Authors) -> Result<Pins> {
        let mut pins = self.state.pins.clone();
        let author = match authors.change_of(config::FILE_NAME) {
            FileChange::By(author) => author,
            FileChange::ByBoth(as_agent_left_it) => {
                pins.config.observe(Some(as_agent_left_it.as_bytes()), Author::Agent)?;
                Author::Person
            }
        };
        let file = match self.root.read_config() {
            Ok(file) => file,
            // Bytes that do not parse stand in, so that this is a broken config like any other.
            Err(error) if author == Author::Agent => Some(format!("\0{error}").into_bytes()),
            Err(error) => return Err(error),
        };
        pins.config.observe(file.as_deref(), author)?;
        Ok(pins)
    }

    fn compare_tree(&self, files: &mut Files, pins: &mut Pins, authors: Authors) {
        let digest = files.tree.digest(|file| files.is_work(file));
        files.digests = self.measure_work(files, digest);
        let tree = &files.tree;
        let plan_file = &files.plan_file;

        let commands = pins.commands(&self.state.flags);
        let scripts = scripts::observe(&mut pins.scripts, &commands, authors);
        protect::observe(pins, tree, &plan_file.name, authors);
        files.protected_code = protect::code_of_each(pins, self.root);
        for pattern in pins.idle_protect_patterns() {
            files
                .warnings
                .push(format!("{}: the `protect` pattern `{pattern}` matches no file", config::FILE_NAME));
        }

        let state = self.state;
        let now = FilesNow {
            root: self.root,
            folder: self.store.folder(),
            tree,
            is_work: &|file| is_work(file, plan_file),
            digest,
            scripts: &scripts,
            secrets: &files.secrets,
            has_loop: state.has_begun(),
            is_proof_doubted: state.memory.proof.as_ref().is_some_and(Proof::has_doubts),
            is_mid_loop: state.has_begun() && state.number > 0,
        };
        let (mut changes, doubts) = observe_changes(&now, pins, authors);
        files.doubts.extend(doubts);
        changes.needs_proof = pins.config.pinned.original_tests.0 && !changes.originals.is_empty();
        changes.proof_key = Digest::of_all(
            [digest, pins.tests.listing, Digest::of_all(&commands)].map(|part| part.to_string()),
        );
        if !pins.config.pinned.original_tests.0 {
            changes.proof_key = changes.proof_key.and(Digest::of("without a copy"));
        }
        changes.is_untouched = pins.tests.taken_from == Some(digest);
        files.conflicts = conflicts::find(self.root, tree, &changes);
        files.changes = changes;

        pins.are_taken = true;
        files.check_inputs = self.check_inputs(pins.checks(&self.state.flags), tree, files.digests.tree);
    }

    /// `whole` is of all the work in the root.
    fn measure_work(&self, files: &Files, whole: Digest) -> WorkDigests {
        let outputs = &self.state.memory.checks.outputs;
        let all = files.tree.files.iter().chain(&files.elsewhere.files);
        let mut diaries: HashSet<&str> =
            all.map(|file| file.path.as_str()).filter(|path| is_diary(path)).collect();
        if !diaries.is_empty() {
            let assignment = WorkDescription::of(files.plan(), self.state.goal.as_deref());
            diaries.retain(|path| !assignment.names(path));
        }
        let digest_without = |outputs: &BTreeMap<String, Digest>, diaries: &HashSet<&str>| {
            let counts = |file: &File| !diaries.contains(file.path.as_str());
            let here = if outputs.is_empty() && diaries.is_empty() {
                whole
            } else {
                files.tree.digest(|file| {
                    files.is_work(file) && counts(file) && !Tree::is_check_output(file, outputs)
                })
            };
            if files.elsewhere.files.iter().any(counts) {
                here.and(files.elsewhere.digest(counts))
            } else {
                here
            }
        };
        let tasks = match files.broken_plan {
            Some(_) => files.plan_digest,
            None => Digest::of_all(files.plan().tasks.iter().flat_map(as_written)),
        };
        WorkDigests {
            tree: digest_without(&BTreeMap::new(), &HashSet::new()),
            tree_less_outputs: digest_without(outputs, &HashSet::new()),
            progress: digest_without(&BTreeMap::new(), &diaries),
            progress_less_outputs: digest_without(outputs, &diaries),
            tasks,
        }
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

/// Pins what the person has changed, and returns what is left: the agent's changes, and the doubts about them.
fn observe_changes(now: &FilesNow, pins: &mut Pins, authors: Authors) -> (Changes, Vec<Finding>) {
    // What the agent did before it was interrupted has not been seen yet, and stays in doubt.
    if let ChangedBy::Both(_) = authors.changed_by {
        let seen_before = pins.tests.held.clone();
        compare_and_hold(now, pins);
        pins.tests
            .held
            .retain(|path, now| seen_before.get(path) == Some(now) || authors.of(path) == Author::Agent);
    }
    if authors.end_with_person() {
        now.pin(&mut pins.tests);
    }
    compare_and_hold(now, pins)
}

fn compare_and_hold(now: &FilesNow, pins: &mut Pins) -> (Changes, Vec<Finding>) {
    let FilesNow { root, tree, scripts, secrets, .. } = *now;
    let changes = now.compare(&pins.tests);
    let doubts = doubts::about_files(&FileInput { root, tree, changes: &changes, scripts, pins, secrets });
    now.hold(&mut pins.tests, &changes, &doubts);
    (changes, doubts)
}

/// A data format has no box before the text.
fn as_written(task: &Task) -> impl Iterator<Item = &str> {
    let lead = if task.lead.is_empty() && task.mark == Mark::Claimed { "done" } else { &task.lead };
    [lead, &task.text].into_iter().chain(task.because.iter().map(String::as_str))
}
