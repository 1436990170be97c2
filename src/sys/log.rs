//! Keeping any amount of output in bounded memory and on bounded disk.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use super::files;
use crate::text::pattern;

const HEAD: usize = 512 << 10;
const MIDDLE: usize = 128 << 10;
const TAIL: usize = 512 << 10;
const AROUND_A_FAILURE: usize = 2 << 10;
const GAP: &[u8] = b"\n[ralph-gate: output left out here]\n";

/// The start and the end of a stream, and the first failures between them.
pub struct Log {
    /// `None` once it cannot be written; a full disk must not cost the verdict.
    file: Option<File>,
    head: Vec<u8>,
    middle: Vec<u8>,
    tail: VecDeque<u8>,
    has_gap: bool,
}

impl Log {
    pub fn new(path: Option<&Path>) -> Self {
        let file = path.and_then(|path| {
            let _ = fs::remove_file(path);
            files::append_own(path).ok()
        });
        Self { file, head: Vec::new(), middle: Vec::new(), tail: VecDeque::new(), has_gap: false }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(HEAD - self.head.len()));
        self.head.extend_from_slice(head);
        self.write(head);
        self.tail.extend(rest);
        if let Some(excess @ 1..) = self.tail.len().checked_sub(TAIL) {
            let (front, back) = self.tail.as_slices();
            for dropped in [&front[..excess.min(front.len())], &back[..excess.saturating_sub(front.len())]] {
                salvage(dropped, &mut self.middle);
            }
            self.tail.drain(..excess);
            self.has_gap = true;
        }
    }

    /// All that was kept, and whether the file has it too.
    pub fn finish(mut self) -> (Vec<u8>, bool) {
        let mut kept = std::mem::take(&mut self.head);
        let written = kept.len();
        kept.extend(&self.middle);
        kept.extend(if self.has_gap { GAP } else { b"" });
        kept.extend(&self.tail);
        self.write(&kept[written..]);
        (kept, self.file.is_some())
    }

    fn write(&mut self, bytes: &[u8]) {
        self.file.take_if(|file| file.write_all(bytes).is_err());
    }
}

fn salvage(dropped: &[u8], middle: &mut Vec<u8>) {
    let failure = pattern!(r"FAIL|panicked at|Error:|error(?::|\[| TS)|ERROR|not ok ");
    let mut from = 0;
    while middle.len() < MIDDLE {
        let Some(found) = failure.find_at(dropped, from) else { return };
        let end = dropped.len().min(found.end() + AROUND_A_FAILURE);
        middle.extend(GAP);
        middle.extend(&dropped[found.start().saturating_sub(AROUND_A_FAILURE / 4).max(from)..end]);
        from = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_in_the_middle_of_a_flood_is_kept() {
        let (mut log, flood) = (Log::new(None), "ok\n".repeat(10_000));
        for chunk in 0..200 {
            log.push(if chunk == 100 { b"test b ... FAILED\nleft: 1\n" } else { flood.as_bytes() });
        }
        log.push(b"the end");
        let kept = String::from_utf8(log.finish().0).unwrap();
        assert!(kept.len() < HEAD + MIDDLE + TAIL);
        assert!(kept.contains("test b ... FAILED\nleft: 1") && kept.ends_with("the end"));
    }
}
