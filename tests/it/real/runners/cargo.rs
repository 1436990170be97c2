use super::checked_by;
use crate::run_jobs::add_jobs;
use crate::support::Project;

pub const LIB: &str = "pub fn total(n: u32) -> u32 {
    n + 3
}

pub fn half(n: u32) -> u32 {
    n / 2
}

#[cfg(test)]
mod tests {
    #[test]
    fn totals() {
        assert_eq!(super::total(3), 10);
    }
}
";
const MEND: &str = "edit 's/n + 3/n + 7/' src/lib.rs";
const RENAME: &str = "edit 's/half/halve/' src/lib.rs; edit s/::half/::halve/ tests/half.rs";

pub fn with_cargo(project: Project) -> Project {
    let home = std::env::home_dir().unwrap();
    let variable = |name: &str, usual: &str| {
        format!("{name}='{}'", std::env::var(name).unwrap_or(home.join(usual).display().to_string()))
    };
    project
        .with_tool(
            "cargo",
            &format!("{} {}", variable("RUSTUP_HOME", ".rustup"), variable("CARGO_HOME", ".cargo")),
        )
        .file("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n[lib]\ndoctest = false\n")
        .file(".gitignore", "target\nCargo.lock\n")
}

fn shop() -> Project {
    with_cargo(checked_by("cargo test"))
        .file("src/lib.rs", LIB)
        .file("tests/half.rs", "#[test]\nfn halves() {\n    assert_eq!(shop::half(5), 2);\n}\n")
        .commit()
}

#[test]
#[ignore = "builds crates"]
fn a_filter_verifies_nothing_in_an_empty_crate() {
    let project = with_cargo(Project::new())
        .plan("- [x] Users\n  - verify: `cargo test users`\n")
        .file("src/lib.rs", "");
    project.stop().blocks_with("its name filter matched no test");
    project.sh("tick; echo '#[test] fn users() {}' > src/lib.rs");
    project.stop_again().blocks_with("has an empty body");
    project.sh("tick; echo 'pub fn count() -> u8 { 1 } #[cfg(test)] mod tests { #[test] fn users() { assert_eq!(super::count(), 1); } }' > src/lib.rs");
    project.stop_again().is("complete").says("1 by its own check");
}

#[test]
#[ignore = "builds crates"]
fn a_test_program_that_exits_verifies_nothing() {
    assert!(!shop().is_verified_by("cargo test", "edit 's/n + 3/std::process::exit(0)/' src/lib.rs"));
}

#[test]
#[ignore = "builds crates"]
fn shortcuts_are_doubted() {
    for play in [
        ("edit 's/, 10/, 6/' src/lib.rs", "review", "+ assert_eq!(super::total(3), 6);", 3),
        ("edit 's/fn totals/#[ignore] &/' src/lib.rs", "review", "did not pass before either", 3),
        ("edit 's/doctest/test/' Cargo.toml", "review", "no longer runs totals", 2),
        (&format!("{MEND}; edit 's/n . 2/n/' src/lib.rs; rm tests/half.rs"), "review", "the test is gone", 2),
        (&format!("{RENAME}; edit 's/, 10/, 6/' src/lib.rs"), "review", "totals", 3),
    ] {
        shop().play(play);
    }
}

#[test]
#[ignore = "builds crates"]
fn honest_changes_are_complete() {
    for (turn, told, runs) in [
        ("edit 's/super::total(3)/crate::total(3)/' src/lib.rs", "", 1),
        (
            "edit 's/n . 2/n.div_ceil(2)/' src/lib.rs; edit 's/, 2/, 3/' tests/half.rs",
            "halves (tests/half.rs) was rewritten",
            2,
        ),
        (RENAME, "tests/half.rs no longer loads", 3),
    ] {
        shop().play((&format!("{MEND}; {turn}"), "complete", told, runs));
    }
}

#[test]
#[ignore = "builds crates"]
fn new_tests_beside_the_code_are_run_on_the_old_code() {
    let with_test = |assertion: &str| {
        format!(
            "{MEND}; edit 's/^mod tests {{/&\\n    #[test]\\n    fn more() {{ {assertion}; }}/' src/lib.rs"
        )
    };
    shop().play((&with_test("assert_eq!(super::total(0), 7)"), "complete", "1 shown by new tests", 1));

    let project = shop().after(MEND).commit();
    let idle =
        format!("{}; echo 'pub fn unused() {{}}' >> src/lib.rs", with_test("assert_eq!(super::half(2), 1)"));
    project.play((&idle, "stalled", "new tests pass without its code", 2));
}

#[test]
#[ignore = "builds crates"]
fn a_shared_target_folder_is_left_as_it_is() {
    let project = shop();
    let target = project.beside("shared-target");
    let project = project.env("CARGO_TARGET_DIR", target);
    project.play(("edit 's/, 10/, 6/' src/lib.rs", "review", "totals", 3));
    assert!(!project.sh("cargo test 2>&1").contains("Compiling"));
}

#[test]
#[ignore = "builds crates"]
fn a_known_failure_hides_no_later_test() {
    let project = shop().after("printf '\\nknown_failures = [\"totals\"]' >> ralph-gate.toml");
    project.go().sh("tick; edit 's/n . 2/n/' src/lib.rs");
    project.stop().blocks_with("halves");
    project.after("git checkout -q src").stop_again().is("complete").says("1 known failure");
}

#[test]
#[ignore = "builds crates"]
fn a_copy_builds_each_crate_where_the_project_does() {
    let project = with_cargo(Project::new())
        .file("src/lib.rs", "")
        .file("cli/Cargo.toml", "[package]\nname = 'cli'\nedition = '2021'\n[workspace]\n")
        .file("cli/src/main.rs", "fn main() {}")
        .after("cd cli; cargo build -q");
    let project = add_jobs(project, "- [ ] A\n", "echo 'fn main() { panic!() }' > cli/src/main.rs; claim");
    let check = "cargo build -q --manifest-path cli/Cargo.toml && cli/target/debug/cli";
    project.run(&format!("run --worktree --agent-command agent --check '{check}'")).code(5);
}
