//! What a check's command line says about the tests that it runs.

use std::collections::BTreeMap;

use super::runner_step::{has_flag, has_name_filter, is_package_tool, only_lists, runner_of};
use crate::text::file_name;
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
/// With one of these, a runner may print in a form that is not read.
const FORMAT_FLAGS: [&str; 6] =
    ["--reporter", "--reporters", "--test-reporter", "--format", "--json", "--teamcity"];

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
    // The options that choose packages stand before the script's name.
    let reach = if is_package_tool(step) { 8 } else { 4 };
    !SMALL_TOOLS.contains(&step.program())
        && !is_linter(step)
        && (runner_of(step).is_some() || step.command().iter().take(reach).any(is_telling))
}

/// Whether a step plainly starts a runner whose summary is read, so that one is to be expected.
pub fn names_a_runner(line: &str) -> bool {
    let steps = steps(line);
    let is_plain = |(at, step): (usize, &Step)| {
        let Some(known) = runner_of(step) else { return false };
        let words = step.command();
        let has_own_format = match known.program {
            "mocha" => has_flag(&words, &["-R", "--reporter"]),
            "ctest" => has_flag(&words, &["-Q", "--quiet"]),
            "rspec" => has_flag(&words, &["-f", "--format", "-o", "--out"]),
            _ => has_flag(&words, &FORMAT_FLAGS) || words.iter().any(|word| word.ends_with("no:terminal")),
        };
        !has_own_format && !only_lists(step) && !hides_output(&steps[at..])
    };
    // A step in a branch may never start.
    let branches = steps.iter().any(|step| ["if", "case"].contains(&&*step.words[0]));
    let certain = steps.iter().position(|step| step.then == Then::Or).map_or(steps.len(), |at| at + 1);
    !branches && !is_negated(line) && steps.iter().enumerate().take(certain).any(is_plain)
}

/// Whether the output of the first of `steps` goes to a file, or to a program that does not simply pass it on.
pub(super) fn hides_output(steps: &[Step]) -> bool {
    let [step, rest @ ..] = steps else { return false };
    let is_redirection = |word: &String| {
        let target = word.trim_start_matches(['1', '2', '&']).strip_prefix('>');
        target.is_some_and(|target| !target.starts_with('&'))
    };
    let is_passed_on =
        || ["tee", "cat"].contains(&rest.first().map_or("", Step::program)) && !hides_output(rest);
    step.is_substituted
        || step.words.iter().any(is_redirection)
        || (step.then == Then::Pipe && !is_passed_on())
}

/// Whether it is meant to pass when the tests fail, as in `! cargo test`.
pub fn is_negated(line: &str) -> bool {
    let (negated, others): (Vec<_>, Vec<_>) = steps(line).into_iter().partition(|step| step.words[0] == "!");
    negated.iter().any(runs_tests) || (!negated.is_empty() && !others.iter().any(runs_tests))
}

/// Whether its runners report passes of tests that they do not run.
pub(super) fn is_dry_run(line: &str) -> bool {
    let steps = steps(line);
    let tests: Vec<_> = steps.iter().filter(|step| runs_tests(step)).collect();
    !tests.is_empty() && tests.iter().all(|step| has_flag(&step.command(), &["--dry-run", "-list"]))
}

/// npm and pnpm show each script that they start, and may say nothing when no package has one for `test`.
pub(super) fn started_no_test_script(line: &str, output: &[u8]) -> bool {
    let steps = steps(line);
    let shows_its_script = |&(at, step): &(usize, &Step)| {
        let words = step.command();
        ["npm", "pnpm"].contains(&step.program())
            && words.iter().any(|word| *word == "test" || word.starts_with("test:"))
            && !has_flag(&words, &["exec", "dlx", "-s", "--silent", "--loglevel", "--reporter"])
            && !hides_output(&steps[at..])
    };
    let tests: Vec<_> = steps.iter().enumerate().filter(|(_, step)| runs_tests(step)).collect();
    let mut lines = output.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    !tests.is_empty()
        && tests.iter().all(shows_its_script)
        && lines.all(|line| line.is_empty() || line.starts_with(b"Scope: "))
}

