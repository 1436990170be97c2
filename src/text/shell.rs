//! Taking a shell line apart, well enough to see which programs it runs.

use super::file_name;

/// Words that come before the real command.
const WRAPPERS: [&str; 23] = [
    "!",
    "if",
    "then",
    "else",
    "do",
    "while",
    "{",
    "env",
    "exec",
    "time",
    "timeout",
    "nice",
    "command",
    "cross-env",
    "uv",
    "uvx",
    "poetry",
    "pipenv",
    "npx",
    "run",
    "sudo",
    "bundle",
    "xvfb-run",
];

/// One simple command.
#[derive(Debug)]
pub struct Step {
    pub words: Vec<String>,
    pub then: Then,
    /// It stands in `$(…)` or in backticks.
    pub is_substituted: bool,
}

/// What follows a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Then {
    And,
    Or,
    Pipe,
    /// `;` or a new line.
    Always,
    /// `&`, a bracket, or the end.
    Other,
}

impl Step {
    /// The program and its arguments, without wrappers, their options and variables.
    pub fn command(&self) -> Vec<&str> {
        let is_prefix = |word: &&str| {
            WRAPPERS.contains(word)
                || word.contains('=')
                || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        };
        self.words.iter().map(String::as_str).skip_while(is_prefix).collect()
    }

    /// The program's name, without its folder.
    pub fn program(&self) -> &str {
        self.command().first().map_or("", |program| file_name(program))
    }
}

pub fn steps(line: &str) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    let mut text = String::new();
    let mut is_substituted = false;
    let mut quote = None;
    let mut chars = line.chars().chain(['\0']).peekable();
    while let Some(c) = chars.next() {
        let then = match c {
            '\\' if quote != Some('\'') => {
                if let Some(escaped) = chars.next_if(|&next| next != '\0').filter(|&next| next != '\n') {
                    text.extend([c, escaped]);
                }
                continue;
            }
            '"' | '\'' if quote.is_none_or(|open| open == c) => {
                quote = if quote.is_some() { None } else { Some(c) };
                None
            }
            _ if quote.is_some() => None,
            '#' if text.is_empty() || text.ends_with([' ', '\t']) => {
                while chars.next_if(|&next| next != '\n' && next != '\0').is_some() {}
                continue;
            }
            '&' if chars.next_if_eq(&'&').is_some() => Some(Then::And),
            '&' if text.ends_with(['>', '<']) || chars.peek() == Some(&'>') => None,
            '|' if chars.next_if_eq(&'|').is_some() => Some(Then::Or),
            '|' => Some(Then::Pipe),
            ';' | '\n' => Some(Then::Always),
            '&' | '(' | ')' | '`' | '\0' => Some(Then::Other),
            _ => None,
        };
        let Some(then) = then else {
            text.push(c);
            continue;
        };
        let opens_substitution = (c == '(' && text.ends_with('$')) || (c == '`' && !is_substituted);
        match shlex::split(text.trim()) {
            Some(words) if !words.is_empty() => steps.push(Step { words, then, is_substituted }),
            // An operator after a closing bracket belongs to the step inside.
            _ => {
                if let Some(last) = steps.last_mut().filter(|last| last.then == Then::Other) {
                    last.then = then;
                }
            }
        }
        is_substituted = opens_substitution || (is_substituted && c != ')' && c != '`');
        text.clear();
    }
    steps
}
