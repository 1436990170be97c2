//! One file's change, line by line.

use gix_imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};

use super::changes::{EditedFile, FileContent};
use crate::suite::is_source;
use crate::text::{Secrets, clip, credentials_in, head, pattern, plain, tokens_in};

const LONGEST_LINE: usize = 400;

pub struct FileDiff {
    pub path: String,
    /// "new", "changed" or "deleted".
    pub kind: &'static str,
    /// Of a unified diff. `None` for a file that is no text, is a credential, or is too large to be read.
    pub lines: Option<Vec<String>>,
    pub added: usize,
    pub removed: usize,
    pub is_generated: bool,
}

impl FileDiff {
    pub(super) fn of(file: &EditedFile, secrets: &Secrets) -> Self {
        // Git may store other line ends than the files have.
        let text = |content: &FileContent| {
            content.text().filter(|text| !text.contains('\0')).map(|text| text.replace("\r\n", "\n"))
        };
        let mut is_generated = is_generated(&file.path);
        let mut lines = None;
        if let (Some(before), Some(after)) = (text(&file.before), text(&file.after)) {
            let tokens = tokens_in(&before).chain(tokens_in(&after)).map(str::to_owned);
            lines = Some(diff_lines(&file.path, &before, &after, secrets.clone().and(tokens)));
            is_generated |= pattern!(r"@generated|(?i:generated\b.*\bdo not edit)")
                .is_match(head(&after, 500).as_bytes());
        }
        let count = |sign: char| lines.iter().flatten().filter(|line| line.starts_with(sign)).count();
        let (added, removed) = (count('+'), count('-'));
        let path = secrets.mask_for_others(&file.path);
        Self { path, kind: file.kind_of_change(), lines, added, removed, is_generated }
    }
}

/// As plain text, with the `secrets` masked, and those that a settings file has itself.
pub(super) fn diff_lines(path: &str, before: &str, after: &str, mut secrets: Secrets) -> Vec<String> {
    // In code, what looks like a setting is mostly a variable.
    if !is_source(path) {
        secrets = secrets.and([before, after].into_iter().flat_map(|text| credentials_in(path, text)));
    }
    let input = InternedInput::new(before, after);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let printer = BasicLineDiffPrinter(&input.interner);
    let hunks = diff.unified_diff(&printer, UnifiedDiffConfig::default(), &input).to_string();
    // A carriage return inside a line must not hide what stands before it.
    secrets.mask(&hunks).lines().map(|line| clip(&plain(&line.replace('\r', " ")), LONGEST_LINE)).collect()
}

pub(super) fn is_generated(path: &str) -> bool {
    pattern!(r"[.-]lock(?:b|\.\w+)?$|go\.sum$|\.(?:min\.\w+|map|snap|svg)$|(?:^|/)(?:dist|vendor|node_modules)/|generated")
        .is_match(path.as_bytes())
}
