//! `key: value` attributes, on a line of their own or in brackets in a task's line.

use super::code_span::{self, outside_code};
use super::task::{Priority, Task};
use crate::text::Moment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeKey {
    Verify,
    DoneWhen,
    Log,
    Until,
    /// 截止 often gives just a due date, so a value without a clock time gets no warning.
    UntilOrDue,
    Created,
    Blocked,
    Because,
    After,
    Priority,
}

const KEYS: [(&str, AttributeKey); 23] = [
    ("verify", AttributeKey::Verify),
    ("验证", AttributeKey::Verify),
    ("done when", AttributeKey::DoneWhen),
    ("done_when", AttributeKey::DoneWhen),
    ("完成条件", AttributeKey::DoneWhen),
    ("log", AttributeKey::Log),
    ("日志文件", AttributeKey::Log),
    ("until", AttributeKey::Until),
    ("截止", AttributeKey::UntilOrDue),
    ("截止时间", AttributeKey::UntilOrDue),
    ("created", AttributeKey::Created),
    ("创建", AttributeKey::Created),
    ("创建时间", AttributeKey::Created),
    ("blocked", AttributeKey::Blocked),
    ("because", AttributeKey::Because),
    ("after", AttributeKey::After),
    ("depends on", AttributeKey::After),
    ("depends_on", AttributeKey::After),
    ("dependsOn", AttributeKey::After),
    ("dependencies", AttributeKey::After),
    ("依赖", AttributeKey::After),
    ("priority", AttributeKey::Priority),
    ("优先级", AttributeKey::Priority),
];

pub const NOT_A_COMMAND: &str = "this `verify:` is not run: its whole value must be one `code span`";
const NOT_A_TIME: &str =
    "this `until:` is ignored: its whole value must be a time, such as 22:00 or 2030-01-31 06:00";

/// How far into a text the colon after a key is looked for, in characters.
const LONGEST_KEY: usize = 20;
const EMPHASIS: [char; 2] = ['*', '_'];

#[derive(Clone, Copy, Debug)]
pub struct Attribute<'t> {
    pub key: AttributeKey,
    pub value: &'t str,
}

impl<'t> Attribute<'t> {
    /// `None` if `name` is not one of the keys.
    pub fn named(name: &str, value: &'t str) -> Option<Self> {
        let name = name.trim_matches(|c: char| c.is_whitespace() || EMPHASIS.contains(&c));
        let name = name.replace(char::is_whitespace, " ");
        let (_, key) = KEYS.iter().find(|(known, _)| name.eq_ignore_ascii_case(known))?;
        Some(Self { key: *key, value: value.trim() })
    }

    /// Reads `key: value`.
    pub fn parse(text: &'t str) -> Option<Self> {
        let (at, colon) = text.char_indices().take(LONGEST_KEY).find(|(_, c)| matches!(c, ':' | '：'))?;
        let name = &text[..at];
        let mut value = &text[at + colon.len_utf8()..];

        // In `**key:** value` and `**key: value**`, the closing stars are not part of the value.
        let emphasis = &name[..name.len() - name.trim_start_matches(EMPHASIS).len()];
        if !name.ends_with(emphasis) {
            value = value.strip_prefix(emphasis).or(value.strip_suffix(emphasis)).unwrap_or(value);
        }
        Self::named(name, value)
    }

    /// Reads `key: value`, or spec-kit's `depends on T012, T013`.
    fn parse_in_brackets(text: &'t str) -> Option<Self> {
        const DEPENDS_ON: &str = "depends on ";

        match text.trim_start().split_at_checked(DEPENDS_ON.len()) {
            // Without a number, it is more likely a remark: "(depends on the browser)".
            Some((start, value))
                if start.eq_ignore_ascii_case(DEPENDS_ON) && value.contains(|c: char| c.is_ascii_digit()) =>
            {
                Self::named(start, value)
            }
            _ => Self::parse(text),
        }
    }

    /// The code in the value, if all of the value is one code span.
    pub fn code(&self) -> Option<&'t str> {
        code_span::content(self.value)
    }

    /// Sets this attribute on `task`, or says why it does not count.
    pub fn apply(&self, task: &mut Task) -> Result<(), &'static str> {
        if self.value.is_empty() && self.key != AttributeKey::Verify {
            return Ok(());
        }
        match self.key {
            AttributeKey::Verify => {
                let command = self.code().ok_or(NOT_A_COMMAND)?;
                task.checks.push(command.into());
            }
            AttributeKey::DoneWhen => task.done_when.push(self.value.into()),
            AttributeKey::Log => task.log = Some(self.code().unwrap_or(self.value).into()),
            AttributeKey::Blocked => task.blocked = Some(self.value.into()),
            AttributeKey::Because => task.because.push(self.value.into()),
            AttributeKey::UntilOrDue if Moment::find(self.value).is_none() => {}
            AttributeKey::Until | AttributeKey::UntilOrDue => {
                task.until = Some(self.value.parse().map_err(|_| NOT_A_TIME)?)
            }
            AttributeKey::Created => task.created = Moment::find_or_date(self.value),
            AttributeKey::After => task.declared.after.get_or_insert_default().push(self.value.into()),
            AttributeKey::Priority => {
                task.declared.priority = Priority::parse(self.value).unwrap_or_default()
            }
        }
        Ok(())
    }
}

/// A text with its `(key: value)` parts taken out.
pub struct Separated<'t> {
    pub text: String,
    pub attributes: Vec<Attribute<'t>>,
}

pub fn separate(text: &str) -> Separated<'_> {
    if !text.contains('(') && !text.contains('（') {
        return Separated { text: text.trim().to_owned(), attributes: Vec::new() };
    }
    let mut kept = String::new();
    let mut attributes = Vec::new();
    let mut copied_to = 0;
    let mut depth = 0_usize;
    let mut opened_at = 0;
    for (at, c) in outside_code(text) {
        if matches!(c, '(' | '（') {
            if depth == 0 {
                opened_at = at;
            }
            depth += 1;
        } else if matches!(c, ')' | '）') && depth > 0 {
            depth -= 1;
            if depth > 0 {
                continue;
            }
            let inside = text[opened_at..at].trim_start_matches(['(', '（']);
            if Attribute::parse_in_brackets(inside).is_some() {
                attributes.extend(parse_list(inside));
                kept += text[copied_to..opened_at].trim_end();
                copied_to = at + c.len_utf8();
            }
        }
    }
    kept += &text[copied_to..];
    Separated { text: kept.trim().to_owned(), attributes }
}

/// The attributes of `created: 14:00, until: 22:00`.
fn parse_list(text: &str) -> Vec<Attribute<'_>> {
    let mut items = Vec::new();
    let mut start = 0;
    for (at, c) in outside_code(text) {
        let next = at + c.len_utf8();
        // A value may have commas of its own, so only one before a key ends it.
        if matches!(c, ',' | ';' | '，' | '；') && Attribute::parse(&text[next..]).is_some() {
            items.push(&text[start..at]);
            start = next;
        }
    }
    items.push(&text[start..]);
    items.into_iter().filter_map(Attribute::parse_in_brackets).collect()
}
