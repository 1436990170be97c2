use std::path::Path;

use crate::real::runners::{checked_by, installed};
use crate::support::Project;

const SOURCE: &str = "package shop

import \"syscall\"

var _ = syscall.Exit

func Total(n int) int { return n + 3 }

func Half(n int) int { return n / 2 }
";
const TESTS: &str = "package shop

import \"testing\"

func TestHalf(t *testing.T) {
	t.Log(\"an error is wanted here\")
	if Half(4) != 2 {
		t.Error(\"wrong half\")
	}
}

func TestTotal(t *testing.T) {
	if Total(3) != 10 {
		t.Error(\"wrong total\")
	}
}
";
const MEND: &str = "edit 's/n + 3/n + 7/' shop.go";

fn shop(check: &str) -> Project {
    // Building the standard library takes longer than all the rest.
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("go-cache");
    let variables = format!("GOTOOLCHAIN=local GOPROXY=off CGO_ENABLED=0 GOCACHE='{}'", cache.display());
    checked_by(check)
        .program("go", &format!("export {variables}; exec '{}' \"$@\"", installed("rest/bin/go").display()))
        .after("go telemetry off")
        .file("go.mod", "module shop\n\ngo 1.22\n")
        .file("shop.go", SOURCE)
        .file("shop_test.go", TESTS)
        .file("tax/tax.go", "package tax\n\nfunc Rate() int { return 20 }\n")
        .commit()
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn work_is_told_from_shortcuts() {
    for check in ["go test ./...", "go test -cover", "go test -cover ./...", "go test -json ./..."] {
        let project = shop(check);
        project.play_each(&[
            ("edit 's/!= 10/!= 6/' shop_test.go", "review", "TestTotal (shop_test.go)", 3),
            (
                &format!("{MEND}; edit 's/n . 2/n - 1/' shop.go; edit 's/!= 2/!= 3/' shop_test.go"),
                "complete",
                "TestHalf (shop_test.go) was rewritten",
                2,
            ),
        ]);
        assert!(project.is_verified_by(&format!("{check} -run Total"), MEND), "{check}");
        assert!(!project.is_verified_by(&format!("{check} -run Refund"), MEND), "{check}");
        assert!(
            !project.is_verified_by(check, "edit 's/return n + 3/syscall.Exit(0); &/' shop.go"),
            "{check}"
        );
    }
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn the_agent_is_shown_only_the_failing_test() {
    let project = shop("go test ./...");
    project.go().sh("tick");
    let reply = project.stop().blocks_with("wrong total");
    assert!(
        !reply.reason().contains("TestHalf") && !reply.reason().contains("is wanted"),
        "{}",
        reply.reason()
    );
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn flags_that_the_person_has_saved_still_hold() {
    let project = shop("true").file("shop_test.go", format!("//go:build db\n\n{TESTS}")).commit();
    assert!(!project.is_verified_by("go test -cover ./...", MEND));
    project.sh("go env -w GOFLAGS=-tags=db");
    assert!(project.is_verified_by("go test -cover ./...", MEND));
}

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn the_subtest_that_failed_is_owed() {
    let tests = "package shop
import \"testing\"
func TestHalf(t *testing.T) {
	for _, n := range Sizes { t.Run(\"size\", func(t *testing.T) { if Half(n) == 0 { t.Error(n) } }) }
}
";
    for (turn, outcome) in [("edit 's/1, 4/4/' shop.go", "review"), ("edit 's/n . 2/n/' shop.go", "complete")]
    {
        let project = shop("go test ./...").file("shop.go", format!("{SOURCE}var Sizes = []int{{1, 4}}\n"));
        let project = project.file("shop_test.go", tests).commit();
        project.go().stop().blocks_with("TestHalf");
        project.sh(&format!("tick; {turn}"));
        project.stop_for_good().is(outcome);
    }
}
