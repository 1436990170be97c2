//! Finding in Claude Code's transcript that the person pressed Esc, which sends no event.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::Value;

use crate::sys::files::{self, MIB};

/// It goes on with " for tool use]" if a tool was running.
const MARK: &str = "[Request interrupted by user";
/// Little follows the mark until the next prompt.
const TAIL_BYTES: u64 = 256 << 10;
const LONGEST_LINE: u64 = 16 * MIB;

/// The person pressed Esc, and the agent has done nothing since.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interruption {
    pub at: Timestamp,
    /// The files that the agent's editing tools wrote since the last observation, each as
    /// they left it where the transcript shows that.
    pub edited: BTreeMap<PathBuf, Option<String>>,
    /// The shell commands that it ran in that time.
    pub commands: Vec<String>,
}

/// The interruption past the first `offset` bytes, unless the agent has used a tool since.
pub fn find(transcript: &str, offset: u64) -> Option<Interruption> {
    let path = Path::new(transcript);
    let tail = files::read_tail(path, TAIL_BYTES).ok()?;
    if !String::from_utf8_lossy(&tail).contains(MARK) {
        return None;
    }
    let (mut file, _) = files::open(path).ok()?;
    file.seek(SeekFrom::Start(offset)).ok()?;
    let mut reader = BufReader::new(file);
    let mut found = Interruption::default();
    let mut interrupted_at = None;
    let mut line = Vec::new();
    while reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).ok()? > 0 {
        let entry: Value = serde_json::from_slice(&line).unwrap_or_default();
        line.clear();
        if is_mark(&entry) {
            interrupted_at = entry["timestamp"].as_str().and_then(|time| time.parse().ok());
        }
        for call in blocks(&entry).filter(|block| block["type"] == "tool_use") {
            interrupted_at = None;
            note_call(&call["input"], &mut found);
        }
        note_result(&entry["toolUseResult"], &mut found);
    }
    Some(Interruption { at: interrupted_at?, ..found })
}

fn blocks(entry: &Value) -> impl Iterator<Item = &Value> {
    entry["message"]["content"].as_array().into_iter().flatten()
}

fn is_mark(entry: &Value) -> bool {
    let is_text_of_mark = |text: &Value| text.as_str().is_some_and(|text| text.starts_with(MARK));
    entry["type"] == "user"
        && (is_text_of_mark(&entry["message"]["content"])
            || blocks(entry).any(|block| is_text_of_mark(&block["text"])))
}

fn note_call(input: &Value, found: &mut Interruption) {
    if let Some(command) = input["command"].as_str() {
        found.commands.push(command.to_owned());
    }
}

/// The results of the Edit and Write tools have the whole file.
fn note_result(result: &Value, found: &mut Interruption) {
    let Some(path) = result["filePath"].as_str() else { return };
    let path = files::real_path(path.as_ref()).unwrap_or_else(|_| PathBuf::from(path));
    found.edited.insert(path, content_after(result));
}

fn content_after(result: &Value) -> Option<String> {
    if let Some(content) = result["content"].as_str() {
        return Some(content.to_owned());
    }
    let before = result["originalFile"].as_str()?;
    let old = result["oldString"].as_str().filter(|old| before.contains(old))?;
    let new = result["newString"].as_str()?;
    Some(if result["replaceAll"] == true { before.replace(old, new) } else { before.replacen(old, new, 1) })
}
