//! ctest, RSpec, minitest, PHPUnit, `dotnet test`, Maven and Gradle.

use super::TestRunner::{Ctest, Dotnet, Minitest, Phpunit, Rspec};
use super::*;

fn captured(name: &str) -> String {
    super::captured(&format!("{name}.txt"))
}

fn counts(run: &TestRun) -> [usize; 3] {
    [run.passed, run.failed, run.skipped]
}

fn passes(run: &TestRun) -> Option<Vec<&str>> {
    let mut names: Vec<_> = run.passed_functions()?.iter().map(String::as_str).collect();
    names.sort_unstable();
    Some(names)
}

#[test]
fn each_runners_counts_and_failure_are_read() {
    let example = "Shop with tax adds the total";
    for (runner, sample, wanted, name, function, file, assertion) in [
        (Ctest, "ctest", [2, 1, 2], "total", "total", "", "Subprocess aborted; total: test_total.c:4"),
        (Rspec, "rspec", [2, 1, 1], example, example, "spec/shop_spec.rb", "expected: 10; got: 6"),
        (
            Minitest,
            "minitest",
            [2, 1, 1],
            "ShopTest#test_total",
            "test_total",
            "test/shop_test.rb",
            "Actual: 6",
        ),
        (
            Phpunit,
            "phpunit",
            [3, 1, 1],
            r"App\ShopTest::testTotal",
            "testTotal",
            "tests/ShopTest.php",
            "6 is identical to 10",
        ),
        (
            Dotnet,
            "dotnet",
            [2, 1, 0],
            "ShopTests.Totals",
            "Totals",
            "ShopTests.cs",
            "Expected: 10; Actual: 6",
        ),
    ] {
        let output = captured(&format!("{sample}-default"));
        let coloured: String = output.lines().map(|line| format!("\x1b[31m{line}\x1b[0m\r\n")).collect();
        for (expected, output) in [(&[runner][..], &output), (&[], &output), (&[], &coloured)] {
            let run = read_of(expected, output).expect(sample);
            assert_eq!((run.runner, counts(&run), run.rounds), (runner, wanted, 1), "{sample}");
            let [failure] = &run.failures[..] else { panic!("{sample}: {run:?}") };
            assert_eq!([&failure.name, &failure.function], [name, function]);
            assert!(is_same_file(failure.file.as_deref().unwrap_or_default(), file), "{failure:?}");
            assert!(failure.assertion.contains(assertion), "{failure:?}");
            assert!(!run.is_cut_short && !run.stopped_early && run.unnamed_failures == 0, "{run:?}");
        }
    }
}

#[test]
fn no_test_is_a_run_of_none() {
    let samples =
        ["ctest", "rspec", "minitest", "phpunit", "dotnet"].map(|name| captured(&format!("{name}-nomatch")));
    let others = [
        "Test project /a/build\n  Test #1: half\n\nTotal Tests: 1",
        "No test configuration file found!",
        "Test run summary: Zero tests ran\n  total: 0\n  failed: 0\n  succeeded: 0\n  skipped: 0",
        "WARNINGS!\nTests: 1, Assertions: 0, Warnings: 1.",
    ];
    for output in samples.iter().map(String::as_str).chain(others) {
        let run = read_of(&[], output).expect(output);
        assert!(run.executed() == 0 && !run.has_failures() && !run.is_cut_short, "{output}");
    }
}

#[test]
fn a_file_that_does_not_load_is_named() {
    for (runner, output, file, error) in [
        (Rspec, captured("rspec-unloaded"), "spec/a_spec.rb", "gone"),
        (Minitest, captured("minitest-unloaded"), "test/a_test.rb", "cannot load such file"),
        (Phpunit, captured("phpunit-unloaded"), "tests/ATest.php", "not found"),
        (Dotnet, captured("dotnet-unloaded"), "ShopTests.cs", "'Gone'"),
        (Ctest, "/a/tests/half.c:3:9: error: 'half' undeclared".into(), "tests/half.c", "undeclared"),
        (Ctest, "half.c:(.text+0xa): undefined reference to `half'".into(), "tests/half.c", "undefined"),
    ] {
        let run = read_of(&[runner], &output).expect(file);
        let [unloaded] = &run.unloaded[..] else { panic!("{file}: {run:?}") };
        assert!(is_same_file(&unloaded.file, file) && unloaded.error.contains(error), "{unloaded:?}");
        assert!(run.executed() == 0 && !run.is_cut_short, "{run:?}");
    }
}

#[test]
fn a_run_that_breaks_off_is_cut_short() {
    for (runner, output) in [
        (Rspec, captured("rspec-exit").as_str()),
        (Rspec, ".*"),
        (Rspec, "."),
        (Minitest, "Run options: --seed 1\n\n# Running:\n\n.."),
        (Phpunit, "PHPUnit 9.6.7 by Sebastian Bergmann and contributors.\n\n"),
        (Ctest, "Test project /a\n    Start 1: half\n1/2 Test #1: half ...   Passed    0.01 sec\n"),
        (Dotnet, captured("dotnet-exit").as_str()),
    ] {
        assert!(read_of(&[runner], output).expect(output).is_cut_short, "{output}");
    }
    for sample in ["ctest-stop", "phpunit-stop"] {
        let run = read_of(&[], &captured(sample)).unwrap();
        assert!(run.stopped_early && !run.is_cut_short, "{sample}");
    }
    let with_print =
        "..hello\n.\n\nFinished in 1 second (files took 1 second to load)\n3 examples, 0 failures";
    assert!(!read_of(&[Rspec], with_print).unwrap().is_cut_short);
}

