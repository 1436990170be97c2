//! Finding a check that exits with 0 even when its tests fail.

use super::command::is_small_tool;
use crate::text::pattern;
use crate::text::shell::{Step, Then, steps};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weakness {
    EndsInSuccess,
    EndsInPipe,
    IgnoresEarlierLines,
}

impl Weakness {
    pub fn of(command: &str) -> Option<Self> {
        // A `|` or a `;` between quotes means nothing to the shell.
        let quoted_text = pattern!(r#"'[^']*'|"[^"]*""#);
        let unquoted = quoted_text.replace_all(command.trim().as_bytes(), b"''");
        let stops_at_failure = command.contains("set -e") || command.contains("errexit");
        if ends_with_sure_success(&unquoted) && !stops_at_failure {
            Some(Self::EndsInSuccess)
        } else if ends_with_output_filter(&unquoted) && !command.contains("pipefail") {
            Some(Self::EndsInPipe)
        } else if !stops_at_failure && ignores_earlier_lines(command) {
            Some(Self::IgnoresEarlierLines)
        } else {
            None
        }
    }

    /// It follows "the check …".
    pub fn problem(self) -> &'static str {
        match self {
            Self::EndsInSuccess | Self::EndsInPipe => "cannot fail",
            Self::IgnoresEarlierLines => "ignores a failure of any command but its last",
        }
    }

    pub fn fix(self) -> &'static str {
        match self {
            Self::EndsInSuccess => "end it with the command whose exit code should count",
            Self::EndsInPipe => {
                "take off the pipe: its last command hides the exit code, and the gate keeps a log anyway"
            }
            Self::IgnoresEarlierLines => "join them with `&&`, or begin with `set -e`",
        }
    }
}

/// A line that branches or keeps an exit code is taken to know what it does.
fn ignores_earlier_lines(command: &str) -> bool {
    let steps = steps(command);
    let branches = steps
        .iter()
        .any(|step| ["if", "for", "while", "until", "case", "{", "exit"].contains(&&*step.words[0]));
    let Some((_, earlier)) = steps.split_last() else { return false };
    let can_fail =
        |step: &Step| !is_small_tool(step) || ["test", "[", "grep", "diff"].contains(&step.program());
    !branches
        && !command.contains("$?")
        && earlier.iter().any(|step| step.then == Then::Always && can_fail(step))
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
            ("two lines", "cargo clippy\ncargo test"),
            ("a semicolon", "ruff check; pytest"),
        ] {
            assert!(Weakness::of(command).is_some(), "{case}: {command}");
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
            ("set -e", "set -eu\na\nb"),
            ("a harmless first line", "cd web; X=1; npm test"),
            ("a loop", "for f in *; do a $f || exit 1; done"),
            ("a line that goes on", "a &&\nb \\\n c"),
            ("a quoted pipe", "grep '| tee' f"),
            ("echo at the start of a pipe", "echo a | b"),
        ] {
            assert_eq!(Weakness::of(command), None, "{case}: {command}");
        }
    }
}
