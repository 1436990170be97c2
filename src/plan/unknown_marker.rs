//! Telling a marker that we do not know, such as `[?]` or `[in review]`, from a tag, a link or a legend.
//!
//! Any word may be a marker, so where the word does not tell, its neighbours do: in a list of
//! boxes, what stands in a box's place is one.

use std::collections::HashSet;

use super::layout::{Layout, RegionKind};
use super::line::{self, PlanLine, is_space};
use super::marker::{Brackets, Checkbox};
use super::wording::plain;
use super::{legend, table};
use crate::text::span_of;

/// A marker that begins or ends with one of these says that a task is not done.
const STATE_WORDS: &str = "? xx todo wip open pending progress started doing ongoing partial partly incomplete \
    unfinished undone waiting hold paused parked stuck blocked skip skipped deferred postponed later cancelled \
    canceled dropped wontfix failed failing review reviewing 待办 未开始 未完成 进行中 审核中 待审核 待定 跳过";
const STATE_PHRASES: [&str; 4] = ["to do", "not done", "in testing", "in qa"];
/// These say what kind of thing a line is, and not how far it has come.
const TAGS: &str = "p story id bug feature feat fix chore docs test tests refactor note info tip warning important \
    optional manual high medium low critical";

/// What the words in the brackets show by themselves.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    State,
    /// A letter, or symbols.
    Sign,
    Words,
}

fn content_of(brackets: &Brackets) -> Option<Content> {
    let inside = brackets.inside.trim_matches(is_space).to_lowercase();
    let words = plain(&inside);
    let is_one_of = |list: &str, word: &str| list.split_whitespace().any(|known| known == word);
    let is_wiki_link = inside.starts_with('[');
    if is_wiki_link || is_one_of(TAGS, &words) || words.starts_with("needs clarification") {
        return None;
    }
    if is_one_of(STATE_WORDS, &inside) {
        return if brackets.after.starts_with(['[', '(']) && inside != "?" {
            None
        } else {
            Some(Content::State)
        };
    }
    if words.is_empty() || (inside.chars().count() == 1 && !inside.starts_with(char::is_numeric)) {
        return Some(Content::Sign);
    }

    // Otherwise it is a link's text, or a part of something such as `[id].tsx`.
    let stands_alone =
        brackets.after.chars().next().is_none_or(|c| !c.is_ascii_graphic() || ":*_~".contains(c));
    let first_word = inside.split(is_space).next().unwrap_or_default();
    let is_id_or_date = first_word.contains(|c: char| c.is_numeric() || "./^@#`".contains(c));
    if !stands_alone || (is_id_or_date && !inside.ends_with('%')) {
        return None;
    }
    let mut ends = words.split(' ').take(1).chain(words.rsplit(' ').take(1));
    let is_state = ends.any(|word| is_one_of(STATE_WORDS, word))
        || STATE_PHRASES.iter().any(|phrase| format!(" {words} ").contains(&format!(" {phrase} ")));
    Some(if is_state { Content::State } else { Content::Words })
}

/// Whether it is a marker wherever it stands.
pub fn names_a_state(brackets: &Brackets) -> bool {
    content_of(brackets) == Some(Content::State)
}

/// The offsets in `text` of what is between the brackets of each unknown marker after `start`.
pub fn find(text: &str, start: usize, layout: &Layout) -> HashSet<usize> {
    let mut finder = Finder { text, layout, lists: Vec::new(), columns: Vec::new(), found: HashSet::new() };
    let mut is_under_legend_title = false;
    for source in line::split(&text[start..]) {
        let line = PlanLine::new(source);
        if line.content.is_empty() {
            continue;
        }
        let region = layout.region_at(span_of(text, line.content).start);
        if region.is_some_and(|region| region != RegionKind::Table) {
            continue;
        }
        if !line.is_list_item && (region.is_some() || line.content.starts_with('|')) {
            finder.read_row(&line, is_under_legend_title);
            continue;
        }
        finder.end_table();
        if line.is_list_item {
            finder.read_item(&line, is_under_legend_title);
        } else {
            finder.end_lists_from(line.indent);
        }
        is_under_legend_title = !line.content.starts_with('[') && legend::is_title(line.content);
    }
    finder.end_table();
    finder.end_lists_from(0);
    finder.found
}

