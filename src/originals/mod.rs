//! Running the tests as they were on the code as it is, in a copy of the project.

mod accounting;
mod blame;
mod changes;
mod overlay;
mod own_lines;
mod proof;
pub mod seen_failing;
mod test_copy;
mod trial;

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::checks::{CheckResult, Halt, Scripts, command, scripts_reached_by};
use crate::finding::{Finding, SettledBy};
use crate::pins::Pins;
use crate::project::config::Check;
use crate::suite::{FileRole, TestMatch, examples, role_of};
use crate::text::shell::steps;
use crate::text::some_of;
use changes::{Original, OriginalKind, paths_of};
use trial::Trial;

pub use accounting::Accounting;
pub use changes::{
    Basis, ChangedFile, Changes, FilesNow, KeptContent, TestChange, differing_lines, new_files,
};
pub use proof::{Proof, ProofEntry, ProofOutcome};
pub use test_copy::{CopyError, KeptCopy, TestCopy};

/// `checks` have passed in the project. The error is always [`Halt::Cancelled`].
pub fn prove(
    checks: &[Check],
    results: &HashMap<String, CheckResult>,
    pins: &Pins,
    changes: &Changes,
    doubts: &[Finding],
    copy: &mut TestCopy,
) -> Result<Proof, Halt> {
    let root = copy.root();
    let mut proof = Proof::default();
    let mut unproven_scripts = Vec::new();
    let mut has_run_any = false;
    for check in checks {
        let Some(real) = results.get(&check.run) else { continue };
        let scripts =
            scripts_reached_by(std::slice::from_ref(&check.run), root, &|name| pins.scripts.is_pinned(name));
        let originals = originals_for(check, real, &scripts, changes);
        let names = originals.iter().flat_map(|original| scripts.names_in(&original.path)).cloned();
        if originals.is_empty() || is_covered(check, real, checks, results) {
            continue;
        }
        let trial =
            Trial { check, real, changes, doubts, originals: &originals, scripts: &scripts, pins, root };
        match trial.run(copy) {
            Ok(found) => {
                has_run_any = true;
                proof.entries.extend(found.entries);
                proof.settled_tests.extend(found.settled_tests);
                proof.settled_scripts.extend(names);
            }
            Err(CopyError::Cancelled) => return Err(Halt::Cancelled),
            Err(CopyError::CannotRun(_))
                if originals.iter().all(|original| has_only_moved(original, changes)) => {}
            Err(CopyError::CannotRun(why)) => {
                unproven_scripts.extend(names);
                let mut lines = why.lines().map(str::to_owned);
                proof.entries.push(ProofEntry::new(
                    ProofOutcome::CannotRun,
                    lines.next().unwrap_or_default(),
                    paths_of(&originals),
                    lines.collect(),
                ));
            }
        }
    }
    proof.settled_scripts.retain(|name| !unproven_scripts.contains(name));
    if has_run_any {
        let notes = notes_on_names(changes, doubts, &proof);
        proof.entries.extend(notes);
    }
    // Several checks may run the same test, and several files may have a test of the same name.
    let mut known = HashSet::new();
    proof.entries.retain(|entry| {
        let is_of_check = results.values().any(|result| result.name == entry.place);
        let file = if is_of_check { None } else { Some(entry.place.clone()) };
        known.insert((entry.outcome, entry.subject.clone(), file))
    });
    proof.entries.truncate(50);
    Ok(proof)
}

/// The tests of each check that fail on the files from before the work. None do, where that cannot be told.
pub fn failing_on_old_code(
    checks: &[Check],
    results: &HashMap<String, CheckResult>,
    changes: &Changes,
    copy: &mut TestCopy,
) -> Result<HashMap<String, Vec<String>>, Halt> {
    let root = copy.root();
    let mut failing = HashMap::new();
    for check in checks {
        let passes_now =
            results.get(&check.run).and_then(|real| real.tests.as_ref()).map_or(0, |run| run.passed);
        let names = match copy.run(check, overlay::old_code(changes, root)) {
            // A copy in which nothing passes may only be broken.
            Ok(old) => old
                .tests
                .filter(|run| run.passed > 0 || passes_now == 0 || run.failed == 1)
                .map(|run| run.names()),
            Err(CopyError::Cancelled) => return Err(Halt::Cancelled),
            Err(CopyError::CannotRun(_)) => None,
        };
        failing.insert(check.run.clone(), names.unwrap_or_default());
    }
    Ok(failing)
}

