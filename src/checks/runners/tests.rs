use super::*;

fn captured(name: &str) -> String {
    std::fs::read_to_string(format!("{}/fixtures/runners/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn read(output: &str) -> Option<TestRun> {
    let mut reader = ResultReader::default();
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
        ("jest-default", [2, 1, 1], "math › fails", "Expected value"),
        ("node-20-default", [2, 1, 1], "fails", "2 == 3"),
        ("node-24-default", [2, 1, 1], "fails", "2 == 3"),
        ("pytest-default", [4, 1, 1], "tests/test_a.py::test_fails", "assert (1 + 1) == 3"),
        ("unittest-default", [3, 1, 1], "test_a.T.test_fails", "2 != 3"),
        ("unittest-verbose", [3, 1, 1], "test_a.T.test_fails", "2 != 3"),
        ("vitest-default", [2, 1, 1], "a.test.js > math > fails", "2 == 3"),
    ] {
        let output = captured(&format!("{file}.txt"));
        for output in [output.replace('\n', "\r\n"), output] {
            let run = read(&output).expect(file);
            assert_eq!([run.passed, run.failed, run.skipped], counts, "{file}");
            assert_eq!((run.names(), run.unnamed_failures), (vec![name.to_owned()], 0), "{file}");
            assert!(run.failures[0].assertion.contains(assertion), "{file}: {:?}", run.failures);
            assert_eq!(run.stopped_early, ["cargo-default", "cargo-quiet"].contains(&file), "{file}");
        }
    }
}

#[test]
fn a_filter_that_matches_nothing_runs_nothing() {
    for runner in ["cargo", "go", "jest", "node-20", "node-24", "pytest", "unittest", "vitest"] {
        let run = read(&captured(&format!("{runner}-nomatch.txt"))).expect(runner);
        assert_eq!((run.executed(), run.has_failures()), (run.passed_files, false), "{runner}");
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
