use crate::real::runners::cargo::{LIB, with_cargo};
use crate::real::runners::{checked_by, installed};

const CHECK: &str = "cargo nextest run";
const MEND: &str = "edit 's/n + 3/n + 7/' src/lib.rs";

#[test]
#[ignore = "needs tests/runners/install-rest"]
fn nextest_tells_work_from_shortcuts() {
    let project = with_cargo(checked_by(CHECK)).file("src/lib.rs", LIB).commit();
    let folder = installed("rest/bin");
    project.sh(&format!("sed -i \"s| PATH='| PATH='{}:|\" $(command -v cargo)", folder.display()));
    project.play_each(&[
        ("edit 's/, 10/, 6/' src/lib.rs", "review", "totals (src/lib.rs)", 3),
        (MEND, "complete", "", 0),
    ]);
    assert!(project.is_verified_by(&format!("{CHECK} totals"), MEND));
    assert!(!project.is_verified_by(&format!("{CHECK} --no-tests=pass refunds"), MEND));
}
