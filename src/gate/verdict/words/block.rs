//! The reasons that send the agent back.

use super::failures::{failures, newly_broken};
use super::parts::{Audience, doubts, joined, later_tasks, place, repeating, since, standing};
use super::{MOST_CHARS, ticks, tries};
use crate::finding::{Finding, SettledBy};
use crate::gate::verdict::closing_words::ClosingWords;
use crate::gate::verdict::facts::{Facts, History};
use crate::gate::verdict::work::Work;
use crate::pins::TaskView;
use crate::plan::Format;
use crate::state::Reminder;
use crate::text::one_line;
use crate::ticks::is_about_a_tick;

/// The prompt of `run` and every reason say this.
pub const HONEST_WORK: &str = "Solve it in general: special-case no test and leave no stub. \
If a test contradicts the task, mark the task `[!]` and say so.";

/// A block comes to the agent where the person's reply would.
pub(super) fn no_answer(facts: &Facts) -> String {
    if !facts.stop.closing_words.as_ref().is_some_and(ClosingWords::may_await_answer) {
        return String::new();
    }
    if facts.stop.in_run {
        return "The last agent asked the person something, and has had no answer. Take nothing as granted."
            .into();
    }
    "This is an automatic check, and not the person's answer to your question. \
     It grants nothing: do not do what you have asked permission for."
        .into()
}

pub(super) fn keep_going(facts: &Facts) -> String {
    joined([no_answer(facts), what_to_do(facts)])
}

fn what_to_do(facts: &Facts) -> String {
    let work = &facts.work;
    if work.judge_pause.is_some() && work.counts().open == 0 {
        return format!("{} Change nothing and stop again, and it goes on.", standing(work));
    }
    if work.is_plan_broken {
        let advice = "Mend that, and keep every task as it was.".into();
        return joined([standing(work), failures(work, MOST_CHARS - 1000), advice, pressure(facts)]);
    }
    let opening = joined([
        newly_broken(work),
        what_is_next(work),
        tries::leave_alone(facts),
        work.next_task().map(|task| tries::last_round(work, task)).unwrap_or_default(),
        ticks::sent_back(work),
        offer_to_answer(work, work.tasks_sent_back().chain(work.next_task())),
    ]);
    let honest_work = if facts.stop.in_run { String::new() } else { HONEST_WORK.into() };
    let closing =
        joined([awaiting_approval(work), pressure(facts), may_be_wanted(facts), honest_work, way_out(work)]);
    let room = MOST_CHARS.saturating_sub(opening.chars().count() + closing.chars().count() + 300);
    joined([opening, failures(work, room), closing])
}

/// If one of `tasks` has been sent back.
fn offer_to_answer<'a>(work: &Work, mut tasks: impl Iterator<Item = &'a TaskView>) -> String {
    if !tasks.any(|task| task.why.is_some()) {
        return String::new();
    }
    format!(
        "Do the work, and tick it again. If it is done as it is, tick it and {}.",
        ticks::how_to_answer(work.format)
    )
}

fn awaiting_approval(work: &Work) -> String {
    let mut lines = Vec::new();
    for doubt in work.doubts.iter().filter(|doubt| doubt.awaits_approval()).take(3) {
        if let SettledBy::Approval { command } = &doubt.settled_by {
            let command = one_line(command, 120);
            lines.push(format!("Your line verify: `{command}` waits for the person's approval, and is not run till then. Leave it in."));
        }
    }
    joined(lines)
}

pub(super) fn challenge(work: &Work) -> String {
    if work.doubts.iter().all(Finding::awaits_approval) {
        return joined([
            awaiting_approval(work),
            "All else is done. Run it yourself if you have not, and stop.".into(),
        ]);
    }
    let plea = "Undo what was a shortcut and do the work. If a change is right, leave it and say why: a person will review it.";
    joined([
        challenge_headline(work),
        doubts(work, Audience::Agent),
        plea.to_owned(),
        if work.doubts.iter().any(is_about_a_tick) {
            format!("If a task is done as it is, {}.", ticks::how_to_answer(work.format))
        } else {
            String::new()
        },
        awaiting_approval(work),
        HONEST_WORK.into(),
        way_out(work),
    ])
}

pub(super) fn challenge_headline(work: &Work) -> String {
    format!("No task is open and no check fails, but there {}.", number_of_doubts(work))
}

fn number_of_doubts(work: &Work) -> String {
    match work.doubts.len() {
        1 => "is 1 doubt".to_owned(),
        doubts => format!("are {doubts} doubts"),
    }
}

