//! Reading a Markdown plan line by line, within the layout that the parser found.
//!
//! Boxes are read from the source, not from the parser's events, because people
//! write many that GFM does not know and a missed task ends a loop early.

use std::sync::Arc;

use anyhow::Result;

use super::attribute::{self, Attribute, Key, NOT_A_COMMAND};
use super::layout::{self, Layout, Region, Scope};
use super::marker::{self, Brackets, Line};
use super::{IterationLimit, Mark, Plan, Site, Task, Warning, front_matter, prose};
use crate::text::{head, one_line, span_of};

const GOAL_BYTES: usize = 8000;
const MOST_WARNINGS: usize = 200;

pub fn read(text: &str, section: Option<&str>) -> Result<Plan> {
    let mut plan = Plan::default();
    let body = front_matter::read(text, &mut plan);
    let layout = Layout::new(text, body);
    let mut reader = Reader {
        text,
        scope: layout.scope(section)?,
        plan,
        number: 0,
        heading: Arc::default(),
        enclosing: Vec::new(),
        wraps: false,
        conditions_indent: None,
    };
    let mut headings = layout.headings.iter().peekable();
    for source in layout::lines(text) {
        reader.number += 1;
        let line = Line::new(source);
        while let Some(heading) = headings.next_if(|heading| heading.start < span_of(text, source).end) {
            reader.heading = one_line(heading.title, 200).into();
            reader.enclosing.clear();
        }
        let region = layout.region_at(span_of(text, line.rest).start);
        reader.line(source, &line, region);
    }
    Ok(reader.finish())
}

struct Reader<'t> {
    text: &'t str,
    scope: Scope,
    plan: Plan,
    number: usize,
    heading: Arc<str>,
    /// The tasks that the current line may belong to, outermost first: indent and index.
    enclosing: Vec<(usize, usize)>,
    /// Whether the line before held a task's text, which this one may continue.
    wraps: bool,
    /// The indent of a bare `done when:`, whose conditions are the lines under it.
    conditions_indent: Option<usize>,
}

impl<'t> Reader<'t> {
    fn line(&mut self, source: &'t str, line: &Line<'t>, region: Option<Region>) {
        let wraps = std::mem::take(&mut self.wraps);
        if line.rest.is_empty() {
            return;
        }
        if let Some(region @ (Region::Hidden | Region::Unclosed | Region::Indented)) = region {
            return self.hidden(source, line, region);
        }
        while self.enclosing.pop_if(|(indent, _)| *indent >= line.indent).is_some() {}
        self.conditions_indent.take_if(|indent| *indent >= line.indent);

        let is_row = region == Some(Region::Table) || line.rest.starts_with('|');
        if let Some((brackets, mark)) = item_box(line) {
            self.task(source, &brackets, mark, None);
            self.enclosing.push((line.indent, self.plan.tasks.len() - 1));
            self.wraps = true;
        } else if !(is_row && self.row(line.rest)) {
            if let Some(message) = near_miss(line).filter(|_| self.in_section(source)) {
                self.warn(message);
            }
            match self.enclosing.last() {
                Some(&(_, task)) => self.under_task(task, line, wraps),
                None => self.outside_tasks(source, line),
            }
        }
    }

    fn hidden(&mut self, source: &str, line: &Line, region: Region) {
        let Some((_, mark)) = item_box(line).filter(|_| self.in_section(source)) else { return };
        match region {
            Region::Indented => self.warn("this box is indented as code, so it is not a task".into()),
            Region::Unclosed => {
                self.warn("this box is inside a fence or comment that is never closed".into());
                if mark != Mark::Claimed {
                    self.plan.swallowed.push((self.number, source.trim().into()));
                }
            }
            Region::Hidden | Region::Table => {}
        }
    }

    /// Adds the task whose box is in `source`, a line or a table cell.
    fn task(&mut self, source: &str, brackets: &Brackets, mark: Mark, label: Option<&str>) {
        let starred =
            brackets.after.strip_prefix('*').filter(|rest| rest.chars().next().is_none_or(marker::is_space));
        let written = starred.or(brackets.after.strip_prefix("** ")).unwrap_or(brackets.after);
        let stamp = marker::stamp_in(written);
        let at = span_of(written, stamp);
        let unstamped = [&written[..at.start], &written[at.end..]].concat();
        let (text, attributes) = attribute::split_inline(&unstamped);
        let mut task = Task {
            line: self.number,
            lead: source[..span_of(source, written).start].trim().into(),
            text: label.filter(|_| text.is_empty()).map_or(text, str::to_owned),
            mark: if mark == Mark::Open && starred.is_some() { Mark::Optional } else { mark },
            parent: self.enclosing.last().map(|&(_, index)| index),
            heading: self.heading.clone(),
            site: Site {
                marker: span_of(self.text, brackets.inside),
                open: " ",
                stamp: Some(span_of(self.text, stamp)),
            },
            ..Task::default()
        };
        for attribute in attributes {
            if let (Err(message), true) = (attribute.apply(&mut task), self.in_section(source)) {
                self.warn(message.into());
            }
        }
        self.plan.tasks.push(task);
    }

