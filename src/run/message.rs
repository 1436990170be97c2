//! The words of a commit. They hold no secret, and what others wrote is indented, so that git takes none
//! of it for a comment or a trailer.

use crate::gate::rests_on;
use crate::pins::{TaskPin, TaskState, TaskView};
use crate::text::{Secrets, clip, one_line, plain, some_of};
use crate::ticks::{TaskEvidence, clause_of};

/// With `ralph-iter-N: ` before it, a subject stays within git's usual 72.
const SUBJECT_CHARS: usize = 55;

#[derive(Default)]
pub struct Message {
    /// Of any length.
    pub subject: String,
    pub paragraphs: Vec<String>,
}

impl Message {
    pub fn of(subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), paragraphs: Vec::new() }
    }

    /// `kind` is such as `ralph-iter-3`.
    pub fn text(&self, kind: &str, secrets: &Secrets) -> String {
        let subject = cut_at_word(&clean(&self.subject, secrets), SUBJECT_CHARS);
        format!("{kind}: {subject}\n\n{}", body(&self.paragraphs, secrets)).trim_end().to_owned()
    }
}

pub fn body(paragraphs: &[String], secrets: &Secrets) -> String {
    let paragraphs: Vec<_> = paragraphs.iter().filter(|text| !text.is_empty()).map(String::as_str).collect();
    clean(&paragraphs.join("\n\n"), secrets)
}

fn clean(text: &str, secrets: &Secrets) -> String {
    secrets.mask_for_others(&plain(&text.replace('\r', " ")))
}

/// One line of at most `most` characters. Where the last word would take half of it away, that word is cut.
fn cut_at_word(text: &str, most: usize) -> String {
    let line = one_line(text, most + 1);
    if line.chars().count() <= most {
        return line;
    }
    let start: String = line.chars().take(most).collect();
    match start.rsplit_once(' ') {
        Some((words, _)) if words.chars().count() >= most / 2 => {
            format!("{}…", words.trim_end_matches([',', ';', ':', '.']))
        }
        _ => clip(&line, most),
    }
}

/// A task whose tick stands, and what it rests on.
pub fn done(pin: &TaskPin, task: &TaskView, evidence: &TaskEvidence) -> String {
    let mut lines = vec![whole_task("Done", pin), field("Evidence", rests_on(task))];
    lines.extend(pin.checks.iter().map(|check| field("Own check", check)));
    if !evidence.tests.is_empty() {
        lines.push(field("New tests", &some_of(&evidence.tests)));
    }
    let who = if pin.tick.judges_reason.is_some() { "The judge said" } else { "The agent said" };
    lines.extend(evidence.reason.iter().map(|reason| field(who, reason)));
    lines.join("\n")
}

/// Any other task, and what is known to keep it from being done.
pub fn not_done(pin: &TaskPin, task: &TaskView) -> String {
    let mut lines = vec![whole_task(if task.state.is_done() { "Ticked" } else { "Not done" }, pin)];
    if task.state == TaskState::Blocked {
        lines.push(field("Blocked", task.why.as_deref().unwrap_or("no reason is given")));
    } else if let Some(why) = &task.why {
        lines.push(field("Sent back", why));
    } else if task.state.is_done() && pin.tick.is_pending() {
        lines.push(field("Evidence", "none yet, since the tick waits for the checks or the judge"));
    }
    for cause in &pin.tick.doubts {
        lines.push(field(
            "In doubt",
            &[&[clause_of(cause.kind).to_owned()], &cause.lines[..]].concat().join("\n"),
        ));
    }
    lines.join("\n")
}

/// One of the messages of an agent's own commits.
pub fn of_agent(message: &str) -> String {
    field("The agent committed", message)
}

fn whole_task(label: &str, pin: &TaskPin) -> String {
    let mut text = pin.text.clone();
    text.extend(pin.details.lines.iter().map(|line| format!("\n- {line}")));
    text.extend(pin.done_when.iter().map(|condition| format!("\n- done when: {condition}")));
    field(label, &text)
}

fn field(label: &str, text: &str) -> String {
    let lines: Vec<_> = text.trim().lines().map(|line| format!("  {line}").trim_end().to_owned()).collect();
    format!("{label}: {}", lines.join("\n").trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_is_cut_at_a_word() {
        for (name, text, wanted) in [
            ("it fits exactly", "Add the cart", "Add the cart"),
            ("inside a word", "Add the basket", "Add the…"),
            ("a word ends at the cut", "Add the box now", "Add the box…"),
            ("no room for the ellipsis", "Add the cart now", "Add the…"),
            ("a comma", "Add tax, shipping", "Add tax…"),
            ("several lines", "Add\n\n  tax", "Add tax"),
            ("no spaces", "实现用户登录接口并且补充单元测试", "实现用户登录接口并且补…"),
            ("one early space", "T1 实现用户登录接口并且补充", "T1 实现用户登录接口…"),
        ] {
            assert_eq!(cut_at_word(text, 12), wanted, "{name}");
        }
    }

    #[test]
    fn a_secret_is_masked_before_the_cut() {
        let secret = "s3cr3t".repeat(12);
        let message = Message::of(format!("Use {secret}"));
        assert_eq!(message.text("ralph-task", &Secrets::default().and([secret])), "ralph-task: Use [masked]");
    }
}
