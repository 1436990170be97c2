use predicates::str::contains;
use serde_json::json;

use super::model::{Model, TOKENS, Turn, say, shell};
use crate::run_jobs::with_jobs;
use crate::run_worktree::assert_no_worktree;
use crate::support::Project;

fn finishes_three_tasks_with_fresh_contexts(agent: &str, arguments: &str) {
    let model = Model::new((1..=3).flat_map(|n| {
        [shell(&format!("tick; echo {n} > part{n}; echo heard-$((100 + {n}))")), say(&format!("said-{n}"))]
    }));
    let project =
        Project::new().plan("verify: `test -f part3`\n- [ ] Part one\n- [ ] Part two\n- [ ] Part three\n");
    // The hook is registered too, and must stand down inside the run.
    let project = project.after("ralph-gate init").commit().with_client(agent, &model);

    project
        .run(&format!("run --agent {agent} {arguments}"))
        .success()
        .stdout(contains("complete: 3 tasks done: 3 judged"));

    let requests = model.requests();
    assert_eq!((requests.len(), model.judges_requests().len()), (6, 3));
    for (at, request) in requests.iter().enumerate() {
        let iteration = at / 2 + 1;
        assert_eq!(request.contains(&format!("heard-10{iteration}")), at % 2 == 1, "request {at}");
        assert!(
            (1..iteration).all(
                |n| !request.contains(&format!("said-{n}")) && !request.contains(&format!("heard-10{n}"))
            )
        );
    }
    assert_eq!(project.status()["loop"]["tokens"], (6 + 3) * TOKENS);
    assert_eq!(
        project.sh("git log --format=%s main.. | sort"),
        "ralph-iter-1: Part one\nralph-iter-2: Part two\nralph-iter-3: Part three"
    );
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_works() {
    finishes_three_tasks_with_fresh_contexts("claude", "--max-cost 5");
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_finishes_four_tasks_with_two_jobs() {
    let model = Model::by_rule(|request| {
        if request.contains("heard-101") {
            return say("Done.");
        }
        shell(
            "touch ~/job.$RALPH_GATE_JOB; await job.1; await job.2; touch $RALPH_GATE_TASK; claim; echo heard-$((100 + 1))",
        )
    });
    let plan =
        "- [ ] A\n- [ ] B\n- [ ] C\n  - after: A\n- [ ] D\n  - after: B, C\n  - verify: `ls A B C D`\n";
    let project = with_jobs(plan, "").after("ralph-gate init").commit().with_client("claude", &model);
    project.run("run --jobs 2 --max-cost 5").success().stdout(contains("complete: 4 tasks done"));
    assert!(!project.has("../home/in-vain"));
    assert_eq!((model.requests().len(), model.judges_requests().len()), (8, 3));
    assert_eq!(project.status()["loop"]["tokens"], (8 + 3) * TOKENS);
    assert_no_worktree(&project);
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_with_a_bad_key_ends_the_run_at_once() {
    let model = Model::new(vec![Turn::Status(401); 3]);
    let project = Project::new().plan("- [ ] Add login").commit().with_client("claude", &model);
    project.run("run").code(2).stdout(contains("401"));
    assert_eq!(project.status()["loop"]["iteration"], 0);
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_drafts_a_plan() {
    let model = Model::new([]);
    let project = Project::new().commit().with_client("claude", &model);
    let draft = json!({"file_path": project.root.join("PROMPT.md"), "content": "- [ ] Add login\n  - verify: `touch ran`\n"});
    model.then([Turn::Tool("Write", draft), say("done")]);
    project.run("plan sign-in").success().stdout(contains("Drafted PROMPT.md with 1 task"));
    assert!(!project.has("ran"));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn codex_works() {
    finishes_three_tasks_with_fresh_contexts("codex", "");
}

#[test]
#[ignore = "needs tests/clients/install all"]
fn gemini_works() {
    finishes_three_tasks_with_fresh_contexts("gemini", "-- --approval-mode yolo");
}

#[test]
#[ignore = "needs tests/clients/install all"]
fn opencode_works() {
    finishes_three_tasks_with_fresh_contexts("opencode", "");
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_that_is_timed_out_twice_ends_a_run_with_a_cost_limit() {
    let model =
        Model::new((1..=3).flat_map(|n| [shell(&format!("echo {n} > f")), shell("tail -f /dev/null")]));
    let project = Project::new().plan("- [ ] Add login").commit().with_client("claude", &model);
    project.run("run --max-cost 1 --iteration-timeout 15s").code(6).stdout(contains("at least $0.00"));
    assert_eq!((model.requests().len(), &project.status()["loop"]["tokens"]), (4, &(4 * TOKENS).into()));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_that_fails_after_some_work_is_counted_in_full() {
    let model = Model::new([shell("touch f"), Turn::Status(401), Turn::Status(401), Turn::Status(401)]);
    let project = Project::new().plan("- [ ] Add login").commit().with_client("claude", &model);
    project.run("run --max-cost 1").code(2);
    let spent = &project.status()["loop"];
    assert_eq!((&spent["tokens"], &spent["at_least"]["cost"]), (&TOKENS.into(), &false.into()));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn codex_that_fails_and_then_is_timed_out_ends_a_run_with_a_tokens_limit() {
    let waits = Turn::Tool("exec_command", json!({"cmd": "tail -f /dev/null", "yield_time_ms": 30_000}));
    let model = Model::new([shell("touch f"), Turn::Status(400), waits]);
    let project = Project::new().plan("- [ ] Add login").commit().with_client("codex", &model);
    let ending = contains("The tokens limit cannot be kept");
    project.run("run --agent codex --max-tokens 1000 --iteration-timeout 10s").code(6).stdout(ending);
    project.run("status").stdout(contains("at least 0 of 1,000"));
    assert_eq!(model.requests().len(), 3);
}

#[test]
#[ignore = "needs tests/clients/install"]
fn copilot_works_and_a_bad_key_ends_its_run() {
    finishes_three_tasks_with_fresh_contexts("copilot", "");
    let model = Model::new(vec![Turn::Status(401); 9]);
    let project = Project::new().plan("- [ ] Add login").commit().with_client("copilot", &model);
    project.run("run --agent copilot").code(2).stdout(contains("401"));
}
