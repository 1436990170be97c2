//! `status`, `log`, `report` and `completions`.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::run::{RUN, scripted};
use crate::support::Project;

const NASTY: &str = "<script>alert(1)</script> \x1b[2J\u{9b}实现用户登录接口并且补上所有的测试用例";

fn after_a_run() -> Project {
    let plan = format!(
        "verify: `test -f f2 || {{ printf '<b>\\033[31mno f2'; false; }}`\n- [ ] {NASTY}\n- [ ] b\n- [!] c\n  - blocked: no key\n- [ ]* d\n"
    );
    let project = scripted("agent", "tick; touch f$n").plan(&plan);
    project.run(RUN).code(4).stdout(contains("\x1b").not());
    project
}

#[test]
fn status_json_has_its_fields_before_any_loop_and_writes_nothing() {
    let project = Project::bare().plan("- [ ] a\n- [x] b ✅ verified\n- [?] c");
    let status = project.status();
    assert_eq!(
        status["counts"],
        json!({"open": 1, "claimed": 1, "verified": 0, "blocked": 0, "optional": 0})
    );
    let (task, state) = (&status["tasks"][1], &status["loop"]);
    assert_eq!(
        json!([
            status["plan"],
            status["doubts"].as_array().unwrap().len(),
            task["line"],
            task["text"],
            task["state"]
        ]),
        json!(["PROMPT.md", 1, 2, "b", "claimed"])
    );
    assert_eq!(
        json!([state["iteration"], state["max_iterations"], state["tokens"], state["outcome"]]),
        json!([0, 50, 0, null])
    );
    assert!(status["warnings"][0].as_str().unwrap().starts_with("PROMPT.md:3:"));
    project.run("log").success();
    project.run("report").code(2);
    assert_eq!(project.sh("ls -A"), "PROMPT.md");
}

#[test]
fn status_fits_a_narrow_terminal_and_passes_on_no_escape() {
    let project = after_a_run();
    project.run("status").stdout(
        contains("2/3 done").and(contains("(no key)")).and(contains("passed in")).and(contains("blocked at")),
    );
    for arguments in ["status", "status --line", "log"] {
        let text = project.sh(&format!("COLUMNS=44 ralph-gate {arguments}"));
        assert!(text.lines().all(|line| line.width() <= 44) && !text.contains(['\x1b', '\u{9b}']), "{text}");
    }
    assert!(project.sh("CLICOLOR_FORCE=1 ralph-gate status").contains("\x1b[32m"));
    assert!(!project.sh("CLICOLOR_FORCE=1 NO_COLOR=1 ralph-gate status").contains('\x1b'));
    Project::new().run("status --line").success().stdout("");
}

#[test]
fn log_has_a_line_for_each_iteration_and_shows_one() {
    let project = after_a_run();
    let lines: Vec<Value> =
        project.sh("ralph-gate log --json").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let seen: Vec<_> = lines
        .iter()
        .map(|line| json!([line["iteration"], line["outcome"], line["counts"]["open"]]))
        .collect();
    assert_eq!(json!(seen), json!([[0, "continue", 2], [1, "continue", 1], [2, "blocked", 0]]));
    assert_eq!(lines[2]["commit"], project.sh("git rev-parse HEAD"));
    project.run("log 1").success().stdout(contains("1 of 3 tasks open").and(contains("<b>no f2")));
    project.run("log 7").code(2);
}

#[test]
fn the_report_is_self_contained_and_text_stays_text() {
    let project = after_a_run();
    project.run("report --output ../night.html").success();
    let page = project.read("../night.html");
    assert!(
        ["<script", "<b>no f2", "\x1b", "http:", "https:", "src="].iter().all(|text| !page.contains(text))
    );
    assert!(
        ["alert(1)", "no key", "ralph-iter-2", "class=\"fail\"", "prefers-color-scheme"]
            .iter()
            .all(|text| page.contains(text))
    );
    project.run("report").success();
    assert_eq!(project.sh("git status --porcelain"), "");
}

#[test]
fn completions_name_the_commands() {
    Project::bare().run("completions bash").success().stdout(contains("rollback"));
}

#[test]
fn a_report_is_written_over_nothing_but_a_report() {
    let project = Project::new().plan("- [ ] a").file("index.html", "<!doctype html>mine");
    project.stop().is("continue");
    for name in ["PROMPT.md", "index.html"] {
        let before = project.read(name);
        project.run(&format!("report -o {name}")).code(2).stderr(contains("is no report"));
        assert_eq!(project.read(name), before);
    }
    project.sh("ralph-gate report -o night.html; ralph-gate report -o night.html");
}
