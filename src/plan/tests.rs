use proptest::prelude::*;

use super::{Mark::*, *};
use crate::text::seeded;

fn document(raw: impl AsRef<[u8]>) -> Document {
    Document::read(raw.as_ref().to_vec(), Format::Markdown, None).unwrap()
}

fn marks(plan: &Plan) -> Vec<Mark> {
    plan.tasks.iter().map(|task| task.mark).collect()
}

fn json(text: &str) -> Document {
    Document::read(text.into(), Format::Json, None).unwrap()
}

#[test]
fn what_a_person_reads_as_an_open_task_is_one() {
    for text in [
        "- [ ]",
        "-[ ] a",
        "- [ ]中文",
        "- [-] a",
        "- [~] a",
        "- [/] a",
        "- [>] a",
        "- [] a",
        "- [TODO] a",
        "- [pending] a",
        "- [in_progress] a",
        "- [IN PROGRESS] a",
        "| T1 | [ ] a |",
        "a | b\n-|-\n[ ] | c",
        "<tasks>\n- [ ] a",
        "<tasks>\n    - [ ] a\n</tasks>",
        "text\n2. [ ] a",
        "1) [ ] a",
        "1.2 [ ] a",
        "> - [ ] a",
        "- > * [ ] a",
        "+\t[ ]\ta",
        "\u{feff}- [ ] a",
        "```\rx\r```\r- [ ] a",
        "---\n- [ ] a\n---",
        "-\u{a0}[\u{a0}]\u{a0}a",
        "\u{3000}- ［\u{3000}］ a",
        "- 【 】a",
        "- **[ ] a**",
        "- [ ]**a**",
        "- \\[ \\] a",
        "- [ ] mark it [x] later",
        "- [ ] ~~old~~ new ~~way~~",
        "- [ ] parse `(optional)`",
        "<details><summary>s</summary>\n- [ ] a\n</details>",
        "<!-- c -->\n- [ ] a",
        "- [ ] a\n---",
    ] {
        assert_eq!(marks(&document(text).plan), [Open], "{text:?}");
    }
}

#[test]
fn other_markers_have_their_states() {
    for (mark, texts) in [
        (
            Claimed,
            &["[x] a", "[X] a", "[✓] a", "[done] a", "[Completed] a", "[x]* a", "[x] a (optional)"][..],
        ),
        (Blocked, &["[!] a", "[blocked] a"]),
        (
            Optional,
            &["[ ]* write tests", "[ ] a (optional)", "[ ] (Manual) a", "[ ] ~~a~~", "[ ](optional) a"],
        ),
    ] {
        for text in texts {
            assert_eq!(marks(&document(format!("- {text}")).plan), [mark], "{text}");
        }
    }
}

#[test]
fn code_comments_links_and_dates_are_no_tasks_and_no_warnings() {
    for text in [
        "- [2026-01-02] note",
        "- [x](https://example.com)",
        "- item\n  ~~~\n  - [ ] a\n  ~~~",
        "- `[ ]` a",
        "`- [ ] a`",
        "<!--\n- [ ] a\n-->",
        "<!-- - [ ] a -->",
        "<x>\n```\n- [ ] a\n```",
        "> ```\n> - [ ] a\n> ```",
        "- [1] a source",
        "| default | [] |",
        "Change [ ] to [x] when done",
        "<pre>\n- [ ] a\n</pre>",
    ] {
        let plan = document(text).plan;
        assert_eq!((marks(&plan), plan.warnings), (vec![], vec![]), "{text:?}");
    }
}

#[test]
fn near_misses_are_warned_of_with_their_line() {
    for text in ["[ ] a", "## [ ] a", "- [?] a", "- ☐ a", "- T1 [ ] a", "    - [ ] a", "verify: cargo test"]
    {
        let plan = document(format!("# Plan\r\n\r\n{text}")).plan;
        assert_eq!(marks(&plan), [], "{text}");
        assert_eq!(plan.warnings.iter().map(|warning| warning.line).collect::<Vec<_>>(), [3], "{text}");
    }
}

#[test]
fn a_box_behind_an_unclosed_fence_or_comment_is_noted() {
    for opener in ["```", "````\n```", "<!--"] {
        let plan = document(format!("- [x] a\n\n{opener}\n- [x] b\n- [ ] c\n")).plan;
        assert_eq!(plan.swallowed.iter().map(|(_, line)| line).collect::<Vec<_>>(), ["- [ ] c"], "{opener}");
    }
}

#[test]
fn only_a_whole_code_span_after_verify_is_a_command() {
    let plan = document(
        "verify: `a`\n- **Verify:** ``b `c` d``\n\n验证：`e`\n\nverify: `f` and `g`\nverify: run `h`\n\n\
         ## Verification\n```sh\nmake\n```\n- [ ] Start it with `npm run dev`\n- [ ] t (verify: `i (j)`)\n  - **VERIFY**: `k`\nverify: `l`",
    )
    .plan;
    assert_eq!(plan.checks, ["a", "b `c` d", "e", "l"]);
    assert_eq!(plan.tasks[0].checks, [""; 0]);
    assert_eq!(
        (plan.tasks[1].text.as_str(), &plan.tasks[1].checks[..]),
        ("t", &["i (j)".to_owned(), "k".into()][..])
    );
}

