//! Merging the person's edits to a plan with what a run has made of it meanwhile.
//!
//! A task that the person has changed is as they wrote it. Any other keeps its tick, subtasks and notes.
//! Git's merge would not do, since a tick conflicts with any edit to the line beside it.

use std::ops::Range;

use anyhow::Result;
use gix_imara_diff::{Algorithm, Diff, Hunk, InternedInput};

use super::document::Document;
use super::entry::{PlanVersion, is_same, with_entry_of, with_marks_of};
use super::matching::places;
use crate::text::Splice;

/// Each list has the texts of tasks.
pub struct MergedPlan {
    pub plan: Document,
    /// These three are the person's doing.
    pub added: Vec<String>,
    pub changed: Vec<String>,
    pub removed: Vec<String>,
    /// The run had added these where the person's version has no place for them.
    pub dropped: Vec<String>,
}

impl Document {
    /// This is the run's version. It has come from `base`, and so has the person's, which is `edited`.
    pub fn with_edits(&self, base: &Self, edited: &Self) -> Result<MergedPlan> {
        // Entries move as a whole, so they are kept out of the merge of the lines.
        let mut bare = self.clone();
        for (in_base, in_run) in top_tasks_from_the_end(base, self) {
            let given = PlanVersion { document: base, task: in_base };
            let own = PlanVersion { document: &bare, task: in_run };
            if own.entry_texts() != given.entry_texts()
                && let Some(as_given) = with_entry_of(own, given)
            {
                bare = as_given;
            }
        }
        let mut plan = with_other_lines(edited, base, &bare).unwrap_or_else(|| edited.clone());
        plan = with_progress(plan, base, self)?;

        let of_run = new_tasks(base, self);
        let mut dropped = new_tasks(&plan, self);
        dropped.retain(|text| of_run.contains(text));

        let mut changed = Vec::new();
        let mut removed = Vec::new();
        for (task, place) in base.plan.tasks.iter().zip(places(&base.plan.tasks, &edited.plan.tasks)) {
            match place {
                None => removed.push(task.text.clone()),
                Some(place) if !is_same(task, &edited.plan.tasks[place]) => changed.push(task.text.clone()),
                Some(_) => {}
            }
        }
        Ok(MergedPlan { plan, added: new_tasks(base, edited), changed, removed, dropped })
    }
}

/// Of each task that is in both and has no parent, its index in `base` and in `later`.
/// The last comes first, so that changing one moves none of those still to come.
fn top_tasks_from_the_end(base: &Document, later: &Document) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for (index, place) in places(&base.plan.tasks, &later.plan.tasks).into_iter().enumerate() {
        if let Some(place) = place
            && base.plan.tasks[index].parent.is_none()
        {
            pairs.push((index, place));
        }
    }
    pairs.sort_by_key(|&(_, place)| std::cmp::Reverse(place));
    pairs
}

/// Gives each task of `plan` that is still as in `base` what `of_run` has made of it.
fn with_progress(mut plan: Document, base: &Document, of_run: &Document) -> Result<Document> {
    let in_run = places(&base.plan.tasks, &of_run.plan.tasks);
    let in_plan = places(&base.plan.tasks, &plan.plan.tasks);
    for (index, place) in top_tasks_from_the_end(base, &plan) {
        let given = PlanVersion { document: base, task: index };
        let own = PlanVersion { document: &plan, task: place };
        let worked_on = in_run[index].map(|task| PlanVersion { document: of_run, task });
        if worked_on.is_some_and(|worked_on| worked_on.entry_texts() == given.entry_texts()) {
            continue;
        }
        if let Some(worked_on) = worked_on
            && have_same_words(own, given)
            && let Some(whole) = with_entry_of(own, worked_on)
        {
            plan = whole;
            continue;
        }
        let is_untouched = |part: &usize| {
            in_plan[*part]
                .and_then(|place| plan.plan.tasks.get(place))
                .is_some_and(|now| is_same(&base.plan.tasks[*part], now))
        };
        let pairs =
            base.plan.family(index).filter(is_untouched).filter_map(|part| in_plan[part].zip(in_run[part]));
        plan = with_marks_of(&plan, of_run, pairs)?;
    }
    Ok(plan)
}

fn have_same_words(one: PlanVersion, other: PlanVersion) -> bool {
    let both = one.entry_texts().zip(other.entry_texts());
    both.is_some_and(|(one, other)| one.join(" ").split_whitespace().eq(other.join(" ").split_whitespace()))
}

/// The tasks of `later` that none of `earlier` has become.
fn new_tasks(earlier: &Document, later: &Document) -> Vec<String> {
    let places = places(&earlier.plan.tasks, &later.plan.tasks);
    let new = later.plan.tasks.iter().enumerate().filter(|(index, _)| !places.contains(&Some(*index)));
    new.map(|(_, task)| task.text.clone()).collect()
}

