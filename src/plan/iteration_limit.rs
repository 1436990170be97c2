//! The iteration limit that a plan states in its prose.

use regex::bytes::Regex;

use crate::text::{group, pattern};

pub const NO_ENDLESS_LOOP: &str = "this iteration limit is ignored: it must be a whole number of at least 1";

/// The limit in a line such as "Run at most 20 iterations".
pub fn find(line: &str) -> Option<u32> {
    // Most plans state no limit. The cheap tests come first, so that those never compile a pattern.
    if !line.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let line = line.to_ascii_lowercase().replace(['*', '`'], "").replace(char::is_whitespace, " ");
    let pattern = if line.contains("iteration") && !line.contains("iterations per ") {
        english_pattern()
    } else if line.contains('最') {
        chinese_pattern()
    } else {
        return None;
    };
    let found = pattern.captures(line.as_bytes())?;
    // Each wording has a group of its own for the number, and only one has matched.
    let number = (1..found.len()).find_map(|index| group(&found, index))?;
    number.replace(',', "").parse().ok()
}

fn english_pattern() -> &'static Regex {
    pattern!(concat!(
        // "Run at most 20 iterations"
        r"(?:^|[.;:(] *|\b(?:run|loop|iterate|repeat)(?: for)? +)",
        r"(?:at most|up to|no more than|(?:a )?max(?:imum)?(?: of)?|stop after) +(\d[\d,]*) +iterations?\b",
        // "Do not exceed 20 iterations"
        r"|\b(?:not|never) (?:run more than|exceed) +(\d[\d,]*) +iterations?\b",
        // "Max iterations: 20"
        r"|(?:^|[.;(|#] *)(?:max(?:imum)?[ _-]iterations|iteration limit) *(?:[:=|]|：)? *(\d[\d,]*)",
    ))
}

fn chinese_pattern() -> &'static Regex {
    pattern!(concat!(
        // "Run at most 20 rounds"
        r"最多 *(?:(?:执行|运行|进行|迭代|循环)? *(\d+) *轮|(?:迭代|循环) *(\d+) *次)",
        // "Maximum number of iterations: 20"
        r"|最大(?:迭代|循环|执行)(?:次数|轮数|轮次) *(?::|：)? *(\d+)",
    ))
}
