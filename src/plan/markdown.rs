//! Reading a Markdown plan line by line, within the layout that the parser found.
//!
//! Boxes are read from the source, not from the parser's events, because people
//! write many that GitHub's Markdown does not know and a missed task ends a loop early.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;

use super::attribute::{self, Attribute, AttributeKey, NOT_A_COMMAND};
use super::contents::{IterationLimit, Plan};
use super::format::Format;
use super::iteration_limit::{self, NO_ENDLESS_LOOP};
use super::layout::{Heading, Layout, RegionKind};
use super::limits::{self, GOAL_BYTES};
use super::line::{self, PlanLine};
use super::marker::{self, Brackets, Checkbox};
use super::section::Section;
use super::table::TableRow;
use super::task::{Editable, Mark, Task};
use super::wording::id_of;
use super::{fence, front_matter, legend, near_miss, title, twins, unknown_marker};
use crate::text::{head, one_line, span_of};

const NESTED_FENCE: &str =
    "this fence is inside another of the same length; make the outer one longer, or end it first";
const MOST_LINES_BENEATH: usize = 8;
const HEADING_CHARS: usize = 200;
const ROW_LABEL_BYTES: usize = 500;

pub fn read(text: &str, section_title: Option<&str>) -> Result<Plan> {
    let mut plan = Plan::default();
    let front_matter = front_matter::read(text, &mut plan)?;
    let nested = fence::find_nested(text);
    for &line in &nested.line_numbers {
        plan.warn(line, NESTED_FENCE);
    }
    let layout = Layout::new(text, front_matter.end, &nested.marks);
    let section = Section::find(&layout.headings, section_title)?;
    if let Some(first) = layout.headings.iter().find(|heading| heading.level == 1) {
        plan.title = plan.title.or_else(|| title::telling(&one_line(first.title, HEADING_CHARS)));
    }

    let mut reader = MarkdownReader::new(text, &layout, section, plan);
    reader.unknown_markers = unknown_marker::find(text, front_matter.end, &layout);
    let mut headings = layout.headings.iter().peekable();
    for source in line::split(text) {
        reader.line_number += 1;
        let line_end = span_of(text, source).end;
        while let Some(heading) = headings.next_if(|heading| heading.start < line_end) {
            reader.enter_heading(heading);
        }
        if front_matter.task_list.contains(&span_of(text, source).start) {
            continue;
        }
        let line = PlanLine::new(source);
        let region = layout.region_at(span_of(text, line.content).start);
        reader.read_line(&line, region);
        limits::check_tasks(reader.plan.tasks.len())?;
    }
    let has_boxes = reader.plan.tasks.iter().any(|task| task.editable.entry.is_none());
    if !front_matter.task_list.is_empty() && !has_boxes {
        reader.plan.format = Format::Yaml;
    }
    let mut plan = reader.finish();
    twins::join(&mut plan);
    Ok(plan)
}

struct MarkdownReader<'t> {
    text: &'t str,
    layout: &'t Layout<'t>,
    section: Section,
    /// The offset of each.
    unknown_markers: HashSet<usize>,
    /// Until `finish`, its tasks include those of other sections and those with an unknown marker.
    plan: Plan,
    line_number: usize,
    heading: Arc<str>,
    /// The tasks that the current line may belong to, outermost first.
    enclosing: Vec<EnclosingTask>,
    /// The number of the last line that held a task's text. The line after it may continue that text.
    last_task_text_line: Option<usize>,
    /// The indent and key of a `done when:`, `after:` or `because:` whose values are the lines under it.
    listing: Option<(usize, AttributeKey)>,
    /// Whether the last line that was no list item or table row announced a legend.
    is_in_legend: bool,
}

struct EnclosingTask {
    indent: usize,
    index: usize,
}

impl<'t> MarkdownReader<'t> {
    fn new(text: &'t str, layout: &'t Layout<'t>, section: Section, plan: Plan) -> Self {
        Self {
            text,
            layout,
            section,
            unknown_markers: HashSet::new(),
            plan,
            line_number: 0,
            heading: Arc::default(),
            enclosing: Vec::new(),
            last_task_text_line: None,
            listing: None,
            is_in_legend: false,
        }
    }

