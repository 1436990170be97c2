use super::*;
use crate::plan::Mark;
use crate::plan::document::Document;
use crate::plan::format::Format;

fn read(text: &str, format: Format) -> (Plan, Vec<Readiness>) {
    let plan = (*Document::read(text.into(), format, None).unwrap().plan).clone();
    let progress = plan.tasks.iter().map(|task| match task.mark {
        Mark::Open => TaskProgress::Open,
        Mark::Blocked => TaskProgress::Blocked,
        Mark::Claimed | Mark::Optional => TaskProgress::Settled,
    });
    let turns = turns(&plan, &progress.collect::<Vec<_>>());
    (plan, turns)
}

/// A letter for each task: ready, later, set aside, waits, blocked with another, or `-` if it is not open.
fn letters(turns: &[Readiness]) -> String {
    let letter = |turn: &Readiness| match turn {
        Readiness::Ready(_) => 'R',
        Readiness::Later(_) | Readiness::Timed => 'l',
        Readiness::SetAside | Readiness::GivenUp => 's',
        Readiness::Waits => 'w',
        Readiness::BlockedBy(_) => 'b',
        Readiness::NotOpen => '-',
    };
    turns.iter().map(letter).collect()
}

#[test]
fn markdown_says_which_tasks_are_ready() {
    for (name, text, want) in [
        ("nothing declared", "- [x] a\n- [ ] b\n- [ ] c", "-Rl"),
        ("an id and a title", "- [ ] Api\n  - after: T2, Schema\n- [ ] T2 Auth\n- [ ] Schema", "wRR"),
        ("a list", "- [ ] a\n  - depends on:\n    - T2\n- [ ] T2 b", "wR"),
        ("met", "- [ ] Api (after: T2)\n- [x] **T2** Auth", "R-"),
        ("on an optional task", "- [ ] Api (after: T2)\n- [ ]* T2 Auth", "R-"),
        ("spec-kit", "- [ ] T012 [P] [US1] a\n- [ ] T013 [P] b\n- [ ] T014 c (depends on T012, T013)", "RRw"),
        ("a range", "- [x] T1 a\n- [ ] T2 b\n- [x] T3 c\n- [ ] T4 d (depends on T1-T3)", "-R-w"),
        ("list numbers", "1. [ ] a\n   - **Depends on:** Task 2 and #3\n2. [x] b\n3. [ ] c", "w-R"),
        ("a title with a comma", "- [ ] a (after: Read, then write)\n- [ ] Read, then write", "wR"),
        ("part of one title", "- [ ] a (after: schema)\n- [ ] Create the schema for users", "wR"),
        ("a table's ids", "| T1 | [ ] a | after: T2 |\n| T2 | [ ] b |", "wR"),
        ("none declares too", "- [ ] a (after: none)\n- [ ] b", "RR"),
        ("a remark", "- [ ] a (depends on the browser)\n- [ ] b", "Rl"),
        ("headings go in order", "# A\n- [ ] T1 a\n- [ ] b (after: T1)\n# B\n- [ ] c", "Rwl"),
        ("unless all waits", "# A\n- [ ] a (after: T2)\n# B\n- [ ] T2 b", "wR"),
        ("neighbours", "- [ ] [P] a\n  - [ ] part\n- [ ] [P] b\n- [ ] c\n- [ ] [P] d", "RlRll"),
        ("neighbours wait their turn", "- [ ] a\n- [ ] [P] b\n- [ ] [P] c", "Rll"),
        ("neighbours across headings", "# A\n- [ ] [P] a\n# A\n- [ ] [P] b", "Rl"),
        (
            "blocked, at any distance",
            "- [ ] c (after: T2)\n- [ ] T2 b (after: T1)\n  - [ ] part\n- [!] T1 a",
            "bbb-",
        ),
        ("a done task breaks the chain", "- [ ] c (after: T2)\n- [x] T2 b (after: T1)\n- [!] T1 a", "R--"),
        ("its own part", "- [ ] a (after: T2)\n  - [ ] T2 b", "RR"),
        ("priority", "- [ ] a (priority: low)\n- [ ] b\n- [ ] c (priority: high)", "llR"),
    ] {
        let (plan, turns) = read(text, Format::Markdown);
        assert_eq!(letters(&turns), want, "{name}");
        assert_eq!(plan.warnings, [], "{name}");
    }
}

