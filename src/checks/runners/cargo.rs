//! `cargo test` and nextest.

use super::TestRunner;
use super::partial_run::PartialRun;
use crate::text::one_line;

#[derive(Default)]
pub(super) struct Cargo {
    place: OutputPart,
    /// The source of the test program that runs now.
    target: Option<String>,
    /// Whether this start of cargo has run a test. `None` until a start has been seen.
    has_tested: Option<bool>,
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
            partial.explain(name);
            partial.locate(place);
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
            if self.has_tested == Some(true) {
                partial.summary(TestRunner::Cargo, counts);
            } else {
                let rounds = partial.run.rounds;
                partial.end_round(TestRunner::Cargo, counts);
                self.has_tested = self.has_tested.map(|_| partial.run.rounds > rounds);
            }
        } else if line == "failures:" {
            self.place = OutputPart::InListOfFailures;
            partial.end_explanation();
        } else if line.starts_with("---- ") {
            self.place = OutputPart::Elsewhere;
            return false;
        } else if self.place == OutputPart::InListOfFailures
            && let Some(name) = line.strip_prefix("    ")
        {
            partial.fail(name, function_of(name), self.target.as_deref(), name);
        } else if let Some(name) = line.strip_prefix("test ").and_then(|rest| rest.strip_suffix(" ... ok")) {
            partial.pass(function_of(name.trim_end_matches(" - should panic")));
        } else {
            return false;
        }
        true
    }

    fn read_build(&mut self, text: &str, partial: &mut PartialRun) -> bool {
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

/// rstest makes a module of the function, with a `case_1` for each case.
fn function_of(name: &str) -> &str {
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