/// Whether `check`, which has given the result `real` and reaches these `scripts`, runs the project's tests.
pub fn runs_tests(check: &Check, real: &CheckResult, scripts: &Scripts) -> bool {
    let steps = steps(&check.run);
    // A linter may well find fault with the original tests, and mending that may be the task.
    let lints = steps.iter().any(command::is_linter);
    real.tests.is_some() || steps.iter().any(command::runs_tests) || (!scripts.is_empty() && !lints)
}

/// The originals that could change this check's result.
fn originals_for<'a>(
    check: &Check,
    real: &CheckResult,
    scripts: &Scripts,
    changes: &'a Changes,
) -> Vec<&'a Original> {
    let lints = steps(&check.run).iter().any(command::is_linter);
    let tests = runs_tests(check, real, scripts);
    let bears = |original: &&Original| match original.kind {
        OriginalKind::Tests
            if examples::is_page(&original.path) && role_of(&original.path) == FileRole::Other =>
        {
            runs_pages(check, real)
        }
        OriginalKind::Tests => tests && !command::is_negated(&check.run),
        OriginalKind::Script => scripts.has_file(&original.path),
        OriginalKind::Settings => tests || lints || scripts.has_file(&original.path),
    };
    changes.originals.iter().filter(bears).collect()
}

/// Few checks run the examples in a README or a manual.
fn runs_pages(check: &Check, real: &CheckResult) -> bool {
    let passed = real.tests.as_ref().and_then(|run| run.passed_functions());
    check.run.contains("doctest")
        || passed.is_some_and(|passed| passed.iter().any(|name| examples::is_page(name)))
}

/// Whether it is a file of tests that has another name now, and the same bytes.
fn has_only_moved(original: &Original, changes: &Changes) -> bool {
    let gone = changes.files.iter().find(|file| file.path == original.path && file.id.is_none());
    let Some(earlier) = gone.and_then(|file| file.earlier.as_ref()) else { return false };
    original.kind == OriginalKind::Tests
        && changes.files.iter().any(|file| file.earlier.is_none() && file.id == Some(earlier.id))
}

/// Whether it only runs some of the tests that another check runs, as a task's check often does.
fn is_covered(
    check: &Check,
    real: &CheckResult,
    checks: &[Check],
    results: &HashMap<String, CheckResult>,
) -> bool {
    let runs_all = |other: &Check| {
        let run = results.get(&other.run).and_then(|result| result.tests.as_ref());
        let has_same_runner =
            run.zip(real.tests.as_ref()).is_some_and(|(other, own)| other.runner == own.runner);
        has_same_runner && command::name_filters(&other.run) == 0 && check.run.starts_with(&other.run)
    };
    command::name_filters(&check.run) > 0 && checks.iter().any(runs_all)
}

/// A note for each file that has lost a test's name or skips a test, unless a doubt says so.
fn notes_on_names(changes: &Changes, doubts: &[Finding], proof: &Proof) -> Vec<ProofEntry> {
    let is_told = |name: &str| proof.entries.iter().any(|entry| entry.subject == name);
    let mut doubted = HashSet::new();
    let mut notes = Vec::new();
    for doubt in doubts {
        let Some(path) = &doubt.file else { continue };
        if !proof.settles(doubt) {
            doubted.insert(path.as_str());
        } else if let SettledBy::OriginalTests { names, markers } = &doubt.settled_by {
            let untold: Vec<_> = names.iter().filter(|name| !is_told(name)).cloned().collect();
            if !markers.is_empty() && !untold.is_empty() {
                notes.push(ProofEntry::new(
                    ProofOutcome::SkippedButPasses,
                    some_of(&untold),
                    path.clone(),
                    markers.iter().take(3).map(|line| format!("+ {line}")).collect(),
                ));
            }
        }
    }
    let mut gone: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (path, test, fate) in changes.tests.earlier() {
        let keeps_name = matches!(fate, TestMatch::Is(place) if changes.tests.test(place).name == test.name);
        if !keeps_name && !doubted.contains(path) && !is_told(&test.name) {
            gone.entry(path).or_default().push(test.name.clone());
        }
    }
    for (path, names) in gone {
        notes.push(ProofEntry::new(ProofOutcome::NameGone, some_of(&names), path.into(), Vec::new()));
    }
    notes
}
