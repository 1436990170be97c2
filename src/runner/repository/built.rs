//! Telling source that a build has written from source that an agent has. Both may lie in an ignored `lib/`.

use std::path::{Path, PathBuf};

use crate::sys::files::{self, MIB};
use crate::text::pattern;

/// Whether the file says so, or is a copy or a translation of one of the `sources`. All paths are from `top`.
pub(super) fn is_built(top: &Path, path: &Path, sources: &[PathBuf]) -> bool {
    let read =
        |path: &Path| files::read(&top.join(path), 16 * MIB, "file").ok().flatten().unwrap_or_default();
    let bytes = read(path);
    let says_so = pattern!(
        r"(?i)@generated|do not edit|auto(?:-|matically )?generated|generated (?:by|from|file|code)"
    );
    let is_compiled = pattern!(r#"sourceMappingURL=|\(exports, ?["']__esModule|__webpack_"#);
    if says_so.is_match(&bytes[..bytes.len().min(1000)]) || is_compiled.is_match(&bytes) {
        return true;
    }
    let has_ending =
        |path: &Path, endings: &[&str]| endings.iter().any(|end| path.to_string_lossy().ends_with(end));
    let is_javascript = has_ending(path, &[".js", ".cjs", ".mjs", ".d.ts", ".d.cts", ".d.mts"]);
    let mut namesakes =
        sources.iter().filter(|source| *source != path && source.file_prefix() == path.file_prefix());
    namesakes.any(|source| {
        (is_javascript
            && has_ending(source, &[".ts", ".cts", ".mts", ".tsx", ".jsx", ".vue", ".svelte", ".coffee"]))
            || (!bytes.is_empty() && read(source) == bytes)
    })
}