/// `edited` with the lines that `of_run` has changed and the person has not, if their edits are then still whole.
fn with_other_lines(edited: &Document, base: &Document, of_run: &Document) -> Option<Document> {
    let persons = changed_lines(base.text(), edited.text());
    let mut splices = Vec::new();
    for Hunk { before, after } in changed_lines(base.text(), of_run.text()) {
        if persons.iter().any(|own| own.before.start < before.end && before.start < own.before.end) {
            continue;
        }
        let last_above = persons.iter().rfind(|own| own.before.end <= before.start);
        let start = last_above.map_or(before.start, |own| own.after.end + before.start - own.before.end);
        let range = bytes_of(edited.text(), start..start + before.end - before.start);
        let mut with = of_run.text()[bytes_of(of_run.text(), after)].to_owned();
        if !with.is_empty() && !with.ends_with('\n') {
            with.push('\n');
        }
        if range.start > 0 && !edited.text()[..range.start].ends_with('\n') {
            with.insert(0, '\n');
        }
        splices.push(Splice { range, with });
    }
    let merged = edited.with_bytes(edited.spliced(splices).ok()?).ok()?;

    let in_merged = places(&edited.plan.tasks, &merged.plan.tasks);
    let is_whole = edited.plan.tasks.iter().zip(in_merged).all(|(task, place)| match place {
        Some(place) if is_same(task, &merged.plan.tasks[place]) => true,
        _ => base.plan.tasks.iter().any(|given| is_same(given, task)),
    });
    if is_whole { Some(merged) } else { None }
}

fn changed_lines(before: &str, after: &str) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.update_before(before.lines());
    input.update_after(after.lines());
    Diff::compute(Algorithm::Myers, &input).hunks().collect()
}

fn bytes_of(text: &str, lines: Range<u32>) -> Range<usize> {
    let offset = |line: u32| text.split_inclusive('\n').take(line as usize).map(str::len).sum();
    offset(lines.start)..offset(lines.end)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Format;

    fn merge(format: Format, base: &str, of_run: &str, edited: &str) -> MergedPlan {
        let read = |text: &str| Document::read(text.into(), format, None).unwrap();
        read(of_run).with_edits(&read(base), &read(edited)).unwrap()
    }

    #[test]
    fn the_persons_edits_and_the_runs_progress_both_stand() {
        let base = "- [ ] Add login\n- [ ] Send mail";
        for (name, of_run, edited, want) in [
            (
                "a task beside a tick",
                "- [x] Add login\n- [x] Send mail",
                "- [ ] Add login\n- [ ] Send mail\n- [ ] Write docs\n",
                "- [x] Add login\n- [x] Send mail\n- [ ] Write docs\n",
            ),
            (
                "a task before a tick",
                "- [x] Add login ✓\n- [ ] Send mail",
                "- [ ] Write docs\n- [ ] Add login\n- [ ] Send mail",
                "- [ ] Write docs\n- [x] Add login ✓\n- [ ] Send mail",
            ),
            (
                "both add one",
                "- [x] Add login\n- [ ] Send mail\n- [ ] Mend the race",
                "- [ ] Add login\n- [ ] Send mail\n- [ ] Write docs",
                "- [x] Add login\n- [ ] Send mail\n- [ ] Write docs\n- [ ] Mend the race\n",
            ),
            (
                "a task moves with its notes",
                "- [x] Add login\n  - because: it was there\n- [ ] Send mail",
                "- [ ] Send mail\n- [ ] Add login\n",
                "- [ ] Send mail\n- [x] Add login\n  - because: it was there\n",
            ),
            (
                "an answer reopens a blocked task",
                "- [!] Add login\n  - blocked: which provider?\n- [x] Send mail",
                "- [ ] Add login\n  - use OAuth\n- [ ] Send mail",
                "- [ ] Add login\n  - use OAuth\n- [x] Send mail",
            ),
            (
                "a task that asks for more is open again",
                "- [x] Add login\n- [ ] Send mail",
                "- [ ] Add login with OAuth\n- [ ] Send mail",
                "- [ ] Add login with OAuth\n- [ ] Send mail",
            ),
            (
                "a new subtask",
                "- [x] Add login\n- [ ] Send mail",
                "- [ ] Add login\n  - [ ] Lock out\n- [ ] Send mail",
                "- [x] Add login\n  - [ ] Lock out\n- [ ] Send mail",
            ),
            ("a task goes", "- [x] Add login\n- [ ] Send mail", "- [ ] Add login\n", "- [x] Add login\n"),
            (
                "the run has cleared one away",
                "- [ ] Send mail",
                "- [ ] Add login\n- [ ] Send mail\n- [ ] Write docs",
                "- [ ] Send mail\n- [ ] Write docs",
            ),
            (
                "other line ends and numbers",
                "- [x] Add login\n- [ ] Send mail",
                "1. [ ] Add login\r\n2. [ ] Send mail\r\n",
                "1. [x] Add login\r\n2. [ ] Send mail\r\n",
            ),
        ] {
            assert_eq!(merge(Format::Markdown, base, of_run, edited).plan.text(), want, "{name}");
        }
    }

    #[test]
    fn a_json_plan_stays_json() {
        let plan = |stories: &[(&str, bool)], between: &str| {
            let stories = stories.iter().map(|(title, passes)| {
                format!("{{{between}\"title\": \"{title}\",{between}\"passes\": {passes}{between}}}")
            });
            format!("[{between}{}{between}]", stories.collect::<Vec<_>>().join(&format!(",{between}")))
        };
        for (of_person, of_run, dropped) in [("\n", "\n", 0), (" ", " ", 1), (" ", "\n", 1)] {
            let base = plan(&[("Add login", false)], of_person);
            let edited = plan(&[("Write docs", false), ("Add login", false)], of_person);
            let merged = merge(
                Format::Json,
                &base,
                &plan(&[("Add login", true), ("Mend it", false)], of_run),
                &edited,
            );
            let marks: Vec<_> = merged.plan.plan.tasks.iter().map(|task| task.mark).take(2).collect();
            assert_eq!(
                marks,
                [crate::plan::Mark::Open, crate::plan::Mark::Claimed],
                "{}",
                merged.plan.text()
            );
            assert_eq!((merged.added, merged.dropped.len()), (vec!["Write docs".to_owned()], dropped));
        }
    }
}
