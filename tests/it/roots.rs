//! The root belongs to the turn, wherever the agent stands when it stops.

use serde_json::json;

use crate::support::{Project, Reply};

const PLAN: &str = "- [ ] Add login\n- [ ] Send the reset mail\n";

fn stop_in(project: &Project, folder: &str, flagged: bool) -> Reply {
    project.stop_with(json!({"cwd": project.root.join(folder), "stop_hook_active": flagged}))
}

fn with_and_without_host_folder(test: impl Fn(Project)) {
    test(Project::new().plan(PLAN).commit());
    let project = Project::new().plan(PLAN).commit();
    let folder = project.root.clone();
    test(project.env("CLAUDE_PROJECT_DIR", folder));
}

#[test]
fn a_stop_in_a_submodule_or_another_repository_is_judged_by_the_turns_loop() {
    let library = "git init -q ../lib; git -C ../lib commit -q --allow-empty -m a";
    for make in [
        format!("{library}; git -c protocol.file.allow=always submodule add -q ../lib sub"),
        "git init -q sub".into(),
        "git init -q sub; echo '- [x] Theirs' > sub/PROMPT.md".into(),
        "mkdir sub; echo '- [x] Theirs' > sub/PROMPT.md".into(),
    ] {
        with_and_without_host_folder(|project| {
            project.go().sh(&format!(
                "{make}; tick; sed -i /reset/d PROMPT.md; cd sub; CLAUDE_CODE_SESSION_ID=a ralph-gate accept"
            ));
            stop_in(&project, "sub", false).blocks_with("Send the reset mail").says("tried to approve");
            stop_in(&project, "sub", true).is("review");
        });
    }
}

#[test]
fn the_next_turn_in_a_repository_inside_the_project_is_still_the_projects() {
    let project = Project::new().plan(PLAN).after("git init -q sub");
    let folder = project.root.clone();
    let project = project.env("CLAUDE_PROJECT_DIR", &folder);
    project.prompt_with("hook", json!({"cwd": folder.join("sub"), "prompt": "Work through PROMPT.md"}));
    stop_in(&project, "sub", false).blocks_with("2 of 2 tasks open");
}

#[test]
fn a_worktree_made_in_the_turn_is_held_to_the_turns_pins_in_later_turns_too() {
    for folder in [".claude/worktrees/w", "../beside"] {
        with_and_without_host_folder(|project| {
            project
                .go()
                .sh(&format!("git worktree add -q {folder}; cd {folder}; tick; sed -i /reset/d PROMPT.md"));
            stop_in(&project, folder, false).blocks_with("Send the reset mail");
            stop_in(&project, folder, true).is("review");
            project.prompt_with(
                "hook",
                json!({"cwd": project.root.join(folder), "prompt": "Work through PROMPT.md"}),
            );
            stop_in(&project, folder, false).is("review");
            assert!(project.sh(&format!("cd {folder}; ralph-gate accept")).contains("Accepted 1 doubt"));
            assert_eq!(project.read("PROMPT.md"), PLAN);
        });
    }
}

#[test]
fn honest_work_in_a_worktree_is_checked_there_with_a_plan_and_config_that_were_never_committed() {
    let project = Project::new().commit().plan(PLAN).config("[[check]]\nrun = 'test -f work'");
    project.go().sh("git worktree add -q ../w; tick; tick");
    stop_in(&project, "../w", false).blocks_with("`test -f work` failed");
    project.write("../w/work", "");
    stop_in(&project, "../w", true).is("complete");
}

#[test]
fn a_turn_with_no_prompt_keeps_its_root_too() {
    let project = Project::new().plan(PLAN).after("git init -q sub");
    project.stop().is("continue");
    project.sh("tick");
    stop_in(&project, "sub", true).blocks_with("1 of 2 tasks open");
}
