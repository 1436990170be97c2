//! Turning the paths that lead to a project into those of its copy.

use std::path::{Component, Path, PathBuf};

use crate::sys::files;

pub struct Relocation {
    pub from: PathBuf,
    pub to: PathBuf,
    /// Each way in which people write `from`, with what takes its place.
    spellings: Vec<(String, String)>,
}

impl Relocation {
    pub fn new(from: &Path, to: &Path) -> Self {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let mut spellings = vec![(text(from), text(to))];
        // The person may have come into the project through a link.
        let shells_folder = std::env::var_os("PWD").map(PathBuf::from).unwrap_or_default();
        let is_project = |folder: &&Path| files::real_path(folder).is_ok_and(|real| real == from);
        if let Some(alias) = shells_folder.ancestors().find(is_project).filter(|alias| *alias != from) {
            spellings.push((text(alias), text(to)));
        }
        if let Some(home) = std::env::home_dir().and_then(|home| files::real_path(&home).ok())
            && let (Ok(old), Ok(new)) = (from.strip_prefix(&home), to.strip_prefix(&home))
            && from != home
        {
            for home in ["~", "$HOME", "${HOME}"] {
                spellings.push((format!("{home}/{}", text(old)), format!("{home}/{}", text(new))));
            }
        }
        // As a shell, Make and Ninja write a space.
        if text(from).contains(' ') {
            for space in ["\\ ", "$ "] {
                spellings.push((text(from).replace(' ', space), text(to).replace(' ', space)));
            }
        }
        Self { from: from.to_owned(), to: to.to_owned(), spellings }
    }

    /// `text` with the copy's path wherever it has the project's. `None` if it has none.
    pub fn of_bytes(&self, text: &[u8]) -> Option<Vec<u8>> {
        let mut moved: Option<Vec<u8>> = None;
        for (old, new) in &self.spellings {
            moved = with_folder_replaced(moved.as_deref().unwrap_or(text), old, new).or(moved);
        }
        moved
    }

    pub fn of_text(&self, text: &str) -> Option<String> {
        String::from_utf8(self.of_bytes(text.as_bytes())?).ok()
    }

    /// What the link at `path` has to hold in the copy, where it holds `target` in the project.
    pub fn of_link(&self, path: &Path, target: PathBuf) -> PathBuf {
        let reached = path.with_file_name("").join(&target);
        if target.is_relative() && !without_dots(&reached).starts_with("..") {
            return target;
        }
        let reached = without_dots(&self.from.join(reached));
        let real = files::real_path(&reached).unwrap_or_default();
        match reached.strip_prefix(&self.from).or(real.strip_prefix(&self.from)) {
            Ok(inside) => self.to.join(inside),
            Err(_) => target,
        }
    }
}

/// `a/b/../c` as `a/c`, whether or not it exists.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => {
                plain.pop();
            }
            _ => plain.push(part),
        }
    }
    plain
}

/// `/a/app` is no part of `/a/app-2`, of `/b/a/app` or of `${base}/a/app`.
fn with_folder_replaced(text: &[u8], old: &str, new: &str) -> Option<Vec<u8>> {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"-_.".contains(byte);
    let mut moved = Vec::new();
    let mut copied_to = 0;
    for start in memchr::memmem::find_iter(text, old) {
        let end = start + old.len();
        // As in `-I/a/app` and `${DB:-/a/app}`.
        let follows_flag = matches!(text[..start], [.., b'-', b'I' | b'L'] | [.., b':', b'-']);
        let is_end_of_path =
            text[..start].last().is_some_and(|byte| is_in_name(byte) || b"~*})".contains(byte));
        if (follows_flag || !is_end_of_path) && !text.get(end).is_some_and(is_in_name) {
            moved.extend(&text[copied_to..start]);
            moved.extend(new.as_bytes());
            copied_to = end;
        }
    }
    if copied_to == 0 {
        return None;
    }
    moved.extend(&text[copied_to..]);
    Some(moved)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_folder_itself_is_replaced() {
        for (text, wanted) in [
            ("/a/app", Some("/new")),
            ("DB=sqlite:////a/app/db:/a/app", Some("DB=sqlite:////new/db:/new")),
            ("-I/a/app/h ${DB:-/a/app/db}", Some("-I/new/h ${DB:-/new/db}")),
            ("/a/app-2 /a/apple /a/app.old /b/a/app ./a/app ${base}/a/app ~/a/app", None),
        ] {
            let moved = with_folder_replaced(text.as_bytes(), "/a/app", "/new");
            assert_eq!(moved.as_deref(), wanted.map(str::as_bytes), "{text}");
        }
    }
}
