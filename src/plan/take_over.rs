//! Taking what an agent has made of one task, in its own copy of the plan, into the real plan.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::contents::Followed;
use super::document::{Document, Edit};
use super::entry::{PlanVersion, asks_the_same, outside, with_entry_of, with_marks_of};
use super::matching::places;
use super::task::{Mark, Task};

pub struct TakenOver {
    /// The real plan, with that task's mark, subtasks and notes as the agent left them.
    pub plan: Document,
    /// The same, less the new ticks.
    pub unticked: Document,
    /// The task's index in both. `None` if the real plan has it no more.
    pub task: Option<usize>,
    /// The agent has also changed, added or removed tasks that were not its own.
    pub has_dropped_changes: bool,
    /// Why its copy cannot be read, so that nothing is taken from it.
    pub fault: Option<String>,
}

impl TakenOver {
    pub fn mark(&self) -> Option<Mark> {
        self.task.map(|index| self.plan.plan.tasks[index].mark)
    }

    /// Whether the agent says that the task, or a further part of it, is done.
    pub fn has_claim(&self) -> bool {
        match self.mark() {
            Some(Mark::Claimed) => true,
            Some(Mark::Open) => self.plan.raw() != self.unticked.raw(),
            Some(Mark::Blocked | Mark::Optional) | None => false,
        }
    }
}

impl Document {
    /// The agent was `given` a plan and its `task` with that index, and left the file as `returned`.
    pub fn take_over(&self, given: &Self, task: usize, returned: &[u8]) -> Result<TakenOver> {
        // Reading them again drops the tasks that were followed out of the section.
        let real = self.with_bytes(self.raw().to_vec())?;
        let given = given.with_bytes(given.raw().to_vec())?;
        let returned = given.with_bytes(returned.to_vec());
        let fault = returned.as_ref().err().map(|error| format!("{error:#}"));
        let mut returned = returned.unwrap_or_else(|_| given.clone());
        let own = given
            .plan
            .tasks
            .get(task)
            .context("a task that was sent back stands outside the plan's section\nhint: move it back")?;
        Arc::make_mut(&mut returned.plan)
            .follow([Followed { text: &own.text, was_sent_back: false }].into_iter());

        let in_real = places(&given.plan.tasks, &real.plan.tasks);
        let in_returned = places(&given.plan.tasks, &returned.plan.tasks);
        let family = given.plan.family(task);
        let returned_family = in_returned[task].map_or(0..0, |index| returned.plan.family(index));
        let has_dropped_changes = outside(&given, &family) != outside(&returned, &returned_family);
        let (Some(real_task), Some(returned_task)) = (in_real[task], in_returned[task]) else {
            return Ok(TakenOver {
                plan: real.clone(),
                unticked: real,
                task: in_real[task],
                has_dropped_changes,
                fault,
            });
        };

        let ours = PlanVersion { document: &real, task: real_task };
        let theirs = PlanVersion { document: &returned, task: returned_task };
        let is_as_given = ours.entry_texts() == PlanVersion { document: &given, task }.entry_texts();
        let asks_no_less = family.clone().all(|index| {
            in_returned[index].is_some_and(|now| {
                returned_family.contains(&now)
                    && asks_no_less(&returned.plan.tasks[now], &given.plan.tasks[index])
            })
        });
        let whole = if is_as_given && asks_no_less { with_entry_of(ours, theirs) } else { None };
        let plan = match whole {
            Some(plan) => plan,
            None => {
                // The agent has not seen what the person has written meanwhile.
                let is_as_given = |index: &usize| {
                    in_real[*index]
                        .is_some_and(|now| asks_the_same(&given.plan.tasks[*index], &real.plan.tasks[now]))
                };
                let pairs =
                    family.filter(is_as_given).filter_map(|index| in_real[index].zip(in_returned[index]));
                with_marks_of(&real, &returned, pairs)?
            }
        };
        let unticked = without_new_ticks(&plan, ours)?;
        Ok(TakenOver { plan, unticked, task: Some(real_task), has_dropped_changes, fault })
    }
}

/// A note on a finished or blocked task may stand in its text; the gate weighs that as it always does.
fn asks_no_less(now: &Task, given: &Task) -> bool {
    let has_all = |now: &[String], given: &[String]| given.iter().all(|item| now.contains(item));
    let is_same_task = match now.mark {
        Mark::Claimed | Mark::Blocked => true,
        Mark::Open | Mark::Optional => now.text == given.text && now.mark == given.mark,
    };
    is_same_task
        && has_all(&now.checks, &given.checks)
        && has_all(&now.done_when, &given.done_when)
        && now.after.names == given.after.names
        && now.until == given.until
}

