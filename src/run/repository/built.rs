//! Telling source that an agent has written from what a build has. Both may lie in an ignored `lib/`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::bytes::{Match, Regex};

use super::Repository;
use super::omission::name_of;
use crate::project::folders::is_in_tools_folder;
use crate::suite::is_source;
use crate::sys::files::{self, MIB, path_from};
use crate::text::{has_name, pattern};

/// What bundlers and compilers for the web write.
const WEB_OUTPUTS: [&str; 7] = [".js", ".cjs", ".mjs", ".d.ts", ".d.cts", ".d.mts", ".css"];
const WEB_INPUTS: [&str; 10] =
    [".ts", ".cts", ".mts", ".tsx", ".jsx", ".vue", ".svelte", ".coffee", ".scss", ".less"];
/// Source, though no test is ever written in it.
const OTHER_SOURCES: [&str; 11] =
    [".css", ".scss", ".less", ".sql", ".proto", ".graphql", ".tf", ".pyi", ".pyx", ".astro", ".prisma"];

type Pathspecs = &'static [&'static str];
const CODE: Pathspecs = &[":!*.md", ":!*.gitignore"];
const MAKEFILES: Pathspecs = &[":(icase)*makefile", "*.mk"];

pub(super) fn is_any_source(top: &Path, path: &Path) -> bool {
    let is_script = || path.extension().is_none() && read(&top.join(path)).starts_with(b"#!");
    is_source(&name_of(path))
        || has_ending(path, &OTHER_SOURCES)
        || path.iter().any(|folder| folder == "templates")
        || is_script()
}

/// What the files that git does not ignore say about builds.
pub(super) struct Builds<'a> {
    repository: &'a Repository,
    sources: Vec<PathBuf>,
    /// The lines that have each word which has been looked for.
    mentions: HashMap<(String, Pathspecs), String>,
}

impl<'a> Builds<'a> {
    pub fn of(repository: &'a Repository) -> Result<Self> {
        let sources = repository.items(&["ls-files", "-z", "-co", "--exclude-standard"])?;
        Ok(Self {
            repository,
            sources: sources.iter().map(|path| path_from(path)).collect(),
            mentions: HashMap::new(),
        })
    }

    /// `ignored` is `path`, or the folder around it that git ignores.
    pub fn have_written(&mut self, path: &Path, ignored: &Path) -> bool {
        let top = &self.repository.top;
        let bytes = read(&top.join(path));
        let is_for_the_web = has_ending(path, &WEB_OUTPUTS);
        if says_it_is_generated(path, &bytes) || self.is_made_from_source(path, ignored, &bytes) {
            return true;
        }
        if is_in_tools_folder(top, path) {
            return is_for_the_web || !self.is_imported(path);
        }
        self.is_named_as_output(ignored, is_for_the_web)
            || (!is_for_the_web && self.is_named_as_output(path, false))
    }

    /// As `lib/a.js` is from `src/a.ts`.
    fn is_made_from_source(&self, path: &Path, ignored: &Path, bytes: &[u8]) -> bool {
        let package = ignored.with_file_name("");
        let is_namesake = |source: &&PathBuf| {
            *source != path && source.starts_with(&package) && source.file_prefix() == path.file_prefix()
        };
        self.sources.iter().filter(is_namesake).any(|source| {
            (has_ending(path, &WEB_OUTPUTS) && has_ending(source, &WEB_INPUTS))
                || (!bytes.is_empty() && read(&self.repository.on_disk(source)) == bytes)
        })
    }

    fn is_imported(&mut self, path: &Path) -> bool {
        let name = path.file_prefix().unwrap_or_default().to_string_lossy();
        self.lines_with(&name, CODE)
            .lines()
            .any(|line| is_import(line) && has_name(&line.replace(['.', '/'], " "), &name))
    }

    /// As in `-o lib`, `> lib/a.py` and a Makefile's `lib/a.py:`; and for the web, as in `"outDir": "lib"`.
    fn is_named_as_output(&mut self, path: &Path, is_for_the_web: bool) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let option = pattern!(r#"(?:\s-o|\b(?:babel|swc)\s.*-d|--out[\w-]*|_out|\s>)[ =]*["']?([\w./-]+)"#);
        let setting = pattern!(
            r#"(?i)(?:\bout|dest|dist|dir\b|dirname|\bpath)[^"']*(?:["']\s*:[^"']*)?["']([\w./-]+)["']"#
        );
        let target = pattern!(r"^([\w./-]+):(?:\s|$)");
        let finds_it = |pattern: &Regex, line: &str| {
            let is_it = |word: Match| path_from(word.as_bytes()).ends_with(&*name);
            pattern.captures_iter(line.as_bytes()).any(|found| found.get(1).is_some_and(is_it))
        };
        let mut lines = self.lines_with(&name, CODE).lines().filter(|line| !is_import(line));
        lines.any(|line| finds_it(option, line) || (is_for_the_web && finds_it(setting, line)))
            || self.lines_with(&name, MAKEFILES).lines().any(|line| finds_it(target, line))
    }

    fn lines_with(&mut self, word: &str, files: Pathspecs) -> &str {
        self.mentions.entry((word.into(), files)).or_insert_with(|| {
            let search =
                ["grep", "--untracked", "-h", "-I", "--no-color", "--no-line-number", "-F", "-e", word, "--"];
            // It fails if there is no match.
            self.repository.git.text(&[&search[..], files].concat()).unwrap_or_default()
        })
    }
}

fn says_it_is_generated(path: &Path, bytes: &[u8]) -> bool {
    let header = pattern!(concat!(
        r"(?im)@generated|do not edit|^\W*(?:this (?:file|code) (?:is|was|has been) |code |file )?",
        r"(?:auto(?:-|matically )?generated\b|generated(?:\W*$|[,.:;]| (?:by|from|with|using|via|on|at|file|code|auto\w+)\b))",
    ));
    let compiled = pattern!(r#"sourceMappingURL=|\(exports, ?["']__esModule|__webpack_"#);
    let bundled = pattern!(r"(?:\bbundle|\.min|[.-][0-9a-f]{8,}|-\w*\d\w{6,})\.(?:js|css)$");
    let is_minified =
        has_ending(path, &WEB_OUTPUTS) && bytes.split(|&byte| byte == b'\n').any(|line| line.len() > 2000);
    header.is_match(&bytes[..bytes.len().min(1000)])
        || compiled.is_match(bytes)
        || bundled.is_match(name_of(path).as_bytes())
        || is_minified
}

fn is_import(line: &str) -> bool {
    pattern!(r"\b(?:import|require(?:_relative|_once)?|include|mod|source)\b").is_match(line.as_bytes())
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    endings.iter().any(|ending| path.to_string_lossy().ends_with(ending))
}

fn read(file: &Path) -> Vec<u8> {
    files::try_read(file, 16 * MIB).unwrap_or_default()
}
