//! The list of the files that may hold tests, as they were pinned.
//!
//! It has each file's blob id. A clean file is not read until it changes, and its old content
//! then comes from git. For any other file the listing has a profile.

use std::borrow::Cow;

use crate::evidence::markers::{self, Profile};
use crate::evidence::tree::{self, BlobId, File, Source};
use crate::project::Root;

/// Stored as `id path NUL profile LF`, in the order of the paths.
pub struct Line<'a> {
    pub id: &'a BlobId,
    pub path: &'a str,
    /// As JSON; empty if git has the content.
    pub profile: Cow<'a, [u8]>,
}

impl<'a> Line<'a> {
    pub fn of(file: &'a File, root: &Root) -> Self {
        let mut profile = Vec::new();
        if file.source != Source::Index
            && let Some(tests) = TestsInFile::on_disk(root, &file.path)
        {
            profile = serde_json::to_vec(&tests.profile.abridged()).unwrap_or_default();
        }
        Self { id: &file.id, path: &file.path, profile: profile.into() }
    }
}

pub fn write(lines: &[Line]) -> Vec<u8> {
    let mut listing = Vec::new();
    for line in lines {
        listing.extend_from_slice(line.id);
        listing.extend_from_slice(line.path.as_bytes());
        listing.push(0);
        listing.extend_from_slice(&line.profile);
        listing.push(b'\n');
    }
    listing
}

pub fn parse(mut listing: &[u8]) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    while let Some((line, rest)) = first_line(listing) {
        lines.push(line);
        listing = rest;
    }
    lines
}

fn first_line(listing: &[u8]) -> Option<(Line<'_>, &[u8])> {
    let (id, rest) = listing.split_first_chunk()?;
    let (path, rest) = split_at_byte(rest, 0)?;
    let (profile, rest) = split_at_byte(rest, b'\n')?;
    Some((Line { id, path: str::from_utf8(path).ok()?, profile: profile.into() }, rest))
}

fn split_at_byte(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let at = bytes.iter().position(|&byte| byte == separator)?;
    Some((&bytes[..at], &bytes[at + 1..]))
}

#[derive(Clone, Default)]
pub struct TestsInFile {
    pub profile: Profile,
    /// The lines that switch tests off.
    pub skip_lines: Vec<String>,
}

impl TestsInFile {
    pub fn of(path: &str, content: &[u8]) -> Option<Self> {
        let (profile, skip_lines) = markers::profile(markers::language(path)?, content);
        Some(Self { profile, skip_lines })
    }

    pub fn on_disk(root: &Root, path: &str) -> Option<Self> {
        Self::of(path, &tree::read(&root.path.join(path))?)
    }
}
