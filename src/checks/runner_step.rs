//! Which test runner a step of a command line starts, and whether it chooses tests by name.

use super::runners::TestRunner;
use crate::text::file_name;
use crate::text::shell::Step;

/// A runner whose output is read.
pub(super) struct KnownRunner {
    pub program: &'static str,
    /// One of these words must follow, if there are any.
    subcommands: &'static [&'static str],
    /// `Other` where its reader has no use for knowing that it was started.
    pub runner: TestRunner,
    /// Beside `LONG_FILTERS`.
    name_filters: &'static [&'static str],
}

const fn known(
    program: &'static str,
    subcommands: &'static [&'static str],
    runner: TestRunner,
    name_filters: &'static [&'static str],
) -> KnownRunner {
    KnownRunner { program, subcommands, runner, name_filters }
}

const MINITEST_FILTERS: &[&str] = &["-n", "--name"];
const KNOWN_RUNNERS: &[KnownRunner] = &[
    known("cargo", &["test", "t", "nextest"], TestRunner::Cargo, &["-E"]),
    known("pytest", &[], TestRunner::Pytest, &["-k"]),
    known("py.test", &[], TestRunner::Pytest, &["-k"]),
    known("unittest", &[], TestRunner::Unittest, &["-k"]),
    known("manage.py", &["test"], TestRunner::Unittest, &["-k"]),
    known("jest", &[], TestRunner::Jest, &["-t"]),
    known("vitest", &[], TestRunner::Vitest, &["-t"]),
    known("node", &["--test"], TestRunner::Node, &[]),
    known("go", &["test"], TestRunner::Go, &["-run", "--run", "-test.run"]),
    known("mocha", &[], TestRunner::Mocha, &["-g", "-f"]),
    known("bun", &["test"], TestRunner::Bun, &["-t"]),
    known("ctest", &[], TestRunner::Ctest, &["-R", "--tests-regex", "-L", "--label-regex"]),
    known("rspec", &[], TestRunner::Rspec, &["-e", "--example", "-E", "--example-matches", "-t", "--tag"]),
    known("rails", &["test"], TestRunner::Other, MINITEST_FILTERS),
    known("phpunit", &[], TestRunner::Phpunit, &["--group"]),
    known("dotnet", &["test"], TestRunner::Dotnet, &[]),
    known("mvn", &["test", "verify"], TestRunner::Jvm, &["-Dtest", "-Dit.test"]),
    known("mvnw", &["test", "verify"], TestRunner::Jvm, &["-Dtest", "-Dit.test"]),
    known("gradle", &["test", "check"], TestRunner::Jvm, &[]),
    known("gradlew", &["test", "check"], TestRunner::Jvm, &[]),
];
/// What may stand before a runner's name, beside any Python.
const LAUNCHERS: [&str; 14] = [
    "node", "php", "coverage", "c8", "nyc", "npm", "pnpm", "yarn", "bunx", "pdm", "hatch", "exec", "dlx",
    "run",
];
/// These run the scripts of packages, and their own options choose packages and scripts.
const PACKAGE_TOOLS: [&str; 7] = ["npm", "pnpm", "yarn", "bun", "turbo", "nx", "lerna"];
/// These mean the same to every runner that has them.
const LONG_FILTERS: [&str; 7] =
    ["--testNamePattern", "--test-name-pattern", "--filterset", "--grep", "--fgrep", "--filter", "--tests"];
/// For a script, which hands them on to a runner that is not named.
const SHORT_FILTERS: [&str; 5] = ["-k", "-t", "-g", "-E", "-run"];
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
/// With one of these, a runner runs no test.
const LISTING_FLAGS: [&str; 13] = [
    "--collect-only",
    "--co",
    "--list",
    "-list",
    "--list-tests",
    "--listTests",
    "--show-only",
    "--no-run",
    "-DskipTests",
    "-Dmaven.test.skip",
    "--version",
    "--help",
    "-h",
];

pub(super) fn runner_of(step: &Step) -> Option<&'static KnownRunner> {
    let words = step.command();
    for (at, word) in words.iter().enumerate().filter(|(_, word)| !word.starts_with('-')) {
        let name = program_name(word);
        let arguments = &words[at + 1..];
        if let Some(known) = KNOWN_RUNNERS.iter().find(|known| known.is_started_by(name, arguments)) {
            return Some(known);
        }
        if !LAUNCHERS.contains(&name) && !name.starts_with("python") {
            return None;
        }
    }
    None
}

