//! Taking out of a failed check's output what the runners have printed only to name their passes.

use std::collections::BTreeMap;

use super::runners::split_go_event;
use crate::text::pattern;

pub fn without_passes(output: &str) -> String {
    let listed_pass = pattern!(r"(?:^|: )(?:PASSED|XPASS) [^\s:]+::");
    let mut kept = String::new();
    let mut packages: BTreeMap<String, GoTests> = BTreeMap::new();
    for line in output.lines().filter(|line| !listed_pass.is_match(line.as_bytes())) {
        let (package, text) = split_go_event(line).unwrap_or_else(|| (String::new(), line.to_owned()));
        packages.entry(package).or_default().sift(&text, &mut kept);
    }
    for tests in packages.values_mut() {
        tests.end_package(&mut kept);
    }
    kept
}

/// Shows the tests of `go test -v` as they are without it: only those that fail, with their lines below their names.
#[derive(Default)]
struct GoTests {
    /// The one that the lines now belong to.
    running: Option<String>,
    /// Of each that has no result yet.
    lines: BTreeMap<String, String>,
}

impl GoTests {
    fn sift(&mut self, line: &str, kept: &mut String) {
        let switches = ["=== RUN   ", "=== CONT  ", "=== NAME  ", "=== PAUSE "];
        if let Some(name) = switches.iter().find_map(|switch| line.strip_prefix(switch)) {
            self.running = Some(name.into());
        } else if let Some((result, name)) = result_in(line) {
            self.running = None;
            let lines = self.lines.remove(name).unwrap_or_default();
            if result == "FAIL" {
                kept.extend([line, "\n", &lines]);
            }
        } else if line.starts_with("ok  \t") || line.starts_with("FAIL\t") {
            self.end_package(kept);
            kept.extend([line, "\n"]);
        } else if let Some(name) = &self.running {
            self.lines.entry(name.clone()).or_default().extend([line, "\n"]);
        } else if line != "PASS" {
            kept.extend([line, "\n"]);
        }
    }

    /// A test that has crashed has no result.
    fn end_package(&mut self, kept: &mut String) {
        kept.extend(std::mem::take(self).lines.into_values());
    }
}

/// The two parts of "--- FAIL: TestA (0.00s)".
fn result_in(line: &str) -> Option<(&str, &str)> {
    let (result, rest) = line.split_once("--- ")?.1.split_once(": ")?;
    let (name, _) = rest.strip_suffix("s)")?.rsplit_once(" (")?;
    if ["PASS", "FAIL", "SKIP"].contains(&result) { Some((result, name)) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_about_failures_is_left() {
        for (name, output, wanted) in [
            ("pytest", "PASSED a.py::b\nFAILED a.py::c\n", "FAILED a.py::c\n"),
            (
                "Go's tests side by side",
                "=== RUN   A\n=== PAUSE A\n=== RUN   B\n  port 4711\n=== CONT  A\n  got 1\n--- PASS: B (0.00s)\n--- FAIL: A (0.00s)\n",
                "--- FAIL: A (0.00s)\n  got 1\n",
            ),
            ("a crash", "=== RUN   A\nfatal\nFAIL\tshop\t0.1s\n", "fatal\nFAIL\tshop\t0.1s\n"),
            ("JSON", r#"{"Action":"output","Package":"a","Output":"FAIL\n"}"#, "FAIL\n"),
            ("anything else", "a\n--- b: c\n", "a\n--- b: c\n"),
        ] {
            assert_eq!(without_passes(output), wanted, "{name}");
        }
    }
}
