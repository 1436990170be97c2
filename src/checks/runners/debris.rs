//! The lines of a failure that say nothing once they are taken out of the runner's output.

use crate::text::pattern;

/// Markers that point at another line, advice on the runner's flags, labels of what follows, and stack frames.
pub fn is_debris(line: &str) -> bool {
    let debris = pattern!(concat!(
        r"^[-+?^~|>=_*.:\s]*$|^\^|^(?:Full diff|Differing items|Common items|Diff):$|^(?:---|\+\+\+) (?i:expected|actual)$|^@@ ",
        r"|^Use -v to |, use '?-vv'? to show$|^note: run with `RUST_BACKTRACE|^(?:\+ +)?(?:where|and) .* at 0x[0-9a-f]+>",
        r#"|^at .*(?::\d+\)?|:line \d+)$|^File ".*", line \d+|^Traceback \(most|^stack backtrace:|^\# \S+:\d+:in "#,
    ));
    debris.is_match(line.trim().as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_points_elsewhere_is_debris_and_a_value_is_not() {
        for line in [
            "?      -",
            "? ^^  +",
            "        ^^^^^^",
            "Use -v to get more diff",
            "Omitting 1 identical items, use -vv to show",
            "...Full output truncated (2 lines hidden), use '-vv' to show",
            "+    where '1' = <function price at 0x7f1d5dbad440>(1)",
            "--- Expected",
            "@@ -1 +1 @@",
            "    at Object.<anonymous> (a.test.js:3:9)",
            "   at Shop.Tests.Total() in /project/Tests.cs:line 9",
            "  File \"/project/test_a.py\", line 3, in test_a",
            "note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace",
        ] {
            assert!(is_debris(line), "{line}");
        }
        for line in ["- 1 dollars", "assert 'Use -v to see it' == ''", "at least 3 items", "[]", "总价不对"]
        {
            assert!(!is_debris(line), "{line}");
        }
    }
}
