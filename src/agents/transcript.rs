//! Counting tokens in Claude Code's transcripts, reading only what is new.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::project::walk::Walker;
use crate::sys::files::{self, MIB};
use crate::text::Digest;

/// The lines of one message are written close together.
const RECENT: usize = 16;
const LONGEST_LINE: u64 = 16 * MIB;

/// For each file of a transcript, how far its tokens have been counted.
pub type Cursors = BTreeMap<String, Cursor>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    pub offset: u64,
    /// The last messages and their tokens; later lines may repeat them.
    pub recent: Vec<(Digest, u64)>,
}

#[derive(Deserialize)]
struct TranscriptLine {
    timestamp: Option<Timestamp>,
    message: TranscriptMessage,
}

#[derive(Deserialize)]
struct TranscriptMessage {
    id: String,
    usage: Usage,
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
}

impl Usage {
    fn tokens(&self) -> u64 {
        let parts = [self.input_tokens, self.output_tokens, self.cache_creation_input_tokens];
        parts.into_iter().flatten().fold(0, u64::saturating_add)
    }
}

pub fn size(transcript: &str) -> u64 {
    std::fs::metadata(transcript).map_or(0, |meta| meta.len())
}

pub fn last_written(transcript: &str) -> Option<Timestamp> {
    std::fs::metadata(transcript).ok()?.modified().ok()?.try_into().ok()
}

/// The transcripts of the session's subagents and workflows, and its own.
fn parts(transcript: &str) -> Vec<String> {
    let subagents = Path::new(transcript).with_extension("").join("subagents");
    let mut parts = Vec::new();
    for entry in Walker::new(&subagents).entries() {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        if !is_folder && let Some(path) = entry.path().to_str().filter(|path| path.ends_with(".jsonl")) {
            parts.push(path.to_owned());
        }
    }
    parts.push(transcript.to_owned());
    parts
}

/// Cursors that leave all that has been written so far out of the count.
pub fn cursors_at_end(transcript: &str) -> Cursors {
    let mut cursors = Cursors::new();
    for path in parts(transcript) {
        let offset = size(&path);
        cursors.insert(path, Cursor { offset, recent: Vec::new() });
    }
    cursors
}

/// The tokens of the messages past `cursors`, which are moved on. Those older than `since` are left out.
pub fn count_tokens(transcript: &str, cursors: &mut Cursors, since: Option<Timestamp>) -> u64 {
    let mut earlier = std::mem::take(cursors);
    let mut tokens = 0_u64;
    for path in parts(transcript) {
        let mut cursor = earlier.remove(&path).unwrap_or_default();
        // A transcript may not exist yet, and that is no fault.
        tokens = tokens.saturating_add(advance(&mut cursor, &path, since).unwrap_or(0));
        cursors.insert(path, cursor);
    }
    tokens
}

fn advance(cursor: &mut Cursor, path: &str, since: Option<Timestamp>) -> io::Result<u64> {
    let (mut file, size) = files::open(path.as_ref())?;
    if size < cursor.offset {
        cursor.offset = 0;
    }
    file.seek(SeekFrom::Start(cursor.offset))?;
    let mut reader = BufReader::with_capacity(64 << 10, file.take(size - cursor.offset));
    let mut counted: HashMap<_, _> = cursor.recent.iter().copied().collect();
    let mut total = 0_u64;
    let mut line = Vec::new();
    loop {
        line.clear();
        let length = reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? as u64;
        let parsed = serde_json::from_slice::<TranscriptLine>(&line).ok();
        // Half a line is read again once it is whole.
        if length < LONGEST_LINE && !line.ends_with(b"\n") && parsed.is_none() {
            return Ok(total);
        }
        cursor.offset += length;
        let Some(TranscriptLine { timestamp, message }) = parsed else { continue };
        if timestamp.is_some_and(|time| since.is_some_and(|since| time < since)) {
            continue;
        }
        // Each content block has a line, which repeats the whole message's usage.
        let id = Digest::of(message.id);
        let tokens = message.usage.tokens();
        let before = counted.entry(id).or_default();
        total = total.saturating_add(tokens.saturating_sub(*before));
        *before = tokens.max(*before);
        cursor.recent.retain(|(other, _)| *other != id);
        cursor.recent.push((id, *before));
        cursor.recent.drain(..cursor.recent.len().saturating_sub(RECENT));
    }
}
