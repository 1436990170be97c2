//! Finding a check that exits with 0 even when its tests fail.

use crate::text::pattern;

/// What to change, if `command` hides the exit code of its tests.
pub(super) fn fix_for_hidden_exit_code(command: &str) -> Option<&'static str> {
    // A `|` or a `;` between quotes means nothing to the shell.
    let quoted_text = pattern!(r#"'[^']*'|"[^"]*""#);
    let unquoted = quoted_text.replace_all(command.trim().as_bytes(), b"''");

    if ends_with_sure_success(&unquoted) && !command.contains("set -e") {
        return Some("end it with the command whose exit code should count");
    }
    if ends_with_output_filter(&unquoted) && !command.contains("pipefail") {
        return Some(
            "take off the pipe: its last command hides the exit code, and the gate keeps a log anyway",
        );
    }
    None
}

/// As in `make test || true` or `make test; echo done`.
fn ends_with_sure_success(command: &[u8]) -> bool {
    pattern!(r"(?:^|\|\||;)\s*(?:true|:|exit 0|(?:echo|printf)\b(?:[^;&|]|>&)*)\s*$").is_match(command)
}

/// As in `make test | tee log`.
fn ends_with_output_filter(command: &[u8]) -> bool {
    pattern!(r"[^|]\|&?\s*(?:tee|tail|head|cat)\b[^;&|]*$").is_match(command)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checks_that_hide_their_exit_code_are_found() {
        for (case, command) in [
            ("piped to tee", "a | tee log"),
            ("piped to tail, with stderr", "a 2>&1 | tail -5"),
            ("true after a failure", "a || true"),
            ("echo after a failure, with a quoted semicolon", "a || echo 'no; way' >&2"),
            ("exit 0 at the end", "a; exit 0"),
            ("nothing but true", "true"),
        ] {
            assert!(fix_for_hidden_exit_code(command).is_some(), "{case}: {command}");
        }
    }

    #[test]
    fn checks_that_can_fail_are_left_alone() {
        for (case, command) in [
            ("a single command", "a"),
            ("echo after a success", "a && echo ok"),
            ("echo and then exit 1", "a || { echo no; exit 1; }"),
            ("echo and then false", "a || echo no && false"),
            ("piped to a command that can fail", "a | grep b"),
            ("a quoted pipe", "grep '| tee' f"),
            ("echo at the start of a pipe", "echo a | b"),
        ] {
            assert_eq!(fix_for_hidden_exit_code(command), None, "{case}: {command}");
        }
    }
}
