//! A Cursor plan may have each todo in its front matter and again as a box. That is one task.

use std::collections::{HashMap, HashSet};

use super::contents::Plan;
use super::task::{Mark, Task};
use super::wording::plain;
use super::words::{ALL, Share, TaskWords, Vocabulary, WordSet};
use crate::text::is_default;

/// A tick on either counts for both, so they must be much more alike than a task and its rewording.
const SHARED_WORDS: Share = ALL * 3 / 4;
/// Of the todos and of the boxes that have no exact twin, since each is compared with each.
const MOST_COMPARED: usize = 500;

/// Takes out each box that repeats a todo, and gives the todo what the box says.
pub fn join(plan: &mut Plan) {
    let todo_count = plan.tasks.partition_point(|task| task.editable.entry.is_some());
    if todo_count == 0 {
        return;
    }
    let (todos, boxes) = plan.tasks.split_at_mut(todo_count);
    let mut joined = HashSet::new();
    for (todo, twin) in pairs(todos, boxes) {
        take_in(&mut todos[todo], &boxes[twin]);
        joined.insert(boxes[twin].editable.marker.start);
    }
    plan.take_tasks(|task| joined.contains(&task.editable.marker.start));
}

/// The index of each todo that has a twin, and that of its box.
fn pairs(todos: &[Task], boxes: &[Task]) -> Vec<(usize, usize)> {
    let mut by_text: HashMap<String, Vec<usize>> = HashMap::new();
    // Backwards, so that `pop` gives the first.
    for (index, task) in boxes.iter().enumerate().rev() {
        by_text.entry(plain(&task.text)).or_default().push(index);
    }
    let mut pairs = Vec::new();
    let mut single_todos = Vec::new();
    for (index, todo) in todos.iter().enumerate() {
        match [content(todo), &todo.text].iter().find_map(|text| by_text.get_mut(&plain(text))?.pop()) {
            Some(twin) => pairs.push((index, twin)),
            None => single_todos.push(index),
        }
    }

    let mut vocabulary = Vocabulary::default();
    let mut left_over: Vec<usize> = by_text.into_values().flatten().collect();
    left_over.sort_unstable();
    let mut single_boxes = Vec::new();
    for index in left_over.into_iter().take(MOST_COMPARED) {
        single_boxes.push((index, vocabulary.task_words(&boxes[index].text)));
    }
    for index in single_todos.into_iter().take(MOST_COMPARED) {
        let todo = &todos[index];
        let wordings = [content(todo), &todo.text].map(|text| vocabulary.task_words(text));
        let is_twin = |(twin, words): &(usize, TaskWords)| {
            wordings.iter().any(|wording| are_alike(wording, words, &boxes[*twin].heading))
        };
        if let Some(position) = single_boxes.iter().position(is_twin) {
            pairs.push((index, single_boxes.remove(position).0));
        }
    }
    pairs
}

/// Its text without its id.
fn content(todo: &Task) -> &str {
    let id = todo.declared.id.as_deref().unwrap_or_default();
    todo.text.strip_prefix(id).filter(|rest| !rest.is_empty()).unwrap_or(&todo.text).trim_start()
}

/// One may have a note or a few words more. With a word in place of another, as "logout" for "login", they differ.
fn are_alike(todo: &TaskWords, twin: &TaskWords, twins_heading: &str) -> bool {
    let is_most_of =
        |part: &WordSet, whole: &WordSet| part.share_in(whole) == ALL && whole.share_in(part) >= SHARED_WORDS;
    let mut compared =
        vec![(&todo.all, &twin.all), (&todo.all, &twin.without_note), (&todo.without_note, &twin.all)];
    // Elsewhere another verb makes another task: "Verify the login" is not "Add the login".
    if plain(twins_heading).replace(' ', "").contains("todo") {
        compared.push((&todo.telling, &twin.telling));
    }
    compared.into_iter().any(|(one, other)| is_most_of(one, other) || is_most_of(other, one))
}

