use proptest::prelude::*;
use proptest::sample::select;

use crate::plan::Mark::{self, *};
use crate::plan::document::{Document, Edit};
use crate::plan::format::Format;
use crate::text::seeded;

fn read(text: &str, format: Format) -> Document {
    Document::read(text.into(), format, None).unwrap()
}

fn marks(document: &Document) -> Vec<Mark> {
    document.plan.tasks.iter().map(|task| task.mark).collect()
}

#[test]
fn each_tools_list_is_read() {
    let cursor = "---\nname: a: b\nstatus: draft\ntodos:\n  - id: a\n    content: Add it\n    status: completed\n\
                  \n  - id: b\n    status: in_progress\nreviewers:\n  - status: approved\n---\n# Plan\n";
    let cancelled =
        r#"{"tasks": [{"status": "cancelled", "subtasks": [{"status": "pending"}, {"status": "done"}]}]}"#;
    let table: [(&str, Format, &[Mark]); 11] = [
        (
            "<!-- id -->\n---\ntodos:\n- {content: a, status: done}\n- {content: b}\n---",
            Format::Markdown,
            &[Claimed, Open],
        ),
        (r#"[{"passes": true}, {"status": "pending"}]"#, Format::Json, &[Claimed, Open]),
        (r#"{"gates": [{"passes": true}], "stories": [{"status": "open"}]}"#, Format::Json, &[Claimed, Open]),
        (cursor, Format::Markdown, &[Claimed, Open]),
        ("tasks:\n- title: a\n  completed: true\n- title: b\n", Format::Yaml, &[Claimed, Open]),
        ("base: &b {status: open}\ntasks:\n- status: done\n- <<: *b", Format::Yaml, &[Claimed, Open]),
        (
            "{\"status\":\"closed\"}\n\n{\"status\":\"tombstone\"}\r\n{\"status\":\"open\"}",
            Format::JsonLines,
            &[Claimed, Open],
        ),
        (cancelled, Format::Json, &[Optional, Optional, Claimed]),
        (r#"{"status": "done", "todo": [{"name": "a"}]}"#, Format::Json, &[]),
        (r#"{"stats": {"completed": 3}}"#, Format::Json, &[]),
        ("notes: |\n  - [ ] a box in a block of text", Format::Yaml, &[Open]),
    ];
    for (text, format, want) in table {
        assert_eq!(marks(&read(text, format)), want, "{text}");
    }
    assert_eq!(read(cursor, Format::Markdown).plan.tasks[1].line, 9);
}

#[test]
fn a_list_that_does_not_parse_is_an_error_with_its_line() {
    for (text, format) in [
        ("---\ntodos:\n  - content: a: b\n    status: pending\n---\n- [x] a", Format::Markdown),
        ("\ntasks:\n  - title: a: b\n    completed: false", Format::Yaml),
        ("{\"status\":\"closed\"}\n\n{\"status\" \"open\"}", Format::JsonLines),
    ] {
        let error = Document::read(text.into(), format, None).unwrap_err().to_string();
        assert!(error.contains("line 3"), "{error}");
    }
}

#[test]
fn a_section_picks_a_tag() {
    let text = r#"{"other": {"tasks": [{"status": "pending"}]}, "master": {"tasks": [{"status": "done"}]}}"#;
    let tagged = |tag| Document::read(text.into(), Format::Json, tag);
    assert_eq!(marks(&tagged(None).unwrap()), [Claimed]);
    assert_eq!(marks(&tagged(Some("other")).unwrap()), [Open]);
    assert!(tagged(Some("none")).unwrap_err().to_string().contains(r#"one of "other", "master""#));
    assert_eq!(marks(&read(&text.replace("master", "phase"), Format::Json)), [Open, Claimed]);
}

#[test]
fn a_value_that_cannot_be_changed_alone_is_left() {
    for (text, format) in [
        ("- status: &d done\n- status: *d", Format::Yaml),
        ("- status: !!str done", Format::Yaml),
        ("- status: >\n    done\n", Format::Yaml),
        (r#"{"status":"closed","closed_at":"2030-01-01"}"#, Format::JsonLines),
    ] {
        let document = read(text, format);
        for (index, task) in document.plan.tasks.iter().enumerate() {
            assert_eq!(task.mark, Claimed, "{text}");
            assert_eq!(document.edited(&[Edit::Untick(index)]).unwrap(), None, "{text}");
            assert!(document.cannot_reopen(&[Edit::Untick(index)]).is_some(), "{text}");
        }
        assert!(!document.plan.tasks.is_empty());
    }
}

/// A list of tasks in one way of writing it. Each entry is a title, a key and a value.
fn written(style: usize, entries: &[(&str, &str, &str)]) -> (String, Format) {
    let each = |write: fn(&(&str, &str, &str)) -> String| entries.iter().map(write).collect::<Vec<_>>();
    let json = each(|(title, key, value)| format!("{{\"title\": \"{title}\", \"{key}\":  {value}}}"));
    let block =
        each(|(title, key, value)| format!("  - title: \"{title}\"\n    {key}: {value} # é\n")).concat();
    match style {
        0 => (format!("{{\"tasks\": [\n{}\n]}}", json.join(",\n")), Format::Json),
        1 => (json.join("\n"), Format::JsonLines),
        2 => (format!("tasks: [{}]", json.join(", ")), Format::Yaml),
        3 => (format!("# 登\ntasks:\n{block}"), Format::Yaml),
        4 => (
            format!("tasks:\n{}", block.replace("\"done\"", "done").replace("\"pending\"", "pending")),
            Format::Yaml,
        ),
        _ => (format!("---\nname: 登\ntodos:\n{block}---\n# Plan\n"), Format::Markdown),
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn write_back_changes_only_the_value(
        style in 0..6_usize,
        (key, done, open) in select(vec![("passes", "true", "false"), ("completed", "true", "false"), ("status", "\"done\"", "\"pending\"")]),
        tasks in proptest::collection::vec(("a[a-z 登😀:#]{0,9}", any::<bool>()), 1..6),
        line_end in "\n|\r\n",
        mark in "\u{feff}?",
    ) {
        let before: Vec<_> = tasks.iter().map(|(title, _)| (title.as_str(), key, done)).collect();
        let mut after = before.clone();
        let mut edits = Vec::new();
        for (index, (_, is_reopened)) in tasks.iter().enumerate() {
            if *is_reopened {
                after[index].2 = open;
                edits.push(Edit::Untick(index));
            } else {
                edits.push(Edit::Stamp(index));
            }
        }
        let saved = |entries| mark.clone() + &written(style, entries).0.replace('\n', &line_end);
        let document = read(&saved(&before), written(style, &before).1);
        prop_assert_eq!(marks(&document), vec![Claimed; tasks.len()]);
        let edited = document.edited(&edits).unwrap().unwrap_or(document.raw().to_vec());
        prop_assert_eq!(String::from_utf8(edited).unwrap(), saved(&after));
    }
}
