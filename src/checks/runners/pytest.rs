//! pytest. With `-q` twice it gives no summary, so its dots and its list of results stand in for one.

use std::collections::HashSet;

use super::TestRunner;
use super::partial_run::{MOST_FAILURES, MOST_PASSES, PartialRun};
use crate::text::{Digest, group, pattern};

#[derive(Default)]
pub(super) struct Pytest {
    session: Session,
    /// How many sessions its tests have started and not ended.
    inner_sessions: usize,
}

#[derive(Default)]
struct Session {
    part: OutputPart,
    /// How many tests it has said that it will run.
    announced: usize,
    /// The file whose dots are being printed.
    file: String,
    signs: Signs,
    has_reached_end: bool,
    /// The functions that `-v` has shown to pass. The list at the end repeats them.
    shown_passes: Vec<String>,
    /// Lines like those of the list, without its heading. They may be a log's, so they count only if no list comes.
    loose_lines: Vec<String>,
    listed_passes: usize,
    /// Of their whole names.
    passed_tests: HashSet<Digest>,
    listed_failures: usize,
    /// The headings of the failures, for a run whose `-r` leaves out their list.
    headings: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum OutputPart {
    #[default]
    Progress,
    Failures,
    List,
    /// Warnings, the output of passing tests, and what plugins add.
    Other,
}

#[derive(Default, PartialEq, Eq)]
struct Signs {
    passed: usize,
    failed: usize,
    skipped: usize,
}

impl Pytest {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if section_in(line) == Some("test session starts") {
            if partial.is_running() || self.session.is_telling_failure() {
                self.inner_sessions += 1;
            } else {
                self.finish(partial);
                partial.announce();
            }
        } else if let Some(counts) = summary_in(line, partial.is_running()) {
            if self.inner_sessions > 0 {
                self.inner_sessions -= 1;
            } else {
                std::mem::take(&mut self.session).end(counts, partial);
            }
        } else if self.inner_sessions > 0 {
            return false;
        } else if line.starts_with("Results (") && partial.is_running() {
            // pytest-pretty and pytest-sugar have a summary of their own.
            self.session.has_reached_end = true;
            self.finish(partial);
        } else {
            let is_through = self.session.has_reached_end && self.session.part != OutputPart::Failures;
            if is_through && !partial.is_running() && is_quiet_progress(line) {
                self.finish(partial);
            }
            return self.session.read(line, partial);
        }
        true
    }

    /// Ends a session that has given no summary.
    pub fn finish(&mut self, partial: &mut PartialRun) {
        let session = std::mem::take(&mut self.session);
        let has_signs = session.signs != Signs::default();
        let has_list = session.listed_passes + session.listed_failures > 0;
        let has_ended = has_list || session.has_reached_end || (has_signs && !session.headings.is_empty());
        if !has_ended {
            partial.break_off();
        }
        let Signs { passed, mut failed, skipped } = session.signs;
        if !has_signs || !session.has_reached_end {
            failed = failed.max(session.listed_failures);
        }
        let passed = passed.max(session.listed_passes).max(session.shown_passes.len());
        if has_ended {
            session.end(&format!("{passed} passed, {failed} failed, {skipped} skipped"), partial);
        } else if partial.run.is_cut_short {
            session.name_passes(partial);
            partial.run.passed += passed;
        }
    }
}