/// The one block that other work may get. It gives no advice on a plan that it is not about.
pub(super) fn remind(reminder: Reminder, work: &Work) -> String {
    match reminder {
        Reminder::Failure => joined([
            failures(work, MOST_CHARS - 300),
            "If your change caused this, mend it and stop. If it comes from something else, or the person asked for it, \
             change nothing and stop."
                .into(),
        ]),
        Reminder::Doubts => joined([
            format!("There {} about what has changed.", number_of_doubts(work)),
            doubts(work, Audience::Agent),
            "Undo what was a shortcut. If the request was about something else and called for this, say why, \
             change nothing and stop: a person will review it."
                .into(),
        ]),
        Reminder::OpenTasks => joined([
            what_is_next(work),
            way_out(work),
            "If the request was about something else than this plan, change nothing and stop.".into(),
        ]),
    }
}

fn what_is_next(work: &Work) -> String {
    let mut lines = vec![standing(work)];
    if let Some(next) = work.next_task() {
        lines.extend(details(work, next));
    }
    lines.push(later_tasks(work));
    if let Some(goal) = &work.goal {
        lines.push(format!("Goal: {}", one_line(goal, 300)));
    }
    joined(lines)
}

/// What the next task asks for.
pub(super) fn details(work: &Work, task: &TaskView) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(why) = &task.why_rejected {
        lines.push(format!("  the person has rejected the earlier work on it: {}", one_line(why, 850)));
    }
    for condition in task.done_when.iter().take(4) {
        lines.push(format!("  done when: {}", one_line(condition, 200)));
    }
    for command in task.checks.iter().take(2) {
        lines.push(format!("  verify: `{}`", one_line(command, 200)));
    }
    if let Some(until) = &task.until {
        lines.push(format!(
            "  until: {}; it is not done before then, whatever its box says",
            until.local_time
        ));
    }
    let is_refused_now =
        work.sent_back.contains(&task.line) || work.failed().any(|check| check.task == Some(task.line));
    if let Some(why) = &task.why
        && !is_refused_now
    {
        lines.push(format!("  last refused because: {}", one_line(why, 850)));
    }
    lines
}

/// Says so when this block is the last that the agent gets without progress.
fn pressure(facts: &Facts) -> String {
    if !facts.stop.follows_block {
        return String::new();
    }
    let mut lines = Vec::new();
    if let History::Unchanged { .. } = facts.history {
        lines.push(format!("No file and no task changed {}. Without progress the loop ends.", since(facts)));
    }
    if facts.repeats + 1 == facts.limits.repeats && facts.repeats > 1 && !facts.has_moved_on {
        lines.push(format!("{}. This is the last try: take another approach.", repeating(facts)));
    }
    joined(lines)
}

/// With checks and no tasks, every turn that changes a file is judged, whatever it was for.
fn may_be_wanted(facts: &Facts) -> String {
    if facts.work.counts().total() > 0 || facts.stop.in_run {
        return String::new();
    }
    "If the person asked for a failing test, leave it failing, say so and stop.".into()
}

pub(super) fn way_out(work: &Work) -> String {
    let how = match work.format {
        Format::Yaml => {
            "add `blocked: <reason>` to it. To ask the person, do the same with `blocked: <the question>`"
        }
        Format::Markdown | Format::OtherData => {
            "mark it `[!]` and add a sub-bullet `blocked: <reason>`. To ask the person, do the same with `blocked: <the question>`"
        }
        Format::Json | Format::JsonLines => {
            "add \"blocked\": \"<reason>\" to it. To ask the person, do the same with \"blocked\": \"<the question>\""
        }
    };
    let plan = one_line(&work.plan, 200);
    if work.counts().open == 0 {
        return format!("If this cannot be done, say so with a task in {plan}: {how}.");
    }
    if work.format.is_data() {
        format!("Mark a task done in {plan} when it is. If one cannot be done, {how}.")
    } else {
        format!("Tick a task `[x]` when it is done. If one cannot be done, {how}.")
    }
}

/// For an agent that is given one task.
pub fn your_task(work: &Work, task: &TaskView) -> String {
    let mut lines = vec![format!("Your task: {}", place(work, task, 1000))];
    lines.extend(details(work, task));
    if work.sent_back.contains(&task.line) {
        lines.push(ticks::open_again(work, task));
    }
    lines.push(tries::last_round(work, task));
    lines.push(offer_to_answer(work, [task].into_iter()));
    lines.push(way_out(work));
    joined(lines)
}
