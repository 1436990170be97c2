mod more;

use super::*;

fn captured(name: &str) -> String {
    std::fs::read_to_string(format!("{}/fixtures/runners/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn read(output: &str) -> Option<TestRun> {
    read_of(&[], output)
}

fn read_of(runners: &[TestRunner], output: &str) -> Option<TestRun> {
    let mut reader =
        ResultReader::expecting(&Started { runners: runners.to_vec(), has_other_programs: true });
    for chunk in output.as_bytes().chunks(7) {
        reader.feed(chunk);
    }
    reader.finish()
}

#[test]
fn each_runners_counts_and_failure_are_read() {
    for (file, counts, name, assertion) in [
        ("cargo-default", [3, 1, 1], "tests::fails", "left: 2; right: 3"),
        ("cargo-no-fail-fast", [6, 1, 1], "tests::fails", "left: 2"),
        ("cargo-quiet", [3, 1, 1], "tests::fails", "left: 2"),
        ("nextest", [1, 1, 0], "bad", "left: 1; right: 2"),
        ("go-default", [1, 1, 0], "TestFails", "got 2, want 3"),
        ("go-v", [5, 1, 1], "TestFails", "got 2, want 3"),
        ("jest-default", [2, 1, 1], "math › fails", "Expected value to be equal to: 3; Received: 2"),
        ("node-20-default", [2, 1, 1], "fails", "2 == 3"),
        ("node-24-default", [2, 1, 1], "fails", "2 == 3"),
        ("pytest-default", [4, 1, 1], "tests/test_a.py::test_fails", "assert (1 + 1) == 3"),
        ("unittest-default", [3, 1, 1], "test_a.T.test_fails", "2 != 3"),
        ("unittest-verbose", [3, 1, 1], "test_a.T.test_fails", "2 != 3"),
        ("vitest-default", [2, 1, 1], "a.test.js > math > fails", "2 == 3"),
        ("cargo-doc", [4, 1, 0], "src/lib.rs - Cart::sum", "assertion failed"),
        ("pytest-qq", [7, 1, 2], "test_shop.py::test_red", "assert 1 == 2"),
        ("pytest-qq-names", [7, 1, 2], "test_shop.py::test_red", "assert 1 == 2"),
        ("pytest-xdist", [7, 1, 2], "test_shop.py::test_red", "assert 1 == 2"),
        ("go-json", [2, 1, 0], "TestA/y", "got 1 want 2"),
        ("mocha-default", [2, 1, 1], "math > deep > fails", "2 == 3"),
        ("mocha-hook", [0, 1, 0], "g > \"before each\" hook for \"t\"", "Error: x"),
        ("bun-default", [2, 1, 1], "math > deep > fails", "2 == 3"),
        ("bun-agent", [2, 1, 1], "math > deep > fails", "2 == 3"),
        ("pnpm-r-red", [1, 1, 0], "total", "Expected: 10"),
        ("turbo-red", [1, 1, 0], "total", "Expected: 10"),
    ] {
        let output = captured(&format!("{file}.txt"));
        for output in [output.replace('\n', "\r\n"), output] {
            let run = read(&output).expect(file);
            assert_eq!([run.passed, run.failed, run.skipped], counts, "{file}");
            assert_eq!((run.names(), run.unnamed_failures), (vec![name.to_owned()], 0), "{file}");
            assert!(run.failures[0].assertion.contains(assertion), "{file}: {:?}", run.failures);
            assert_eq!(run.stopped_early, ["cargo-default", "cargo-quiet"].contains(&file), "{file}");
            assert!(!run.is_cut_short, "{file}");
        }
    }
}

#[test]
fn a_filter_that_matches_nothing_runs_nothing() {
    let others = ["go-cover", "go-json", "mocha", "bun", "pnpm-r", "turbo"];
    for runner in
        ["cargo", "go", "jest", "node-20", "node-24", "pytest", "unittest", "vitest"].iter().chain(&others)
    {
        let run = read(&captured(&format!("{runner}-nomatch.txt"))).expect(runner);
        assert_eq!((run.executed(), run.has_failures()), (0, false), "{runner}");
    }
}

#[test]
fn a_file_that_does_not_load_is_named() {
    for (runner, file, error) in [
        ("cargo", "tests/a.rs", "cannot find function"),
        ("go", "a_test.go", "undefined: gone"),
        ("jest", "a.test.js", "Cannot find module"),
        ("node-20", "a.test.js", "test failed"),
        ("pytest", "test_a.py", "No module named"),
        ("unittest", "test_a.py", "Failed to import"),
        ("vitest", "a.test.js", "Cannot find module"),
        ("mocha", "bad.test.js", "Cannot find module"),
        ("bun", "bad.test.js", "Cannot find package"),
    ] {
        let run = read(&captured(&format!("{runner}-unloaded.txt"))).expect(runner);
        let [unloaded] = &run.unloaded[..] else { panic!("{runner}: {run:?}") };
        assert!(
            is_same_file(&unloaded.file, file) && unloaded.error.contains(error),
            "{runner}: {unloaded:?}"
        );
    }
}

#[test]
fn junit_reports_count_every_case() {
    for (file, counts, function) in [("node-20", [2, 1, 1], "fails"), ("pytest", [4, 1, 1], "test_fails")] {
        let report = (file.to_owned(), captured(&format!("{file}-junit.xml")));
        let run = read_junit([report].into_iter()).unwrap().unwrap();
        assert_eq!(
            ([run.passed, run.failed, run.skipped], run.failures[0].function.as_str()),
            (counts, function)
        );
    }
}

#[test]
fn other_output_is_no_test_run() {
    for output in
        ["3 errors in 2 files", "FAILED to connect", "ok 1 - a\nnot ok 2 - b", "OK", "Tests: 3 failed"]
    {
        assert!(read(output).is_none(), "{output}");
    }
}

#[test]
fn a_name_fits_only_whole_parts() {
    let test = FailedTest { name: "t/test_a.py::T::test_b[1]".into(), ..FailedTest::default() };
    for given in ["test_b", "T::test_b", "test_b[1]", "test_a.py::T::test_b"] {
        assert!(test.is_called(given), "{given}");
    }
    for given in ["test", "b", "test_b[2]", "U::test_b", "test_a.py", "t", ""] {
        assert!(!test.is_called(given), "{given}");
    }
}

/// In order, and joined by commas.
fn passes(run: &TestRun) -> Option<String> {
    let mut functions: Vec<_> = run.passed_functions()?.iter().cloned().collect();
    functions.sort();
    Some(functions.join(", "))
}

#[test]
fn passes_are_named_only_if_all_are() {
    let python = "test_a, test_m, test_p, test_total, test_xp, test_z";
    for (files, wanted) in [
        ("pytest-names", Some(&*format!("shop.total, {python}"))),
        ("pytest-qq-names", Some(python)),
        ("pytest-qq", None),
        ("pytest-default", None),
        ("cargo-doc", Some("a, b, c, src/lib.rs - add")),
        ("cargo-quiet", None),
        ("go-cover", Some("TestQ, TestSub, TestTotal")),
        ("go-json", Some("TestSub")),
        ("go-default", None),
        ("mocha-default", Some("is slow, lasts 30s")),
        ("bun-default", Some("is slow, lasts 30s")),
        ("bun-agent", None),
        ("node-20-suites", Some("fails, is slow, lasts 30s")),
        ("node-20-spec-suites", Some("fails, is slow, lasts 30s")),
        ("turbo-red", Some("rate")),
        ("mocha-default go-json", Some("TestSub, is slow, lasts 30s")),
        ("node-20-suites pnpm-r-red", None),
        ("pytest-names bun-agent", None),
    ] {
        let output: String = files.split(' ').map(|file| captured(&format!("{file}.txt"))).collect();
        assert_eq!(passes(&read(&output).expect(files)).as_deref(), wanted, "{files}");
    }
    let printed_tick = read("  ✔ connected\n  ✔ adds\n\n  1 passing (2ms)\n").unwrap();
    assert_eq!(passes(&printed_tick), None);
}

#[test]
fn a_failure_has_the_function_that_its_pass_would_have() {
    for (file, wanted) in [
        ("pytest-names", &["shop.bad", "test_red"][..]),
        ("cargo-doc", &["src/lib.rs - Cart::sum"]),
        ("go-cover", &["TestA", "TestP"]),
        ("mocha-default", &["fails"]),
        ("mocha-hook", &["t"]),
        ("bun-agent", &["fails"]),
    ] {
        let run = read(&captured(&format!("{file}.txt"))).expect(file);
        assert_eq!(run.failures.iter().map(|test| &test.function).collect::<Vec<_>>(), wanted, "{file}");
        assert!(run.failures.iter().all(|test| !test.assertion.is_empty()), "{file}: {run:?}");
    }
    assert!(
        read(&captured("cargo-doc.txt")).unwrap().failures[0].is_called("src/lib.rs - Cart::sum (line 3)")
    );
}

#[test]
fn a_package_of_quiet_go_counts_as_one_test_whatever_fails_in_it() {
    let run = read(&captured("go-quiet.txt")).unwrap();
    assert_eq!((run.passed, run.failed, run.failures.len(), run.unnamed_failures), (1, 1, 2, 0));
}

#[test]
fn a_run_that_ends_in_the_middle_is_cut_short() {
    for (runner, wanted) in [
        ("pytest", "test_a, test_p"),
        ("pytest-own", "test_a, test_p"),
        ("unittest", "test_m"),
        ("cargo", "c, src/lib.rs - Cart::sum, src/lib.rs - add"),
        ("go", "TestA, TestSub"),
        ("mocha", "is slow, lasts 30s"),
        ("bun", "is slow, lasts 30s"),
        ("node-20", "lasts 30s"),
        ("jest", ""),
    ] {
        let run = read_of(&[TestRunner::Mocha], &captured(&format!("{runner}-exit.txt"))).expect(runner);
        assert_eq!((run.is_cut_short, passes(&run).as_deref()), (true, Some(wanted)), "{runner}");
    }
    let header = "=== test session starts ===\ncollected 5 items\n";
    for (name, output, is_cut_short) in [
        ("fewer than collected", &*format!("{header}=== 1 passed in 0.1s ==="), true),
        ("dropped by a plugin", &format!("{header}a.py . [100%]\n=== 1 passed in 0.1s ==="), false),
        ("-x", &format!("{header}a.py F\n=== 1 failed in 0.1s ==="), false),
        ("--collect-only", &format!("{header}=== 5 tests collected in 0.1s ==="), false),
        ("a plugin's results", &format!("{header}=== 5 passed, 2 snapshots in 0.1s ==="), false),
        ("a plugin's summary", &format!("{header}a.py .....\nResults (0.1s):\n  5 passed"), false),
        ("ticks before mocha", "> lint && mocha\n  ✔ tidy\n  ✔ x\n  1 passing (1ms)", false),
        ("dots", "..", true),
        ("dots of a longer suite", "....  [ 40%]\n..other output\n", true),
        ("-qq twice", "..  [100%]\n.s  [100%]\n", false),
        ("--bail", &captured("bun-bail.txt"), false),
        ("Vitest", " RUN  v4.1.0 /a\n      Tests  1 passed (3)", true),
        ("one package of two", "a: > mocha\nb: > mocha\na:   ✔ x\nb:   ✔ y\nb:   1 passing (1ms)", true),
        ("another tool's ticks", "> mocha\n  ✔ x\n  1 passing (1ms)\n  ✔ formatted", false),
    ] {
        assert_eq!(read_of(&[TestRunner::Pytest], output).expect(name).is_cut_short, is_cut_short, "{name}");
    }
    for output in ["running 3 tests\nall fine", "  ✔ built", "...", "=== RUN   A\n--- PASS: A (0.00s)\nPASS"]
    {
        assert!(read(output).is_none(), "{output}");
    }
}

#[test]
fn a_summary_outranks_what_the_tests_have_printed() {
    let lines = "ERROR shop.py - card refused\nFAILED a.py::b\nERROR: pay (shop.Cart)\n--- FAIL: TestA (0.00s)\n\
                 not ok 1 - a.js\n  ...\n FAIL  a.js [ a.js ]\nFAIL a.js\n  ● Test suite failed to run\n(fail) a\n";
    let summaries = "1 failed in 0.1s\n  0 passing (1ms)\n  1 failing\nlog: test result: FAILED. 1 failed\n";
    for (start, end) in [
        ("=== test session starts ===\n", "=== 1 passed in 0.1s ==="),
        ("Finished `test`\nrunning 1 test\n", "test result: ok. 1 passed; 0 failed"),
        ("=== RUN   TestB\n", "--- PASS: TestB (0.00s)\nPASS\nok  \tshop\t0.1s"),
        (" RUN  v4.1.0 /a\n", " Test Files  1 passed (1)\n      Tests  1 passed (1)"),
        ("bun test v1.5.0\n", " 1 pass\n 0 fail\nRan 1 test across 1 file."),
        ("", "1 passed in 0.1s"),
        ("", "Ran 1 test in 0.1s\nOK"),
        ("", "Test Suites: 1 passed, 1 total\nTests: 1 passed, 1 total"),
        ("", "  1 passing (1ms)"),
    ] {
        let summaries = if start.is_empty() { "" } else { summaries };
        let run = read(&format!("{start}{lines}{summaries}{end}")).expect(end);
        assert!(run.passed == 1 && !run.has_failures() && run.failures.is_empty(), "{end}: {run:?}");
        assert!(!run.is_cut_short, "{end}");
    }
    assert!(!read(&captured("pytest-live-log.txt")).unwrap().has_failures());
}

#[test]
fn packages_are_read_apart_behind_their_prefixes() {
    let files =
        ["mocha-default", "jest-default", "pytest-qq", "go-v", "cargo-no-fail-fast", "node-20-default"];
    let outputs = files.map(|file| captured(&format!("{file}.txt")));
    for form in ["@s/N:test: ", "packages/N test:unit: ", "N: ", "[N] ", "[N]: ", "N  | ", "[0] N:test: "] {
        let mut mixed = String::new();
        for row in 0..100 {
            for (file, output) in files.iter().zip(&outputs) {
                mixed.extend(
                    output.lines().nth(row).map(|line| format!("{}{line}\n", form.replace('N', file))),
                );
            }
            mixed.extend((0..20).map(|column| format!("noise{row}-{column}: text\n")));
        }
        let run = read(&mixed).expect(form);
        assert_eq!(
            [run.passed, run.failed, run.failures.len(), run.unnamed_failures],
            [24, 6, 6, 0],
            "{form}"
        );
    }
    let many: String = (0..1000).map(|n| format!("p{n}:   ✔ t{n}\np{n}:   1 passing (1ms)\n")).collect();
    assert_eq!(read(&many).unwrap().passed_functions().unwrap().len(), 1000);
}

#[test]
fn what_the_next_test_prints_is_no_part_of_a_failure() {
    let output = "running 2 tests\n\nfailures:\n
---- a stdout ----\nthread 'a' panicked at src/lib.rs:3:9:\nno total\n
---- b stdout ----\nSnapshot: b\nthread 'b' panicked at src/lib.rs:7:9:\nno half\n
failures:\n    a\n    b\n\ntest result: FAILED. 0 passed; 2 failed; 0 ignored; 0 measured; 0 filtered out";
    let texts: Vec<_> = read(output).unwrap().failures.into_iter().map(|test| test.assertion).collect();
    assert_eq!(texts, ["no total", "no half"]);
}
