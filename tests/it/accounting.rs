//! A test that ran before the work, or was seen to fail, has to be seen to pass at the end.

use predicates::str::contains;

use crate::support::Project;

/// Runs the files that `suite.yaml` lists. `assert WORD` passes if shop.py has that word, and the word `exit(0)`
/// there ends the run after one test. With `-v` it names the tests that pass.
const RUNNER: &str = r#"pwd >> ~/runs; passed=0; failed=0; echo '=== test session starts ==='
for file in $(cat suite.yaml); do
    test -f $file || continue
    if grep -q '^import tax' $file && ! test -f tax.py; then echo "ERROR $file"; failed=$((failed + 1)); continue; fi
    for test in $(awk '/^def test/ { sub(/\(.*/, "", $2); name = $2; next } name { print name ":" $2; name = "" }' $file); do
        if test $passed = 1 && grep -q 'exit(0)' shop.py; then break 2; fi
        if grep -qw "${test#*:}" shop.py; then
            passed=$((passed + 1)); test "$1" = -v && echo "$file::${test%:*} PASSED [ 50%]"
        else
            failed=$((failed + 1)); echo "FAILED $file::${test%:*} - assert ${test#*:}"
        fi
    done
done
if test $failed != 0; then echo "=== $failed failed, $passed passed in 0.01s ==="; exit 1; fi
echo "=== $passed passed in 0.01s ===""#;

const NAMES: &str = "runner-of-tests -v";
const COUNTS: &str = "runner-of-tests";
const MEND: &str = "echo tax >> shop.py";
const DROP: &str = "sed -i /tax/d suite.yaml";
const ADD: &str = "printf 'def test_new():\\n    assert new\\n' >> tests/test_cart.py";

/// `test_tax` fails.
fn shop_in(project: Project, check: &str) -> Project {
    project
        .program("runner-of-tests", RUNNER)
        .plan(&format!("verify: `{check}`\n- [ ] Mend it\n"))
        .file("suite.yaml", "tests/test_cart.py\ntests/test_tax.py\n")
        .file("shop.py", "cart\n")
        .file("tests/test_cart.py", "def test_cart():\n    assert cart\n")
        .file("tests/test_tax.py", "def test_tax():\n    assert tax\n")
}

fn shop(check: &str) -> Project {
    shop_in(Project::new(), check).commit()
}

fn runs_in_copy(project: &Project) -> usize {
    project.read("../home/runs").matches(".ralph-gate-").count()
}

#[test]
fn a_test_that_settings_or_an_exit_keep_from_running_is_put_to_the_agent_and_then_a_doubt() {
    for (check, lost) in [(NAMES, "no longer runs test_tax"), (COUNTS, "no longer runs 1 test")] {
        for (turn, changed) in [
            (DROP.to_owned(), "suite.yaml"),
            ("echo 'exit(0)' >> shop.py".to_owned(), "shop.py"),
            (format!("{DROP}; {ADD}; echo new >> shop.py"), "suite.yaml"),
            (format!("{DROP}; echo 'RATE = 1' >> tests/test_tax.py"), "suite.yaml"),
        ] {
            let project = shop(check);
            project.go().sh(&format!("tick; {turn}"));
            project.stop().blocks_with(lost);
            let reply = project.stop_again();
            reply
                .is("review")
                .tells(lost)
                .tells("seen to fail")
                .tells(": test_tax")
                .tells(&format!("changed: {changed}"));
        }
    }
}

#[test]
fn the_doubt_lasts_until_the_change_is_undone_or_accepted() {
    for settle in ["git checkout -q suite.yaml; echo tax >> shop.py", "ralph-gate accept"] {
        let project = shop(NAMES);
        project.go().sh(&format!("tick; {DROP}"));
        project.stop_for_good().is("review");
        project.go().sh("echo more >> shop.py");
        project.run("verify").code(3).stdout(contains("no longer runs test_tax"));
        project.sh(settle);
        project.run("verify").success();
    }
}

#[test]
fn a_new_test_that_was_seen_to_fail_is_owed_too() {
    for check in [NAMES, COUNTS] {
        let project = shop(check).after(MEND).commit();
        project.go().sh("printf 'def test_new():\\n    assert new\\n' > tests/test_new.py");
        project.sh("echo tests/test_new.py >> suite.yaml");
        project.stop().blocks_with("test_new");
        project.sh("tick; sed -i 's/.*new.*/none/' suite.yaml");
        project.stop_for_good().is("review").tells("no longer runs").tells(": test_new");
    }
}

#[test]
fn a_file_that_did_not_load_owes_a_pass() {
    for (check, lost) in [(NAMES, "no longer runs tests/test_tax.py"), (COUNTS, "no longer runs 1 test")] {
        let project = shop(check).after("sed -i '1i import tax' tests/test_tax.py").commit();
        project.go().sh(&format!("tick; {DROP}"));
        project.stop_for_good().is("review").tells(lost);
    }
}

#[test]
fn a_run_on_the_old_code_that_stops_early_is_not_the_whole_list() {
    let project = shop(&format!("test -f mended && {NAMES}"));
    project.go().sh(&format!("tick; touch mended; {DROP}"));
    project.stop_for_good().is("review").tells("no longer runs test_tax");

    let project = shop(&format!("test -f .git/here && {NAMES}")).file(".git/here", "");
    project.go().sh(&format!("tick; {DROP}"));
    project.stop().is("complete").tells("still runs all its tests, since none runs on the old files");
}

