//! What a check's command line says about the tests that it runs.

use crate::text::shell::{Step, Then, steps};

const RUNNERS: [&str; 14] = [
    "pytest",
    "py.test",
    "unittest",
    "jest",
    "vitest",
    "mocha",
    "nextest",
    "rspec",
    "phpunit",
    "bats",
    "ctest",
    "tox",
    "prove",
    "playwright",
];
const LINTERS: [&str; 17] = [
    "clippy",
    "fmt",
    "rustfmt",
    "ruff",
    "flake8",
    "pylint",
    "black",
    "mypy",
    "pyright",
    "eslint",
    "prettier",
    "biome",
    "tsc",
    "vet",
    "golangci-lint",
    "shellcheck",
    "rubocop",
];
/// These look at files, or do nothing that could fail for want of work.
const SMALL_TOOLS: [&str; 26] = [
    "test", "[", "[[", "grep", "rg", "cat", "ls", "find", "diff", "wc", "git", "echo", "printf", "cd",
    "export", "set", "source", ".", "tee", "tail", "head", "rm", "mkdir", "touch", "sleep", "true",
];
const FILTER_FLAGS: [&str; 10] = [
    "-k",
    "-t",
    "--testNamePattern",
    "--test-name-pattern",
    "-run",
    "--run",
    "-E",
    "--filterset",
    "--grep",
    "--filter",
];
/// The options of `cargo test` and nextest whose value is the next word.
const CARGO_OPTIONS: [&str; 19] = [
    "-p",
    "--package",
    "--exclude",
    "--test",
    "--bin",
    "--example",
    "--bench",
    "-F",
    "--features",
    "--target",
    "--target-dir",
    "--manifest-path",
    "--profile",
    "-P",
    "-j",
    "--color",
    "--skip",
    "--test-threads",
    "--config",
];

/// Whether a word of `name` says that it tests or checks something.
pub fn sounds_like_check(name: &str) -> bool {
    let starts = ["test", "check", "verif", "lint", "spec"];
    let is_telling = |word: &str| {
        word == "ci"
            || word.ends_with("check")
            || word.ends_with("test") && word != "latest"
            || word.ends_with("tests")
            || starts.iter().any(|start| {
                word.strip_prefix(start).is_some_and(|rest| ["", "s", "y", "er", "ing"].contains(&rest))
            })
    };
    name.to_lowercase().split(|c: char| !c.is_alphabetic()).any(is_telling)
}

pub fn is_linter(step: &Step) -> bool {
    let command = step.command();
    let is_cargos_own = matches!(command[..], ["cargo", "check" | "build" | "doc", ..]);
    let names_one = |word: &&str| {
        LINTERS.contains(&file_name(word)) || word.contains("lint") || word.contains("typecheck")
    };
    is_cargos_own || (!SMALL_TOOLS.contains(&step.program()) && command.iter().take(3).any(names_one))
}

pub fn runs_tests(step: &Step) -> bool {
    let is_telling = |word: &&str| RUNNERS.contains(&file_name(word)) || sounds_like_check(word);
    !SMALL_TOOLS.contains(&step.program())
        && !is_linter(step)
        && step.command().iter().take(4).any(is_telling)
}

/// Whether it is meant to pass when the tests fail, as in `! cargo test`.
pub fn is_negated(line: &str) -> bool {
    let (negated, others): (Vec<_>, Vec<_>) = steps(line).into_iter().partition(|step| step.words[0] == "!");
    negated.iter().any(runs_tests) || (!negated.is_empty() && !others.iter().any(runs_tests))
}

/// How many of its commands choose tests by name.
pub fn name_filters(line: &str) -> usize {
    steps(line).iter().filter(|step| runs_tests(step) && has_name_filter(&step.command())).count()
}

fn has_name_filter(words: &[&str]) -> bool {
    let is_flag = |word: &&str| FILTER_FLAGS.contains(&word.split('=').next().unwrap_or(word));
    if words.iter().any(is_flag) {
        return true;
    }
    if file_name(words[0]) != "cargo" {
        // Jest and Vitest take a part of a file's name.
        let operands =
            words.iter().skip_while(|word| !["jest", "vitest", "--"].contains(&file_name(word))).skip(1);
        return operands
            .take_while(|word| !word.contains('>'))
            .any(|word| !word.starts_with('-') && *word != "run");
    }
    let arguments = words.windows(2).skip_while(|pair| !["test", "run"].contains(&pair[0]));
    arguments
        .take_while(|pair| !pair[1].contains('>'))
        .any(|pair| !pair[1].starts_with('-') && !CARGO_OPTIONS.contains(&pair[0]))
}

/// Whether its exit code is that of its tests, with nothing left out because they failed.
pub fn ends_with_its_tests(line: &str) -> bool {
    let steps = steps(line);
    let Some(first) = steps.iter().position(runs_tests) else { return true };
    let stops_at_failure = steps[first..].iter().any(|step| step.then == Then::And);
    !stops_at_failure && steps[first..].iter().all(|step| runs_tests(step) || is_small_tool(step))
}

pub(super) fn is_small_tool(step: &Step) -> bool {
    step.program().is_empty() || SMALL_TOOLS.contains(&step.program())
}

/// Cargo stops at the first test program that fails, and the later ones would go unseen.
pub fn without_fail_fast(line: &str) -> String {
    if line.contains("fail-fast") {
        return line.to_owned();
    }
    let mut line = format!("{line} ");
    for command in ["cargo test ", "cargo nextest run "] {
        line = line.replace(command, &format!("{command}--no-fail-fast "));
    }
    line.trim_end().to_owned()
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn name_filters_are_told_from_other_arguments() {
        for (line, filters) in [
            ("cargo test users", 1),
            ("cargo test -p api -- users --exact", 1),
            ("cargo nextest run users", 1),
            ("cargo test a && cargo test b", 2),
            ("python3 -m pytest -k 'a or b'", 1),
            ("npm test -- -t login", 1),
            ("npx vitest run login", 1),
            ("go test -run=TestA ./...", 1),
            ("node --test --test-name-pattern=a", 1),
            ("cargo test -p api --features x --test it 2>&1 > log", 0),
            ("npx vitest run", 0),
            ("pytest tests", 0),
            ("test -t 1 && grep -E a b", 0),
        ] {
            assert_eq!(name_filters(line), filters, "{line}");
        }
    }

    #[test]
    fn only_a_negated_test_command_is_negated() {
        assert!(is_negated("cd a && ! cargo test") && is_negated("! ./run.sh"));
        assert!(!is_negated("! grep -r TODO src && pytest | tee log") && !is_negated("echo '! a'"));
    }
}