fn without_new_ticks(merged: &Document, before: PlanVersion) -> Result<Document> {
    let earlier = &before.document.plan.tasks[before.document.plan.family(before.task)];
    let was_ticked =
        |task: &Task| earlier.iter().any(|old| old.mark == Mark::Claimed && old.text == task.text);
    let mut edits = Vec::new();
    for index in merged.plan.family(before.task) {
        let task = &merged.plan.tasks[index];
        if task.mark == Mark::Claimed && !was_ticked(task) {
            edits.push(Edit::Untick(index));
        }
    }
    if merged.cannot_reopen(&edits).is_some() {
        return Ok(before.document.clone());
    }
    match merged.edited(&edits)? {
        Some(bytes) => merged.with_bytes(bytes),
        None => Ok(merged.clone()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Format;

    fn take(format: Format, given: &str, real: &str, returned: &str) -> TakenOver {
        let read = |text: &str| Document::read(text.into(), format, None).unwrap();
        read(real).take_over(&read(given), 0, returned.as_bytes()).unwrap()
    }

    #[test]
    fn only_the_own_task_is_taken_over() {
        let given = "- [ ] Add login\n  - verify: `t`\n- [ ] Send mail\n";
        let real = "- [ ] Add login\n  - verify: `t`\n- [x] Send mail\n";
        for (name, returned, own, has_claim, has_dropped_changes) in [
            (
                "a tick",
                "- [x] Add login\n  - verify: `t`\n- [ ] Send mail",
                "- [x] Add login\n  - verify: `t`",
                true,
                false,
            ),
            (
                "another deleted",
                "- [x] Add login\n  - verify: `t`",
                "- [x] Add login\n  - verify: `t`",
                true,
                true,
            ),
            (
                "its check removed",
                "- [x] Add login\n- [ ] Send mail",
                "- [x] Add login\n  - verify: `t`",
                true,
                false,
            ),
            ("itself deleted", "- [ ] Send mail", "- [ ] Add login\n  - verify: `t`", false, false),
            (
                "made optional",
                "- [ ] Add login (optional)\n  - verify: `t`\n- [ ] Send mail",
                "- [ ] Add login\n  - verify: `t`",
                false,
                false,
            ),
            (
                "subtasks",
                "- [ ] Add login\n  - verify: `t`\n\n  - [x] Form\n  - [ ] Cookie\n- [ ] Send mail",
                "- [ ] Add login\n  - verify: `t`\n\n  - [x] Form\n  - [ ] Cookie",
                true,
                false,
            ),
            (
                "blocked",
                "- [!] Add login\n  - verify: `t`\n  - blocked: no key\n- [x] Send mail",
                "- [!] Add login\n  - verify: `t`\n  - blocked: no key",
                false,
                true,
            ),
        ] {
            let taken = take(Format::Markdown, given, real, returned);
            assert_eq!(taken.plan.text(), format!("{own}\n- [x] Send mail\n"), "{name}");
            assert_eq!(
                taken.unticked.text(),
                format!("{}\n- [x] Send mail\n", own.replace("[x]", "[ ]")),
                "{name}"
            );
            assert_eq!(
                (taken.has_claim(), taken.has_dropped_changes),
                (has_claim, has_dropped_changes),
                "{name}"
            );
        }
    }

    #[test]
    fn every_format_keeps_its_other_bytes() {
        for (name, format, given, returned, wanted) in [
            (
                "JSON, written anew",
                Format::Json,
                r#"[ {"id": "a", "passes": false}, {"id": "b", "passes": false} ]"#,
                r#"[{"id":"a","passes":true,"notes":"ok"},{"id":"b","passes":true}]"#,
                r#"[ {"id":"a","passes":true,"notes":"ok"}, {"id": "b", "passes": false} ]"#,
            ),
            (
                "YAML",
                Format::Yaml,
                "tasks:\n  - title: a\n    completed: false\n  - title: b\n    completed: false\n",
                "tasks:\n  - title: a\n    completed: false\n    blocked: no key\n",
                "tasks:\n  - title: a\n    completed: false\n    blocked: no key\n  - title: b\n    completed: false\n",
            ),
            (
                "YAML, indented anew",
                Format::Yaml,
                "tasks:\n  - title: a\n    completed: false\n  - title: b\n    completed: false\n",
                "tasks:\n- title: a\n  completed: true\n  because: see a.py\n- title: b\n  completed: false\n",
                "tasks:\n  - title: a\n    completed: true\n    because: see a.py\n  - title: b\n    completed: false\n",
            ),
            (
                "CRLF",
                Format::Markdown,
                "- [ ] a\r\n- [ ] b\r\n",
                "- [x] a\n- [x] b\n",
                "- [x] a\r\n- [ ] b\r\n",
            ),
            (
                "broken JSON",
                Format::Json,
                r#"[{"id": "a", "passes": false}]"#,
                "[{",
                r#"[{"id": "a", "passes": false}]"#,
            ),
        ] {
            assert_eq!(take(format, given, given, returned).plan.text(), wanted, "{name}");
        }
    }

    #[test]
    fn an_edit_that_the_person_has_made_meanwhile_stays() {
        let taken = take(Format::Markdown, "- [ ] a\n", "- [ ] new\n- [ ] a\n  - verify: `t`\n", "- [x] a\n");
        assert_eq!((taken.plan.text(), taken.task), ("- [ ] new\n- [x] a\n  - verify: `t`\n", Some(1)));
    }
}
