//! The reports that Maven and Gradle write without being asked.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::reports::read_files;
use super::runners::jvm::{self, GradleTask, TaskOutcome};
use super::runners::{TestRun, TestRunner};
use super::scripts::Scripts;
use crate::project::tree;
use crate::project::walk::Walker;
use crate::sys::files;
use crate::text::{pattern, plain};

/// As [`files::change_time`] gives it.
type Time = (i64, i64);

/// A check that has just ended.
pub(super) struct EndedCheck<'a> {
    pub root: &'a Path,
    pub line: &'a str,
    pub scripts: &'a Scripts,
    pub output: &'a [u8],
    pub started: SystemTime,
    pub has_passed: bool,
}

struct Report {
    /// From the root.
    path: PathBuf,
    written: Time,
}

impl EndedCheck<'_> {
    /// What Maven or Gradle has tested. `None` if the check runs neither, or that cannot be told.
    pub fn jvm_tests(&self) -> Option<TestRun> {
        let commands = self.commands();
        let names_build_tool = (commands.contains("mvn") || commands.contains("gradle"))
            && pattern!(r"(?m)\b(?:mvn[wd]?|gradlew?)(?:\.\w{3})?(?:\s|$)").is_match(commands.as_bytes());
        if !names_build_tool && !jvm::is_jvm_build(self.output) {
            return None;
        }
        let output = plain(&String::from_utf8_lossy(self.output));
        let tasks = jvm::gradle_tasks(&output);
        let (reports, build_files_changed) = look_through(self.root);
        let since = self.started.duration_since(UNIX_EPOCH).ok()?;
        let started = (since.as_secs().cast_signed(), i64::from(since.subsec_nanos()));

        let is_quiet_gradle = tasks.is_empty() && commands.contains("gradle") && self.has_passed;
        let mut counted = Vec::new();
        for report in &reports {
            if report.written >= started || report.is_reused(&tasks, &reports, self.root) {
                counted.push(report.path.as_path());
            } else if is_quiet_gradle && report.is_asked_for(&commands) {
                // Its task is up to date, unless a build file has switched it off since.
                if report.written < build_files_changed {
                    return None;
                }
                counted.push(report.path.as_path());
            }
        }
        let reported = read_files(self.root, counted.into_iter()).ok()?;
        if let Some(mut run) = jvm::read_jvm_build(&output, reported) {
            let has_modules = tasks.iter().any(|task| !task.project.is_empty());
            run.stopped_early |= has_modules && !self.has_passed && !commands.contains("--continue");
            return Some(run);
        }

        let has_run_unreported =
            tasks.iter().any(|task| task.name == "test" && task.outcome != TaskOutcome::Skipped);
        let is_for_tests =
            self.scripts.started.runners.contains(&TestRunner::Jvm) && !commands.contains("-x test");
        let leaves_tests_out =
            ["skipTests", "test.skip", "-x test"].iter().any(|flag| commands.contains(flag));
        let only_builds = leaves_tests_out && !is_for_tests;
        let ran_none =
            (is_for_tests && self.has_passed && !has_run_unreported) || jvm::says_no_tests(&output);
        if ran_none && !only_builds { Some(jvm::idle_jvm_build()) } else { None }
    }

    /// The check's line, and the text of the scripts that it reaches.
    fn commands(&self) -> String {
        let mut commands = self.line.to_owned();
        for name in self.scripts.digests().keys() {
            let bytes = tree::read(&self.root.join(self.scripts.file_of(name))).unwrap_or_default();
            commands.push('\n');
            commands.push_str(&String::from_utf8_lossy(&bytes));
        }
        commands
    }
}

impl Report {
    /// The module's folder and the task, for a report in `MODULE/build/test-results/TASK`.
    fn gradle_origin(&self) -> Option<(&Path, &str)> {
        let folder = self.path.parent()?;
        let results = folder.parent().filter(|results| results.ends_with("test-results"))?;
        Some((results.parent()?.parent()?, folder.file_name()?.to_str()?))
    }

    fn is_of(&self, task: &GradleTask, root: &Path) -> bool {
        let Some((module, name)) = self.gradle_origin() else { return false };
        let is_top = || {
            let has = |file: &str| root.join(module).join(file).exists();
            module.as_os_str().is_empty() || has("settings.gradle") || has("settings.gradle.kts")
        };
        name == task.name && if task.project.is_empty() { is_top() } else { module.ends_with(task.project) }
    }

    /// Whether Gradle says that it still holds.
    fn is_reused(&self, tasks: &[GradleTask], all: &[Report], root: &Path) -> bool {
        let Some((_, name)) = self.gradle_origin() else { return false };
        if let Some(own) = tasks.iter().find(|task| self.is_of(task, root)) {
            return own.outcome == TaskOutcome::Reused;
        }
        // A project need not be called as its folder is.
        let mut reused = tasks.iter().filter(|task| task.name == name && task.outcome == TaskOutcome::Reused);
        reused.any(|task| all.iter().all(|report| !report.is_of(task, root)))
    }

