//! Turning an agent's output and its exit code into a report.

use super::dialect::Dialect;
use super::failure::Failure;
use super::plain_text::PlainText;
use super::report::AgentReport;
use crate::sys::process::Ending;
use crate::text::one_line;

const MAX_LINE_BYTES: usize = 16 << 20;

/// The shell's exit codes for a program that it cannot execute or cannot find.
const EXIT_CANNOT_EXECUTE: i32 = 126;
pub(super) const EXIT_NOT_FOUND: i32 = 127;
/// For a program that a signal killed, the shell gives this plus the number of the signal.
const EXIT_SIGNAL_BASE: i32 = 128;

pub(super) struct OutputReader {
    /// `None` for a custom command, whose output is plain text.
    dialect: Option<&'static Dialect>,
    /// What a custom command has printed.
    plain_text: PlainText,
    /// The line of a known agent that is not complete yet.
    line: Vec<u8>,
    has_seen_event: bool,
    report: AgentReport,
}

impl OutputReader {
    pub fn new(dialect: Option<&'static Dialect>) -> Self {
        Self {
            dialect,
            plain_text: PlainText::default(),
            line: Vec::new(),
            has_seen_event: false,
            report: AgentReport::default(),
        }
    }

    /// The report so far.
    pub fn report(&self) -> &AgentReport {
        &self.report
    }

    /// Reads the next piece of stdout, which may end in the middle of a line.
    pub fn feed(&mut self, bytes: &[u8]) {
        match self.dialect {
            Some(dialect) => self.feed_events(dialect, bytes),
            None => self.feed_plain_text(bytes),
        }
    }

    fn feed_plain_text(&mut self, bytes: &[u8]) {
        self.plain_text.push(bytes);
        if bytes.contains(&b'\n') {
            self.report.action = one_line(&self.plain_text.last_complete_line(), 200);
        }
    }

    fn feed_events(&mut self, dialect: &Dialect, bytes: &[u8]) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.line.len() < MAX_LINE_BYTES {
                self.line.extend_from_slice(part);
            }
            if part.ends_with(b"\n") {
                self.end_line(dialect);
            }
        }
    }

    fn end_line(&mut self, dialect: &Dialect) {
        if let Ok(event) = serde_json::from_slice(&self.line) {
            self.has_seen_event = true;
            (dialect.read_event)(&event, &mut self.report);
        } else if !self.has_seen_event && self.report.answer.len() < MAX_LINE_BYTES {
            // This may be a plain answer, or a part of one event that is spread over lines.
            self.report.answer += &String::from_utf8_lossy(&self.line);
        }
        self.line.clear();
    }

    pub fn finish(mut self, ending: Ending, stderr: &str) -> AgentReport {
        match self.dialect {
            Some(dialect) => {
                self.end_line(dialect);
                self.read_multiline_event(dialect);
                self.report.is_partial |= self.was_cut_short(ending);
            }
            None => self.report.answer = self.plain_text.answer(),
        }
        if let Some(code) = failing_exit_code(ending) {
            self.record_failing_exit(code, stderr);
        }
        self.report
    }

    /// Whether it ended in the middle of its work, before it could say what that has cost.
    fn was_cut_short(&self, ending: Ending) -> bool {
        let report = &self.report;
        let has_concluded = report.finished || report.failure.is_some() || report.remark.is_some();
        let was_ended = !matches!(ending, Ending::Exited(_));
        !has_concluded && (was_ended || (self.has_seen_event && report.has_worked()))
    }

    /// If no line was an event by itself, all the lines together may be one.
    fn read_multiline_event(&mut self, dialect: &Dialect) {
        if self.has_seen_event {
            return;
        }
        if let Ok(event) = serde_json::from_str(&self.report.answer) {
            self.has_seen_event = true;
            (dialect.read_event)(&event, &mut self.report);
        }
    }

    fn record_failing_exit(&mut self, code: i32, stderr: &str) {
        if let Some(dialect) = self.dialect
            && let Some(read_exit_code) = dialect.read_exit_code
        {
            read_exit_code(code, &mut self.report);
        }
        if self.report.failure.is_some() {
            return;
        }
        let description = describe_exit(code, stderr);
        if self.never_ran(code) {
            self.report.failure = Some(Failure::Fatal(description));
        } else if self.report.remark.is_none() {
            self.report.remark = Some(description);
        }
    }

    fn never_ran(&self, code: i32) -> bool {
        if code == EXIT_CANNOT_EXECUTE || code == EXIT_NOT_FOUND {
            return true;
        }
        // A known agent prints an event as soon as it starts to work, unless a signal comes first.
        let was_killed = code >= EXIT_SIGNAL_BASE;
        self.dialect.is_some() && !self.has_seen_event && !was_killed
    }
}

/// The exit code as a shell would give it. `None` if the agent succeeded, or if we ended it.
fn failing_exit_code(ending: Ending) -> Option<i32> {
    match ending {
        Ending::Exited(code) if code > 0 => Some(code),
        Ending::Killed(signal) => Some(EXIT_SIGNAL_BASE + signal),
        Ending::Exited(_) | Ending::TimedOut | Ending::Cancelled => None,
    }
}

fn describe_exit(code: i32, stderr: &str) -> String {
    let stderr = one_line(stderr, 400);
    if stderr.is_empty() {
        return format!("it exited with {code}");
    }
    format!("it exited with {code}: {stderr}")
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: usize = 1 << 20;

    #[test]
    fn a_custom_commands_answer_is_the_last_mib_of_its_output() {
        for (case, start, expected_length) in [
            ("a short output", "working\n".to_owned(), 12),
            ("a little over the limit", "working\n".repeat(MIB / 8), MIB),
            ("many times the limit", "working\n".repeat(MIB), MIB),
            ("one very long line", "x".repeat(MAX_LINE_BYTES + MIB), MIB),
            ("a cut inside a character", "登".repeat(MIB) + "!", MIB - 2),
        ] {
            let output = start + "done";
            let mut reader = OutputReader::new(None);
            for chunk in output.as_bytes().chunks(4000) {
                reader.feed(chunk);
            }
            let answer = reader.finish(Ending::Exited(0), "").answer;
            assert_eq!(answer.len(), expected_length, "{case}");
            assert!(output.ends_with(&answer), "{case}");
        }
    }

    #[test]
    fn a_custom_commands_action_is_its_last_complete_line() {
        let mut reader = OutputReader::new(None);
        reader.feed(b"one\ntw");
        assert_eq!(reader.report().action, "one");
        reader.feed(b"o\nthr");
        assert_eq!(reader.report().action, "two");
    }
}
