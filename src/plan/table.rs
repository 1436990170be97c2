//! The cells of a table row, sorted by what they mean for a task.

use super::attribute::Attribute;
use super::code_span::outside_code;
use super::legend;
use super::line::PlanLine;
use super::marker::Checkbox;

pub struct TableRow<'t> {
    /// Each of these is a task.
    pub task_cells: Vec<TaskCell<'t>>,
    /// From the cells that are a `key: value`.
    pub attributes: Vec<Attribute<'t>>,
    /// The text of all the other cells.
    pub label: String,
}

/// A cell that begins with a box.
pub struct TaskCell<'t> {
    pub source: &'t str,
    pub checkbox: Checkbox<'t>,
}

impl<'t> TableRow<'t> {
    /// `box_at_start_of` says what is a box.
    pub fn parse(row: &'t str, box_at_start_of: impl Fn(&'t str) -> Option<Checkbox<'t>>) -> Self {
        let mut task_cells = Vec::new();
        let mut attributes = Vec::new();
        let mut label_parts = Vec::new();
        for cell in cells(row) {
            let text = cell.trim();
            // A bare `[]` in a table is an empty list far more often than a box.
            if text != "[]"
                && let Some(checkbox) = box_at_start_of(PlanLine::new(cell).content)
            {
                task_cells.push(TaskCell { source: cell, checkbox });
            } else if let Some(attribute) = Attribute::parse(text) {
                attributes.push(attribute);
            } else if !text.is_empty() {
                label_parts.push(text);
            }
        }
        Self { task_cells, attributes, label: label_parts.join(" | ") }
    }

    /// Whether it only says what its box means.
    pub fn is_legend(&self, is_under_title: bool) -> bool {
        let [cell] = &self.task_cells[..] else { return false };
        cell.checkbox.text_after().trim().is_empty()
            && (legend::is_state(&self.label) || legend::is_entry(&self.label, is_under_title))
    }
}

pub fn cells(row: &str) -> Vec<&str> {
    let mut cells = Vec::new();
    let mut start = 0;
    for (at, c) in outside_code(row) {
        if c == '|' && !row[..at].ends_with('\\') {
            cells.push(&row[start..at]);
            start = at + 1;
        }
    }
    cells.push(&row[start..]);
    cells
}
