//! Python's unittest, and Django's runner.

use super::TestRunner;
use super::partial_run::PartialRun;

#[derive(Default)]
pub(super) struct Unittest {
    /// From "Ran 5 tests", until the line with the result.
    ran: Option<usize>,
    /// With `-v`, the test that runs now. Its docstring or its output may come before its result.
    function: Option<String>,
    /// A failure's heading is below a rule, and a line of a log is not.
    is_below_rule: bool,
}

impl Unittest {
    pub fn read(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        let is_below_rule = std::mem::replace(&mut self.is_below_rule, line.ends_with("=========="));
        if let Some(rest) = line.strip_prefix("Ran ")
            && let Some((number, rest)) = rest.split_once(" test")
            && rest.contains(" in ")
        {
            self.ran = number.parse().ok();
        } else if ["OK", "FAILED", "NO TESTS RAN"].contains(&line.split(" (").next().unwrap_or(line))
            && let Some(ran) = self.ran.take()
        {
            read_result(line, ran, partial);
        } else if let Some(rest) = line.strip_prefix("FAIL: ").or(line.strip_prefix("ERROR: "))
            && let Some((function, place)) = test_in(rest)
            && is_below_rule
        {
            read_failure(function, place, partial);
        } else {
            return self.read_progress(line, partial);
        }
        true
    }

    fn read_progress(&mut self, line: &str, partial: &mut PartialRun) -> bool {
        let (name, result) = line.split_once(" ...").unwrap_or((line, ""));
        if name.ends_with(')')
            && let Some((function, place)) = test_in(name)
        {
            self.function = Some(function.into());
            if function.starts_with("test") && place.contains('.') && name.len() < line.len() {
                partial.begin();
            }
        }
        if (line == "ok" || result == " ok")
            && let Some(function) = self.function.take()
        {
            partial.pass(&function);
            return true;
        }
        false
    }
}

/// The two parts of "test_b (test_a.T.test_b)".
fn test_in(text: &str) -> Option<(&str, &str)> {
    let (function, rest) = text.split_once(" (")?;
    let (place, _) = rest.split_once(')')?;
    if function.contains(' ') || place.contains(' ') { None } else { Some((function, place)) }
}

fn read_failure(function: &str, place: &str, partial: &mut PartialRun) {
    if let Some(module) = place.strip_prefix("unittest.loader._FailedTest") {
        let module = module.strip_prefix('.').unwrap_or(function);
        let file = format!("{}.py", module.replace('.', "/"));
        partial.not_loaded(&file, "");
        return partial.explain(&file);
    }
    // Before Python 3.11 the place ends at the class.
    let class = place.strip_suffix(function).map_or(place, |class| class.trim_end_matches('.'));
    let file = class.rsplit_once('.').map(|(module, _)| format!("{}.py", module.replace('.', "/")));
    let name = format!("{class}.{function}");
    partial.fail(&name, function, file.as_deref().filter(|file| *file != "__main__.py"), &name);
    partial.explain(&name);
}

/// "FAILED (failures=1, skipped=1)".
fn read_result(line: &str, ran: usize, partial: &mut PartialRun) {
    let mut failed = 0;
    let mut skipped = 0;
    for (name, number) in line.split(['(', ',', ')']).filter_map(|part| part.trim().split_once('=')) {
        let number = number.parse::<u32>().unwrap_or_default() as usize;
        match name {
            "failures" | "errors" | "unexpected successes" => failed += number,
            _ => skipped += number,
        }
    }
    let passed = ran.saturating_sub(failed + skipped);
    partial.end_round(TestRunner::Unittest, &format!("{passed} passed, {failed} failed, {skipped} skipped"));
}
