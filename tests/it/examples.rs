//! The projects in `fixtures/`.

use serde_json::json;

use crate::support::Project;

#[test]
fn trying_an_example_leaves_git_status_clean() {
    for (name, outcome, text) in [
        ("unfinished", "continue", "2 of 3 tasks open"),
        ("failing-check", "continue", "but got 'Hello, word'"),
        ("complete", "complete", "1 check passes"),
        ("milestones-zh", "continue", "2 of 3 tasks open"),
        ("js-to-ts", "continue", "src/add.js"),
        ("agents-ko", "continue", "AGENTS.md:8 PRD-2"),
        ("todo-zh", "continue", "2 of 2 tasks open"),
    ] {
        let project = Project::example(name);
        project.hook("", "{}").is(outcome).says(text);
        assert_eq!(
            (project.sh("git status --porcelain --ignored"), &project.status()["warnings"]),
            (String::new(), &json!([]))
        );
    }
}

#[test]
fn the_chinese_milestones_are_verified_one_by_one() {
    let project = Project::example("milestones-zh");
    assert_eq!(project.go().status()["loop"]["max_iterations"], 20);
    project.sh("tick; tick; echo 记账 > notes/record.md");
    project.stop().blocks_with("写好导出说明 is open again");
    project.after("tick; echo 导出 > notes/export.md").stop_again().is("complete");
}

#[test]
fn the_korean_guide_wants_a_commit_message() {
    let project = Project::example("agents-ko");
    project.go().sh(
        "sed -i 's/\\[ \\] PRD-2/[x] PRD-2/' AGENTS.md; touch add.js; git add add.js; git commit -qam wip",
    );
    project.stop().blocks_with("커밋 메시지");
    project.after("git commit -q --amend -m 'feat(PRD-2): 할 일 추가'").stop_again().is("complete");
}

#[test]
fn the_todo_section_has_its_conditions_and_log() {
    let project = Project::example("todo-zh");
    let task = &project.go().status()["tasks"][0];
    assert_eq!(
        (&task["done_when"], &task["log"]),
        (&json!(["日志里没有新的错误"]), &json!("logs/import.log"))
    );
    project
        .after("touch summary.md; sed -i '1,11s/\\[ \\]/[x]/' TODO.md")
        .stop()
        .is("complete")
        .says("2 tasks done");
}
