//! `key: value` attributes, on a line of their own or in brackets in a task's line.

use super::Task;
use crate::text::Moment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Verify,
    DoneWhen,
    Log,
    Until,
    /// 截止 is as often a due date, which does not keep a task open.
    UntilOrDue,
    Created,
    Blocked,
}

const KEYS: [(&str, Key); 14] = [
    ("verify", Key::Verify),
    ("验证", Key::Verify),
    ("done when", Key::DoneWhen),
    ("done_when", Key::DoneWhen),
    ("完成条件", Key::DoneWhen),
    ("log", Key::Log),
    ("日志文件", Key::Log),
    ("until", Key::Until),
    ("截止", Key::UntilOrDue),
    ("截止时间", Key::UntilOrDue),
    ("created", Key::Created),
    ("创建", Key::Created),
    ("创建时间", Key::Created),
    ("blocked", Key::Blocked),
];

pub const NOT_A_COMMAND: &str = "this `verify:` is not run: its whole value must be one `code span`";

#[derive(Clone, Copy, Debug)]
pub struct Attribute<'t> {
    pub key: Key,
    pub value: &'t str,
}

impl<'t> Attribute<'t> {
    pub fn named(name: &str, value: &'t str) -> Option<Self> {
        let name = name.trim_matches(|c: char| c.is_whitespace() || c == '*' || c == '_');
        let same = |known: &str| {
            let spaced = name.chars().map(|c| if c.is_whitespace() { ' ' } else { c.to_ascii_lowercase() });
            spaced.eq(known.chars())
        };
        let (_, key) = KEYS.iter().find(|(known, _)| same(known))?;
        Some(Self { key: *key, value: value.trim() })
    }

    pub fn new(text: &'t str) -> Option<Self> {
        let (at, colon) = text.char_indices().take(20).find(|(_, c)| matches!(c, ':' | '：'))?;
        let (name, mut value) = (&text[..at], &text[at + colon.len_utf8()..]);
        let emphasis = &name[..name.len() - name.trim_start_matches(['*', '_']).len()];
        if !name.ends_with(emphasis) {
            value = value.strip_prefix(emphasis).or(value.strip_suffix(emphasis)).unwrap_or(value);
        }
        Self::named(name, value)
    }

    /// The value, if all of it is one code span.
    pub fn code(&self) -> Option<&'t str> {
        let ticks = self.value.len() - self.value.trim_start_matches('`').len();
        let inside = self.value[ticks..].strip_suffix(&self.value[..ticks])?;
        let closes_early = inside.split(|c| c != '`').any(|run| run.len() == ticks);
        let whole = ticks > 0 && !closes_early && !inside.ends_with('`');
        Some(inside.trim()).filter(|command| whole && !command.is_empty())
    }

    /// Sets this attribute on `task`, or says why it does not count.
    pub fn apply(&self, task: &mut Task) -> Result<(), &'static str> {
        match self.key {
            Key::Verify => task.checks.push(self.code().ok_or(NOT_A_COMMAND)?.into()),
            _ if self.value.is_empty() => {}
            Key::DoneWhen => task.done_when.push(self.value.into()),
            Key::Log => task.log = Some(self.code().unwrap_or(self.value).into()),
            Key::Blocked => task.blocked = Some(self.value.into()),
            Key::UntilOrDue => task.until = Moment::find(self.value).or(task.until),
            Key::Until => {
                let unread = "this `until:` is ignored: it needs a clock time, such as 22:00";
                task.until = Some(Moment::find(self.value).ok_or(unread)?);
            }
            Key::Created => task.created = Moment::find_or_date(self.value),
        }
        Ok(())
    }
}

/// `text` without its `(key: value)` parts, and those parts.
pub fn split_inline(text: &str) -> (String, Vec<Attribute<'_>>) {
    let (mut kept, mut found, mut copied) = (String::new(), Vec::new(), 0);
    let (mut depth, mut start) = (0_usize, 0);
    for (at, c) in outside_code(text) {
        match c {
            '(' | '（' => {
                if depth == 0 {
                    start = at;
                }
                depth += 1;
            }
            ')' | '）' if depth > 0 => {
                depth -= 1;
                let inside = || text[start..at].trim_start_matches(['(', '（']);
                if depth == 0 && Attribute::new(inside()).is_some() {
                    found.extend(split_list(inside()));
                    kept += text[copied..start].trim_end();
                    copied = at + c.len_utf8();
                }
            }
            _ => {}
        }
    }
    kept += &text[copied..];
    (kept.trim().to_owned(), found)
}

/// The attributes of `created: 14:00, until: 22:00`.
fn split_list(text: &str) -> Vec<Attribute<'_>> {
    let (mut found, mut start) = (Vec::new(), 0);
    for (at, c) in outside_code(text).filter(|(_, c)| matches!(c, ',' | ';' | '，' | '；')) {
        let next = at + c.len_utf8();
        if Attribute::new(&text[next..]).is_some() {
            found.extend(Attribute::new(&text[start..at]));
            start = next;
        }
    }
    found.extend(Attribute::new(&text[start..]));
    found
}

/// The characters of one line that are not in a code span, with their offsets.
pub fn outside_code(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut open, mut run) = (0, 0);
    text.char_indices().filter(move |&(_, c)| {
        if c == '`' {
            run += 1;
            return false;
        }
        if open == 0 {
            open = run;
        } else if run == open {
            open = 0;
        }
        run = 0;
        open == 0
    })
}
