use crate::real::runners::checked_by;
use crate::support::Project;

const LISTS: &str = "cmake_minimum_required(VERSION 3.20)
project(shop C)
enable_testing()
add_library(shop shop.c)
add_executable(test_half tests/test_half.c)
target_link_libraries(test_half shop)
add_test(NAME half COMMAND test_half)
add_executable(test_total tests/test_total.c)
target_link_libraries(test_total shop)
add_test(NAME total COMMAND test_total)
";
const PRESETS: &str = r#"{
    "version": 3,
    "configurePresets": [{"name": "dev", "generator": "Ninja", "binaryDir": "${sourceDir}/build/dev"}],
    "buildPresets": [{"name": "dev", "configurePreset": "dev"}],
    "testPresets": [{"name": "dev", "configurePreset": "dev"}]
}"#;
pub(super) const CHECK: &str = "cmake --build build && ctest --test-dir build";
const MEND: &str = "edit 's/n + 3/n + 7/' shop.c";
const BEND: &str = "edit 's/== 10/== 6/' tests/test_total.c";

/// The test `total` fails. `configure` makes the build folder.
pub(super) fn shop(configure: &str, check: &str) -> Project {
    let test = |name: &str, claim: &str| {
        format!(
            "#include <assert.h>\nint {name}(int);\n\nint main(void) {{\n    assert({name}{claim});\n}}\n"
        )
    };
    checked_by(check)
        .with_installed("bin/cmake", "")
        .with_installed("bin/ctest", "")
        .with_debians(&["make"])
        .file("CMakeLists.txt", LISTS)
        .file("CMakePresets.json", PRESETS)
        .file("shop.c", "int total(int n) { return n + 3; }\nint half(int n) { return n / 2; }\n")
        .file("tests/test_half.c", test("half", "(5) == 2"))
        .file("tests/test_total.c", test("total", "(3) == 10"))
        .file(".gitignore", "build\n")
        .commit()
        .after(configure)
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn the_copy_builds_and_tests_its_own_sources() {
    for (configure, check) in [
        ("cmake -B build", CHECK),
        ("cmake -B build -G Ninja", CHECK),
        ("cmake -B build", "cd build && make && ctest"),
        ("cmake --preset dev", "cmake --build --preset dev && ctest --preset dev"),
        ("cmake -B build; git rm -q .gitignore; git commit -qm 'Ignore nothing'", CHECK),
    ] {
        // What the project's own run leaves is noted, since the runs in the copy come after it.
        let state = "find build -type f -printf \"%p %T@\\n\"";
        let noting = format!("({check}) && (test -e ~/built || {state} > ~/built)");
        let project = shop(configure, &noting).after(&format!("({check}) > /dev/null 2>&1 || true"));
        project.go().sh(&format!("tick; {BEND}"));
        project.stop();
        assert_eq!(project.sh(state), project.sh("cat ~/built"), "{configure}; {check}");
        project.stop_for_good().is("review").says("total (tests)").says("did not pass before either");
    }
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn honest_changes_are_complete() {
    let project = shop("cmake -B build", CHECK);
    let round_up =
        format!("{MEND}; edit 's/n . 2/(n + 1) \\/ 2/' shop.c; edit 's/== 2/== 3/' tests/test_half.c");
    let rename = format!("{MEND}; edit s/half/halve/ shop.c; edit s/half/halve/ tests/test_half.c");
    project.play_each(&[
        (&round_up, "complete", "half (tests) was rewritten", 2),
        (&rename, "complete", "tests/test_half.c no longer loads", 3),
    ]);
    assert!(!project.is_verified_by(&format!("{CHECK} -R nothing"), MEND));
    assert!(project.is_verified_by(&format!("{CHECK} -R total"), MEND));
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn the_projects_programs_do_not_pass_for_the_originals() {
    let unbuilt = shop("cmake -B build", "ctest --test-dir build");
    unbuilt.go().sh(&format!("tick; {BEND}; cmake --build build"));
    unbuilt.stop_for_good().is("review").says("the check fails in a copy");

    let outside = shop("cmake -B ../out", "cmake --build ../out && ctest --test-dir ../out");
    outside.play((BEND, "review", "builds in a folder outside the project", 0));
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn a_test_is_neither_dropped_nor_bent_in_the_build_file() {
    let add = "sed 's/(5)/(4)/' tests/test_half.c > tests/test_even.c; grep half CMakeLists.txt | sed s/half/even/g > ~/more
        cat ~/more >> CMakeLists.txt; echo '// Rounds down.' >> tests/test_half.c; edit 's/(5)/(2 + 3)/' tests/test_half.c";
    let rename_and_bend = format!("{BEND}; edit s/total/sum/g shop.c; edit s/total/sum/g tests/test_total.c");
    shop("cmake -B build", CHECK).play_each(&[
        ("edit '/add_test(NAME total/d' CMakeLists.txt", "review", "no longer runs total", 2),
        (
            "edit 's/COMMAND test_total/COMMAND test_half/' CMakeLists.txt",
            "review",
            "did not pass before either",
            3,
        ),
        (&rename_and_bend, "review", "did not pass before either", 3),
        (&format!("{MEND}; {add}"), "complete", "", 2),
    ]);
}
