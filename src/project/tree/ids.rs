//! Asking git for the ids of files that are not in its index as they are.
//!
//! Git may convert a file before it hashes it, or hash by SHA-256. An id of our own
//! would then change with a commit, which would pass for progress.

use std::path::Path;
use std::time::Duration;

use super::content::BlobId;
use super::listing::parse_id;
use crate::sys::git::Git;

/// The id of each of `files`, which lie in the worktree at `top`. `None` if git fails.
pub(super) fn of_files(top: &Path, files: &[&Path], time_limit: Duration) -> Option<Vec<BlobId>> {
    let mut input = Vec::new();
    for file in files {
        push_quoted(&mut input, file.strip_prefix(top).ok()?);
    }
    let output =
        Git::new(top, time_limit).bytes(&["hash-object", "--stdin-paths"], Some(input), usize::MAX).ok()?;
    output.trim_ascii().split(|&byte| byte == b'\n').map(parse_id).collect()
}

/// The id of a link, whose content is its `target`.
pub(super) fn of_link(top: &Path, target: Vec<u8>, time_limit: Duration) -> Option<BlobId> {
    parse_id(&Git::new(top, time_limit).bytes(&["hash-object", "--stdin"], Some(target), 100).ok()?)
}

/// One line, in git's quotes.
fn push_quoted(input: &mut Vec<u8>, path: &Path) {
    input.push(b'"');
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b'"' | b'\\' | b'\n' | b'\r' => input.extend(format!("\\{byte:03o}").bytes()),
            _ => input.push(byte),
        }
    }
    input.extend(b"\"\n");
}