impl Session {
    fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        if let Some(title) = section_in(line) {
            partial.end_explanation();
            self.part = match title {
                "FAILURES" | "ERRORS" => OutputPart::Failures,
                "short test summary info" => OutputPart::List,
                "PASSES" | "XPASSES" | "XFAILURES" | "warnings summary" => OutputPart::Other,
                _ => self.part,
            };
        } else if let Some(file) = line.strip_prefix("ImportError while loading conftest '") {
            partial.summary(TestRunner::Pytest, "");
            partial.not_loaded(file.trim_end_matches(['\'', '.']), "ImportError");
        } else if line.starts_with("!!!") {
            partial.run.stopped_early |= line.contains("stopping after");
            partial.run.is_cut_short |=
                line.contains("outcomes.Exit: ") || line.contains(" KeyboardInterrupt !");
        } else if self.part != OutputPart::List
            && ["PASSED ", "FAILED ", "ERROR "].iter().any(|result| line.starts_with(result))
            && !line.ends_with("%]")
        {
            if self.loose_lines.len() < MOST_FAILURES {
                self.loose_lines.push(line.into());
            }
            return false;
        } else if self.part == OutputPart::Failures {
            let Some(heading) = heading_in(line) else { return false };
            partial.explain(heading);
            if self.headings.len() < MOST_FAILURES && !heading.ends_with(".py") {
                self.headings.push(heading.into());
            }
        } else if self.part == OutputPart::List {
            return self.read_list(line, partial);
        } else if partial.is_running()
            && let Some(announced) = announced_in(line)
        {
            self.announced = announced;
        } else {
            return self.read_progress(line, partial);
        }
        true
    }

    fn read_list(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        let (result, rest) = line.split_once(' ').unwrap_or_default();
        match result {
            "PASSED" | "XPASS" => {
                let Some((_, test)) = rest.split_once("::") else { return false };
                partial.pass(function_of(test));
                self.listed_passes += 1;
                if self.passed_tests.len() < MOST_PASSES {
                    self.passed_tests.insert(Digest::of(rest));
                }
                true
            }
            "FAILED" | "ERROR" => self.read_failure(rest, partial),
            _ => false,
        }
    }

    fn read_failure(&mut self, rest: &str, partial: &mut PartialRun) -> bool {
        let found =
            pattern!(r"^([^:]+?\.\w+)(?:::([^\[ ]+(?:\[.*?\])?))?(?: - .*)?$").captures(rest.as_bytes());
        let Some(found) = found else { return false };
        let file = group(&found, 1).unwrap_or_default();
        match group(&found, 2) {
            Some(test) => {
                // Only a doctest has a dot in its name.
                let lead = if function_of(test).contains('.') { DOCTEST } else { "" };
                let heading = format!("{lead}{}", test.replace("::", "."));
                let name = format!("{file}::{test}");
                if self.passed_tests.contains(&Digest::of(&name)) {
                    partial.take_back_case(function_of(test));
                }
                partial.fail(&name, function_of(test), Some(file), &heading);
            }
            None if file.ends_with(".py") => partial.not_loaded(file, ""),
            None => return false,
        }
        self.listed_failures += 1;
        true
    }

    /// "tests/test_a.py ..s. [ 50%]", its next line, or with `-v` "tests/test_a.py::test_b PASSED [ 50%]".
    fn read_progress(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        let is_quiet = is_quiet_progress(line);
        if !is_quiet && !partial.is_running() {
            return false;
        }
        if is_quiet {
            partial.begin();
        }
        let (text, is_at_end) = without_share(line);
        self.has_reached_end |= is_at_end;
        // xdist has "[gw0] [ 50%] PASSED tests/test_a.py::test_b".
        let passed = text.strip_suffix(" PASSED").or(text.split_once("] PASSED ").map(|(_, name)| name));
        if let Some((_, test)) = passed.and_then(|name| name.split_once("::")) {
            if self.shown_passes.len() < MOST_PASSES {
                self.shown_passes.push(function_of(test).into());
            }
            return true;
        }
        let has_share = text.len() < line.len();
        let mut signs = text;
        if let Some((stem, rest)) = text.rsplit_once(".py ") {
            signs = rest;
            if has_share {
                self.file = format!("{stem}.py");
                partial.clean_file(&self.file);
            }
        }
        if has_share && signs.contains(|sign| sign != '.') {
            partial.not_clean(&self.file);
        }
        if !signs.chars().all(|sign| SIGNS.contains(sign)) {
            return false;
        }
        self.signs.passed += signs.matches(['.', 'X']).count();
        self.signs.failed += signs.matches(['F', 'E']).count();
        self.signs.skipped += signs.matches(['s', 'x']).count();
        true
    }

    fn is_telling_failure(&self) -> bool {
        self.part == OutputPart::Failures && !self.headings.is_empty()
    }

    fn name_passes(&self, partial: &mut PartialRun) {
        if self.listed_passes == 0 {
            for function in &self.shown_passes {
                partial.pass(function);
            }
        }
    }

    fn end(mut self, counts: &str, partial: &mut PartialRun) {
        if self.listed_passes + self.listed_failures == 0 {
            for line in std::mem::take(&mut self.loose_lines) {
                self.read_list(&line, partial);
            }
        }
        self.name_passes(partial);
        if self.listed_failures == 0 {
            for heading in &self.headings {
                let name =
                    heading.strip_prefix(DOCTEST).map_or(heading.replacen('.', "::", 1), str::to_owned);
                partial.fail(&name, function_of(&name), None, heading);
            }
        }
        let has_failures = pattern!(r"[1-9]\d* (?:failed|error)").is_match(counts.as_bytes());
        if !has_failures {
            partial.all_files_loaded();
        }
        let before = partial.run.executed() + partial.run.skipped;
        partial.end_round(TestRunner::Pytest, counts);
        let tests = partial.run.executed() + partial.run.skipped - before;
        // A plugin may drop tests after they are announced, and `--fixtures` and its like run none.
        let is_short = (1..self.announced).contains(&tests) && !self.has_reached_end;
        partial.run.is_cut_short |= is_short && !has_failures;
    }
}

