//! `cargo test` and nextest.

use super::TestRunner;
use super::partial_run::PartialRun;
use crate::text::one_line;

const MOST_PROGRAMS: usize = 1000;

#[derive(Default)]
pub(super) struct Cargo {
    place: OutputPart,
    /// The source of the test program that runs now.
    target: Option<String>,
    /// Whether this start of cargo has run a test. `None` until a start has been seen.
    has_tested: Option<bool>,
    /// How many tests each program has announced that has no result yet. A test may start a program too.
    announced: Vec<usize>,
    /// The results that came meanwhile. They are of a test's own programs, unless the first never ends.
    inner_results: Vec<String>,
    /// The compiler's latest error, until its place has been read.
    error: Option<String>,
    /// Each error so far with its file. They count once cargo says that it could not compile.
    errors: Vec<(String, String)>,
}

#[derive(Default, PartialEq, Eq)]
enum OutputPart {
    #[default]
    Elsewhere,
    InListOfFailures,
    /// nextest repeats the output of a failed test, which has a summary of its own.
    InNextest,
    AfterNextest,
}

impl Cargo {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        let text = line.trim_start();
        if let Some((name, place)) = panic_in(text) {
            // A doc test is a program of its own.
            if name != "main" {
                partial.explain(name);
                partial.locate(place);
            }
            return true;
        }
        if text.starts_with("Starting ") && text.contains(" across ") {
            self.place = OutputPart::InNextest;
        }
        if matches!(self.place, OutputPart::InNextest | OutputPart::AfterNextest)
            && self.read_nextest(text, partial)
        {
            return true;
        }
        self.place != OutputPart::InNextest
            && (self.read_test(line, partial) || self.read_build(text, partial))
    }

    fn read_test(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if let Some(counts) = line.strip_prefix("test result: ") {
            self.place = OutputPart::Elsewhere;
            self.read_result(counts, partial);
        } else if let Some(tests) = announced_in(line) {
            // Any script may say such a thing.
            let is_of_cargo = self.has_tested.is_some() || partial.is_expected;
            if is_of_cargo && self.announced.len() < MOST_PROGRAMS {
                self.announced.push(tests);
                partial.open_starts = 1;
            }
        } else if line == "failures:" {
            self.place = OutputPart::InListOfFailures;
            partial.end_explanation();
        } else if let Some(heading) = line.strip_prefix("---- ") {
            self.place = OutputPart::Elsewhere;
            if file_of_doc_test(heading).is_none() {
                // What the next test has printed comes before its panic.
                if heading.ends_with(" stdout ----") {
                    partial.end_explanation();
                }
                return false;
            }
            partial.explain(heading.trim_end_matches(" stdout ----"));
        } else if self.place == OutputPart::InListOfFailures
            && let Some(name) = line.strip_prefix("    ")
        {
            let file = file_of_doc_test(name).or(self.target.as_deref());
            partial.fail(without_line(name), function_of(name), file, name);
        } else if let Some(name) = line.strip_prefix("test ").and_then(|rest| rest.strip_suffix(" ... ok")) {
            partial.pass(function_of(name.trim_end_matches(" - should panic")));
        } else {
            return false;
        }
        true
    }

    fn read_result(&mut self, counts: &str, partial: &mut PartialRun) {
        let tests = tests_in(counts);
        if let Some(at) = self.announced.iter().rposition(|&announced| announced == tests) {
            self.announced.truncate(at);
        } else if self.announced.pop().is_some_and(|announced| tests < announced) {
            partial.run.is_cut_short |= counts.starts_with("ok");
        }
        if self.announced.is_empty() {
            self.inner_results.clear();
            self.count(counts, partial);
        } else if self.inner_results.len() < MOST_PROGRAMS {
            self.inner_results.push(counts.into());
        }
    }

    fn count(&mut self, counts: &str, partial: &mut PartialRun) {
        if self.has_tested == Some(true) {
            partial.summary(TestRunner::Cargo, counts);
        } else {
            let rounds = partial.run.rounds;
            partial.end_round(TestRunner::Cargo, counts);
            self.has_tested = self.has_tested.map(|_| partial.run.rounds > rounds);
        }
    }

    /// A test program that has no result by now will give none.
    pub fn finish(&mut self, partial: &mut PartialRun) {
        partial.break_off();
        self.announced.clear();
        for counts in std::mem::take(&mut self.inner_results) {
            self.count(&counts, partial);
        }
    }

    fn read_build(&mut self, text: &str, partial: &mut PartialRun) -> bool {
        let is_next_program =
            text.starts_with("Doc-tests ") || (text.starts_with("Running ") && text.contains(".rs ("));
        if is_next_program || text.starts_with("error: test failed, to rerun") {
            self.finish(partial);
        }
        // What a test's own cargo says is of no concern.
        if partial.is_running() {
            return false;
        }
        if text.starts_with("Finished ") {
            self.has_tested = Some(false);
            self.errors.clear();
        } else if let Some(target) = text.strip_prefix("Running ") {
            // A test in a module of its own is told by where it panics.
            let file =
                target.split(' ').next().filter(|file| file.ends_with(".rs") && !file.ends_with("/main.rs"));
            self.target = file.map(str::to_owned);
        } else if text.starts_with("error: could not compile") {
            let is_of_tests = text.contains("test)") || text.contains("(test \"");
            if is_of_tests {
                partial.summary(TestRunner::Cargo, "");
            }
            for (file, error) in self.errors.drain(..) {
                partial.not_loaded(&file, &error);
            }
        } else if text.starts_with("error: test failed, to rerun") {
            partial.run.stopped_early = true;
            // A test program that crashes gives no summary.
            self.error = None;
        } else if text.starts_with("process didn't exit successfully") && text.contains("(signal") {
            partial.summary(TestRunner::Cargo, "1 failed");
        } else if text.starts_with("error: no test target named") {
            partial.summary(TestRunner::Cargo, "");
        } else if text.starts_with("error: ")
            && (text.ends_with("target failed:") || text.ends_with("targets failed:"))
        {
            partial.run.stopped_early = false;
        } else if text.starts_with("error[") || text.starts_with("error: ") {
            self.error = Some(one_line(text, 200));
        } else if let Some(place) = text.strip_prefix("--> ")
            && let Some(error) = self.error.take()
            && self.errors.len() < 100
        {
            self.errors.push((file_in(place).into(), error));
        }
        false
    }

    fn read_nextest(&mut self, text: &str, partial: &mut PartialRun) -> bool {
        let Some((status, rest)) = text.split_once(" [") else { return false };
        let Some((time, rest)) = rest.split_once("s] ") else { return false };
        if time.trim_start_matches(['>', ' ']).parse::<f32>().is_err() {
            return false;
        }
        let name = rest.rsplit(' ').next().unwrap_or(rest);
        if status == "Summary" {
            self.place = OutputPart::AfterNextest;
            partial.run.stopped_early |= rest.split(' ').next().is_some_and(|count| count.contains('/'));
            partial.end_round(TestRunner::Cargo, rest);
        } else if status == "PASS" {
            partial.pass(function_of(name));
        } else if self.place == OutputPart::AfterNextest
            && ["FAIL", "TIMEOUT", "SIG", "ABORT"].iter().any(|word| status.contains(word))
        {
            partial.fail(name, function_of(name), None, name);
        }
        true
    }
}

