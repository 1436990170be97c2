//! What counts in YAML front matter: `test_command`, `max_iterations`, a title and a list of tasks.

use std::ops::Range;

use anyhow::Result;
use granit_parser::{Event, Parser, ScalarStyle};

use super::contents::{IterationLimit, Plan};
use super::iteration_limit::NO_ENDLESS_LOOP;
use super::{data, line, title};
use crate::text::span_of;

/// Where the front matter is in a plan's text.
#[derive(Default)]
pub struct Extent {
    /// The offset at which it ends, or 0 if there is none.
    pub end: usize,
    pub task_list: Range<usize>,
}

/// Reads the front matter into `plan`.
pub fn read(text: &str, plan: &mut Plan) -> Result<Extent> {
    let Some(matter) = FrontMatter::find(text) else { return Ok(Extent::default()) };
    if let Some(entry) = matter.entry("test_command") {
        read_test_command(entry, plan);
    }
    if let Some(entry) = matter.entry("max_iterations") {
        read_max_iterations(entry, plan);
    }
    // Without any key, the two `---` are horizontal rules with Markdown between them.
    if !matter.lines.iter().any(|line| has_key(line)) {
        return Ok(Extent::default());
    }
    plan.title = ["title", "name"].iter().find_map(|key| title::telling(&matter.entry(key)?.value?));
    let task_list = matter.task_list(text).unwrap_or_default();
    if !task_list.is_empty() {
        data::read_front_matter(text, task_list.clone(), plan)?;
    }
    Ok(Extent { end: matter.end, task_list })
}

fn read_test_command(entry: FrontMatterEntry, plan: &mut Plan) {
    let Some(command) = entry.value else {
        plan.warn(entry.line, "`test_command` is not run: it is not a YAML string; put it in quotes");
        return;
    };
    if !command.is_empty() {
        plan.checks.push(command);
    }
}

fn read_max_iterations(entry: FrontMatterEntry, plan: &mut Plan) {
    match entry.value.unwrap_or_default().parse() {
        Ok(0) | Err(_) => plan.warn(entry.line, NO_ENDLESS_LOOP),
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

struct FrontMatterEntry {
    /// `None` if it cannot be read as a string.
    value: Option<String>,
    line: usize,
}

impl<'t> FrontMatter<'t> {
    fn find(text: &'t str) -> Option<Self> {
        let mut numbered = line::split(text).zip(1..);
        let (opener, opener_number) =
            numbered.find(|(line, _)| !line.trim().is_empty() && !is_comment(line))?;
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

    /// From the first key that holds tasks to the end of the last.
    fn task_list(&self, text: &str) -> Option<Range<usize>> {
        let mut found: Option<Range<usize>> = None;
        for lines in
            self.lines.chunk_by(|_, next| next.is_empty() || next.starts_with([' ', '\t', '-', '#', ']']))
        {
            let range = span_of(text, lines[0]).start..span_of(text, lines[lines.len() - 1]).end;
            let (key, value) = text[range.clone()].split_once(':').unwrap_or_default();
            let has_states =
                ["passes", "status", "completed"].iter().any(|state| value.contains(&format!("{state}:")));
            let lists_todos = key == "todos" && value.trim_start().starts_with('-');
            if lists_todos || (has_states && (data::names_tasks(key) || key == "steps")) {
                found = Some(found.map_or(range.start, |first| first.start)..range.end);
            }
        }
        found
    }

    /// Parses only the lines of `key`, since front matter is often invalid YAML in some other key.
    fn entry(&self, key: &str) -> Option<FrontMatterEntry> {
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
        Some(FrontMatterEntry { value: parse_value(&yaml, key), line: self.first_line_number + index })
    }
}

/// The string in `yaml`, which is a map with only that key. A key without a value gives an empty string.
fn parse_value(yaml: &str, key: &str) -> Option<String> {
    // YAML takes a first word with one `!` for a tag, and drops it from the command.
    let written = yaml.split_once(':')?.1.trim();
    if written.starts_with('!') && !written.starts_with("!!") {
        let is_negated_command = written.starts_with("! ") && !written.contains('\n');
        return if is_negated_command { Some(written.to_owned()) } else { None };
    }
    let mut scalars = Vec::new();
    let mut has_begun = false;
    for parsed in Parser::new_from_str(yaml) {
        match parsed.ok()?.0 {
            Event::MappingStart { .. } if !has_begun => has_begun = true,
            Event::MappingStart { .. } | Event::SequenceStart { .. } => return None,
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, tag: None, .. }
                if matches!(&*value, "~" | "null" | "Null" | "NULL") =>
            {
                scalars.push(String::new());
            }
            Event::Scalar { value, .. } => scalars.push(value.to_string()),
            _ => {}
        }
    }
    match &scalars[..] {
        [name, value] if name == key => Some(value.trim().to_owned()),
        _ => None,
    }
}

fn is_comment(line: &str) -> bool {
    line.starts_with("<!--") && line.trim_end().ends_with("-->")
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
