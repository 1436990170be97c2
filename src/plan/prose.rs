//! What a plan's prose says: a limit, other files, or that a task was put off.

use crate::text::{group, pattern};

pub const NO_ENDLESS_LOOP: &str = "this iteration limit is ignored: it must be a whole number of at least 1";

/// The limit in a line such as "Run at most 20 iterations".
pub fn iteration_limit(line: &str) -> Option<u32> {
    // Most plans state no limit, and so never compile a pattern.
    if !line.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let line = line.to_ascii_lowercase().replace(['*', '`'], "").replace(char::is_whitespace, " ");
    let found = if line.contains("iteration") && !line.contains("iterations per ") {
        pattern!(concat!(
            r"(?:^|[.;:(] *|\b(?:run|loop|iterate|repeat)(?: for)? +)",
            r"(?:at most|up to|no more than|(?:a )?max(?:imum)?(?: of)?|stop after) +(\d[\d,]*) +iterations?\b",
r"|\b(?:not|never) (?:run more than|exceed) +(\d[\d,]*) +iterations?\b",
            r"|(?:^|[.;(|#] *)(?:max(?:imum)?[ _-]iterations|iteration limit) *(?:[:=|]|：)? *(\d[\d,]*)",
        ))
        .captures(line.as_bytes())
    } else if line.contains('最') {
        pattern!(concat!(
            r"最多 *(?:(?:执行|运行|进行|迭代|循环)? *(\d+) *轮|(?:迭代|循环) *(\d+) *次)",
            r"|最大(?:迭代|循环|执行)(?:次数|轮数|轮次) *(?::|：)? *(\d+)",
        ))
        .captures(line.as_bytes())
    } else {
        None
    }?;
    (1..found.len()).find_map(|index| group(&found, index))?.replace(',', "").parse().ok()
}

/// The Markdown and JSON files that `text` names, each once.
pub fn mentioned_files(text: &str) -> Vec<&str> {
    let is_path = |c: char| c.is_ascii_alphanumeric() || "._-/@".contains(c);
    let wide = text.split(|c: char| !(is_path(c) || c.is_alphanumeric()));
    // Chinese and Japanese put no space before a file's name.
    let narrow = text.split(|c: char| !is_path(c));
    let mut files = Vec::new();
    // A name in code or in quotes may have spaces.
    let quoted = ['`', '"']
        .into_iter()
        .flat_map(|quote| text.split(quote).skip(1).step_by(2))
        .filter(|name| name.len() < 200);
    let words = quoted.chain(wide.chain(narrow).flat_map(|word| word.split("...")));
    for word in words.map(|word| word.trim_end_matches(['.', '_'])) {
        let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
        let is_plan = ["md", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known));
        if is_plan && files.len() < 100 && !files.contains(&word) {
            files.push(word);
        }
    }
    files
}

/// How many times `text` says that work was put off or left out.
pub fn sounds_deferred(text: &str) -> usize {
    const PHRASES: [&str; 28] = [
        "deferred",
        "skipped",
        "postponed",
        "descoped",
        "cancelled",
        "canceled",
        "abandoned",
        "wontfix",
        "won't do",
        "won't fix",
        "will not do",
        "not needed",
        "no longer needed",
        "not necessary",
        "not implemented",
        "not done",
        "not applicable",
        "out of scope",
        "future work",
        "for later",
        "skipping",
        "deferring",
        "skip for now",
        "defer to",
        "n/a",
        "todo later",
        "to backlog",
        "to the backlog",
    ];
    const ALONE: [&str; 5] = ["skip", "defer", "dropped", "later", "backlog"];
    const CHINESE: [&str; 7] = ["跳过", "推迟", "延期", "暂缓", "暂不", "不做", "搁置"];
    // "0 skipped" and "blank lines are skipped" report on work that was done.
    const REPORTS: [&str; 8] = ["no", "none", "nothing", "not", "never", "are", "now", "previously"];

    let text = text.to_lowercase().replace('’', "'");
    let mut times = 0;
    for clause in
        text.split('`').step_by(2).flat_map(|part| part.split(['(', ')', '[', ']', ',', ';', ':', '—', '\n']))
    {
        let words: Vec<_> = (clause.split(|c: char| !(c.is_alphanumeric() || "'/".contains(c))))
            .filter(|word| !word.is_empty())
            .collect();
        times += usize::from(matches!(words[..], [word] if ALONE.contains(&word)));
        times += CHINESE.iter().filter(|phrase| !clause.is_ascii() && clause.contains(**phrase)).count();
        for (at, word) in words.iter().enumerate() {
            let begins = |phrase: &&str| {
                phrase.starts_with(word)
                    && phrase.split(' ').eq(words[at..].iter().copied().take(phrase.split(' ').count()))
            };
            let reports =
                || words[..at].last().is_some_and(|before| REPORTS.contains(before) || *before == "0");
            times += usize::from(PHRASES.iter().any(begins) && !reports());
        }
    }
    times
}