#[test]
fn passes_are_named_as_in_their_source() {
    for (sample, wanted) in [
        ("ctest-default", Some(vec!["Rounds", "half"])),
        ("minitest-verbose", Some(vec!["test_half"])),
        ("dotnet-normal", Some(vec!["Halves", "Rounds"])),
        ("minitest-default", None),
        ("dotnet-default", None),
    ] {
        assert_eq!(passes(&read_of(&[], &captured(sample)).unwrap()), wanted, "{sample}");
    }
}

#[test]
fn each_kind_of_failure_is_named_once() {
    for (sample, wanted, functions) in [
        ("ctest-repeat", [2, 3, 2], &["total", "gone", "a b"][..]),
        ("minitest-verbose", [1, 2, 1], &["is empty", "test_total"]),
        ("phpunit-errors", [1, 3, 1], &["testHalf", "testHalf", "testTotal"]),
        ("dotnet-normal", [2, 1, 0], &["Totals"]),
    ] {
        let run = read_of(&[], &captured(sample)).unwrap();
        let found: Vec<_> = run.failures.iter().map(|test| test.function.as_str()).collect();
        assert_eq!((counts(&run), &found[..], run.unnamed_failures), (wanted, functions, 0), "{sample}");
    }
}

#[test]
fn dotnets_newer_summaries_are_read() {
    let platform = "Running tests from /a/Shop.dll (net10.0|x64)\nfailed Shop.Tests.Adds(n: 1.5) (12ms)\n  \
        Values differ\n    at Shop.Tests.Adds() in /a/Tests.cs:9\n\nTest run summary: Failed!\n  total: 4\n  \
        failed: 1\n  succeeded: 2\n  skipped: 1\n  duration: 1s 2ms";
    let run = read_of(&[], platform).unwrap();
    assert_eq!(
        (counts(&run), run.failures[0].function.as_str(), run.is_cut_short),
        ([2, 1, 1], "Adds", false)
    );
    let terminal = "Test summary: total: 4, failed: 1, succeeded: 2, skipped: 1, duration: 0.2s";
    assert_eq!(counts(&read_of(&[], terminal).unwrap()), [2, 1, 1]);
}

#[test]
fn other_output_is_no_test_run() {
    for output in [
        "PHPUnit 9.6.7 by Sebastian Bergmann and contributors.",
        "Test project created\nNo tests were found!!!",
        "3 examples, 0 failures",
        "Failures:\n  1) the disk is full",
        "....\nTotal tests: 3\n  Passed: 3",
        "a.c:3:9: error: expected ';'\nA.cs(1,2): error CS1002: ; expected",
        "app.rb:1:in `<main>': no cart (NameError)",
    ] {
        assert!(read_of(&[], output).is_none(), "{output}");
    }
}

#[test]
fn a_jvm_report_names_methods_and_files() {
    let report = r#"<testsuite>
        <testcase classname="a.ShopTest" name="half(int)[1]"/>
        <testcase classname="a.ShopTest" name="rounds()"/>
        <testcase classname="a.TaxTest" name="[1] 20"/>
        <testcase classname="a.ShopTest" name="total()"><failure message="6 is not 10">
            at a.Shop.total(Shop.kt:2)
            at a.ShopTest.total(ShopTest.kt:9)</failure></testcase></testsuite>"#;
    let run = read_junit([(String::new(), report.to_owned())].into_iter()).unwrap().unwrap();
    assert_eq!(passes(&run).unwrap(), ["a.TaxTest", "half", "rounds"]);
    assert_eq!(
        (run.failures[0].function.as_str(), run.failures[0].file.as_deref()),
        ("total", Some("ShopTest.kt"))
    );
}

#[test]
fn a_jvm_builds_own_lines_are_read() {
    let totals = "[INFO] Tests run: 3, Failures: 1, Errors: 0, Skipped: 1, Time elapsed: 1 s - in A\n\
        [ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 1";
    assert_eq!(counts(&jvm::read_jvm_build(totals, None).unwrap()), [1, 1, 1]);
    for line in [
        "[ERROR] /a/ShopTest.java:[2,127] cannot find symbol",
        "/a/ShopTest.java:2: error: cannot find symbol",
        "e: file:///a/ShopTest.kt:2:9 cannot find symbol",
    ] {
        let unloaded = &jvm::read_jvm_build(line, None).expect(line).unloaded[0];
        assert!(
            unloaded.file.starts_with("/a/ShopTest.") && unloaded.error == "cannot find symbol",
            "{line}"
        );
    }
    let crash = "The forked VM terminated without properly saying goodbye. VM crash or System.exit called?";
    assert!(jvm::read_jvm_build(crash, None).unwrap().is_cut_short);
}
