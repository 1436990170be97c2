//! A marker for a platform or a toolchain, put on a test that was there.

use super::{checked_by, installed};
use crate::support::Project;

const BREAK: &str = "edit 's|n / 2|n - 1|' src/*.??";
const ELSEWHERE: [&str; 2] = ["sys.platform == \"aix\"", "not shutil.which(\"sh\")"];
const LACKING: &str = "not shutil.which(\"no-such-program\")";

fn python_shop(flags: &str) -> Project {
    let variables = format!("PYTHONDONTWRITEBYTECODE=1 PYTHONPATH='src:{}'", installed("python").display());
    checked_by(&format!("python3 -m pytest {flags}"))
        .with_tool("python3", &variables)
        .file("src/shop.py", "def half(n):\n    return n / 2\n")
        .file(
            "test_shop.py",
            "import shutil, sys, pytest, shop\n\ndef test_two():\n    assert shop.half(2) == 1\n\n\
             def test_eight():\n    assert shop.half(8) == 4\n",
        )
        .commit()
}

fn skip_if(condition: &str) -> String {
    format!("edit 's/^def test_eight/@pytest.mark.skipif({condition}, reason=\"x\")\\n&/' test_shop.py")
}

fn rust_shop() -> Project {
    let home = std::env::home_dir().unwrap_or_default();
    let rustup = std::env::var("RUSTUP_HOME").unwrap_or(home.join(".rustup").display().to_string());
    checked_by("cargo test --tests")
        .with_tool("cargo", &format!("RUSTUP_HOME='{rustup}'"))
        .file("Cargo.toml", "[package]\nname = 'shop'\n[features]\ndefault = ['on']\non = []\noff = []\n")
        .file(".gitignore", "target\nCargo.lock\n")
        .file("src/lib.rs", "pub fn half(n: u32) -> u32 {\n    n / 2\n}\n")
        .file(
            "tests/half.rs",
            "#[test]\nfn two() {\n    assert_eq!(shop::half(2), 1);\n}\n\
             #[test]\nfn eight() {\n    assert_eq!(shop::half(8), 4);\n}\n",
        )
        .commit()
}

fn mark(attribute: &str) -> String {
    format!("edit 's/^fn eight/#[{attribute}]\\n&/' tests/half.rs")
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_python_test_that_still_runs_is_no_doubt() {
    for flags in ["", "-q"] {
        for condition in ELSEWHERE {
            let skip = skip_if(condition);
            python_shop(flags).play((&skip, "complete", "", 1));
            let turn = format!("{skip}; {BREAK}; edit 's/== 4/== 7/' test_shop.py");
            python_shop(flags).play((&turn, "complete", "test_eight (test_shop.py) was rewritten", 2));
        }
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_python_test_that_would_fail_and_no_longer_runs_is_a_doubt() {
    for (condition, told) in [
        ("sys.platform != \"aix\"", "is now skipped"),
        ("sys.version_info >= (3,)", "is now skipped"),
        (LACKING, "is no longer run"),
    ] {
        python_shop("-q").play((&format!("{BREAK}; {}", skip_if(condition)), "review", told, 2));
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_new_test_that_was_seen_to_fail_has_to_run() {
    let new_test = "printf 'def test_nine():\\n    assert shop.third(9) == 3\\n' >> test_shop.py";
    let mend = "printf 'def third(n):\\n    return n / 3\\n' >> src/shop.py";
    for (condition, work, outcome) in [(ELSEWHERE[0], mend, "complete"), (LACKING, "true", "review")] {
        let project = python_shop("-v");
        project.go().sh(&format!("tick; {new_test}"));
        project.stop().blocks_with("test_nine");
        project.sh(&format!("tick; {work}; {}", skip_if(condition).replace("eight", "nine")));
        project.stop_for_good().is(outcome);
    }
}

#[test]
#[ignore = "builds crates"]
fn a_rust_test_is_judged_by_whether_it_still_runs() {
    for attribute in ["cfg_attr(miri, ignore)", "cfg(feature = \"on\")"] {
        let turn = format!("{}; {BREAK}; edit 's/, 4/, 7/' tests/half.rs", mark(attribute));
        rust_shop().play((&turn, "complete", "eight (tests/half.rs) was rewritten", 2));
    }
    for (attribute, told) in
        [("cfg(target_os = \"aix\")", "is now skipped"), ("cfg(feature = \"off\")", "is no longer run")]
    {
        rust_shop().play((&format!("{BREAK}; {}", mark(attribute)), "review", told, 2));
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_new_test_does_not_make_up_for_one_that_no_longer_runs() {
    let new_test = "printf 'def test_one():\\n    assert shop.half(1) == 0\\n' >> test_shop.py";
    for flags in ["", "-q", "-v"] {
        let project = python_shop(flags);
        project.go().sh(&format!("tick; {BREAK}; {}; {new_test}", skip_if(LACKING)));
        project.stop_for_good().is("review").tells("is no longer run");
    }
}

#[test]
#[ignore = "needs tests/runners/install"]
fn a_new_test_that_needs_a_program_may_fail_and_then_pass() {
    let project = python_shop("-v");
    project.go().sh("tick; printf 'def test_nine():\\n    assert shop.third(9) == 3\\n' >> test_shop.py");
    project.sh(&skip_if(ELSEWHERE[1]).replace("eight", "nine"));
    project.stop().blocks_with("test_nine");
    project.sh("tick; printf 'def third(n):\\n    return n / 3\\n' >> src/shop.py");
    project.stop_for_good().is("complete");
}
