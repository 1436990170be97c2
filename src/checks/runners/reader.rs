//! Reading output as it comes, a line at a time. Any runner may speak in it, also behind a prefix.

use std::collections::BTreeMap;

use super::prefix::{split_go_event, split_prefix};
use super::stream::Stream;
use super::{TestRun, TestRunner};
use crate::text::plain;

/// The rest of a longer line is dropped.
const LONGEST_LINE: usize = 2000;
/// How many prefixes are followed at a time.
const MOST_STREAMS: usize = 128;
/// One tool may run another, and each adds its prefix.
const MOST_PREFIXES: usize = 2;

/// What a command is known to start.
#[derive(Default)]
pub struct Started {
    /// One for each step that names a runner. Their ticks and dots then mean that they have begun.
    pub runners: Vec<TestRunner>,
    /// Without any, what looks like another runner was printed by a test.
    pub has_other_programs: bool,
}

#[derive(Default)]
pub struct ResultReader {
    expects_no_other: bool,
    line: Vec<u8>,
    unprefixed: Stream,
    by_prefix: BTreeMap<String, Stream>,
    /// Of the streams that are no longer followed.
    finished: Option<TestRun>,
}

impl ResultReader {
    pub fn expecting(started: &Started) -> Self {
        let unprefixed = Stream::expecting(&started.runners);
        Self { unprefixed, expects_no_other: !started.has_other_programs, ..Self::default() }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            let room = LONGEST_LINE - self.line.len();
            self.line.extend_from_slice(&part[..part.len().min(room)]);
            if part.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    /// `None` if the output is of no known runner.
    pub fn finish(mut self) -> Option<TestRun> {
        let unended = plain(&String::from_utf8_lossy(&self.line));
        self.end_line();
        self.unprefixed.breaks_off_at(&unended);
        if self.expects_no_other && self.unprefixed.keep_only_expected() {
            return self.unprefixed.finish();
        }
        let streams = self.by_prefix.into_values().chain([self.unprefixed]);
        self.finished.into_iter().chain(streams.filter_map(Stream::finish)).reduce(TestRun::and)
    }

    fn end_line(&mut self) {
        let mut bytes = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(bytes.trim_ascii_end());
        if line.contains(['\x1b', '\r']) {
            self.read(plain(&line).trim_end());
        } else {
            self.read(&line);
        }
        bytes.clear();
        self.line = bytes;
    }

    fn read(&mut self, line: &str) {
        if self.unprefixed.read(line) {
            return;
        }
        let mut labels = String::new();
        let mut text = line;
        for _ in 0..MOST_PREFIXES {
            if let Some((package, output)) = split_go_event(text) {
                self.stream(&(labels + &package)).read(&output);
                return;
            }
            let Some((label, rest)) = split_prefix(text) else { return };
            labels.extend([label, "\n"]);
            text = rest;
            if self.stream(&labels).read(text) {
                return;
            }
        }
    }

    fn stream(&mut self, labels: &str) -> &mut Stream {
        if self.by_prefix.len() == MOST_STREAMS && !self.by_prefix.contains_key(labels) {
            self.make_room();
        }
        self.by_prefix.entry(labels.to_owned()).or_default()
    }

    /// Most streams are of text that only looks like a prefix. After those go the packages that are through.
    fn make_room(&mut self) {
        self.by_prefix.retain(|_, stream| stream.is_under_way() || stream.has_summary());
        if self.by_prefix.len() < MOST_STREAMS / 2 {
            return;
        }
        for (labels, stream) in std::mem::take(&mut self.by_prefix) {
            if stream.is_under_way() && self.by_prefix.len() < MOST_STREAMS / 2 {
                self.by_prefix.insert(labels, stream);
            } else {
                self.finished = self.finished.take().into_iter().chain(stream.finish()).reduce(TestRun::and);
            }
        }
    }
}
