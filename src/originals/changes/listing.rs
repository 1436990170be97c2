//! The list of the files as they were pinned.
//!
//! It has each file's blob id. A clean file is not read until it changes, and its old content
//! then comes from git. Of any other, the listing keeps the content if the tests may need it.

use std::borrow::Cow;

use encoding_rs::mem::{decode_latin1, encode_latin1_lossy};
use serde::{Deserialize, Serialize};

use crate::project::Root;
use crate::project::tree::{self, BlobId, File, FileSource};
use crate::suite::{FileRole, Suite, role_of};

const MOST_KEPT_BYTES: usize = 16 << 20;

/// Stored as `id path NUL kept LF`, in the order of the paths.
pub struct ListingLine<'a> {
    pub id: &'a BlobId,
    pub path: &'a str,
    /// A [`KeptContent`] as JSON; empty if git has the content.
    pub kept: Cow<'a, [u8]>,
}

/// What is known of a file that git does not have.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct KeptContent {
    /// A character for each byte.
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<String>,
    /// These two stand in where there is no content. The first release kept only them.
    pub tests: usize,
    pub skips: usize,
}

impl KeptContent {
    pub fn content(&self) -> Option<Vec<u8>> {
        Some(encode_latin1_lossy(self.content.as_ref()?).into_owned())
    }
}

/// A line for each of `files`. `is_script` tells those that a check runs.
pub fn lines_of<'a>(
    files: impl Iterator<Item = &'a File>,
    root: &Root,
    is_script: impl Fn(&str) -> bool,
) -> Vec<ListingLine<'a>> {
    let mut lines = Vec::new();
    let mut not_in_git = Vec::new();
    for file in files {
        if file.source != FileSource::Index {
            not_in_git.push((lines.len(), role_of(&file.path)));
        }
        let kept: &[u8] = if file.source == FileSource::Index { b"" } else { b"{}" };
        lines.push(ListingLine { id: &file.id, path: &file.path, kept: kept.into() });
    }

    // The product's code is only for telling if a test passed before, so the room goes to the rest first.
    not_in_git.retain(|&(index, role)| role != FileRole::Other || is_script(lines[index].path));
    not_in_git.sort_by_key(|(_, role)| matches!(role, FileRole::Code(_) | FileRole::TestData));
    let mut room = MOST_KEPT_BYTES;
    for (index, role) in not_in_git {
        let language = role.language_of_tests();
        if room == 0 && language.is_none() {
            continue;
        }
        let Some(bytes) = tree::read(&root.path.join(lines[index].path)) else { continue };
        let mut kept = KeptContent::default();
        if room > 0 {
            kept.content = Some(decode_latin1(&bytes).into_owned());
        } else if let Some(language) = language {
            let tests = Suite::read(&super::text_of(&bytes), language).tests;
            kept.skips = tests.iter().filter(|test| !test.skips.is_empty()).count();
            kept.tests = tests.len();
        }
        room = room.saturating_sub(bytes.len().max(4096));
        lines[index].kept = serde_json::to_vec(&kept).unwrap_or_default().into();
    }
    lines
}

pub fn write(lines: &[ListingLine]) -> Vec<u8> {
    let mut listing = Vec::new();
    for line in lines {
        listing.extend_from_slice(line.id);
        listing.extend_from_slice(line.path.as_bytes());
        listing.push(0);
        listing.extend_from_slice(&line.kept);
        listing.push(b'\n');
    }
    listing
}

pub fn parse(mut listing: &[u8]) -> Vec<ListingLine<'_>> {
    let mut lines = Vec::new();
    while let Some((line, rest)) = first_line(listing) {
        lines.push(line);
        listing = rest;
    }
    lines
}

fn first_line(listing: &[u8]) -> Option<(ListingLine<'_>, &[u8])> {
    let (id, rest) = listing.split_first_chunk()?;
    let (path, rest) = split_at_byte(rest, 0)?;
    let (kept, rest) = split_at_byte(rest, b'\n')?;
    Some((ListingLine { id, path: str::from_utf8(path).ok()?, kept: kept.into() }, rest))
}

fn split_at_byte(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let at = bytes.iter().position(|&byte| byte == separator)?;
    Some((&bytes[..at], &bytes[at + 1..]))
}