/// The items of one list, or the cells of one column.
#[derive(Default)]
struct Neighbours<'t> {
    candidates: Vec<Candidate<'t>>,
    has_task: bool,
    has_legend_entry: bool,
    /// A title, or a row of the table, has shown them to begin as a legend.
    begins_as_legend: bool,
}

struct Candidate<'t> {
    inside: &'t str,
    content: Content,
    /// What it stands before, or beside.
    text: &'t str,
}

impl Neighbours<'_> {
    fn is_marker(&self, candidate: &Candidate, signs_count: bool) -> bool {
        let is_like_entries = self.has_legend_entry && legend::has_sign(candidate.text);
        let explains_itself = is_like_entries || (self.begins_as_legend && !self.has_task);
        if explains_itself || legend::is_definition(candidate.text) || legend::is_entry(candidate.text, false)
        {
            return false;
        }
        match candidate.content {
            Content::State => true,
            Content::Sign => self.has_task || signs_count,
            Content::Words => self.has_task,
        }
    }

    /// As in `[A]`, `[B]`, `[C]`.
    fn is_lettered(&self) -> bool {
        let [first, second, ..] = &self.candidates[..] else { return false };
        first.inside.eq_ignore_ascii_case("a") && second.inside.eq_ignore_ascii_case("b")
    }
}

struct Finder<'t> {
    text: &'t str,
    layout: &'t Layout<'t>,
    /// The lists that the current line is in, each with its indent, outermost first.
    lists: Vec<(usize, Neighbours<'t>)>,
    columns: Vec<Neighbours<'t>>,
    found: HashSet<usize>,
}

impl<'t> Finder<'t> {
    fn read_item(&mut self, line: &PlanLine<'t>, is_under_legend_title: bool) {
        self.end_lists_from(line.indent + 1);
        if self.lists.last().is_none_or(|(indent, _)| *indent < line.indent) {
            self.lists.push((
                line.indent,
                Neighbours { begins_as_legend: is_under_legend_title, ..Neighbours::default() },
            ));
        }
        let is_link = self.layout.has_link_at(span_of(self.text, line.content).start);
        let Some((_, list)) = self.lists.last_mut() else { return };
        let Some(brackets) = Brackets::at_start_of(line.content) else { return };
        let text = brackets.after.trim_start_matches(['*', '_']).trim();
        if brackets.mark().is_some() {
            let is_legend = legend::is_entry(text, list.begins_as_legend && !list.has_task);
            list.has_legend_entry |= is_legend;
            list.has_task |= !is_legend;
        } else if let Some(content) = content_of(&brackets)
            && !is_link
            && !text.is_empty()
        {
            list.candidates.push(Candidate { inside: brackets.inside, content, text });
        }
    }

    fn read_row(&mut self, line: &PlanLine<'t>, is_under_legend_title: bool) {
        if !line.content.contains(['[', '［', '【']) {
            return;
        }
        let cells = table::cells(line.content);
        if self.columns.len() < cells.len() {
            self.columns.resize_with(cells.len(), Neighbours::default);
        }
        let is_legend = is_under_legend_title
            || table::TableRow::parse(line.content, Checkbox::at_start_of).is_legend(is_under_legend_title);
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            column.begins_as_legend |= is_legend;
            let cell = PlanLine::new(cell).content;
            let Some(brackets) = Brackets::at_start_of(cell) else { continue };
            if brackets.mark().is_some() {
                column.has_task |= !is_legend && cell != "[]";
            } else if let Some(content) = content_of(&brackets)
                && !self.layout.has_link_at(span_of(self.text, cell).start)
            {
                column.candidates.push(Candidate { inside: brackets.inside, content, text: brackets.after });
            }
        }
    }

    fn end_lists_from(&mut self, indent: usize) {
        while let Some((_, list)) = self.lists.pop_if(|(own, _)| *own >= indent) {
            self.keep_markers(&list, !list.is_lettered());
        }
    }

    /// A column without boxes may have any signs, such as `[Y]` and `[N]`.
    fn end_table(&mut self) {
        for column in std::mem::take(&mut self.columns) {
            self.keep_markers(&column, false);
        }
    }

    fn keep_markers(&mut self, neighbours: &Neighbours, signs_count: bool) {
        for candidate in &neighbours.candidates {
            if neighbours.is_marker(candidate, signs_count) {
                self.found.insert(span_of(self.text, candidate.inside).start);
            }
        }
    }
}