    /// Adds a task for each cell that begins with a box, and says if there was one.
    fn row(&mut self, row: &'t str) -> bool {
        let mut cells = Vec::new();
        let mut start = 0;
        for (at, _) in attribute::outside_code(row).filter(|&(at, c)| c == '|' && !row[..at].ends_with('\\'))
        {
            cells.push(&row[start..at]);
            start = at + 1;
        }
        cells.push(&row[start..]);
        let boxed = |cell: &'t str| {
            // A bare `[]` in a table is an empty list far more often than a box.
            let brackets = Brackets::new(Line::new(cell).rest).filter(|_| cell.trim() != "[]")?;
            Some((cell, brackets.mark()?, brackets))
        };
        let others = cells.iter().filter(|cell| boxed(cell).is_none()).map(|cell| cell.trim());
        let label = others
            .filter(|cell| !cell.is_empty() && Attribute::new(cell).is_none())
            .collect::<Vec<_>>()
            .join(" | ");
        let (label, mut attributes) = attribute::split_inline(&label);
        attributes.extend(cells.iter().filter_map(|cell| Attribute::new(cell.trim())));
        let before = self.plan.tasks.len();
        for (cell, mark, brackets) in cells.iter().copied().filter_map(boxed) {
            self.task(cell, &brackets, mark, Some(head(&label, 500)));
        }
        let Some(first) = self.plan.tasks.get_mut(before) else { return false };
        let unread: Vec<_> = attributes.iter().filter_map(|attribute| attribute.apply(first).err()).collect();
        unread.into_iter().for_each(|message| self.warn(message.into()));
        true
    }

    fn under_task(&mut self, index: usize, line: &Line, wraps: bool) {
        let in_section = self.in_section(line.rest);
        let task = &mut self.plan.tasks[index];
        let mut attributes = Vec::new();
        if let Some(attribute) = Attribute::new(line.rest) {
            if attribute.key == Key::DoneWhen && attribute.value.is_empty() {
                self.conditions_indent = Some(line.indent);
            }
            attributes.push(attribute);
        } else if self.conditions_indent.is_some() {
            task.done_when.push(line.rest.into());
        } else if wraps && !line.is_item {
            let text;
            (text, attributes) = attribute::split_inline(line.rest);
            task.text.extend([" ", &text].into_iter().filter(|_| !text.is_empty()));
            self.wraps = true;
        } else {
            task.notes.push(line.rest.into());
        }
        let unread: Vec<_> = attributes.iter().filter_map(|attribute| attribute.apply(task).err()).collect();
        for message in unread.into_iter().filter(|_| in_section) {
            self.warn(message.into());
        }
    }

    fn outside_tasks(&mut self, source: &str, line: &Line) {
        let start = span_of(self.text, source).start;
        let counts =
            self.in_section(source) || self.scope.introductions.iter().any(|range| range.contains(&start));
        if let Some(attribute) = Attribute::new(line.rest).filter(|found| found.key == Key::Verify) {
            match (attribute.code(), counts) {
                (Some(command), true) => self.plan.checks.push(command.into()),
                (Some(_), false) => {
                    self.warn("this `verify:` is not run: it belongs to another section".into())
                }
                (None, true) => self.warn(NOT_A_COMMAND.into()),
                (None, false) => {}
            }
            return;
        }
        match prose::iteration_limit(line.rest).filter(|_| self.plan.iterations.is_none()) {
            Some(0) => self.warn(prose::NO_ENDLESS_LOOP.into()),
            Some(value) => self.plan.iterations = Some(IterationLimit { value, line: self.number }),
            None => {}
        }
        if counts && self.plan.goal.len() < GOAL_BYTES {
            self.plan.goal.extend([head(source, GOAL_BYTES), "\n"]);
        }
    }

    fn in_section(&self, part: &str) -> bool {
        self.scope.section.contains(&span_of(self.text, part).end)
    }

    fn warn(&mut self, message: String) {
        let warning = Warning { line: self.number, message };
        if self.plan.warnings.len() < MOST_WARNINGS && self.plan.warnings.last() != Some(&warning) {
            self.plan.warnings.push(warning);
        }
    }

    fn finish(self) -> Plan {
        let Self { mut plan, scope, .. } = self;
        let before = plan.tasks.partition_point(|task| task.site.marker.start < scope.section.start);
        let elsewhere = plan.tasks.extract_if(.., |task| !scope.section.contains(&task.site.marker.start));
        plan.ticked_elsewhere = elsewhere.filter(|task| task.mark == Mark::Claimed).collect();
        for task in &mut plan.tasks {
            task.parent = task.parent.and_then(|parent| parent.checked_sub(before));
            if task.mark == Mark::Open && marker::reads_optional(&task.text) {
                task.mark = Mark::Optional;
            }
        }
        plan
    }
}

fn item_box<'t>(line: &Line<'t>) -> Option<(Brackets<'t>, Mark)> {
    let brackets = Brackets::new(line.rest).filter(|_| line.is_item)?;
    let mark = brackets.mark()?;
    Some((brackets, mark))
}

/// Why a line that is no task may have been meant as one.
fn near_miss(line: &Line) -> Option<String> {
    let rest = Line::new(line.rest.trim_start_matches('#')).rest;
    let advice = "so it is not a task; write `- [ ]` or `- [x]`";
    if let Some(brackets) = Brackets::new(rest).filter(Brackets::is_boxlike) {
        return Some(match brackets.mark() {
            Some(_) => format!("this box is not in a list, {advice}"),
            None => format!("`[{}]` is not a known marker, {advice}", one_line(brackets.inside, 20)),
        });
    }
    if rest.starts_with(['☐', '☑', '☒', '□', '⬜', '🔲']) || rest.contains("type=\"checkbox\"") {
        return Some(format!("this box is not made of brackets, {advice}"));
    }
    // A line with both boxes tells how to tick one.
    let stray = rest.contains("[ ]") && !rest.contains("[x]");
    (stray && attribute::outside_code(rest).any(|(at, _)| rest[at..].starts_with("[ ]")))
        .then(|| format!("this box is not at the start of a list item, {advice}"))
}
