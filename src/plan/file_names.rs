//! The files that a text names.

use super::format::Format;

const MOST_FILES: usize = 100;
const LONGEST_QUOTED_NAME: usize = 200;

/// The Markdown and data files that `text` names, each once.
pub fn mentioned_files(text: &str) -> Vec<&str> {
    let mut files = Vec::new();
    for candidate in quoted_parts(text).chain(path_like_words(text)) {
        // A full stop or the end of `_emphasis_` may follow a name.
        let name = candidate.trim_end_matches(['.', '_']);
        if has_plan_extension(name) && !files.contains(&name) {
            files.push(name);
        }
        if files.len() == MOST_FILES {
            break;
        }
    }
    files
}

/// What stands in backticks or in quotes, where a name may have spaces.
fn quoted_parts(text: &str) -> impl Iterator<Item = &str> {
    let in_backticks = text.split('`').skip(1).step_by(2);
    let in_quotes = text.split('"').skip(1).step_by(2);
    in_backticks.chain(in_quotes).filter(|part| part.len() < LONGEST_QUOTED_NAME)
}

fn path_like_words(text: &str) -> impl Iterator<Item = &str> {
    let in_any_script = text.split(|c: char| !(is_ascii_path_char(c) || c.is_alphanumeric()));
    // Chinese and Japanese put no space before a file's name.
    let in_ascii = text.split(|c| !is_ascii_path_char(c));
    in_any_script.chain(in_ascii).flat_map(|word| word.split("..."))
}

fn is_ascii_path_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-' | '/' | '@')
}

fn has_plan_extension(name: &str) -> bool {
    let Some((_, extension)) = name.rsplit_once('.') else { return false };
    extension.eq_ignore_ascii_case("md") || Format::of(name).is_data()
}
