//! Finding the task that an id or a title stands for.

use std::collections::{HashMap, HashSet};

use crate::plan::contents::Plan;
use crate::plan::task::{After, Mark, Task};
use crate::plan::wording::{NUMBERING_WORDS, Wording, id_of, plain, strip_labels};

const NOTHING: [&str; 6] = ["", "none", "nothing", "n a", "na", "无"];
const WIDEST_RANGE: usize = 100;
/// Looking for a name inside the titles reads all of them, so it is done only this often.
const MOST_SEARCHES: usize = 200;

pub struct Directory<'p> {
    tasks: &'p [Task],
    titles: Vec<String>,
    /// For each id and title, the tasks that have it.
    by_name: HashMap<String, Vec<usize>>,
    /// The names of tasks that are no longer among `tasks`, and hold nothing up.
    settled: HashSet<String>,
    searched: HashMap<String, Option<usize>>,
}

impl<'p> Directory<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let tasks = &plan.tasks;
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, task) in tasks.iter().enumerate() {
            let mut names = names_of(task);
            // Task Master numbers the subtasks of each task from 1, and calls them 3.1 from outside.
            if let (Some(outer), Some(own)) = (task.parent.and_then(|parent| id(&tasks[parent])), id(task)) {
                names.push(key(&format!("{outer}.{own}")));
            }
            names.sort();
            names.dedup();
            for name in names {
                by_name.entry(name).or_default().push(index);
            }
        }
        let mut settled: HashSet<_> =
            plan.elsewhere.iter().filter(|task| task.mark == Mark::Claimed).flat_map(names_of).collect();
        settled.extend(plan.deleted_ids.iter().map(|id| key(id)));
        let titles = tasks.iter().map(|task| format!(" {} ", plain(&task.text))).collect();
        Self { tasks, titles, by_name, settled, searched: HashMap::new() }
    }

    /// What the task at `index` waits for, and the names in it that are unknown.
    pub fn look_up(&mut self, index: usize) -> (After, Vec<String>) {
        let mut after = After::default();
        let mut unknown = Vec::new();
        for value in self.tasks[index].declared.after.iter().flatten() {
            for name in self.split(value) {
                if NOTHING.contains(&key(without_note(name)).as_str()) {
                    continue;
                }
                after.names.push(name.to_owned());
                match self.find(name, index) {
                    Some(found) => after.tasks.extend(found),
                    None => unknown.push(name.to_owned()),
                }
            }
        }
        after.tasks.sort_unstable();
        after.tasks.dedup();
        (after, unknown)
    }

    /// A title may have commas and "and" of its own, so what is a name already is not split further.
    fn split<'v>(&self, value: &'v str) -> Vec<&'v str> {
        let mut names = vec![value.trim()];
        for separator in [";", ",", "，", "、", " and ", " & ", " + "] {
            let mut parts = Vec::new();
            for name in names {
                if self.by_name.contains_key(&key(name)) {
                    parts.push(name);
                } else {
                    parts.extend(name.split(separator).map(str::trim));
                }
            }
            names = parts;
        }
        names
    }

    fn find(&mut self, name: &str, asker: usize) -> Option<Vec<usize>> {
        for spelling in [name, without_note(name)] {
            if let Some(index) = self.named(spelling, asker) {
                return Some(vec![index]);
            }
            if self.settled.contains(&key(spelling)) {
                return Some(Vec::new());
            }
        }
        self.range(name, asker).or_else(|| Some(vec![self.search(name, asker)?]))
    }

    /// Of several tasks with one name, it is the nearest sibling of `asker`, else the nearest outer task.
    fn named(&self, name: &str, asker: usize) -> Option<usize> {
        const MOST_COMPARED: usize = 1000;

        let all = self.by_name.get(&key(name))?;
        let (before, from_asker) = all.split_at(all.partition_point(|&index| index < asker));
        let nearest = before.iter().rev().take(MOST_COMPARED).chain(from_asker.iter().take(MOST_COMPARED));
        let own = &self.tasks[asker];
        nearest.copied().min_by_key(|&index| {
            let task = &self.tasks[index];
            (task.parent != own.parent, index == asker, task.parent.is_some(), task.heading != own.heading)
        })
    }

    /// `T004-T008`
    fn range(&self, name: &str, asker: usize) -> Option<Vec<usize>> {
        for separator in [" through ", " to ", "..", "–", "-"] {
            if let Some((first, last)) = name.split_once(separator)
                && let (Some(first), Some(last)) = (self.named(first, asker), self.named(last, asker))
                && (first..first + WIDEST_RANGE).contains(&last)
            {
                return Some((first..=last).filter(|&index| index != asker).collect());
            }
        }
        None
    }

    /// The one other task whose title has these words in it.
    fn search(&mut self, name: &str, asker: usize) -> Option<usize> {
        let words = format!(" {} ", plain(name));
        if let Some(&found) = self.searched.get(&words).filter(|&&found| found != Some(asker)) {
            return found;
        }
        if self.searched.len() >= MOST_SEARCHES || !words.contains(char::is_alphabetic) {
            return None;
        }
        let mut with_words =
            (0..self.titles.len()).filter(|&index| index != asker && self.titles[index].contains(&words));
        let found = match (with_words.next(), with_words.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        };
        self.searched.insert(words, found);
        found
    }
}

fn id(task: &Task) -> Option<&str> {
    task.declared.id.as_deref().or_else(|| id_of(&task.text))
}

fn names_of(task: &Task) -> Vec<String> {
    let title = match &task.declared.id {
        Some(id) => task.text.strip_prefix(id).unwrap_or(&task.text),
        None => &task.text,
    };
    let list_number = id_of(task.lead.split('[').next().unwrap_or_default());
    let wordings = [&task.text, title, strip_labels(title), Wording::of(title).subject];
    wordings.into_iter().chain(id(task)).chain(list_number).map(key).collect()
}

/// "Task 3", "#3" and "**3.**" are one name.
fn key(name: &str) -> String {
    let name = plain(name);
    match name.split_once(' ') {
        Some((word, rest)) if NUMBERING_WORDS.contains(&word) && rest.starts_with(char::is_numeric) => {
            rest.into()
        }
        _ => name,
    }
}

/// "T2 (for the types)" without its brackets.
fn without_note(name: &str) -> &str {
    name.split_once(" (").map_or(name, |(before, _)| before)
}