/// How many of its commands choose tests by name.
pub fn name_filters(line: &str) -> usize {
    steps(line).iter().filter(|step| runs_tests(step) && has_name_filter(step)).count()
}

/// For each runner or script whose output can be told to be its own, how many of its starts choose tests by name.
pub(super) fn readable_name_filters(line: &str) -> Vec<usize> {
    let steps = steps(line);
    let tests: Vec<_> = steps.iter().enumerate().filter(|(_, step)| runs_tests(step)).collect();
    let name_of = |step: &Step| match runner_of(step) {
        Some(known) => known.program.to_owned(),
        None => step.command().into_iter().take_while(|word| !word.starts_with('-')).collect(),
    };
    // What was read beside a script may all be of the other steps.
    let are_all_alike = tests.windows(2).all(|pair| name_of(pair[0].1) == name_of(pair[1].1));
    let mut filters = BTreeMap::new();
    for &(at, step) in &tests {
        let is_readable =
            tests.len() == 1 || (!hides_output(&steps[at..]) && (are_all_alike || runner_of(step).is_some()));
        if is_readable && has_name_filter(step) && !only_lists(step) {
            *filters.entry(name_of(step)).or_insert(0) += 1;
        }
    }
    filters.into_values().collect()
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
            ("npx mocha -g a && bun test -t a && go test -cover -run A", 3),
            ("ctest -R a && ctest --tests-regex a && ctest -L unit", 3),
            ("bundle exec rspec -e a && rspec --example a && rspec -t slow", 3),
            ("ruby -Itest test/a_test.rb -n test_a && rake test TESTOPTS='--name=/a/'", 2),
            ("php vendor/bin/phpunit --filter a && dotnet test --filter A", 2),
            ("mvn -q -B -Dtest=A test && ./gradlew test --tests A", 2),
            ("pnpm -r test -t a && pnpm -r --filter web run test -t a && turbo test -- --filter a", 3),
            ("pnpm --filter web test && turbo run test --filter=web && nx run-many -t test", 0),
            ("pytest -n 4 && tox -e py && ctest -E slow && mocha -t 5000 -R dot && vitest --run", 0),
        ] {
            assert_eq!(name_filters(line), filters, "{line}");
        }
    }

    #[test]
    fn a_summary_is_expected_only_of_a_runner_that_is_plainly_started() {
        for line in [
            "cd api && uv run pytest -q 2>&1 | tee log",
            ".venv/bin/python -m unittest",
            "node node_modules/jest/bin/jest.js",
            "node --test",
            "pnpm exec mocha",
            "cargo +nightly test",
            "go test ./... || exit 1",
            "cmake --build build && ctest -R a",
            "./mvnw -q clean test",
        ] {
            assert!(names_a_runner(line), "{line}");
        }
        for line in [
            "make test",
            "npm test",
            "bun run test",
            "go run . test",
            "pip install pytest",
            "grep -q pytest setup.cfg",
            "cargo test --no-run",
            "pytest --collect-only",
            "pytest > /dev/null",
            "pytest | grep -q passed",
            "mocha -R json",
            "! pytest",
            "test -f done || pytest",
        ] {
            assert!(!names_a_runner(line), "{line}");
        }
    }

    #[test]
    fn silence_means_no_script_only_where_one_would_have_been_shown() {
        assert!(started_no_test_script("cd web && npm run test:unit --if-present", b""));
        assert!(started_no_test_script("pnpm -r test", b"Scope: 2 of 3 workspace projects\r\n"));
        assert!(!started_no_test_script("pnpm test", b"\n> web@1.0.0 test\n> node test.js\n"));
        for line in [
            "npm test -s",
            "pnpm test > log",
            "pnpm exec sh test",
            "yarn test",
            "npm test; sh test.sh",
            "true",
        ] {
            assert!(!started_no_test_script(line, b""), "{line}");
        }
    }

    #[test]
    fn only_a_negated_test_command_is_negated() {
        assert!(is_negated("cd a && ! cargo test") && is_negated("! ./run.sh"));
        assert!(!is_negated("! grep -r TODO src && pytest | tee log") && !is_negated("echo '! a'"));
    }
}