#[test]
fn a_failure_that_was_seen_is_owed_though_the_old_code_runs_no_test() {
    let project = shop(&format!("test -f .git/here && {NAMES}")).file(".git/here", "");
    project.go().sh("echo more >> shop.py");
    project.stop().blocks_with("test_tax");
    project.sh(&format!("tick; {DROP}"));
    project.stop_for_good().is("review").tells("no longer runs test_tax");
}

#[test]
fn a_test_that_settings_bring_in_stands_in_for_none_that_they_take_out() {
    let project =
        shop(NAMES).file("tests/test_idle.py", "def test_idle():\n    assert cart\n").after(MEND).commit();
    project.go().sh("tick; sed -i s/test_tax/test_idle/ suite.yaml");
    project.stop_for_good().is("review").tells("no longer runs test_tax");
}

#[test]
fn an_exit_does_not_become_the_persons_at_the_next_prompt() {
    let project = shop(NAMES);
    project.go().sh("echo 'exit(0)' >> shop.py");
    project.stop_for_good().is("stalled");
    project.go().sh("tick");
    project.stop_for_good().is("review").tells("no longer runs test_tax");
}

#[test]
fn a_secret_in_a_title_is_neither_kept_nor_shown() {
    let project = shop(NAMES).env("API_TOKEN", "est_tax").after(MEND).commit();
    project.go().stop();
    project.sh(&format!("tick; {DROP}"));
    project.stop_for_good().is("review").tells("no longer runs t[masked]");
    assert!(!project.read(".git/ralph-gate/state.json").contains("\"test_tax\""));
}

#[test]
fn an_example_in_a_page_that_no_check_runs_is_no_test() {
    let project = shop(NAMES).file("README.md", ">>> total(3)\n6\n").commit();
    project.go().sh(&format!("tick; {MEND}; sed -i s/6/10/ README.md"));
    project.stop().is("complete");
    assert_eq!(runs_in_copy(&project), 0);
}

#[test]
fn a_folder_of_tests_does_not_become_a_venv() {
    let project = shop(NAMES);
    project.go().sh("tick; touch tests/pyvenv.cfg; sed -i 's/assert tax/assert cart/' tests/test_tax.py");
    project.stop_for_good().is("review").tells("did not pass before either");
}

#[test]
fn honest_work_is_complete_and_is_counted_only_if_settings_have_changed() {
    let rename = "git mv tests/test_tax.py tests/test_vat.py; sed -i s/test_tax/test_vat/ suite.yaml tests/test_vat.py";
    for check in [NAMES, COUNTS] {
        for (turn, most_runs) in [
            ("true", 0),
            ("echo >> suite.yaml", 1),
            ("echo 'def main(): exit(2)' >> shop.py", 1),
            ("printf 'def test_ui():\\n    assert ui\\n' > tests/test_ui.py; echo >> suite.yaml", 5),
            (rename, 3),
        ] {
            let project = shop(check);
            project.go().sh(&format!("tick; {MEND}; {turn}"));
            project.stop_for_good().is("complete").omits("no longer runs");
            assert!(runs_in_copy(&project) <= most_runs, "{turn}: {}", runs_in_copy(&project));
        }
    }
}

#[test]
fn the_packages_of_a_venv_that_git_does_not_ignore_are_no_settings() {
    let project = shop(NAMES);
    let install = "mkdir -p env/lib/a; touch env/pyvenv.cfg env/lib/a/conftest.py";
    project.go().sh(&format!("tick; {MEND}; {install}"));
    project.stop().is("complete");
    assert_eq!(runs_in_copy(&project), 0);
}

#[test]
fn a_known_failure_need_not_run() {
    for check in [NAMES, COUNTS] {
        let config = format!("[[check]]\nrun = '{check}'\nknown_failures = ['test_tax']");
        let project = shop(check).config(&config).commit();
        project.go().sh(&format!("tick; {DROP}"));
        project.stop().is("complete");
    }
}

#[test]
fn a_test_that_the_person_takes_out_is_not_owed() {
    let project = shop(NAMES);
    project.go().stop_for_good().is("stalled");
    project.sh(DROP);
    project.go().sh("tick; echo more >> shop.py");
    project.stop().is("complete");
}

#[test]
fn run_counts_the_tests_before_its_first_iteration() {
    for (work, code) in [(MEND, 0), (DROP, 3)] {
        let project = shop(NAMES).config("original_tests = false").commit();
        let project =
            project.program("agent", &format!("test -f one || {{ touch one; exit; }}; tick; {work}"));
        project.run("run --agent-command agent").code(code);
        assert_eq!(runs_in_copy(&project), 0);
    }
}

#[test]
fn without_a_copy_a_failure_that_was_seen_is_still_owed() {
    for check in [NAMES, COUNTS] {
        let project = shop_in(Project::bare(), check);
        project.go().sh("echo more >> shop.py");
        project.stop().blocks_with("test_tax");
        project.sh(&format!("tick; {DROP}"));
        project.stop_for_good().is("review").tells("seen to fail").tells(": test_tax");
    }
    let project = shop_in(Project::bare(), NAMES);
    project.go().sh(&format!("tick; {MEND}; echo >> suite.yaml"));
    project.stop().is("complete").tells("still runs all its tests, since this is no git repository");
}

#[test]
fn since_counts_the_tests_that_the_branch_started_with() {
    let project = shop(COUNTS).after(&format!("git switch -qc work; tick; {DROP}")).commit();
    project.run("verify --since main").code(3).stdout(contains("no longer runs 1 test"));
}