impl KnownRunner {
    fn is_started_by(&self, program: &str, arguments: &[&str]) -> bool {
        // Maven and Gradle take a list of goals, and Node's is an option. `go run . test` starts no runner.
        let reach = if ["cargo", "go", "bun", "dotnet"].contains(&program) { 1 } else { arguments.len() };
        let mut subcommands = arguments.iter().filter(|word| !word.starts_with('+')).take(reach);
        self.program == program
            && !arguments.contains(&"--version")
            && (self.subcommands.is_empty() || subcommands.any(|word| self.subcommands.contains(word)))
    }
}

pub(super) fn is_package_tool(step: &Step) -> bool {
    PACKAGE_TOOLS.contains(&step.program())
}

/// Whether it only lists or builds its tests.
pub(super) fn only_lists(step: &Step) -> bool {
    let words = step.command();
    has_flag(&words, &LISTING_FLAGS)
        || words.windows(2).any(|pair| matches!(pair, ["vitest" | "nextest", "list" | "bench"]))
        || (step.program() == "go" && words.contains(&"-c"))
        || (step.program() == "ctest" && words.contains(&"-N"))
}

pub(super) fn has_name_filter(step: &Step) -> bool {
    let Some(known) = runner_of(step) else { return script_has_name_filter(step) };
    let words: Vec<_> =
        step.command().into_iter().skip_while(|word| program_name(word) != known.program).collect();
    has_flag(&words, known.name_filters)
        || has_flag(&words, &LONG_FILTERS)
        || match known.runner {
            TestRunner::Cargo => has_cargo_operand(&words),
            // These take a part of a file's name.
            TestRunner::Jest | TestRunner::Vitest => has_operand_after(&words, known.program),
            TestRunner::Bun => has_operand_after(&words, "test"),
            _ => false,
        }
}

fn script_has_name_filter(step: &Step) -> bool {
    let mut words = step.command();
    if ["ruby", "rake"].contains(&step.program()) {
        let options = step.words.iter().filter_map(|word| word.strip_prefix("TESTOPTS="));
        words.extend(options.flat_map(str::split_whitespace));
        return has_flag(&words, MINITEST_FILTERS);
    }
    if is_package_tool(step) {
        let own_words = words.iter().position(|word| *word == "--").unwrap_or(words.len());
        let chooses_packages =
            |word: &str| flag_in(word) == "--filter" || (word == "-t" && step.program() == "nx");
        let handed_on = words.split_off(own_words);
        words.retain(|word| !chooses_packages(word));
        words.extend(handed_on);
    }
    has_flag(&words, &LONG_FILTERS)
        || has_flag(&words, &SHORT_FILTERS)
        || ["--", "jest", "vitest"].iter().any(|word| has_operand_after(&words, word))
}

fn has_cargo_operand(words: &[&str]) -> bool {
    let arguments = words.windows(2).skip_while(|pair| !["test", "t", "run"].contains(&pair[0]));
    arguments
        .take_while(|pair| !pair[1].contains('>'))
        .any(|pair| !pair[1].starts_with('-') && !CARGO_OPTIONS.contains(&pair[0]))
}

fn has_operand_after(words: &[&str], lead: &str) -> bool {
    let operands = words.iter().skip_while(|word| program_name(word) != lead).skip(1);
    operands.take_while(|word| !word.contains('>')).any(|word| !word.starts_with('-') && *word != "run")
}

pub(super) fn has_flag(words: &[&str], flags: &[&str]) -> bool {
    words.iter().any(|word| flags.contains(&flag_in(word)))
}

fn flag_in(word: &str) -> &str {
    word.split('=').next().unwrap_or(word)
}

/// `jest` for "node_modules/jest/bin/jest.js".
fn program_name(path: &str) -> &str {
    let name = file_name(path);
    [".js", ".mjs", ".phar", ".exe", ".cmd", ".bat"]
        .iter()
        .find_map(|end| name.strip_suffix(end))
        .unwrap_or(name)
}
