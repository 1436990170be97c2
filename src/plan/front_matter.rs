//! The two keys of YAML front matter that count: `test_command` and `max_iterations`.

use std::collections::BTreeMap;

use super::iteration_limit::NO_ENDLESS_LOOP;
use super::{IterationLimit, Plan, Warning, line};
use crate::text::span_of;

/// Reads the front matter into `plan`. Returns the offset at which it ends, or 0 if there is none.
pub fn read(text: &str, plan: &mut Plan) -> usize {
    let Some(matter) = FrontMatter::find(text) else { return 0 };
    if let Some(entry) = matter.entry("test_command") {
        read_test_command(entry, plan);
    }
    if let Some(entry) = matter.entry("max_iterations") {
        read_max_iterations(entry, plan);
    }
    // Without any key, the two `---` are horizontal rules with Markdown between them.
    if matter.lines.iter().any(|line| has_key(line)) { matter.end } else { 0 }
}

fn read_test_command(entry: Entry, plan: &mut Plan) {
    let Some(command) = entry.value else {
        let message = "`test_command` is not run: it is not a YAML string; put it in quotes".into();
        plan.warnings.push(Warning { line: entry.line, message });
        return;
    };
    if !command.is_empty() {
        plan.checks.push(command);
    }
}

fn read_max_iterations(entry: Entry, plan: &mut Plan) {
    match entry.value.unwrap_or_default().parse() {
        Ok(0) | Err(_) => plan.warnings.push(Warning { line: entry.line, message: NO_ENDLESS_LOOP.into() }),
        Ok(value) => plan.iterations = Some(IterationLimit { value, line: entry.line }),
    }
}

struct FrontMatter<'t> {
    /// The lines between the two `---`.
    lines: Vec<&'t str>,
    first_line_number: usize,
    /// The offset of the end of the closing `---`.
    end: usize,
}

struct Entry {
    /// `None` if it cannot be read as a string.
    value: Option<String>,
    line: usize,
}

impl<'t> FrontMatter<'t> {
    fn find(text: &'t str) -> Option<Self> {
        let mut numbered = line::split(text).zip(1..);
        let (opener, opener_number) = numbered.find(|(line, _)| !line.trim().is_empty())?;
        if !is_delimiter(opener) {
            return None;
        }
        let mut lines = Vec::new();
        for (line, _) in numbered {
            if is_delimiter(line) {
                return Some(Self {
                    lines,
                    first_line_number: opener_number + 1,
                    end: span_of(text, line).end,
                });
            }
            lines.push(line);
        }
        None
    }

    /// Parses only the lines of `key`, since front matter is often invalid YAML in some other key.
    fn entry(&self, key: &str) -> Option<Entry> {
        let index = self.lines.iter().position(|line| starts_with_key(line, key))?;
        let mut yaml = self.lines[index].to_owned();
        for line in &self.lines[index + 1..] {
            let continues_value = line.is_empty() || line.starts_with([' ', '\t']);
            if !continues_value {
                break;
            }
            yaml.push('\n');
            yaml.push_str(line);
        }
        Some(Entry { value: parse_value(&yaml, key), line: self.first_line_number + index })
    }
}

/// A key without a value gives an empty string.
fn parse_value(yaml: &str, key: &str) -> Option<String> {
    let mut map: BTreeMap<String, Option<String>> = serde_saphyr::from_str(yaml).ok()?;
    let value = map.remove(key)?.unwrap_or_default();
    Some(value.trim().to_owned())
}

fn is_delimiter(line: &str) -> bool {
    line.trim_end() == "---"
}

fn has_key(line: &str) -> bool {
    line.split_once(':').is_some_and(|(key, _)| !key.contains(' '))
}

fn starts_with_key(line: &str, key: &str) -> bool {
    line.strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with(':'))
}
