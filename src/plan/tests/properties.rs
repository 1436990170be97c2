use proptest::prelude::*;
use proptest::sample::select;

use super::{document, marks};
use crate::plan::Mark::Claimed;
use crate::plan::document::{Document, Edit};
use crate::plan::format::Format;
use crate::text::seeded;

/// Pieces of plan syntax and stray bytes, in any order.
fn jumbled_syntax() -> impl Strategy<Value = Vec<u8>> {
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
        "\n- status: done",
        "\n  completed: ",
        "todos:",
        "&a ",
        "(after: ",
        "```md",
        "*",
        "_",
    ];
    let piece = prop_oneof![
        30 => select(pieces.to_vec()).prop_map(|piece| piece.as_bytes().to_vec()),
        1 => any::<u8>().prop_map(|byte| vec![byte]),
    ];
    proptest::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

/// A ticked task, and what write-back is to do with it.
#[derive(Debug)]
struct TickedLine {
    bullet: String,
    text: String,
    trailing_space: String,
    change: RandomEdit,
}

#[derive(Clone, Copy, Debug)]
enum RandomEdit {
    Stamp,
    Untick,
    Nothing,
}

impl TickedLine {
    fn before(&self) -> String {
        let Self { bullet, text, trailing_space, change } = self;
        match change {
            RandomEdit::Stamp | RandomEdit::Nothing => format!("{bullet}[x] {text}{trailing_space}"),
            RandomEdit::Untick => format!("{bullet}[done] {text} ✅ verified{trailing_space}"),
        }
    }

    fn after(&self) -> String {
        let Self { bullet, text, trailing_space, change } = self;
        match change {
            RandomEdit::Stamp => format!("{bullet}[x] {text} ✅ verified{trailing_space}"),
            RandomEdit::Untick => format!("{bullet}[ ] {text}{trailing_space}"),
            RandomEdit::Nothing => self.before(),
        }
    }
}

prop_compose! {
    fn ticked_line()(
        bullet in "(- |-|> \\* |12\\. |\\| T \\| )",
        text in "[a-z登😀é][a-z 登😀*]{0,9}[a-z]",
        trailing_space in "[ \t]{0,2}",
        change in select(vec![RandomEdit::Stamp, RandomEdit::Untick, RandomEdit::Nothing]),
    ) -> TickedLine {
        TickedLine { bullet, text, trailing_space, change }
    }
}

#[derive(Clone, Copy, Debug)]
enum Saved {
    Utf8,
    Utf8WithMark,
    Utf16Le,
    Utf16Be,
}

impl Saved {
    fn bytes(self, text: &str) -> Vec<u8> {
        let with_mark = format!("\u{feff}{text}");
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithMark => with_mark.into(),
            Self::Utf16Le => with_mark.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => with_mark.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_input_is_read_and_unticking_leaves_no_claim(
        raw in jumbled_syntax(),
        format in select(vec![Format::Markdown, Format::Markdown, Format::Json, Format::JsonLines, Format::Yaml]),
    ) {
        let Ok(before) = Document::read(raw, format, None) else { return Ok(()) };
        let mut edits = Vec::new();
        for (index, task) in before.plan.tasks.iter().enumerate() {
            if task.mark == Claimed {
                edits.push(Edit::Untick(index));
            }
        }
        prop_assume!(before.cannot_reopen(&edits).is_none());
        if let Ok(Some(edited)) = before.edited(&edits) {
            let after = Document::read(edited, format, None).unwrap();
            prop_assert!(!marks(&after.plan).contains(&Claimed));
        }
    }

    #[test]
    fn write_back_changes_only_markers_and_stamps(
        lines in proptest::collection::vec(ticked_line(), 1..8),
        line_end in "\n|\r\n|\r",
        saved in select(vec![Saved::Utf8, Saved::Utf8WithMark, Saved::Utf16Le, Saved::Utf16Be]),
    ) {
        let lines_before: Vec<_> = lines.iter().map(TickedLine::before).collect();
        let lines_after: Vec<_> = lines.iter().map(TickedLine::after).collect();
        let before = saved.bytes(&lines_before.join(&line_end));
        let after = saved.bytes(&lines_after.join(&line_end));
        let mut edits = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            match line.change {
                RandomEdit::Stamp => edits.push(Edit::Stamp(index)),
                RandomEdit::Untick => edits.push(Edit::Untick(index)),
                RandomEdit::Nothing => {}
            }
        }
        let edited = document(&before).edited(&edits).unwrap();
        prop_assert_eq!(edited.unwrap_or(before), after);
    }
}
