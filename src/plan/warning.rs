//! What is wrong with a plan's lines. Each thing is said once, however many lines it is true of.

use std::fmt;

use super::contents::Plan;

const MOST_WARNINGS: usize = 200;
const MOST_LINES_NAMED: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// The first line that it is about.
    pub line: usize,
    pub other_lines: Vec<usize>,
    pub message: String,
}

impl Plan {
    pub(super) fn warn(&mut self, line: usize, message: &str) {
        if let Some(same) = self.warnings.iter_mut().find(|warning| warning.message == message) {
            if line != same.line && same.other_lines.last() != Some(&line) {
                same.other_lines.push(line);
            }
        } else if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(Warning { line, other_lines: Vec::new(), message: message.into() });
        }
    }
}

/// It follows the file's name and a colon.
impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.line, self.message)?;
        if self.other_lines.is_empty() {
            return Ok(());
        }
        write!(f, " ({} times: lines {}", self.other_lines.len() + 1, self.line)?;
        for line in self.other_lines.iter().take(MOST_LINES_NAMED - 1) {
            write!(f, ", {line}")?;
        }
        if self.other_lines.len() >= MOST_LINES_NAMED {
            f.write_str(", …")?;
        }
        f.write_str(")")
    }
}
