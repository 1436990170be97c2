//! How large a plan may be, so that reading one never runs out of memory.

use anyhow::{Result, bail};

pub const MOST_TASKS: usize = 100_000;
/// The parsers make a node or two for each sign, whatever its meaning.
const MOST_SIGNS: usize = 2_500_000;
const HINT: &str = "hint: split it, or move what is finished to another file";

pub fn check_tasks(tasks: usize) -> Result<()> {
    if tasks > MOST_TASKS {
        bail!("the plan has more than 100,000 tasks\n{HINT}");
    }
    Ok(())
}

/// For use before any parser sees the text.
pub fn check_signs(text: &str) -> Result<()> {
    let is_sign = |byte: &u8| matches!(byte, b'\n' | b'\r') || (byte.is_ascii_punctuation() && *byte != b'"');
    if text.len() > MOST_SIGNS && text.bytes().filter(is_sign).count() > MOST_SIGNS {
        bail!(
            "the plan is too large: it may have 100,000 tasks, and 2,500,000 line ends and punctuation marks\n{HINT}"
        );
    }
    Ok(())
}

/// Roughly how much of a plan's prose is kept as its goal.
pub(super) const GOAL_BYTES: usize = 8000;
