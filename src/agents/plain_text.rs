//! The output of a custom command, which is plain text and has no events.

use crate::text::tail;

const MAX_ANSWER_BYTES: usize = 1 << 20;

/// Keeps the end of the output, because that is where a command gives its conclusion.
#[derive(Default)]
pub(super) struct PlainText {
    kept: Vec<u8>,
}

impl PlainText {
    pub fn push(&mut self, bytes: &[u8]) {
        self.kept.extend_from_slice(bytes);
        // Dropping the start moves all the rest. Waiting for twice the limit keeps the total time linear.
        if self.kept.len() > 2 * MAX_ANSWER_BYTES {
            self.kept.drain(..self.kept.len() - MAX_ANSWER_BYTES);
        }
    }

    /// The last line that has its line end.
    pub fn last_complete_line(&self) -> String {
        let mut lines_from_end = self.kept.rsplit(|&byte| byte == b'\n');
        let _incomplete = lines_from_end.next();
        let line = lines_from_end.next().unwrap_or_default();
        String::from_utf8_lossy(line).into_owned()
    }

    /// The last 1 MiB.
    pub fn answer(&self) -> String {
        let text = String::from_utf8_lossy(&self.kept);
        tail(&text, MAX_ANSWER_BYTES).to_owned()
    }
}
