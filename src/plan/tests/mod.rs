mod properties;
mod unknown_markers;

use super::Mark::*;
use super::*;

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
    for (name, text) in [
        ("no text", "- [ ]"),
        ("no space after the bullet", "-[ ] a"),
        ("no space after the box", "- [ ]中文"),
        ("a dash", "- [-] a"),
        ("a tilde", "- [~] a"),
        ("a slash", "- [/] a"),
        ("an arrow", "- [>] a"),
        ("an empty box", "- [] a"),
        ("TODO", "- [TODO] a"),
        ("pending", "- [pending] a"),
        ("in_progress", "- [in_progress] a"),
        ("IN PROGRESS", "- [IN PROGRESS] a"),
        ("a table cell", "| T1 | [ ] a |"),
        ("a table without outer bars", "a | b\n-|-\n[ ] | c"),
        ("under a tag", "<tasks>\n- [ ] a"),
        ("indented inside a tag", "<tasks>\n    - [ ] a\n</tasks>"),
        ("a numbered item after text", "text\n2. [ ] a"),
        ("a number with a bracket", "1) [ ] a"),
        ("a dotted number", "1.2 [ ] a"),
        ("in a quote", "> - [ ] a"),
        ("several bullets", "- > * [ ] a"),
        ("tabs", "+\t[ ]\ta"),
        ("a byte order mark", "\u{feff}- [ ] a"),
        ("after a fence with lone CRs", "```\rx\r```\r- [ ] a"),
        ("between two rules", "---\n- [ ] a\n---"),
        ("no-break spaces", "-\u{a0}[\u{a0}]\u{a0}a"),
        ("full-width brackets", "\u{3000}- ［\u{3000}］ a"),
        ("lenticular brackets", "- 【 】a"),
        ("all in bold", "- **[ ] a**"),
        ("bold text after the box", "- [ ]**a**"),
        ("escaped brackets", "- \\[ \\] a"),
        ("a ticked box in the text", "- [ ] mark it [x] later"),
        ("partly struck through", "- [ ] ~~old~~ new ~~way~~"),
        ("optional in code", "- [ ] parse `(optional)`"),
        ("inside details", "<details><summary>s</summary>\n- [ ] a\n</details>"),
        ("after a comment", "<!-- c -->\n- [ ] a"),
        ("above a rule", "- [ ] a\n---"),
    ] {
        assert_eq!(marks(&document(text).plan), [Open], "{name}");
    }
}

#[test]
fn other_markers_have_their_states() {
    for (name, text, want) in [
        ("a small x", "[x] a", Claimed),
        ("a capital X", "[X] a", Claimed),
        ("a tick", "[✓] a", Claimed),
        ("done", "[done] a", Claimed),
        ("Completed", "[Completed] a", Claimed),
        ("ticked and starred", "[x]* a", Claimed),
        ("ticked with an optional note", "[x] a (optional)", Claimed),
        ("an exclamation mark", "[!] a", Blocked),
        ("blocked", "[blocked] a", Blocked),
        ("starred", "[ ]* write tests", Optional),
        ("an optional note", "[ ] a (optional)", Optional),
        ("a manual note", "[ ] (Manual) a", Optional),
        ("struck through", "[ ] ~~a~~", Optional),
        ("a note that looks like a link", "[ ](optional) a", Optional),
    ] {
        assert_eq!(marks(&document(format!("- {text}")).plan), [want], "{name}");
    }
}

#[test]
fn code_comments_links_and_dates_are_no_tasks_and_no_warnings() {
    for (name, text) in [
        ("a date", "- [2026-01-02] note"),
        ("a link", "- [x](https://example.com)"),
        ("a fence in an item", "- item\n  ~~~\n  - [ ] a\n  ~~~"),
        ("a box in code", "- `[ ]` a"),
        ("an item in code", "`- [ ] a`"),
        ("a comment of several lines", "<!--\n- [ ] a\n-->"),
        ("a comment of one line", "<!-- - [ ] a -->"),
        ("a fence under a tag", "<x>\n```\n- [ ] a\n```"),
        ("a fence in a quote", "> ```\n> - [ ] a\n> ```"),
        ("a footnote", "- [1] a source"),
        ("an empty list in a table", "| default | [] |"),
        ("an instruction", "Change [ ] to [x] when done"),
        ("inside pre", "<pre>\n- [ ] a\n</pre>"),
    ] {
        let plan = document(text).plan;
        assert_eq!(marks(&plan), [], "{name}");
        assert_eq!(plan.warnings, [], "{name}");
    }
}

