//! Keeping any amount of output in bounded memory and on bounded disk.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use super::files;
use crate::text::{Secrets, pattern};

const HEAD_BYTES: usize = 512 << 10;
const MIDDLE_BYTES: usize = 128 << 10;
const TAIL_BYTES: usize = 512 << 10;
const BYTES_BEFORE_FAILURE: usize = 512;
const BYTES_AFTER_FAILURE: usize = 2 << 10;
const GAP_NOTICE: &[u8] = b"\n[ralph-gate: output left out here]\n";

/// The start and the end of a stream, and the first failures between them.
pub struct Log {
    /// `None` once a write has failed. We carry on, because a full disk must not prevent a verdict.
    file: Option<File>,
    secrets: Secrets,
    head: Vec<u8>,
    /// How much of `head` the file has. It gets whole lines, since half a secret cannot be masked.
    written: usize,
    middle: Vec<u8>,
    tail: VecDeque<u8>,
    has_gap: bool,
}

impl Log {
    /// With a `path`, what is kept also replaces that file, with its secrets masked.
    pub fn new(path: Option<&Path>) -> Self {
        let mut file = None;
        if let Some(path) = path {
            let _ = fs::remove_file(path);
            file = files::append_own(path).ok();
        }
        Self {
            file,
            secrets: super::secrets(),
            head: Vec::new(),
            written: 0,
            middle: Vec::new(),
            tail: VecDeque::new(),
            has_gap: false,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let room_in_head = HEAD_BYTES - self.head.len();
        let (for_head, for_tail) = bytes.split_at(bytes.len().min(room_in_head));
        self.head.extend_from_slice(for_head);
        if let Some(line_end) = for_head.iter().rposition(|&byte| byte == b'\n') {
            let end = self.head.len() - for_head.len() + line_end + 1;
            let lines = self.head[self.written..end].to_vec();
            self.write_to_file(&lines);
            self.written = end;
        }

        self.tail.extend(for_tail);
        if self.tail.len() > TAIL_BYTES {
            self.drop_from_tail(self.tail.len() - TAIL_BYTES);
        }
    }

    /// Drops the oldest `count` bytes of the tail, after copying any failures in them to the middle.
    fn drop_from_tail(&mut self, count: usize) {
        let (older, newer) = self.tail.as_slices();
        let from_older = count.min(older.len());
        copy_failures(&older[..from_older], &mut self.middle);
        copy_failures(&newer[..count - from_older], &mut self.middle);
        self.tail.drain(..count);
        self.has_gap = true;
    }

    /// All that was kept, and whether the file has it too.
    pub fn finish(mut self) -> (Vec<u8>, bool) {
        let mut kept = std::mem::take(&mut self.head);
        kept.extend(&self.middle);
        if self.has_gap {
            kept.extend(GAP_NOTICE);
        }
        kept.extend(&self.tail);
        self.write_to_file(&kept[self.written..]);
        (kept, self.file.is_some())
    }

    fn write_to_file(&mut self, bytes: &[u8]) {
        if let Some(file) = &mut self.file
            && file.write_all(self.secrets.mask(&String::from_utf8_lossy(bytes)).as_bytes()).is_err()
        {
            self.file = None;
        }
    }
}

/// Copies the text around each failure in `dropped` to `middle`, until that is full.
fn copy_failures(dropped: &[u8], middle: &mut Vec<u8>) {
    let failure = pattern!(r"FAIL|panicked at|Error:|error(?::|\[| TS)|ERROR|not ok ");
    let mut copied_up_to = 0;
    while middle.len() < MIDDLE_BYTES {
        let Some(found) = failure.find_at(dropped, copied_up_to) else { return };
        let start = found.start().saturating_sub(BYTES_BEFORE_FAILURE).max(copied_up_to);
        let end = dropped.len().min(found.end() + BYTES_AFTER_FAILURE);
        middle.extend(GAP_NOTICE);
        middle.extend(&dropped[start..end]);
        copied_up_to = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_in_the_middle_of_a_flood_is_kept() {
        let flood = "ok\n".repeat(10_000);
        let mut log = Log::new(None);
        for chunk in 0..200 {
            if chunk == 100 {
                log.push(b"test b ... FAILED\nleft: 1\n");
            } else {
                log.push(flood.as_bytes());
            }
        }
        log.push(b"the end");

        let (kept, _) = log.finish();
        let kept = String::from_utf8(kept).unwrap();
        assert!(kept.len() < HEAD_BYTES + MIDDLE_BYTES + TAIL_BYTES);
        assert!(kept.contains("test b ... FAILED\nleft: 1"));
        assert!(kept.ends_with("the end"));
    }
}
