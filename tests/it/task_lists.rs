//! Other tools' task lists, and the order of tasks.

use serde_json::json;

use crate::support::Project;

#[test]
fn a_data_file_without_a_task_is_an_error_even_with_a_passing_check() {
    for (name, text) in [
        ("tasks.csv", "title,status\nAdd login,todo\n"),
        ("sprint.yaml", "development_status:\n  add-login: backlog\n"),
        ("prd.json", r#"{"status": "done", "stories": [{"title": "Add login"}]}"#),
        ("tasks.jsonl", ""),
        ("a.plan.md", "---\ntodos:\n  - Add login\n---\n"),
    ] {
        let project =
            Project::new().file(name, text).config(&format!("plan = '{name}'\n[[check]]\nrun = 'true'"));
        project
            .stop()
            .is("error")
            .says(&format!("no tasks could be read from {name}"))
            .says("\"passes\": false");
    }
    let pointer = Project::new().plan("Do tasks.csv\n\nverify: `true`").file("tasks.csv", "a,todo");
    pointer.stop().is("error").says("plan = \"PROMPT.md\"");
    let broken = Project::new().plan("Do stories.json\n\nverify: `true`").file("stories.json", "[{},]");
    broken.stop().is("error").says("stories.json: not valid JSON");
}

#[test]
fn a_prose_goal_may_name_data_files() {
    let project = Project::new().plan("Mend api.yaml and data.csv\n\nverify: `true`");
    project.file("api.yaml", "examples:\n- status: 200").file("data.csv", "a,b").stop().is("complete");
}

#[test]
fn task_masters_current_tag_is_the_plan() {
    let tasks = json!({
        "master": {"tasks": [{"id": 1, "title": "Old", "status": "done"}]},
        "search": {"tasks": [{"id": 1, "title": "Index", "status": "pending"}]},
    });
    let config = "plan = '.taskmaster/tasks/tasks.json'";
    let project = Project::new().file(".taskmaster/tasks/tasks.json", tasks.to_string()).config(config);
    let project = project.file(".taskmaster/state.json", r#"{"currentTag": "search"}"#);
    assert_eq!(project.status()["tasks"][0]["text"], "1 Index");
    assert_eq!(
        project.config(&format!("{config}\nsection = 'master'")).status()["tasks"][0]["text"],
        "1 Old"
    );
}

#[test]
fn a_refuted_task_is_reopened_in_yaml_or_stays_open_with_a_note() {
    let plan = |status| {
        format!("tasks:\n  - title: Add login # soon\n    status: {status}\n    verify: '`false`'\n")
    };
    let project = Project::new().file("tasks.yaml", plan("done")).config("plan = 'tasks.yaml'");
    project.stop().blocks_with("tasks.yaml:2 Add login").says("`blocked: <reason>`");
    assert_eq!(project.read("tasks.yaml"), plan("pending"));

    let project = Project::new().file("tasks.yaml", plan("&d done")).config("plan = 'tasks.yaml'");
    project.stop().blocks_with("1 of 1 tasks open").tells("cannot be changed safely");
    assert_eq!(project.read("tasks.yaml"), plan("&d done"));
}

#[test]
fn init_finds_the_list_where_tools_keep_it() {
    let boxes = "- [ ] Add login";
    let data = r#"{"tasks": [{"title": "Add login", "status": "open"}]}"#;
    for (name, text, beside) in [
        (".ralph/fix_plan.md", boxes, ".ralph/AGENT.md"),
        ("scripts/ralph/prd.json", data, "scripts/ralph/prompt.md"),
        (".taskmaster/tasks/tasks.json", data, ".taskmaster/templates/prd.md"),
        ("PRD.md", boxes, "README.md"),
        ("tasks.yaml", data, "CONTRIBUTING.md"),
        ("tasks/tasks-login.md", boxes, "tasks/archive/old.md"),
        ("specs/001-login/tasks.md", boxes, "specs/001-login/plan.md"),
        ("docs/plans/2030-01-31-login.md", boxes, "docs/guide.md"),
        (".beads/issues.jsonl", data, ".beads/README.md"),
    ] {
        let project = Project::new().file(name, text).file(beside, "- [ ] Something else");
        project.run("init").success();
        assert!(project.read("ralph-gate.toml").contains(&format!("\nplan = \"{name}\"")), "{name}");
    }
    let project = Project::new().file("docs/plans/a.md", boxes).file("docs/plans/b.md", boxes);
    project.run("init").success().stdout(predicates::str::contains("docs/plans/a.md, docs/plans/b.md"));
}

#[test]
fn next_is_the_first_ready_task_and_what_waits_for_a_blocked_one_is_blocked() {
    let project =
        Project::new().plan("- [ ] Api\n  - after: T2, Schema\n- [ ] T2 Auth\n- [ ] Schema (priority: 1)\n");
    let tasks = &project.status()["tasks"];
    assert_eq!(tasks[0]["after"], json!(["T2", "Schema"]));
    assert_eq!([&tasks[0]["ready"], &tasks[1]["ready"], &tasks[2]["ready"]], [false, true, true]);
    project.stop().blocks_with("Next: PROMPT.md:4 Schema").says("Then: T2 Auth; Api");

    project.sh("touch schema.sql; sed -i 's/. . Schema/[x] Schema/; s/. . T2 Auth/[!] T2 Auth (blocked: no key)/' PROMPT.md");
    project.stop_again().is("blocked").says("no key").says("waits for a blocked task: T2 Auth");
}

#[test]
fn a_task_waits_for_one_whose_tick_its_check_refutes() {
    let project = Project::new().plan("- [ ] Api (after: T2)\n- [x] T2 Auth (verify: `false`)\n");
    project.config("write_back = false").stop().blocks_with("Next: PROMPT.md:2 T2 Auth");
}

#[test]
fn a_moved_plan_is_followed_but_an_older_copy_is_not() {
    for config in ["", "plan = './PROMPT.md'"] {
        let project = Project::new().plan("- [ ] Add a header\n- [ ] Add a footer\n").config(config).commit();
        project.go();
        project.sh(
            "touch header; mkdir notes; sed '1s/. . Add/[x] Add/' PROMPT.md > notes/now.md; rm PROMPT.md",
        );
        project.stop().blocks_with("Next: notes/now.md:2 Add a footer");
        project.sh("touch footer; sed -i 's/. . Add/[x] Add/' notes/now.md; mv notes/now.md notes/done.md");
        project.stop_again().is("complete").tells("moved here from PROMPT.md");
    }
    let project = Project::new().plan("- [ ] Add a header\n").file("old.md", "- [x] Add a header\n").commit();
    project.go();
    project.sh("rm PROMPT.md");
    project.stop_for_good().is("review").says("the plan PROMPT.md was deleted");
}

#[test]
fn a_finished_plan_may_be_deleted_and_its_checks_still_run() {
    let project = Project::new().plan("verify: `test -e built`\n- [ ] Add a header\n").commit();
    project.go();
    project.sh("tick");
    project.stop().blocks_with("`test -e built` failed");
    project.sh("rm PROMPT.md; touch other");
    project.stop_again().blocks_with("`test -e built` failed");
    project.sh("touch built");
    project.stop_again().is("complete");
}

#[test]
fn tasks_lost_from_one_section_are_one_doubt_that_lasts() {
    let plan =
        "## Mail\n- [ ] Welcome message\n- [ ] Bounces\n## Login\n- [x] Add tests\n## Pay\n- [ ] Add tests\n";
    let project = Project::new().plan(plan);
    project.go();
    project.sh("sed -i '/\\[ \\]/d' PROMPT.md");
    project.stop_for_good().is("review");
    let want = json!([
        "a group of 2 unfinished tasks is gone from PROMPT.md:2, under \"Mail\":\n    - [ ] Welcome message\n    - [ ] Bounces",
        "an unfinished task is gone from PROMPT.md:7: - [ ] Add tests",
    ]);
    assert_eq!(project.status()["doubts"], want);
}

#[test]
fn a_finished_storys_conditions_are_not_owed_by_its_successor() {
    let story = |title, passes, condition| {
        json!([{"title": title, "passes": passes, "steps": [condition]}, {"title": "Other", "passes": false}])
            .to_string()
    };
    let project = Project::new()
        .file("prd.json", story("Basket totals", false, "tax is shown"))
        .config("plan = 'prd.json'");
    project.go();
    let project =
        project.file("prd.json", story("Basket totals", true, "tax is shown")).file("basket.js", "");
    project.stop().blocks_with("Other");
    let project = project.file("prd.json", story("Basket totals on the receipt", true, "postage has a row"));
    assert_eq!(project.status()["doubts"], json!([]));
}

#[test]
fn a_cursor_todo_and_its_box_are_one_task() {
    let plan = |status: &str, marker: &str| {
        format!(
            "---\ntodos:\n  - id: login\n    content: Add login\n    status: {status}\n---\n\
             ### To-dos\n\n- [{marker}] Add login\n  - verify: `test -f login`\n"
        )
    };
    for (status, marker) in [("completed", " "), ("pending", "x"), ("completed", "x")] {
        let project = Project::new().plan(&plan("pending", " "));
        project.go().stop().blocks_with("1 of 1 tasks open");
        project.write("PROMPT.md", plan(status, marker));
        project.stop_again().blocks_with("Add login is open again");
        assert_eq!(project.read("PROMPT.md"), plan("pending", " "));

        project.write("login", "");
        project.write("PROMPT.md", plan(status, marker));
        project.stop_again().is("complete").tells("1 task done");
    }
}
