//! What the judge is shown of a task and of the goal. It is all as the person left it.

use crate::gate::evaluate::pass::Pass;
use crate::gate::evaluate::weighing::PendingTick;
use crate::judge::{self, Case, FirstLook};
use crate::pins::{CauseKind, TaskPin};
use crate::plan::Mark;
use crate::project::credential_files::is_credential;
use crate::sys::files::{self, MIB};
use crate::text::{Digest, one_line, tail};

const MOST_TITLES: usize = 100;

pub fn of_tick(pass: &Pass, one: &PendingTick) -> Case {
    let pins = &pass.pins.plan.tasks;
    let pin = &pins[one.index];
    let log = pin.log.as_ref().map(|path| log_of(pass, path)).unwrap_or_default();

    let has_nothing_new =
        pin.refusal.as_ref().is_some_and(|refusal| refusal.evidence == grounds(&one.work, &log));
    let is_disputed = one.tick.answer.is_some() && !one.tick.sent_back_for.is_empty();
    let first_look = if is_disputed || has_nothing_new {
        FirstLook::IsSkipped
    } else if one.tick.was_sent_back_for(CauseKind::Judge) {
        FirstLook::MayOnlyGrant
    } else {
        FirstLook::MayRefuse
    };

    let mut text = written(pin, "");
    for subtask in pass.files.plan().family(one.index).skip(1) {
        if pass.files.plan().tasks[subtask].mark != Mark::Optional {
            text += &written(&pins[subtask], "  ");
        }
    }
    if let Some(why) = pin.why_rejected() {
        text += &format!(
            "(The person has rejected earlier work on it, which is not among the changes. \
             It is done only if this has been dealt with: {why})\n"
        );
    }
    if let Some(parent) = pin.parent {
        text += &format!(
            "(It is one part of \"{}\". The other parts are not asked about.)\n",
            one_line(&pins[parent].text, 200)
        );
    }
    if !pin.heading.is_empty() {
        text += &format!("(It stands under the heading \"{}\".)\n", pin.heading);
    }
    Case { text, log, answer: one.tick.answer.clone(), first_look }
}

/// A digest of what a ruling on a task stands on.
pub fn grounds(work: &[Digest], log: &str) -> Digest {
    work.iter().copied().fold(Digest::of(log), Digest::and)
}

fn written(pin: &TaskPin, indent: &str) -> String {
    let mut text = format!("{indent}- {}\n", pin.text);
    for line in &pin.details.lines {
        text += &format!("{indent}  - {line}\n");
    }
    for condition in &pin.done_when {
        text += &format!("{indent}  - done when: {condition}\n");
    }
    text
}

/// All of it, so that the judge can count entries. Of a longer one, the end and the number of lines.
fn log_of(pass: &Pass, path: &str) -> String {
    let file = pass.bounds.root.path.join(path);
    let (Ok(real_file), Ok(bytes)) = (file.canonicalize(), files::read_tail(&file, 64 * MIB)) else {
        return "(there is no such file)".into();
    };
    if is_credential(&real_file) {
        return "(it holds a credential, and is not shown)".into();
    }
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if text.trim().is_empty() {
        "(it is empty)".into()
    } else if text.len() <= judge::MOST_BYTES {
        text.into_owned()
    } else {
        format!("(the end of {} lines)\n…{}", text.lines().count(), tail(&text, judge::MOST_BYTES))
    }
}

pub fn goal(pass: &Pass) -> String {
    format!("{}\n{}", pass.update.state.goal.as_deref().unwrap_or_default(), pass.pins.plan.goal)
}

pub fn ticked_titles(pass: &Pass) -> Vec<String> {
    let tasks = pass.pins.plan.tasks.iter().zip(&pass.files.plan().tasks);
    let ticked = tasks.filter(|(_, task)| task.mark == Mark::Claimed);
    ticked.map(|(pin, _)| pin.text.clone()).take(MOST_TITLES).collect()
}
