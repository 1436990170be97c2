//! The words for ticks: those that are sent back, and what the others rest on.

use super::parts::{Audience, joined, list, place};
use crate::gate::verdict::work::{LackOfJudge, Work};
use crate::pins::{EvidenceKind, TaskView};
use crate::plan::Format;
use crate::project::config::FILE_NAME;
use crate::text::one_line;

const MOST_CAUSES: usize = 4;

/// Each cause once, with the tasks that it has reopened.
pub(super) fn sent_back(work: &Work) -> String {
    let mut by_cause: Vec<(&str, Vec<&TaskView>)> = Vec::new();
    for task in work.tasks_sent_back() {
        let why = task.why.as_deref().unwrap_or_default();
        match by_cause.iter_mut().find(|(cause, _)| *cause == why) {
            Some((_, tasks)) => tasks.push(task),
            None => by_cause.push((why, vec![task])),
        }
    }

    let mut lines = Vec::new();
    for (why, tasks) in by_cause.iter().take(MOST_CAUSES) {
        lines.push(match tasks[..] {
            [task] => open_again(work, task),
            _ => {
                let label = format!(
                    "These {} tasks are open again, each because {}",
                    tasks.len(),
                    one_line(why, 300)
                );
                list(&label, tasks.iter().map(|task| place(work, task, 50)), Audience::Agent)
            }
        });
    }
    let more: usize = by_cause.iter().skip(MOST_CAUSES).map(|(_, tasks)| tasks.len()).sum();
    if more > 0 {
        lines.push(format!("… and {more} more. Each one's cause is given when its turn comes."));
    }
    joined(lines)
}

/// Why the next task is open again, if an earlier stop has sent it back.
pub(super) fn sent_back_earlier(work: &Work) -> String {
    match work.next_task() {
        Some(task) if task.why.is_some() && !work.sent_back.contains(&task.line) => open_again(work, task),
        _ => String::new(),
    }
}

pub(super) fn open_again(work: &Work, task: &TaskView) -> String {
    format!(
        "{} is open again, because {}",
        place(work, task, 60),
        one_line(task.why.as_deref().unwrap_or_default(), 850)
    )
}

/// For the end of a line that names the next task.
pub(super) fn in_short(work: &Work, task: &TaskView) -> String {
    if work.next_task().is_some_and(|next| next.line == task.line) {
        format!("Sent back, because {}", one_line(task.why.as_deref().unwrap_or_default(), 200))
    } else {
        one_line(&open_again(work, task), 300)
    }
}

/// How to say that a task is done as it is.
pub(super) fn how_to_answer(format: Format) -> String {
    let answer = "<why it is done, and where to look>";
    match format {
        Format::Markdown | Format::OtherData => format!("add a sub-bullet `because: {answer}`"),
        Format::Yaml => format!("add `because: {answer}` to it"),
        Format::Json | Format::JsonLines => format!("add \"because\": \"{answer}\" to it"),
    }
}

/// How many of the finished tasks rest on what, the strongest first.
pub(super) fn tally(work: &Work) -> String {
    let grounds: Vec<_> = work.tasks.iter().filter(|task| task.state.is_done()).map(Grounds::of).collect();
    let mut parts = Vec::new();
    for kind in Grounds::ALL {
        let number = grounds.iter().filter(|&&other| other == kind).count();
        if number > 0 {
            parts.push(format!("{number} {}", kind.words(number)));
        }
    }
    parts.join(", ")
}

/// What one finished task rests on.
pub fn rests_on(task: &TaskView) -> &'static str {
    Grounds::of(task).words(1)
}

/// For an ending, if a judge would have had something to rule on.
pub(super) fn how_to_get_a_judge(work: &Work) -> String {
    let is_unjudged =
        |task: &TaskView| task.state.is_done() && !task.is_history && task.evidence < EvidenceKind::Judged;
    match work.lack_of_judge {
        _ if !work.tasks.is_empty() && !work.tasks.iter().any(is_unjudged) => String::new(),
        Some(LackOfJudge::TurnedOff) => {
            format!(
                "No judge has read the work. To get one, leave out `--no-judge`, and `judge = false` in {FILE_NAME}."
            )
        }
        Some(LackOfJudge::NoClient) => {
            format!(
                "No judge has read the work. To get one, put `judge.agent = \"claude\"` in {FILE_NAME}, or name another client."
            )
        }
        None => String::new(),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Grounds {
    Evidence(EvidenceKind),
    /// The person ticked it, or it was ticked before the loop.
    History,
}

impl Grounds {
    const ALL: [Self; 6] = [
        Self::Evidence(EvidenceKind::Check),
        Self::Evidence(EvidenceKind::Judged),
        Self::Evidence(EvidenceKind::Tested),
        Self::Evidence(EvidenceKind::Changed),
        Self::Evidence(EvidenceKind::None),
        Self::History,
    ];

    fn of(task: &TaskView) -> Self {
        if task.is_history && task.evidence == EvidenceKind::None {
            Self::History
        } else {
            Self::Evidence(task.evidence)
        }
    }

    /// They follow the `number` of tasks.
    fn words(self, number: usize) -> &'static str {
        match self {
            Self::Evidence(EvidenceKind::Check) if number == 1 => "by its own check",
            Self::Evidence(EvidenceKind::Check) => "by their own checks",
            Self::Evidence(EvidenceKind::Judged) => "judged",
            Self::Evidence(EvidenceKind::Tested) => "shown by new tests",
            Self::Evidence(EvidenceKind::Changed) => "with changes only",
            Self::Evidence(EvidenceKind::None) => "with no change",
            Self::History => "ticked earlier and taken as done",
        }
    }
}
