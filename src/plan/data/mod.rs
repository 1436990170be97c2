//! Plans in JSON, JSON Lines and YAML. The tasks are the objects with `passes` or, where
//! none has that, those with `status` or `completed`.

mod entry;
mod json;
mod node;
mod tags;
#[cfg(test)]
mod tests;
mod yaml;

use std::ops::Range;

use anyhow::Result;

use super::attribute::{Attribute, AttributeKey};
use super::contents::Plan;
use super::format::Format;
use super::limits::{self, GOAL_BYTES};
use super::task::Mark;
use crate::text::head;
use entry::StateKey;
use node::DataNode;

const ANY_KEY: [StateKey; 3] = [StateKey::Passes, StateKey::Status, StateKey::Completed];

/// Whether a key is one that tasks are listed under. A list of invoices may have `status` too.
pub fn names_tasks(key: &str) -> bool {
    let key = key.to_lowercase();
    ["todo", "task", "stories", "features"].iter().any(|word| key.contains(word))
}

pub fn read(text: &str, format: Format, section: Option<&str>) -> Result<Plan> {
    let mut plan = Plan { format, ..Plan::default() };
    if text.trim().is_empty() {
        return Ok(plan);
    }
    let root = match format {
        Format::Json => json::parse(text)?,
        Format::JsonLines => json::parse_lines(text)?,
        _ => yaml::parse(text, 0..text.len())?,
    };
    plan.title = root.first_text(&["title", "name"]).and_then(super::title::telling);
    plan.goal =
        head(root.first_text(&["goal", "description", "project"]).unwrap_or_default(), GOAL_BYTES).into();
    add_tasks(text, tags::select(&root, section)?, &mut plan)?;

    let tags = tags::names(&root);
    if plan.tasks.is_empty() && tags.len() > 1 {
        let message = format!("only one tag is read; `section` picks one of {}", tags.join(", "));
        plan.warn(1, &message);
    }
    Ok(plan)
}

/// Adds the tasks of the YAML in that `range` of a Markdown plan's `text`.
pub fn read_front_matter(text: &str, range: Range<usize>, plan: &mut Plan) -> Result<()> {
    add_tasks(text, &yaml::parse(text, range)?, plan)
}

fn add_tasks(text: &str, root: &DataNode, plan: &mut Plan) -> Result<()> {
    let keys: &[StateKey] = if has_anywhere(root, &|node| StateKey::Passes.is_in(node)) {
        &[StateKey::Passes]
    } else {
        &[StateKey::Status, StateKey::Completed]
    };
    let has_list_of = |is_wanted: &dyn Fn(&DataNode) -> bool| {
        has_anywhere(root, &|node| node.items().iter().any(is_wanted))
    };
    // Beside a list of tasks, a `status` outside it describes the project or the document.
    let needs_list = keys != [StateKey::Passes]
        && (has_list_of(&|item| key_in(item, keys).is_some())
            || (key_in(root, keys).is_some() && has_list_of(&|_| true)));
    let mut reader = DataReader { text, keys, needs_list, plan, line: 1, counted_to: 0 };
    reader.visit_field(root, None)
}

fn has_anywhere(node: &DataNode, is_wanted: &dyn Fn(&DataNode) -> bool) -> bool {
    let mut inner = node.items().iter().chain(node.fields().iter().map(|(_, value)| value));
    is_wanted(node) || inner.any(|inner| has_anywhere(inner, is_wanted))
}

fn key_in(entry: &DataNode, keys: &[StateKey]) -> Option<StateKey> {
    keys.iter().copied().find(|key| key.is_in(entry))
}

struct DataReader<'a> {
    text: &'a str,
    keys: &'a [StateKey],
    /// Whether only the items of a list can be tasks.
    needs_list: bool,
    plan: &'a mut Plan,
    /// The number of the line at the offset `counted_to`. Counting on from there keeps reading linear.
    line: usize,
    counted_to: usize,
}

impl DataReader<'_> {
    /// `parent` is the index of the task that `node` lies in.
    fn visit_field(&mut self, node: &DataNode, parent: Option<usize>) -> Result<()> {
        let key = if self.needs_list { None } else { key_in(node, self.keys) };
        self.visit(node, key, parent)
    }

    /// `node` is a task if there is a `key` to read it by.
    fn visit(&mut self, node: &DataNode, key: Option<StateKey>, mut parent: Option<usize>) -> Result<()> {
        if entry::is_tombstone(node) {
            self.plan.deleted_ids.extend(node.first_text(&["id"]).map(str::to_owned));
            return Ok(());
        }
        if let Some(key) = key {
            parent = Some(self.add_task(node, key, parent)?);
        }
        for (name, value) in node.fields() {
            let lists_dependencies =
                Attribute::named(name, "").is_some_and(|named| named.key == AttributeKey::After);
            if names_tasks(name) && !value.is_map() {
                self.visit_items(value.items(), &ANY_KEY, parent)?;
            } else if !lists_dependencies {
                self.visit_field(value, parent)?;
            }
        }
        self.visit_items(node.items(), self.keys, parent)
    }

    fn visit_items(&mut self, items: &[DataNode], keys: &[StateKey], parent: Option<usize>) -> Result<()> {
        let usual_key = items.iter().find_map(|item| key_in(item, keys));
        for item in items {
            let mut key = key_in(item, keys);
            if let Some(usual_key) = usual_key
                && key.is_none()
            {
                key = self.key_for_odd_item(item, usual_key);
            }
            self.visit(item, key, parent)?;
        }
        Ok(())
    }

    /// Deals with an item that lacks the key which others in its list have.
    fn key_for_odd_item(&mut self, item: &DataNode, usual_key: StateKey) -> Option<StateKey> {
        if let Some(own_key) = key_in(item, &ANY_KEY) {
            return Some(own_key);
        }
        // ralphy's `completed` and the `status` of a todo with `content` are left out of a new task.
        let may_be_left_out = usual_key == StateKey::Completed || item.has("content");
        // YAML's `<<` takes fields from elsewhere.
        if item.is_map() && (may_be_left_out || item.has("<<")) {
            return Some(usual_key);
        }
        if item.is_map() || item.text().is_some() {
            let message = format!("this entry has no `{}`, so it is not a task", usual_key.name());
            let line = self.line_at(item.start);
            self.plan.warn(line, &message);
        }
        None
    }

    fn add_task(&mut self, node: &DataNode, key: StateKey, parent: Option<usize>) -> Result<usize> {
        limits::check_tasks(self.plan.tasks.len() + 1)?;
        let line = self.line_at(node.start);
        let mut task = entry::read(self.text, node, key, line, self.plan);
        task.parent = parent;
        let is_part_of_optional = parent.is_some_and(|parent| self.plan.tasks[parent].mark == Mark::Optional);
        if is_part_of_optional && task.mark != Mark::Claimed {
            task.mark = Mark::Optional;
        }
        self.plan.tasks.push(task);
        Ok(self.plan.tasks.len() - 1)
    }

    fn line_at(&mut self, offset: usize) -> usize {
        if let Some(passed) = self.text.get(self.counted_to..offset) {
            self.line += passed.matches('\n').count();
            self.counted_to = offset;
        }
        self.line
    }
}