/// The test and the file in "thread 'a::b' (7) panicked at src/lib.rs:11:26:".
fn panic_in(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.strip_prefix("thread '")?.split_once('\'')?;
    Some((name, file_in(rest.split_once("panicked at ")?.1)))
}

fn file_in(place: &str) -> &str {
    place.find(".rs:").map_or(place, |at| &place[..at + ".rs".len()])
}

/// The number in "running 5 tests".
fn announced_in(line: &str) -> Option<usize> {
    let rest = line.strip_prefix("running ")?;
    rest.strip_suffix(" tests").or(rest.strip_suffix(" test"))?.parse().ok()
}

/// How many tests "ok. 3 passed; 0 failed; 1 ignored; 0 measured; 2 filtered out" accounts for.
fn tests_in(counts: &str) -> usize {
    let numbers = counts.split(' ').filter_map(|word| word.parse::<u32>().ok());
    numbers.take(4).map(|number| number as usize).sum()
}

/// A doc test is called "src/lib.rs - add (line 12)", and the line moves with every edit above it.
pub(super) fn without_line(name: &str) -> &str {
    match name.split_once(" (line ") {
        Some((stable, _)) if file_of_doc_test(name).is_some() => stable.trim_end_matches(" -"),
        _ => name,
    }
}

fn file_of_doc_test(name: &str) -> Option<&str> {
    let (file, rest) = name.split_once(" - ")?;
    if rest.contains("(line ") { Some(file) } else { None }
}

/// rstest makes a module of the function, with a `case_1` for each case.
fn function_of(name: &str) -> &str {
    if file_of_doc_test(name).is_some() {
        return without_line(name);
    }
    let is_case = |part: &str| {
        part.strip_prefix("case_").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let mut parts = name.rsplit("::");
    let last = parts.next().unwrap_or(name);
    match parts.next() {
        Some(module) if is_case(last) && module != "tests" => module,
        _ => last,
    }
}
