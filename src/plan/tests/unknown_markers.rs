use super::{document, marks};
use crate::plan::Mark::{Claimed, Open};
use crate::plan::{Document, Format};

fn lines_with_one(text: &str) -> Vec<usize> {
    document(text).plan.unknown.iter().map(|task| task.line).collect()
}

#[test]
fn a_sign_or_a_state_is_a_marker_in_any_list() {
    for marker in [
        "[?]",
        "[??]",
        "[o]",
        "[R]",
        "[*]",
        "[..]",
        "[🚧]",
        "[in review]",
        "[IN-REVIEW]",
        "[ready for review]",
        "[on hold]",
        "[skipped]",
        "[TO-DO]",
        "[not done]",
        "[blocked: no key]",
        "[waiting on the design team]",
        "**[?]**",
        "【待定】",
        "[?][P]",
    ] {
        assert_eq!(lines_with_one(&format!("# Plan\n1. {marker} Add login")), [2], "{marker}");
    }
}

#[test]
fn among_boxes_any_word_is_a_marker() {
    for (name, text, lines) in [
        ("after a box", "- [x] a\n- [with Ann] b", &[2][..]),
        ("before a box, in a loose list", "- [qa] a\n  more\n  - a note\n\n- [ ] b", &[1]),
        ("a share", "- [x] a\n- [50%] b", &[2]),
        ("in a column of boxes", "| a | [x] | [Ann] |\n| b | [qa] | [Bob] |", &[2]),
        ("a state in any column", "| a | [?] |", &[1]),
        (
            "after a legend",
            "Legend:\n- [ ] Not started\n- [?] — Unclear\n- [x] Add login\n- [?] Add logout",
            &[5],
        ),
        ("after a legend without a title", "- [ ] = to do\n- [?] Add logout", &[2]),
        ("under a task", "- [ ] a\n  - [backend] b", &[]),
        ("under another heading", "- [ ] a\n## Notes\n- [backend] b", &[]),
    ] {
        assert_eq!(lines_with_one(text), lines, "{name}");
    }
}

#[test]
fn links_tags_and_legends_are_no_markers_even_among_boxes() {
    for rest in [
        "- [in review](https://example.com/1) the draft",
        "- [the design](<my page>) explains it",
        "- [review][ref] the draft",
        "- [skipped][ref] tests",
        "- [TODO][list] has more\n\n[list]: https://example.com",
        "- [Design] explains it\n\n[design]: https://example.com",
        "- [[in review]] a wiki page",
        "- [^note] a footnote",
        "- [1] a source",
        "- [@smith] a source",
        "- [2026-01-02] a note",
        "- [US1] a story",
        "- [P] tasks touch different files",
        "- **[P]**: can run in parallel",
        "- [P?] may be parallel",
        "- [Story] label maps a task to its story",
        "- [BUG] seen on Safari",
        "- [NEEDS CLARIFICATION] which provider",
        "- [NEEDS CLARIFICATION: which provider?]",
        "- [slug].tsx shows a post",
        "- [a placeholder]",
        "- [?] = needs a decision",
        "## Legend\n- [?] Needs a decision\n- [in review] Waits for Ann",
        "- Status markers:\n  - [?] Needs a decision",
        "## Key\n| Sign | Meaning |\n|-|-|\n| [?] | Needs a decision |",
        "## Options\n- [A] Postgres\n- [B] SQLite",
        "## Support\n| Linux | [Y] |",
        "```\n- [?] a sample\n```",
        "<!-- - [?] an idea -->",
    ] {
        let plan = document(format!("- [x] a\n{rest}")).plan;
        assert_eq!((marks(&plan), plan.unknown.len(), plan.warnings.len()), (vec![Claimed], 0, 0), "{rest}");
    }
}

#[test]
fn such_a_task_keeps_its_attributes_and_not_its_subtasks() {
    let text = "# Now\n- [x] a\n  - [?] b\n    - verify: `b`\n    - [ ] c\n# Later\n- [?] d";
    let plan = Document::read(text.into(), Format::Markdown, Some("Now")).unwrap().plan;
    assert_eq!((marks(&plan), plan.tasks[1].parent), (vec![Claimed, Open], Some(0)));
    assert_eq!((plan.unknown.len(), plan.unknown[0].checks.concat()), (1, "b".into()));
    assert!(plan.checks.is_empty() && plan.tasks[0].checks.is_empty());
}