    fn box_of_list_item<'l>(&self, line: &PlanLine<'l>) -> Option<Checkbox<'l>> {
        if line.is_list_item { self.box_at_start_of(line.content) } else { None }
    }

    /// `part` is a slice of the plan's text.
    fn box_at_start_of<'l>(&self, part: &'l str) -> Option<Checkbox<'l>> {
        let brackets = Brackets::at_start_of(part)?;
        if self.unknown_markers.contains(&span_of(self.text, brackets.inside).start) {
            return Some(Checkbox { brackets, mark: Mark::Open });
        }
        // As in `[TODO][list]`. In `[x][1]` a link follows the box.
        let is_link = brackets.inside.chars().filter(char::is_ascii_alphabetic).count() > 1
            && brackets.after.starts_with('[')
            && self.layout.has_link_at(span_of(self.text, part).start);
        let mark = brackets.mark()?;
        if is_link { None } else { Some(Checkbox { brackets, mark }) }
    }

    fn enter_heading(&mut self, heading: &Heading) {
        self.heading = one_line(heading.title, HEADING_CHARS).into();
        self.enclosing.clear();
    }

    fn read_line(&mut self, line: &PlanLine, region: Option<RegionKind>) {
        if line.content.is_empty() {
            return;
        }
        match region {
            Some(RegionKind::Closed) if line.content.starts_with("```") => {}
            Some(RegionKind::Closed) => self.note_beneath_last_task(line),
            Some(RegionKind::Unclosed) => self.read_unclosed_line(line),
            Some(RegionKind::IndentedCode) => self.read_indented_code(line),
            Some(RegionKind::Table) | None => self.read_visible_line(line, region),
        }
    }

    fn read_unclosed_line(&mut self, line: &PlanLine) {
        let Some(checkbox) = self.box_of_list_item(line) else { return };
        if !self.in_section(line.source) {
            return;
        }
        self.warn("this box is inside a fence or comment that is never closed");
        if checkbox.mark != Mark::Claimed {
            self.plan.swallowed.push((self.line_number, line.source.trim().into()));
        }
    }

    fn read_indented_code(&mut self, line: &PlanLine) {
        if self.box_of_list_item(line).is_some() && self.in_section(line.source) {
            self.warn("this box is indented as code, so it is not a task");
        }
    }

    fn read_visible_line(&mut self, line: &PlanLine, region: Option<RegionKind>) {
        self.leave_blocks_ended_by(line);

        if let Some(checkbox) = self.box_of_list_item(line) {
            if !legend::is_entry(checkbox.text_after(), self.is_in_legend) {
                self.is_in_legend = false;
                self.add_list_task(line, &checkbox);
            }
            return;
        }
        if region == Some(RegionKind::Table) || line.content.starts_with('|') {
            let row = TableRow::parse(line.content, |cell| self.box_at_start_of(cell));
            if !row.task_cells.is_empty() {
                if !row.is_legend(self.is_in_legend) {
                    self.add_row_tasks(&row);
                }
                return;
            }
        } else if !line.is_list_item {
            self.is_in_legend = legend::is_title(line.content);
        }
        if self.in_section(line.source)
            && let Some(message) = near_miss::warning(line)
        {
            self.warn(&message);
        }
        match self.enclosing.last() {
            Some(task) => self.read_under_task(task.index, line),
            None => self.read_outside_tasks(line),
        }
    }

    /// A line belongs to a task or to an attribute only if it is indented further.
    fn leave_blocks_ended_by(&mut self, line: &PlanLine) {
        while self.enclosing.last().is_some_and(|task| task.indent >= line.indent) {
            self.enclosing.pop();
        }
        if self.listing.is_some_and(|(indent, _)| indent >= line.indent) {
            self.listing = None;
        }
    }

    fn add_list_task(&mut self, line: &PlanLine, checkbox: &Checkbox) {
        let index = self.add_task(line.source, checkbox);
        self.enclosing.push(EnclosingTask { indent: line.indent, index });
        self.last_task_text_line = Some(self.line_number);
    }

    /// A box without text of its own is named by the row's label. The row's attributes go to its first task.
    fn add_row_tasks(&mut self, row: &TableRow) {
        let label = attribute::separate(&row.label);
        let first_index = self.plan.tasks.len();
        // One more than a plan may have is enough to refuse it.
        for cell in row.task_cells.iter().take(limits::MOST_TASKS + 1) {
            let index = self.add_task(cell.source, &cell.checkbox);
            let task = &mut self.plan.tasks[index];
            if task.text.is_empty() {
                task.text = head(&label.text, ROW_LABEL_BYTES).into();
            } else {
                task.declared.id = id_of(head(&label.text, ROW_LABEL_BYTES)).map(str::to_owned);
            }
        }
        for attribute in label.attributes.iter().chain(&row.attributes) {
            if let Err(message) = attribute.apply(&mut self.plan.tasks[first_index]) {
                self.warn(message);
            }
        }
    }

    /// Adds the task whose box is in `source`, a line or a table cell, and returns its index.
    fn add_task(&mut self, source: &str, checkbox: &Checkbox) -> usize {
        let written = checkbox.text_after();
        let stamp = marker::stamp_in(written);
        let stamp_range = span_of(written, stamp);
        let unstamped = [&written[..stamp_range.start], &written[stamp_range.end..]].concat();
        let separated = attribute::separate(&unstamped);
        let is_optional = checkbox.mark == Mark::Open
            && (checkbox.is_starred() || marker::has_optional_note(&separated.text));

        let index = self.plan.tasks.len();
        self.plan.tasks.push(Task {
            line: self.line_number,
            lead: source[..span_of(source, written).start].trim().into(),
            text: separated.text,
            mark: if is_optional { Mark::Optional } else { checkbox.mark },
            parent: self.enclosing.last().map(|task| task.index),
            heading: self.heading.clone(),
            editable: Editable {
                entry: None,
                marker: span_of(self.text, checkbox.brackets.inside),
                open_marker: Some(" "),
                stamp: Some(span_of(self.text, stamp)),
                is_behind: false,
            },
            ..Task::default()
        });
        self.apply_attributes(index, &separated.attributes, source);
        index
    }

    fn read_under_task(&mut self, index: usize, line: &PlanLine) {
        let follows_task_text = self.last_task_text_line == Some(self.line_number - 1);
        if let Some(attribute) = Attribute::parse(line.content) {
            if matches!(attribute.key, AttributeKey::DoneWhen | AttributeKey::After | AttributeKey::Because)
                && attribute.value.is_empty()
            {
                self.listing = Some((line.indent, attribute.key));
            }
            self.apply_attributes(index, &[attribute], line.content);
        } else if let Some((_, key)) = self.listing {
            self.apply_attributes(index, &[Attribute { key, value: line.content }], line.content);
        } else if follows_task_text && !line.is_list_item {
            self.continue_task_text(index, line);
        } else {
            self.plan.tasks[index].notes.push(line.content.into());
        }
    }

    fn continue_task_text(&mut self, index: usize, line: &PlanLine) {
        let separated = attribute::separate(line.content);
        if !separated.text.is_empty() {
            let task = &mut self.plan.tasks[index];
            task.text.push(' ');
            task.text.push_str(&separated.text);
        }
        self.apply_attributes(index, &separated.attributes, line.content);
        self.last_task_text_line = Some(self.line_number);
    }

    /// `source` is where the attributes are written. Faults in other sections get no warning.
    fn apply_attributes(&mut self, index: usize, attributes: &[Attribute], source: &str) {
        for attribute in attributes {
            if let Err(message) = attribute.apply(&mut self.plan.tasks[index])
                && self.in_section(source)
            {
                self.warn(message);
            }
        }
    }

    fn read_outside_tasks(&mut self, line: &PlanLine) {
        if let Some(attribute) = Attribute::parse(line.content)
            && attribute.key == AttributeKey::Verify
        {
            self.read_project_check(line, &attribute);
            return;
        }
        if self.plan.iterations.is_none() {
            self.read_iteration_limit(line);
        }
        self.note_beneath_last_task(line);
        if self.in_section_or_introduction(line) && self.plan.goal.len() < GOAL_BYTES {
            self.plan.goal.push_str(head(line.source, GOAL_BYTES));
            self.plan.goal.push('\n');
        }
    }

    fn note_beneath_last_task(&mut self, line: &PlanLine) {
        if let Some(task) = self.plan.tasks.last_mut()
            && Arc::ptr_eq(&task.heading, &self.heading)
            && task.prose_beneath.len() < MOST_LINES_BENEATH
        {
            task.prose_beneath.push(line.content.into());
        }
    }

    fn read_project_check(&mut self, line: &PlanLine, verify: &Attribute) {
        if self.in_section_or_introduction(line) {
            match verify.code() {
                Some(command) => self.plan.checks.push(command.into()),
                None => self.warn(NOT_A_COMMAND),
            }
        } else if verify.code().is_some() {
            self.warn("this `verify:` is not run: it belongs to another section");
        }
    }

    fn read_iteration_limit(&mut self, line: &PlanLine) {
        match iteration_limit::find(line.content) {
            Some(0) => self.warn(NO_ENDLESS_LOOP),
            Some(value) => self.plan.iterations = Some(IterationLimit { value, line: self.line_number }),
            None => {}
        }
    }

    /// `part` is a slice of the plan's text.
    fn in_section(&self, part: &str) -> bool {
        self.section.range.contains(&span_of(self.text, part).end)
    }

    fn in_section_or_introduction(&self, line: &PlanLine) -> bool {
        self.in_section(line.source) || self.section.is_introduced_at(span_of(self.text, line.source).start)
    }

    fn warn(&mut self, message: &str) {
        self.plan.warn(self.line_number, message);
    }

    fn finish(mut self) -> Plan {
        let is_unknown = |task: &Task| self.unknown_markers.contains(&task.editable.marker.start);
        let is_elsewhere = |task: &Task| !self.section.range.contains(&task.editable.marker.start);
        self.plan.elsewhere = self.plan.take_tasks(is_elsewhere);
        self.plan.elsewhere.retain(|task| !is_unknown(task));
        let unknown = self.plan.take_tasks(is_unknown);
        for task in &unknown {
            self.plan
                .warn(task.line, &near_miss::of_unknown_marker(&self.text[task.editable.marker.clone()]));
        }
        self.plan.unknown = unknown;
        // A task's text may go on over several lines, so it is only complete now.
        for task in &mut self.plan.tasks {
            if task.mark == Mark::Open
                && (marker::is_struck(&task.text) || marker::has_optional_note(&task.text))
            {
                task.mark = Mark::Optional;
            }
        }
        self.plan
    }
}