#[test]
fn near_misses_are_warned_of_with_their_line() {
    for (name, text) in [
        ("no bullet", "[ ] a"),
        ("a heading", "## [ ] a"),
        ("an unknown marker", "- [?] a"),
        ("a box character", "- ☐ a"),
        ("an id before the box", "- T1 [ ] a"),
        ("indented as code", "    - [ ] a"),
        ("a command without backticks", "verify: cargo test"),
    ] {
        let plan = document(format!("# Plan\r\n\r\n{text}")).plan;
        assert_eq!(marks(&plan), [], "{name}");
        assert_eq!(plan.warnings.iter().map(|warning| warning.line).collect::<Vec<_>>(), [3], "{name}");
    }
}

#[test]
fn a_box_behind_an_unclosed_fence_or_comment_is_noted() {
    for (name, opener) in
        [("a fence", "```"), ("a closer that is too short", "````\n```"), ("a comment", "<!--")]
    {
        let plan = document(format!("- [x] a\n\n{opener}\n- [x] b\n- [ ] c\n")).plan;
        assert_eq!(plan.swallowed.iter().map(|(_, line)| line).collect::<Vec<_>>(), ["- [ ] c"], "{name}");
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
    assert!(plan.tasks[0].checks.is_empty());
    assert_eq!(plan.tasks[1].text, "t");
    assert_eq!(plan.tasks[1].checks, ["i (j)", "k"]);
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
    assert_eq!(parent.log.as_deref(), Some("x.log"));
    assert_eq!(parent.notes, ["a note"]);
    assert_eq!(parent.until, Some("22:00".parse().unwrap()));
    assert_eq!(parent.created, Some("2030-01-01 14:00".parse().unwrap()));
    assert_eq!(child.parent, Some(0));
    assert_eq!(child.blocked.as_deref(), Some("no key"));
    assert_eq!(due.until, None);
}

#[test]
fn limits_come_from_front_matter_and_from_prose_about_the_loop() {
    for (name, text, want) in [
        ("Chinese", "最多执行 20 轮", Some(20)),
        ("a second sentence", "Add sign-in. Run at most 20 iterations.", Some(20)),
        ("a bold label", "- **Max iterations:** 20", Some(20)),
        (
            "front matter wins over prose",
            "---\ntitle: a: b\nmax_iterations: 7\n---\nRun at most 20 iterations",
            Some(7),
        ),
        ("other rounds", "salt rounds = 12", None),
        ("retries", "retry at most 3 times", None),
        ("retries in Chinese", "最多重试 3 次", None),
        ("a prohibition", "Do not run more than 10 iterations.", Some(10)),
        ("iterations per something", "The solver must run at most 3 iterations per frame.", None),
        ("a setting of the product", "PBKDF2 config: max iterations: 100000", None),
        ("a description", "The solver converges in at most 5 iterations", None),
        ("inside a task", "- [ ] Run at most 20 iterations", None),
        ("inside a fence", "```\nMax iterations: 20\n```", None),
        ("zero", "Max iterations: 0", None),
    ] {
        assert_eq!(document(text).plan.iterations.map(|limit| limit.value), want, "{name}");
    }
    for (name, yaml, want) in [
        ("quoted, with a comment", "\"go test ./...\" # all", "go test ./..."),
        ("a word that YAML reads as a boolean", "true", "true"),
        ("a block", "|\n  a\n  b", "a\nb"),
    ] {
        assert_eq!(document(format!("---\r\ntest_command: {yaml}\r\n---\r\n")).plan.checks, [want], "{name}");
    }
}

#[test]
fn a_negated_test_command_stays_negated() {
    for yaml in ["! grep -r TODO src", "'! grep -r TODO src'"] {
        let plan = document(format!("---\ntest_command: {yaml}\n---\n- [ ] a\n")).plan;
        assert_eq!(plan.checks, ["! grep -r TODO src"], "{yaml}");
    }
}

#[test]
fn a_test_command_that_is_no_string_is_not_run() {
    for (name, yaml, warnings) in [
        ("nothing", "", 0),
        ("null", "NULL", 0),
        ("a shell test, which YAML reads as a list", "[ -f done ]", 1),
        ("a map", "{run: make}", 1),
        ("only a tag", "!make", 1),
        ("a tag and more", "!make test", 1),
        ("invalid YAML", "echo a: b", 1),
    ] {
        let plan = document(format!("---\ntest_command: {yaml}\n---\n- [ ] a\n")).plan;
        assert_eq!((plan.checks.len(), plan.warnings.len()), (0, warnings), "{name}");
    }
}

#[test]
fn a_section_keeps_its_own_tasks_and_the_checks_above_it() {
    let text = "# All\nverify: `a`\n## Ideas\nverify: `b`\n- [ ] x\n## 🎯 **Now**\n- [ ] y\n### Sub\n- [ ] z\n  - [x] w\n## Later\n- [ ] v";
    let read = |section| Document::read(text.into(), Format::Markdown, Some(section));
    let plan = read("now").unwrap().plan;
    let tasks: Vec<_> = plan.tasks.iter().map(|task| (task.text.as_str(), task.parent)).collect();
    assert_eq!(tasks, [("y", None), ("z", None), ("w", Some(1))]);
    assert_eq!(plan.checks, ["a"]);
    assert!(read("Soon").unwrap_err().to_string().contains("\"All\", \"Ideas\""));
}

#[test]
fn a_fence_in_a_fence_of_the_same_length_is_read_as_meant() {
    for outer in ["markdown", "", "python"] {
        let text = format!(
            "- [x] a\n```{outer}\n- [ ] a sample\n```bash\nls\n```\n- [ ] a sample\n```\n- [ ] b\n```sh\nls\n```\n- [!] c"
        );
        let plan = document(text).plan;
        assert_eq!(marks(&plan), [Claimed, Open, Blocked], "{outer}");
        assert_eq!(plan.warnings.iter().map(|warning| warning.line).collect::<Vec<_>>(), [4]);
    }
    let never_ended = document("```sh\nls\n```sh\nls\n```\n- [ ] a\n```\nls\n```\n- [ ] b").plan;
    assert_eq!(marks(&never_ended), [Open, Open]);
    assert_eq!(marks(&document("```sh\nls\n\n- [ ] a\n\n```sh\nls\n```\n- [x] b").plan), [Open, Claimed]);
    assert_eq!(marks(&document("```markdown\n- [ ] a\n```sh\n- [ ] b\n```\n```\n").plan), [Open]);
    assert_eq!(document("````md\n```sh\n```\n````\n- [ ] a").plan.warnings, []);
}

#[test]
fn a_legend_is_no_task() {
    for legend in [
        "- [ ] = to do\n- [x] = done\n- [!] = blocked, see the note",
        "- [ ] — Not started",
        "**Legend:**\n- [ ] Not started\n- [x] Completed task",
        "| [ ] | Pending |",
    ] {
        assert_eq!(marks(&document(format!("{legend}\n- [ ] Open the file")).plan), [Open], "{legend}");
    }
    assert_eq!(marks(&document("## Step 1\n- [ ] Done\n- [ ] = works on strings").plan), [Open, Open]);
}

#[test]
fn an_optional_note_in_mid_sentence_is_about_something_else() {
    for (text, want) in [
        ("Add a (manual) override", Open),
        ("Take an (optional) `timeout`", Open),
        ("Add fields: name (required), bio (optional)", Open),
        ("T3 (optional) Add icons", Optional),
        ("**Icons (optional)**: one for each page", Optional),
        ("Add icons (optional). See the design", Optional),
    ] {
        assert_eq!(marks(&document(format!("- [ ] {text}")).plan), [want], "{text}");
    }
}

#[test]
fn a_stamp_stays_out_of_code_and_comments() {
    for (before, after) in [
        ("run `cargo\n  test`", "run ✅ verified `cargo\n  test`"),
        ("a <!-- why\n  not -->", "a ✅ verified <!-- why\n  not -->"),
        ("print `ok (verified)`", "print `ok (verified)` ✅ verified"),
        ("a <!-- ` -->", "a <!-- ` --> ✅ verified"),
    ] {
        let stamped = document(format!("- [x] {before}")).edited(&[Edit::Stamp(0)]).unwrap().unwrap();
        assert_eq!(stamped, format!("- [x] {after}").as_bytes());
        let reopened = document(stamped).edited(&[Edit::Untick(0)]).unwrap().unwrap();
        assert_eq!(reopened, format!("- [ ] {before}").as_bytes());
    }
}

#[test]
fn a_plan_over_the_limits_is_refused() {
    for (text, format) in [
        ("- [ ] a\n".repeat(100_001), Format::Markdown),
        ("{\"passes\":true}".repeat(100_001), Format::JsonLines),
        ("*a".repeat(2_500_001), Format::Markdown),
    ] {
        let error = Document::read(text.into(), format, None).unwrap_err();
        assert!(error.to_string().contains("100,000 tasks"));
    }
}

#[test]
fn json_stories_with_passes_win_over_other_data() {
    let text = "{\"bills\": [{\"status\": \"due\"}],\n\"stories\": [{\"id\": 1, \"title\": \"a\", \"passes\":  true, \"n\": 1.50},\n\
                {\"passes\": false}, {\"passes\": false, \"blocked\": \"no key\"}]}";
    let document = json(text);
    assert_eq!(marks(&document.plan), [Claimed, Open, Blocked]);
    assert_eq!(document.plan.tasks[0].text, "1 a");
    assert_eq!(document.plan.tasks[1].line, 3);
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
    assert_eq!(marks(&plan), [Claimed]);
    assert_eq!(plan.warnings.len(), 1);
    assert_eq!(plan.warnings[0].line, 2);
}

#[test]
fn a_table_row_has_attributes_in_any_cell() {
    let plan = document("| a (verify: `x`) | [ ] |\n| b | [ ] | verify: `y` |").plan;
    let tasks: Vec<_> = plan.tasks.iter().map(|task| (task.text.as_str(), task.checks.concat())).collect();
    assert_eq!(tasks, [("a", "x".into()), ("b", "y".into())]);
}

#[test]
fn legacy_encodings_keep_their_bytes_and_get_a_plain_stamp() {
    for (name, encoding, words) in [
        ("GBK", encoding_rs::GBK, "实现用户登录接口"),
        ("Shift-JIS", encoding_rs::SHIFT_JIS, "ログイン画面を表示する"),
        ("Windows-1252", encoding_rs::WINDOWS_1252, "Créer la clé"),
    ] {
        let encode = |text: String| encoding.encode(&text).0.into_owned();
        let document = document(encode(format!("- [x] {words}\r\n- [x] {words}")));
        assert!(document.plan.warnings[0].message.contains("not UTF-8"), "{name}");
        let edited = document.edited(&[Edit::Stamp(0), Edit::Untick(1)]).unwrap();
        assert_eq!(edited, Some(encode(format!("- [x] {words} (verified)\r\n- [ ] {words}"))), "{name}");
    }
}

#[test]
fn deferral_is_told_from_a_report() {
    for (name, text) in [
        ("in brackets", "a (deferred)"),
        ("in capitals", "a - SKIPPED: too hard"),
        ("a lone word", "a (skip)"),
        ("a curly apostrophe", "a, won’t fix"),
        ("an abbreviation", "a (N/A)"),
        ("Chinese", "登录（暂不实现）"),
    ] {
        assert_eq!(sounds_deferred(text), 1, "{name}");
    }
    for (name, text) in [
        ("a count of tests", "a (12 passed, 0 skipped)"),
        ("a description", "a: blank lines are skipped"),
        ("a lone word among others", "use a skip list"),
        ("in code", "a `skipped`"),
    ] {
        assert_eq!(sounds_deferred(text), 0, "{name}");
    }
}

#[test]
fn the_starter_is_unfilled_until_it_has_a_task() {
    assert!(document(STARTER).plan.is_unfilled());
    assert!(!document(format!("{STARTER}\n- [ ] a")).plan.is_unfilled());
}

#[test]
fn because_is_read_in_every_format() {
    for (name, format, text) in [
        ("a sub-bullet", Format::Markdown, "- [x] a\n  - because: see a.py, line 3"),
        ("on the lines below", Format::Markdown, "- [x] a\n  - **Because:**\n    - see a.py, line 3"),
        ("in brackets", Format::Markdown, "- [x] a (because: see a.py, line 3)"),
        ("a table cell", Format::Markdown, "| [x] a | because: see a.py, line 3 |"),
        ("JSON", Format::Json, r#"[{"title": "a", "passes": true, "because": "see a.py, line 3"}]"#),
        (
            "JSON Lines",
            Format::JsonLines,
            r#"{"title": "a", "status": "closed", "because": "see a.py, line 3"}"#,
        ),
        ("YAML", Format::Yaml, "- title: a\n  completed: true\n  because: see a.py, line 3"),
    ] {
        let plan = Document::read(text.into(), format, None).unwrap().plan;
        assert_eq!(plan.tasks[0].text, "a", "{name}");
        assert_eq!(plan.tasks[0].because, ["see a.py, line 3"], "{name}");
    }
}
