//! Running a task's new tests on the code as it was before the task.

use std::collections::HashMap;

use super::changes::{EditedFile, FileContent, TaskChanges};
use crate::checks::{CheckResult, is_same_file};
use crate::originals::{CopyError, TestCopy};
use crate::project::config::Check;
use crate::project::workcopy::Overlay;
use crate::suite::{FileRole, Language, rust};
use crate::text::{Digest, file_name, one_line};

/// How the new tests fare without the task's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NewTests {
    /// Also if they only fail to import or to compile.
    Fail,
    Pass,
    /// The check leaves them out.
    NotRun,
}

/// It makes no run twice.
pub struct OldCode<'a> {
    copy: TestCopy<'a>,
    results: HashMap<(String, Digest), CheckResult>,
}

impl<'a> OldCode<'a> {
    pub fn new(copy: TestCopy<'a>) -> Self {
        Self { copy, results: HashMap::new() }
    }

    /// `check` passes in the project. `later` is what other tasks have changed since these `changes`.
    pub fn try_new_tests(
        &mut self,
        check: &Check,
        changes: &TaskChanges,
        later: &TaskChanges,
    ) -> Result<NewTests, CopyError> {
        if go_with_their_code(changes) {
            return Ok(NewTests::Fail);
        }
        let mut overlay = as_before(later);
        overlay.extend(changes.files.iter().filter_map(without_its_code));
        let old = self.run(check, overlay)?;
        if old.status.passed() {
            return if old.ran_no_test() {
                Ok(NewTests::Fail)
            } else {
                self.pass_if_run(check, &old, changes, later)
            };
        }
        if names_a_new_test(&old, changes) {
            return Ok(NewTests::Fail);
        }

        // Nothing shows that the failure is of the missing code, and not of the copy.
        if !self.run(check, Overlay::new())?.status.passed() {
            let name = one_line(&old.name, 100);
            return Err(CopyError::CannotRun(format!("`{name}` fails in a copy of the project")));
        }
        let only_older_tests_fail =
            old.names_all_failures() && old.tests.as_ref().is_some_and(|run| !run.stopped_early);
        if only_older_tests_fail { self.pass_if_run(check, &old, changes, later) } else { Ok(NewTests::Fail) }
    }

    /// For a run of `check` in which no new test has failed. It may have run none of them.
    fn pass_if_run(
        &mut self,
        check: &Check,
        result: &CheckResult,
        changes: &TaskChanges,
        later: &TaskChanges,
    ) -> Result<NewTests, CopyError> {
        if let Some(run) = &result.tests
            && self.tests_run_before(check, changes, later)? == run.executed()
        {
            return Ok(NewTests::NotRun);
        }
        Ok(NewTests::Pass)
    }

    /// How many tests `check` runs with neither the task's code nor its tests.
    fn tests_run_before(
        &mut self,
        check: &Check,
        changes: &TaskChanges,
        later: &TaskChanges,
    ) -> Result<usize, CopyError> {
        let mut overlay = as_before(later);
        overlay.extend(as_before(changes));
        let before = self.run(check, overlay)?;
        Ok(if before.ran_no_test() { 0 } else { before.tests.map_or(0, |run| run.executed()) })
    }

    /// Whether every test that a task's own `check` runs came with the task, and passes on the old code too.
    pub fn is_weak(
        &mut self,
        check: &Check,
        changes: &TaskChanges,
        later: &TaskChanges,
    ) -> Result<bool, CopyError> {
        if changes.has_product_code() && self.try_new_tests(check, changes, later)? == NewTests::Fail {
            return Ok(false);
        }
        Ok(self.tests_run_before(check, changes, later)? == 0)
    }

    fn run(&mut self, check: &Check, overlay: Overlay) -> Result<CheckResult, CopyError> {
        let parts =
            overlay.iter().flat_map(|(path, content)| [path.as_bytes(), content.as_deref().unwrap_or(b"\0")]);
        let key = (check.run.clone(), Digest::of_all(parts));
        if !self.results.contains_key(&key) {
            self.results.insert(key.clone(), self.copy.run(check, overlay)?);
        }
        Ok(self.results[&key].clone())
    }
}

/// Rust's tests in a new module would be gone with it, and a run would show nothing of them.
fn go_with_their_code(changes: &TaskChanges) -> bool {
    let is_new_code =
        |file: &&EditedFile| matches!(file.role, FileRole::Code(_)) && file.before == FileContent::NoFile;
    let mut new_code = changes.files.iter().filter(is_new_code);
    new_code.clone().any(|file| changes.new_tests.iter().any(|test| test.path == file.path))
        && new_code.any(|file| file.product_in(&file.after).is_some_and(|code| !code.trim().is_empty()))
}

/// Whether a new test fails, or only files that the task has changed do not load.
fn names_a_new_test(result: &CheckResult, changes: &TaskChanges) -> bool {
    let Some(run) = &result.tests else { return false };
    // A title may have placeholders.
    let is_new = |function: &str| {
        changes.new_tests.iter().any(|test| match test.name.find(['%', '$']) {
            Some(at) => function.starts_with(&test.name[..at]),
            None => function == test.name,
        })
    };
    let is_changed = |printed: &str| changes.files.iter().any(|file| is_same_file(printed, &file.path));
    result.failing_tests().any(|test| is_new(&test.function))
        || (!run.unloaded.is_empty() && run.unloaded.iter().all(|unloaded| is_changed(&unloaded.file)))
}

fn as_before(changes: &TaskChanges) -> Overlay {
    changes.files.iter().filter_map(earlier_version).collect()
}

/// What stands in for a file of the product. The tests keep what they need: their data, settings and dependencies.
fn without_its_code(file: &EditedFile) -> Option<(String, Option<Vec<u8>>)> {
    match file.role {
        FileRole::Code(Language::Rust) if file.after != FileContent::NoFile => {
            let after = file.after.text()?;
            let tests = rust::split(&after).tests;
            if rust::is_module_of_tests(&file.path, &tests) {
                return None;
            }
            if tests.is_empty() {
                return earlier_version(file);
            }
            Some((file.path.clone(), Some(rust::with_tests_of(&after, &file.before.text()?).into_bytes())))
        }
        FileRole::Code(_) => earlier_version(file),
        FileRole::Other if !lists_dependencies(&file.path) => earlier_version(file),
        _ => None,
    }
}

fn lists_dependencies(path: &str) -> bool {
    let name = file_name(path);
    name.contains("lock") || name.starts_with("requirements") || matches!(name, "go.mod" | "go.sum")
}

/// `None` if its content is not known, so that it stays as it is.
fn earlier_version(file: &EditedFile) -> Option<(String, Option<Vec<u8>>)> {
    match &file.before {
        FileContent::NoFile => Some((file.path.clone(), None)),
        FileContent::Bytes(bytes) => Some((file.path.clone(), Some(bytes.clone()))),
        FileContent::Unknown => None,
    }
}