/// Those after the first six are of reruns and subtests.
const SIGNS: &str = ".XFEsxRuy,-";
const DOCTEST: &str = "[doctest] ";

/// "..s.   [ 50%]".
fn is_quiet_progress(line: &str) -> bool {
    if !line.ends_with(']') {
        return false;
    }
    let (signs, _) = without_share(line);
    !signs.is_empty() && signs.chars().all(|sign| SIGNS.contains(sign))
}

/// The line without the "[ 50%]" or "[2/4]" at its end, and whether it shows that all tests have run.
fn without_share(line: &str) -> (&str, bool) {
    let Some((text, share)) = line.strip_suffix(']').and_then(|rest| rest.rsplit_once(" [")) else {
        return (line, line.contains("] [100%] "));
    };
    match share.trim_start().split_once(['%', '/']) {
        Some((done, all)) if done.parse::<u32>().is_ok() => (text.trim_end(), share == "100%" || done == all),
        _ => (line, line.contains("] [100%] ")),
    }
}

/// "collected 10 items / 9 deselected / 1 selected", or xdist's "2 workers [10 items]".
fn announced_in(line: &str) -> Option<usize> {
    if !line.contains(" item") {
        return None;
    }
    let announcement = pattern!(
        r"^(?:(?:collecting \.\.\. )?collected |\d+ workers? \[)(\d+) items?(?:.* (\d+) deselected)?"
    );
    let found = announcement.captures(line.as_bytes())?;
    let number = |index| group(&found, index).and_then(|number| number.parse::<usize>().ok());
    Some(number(1)?.saturating_sub(number(2).unwrap_or(0)))
}

fn section_in(line: &str) -> Option<&str> {
    if line.starts_with('=') && line.ends_with('=') { Some(line.trim_matches(['=', ' '])) } else { None }
}

/// "=== 1 failed, 4 passed in 0.20s ===", which has no rules with `-q`. That of `--collect-only` has no counts.
fn summary_in(line: &str, has_header: bool) -> Option<&str> {
    let text = line.trim_matches(['=', ' ']);
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == 'n') || !text.contains(" in ") {
        return None;
    }
    if has_header && !line.starts_with('=') {
        return None;
    }
    // Plugins add results of their own, which can be trusted between rules.
    let summary = if has_header {
        pattern!(
            r"^(?:(?:[\d/]+|no) tests? collected.*|(\d+ [a-z][\w, ]*|no tests ran)) in [\d.]+ ?s(?:econds)?(?: \([\d:]+\))?$"
        )
    } else {
        pattern!(concat!(
            r"^(?:(?:[\d/]+|no) tests? collected.* |((?:\d+ (?:subtests )?(?:x?passed|x?failed|skipped|deselected|errors?|warnings?|rerun|retried),? )+|no tests ran ))",
            r"in [\d.]+ ?s(?:econds)?(?: \([\d:]+\))?$",
        ))
    };
    Some(group(&summary.captures(text.as_bytes())?, 1).unwrap_or_default())
}

fn heading_in(line: &str) -> Option<&str> {
    if !line.starts_with('_') || !line.ends_with('_') {
        return None;
    }
    let heading = line.trim_matches('_').strip_prefix(' ')?.strip_suffix(' ')?;
    let lead = ["ERROR collecting ", "ERROR at setup of ", "ERROR at teardown of "];
    let heading = lead.iter().find_map(|lead| heading.strip_prefix(lead)).unwrap_or(heading);
    // "_ _ _ _" divides a traceback, and plugins have headings with spaces.
    if heading.split('[').next()?.contains(' ') { None } else { Some(heading) }
}

/// `name` may be followed by a reason.
fn function_of(name: &str) -> &str {
    let name = name.split(['[', ' ']).next().unwrap_or(name);
    name.rsplit("::").next().unwrap_or(name)
}