fn take_in(todo: &mut Task, twin: &Task) {
    // Cursor keeps the status and leaves the box, and other agents do the opposite.
    let marks = [todo.mark, twin.mark];
    let mut editable = twin.editable.clone();
    todo.editable.is_behind = todo.mark != Mark::Claimed && twin.mark == Mark::Claimed;
    editable.is_behind = twin.mark != Mark::Claimed && todo.mark == Mark::Claimed;
    todo.twin = Some(editable);
    for mark in [Mark::Optional, Mark::Claimed, Mark::Blocked] {
        if marks.contains(&mark) {
            todo.mark = mark;
        }
    }

    // What the box says besides, such as "(deferred)", counts too.
    if plain(&twin.text) != plain(content(todo)) {
        todo.notes.push(twin.text.clone());
    }
    todo.notes.extend_from_slice(&twin.notes);
    todo.checks.extend_from_slice(&twin.checks);
    todo.done_when.extend_from_slice(&twin.done_when);
    todo.because.extend_from_slice(&twin.because);
    todo.blocked = todo.blocked.take().or_else(|| twin.blocked.clone());
    todo.log = todo.log.take().or_else(|| twin.log.clone());
    todo.until = todo.until.or(twin.until);
    todo.created = todo.created.or(twin.created);
    if let Some(after) = &twin.declared.after {
        todo.declared.after.get_or_insert_default().extend_from_slice(after);
    }
    if is_default(&todo.declared.priority) {
        todo.declared.priority = twin.declared.priority;
    }
}

#[cfg(test)]
mod tests {
    use crate::plan::Mark::*;
    use crate::plan::{Document, Edit, Format};

    fn text(status: &str, body: &str) -> String {
        format!(
            "---\ntodos:\n  - id: login\n    content: Add the login endpoint to the API\n    status: {status}\n---\n### To-dos\n\n{body}\n"
        )
    }

    fn read(status: &str, body: &str) -> Document {
        Document::read(text(status, body).into(), Format::Markdown, None).unwrap()
    }

    fn boxed(marker: &str) -> String {
        format!("- [{marker}] Add the login endpoint to the API")
    }

    #[test]
    fn a_box_is_a_todos_twin_only_if_it_says_the_same() {
        for (words, tasks) in [
            ("Add the login endpoint to the API", 1),
            ("add the `login` endpoint to the API.", 1),
            ("**login**: Add the login endpoint to the API", 1),
            ("1. Add login endpoint to API", 1),
            ("Add the login endpoint", 1),
            ("Implement the login endpoint in the API", 1),
            ("Add the login endpoint to the REST API", 1),
            ("Add the login endpoint to the API (see the design for the fields)", 1),
            ("Add the logout endpoint to the API", 2),
            ("Add the login endpoint to the API, with rate limits and lockout", 2),
            ("Login works", 2),
            ("Deploy\n## Checks\n- [ ] Verify the login endpoint of the API", 3),
            ("Add the login endpoint to the API\n- [ ] Add the login endpoint to the API", 2),
        ] {
            assert_eq!(read("pending", &format!("- [ ] {words}")).plan.tasks.len(), tasks, "{words}");
        }
    }

    #[test]
    fn a_tick_in_either_place_is_a_claim_and_is_taken_back_there() {
        for (status, marker, status_after, marker_after) in [
            ("completed", "x", "pending", " "),
            ("completed", "~", "pending", "~"),
            ("in_progress", "x", "in_progress", " "),
        ] {
            let document = read(status, &boxed(marker));
            assert_eq!(document.plan.tasks[0].mark, Claimed, "{status} {marker}");
            let reopened = document.edited(&[Edit::Untick(0)]).unwrap().unwrap();
            assert_eq!(String::from_utf8(reopened).unwrap(), text(status_after, &boxed(marker_after)));
        }
        for (status, marker, want) in
            [("completed", "!", Blocked), ("cancelled", " ", Optional), ("pending", " ", Open)]
        {
            assert_eq!(read(status, &boxed(marker)).plan.tasks[0].mark, want, "{status} {marker}");
        }
    }

    #[test]
    fn only_a_ticked_box_is_stamped() {
        let stamped = read("pending", &boxed("x")).edited(&[Edit::Stamp(0)]).unwrap().unwrap();
        assert_eq!(stamped, text("pending", &(boxed("x") + " ✅ verified")).as_bytes());
        assert_eq!(read("completed", &boxed(" ")).edited(&[Edit::Stamp(0)]).unwrap(), None);
    }

    #[test]
    fn a_jobs_tick_in_either_place_is_taken_over() {
        let given = read("pending", &boxed(" "));
        for (status, body) in [
            ("completed", boxed(" ")),
            ("pending", boxed("x") + "\n  - because: see api.py"),
            ("completed", boxed("x")),
        ] {
            let taken = given.take_over(&given, 0, text(status, &body).as_bytes()).unwrap();
            assert_eq!(taken.plan.text(), text(status, &body));
            assert_eq!((taken.has_claim(), taken.unticked.plan.tasks[0].mark), (true, Open));
        }
        let edited = read("pending", &(boxed(" ") + "\n  - verify: `t`"));
        let taken = edited.take_over(&given, 0, text("pending", &boxed("x")).as_bytes()).unwrap();
        assert_eq!(taken.plan.text(), text("pending", &(boxed("x") + "\n  - verify: `t`")));
    }
}