#[test]
fn with_a_fault_the_files_order_holds() {
    for (text, want, warning) in [
        ("- [ ] a (after: T9)\n- [ ] b (priority: 1)", "Rl", "\"T9\""),
        ("- [ ] T1 a (after: T2)\n- [ ] T2 b (after: T1)\n- [ ] c", "Rwl", "cycle"),
        ("- [ ] T1 a (after: T1)\n- [ ] b", "Rl", "cycle"),
        ("- [ ] a (after: page)\n- [ ] Login page\n- [ ] Logout page", "Rll", "\"page\""),
    ] {
        let (plan, turns) = read(text, Format::Markdown);
        assert_eq!(letters(&turns), want, "{text}");
        assert_eq!(plan.warnings.len(), 1, "{text}");
        assert!(plan.warnings[0].message.contains(warning), "{text}");
    }
}

#[test]
fn each_tools_dependencies_are_read() {
    let task_master = "master:\n tasks:
  - {id: 1, status: done, dependencies: []}
  - {id: 2, status: pending, dependencies: [1], subtasks: [
      {id: 1, status: pending}, {id: 2, status: pending, dependencies: [1]}]}
  - {id: 3, status: pending, dependencies: ['2.2']}
  - {id: 4, status: pending, dependencies: [1]}";
    let beads = r#"{"id":"b-1","status":"open","dependencies":[{"depends_on_id":"b-2","type":"parent-child"}]}
{"id":"b-2","status":"open","dependencies":[{"depends_on_id":"b-1","type":"blocks"}]}
{"id":"b-3","status":"tombstone"}
{"id":"b-4","status":"open","dependencies":[{"depends_on_id":"b-3","type":"blocks"}]}"#;
    let stories = r#"[{"passes":false,"priority":10},{"passes":false,"priority":2},{"passes":false}]"#;
    let ralphy =
        "- {completed: false, parallel_group: 1}\n- {title: b, parallel_group: 1}\n- {parallel_group: 2}";
    for (text, format, want) in [
        (task_master, Format::Yaml, "-RRwwR"),
        (beads, Format::JsonLines, "RwR"),
        (stories, Format::Json, "lRl"),
        (ralphy, Format::Yaml, "RRl"),
    ] {
        let (plan, turns) = read(text, format);
        assert_eq!(letters(&turns), want, "{text}");
        assert_eq!(plan.warnings, [], "{text}");
    }
}

#[test]
fn a_long_chain_is_blocked_to_its_end() {
    let chain: String = (1..5000).map(|n| format!("- [ ] T{n} a (after: T{})\n", n + 1)).collect();
    let (_, turns) = read(&(chain + "- [!] T5000 a"), Format::Markdown);
    assert_eq!(turns[0], Readiness::BlockedBy(4999));
}

#[test]
fn a_task_that_is_set_aside_comes_when_no_other_can() {
    use TaskProgress::{GivenUp, Open, SetAside, Settled, Timed};
    for (name, text, progress, want) in [
        ("the next takes its place", "- [ ] a\n- [ ] b", &[SetAside, Open][..], "sR"),
        ("under another heading too", "# A\n- [ ] a\n# B\n- [ ] b", &[SetAside, Open], "sR"),
        ("its parts go with it", "- [ ] a\n  - [ ] part\n- [ ] b", &[SetAside, Open, Open], "ssR"),
        ("its whole waits", "- [ ] a\n  - [ ] part\n  - [ ] other", &[Open, SetAside, Open], "wsR"),
        ("the rest is done", "- [ ] a\n- [x] b", &[SetAside, Settled], "R-"),
        ("the rest waits for it", "- [ ] T1 a\n- [ ] b (after: T1)", &[SetAside, Open], "Rw"),
        ("the rest waits for the clock", "- [ ] a\n- [ ] b", &[SetAside, Timed], "Rl"),
        ("given up", "- [ ] T1 a\n- [ ] b (after: T1)\n- [ ] c", &[GivenUp, Open, SetAside], "swR"),
    ] {
        assert_eq!(letters(&turns(&read(text, Format::Markdown).0, progress)), want, "{name}");
    }
}