#[test]
fn attributes_belong_to_the_nearest_task_above_them() {
    let plan = document(
        "- [ ] __init__.py\n  wraps （创建：2030-01-01 14:00，截止：22:00）\n\t- [!] child\n\t\t- blocked: no key\n  \
         - 完成条件：a, b\n  - Done when:\n    - c\n  - 日志文件: `x.log`\n  - a note\n- [ ] due (截止: 2030-01-05)",
    )
    .plan;
    let [parent, child, due] = &plan.tasks[..] else { panic!("{plan:?}") };
    assert_eq!(parent.text, "__init__.py wraps");
    assert_eq!(parent.done_when, ["a, b", "c"]);
    assert_eq!((parent.log.as_deref(), &parent.notes[..]), (Some("x.log"), &["a note".to_owned()][..]));
    assert_eq!((parent.until, parent.created), ("22:00".parse().ok(), "2030-01-01 14:00".parse().ok()));
    assert_eq!((child.parent, child.blocked.as_deref(), due.until), (Some(0), Some("no key"), None));
}

#[test]
fn limits_come_from_front_matter_and_from_prose_about_the_loop() {
    for (text, want) in [
        ("最多执行 20 轮", Some(20)),
        ("Add sign-in. Run at most 20 iterations.", Some(20)),
        ("- **Max iterations:** 20", Some(20)),
        ("---\ntitle: a: b\nmax_iterations: 7\n---\nRun at most 20 iterations", Some(7)),
        ("salt rounds = 12", None),
        ("retry at most 3 times", None),
        ("最多重试 3 次", None),
        ("Do not run more than 10 iterations.", Some(10)),
        ("The solver must run at most 3 iterations per frame.", None),
        ("PBKDF2 config: max iterations: 100000", None),
        ("The solver converges in at most 5 iterations", None),
        ("- [ ] Run at most 20 iterations", None),
        ("```\nMax iterations: 20\n```", None),
        ("Max iterations: 0", None),
    ] {
        assert_eq!(document(text).plan.iterations.map(|limit| limit.value), want, "{text}");
    }
    for (yaml, want) in
        [("\"go test ./...\" # all", "go test ./..."), ("true", "true"), ("|\n  a\n  b", "a\nb")]
    {
        assert_eq!(document(format!("---\r\ntest_command: {yaml}\r\n---\r\n")).plan.checks, [want]);
    }
}

#[test]
fn a_section_keeps_its_own_tasks_and_the_checks_above_it() {
    let text = "# All\nverify: `a`\n## Ideas\nverify: `b`\n- [ ] x\n## 🎯 **Now**\n- [ ] y\n### Sub\n- [ ] z\n  - [x] w\n## Later\n- [ ] v";
    let read = |section| Document::read(text.into(), Format::Markdown, Some(section));
    let plan = read("now").unwrap().plan;
    let tasks: Vec<_> = plan.tasks.iter().map(|task| (task.text.as_str(), task.parent)).collect();
    assert_eq!((tasks, plan.checks), (vec![("y", None), ("z", None), ("w", Some(1))], vec!["a".to_owned()]));
    assert!(read("Soon").unwrap_err().to_string().contains("\"All\", \"Ideas\""));
}

