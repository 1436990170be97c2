//! Counting tokens in Claude Code's transcripts, reading only what is new.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Deserialize;

use crate::store::Cursor;
use crate::sys::files::{self, MIB};
use crate::text::Digest;

/// The lines of one message are written close together.
const RECENT: usize = 16;
const LONGEST_LINE: u64 = 16 * MIB;

pub type Cursors = BTreeMap<String, Cursor>;

#[derive(Deserialize)]
struct Line {
    timestamp: Option<Timestamp>,
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    id: String,
    usage: Usage,
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
}

pub fn size(transcript: Option<&str>) -> u64 {
    transcript.and_then(|path| std::fs::metadata(path).ok()).map_or(0, |meta| meta.len())
}

/// The session's transcript and those of its subagents.
fn parts(transcript: &str) -> Vec<String> {
    let subagents = Path::new(transcript).with_extension("").join("subagents");
    let paths = subagents.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_transcript = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "jsonl");
    let paths = paths.filter(is_transcript).filter_map(|path| path.into_os_string().into_string().ok());
    paths.chain([transcript.to_owned()]).collect()
}

/// Leaves all that has been written so far out of the count.
pub fn skip_to_end(cursors: &mut Cursors, transcript: &str) {
    let at_end = |path: String| {
        let offset = size(Some(&path));
        (path, Cursor { offset, recent: Vec::new() })
    };
    *cursors = parts(transcript).into_iter().map(at_end).collect();
}

/// The tokens of messages not counted before. Those older than `since` are left out.
pub fn new_tokens(cursors: &mut Cursors, transcript: &str, since: Option<Timestamp>) -> u64 {
    let (mut old, mut total) = (std::mem::take(cursors), 0_u64);
    for path in parts(transcript) {
        let mut cursor = old.remove(&path).unwrap_or_default();
        // A transcript may not exist yet, and that is no fault.
        total = total.saturating_add(advance(&mut cursor, &path, since).unwrap_or(0));
        cursors.insert(path, cursor);
    }
    total
}

fn advance(cursor: &mut Cursor, path: &str, since: Option<Timestamp>) -> std::io::Result<u64> {
    let (mut file, size) = files::open(path.as_ref())?;
    if size < cursor.offset {
        cursor.offset = 0;
    }
    file.seek(SeekFrom::Start(cursor.offset))?;
    let mut reader = BufReader::with_capacity(64 << 10, file.take(size - cursor.offset));
    let mut counted: HashMap<_, _> = cursor.recent.iter().copied().collect();
    let (mut total, mut line) = (0_u64, Vec::new());
    loop {
        line.clear();
        let length = reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? as u64;
        let parsed = serde_json::from_slice::<Line>(&line).ok();
        // Half a line is read again once it is whole.
        if length < LONGEST_LINE && !line.ends_with(b"\n") && parsed.is_none() {
            return Ok(total);
        }
        cursor.offset += length;
        let Some(Line { timestamp, message: Message { id, usage } }) = parsed else { continue };
        if timestamp.is_some_and(|time| since.is_some_and(|since| time < since)) {
            continue;
        }
        // Each content block has a line, which repeats the whole message's usage.
        let parts = [usage.input_tokens, usage.output_tokens, usage.cache_creation_input_tokens];
        let (id, tokens) = (Digest::of(id), parts.into_iter().flatten().fold(0, u64::saturating_add));
        let before = counted.entry(id).or_default();
        total = total.saturating_add(tokens.saturating_sub(*before));
        *before = tokens.max(*before);
        cursor.recent.retain(|(other, _)| *other != id);
        cursor.recent.push((id, *before));
        cursor.recent.drain(..cursor.recent.len().saturating_sub(RECENT));
    }
}
