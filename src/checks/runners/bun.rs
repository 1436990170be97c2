//! `bun test`. It names no test that passes if an agent has started it.

use super::TestRunner;
use super::partial_run::PartialRun;

#[derive(Default)]
pub(super) struct Bun {
    /// The file whose tests run now.
    file: Option<String>,
    /// A failure is explained above its name, so its number serves as the heading.
    failures_seen: usize,
    this_start: Start,
}

#[derive(Default)]
struct Start {
    seen: Counts,
    /// The summary so far, which has a line for each count.
    stated: Option<Counts>,
    /// A long run lists its skipped and failed tests again at its end.
    is_repeating: bool,
}

#[derive(Default)]
struct Counts {
    passed: usize,
    failed: usize,
    skipped: usize,
    filtered_out: usize,
}

impl Bun {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if line.starts_with("bun test v") {
            self.this_start = Start::default();
            partial.announce();
        } else if line.starts_with("Bailed out after ") {
            partial.run.stopped_early = true;
        } else if !partial.is_running() {
            return false;
        } else if (line.starts_with("Ran ") && line.contains(" across ")) || has_found_no_test(line) {
            // With `--bail` it states no counts.
            let Start { seen, stated, .. } = std::mem::take(&mut self.this_start);
            let Counts { passed, failed, skipped, filtered_out } = stated.unwrap_or(seen);
            let counts =
                format!("{passed} passed, {failed} failed, {skipped} skipped, {filtered_out} filtered");
            partial.end_round(TestRunner::Bun, &counts);
        } else {
            return self.read_count(line) || (!self.this_start.is_repeating && self.read_test(line, partial));
        }
        true
    }

    fn read_count(&mut self, line: &str) -> bool {
        let (number, word) = line.trim_start().split_once(' ').unwrap_or_default();
        let Ok(number) = number.parse::<u32>() else { return false };
        let number = number as usize;
        match (word, &mut self.this_start.stated) {
            ("pass", stated) => *stated = Some(Counts { passed: number, ..Counts::default() }),
            ("skip" | "todo", Some(stated)) => stated.skipped += number,
            ("filtered out", Some(stated)) => stated.filtered_out = number,
            // A file that does not load is counted as both.
            ("fail" | "error" | "errors", Some(stated)) => stated.failed = stated.failed.max(number),
            ("tests skipped:" | "tests todo:" | "tests failed:", _) => self.this_start.is_repeating = true,
            _ => return false,
        }
        true
    }

    fn read_test(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if let Some(name) = line.strip_prefix("(pass) ").or(line.strip_prefix("✓ ")) {
            self.this_start.seen.passed += 1;
            partial.pass(title_of(without_time(name)));
        } else if let Some(name) = line.strip_prefix("(fail) ").or(line.strip_prefix("✗ ")) {
            let name = without_time(name);
            // That is a hook, and no test.
            if title_of(name) != "(unnamed)" {
                partial.fail(name, title_of(name), self.file.as_deref(), &self.failures_seen.to_string());
            }
            self.this_start.seen.failed += 1;
            self.failures_seen += 1;
        } else if line == "# Unhandled error between tests"
            && let Some(file) = &self.file
        {
            partial.not_loaded(file, "");
            partial.explain(file);
            return true;
        } else if let Some(file) = file_in(line) {
            self.file = Some(file.into());
        } else {
            return false;
        }
        let heading = self.failures_seen.to_string();
        partial.forget_explanation(&heading);
        partial.explain(&heading);
        true
    }
}

fn has_found_no_test(line: &str) -> bool {
    let leads = ["The following filters did not match", "No tests found!", "error: 0 test files matching"];
    leads.iter().any(|lead| line.starts_with(lead))
        || (line.starts_with("error: regex ") && line.contains(" matched 0 tests"))
}

/// The path in "src/a.test.ts:".
fn file_in(line: &str) -> Option<&str> {
    let file = line.trim_start_matches("::group::").strip_suffix(':')?;
    let (_, extension) = file.rsplit_once('.')?;
    let is_script = ["js", "ts"].contains(&extension.trim_start_matches(['c', 'm']).trim_end_matches('x'));
    if is_script && !file.starts_with(' ') { Some(file) } else { None }
}

/// Without " [0.08ms]", which a quick test may lack.
fn without_time(name: &str) -> &str {
    let Some((rest, time)) = name.rsplit_once(" [") else { return name };
    let number = time.strip_suffix("s]").map(|number| number.trim_end_matches('m'));
    if number.is_some_and(|number| number.parse::<f32>().is_ok()) { rest } else { name }
}

fn title_of(name: &str) -> &str {
    name.rsplit(" > ").next().unwrap_or(name)
}