    /// Whether `commands` name its Gradle task.
    fn is_asked_for(&self, commands: &str) -> bool {
        let Some((module, name)) = self.gradle_origin() else { return false };
        let words: Vec<_> = commands.split([' ', '\t', '\n', ';']).collect();
        let names_it = |word: &str| {
            let mut parts = word.rsplit(':');
            let task = parts.next().unwrap_or_default();
            (task == name || (name == "test" && ["check", "build"].contains(&task)))
                && parts.next().is_none_or(|project| module.ends_with(project))
        };
        let is_excluded =
            words.windows(2).any(|pair| ["-x", "--exclude-task"].contains(&pair[0]) && names_it(pair[1]));
        !is_excluded && words.iter().any(|word| names_it(word))
    }
}

/// The reports below `root`, and when one of Gradle's build files last changed.
fn look_through(root: &Path) -> (Vec<Report>, Time) {
    // TestNG writes each test a second time into `junitreports`.
    let is_skipped = |name: &OsStr| {
        [".git", ".gradle", ".m2", "node_modules", "classes", "test-classes", "junitreports", "worktrees"]
            .iter()
            .any(|skipped| name == *skipped)
    };
    let mut reports = Vec::new();
    let mut build_files_changed = (0, 0);
    for entry in Walker::new(root).skip_names(is_skipped).sorted().entries() {
        let name = entry.file_name().to_string_lossy();
        let is_report = name.starts_with("TEST-") && name.ends_with(".xml");
        let is_build_file =
            [".gradle", ".gradle.kts", "gradle.properties"].iter().any(|end| name.ends_with(end));
        if !is_report && !is_build_file {
            continue;
        }
        let Ok(metadata) = entry.metadata() else { continue };
        let written = files::change_time(&metadata);
        if is_build_file {
            build_files_changed = build_files_changed.max(written);
        } else if let Ok(path) = entry.path().strip_prefix(root) {
            reports.push(Report { path: path.to_owned(), written });
        }
    }
    (reports, build_files_changed)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::checks::scripts_reached_by;
    use crate::project::Root;

    #[test]
    fn only_the_reports_that_hold_are_counted() {
        let folder = tempfile::tempdir().unwrap();
        // Each has a power of two of tests, so a sum tells which were read.
        for (place, tests) in [
            ("build/test-results/test", 1),
            ("tax/build/test-results/test", 2),
            ("tax/build/test-results/slow", 4),
            ("web/target/failsafe-reports", 8),
            ("web/target/surefire-reports/junitreports", 16),
        ] {
            let place = folder.path().join(place);
            std::fs::create_dir_all(&place).unwrap();
            let cases = "<testcase name='a'/>".repeat(tests);
            std::fs::write(place.join("TEST-A.xml"), format!("<testsuite>{cases}</testsuite>")).unwrap();
        }
        let passed = |line: &str, output: &str, started: SystemTime| {
            let scripts = scripts_reached_by(&[line.to_owned()], &Root::at(folder.path()), &|_| false);
            let output = output.as_bytes();
            let check = EndedCheck {
                root: folder.path(),
                line,
                scripts: &scripts,
                output,
                started,
                has_passed: true,
            };
            check.jvm_tests().map(|run| run.passed)
        };
        assert_eq!(passed("./mvnw -q verify", "", UNIX_EPOCH), Some(15));
        assert_eq!(passed("ci", "[INFO] BUILD SUCCESS", UNIX_EPOCH), Some(15));
        assert_eq!(passed("pytest", "", UNIX_EPOCH), None);

        let later = SystemTime::now() + Duration::from_secs(60);
        for (name, line, output, wanted) in [
            ("left from before", "mvn -q test", "", Some(0)),
            ("skipped by the pom", "mvn package", "[INFO] Tests are skipped.", Some(0)),
            ("only a build", "mvn package -DskipTests", "[INFO] Tests are skipped.", None),
            ("no goal that tests", "mvn compile", "[INFO] BUILD SUCCESS", None),
            ("up to date", "gradle test", "> Task :test UP-TO-DATE\n> Task :tax:test FROM-CACHE", Some(3)),
            ("a module is off", "gradle test", "> Task :test UP-TO-DATE\n> Task :tax:test SKIPPED", Some(1)),
            ("a module is gone", "gradle test", "> Task :test UP-TO-DATE", Some(1)),
            ("a module has another name", "gradle slow", "> Task :shop-tax:slow UP-TO-DATE", Some(4)),
            ("reports are off", "gradle test", "> Task :test", None),
            ("quiet", "./gradlew -q test", "", Some(3)),
            ("quiet, one module", "./gradlew -q :tax:test", "", Some(2)),
            ("quiet, only a build", "./gradlew -q build -x test", "", None),
        ] {
            assert_eq!(passed(line, output, later), wanted, "{name}");
        }
    }
}
