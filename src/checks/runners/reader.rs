//! Reading output as it comes, a line at a time. Any runner may speak in it.

use super::partial_run::PartialRun;
use super::{TestRun, cargo, go, jest, node, pytest, unittest, vitest};
use crate::text::plain;

/// The rest of a longer line is dropped.
const LONGEST_LINE: usize = 2000;

#[derive(Default)]
pub struct ResultReader {
    line: Vec<u8>,
    partial: PartialRun,
    cargo: cargo::Cargo,
    pytest: pytest::Pytest,
    unittest: unittest::Unittest,
    jest: jest::Jest,
    node: node::Node,
    go: go::Go,
}

impl ResultReader {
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
        self.end_line();
        self.partial.finish()
    }

    fn end_line(&mut self) {
        let mut bytes = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(bytes.trim_ascii_end());
        if line.contains(['\x1b', '\r']) {
            self.read(plain(&line).trim_end());
        } else if line.len() > 1 {
            self.read(&line);
        }
        bytes.clear();
        self.line = bytes;
    }

    /// Each runner's `read` says if the line was its own.
    fn read(&mut self, line: &str) {
        let partial = &mut self.partial;
        let is_claimed = self.cargo.read(line, partial)
            || self.pytest.read(line, partial)
            || self.unittest.read(line, partial)
            || vitest::read(line, partial)
            || self.jest.read(line, partial)
            || self.go.read(line, partial)
            || self.node.read(line, partial);
        if !is_claimed {
            partial.overhear(line);
        }
    }
}
