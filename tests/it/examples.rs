//! The projects in `fixtures/`, and the shell steps of the overnight workflow.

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

#[cfg(target_os = "linux")]
mod overnight {
    use assert_cmd::assert::{Assert, OutputAssertExt};
    use predicates::str::contains;

    use crate::run::scripted;
    use crate::support::{Project, fixture};

    const SIDE_BRANCHES: &str = "git branch ralph-task/a; git branch 'ralph-kept/$(touch${IFS}planted)'";

    /// Runs the script of the step with this name in `folder`, as a runner does.
    fn step(project: &Project, folder: &str, name: &str) -> Assert {
        let workflow = std::fs::read_to_string(fixture("../docs/examples/overnight.yml")).unwrap();
        let (_, step) = workflow.split_once(&format!("- name: {name}\n")).unwrap();
        let (_, rest) = step.split_once("run: |\n").unwrap();
        let script: Vec<_> = rest.lines().map_while(|line| line.strip_prefix("          ")).collect();
        let mut command = project.command("bash");
        command.args(["-eo", "pipefail", "-c", &script.join("\n")]).current_dir(project.root.join(folder));
        command.env("GITHUB_SHA", project.sh("git rev-parse main")).env("GITHUB_REF_NAME", "main");
        command.env("RUNNER_TEMP", project.beside("")).env("SUFFIX", "7-1").assert()
    }

    /// Plays the first job, and checks out for the second.
    fn after_a_night(agent: &str, exit_code: i32) -> Project {
        let result = r#"echo '{"type":"result","is_error":false,"total_cost_usd":0.5}'"#;
        let project = scripted("claude", &format!("{agent}\n{result}"))
            .config("judge = false\n")
            .program("gh", r#"printf '%s\n' "$@" > ../gh"#)
            .program("jq", "cat ../outcome")
            .file("../outcome", "complete")
            .commit()
            .after("git clone -q --bare . ../origin; git clone -q ../origin ../second");
        step(&project, ".", "Work through the plan").code(exit_code);
        step(&project, ".", "Bundle the branches").success();
        step(&project, ".", "Write the report").success();
        assert!(project.has("../night/report.html"));
        project
    }

    fn pushed(project: &Project) -> String {
        project.sh("git -C ../origin for-each-ref --format='%(refname:short)' | sed 's/[0-9]\\{8\\}/DATE/'")
    }

    #[test]
    fn the_runs_branches_are_pushed_and_nothing_of_the_agents_is_run() {
        let project = after_a_night(&format!("test $n = 2 && {{ {SIDE_BRANCHES}; git tag v1; }}; tick"), 0);
        project.write("../outcome", "$(touch planted)");
        assert!(project.read("../night/account.md").contains("| Add login | **with changes only** |"));
        project.write("../night/account.md", "## Tasks\n@someone\nCloses #1, GH-2\n");
        step(&project, "../second", "Push the branches").success();
        step(&project, "../second", "Open a pull request").success();
        assert_eq!(
            pushed(&project),
            "main\nralph-kept/$(touch${IFS}planted)-7-1\nralph-task/a-7-1\nralph/DATE-add-login-7-1"
        );
        let head = project.sh("git branch --show-current");
        assert!(
            project.read("../gh").contains(&format!("--head\n{head}-7-1\n--title\nralph-gate: unfinished\n"))
        );
        assert_eq!(
            project.read("../body.md"),
            "## Tasks\n@\u{2060}someone\nCloses #\u{2060}1, GH-\u{2060}2\n"
        );
        assert_eq!(project.sh("cd ../second; git status --porcelain; git branch --show-current"), "main");
    }

    #[test]
    fn a_rejected_push_leaves_the_work_in_the_bundle() {
        for (rejected, opens_a_request) in [("ralph/", false), ("ralph-task/", true)] {
            let project =
                after_a_night(&format!("test $n = 1 && tick; test $n = 2 && {{ {SIDE_BRANCHES}; }}"), 5)
                    .program("reject", &format!("case $1 in refs/heads/{rejected}*) exit 1;; esac"))
                    .after("mkdir -p ../origin/hooks; cp ../bin/reject ../origin/hooks/update");
            step(&project, "../second", "Push the branches").code(1).stdout(contains("branches.bundle"));
            step(&project, "../second", "Open a pull request").success();
            assert_eq!(project.read("../gh").contains("ralph-gate: complete"), opens_a_request, "{rejected}");
            project.sh("git clone -q ../origin ../mine; cd ../mine
                        git fetch -q ../night/branches.bundle 'refs/heads/ralph*:refs/heads/ralph*'");
            let branches = "git for-each-ref refs/heads";
            assert_eq!(project.sh(&format!("cd ../mine; {branches}")), project.sh(branches), "{rejected}");
        }
    }

    #[test]
    fn a_night_without_work_pushes_nothing() {
        let project = after_a_night("", 5);
        step(&project, "../second", "Push the branches").success();
        step(&project, "../second", "Open a pull request").success();
        assert_eq!((pushed(&project).as_str(), project.has("../gh")), ("main", false));
    }
}
