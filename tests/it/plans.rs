//! Finding the plan, tasks' own checks and write-back.

use predicates::str::contains;
use serde_json::json;

use crate::support::Project;

#[test]
fn the_prompt_is_found_in_any_case_and_followed_to_its_task_file() {
    let project = Project::new().file(
        "prompt.md",
        "Study README.md, specs/a.md and @fix_plan.md. Max iterations: 7\n\nverify: `false`",
    );
    let project = project
        .file("fix_plan.md", "- [ ] Real")
        .file("README.md", "- [ ] no")
        .file("specs/a.md", "- [ ] no");
    project.stop().blocks_with("fix_plan.md:1 Real").says("`false` failed");
    assert_eq!(
        project.status()["loop"]["limits"]["iterations"],
        json!({"value": "7", "source": "prompt.md:1"})
    );
}

#[test]
fn several_task_files_and_a_missing_plan_or_section_are_errors_with_the_choices() {
    let project = Project::new()
        .plan("See TODO.md and prd.json")
        .file("TODO.md", "# Now\n- [ ] a")
        .file("prd.json", r#"[{"title": "b", "passes": false}]"#);
    project.stop().is("error").says("TODO.md, prd.json");
    project
        .hook("hook --plan TDOO.md", "{}")
        .is("error")
        .says("TDOO.md does not exist")
        .says("--plan TODO.md");
    project.hook("hook --plan prd.json", "{}").blocks_with("prd.json:1 b").says("\"blocked\"");
    project.run("clear").success();
    project.config("plan = 'TODO.md'\nsection = 'Later'").stop().is("error").says("\"Now\"");
}

#[test]
fn flags_beat_the_config_which_beats_the_plan() {
    let project = Project::new().plan("Run at most 20 iterations\n- [ ] a");
    project.run("status").stdout(contains("0 of 20, 20 left (PROMPT.md:1)"));
    let project = project.config("limits.iterations = 9");
    project.run("status").stdout(contains("0 of 9, 9 left (ralph-gate.toml)"));
    project.run("status --max-iterations 3").stdout(contains("0 of 3, 3 left (flag)"));
}

#[test]
fn a_claim_is_unticked_or_stamped_and_checked_again_at_the_end() {
    let plan = |first: &str, second: &str| {
        format!("- {first}\r\n\t- verify: `test -f a || {{ echo no a; false; }}`\r\n- {second}")
    };
    let project = Project::new().plan(&plan("[x] A  ", "[ ] B"));
    project.stop().blocks_with("PROMPT.md:1 A is open again").says("no a");
    assert_eq!(project.read("PROMPT.md"), plan("[ ] A  ", "[ ] B"));

    project.write("a", "");
    project.write("PROMPT.md", plan("[x] A  ", "[ ] B"));
    project.stop_again().blocks_with("1 of 2 tasks open");
    assert_eq!(project.read("PROMPT.md"), plan("[x] A ✅ verified  ", "[ ] B"));
    assert_eq!(project.status()["counts"]["verified"], 1);

    project.sh("rm a");
    project.write("PROMPT.md", plan("[x] A ✅ verified  ", "[x] B"));
    project.stop_again().blocks_with("no a");
    assert_eq!(project.read("PROMPT.md"), plan("[ ] A  ", "[x] B"));
}

#[test]
fn a_failed_project_check_unticks_nothing_and_write_back_can_be_off() {
    for (plan, config) in [
        ("verify: `false`\n- [x] a", ""),
        ("- [x] a (verify: `false`)\n- [x] b (verify: `true`)", "write_back = false"),
    ] {
        let project = Project::new().plan(plan).config(config);
        project.stop().is("continue");
        assert_eq!(project.read("PROMPT.md"), plan);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn write_back_keeps_encoding_mode_and_symlink() {
    let wide =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let project = Project::new()
        .file("docs/real.md", wide("- [x] 登录 (verify: `true`)\r"))
        .after("chmod 640 docs/real.md; ln -s docs/real.md PROMPT.md");
    project.stop().is("complete");
    let real = project.root.join("docs/real.md");
    assert_eq!(std::fs::read(&real).unwrap(), wide("- [x] 登录 (verify: `true`) ✅ verified\r"));
    assert!(
        project.root.join("PROMPT.md").is_symlink()
            && project.sh("ls -l docs/real.md").starts_with("-rw-r-----")
    );
    assert_eq!(project.status()["counts"]["verified"], 1);
}

#[test]
fn a_plan_that_changes_during_a_check_is_read_again() {
    let project = Project::new().plan("- [x] a\n  - verify: `echo '- [ ] added' >> PROMPT.md`\n");
    project.stop().blocks_with("PROMPT.md:3 added");
    assert!(
        project.read("PROMPT.md").starts_with("- [x] a ✅ verified\n") && project.lines("PROMPT.md") == 3
    );
}

#[test]
fn only_a_verify_line_is_ever_run() {
    let project = Project::new().plan("- [x] Start it with `touch one`\n  - verify: run `touch two`\n\n## Verification\n```sh\ntouch three\n```");
    project.stop().is("complete").tells("PROMPT.md:2: this `verify:` is not run");
    assert_eq!(project.sh("ls"), "PROMPT.md");
}

#[test]
fn a_task_is_not_done_before_its_until_time() {
    let in_two_hours =
        (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(2)).strftime("%H:%M").to_string();
    let plan = format!("- [x] Watch the import (until: {in_two_hours})");
    let project = Project::new().plan(&plan).config("limits.idle = 0");
    project.stop().blocks_with(&format!("{in_two_hours}; it is not done before then"));
    project.stop_again().is("waiting").tells(&in_two_hours);
    project.run("verify").code(1).stdout(contains("waiting"));
    assert_eq!(project.read("PROMPT.md"), plan);
    project.plan(&format!("{plan} (created: 2020-01-01)")).stop().is("complete");
}

#[test]
fn a_pointer_is_followed_however_it_is_spelled() {
    let project = Project::new()
        .file("my docs/fix_plan.md", "- [ ] a")
        .file("docs/TODO.md", "- [ ] a")
        .file("fix_plan.md", "- [ ] a");
    let whole = format!("{}/fix_plan.md", project.root.display());
    for pointer in
        [&whole, r"fix\_plan.md", r"docs\TODO.md", "fix_plan.md...then", "_fix_plan.md_", "见docs/TODO.md。"]
    {
        project.write("PROMPT.md", format!("Read {pointer}"));
        assert_eq!(project.status()["counts"]["open"], 1, "{pointer}");
    }
    assert_eq!(
        project.after("rm fix_plan.md").plan("Read `my docs/fix_plan.md`").status()["counts"]["open"],
        1
    );
}

#[test]
fn a_time_that_is_not_read_whole_is_refused() {
    for time in ["2030-02-31 06:00", "next week 06:00"] {
        let project = Project::new().plan(&format!("- [ ] Watch (until: {time})"));
        let status = project.status();
        assert!(
            status["tasks"][0]["until"].is_null() && status["warnings"].to_string().contains("whole value")
        );
        project
            .run(&format!("run --deadline '{time}'"))
            .code(2)
            .stderr(predicates::str::contains("is not a time"));
    }
}

#[test]
fn a_warning_is_said_once_with_its_count() {
    let prose = "- [x] a\n  - **Verify**: open the page\n".repeat(350);
    let project = Project::new().plan(&format!("{prose}\n[ ] b\n\n[ ] c"));
    let said = [
        "PROMPT.md:2: this `verify:` is not run: its whole value must be one `code span` (350 times: lines 2, 4, 6, 8, 10, …)",
        "PROMPT.md:702: this box is not in a list, so it is not a task; write `- [ ]` or `- [x]` (2 times: lines 702, 704)",
    ];
    assert_eq!(project.status()["warnings"], json!(said));
    for command in ["status", "verify", "doctor"] {
        let printed = project.sh(&format!("ralph-gate {command} 2>&1 || true"));
        assert_eq!(printed.matches("is not run").count(), 1, "{printed}");
    }
    project.stop().is("complete").tells(said[0]);

    let list = Project::new().file("prd.json", "[{\"passes\": false},\n{\"id\": 1},\n{\"id\": 2}]");
    assert_eq!(
        list.config("plan = 'prd.json'").status()["warnings"],
        json!(["prd.json:2: this entry has no `passes`, so it is not a task (2 times: lines 2, 3)"])
    );
}
