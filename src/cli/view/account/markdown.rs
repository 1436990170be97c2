//! The account as a pull request's body.

use std::path::PathBuf;

use super::concerns::{Concern, concerns, sentence_and_lines};
use super::safe_text::SafeText;
use super::words;
use crate::gate::{Account, Row};
use crate::text::count;
use crate::ticks::Share;

/// GitHub takes 65,536 characters, and a character is at least a byte.
const MOST_BYTES: usize = 65_000;

/// How much is shown of each kind of thing.
#[derive(Clone, Copy)]
struct Detail {
    /// Of a task's text or of a remark.
    chars: usize,
    /// A task's files, tests and commits, and a finding's lines.
    names: usize,
    /// Concerns, notes and checks.
    items: usize,
    rows: usize,
}

struct Writer<'a> {
    account: &'a Account,
    concerns: Vec<Concern>,
    safe: SafeText,
    detail: Detail,
}

/// `roots` are the folders that the project is in, or has been in for its run.
pub fn markdown(account: &Account, roots: Vec<PathBuf>) -> String {
    let detail = Detail { chars: 1000, names: 12, items: 100, rows: account.rows.len().min(1000) };
    let mut writer = Writer { account, concerns: concerns(account), safe: SafeText { roots }, detail };
    loop {
        let body = writer.body();
        if body.len() <= MOST_BYTES {
            return body;
        }
        writer.detail = writer.detail.less();
    }
}

impl Detail {
    /// Every task keeps its row for as long as that can be.
    fn less(self) -> Self {
        if self.names > 1 {
            Self {
                chars: (self.chars / 2).max(100),
                names: self.names / 2,
                items: self.items * 2 / 3,
                ..self
            }
        } else if self.names == 1 {
            Self { chars: 80, names: 0, ..self }
        } else {
            Self { rows: self.rows * 9 / 10, items: self.items * 9 / 10, ..self }
        }
    }
}

impl Writer<'_> {
    fn body(&self) -> String {
        let account = self.account;
        let look = match self.concerns.len() {
            0 => String::new(),
            points => format!(" **Look at {} before you merge.**", count(points, "point")),
        };
        let headline = self.safe.words(account.headline.trim_end_matches('.'), 600);
        let mut parts = vec![
            format!("**{}**: {headline}.{look}\n", words::outcome(account)),
            words::judged(account, str::to_owned) + "\n",
        ];
        let mut section = |title: &str, text: String| {
            if !text.is_empty() {
                parts.push(format!("## {title}\n\n{text}"));
            }
        };
        section("Needs you", self.needs_you());
        section("Tasks", self.tasks());
        section("Notes", self.notes());
        section("Checks", self.checks());
        parts.push(format!(
            "---\n\nAn agent did this work from a plan, and ralph-gate checked it. {}\n",
            words::legend(account)
        ));
        parts.join("\n")
    }

    fn needs_you(&self) -> String {
        let item = |concern: &Concern| {
            let sentence = self.safe.words(&concern.sentence(self.account), self.detail.chars.max(300));
            format!("- **{}:** {sentence}\n{}", concern.kind, self.lines(&concern.lines))
        };
        self.list(&self.concerns, item)
    }

    fn notes(&self) -> String {
        let notes: Vec<_> = self.account.notes.iter().filter(|note| !note.is_about_a_tick).collect();
        self.list(&notes, |note| {
            let (sentence, lines) = sentence_and_lines(&note.text);
            format!(
                "- Note: {}\n{}",
                self.safe.words(&sentence, self.detail.chars.max(300)),
                self.lines(&lines)
            )
        })
    }

    fn checks(&self) -> String {
        self.list(&self.account.checks, |check| {
            format!("- Check {} {}\n", self.safe.code(&check.name), check.status)
        })
    }

    fn list<T>(&self, items: &[T], write: impl Fn(&T) -> String) -> String {
        let mut text: String = items.iter().take(self.detail.items).map(write).collect();
        if let more @ 1.. = items.len().saturating_sub(self.detail.items) {
            text += &format!("- and {more} more, which `ralph-gate report` has\n");
        }
        text
    }

    fn lines(&self, lines: &[String]) -> String {
        let shown = &lines[..lines.len().min(self.detail.names)];
        if shown.is_empty() { String::new() } else { self.safe.block(shown) }
    }

    fn tasks(&self) -> String {
        let account = self.account;
        let rows: Vec<_> = account.rows.iter().filter(|row| row.is_on_offer).collect();
        let mut table: String = rows.iter().take(self.detail.rows).map(|row| self.row(row)).collect();
        if let more @ 1.. = rows.len().saturating_sub(self.detail.rows) {
            table +=
                &format!("| and {}, for which there is no room here | | | |\n", count(more, "more task"));
        }
        if !account.unowned.files.is_empty() {
            table += &format!("| *{}* | | {} | |\n", words::NO_TASK, self.changes(&account.unowned));
        }
        let mut parts = Vec::new();
        if !table.is_empty() {
            parts.push(format!(
                "| Task | Evidence | Changes | Commit, time and cost |\n|---|---|---|---|\n{table}"
            ));
        }
        parts.extend(words::done_before(account).map(|text| text + "\n"));
        parts.join("\n")
    }

    fn row(&self, row: &Row) -> String {
        let mut grounds = vec![format!("**{}**", words::standing(row))];
        if self.detail.names > 0 {
            let remarks = words::remarks(row).into_iter();
            grounds.extend(
                remarks
                    .map(|(label, text)| format!("{label}: {}", self.safe.words(&text, self.detail.chars))),
            );
        }
        let changes = match row.same_work_as {
            Some(first) => {
                format!("as for \"{}\"", self.safe.words(&self.account.rows[first].task.text, 40))
            }
            None => self.changes(&row.share),
        };
        let commits = row.share.commits.iter().rev().take(self.detail.names.max(1)).rev();
        let mut cost: Vec<_> = commits.map(|commit| format!("{commit:.10}")).collect();
        cost.push(self.safe.words(&words::spent(row), 100));
        cost.retain(|part| !part.is_empty());
        let text = self.safe.words(&row.task.text, self.detail.chars);
        format!("| {text} | {} | {changes} | {} |\n", grounds.join("<br>"), cost.join("<br>"))
    }

    fn changes(&self, share: &Share) -> String {
        let most = self.detail.names;
        let mut lines = Vec::new();
        for file in share.files.iter().take(most) {
            lines.push(format!("{} {}", self.safe.code(&file.path), words::size_of_file(file)));
        }
        if share.files.is_empty() || share.files.len() > most {
            lines.insert(0, words::size(share));
        }
        let mut tests: Vec<_> = share.tests.iter().take(most).map(|test| self.safe.code(test)).collect();
        if (1..share.tests.len()).contains(&tests.len()) {
            tests.push("…".into());
        }
        if !share.tests.is_empty() {
            let names = if tests.is_empty() { String::new() } else { format!(": {}", tests.join(", ")) };
            lines.push(format!("{}{names}", count(share.tests.len(), "new test")));
        }
        lines.join("<br>")
    }
}
