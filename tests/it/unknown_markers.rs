//! A task with a marker such as `[?]` keeps the ending from `complete`.

use predicates::str::contains;
use serde_json::json;

use crate::run::{RUN, scripted};
use crate::support::Project;

const PLAN: &str = "- [x] Add login\n- [?] Add logout\n- [in review] Send the mail\n";
const DOUBT: &str = "2 tasks have an unknown marker, and may not be done; write `[ ]` for open, `[x]` for done or `[!]` \
                     for blocked:\n    PROMPT.md:2 - [?] Add logout\n    PROMPT.md:3 - [in review] Send the mail";

#[test]
fn such_lines_are_one_doubt_until_the_person_accepts_them() {
    let project = Project::new().plan(PLAN);
    assert_eq!(project.status()["doubts"], json!([DOUBT]));
    project.run("verify").code(3).stdout(contains("PROMPT.md:3 - [in review] Send the mail"));
    project.go().stop().blocks_with("1 doubt").says("PROMPT.md:2 - [?] Add logout");
    project.stop_again().is("review");

    project.run("accept").success();
    project.go().stop().is("complete");
    project.run("verify").success();
    project.write("PROMPT.md", format!("{PLAN}- [?] Add export"));
    project.run("verify").code(3).stdout(contains("1 task has an unknown marker"));
}

#[test]
fn an_accepted_marker_that_was_mended_does_not_come_back_unseen() {
    let project = Project::new().plan(PLAN);
    project.go().stop_for_good().is("review");
    project.run("accept").success();
    project.write("PROMPT.md", PLAN.replace('?', " "));
    project.go().write("PROMPT.md", PLAN);
    project.stop().blocks_with("1 task has an unknown marker");
}

#[test]
fn the_person_may_mend_or_delete_them() {
    for mended in ["- [x] Add login\n", "- [x] Add login\n- [x] Add logout\n- [x] Send the mail\n"] {
        let project = Project::new().plan(PLAN);
        project.go().stop_for_good().is("review");
        project.write("PROMPT.md", mended);
        project.go().stop().is("complete");
    }
}

#[test]
fn a_box_that_the_agent_gives_one_is_one_doubt_and_keeps_its_check() {
    let plan =
        |marker: &str| format!("- [x] Add login\n- [{marker}] Add logout\n  - verify: `test -f logout`\n");
    let project = Project::new().plan(&plan(" "));
    project.go().write("PROMPT.md", plan("?"));
    project.stop().blocks_with("1 doubt").says("unknown marker").omits("is gone");
    project.write("PROMPT.md", plan("x"));
    project.stop_again().blocks_with("Add logout is open again");
}

#[test]
fn the_agent_cannot_delete_one_or_bring_in_a_command_by_one() {
    let project = Project::new().plan(PLAN);
    project.go().write("PROMPT.md", "- [x] Add login\n");
    project.stop_for_good().is("review").says("2 unfinished tasks is gone");

    let project = Project::new().plan("- [ ] Add login\n");
    project.go();
    for marker in ["?", "x"] {
        project.write(
            "PROMPT.md",
            format!("- [ ] Add login\n- [{marker}] Add logout\n  - verify: `touch ran`\n"),
        );
        project.stop().is("continue");
    }
    assert!(!project.has("ran"));
}

#[test]
fn a_plan_with_nothing_else_is_never_complete() {
    for plan in ["# Goal\nSign-in works.\n- [?] Add logout", "verify: `test 1`\n- [?] Add logout"] {
        let project = Project::new().plan(plan);
        project.run("verify").code(3).stdout(contains("look at 1 doubt"));
        project.go().stop_for_good().is("review");
    }
}

#[test]
fn a_run_ends_as_review() {
    for (agent, plan) in [
        ("touch f$n; tick", "- [ ] Add login\n- [?] Add logout\n"),
        ("touch f; sed 's/\\[ \\]/[?]/' PROMPT.md > new; mv new PROMPT.md", "- [ ] Add logout\n"),
    ] {
        scripted("agent", agent).plan(plan).run(RUN).code(3).stdout(contains("1 task has an unknown marker"));
    }
}

#[test]
fn in_a_data_format_an_unknown_status_is_open() {
    let project = Project::new().file("tasks.yaml", "- {title: Add login, status: in review}");
    project.config("plan = 'tasks.yaml'").run("verify").code(1).stdout(contains("1 of 1 tasks open"));
}
