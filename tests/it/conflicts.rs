//! An unresolved conflict is a failure.

use crate::run::RUN;
use crate::run_branch::play;
use crate::support::Project;

const CONFLICT: &str = "git switch -qc other; echo a > f; git commit -qam a; git switch -q -
    echo b > f; git commit -qam b; ! git merge other";
const MARKERS: &str = r"printf '<<<<<<< a\r\n1\r\n=======\r\n2\r\n>>>>>>> b\r\n'";

fn project() -> Project {
    Project::new().plan("- [ ] a\n").file("f", "start\n").commit()
}

#[test]
fn a_conflict_sends_the_agent_back_until_it_is_resolved() {
    for turn in [
        CONFLICT.to_owned(),
        format!("{CONFLICT}; git commit -qam merged"),
        "echo a > f; git stash -q; git rm -q f; git commit -qm gone; ! git stash pop".into(),
        format!("{MARKERS} > f"),
        format!("{MARKERS} | grep -v = > f"),
    ] {
        let project = project();
        project.go().sh(&format!("{turn}; tick"));
        project.stop().blocks_with("A conflict in f is unresolved");
        project.run("verify").code(1);
        project.sh("echo both > f; git add f");
        project.stop_again().is("complete");
    }
}

fn write_markers_on_purpose() -> String {
    format!("mkdir tests; {MARKERS} > tests/merge.txt; (echo '```'; {MARKERS}; echo '```') > guide.md")
}

#[test]
fn markers_that_are_meant_are_no_conflict() {
    let project = project().after(&format!("{MARKERS} > old")).commit();
    project.go().sh(&format!("tick; echo more >> old; {}", write_markers_on_purpose()));
    project.stop().is("complete");
}

#[test]
fn a_job_lands_markers_that_are_meant() {
    play(Project::new(), &write_markers_on_purpose(), "false").run(&format!("{RUN} --jobs 2")).success();
}