#[test]
fn json_stories_with_passes_win_over_other_data() {
    let text = "{\"bills\": [{\"status\": \"due\"}],\n\"stories\": [{\"id\": 1, \"title\": \"a\", \"passes\":  true, \"n\": 1.50},\n\
                {\"passes\": false}, {\"passes\": false, \"blocked\": \"no key\"}]}";
    let document = json(text);
    assert_eq!(marks(&document.plan), [Claimed, Open, Blocked]);
    assert_eq!((document.plan.tasks[0].text.as_str(), document.plan.tasks[1].line), ("1 a", 3));
    assert_eq!(
        document.edited(&[Edit::Untick(0)]).unwrap().unwrap(),
        text.replace("true", "false").as_bytes()
    );
    assert_eq!(document.edited(&[Edit::Stamp(0)]).unwrap(), None);

    let by_status = json(r#"{"status": "active", "tasks": [{"status": "Done"}, {"status": "review"}]}"#);
    assert_eq!(marks(&by_status.plan), [Claimed, Open]);
}

#[test]
fn a_json_entry_without_its_neighbours_key_is_warned_of() {
    let plan = json("[{\"passes\": true, \"steps\": [{}]},\n{\"title\": \"b\"}]").plan;
    assert_eq!((marks(&plan), plan.warnings.len(), plan.warnings[0].line), (vec![Claimed], 1, 2));
}

#[test]
fn a_table_row_has_attributes_in_any_cell() {
    let plan = document("| a (verify: `x`) | [ ] |\n| b | [ ] | verify: `y` |").plan;
    let tasks: Vec<_> = plan.tasks.iter().map(|task| (task.text.as_str(), task.checks.concat())).collect();
    assert_eq!(tasks, [("a", "x".into()), ("b", "y".into())]);
}

#[test]
fn legacy_encodings_keep_their_bytes_and_get_a_plain_stamp() {
    for (encoding, words) in [
        (encoding_rs::GBK, "实现用户登录接口"),
        (encoding_rs::SHIFT_JIS, "ログイン画面を表示する"),
        (encoding_rs::WINDOWS_1252, "Créer la clé"),
    ] {
        let encode = |text: String| encoding.encode(&text).0.into_owned();
        let document = document(encode(format!("- [x] {words}\r\n- [x] {words}")));
        assert!(document.plan.warnings[0].message.contains("not UTF-8"));
        let edited = document.edited(&[Edit::Stamp(0), Edit::Untick(1)]).unwrap();
        assert_eq!(edited, Some(encode(format!("- [x] {words} (verified)\r\n- [ ] {words}"))));
    }
}

#[test]
fn deferral_is_told_from_a_report() {
    for text in
        ["a (deferred)", "a - SKIPPED: too hard", "a (skip)", "a, won’t fix", "a (N/A)", "登录（暂不实现）"]
    {
        assert_eq!(sounds_deferred(text), 1, "{text}");
    }
    for text in ["a (12 passed, 0 skipped)", "a: blank lines are skipped", "use a skip list", "a `skipped`"] {
        assert_eq!(sounds_deferred(text), 0, "{text}");
    }
}

#[test]
fn the_starter_is_unfilled_until_it_has_a_task() {
    assert!(document(STARTER).plan.is_unfilled());
    assert!(!document(format!("{STARTER}\n- [ ] a")).plan.is_unfilled());
}

fn scraps() -> impl Strategy<Value = Vec<u8>> {
    let pieces = [
        "- ",
        "1. ",
        "[",
        "]",
        "[ ]",
        "[x]",
        "［",
        "】",
        "\n",
        "\r",
        "\t",
        "  ",
        "`",
        "```",
        "<!--",
        "-->",
        "<a>",
        "|",
        "---",
        "# ",
        "> ",
        "(",
        "）",
        "verify:",
        "until：",
        "22:00",
        "**",
        "~~",
        "\\",
        "✅ verified",
        "中",
        "\u{a0}",
        "{",
        "}",
        "\"passes\":",
        "true",
        ",",
        "test_command:",
        "*",
        "_",
    ];
    let piece = prop_oneof![
        30 => proptest::sample::select(pieces.to_vec()).prop_map(|piece| piece.as_bytes().to_vec()),
        1 => any::<u8>().prop_map(|byte| vec![byte]),
    ];
    proptest::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_input_is_read_and_unticking_leaves_no_claim(raw in scraps(), is_json: bool) {
        let format = if is_json { Format::Json } else { Format::Markdown };
        let Ok(before) = Document::read(raw, format, None) else { return Ok(()) };
        let claimed = (0..before.plan.tasks.len()).filter(|&at| before.plan.tasks[at].mark == Claimed);
        if let Ok(Some(edited)) = before.edited(&claimed.map(Edit::Untick).collect::<Vec<_>>()) {
            let after = Document::read(edited, format, None).unwrap();
            prop_assert!(!marks(&after.plan).contains(&Claimed));
        }
    }

    #[test]
    fn write_back_changes_only_markers_and_stamps(
        lines in proptest::collection::vec(("(- |-|> \\* |12\\. |\\| T \\| )", "[a-z登😀é][a-z 登😀*]{0,9}[a-z]", "[ \t]{0,2}", 0..3), 1..8),
        end in "\n|\r\n|\r",
        encoding in 0..4,
    ) {
        let write = |edited: bool| {
            let lines: Vec<_> = lines.iter().map(|(lead, text, space, edit)| match (edited, edit) {
                (true, 0) => format!("{lead}[x] {text} ✅ verified{space}"),
                (true, 1) => format!("{lead}[ ] {text}{space}"),
                (false, 1) => format!("{lead}[done] {text} ✅ verified{space}"),
                _ => format!("{lead}[x] {text}{space}"),
            }).collect();
            let text = format!("{}{}", if encoding > 0 { "\u{feff}" } else { "" }, lines.join(&end));
            match encoding {
                2 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                3 => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                _ => text.into_bytes(),
            }
        };
        let edits = lines.iter().enumerate().filter_map(|(at, line)| [Edit::Stamp(at), Edit::Untick(at)].get(line.3 as usize).copied());
        let edited = document(write(false)).edited(&edits.collect::<Vec<_>>()).unwrap();
        prop_assert_eq!(edited.unwrap_or_else(|| write(false)), write(true));
    }
}
