//! A row of the account for each task.

use crate::gate::verdict::Work;
use crate::pins::{Cause, EvidenceKind, TaskPin, TaskState, TaskView, TickStage};
use crate::state::{LedgerTask, Loop, Spent};
use crate::text::Secrets;
use crate::ticks::{AllChanges, Owner, Share, share_out};

pub struct Row {
    /// With its text as it was pinned. Its line is 0 if it has left the plan.
    pub task: TaskView,
    /// False if it was done before this work began.
    pub is_on_offer: bool,
    /// It is ticked, and no stop has looked at that yet.
    pub is_unweighed: bool,
    /// Then its work may be in their rows.
    pub has_subtasks: bool,
    /// What is held against its tick.
    pub causes: Vec<Cause>,
    /// Whether those are among the account's doubts.
    pub is_doubted: bool,
    pub judges_reason: Option<String>,
    pub answer: Option<String>,
    pub share: Share,
    /// The first row that has just the same work, if that is another.
    pub same_work_as: Option<usize>,
    /// How many other tasks have some of its work.
    pub sharers: usize,
    pub spent: Spent,
}

/// Also returns the changes that belong to none of them.
pub(super) fn of(state: &Loop, work: &Work, changes: &AllChanges, secrets: &Secrets) -> (Vec<Row>, Share) {
    let entries = &state.ledger.tasks;
    let pins = &state.pins.plan.tasks[..work.tasks.len().min(state.pins.plan.tasks.len())];
    let no_pin = TaskPin::default();

    let mut tasks = Vec::new();
    for (pin, task) in pins.iter().zip(&work.tasks) {
        // If the person has ticked it, its entry is of work that may be gone.
        let is_persons = task.is_history && task.state.is_done();
        let entry = if is_persons { None } else { pin.ledger_entry.and_then(|place| entries.get(place)) };
        tasks.push((pin, task.clone(), entry));
    }
    let gone = state.ledger.orphans(pins).into_iter().map(|place| &entries[place]);
    for entry in gone.filter(|entry| entry.evidence.is_some()) {
        tasks.push((&no_pin, TaskView { state: TaskState::Claimed, ..TaskView::default() }, Some(entry)));
    }

    let owners: Vec<_> = tasks
        .iter()
        .map(|(pin, _, entry)| Owner { pin, work: entry.map_or(&[], |entry| &entry.work) })
        .collect();
    let (shares, unowned) = share_out(changes, &owners, secrets);
    let has_subtasks = |index: usize| pins.get(index + 1).is_some_and(|next| next.parent == Some(index));
    // A task is mostly ticked with its last subtask, whose work it is.
    let workers: Vec<_> =
        (0..owners.len()).filter(|&index| !owners[index].work.is_empty() && !has_subtasks(index)).collect();

    let mut rows = Vec::new();
    for (index, ((pin, task, entry), share)) in tasks.into_iter().zip(shares).enumerate() {
        let own = owners[index].work;
        let shares_work =
            |other: &&usize| **other != index && own.iter().any(|id| owners[**other].work.contains(id));
        rows.push(Row {
            is_unweighed: pin.tick.stage == TickStage::New,
            has_subtasks: has_subtasks(index),
            is_doubted: !pin.tick.doubts.is_empty(),
            same_work_as: workers
                .iter()
                .copied()
                .find(|&other| owners[other].work == own)
                .filter(|&first| first != index),
            sharers: workers.iter().filter(shares_work).count(),
            share,
            ..row(task, entry, secrets)
        });
    }
    (rows, unowned)
}

fn row(mut task: TaskView, entry: Option<&LedgerTask>, secrets: &Secrets) -> Row {
    let is_on_offer = entry.is_some() || !task.state.is_done();
    let mut entry = entry.cloned().unwrap_or_default();
    if task.state.is_done()
        && let Some(evidence) = entry.evidence
    {
        if task.line == 0 {
            task.evidence = evidence;
            task.state =
                if evidence >= EvidenceKind::Judged { TaskState::Verified } else { TaskState::Claimed };
        }
        task.text = entry.text;
    } else {
        entry = LedgerTask { spent: entry.spent, ..LedgerTask::default() };
    }

    let of_task = [&mut task.why, &mut task.why_rejected, &mut entry.judges_reason, &mut entry.answer];
    let lists = entry.causes.iter_mut().flat_map(|cause| &mut cause.lines).chain(&mut task.checks);
    for text in of_task.into_iter().flatten().chain(lists).chain([&mut task.text]) {
        *text = secrets.mask_for_others(text);
    }
    Row {
        task,
        is_on_offer,
        is_unweighed: false,
        has_subtasks: false,
        causes: entry.causes,
        is_doubted: false,
        judges_reason: entry.judges_reason,
        answer: entry.answer,
        share: Share::default(),
        same_work_as: None,
        sharers: 0,
        spent: entry.spent,
    }
}
