//! Telling the same failure from one run to the next.

use crate::text::{Digest, pattern};

/// A digest of a check's output without times, addresses, process ids, temporary paths
/// and Cargo's progress. Counts stay. The order of lines does not matter, since tests run in parallel.
pub fn output_digest(output: &str, temp_dir: &str, root: &str) -> Option<Digest> {
    if output.trim().is_empty() {
        return None;
    }
    let noise = pattern!(concat!(
        r"\d{4}-\d\d-\d\d[T ]?|\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?|\b1\d{9}(?:\.?\d+)?\b",
        r"|\b(?:\d+[hm] ?)*\d+(?:\.\d+)? ?(?:[nmu]?s|µs|secs?|seconds?|min)\b|duration_ms:? [\d.]+",
        r"|0x[0-9a-fA-F]{4,}|(?:localhost|127\.0\.0\.1):\d+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
        r"|(?i:pid|seed)[ :=]+\d+|' \(\d+\) panicked|\(node:\d+\)|goroutine \d+|(?:/tmp|/var/folders)/[^\s:'\x22]*",
        r"|={3,}|(?m:^ {2,}(?:Compiling|Checking|Downloading|Downloaded|Blocking) .*)",
    ));
    // The project itself may lie in a temporary folder, and its paths do count.
    let output = output.replace(root, ".").replace(&format!("{}/", temp_dir.trim_end_matches('/')), "/tmp/");
    let steady = noise.replace_all(output.as_bytes(), b"");
    let lines = steady.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    Some(lines.filter(|line| !line.is_empty()).map(Digest::of).fold(Digest::default(), Digest::and))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_is_left_out_and_counts_stay() {
        let digest = |output| output_digest(output, "/scratch/t", "/tmp/project");
        for (one, other) in [
            ("1 failed in 0.52s", "1 failed in 1m 3.1s"),
            ("2030-01-01T10:00:00.123Z oops", "2030-01-02T11:30:09.9Z oops"),
            ("at 0x7ffd1234 in /tmp/.tmpA1/x", "at 0x55aa0000 in /scratch/t/.tmpB2/x"),
            ("thread 'a' (41) panicked", "thread 'a' (977) panicked"),
            ("   Compiling a v1.0.0\nb FAILED", "b FAILED"),
            ("a ok\nb FAILED", "b FAILED\na ok"),
        ] {
            assert_eq!(digest(one), digest(other), "{one}");
        }
        assert_ne!(digest("12 errors in 2s"), digest("11 errors in 2s"));
        assert_ne!(digest("/tmp/project/a.js"), digest("/tmp/project/b.js"));
        assert_ne!(digest("3 skipped"), digest("2 skipped"));
        assert_eq!(digest(" \n"), None);
    }
}
