//! Reading the config, with errors that say where and what to do.

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Deserializer, de};

use super::globs::Globs;
use super::{Config, FILE_NAME, JudgeSetting};
use crate::text::{Decoded, one_line};

pub fn parse(bytes: &[u8]) -> Result<Config> {
    let text = tidy(&Decoded::new(bytes).text);
    let config: Config = toml::from_str(&text).map_err(|error| explain(&text, &error))?;
    if let JudgeSetting::Table(judge) = &config.judge
        && judge.agent.is_some() == judge.command.is_some()
    {
        bail!("{FILE_NAME}: [judge] needs either `agent` or `command`\nhint: write agent = \"claude\"");
    }
    if config.run.agent.is_some() && config.run.agent_command.is_some() {
        bail!("{FILE_NAME}: [run] has both `agent` and `agent_command`\nhint: keep one");
    }
    Ok(config)
}

/// Some old Windows tools end a file with Ctrl-Z.
const END_OF_FILE_MARK: char = '\u{1a}';

/// Turns line ends and spaces that TOML rejects into ones that it accepts.
fn tidy(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let text = text.trim_end_matches(END_OF_FILE_MARK);
    // Finding strings by their quotes is rough, so valid TOML is left alone.
    if text.contains(is_non_ascii_space) && text.parse::<toml::Table>().is_err() {
        return with_ascii_spaces_outside_strings(text);
    }
    text.to_owned()
}

fn is_non_ascii_space(c: char) -> bool {
    c.is_whitespace() && !c.is_ascii()
}

fn with_ascii_spaces_outside_strings(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    let mut open_quote = None;
    for c in text.chars() {
        if let Some(quote) = open_quote {
            if c == quote || c == '\n' {
                open_quote = None;
            }
            result.push(c);
        } else if is_non_ascii_space(c) {
            result.push(' ');
        } else {
            if c == '"' || c == '\'' {
                open_quote = Some(c);
            }
            result.push(c);
        }
    }
    result
}

fn explain(text: &str, error: &toml::de::Error) -> anyhow::Error {
    let before_error = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let line_number = before_error.matches('\n').count() + 1;
    if let Some(explanation) = explain_unknown_name(error.message()) {
        return anyhow!("{FILE_NAME}:{line_number}: {explanation}");
    }
    let line = text.lines().nth(line_number - 1).unwrap_or_default();
    anyhow!("{FILE_NAME}:{line_number}: `{}`: {}", one_line(line, 80), reword(error.message(), line))
}

/// If serde's `message` is about an unknown key or value, suggests the nearest known one.
fn explain_unknown_name(message: &str) -> Option<String> {
    if !message.starts_with("unknown ") {
        return None;
    }
    // serde lists the unknown name and then the known ones, each in backticks.
    let names: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    let (unknown, known) = names.split_first()?;
    let nearest =
        known.iter().max_by(|a, b| similarity(unknown, a).total_cmp(&similarity(unknown, b))).unwrap_or(&"");
    let kind = if message.starts_with("unknown field") { "key" } else { "value" };
    Some(format!(
        "unknown {kind} `{unknown}`\nhint: did you mean `{nearest}`? Known here: {}",
        known.join(", ")
    ))
}

/// A known name that is part of the unknown one wins, as `iterations` does for `max_iterations`.
fn similarity(unknown: &str, known: &str) -> f64 {
    let bonus = if unknown.contains(known) { 1.0 } else { 0.0 };
    strsim::jaro_winkler(unknown, known) + bonus
}

/// Replaces those of serde's messages that speak of Rust's types.
fn reword<'m>(message: &'m str, line: &str) -> &'m str {
    if message.starts_with("invalid type: string") && message.contains("nonzero") {
        "write the number without quotes"
    } else if message.contains("expected a nonzero") {
        "it must be a whole number of at least 1; there is no endless setting"
    } else if line.trim() == "[check]" {
        "checks are a list\nhint: write [[check]]"
    } else {
        message
    }
}

/// A command that is not blank, since a blank one always passes.
pub fn command<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    let command = String::deserialize(from)?;
    if command.trim().is_empty() {
        return Err(de::Error::custom(
            "the command is empty\nhint: write one that fails until the work is done",
        ));
    }
    Ok(command)
}

/// A valid pattern.
pub fn report<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    let pattern = Option::<String>::deserialize(from)?;
    Globs::try_from(Vec::from_iter(pattern.clone())).map_err(de::Error::custom)?;
    Ok(pattern)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_name_the_line_and_the_fix() {
        for (name, text, want) in [
            (
                "a misspelt key",
                "\n[limits]\niteratons = 3",
                "ralph-gate.toml:3: unknown key `iteratons`\nhint: did you mean `iterations`?",
            ),
            ("a key with a prefix", "[limits]\nmax_iterations = 3", "did you mean `iterations`?"),
            (
                "a misspelt value",
                "activation = 'manuel'",
                ":1: unknown value `manuel`\nhint: did you mean `manual`?",
            ),
            (
                "a timeout without a unit",
                "[[check]]\nrun = 'a'\ntimeout = 90",
                ":3: `timeout = 90`: `90` has no unit\nhint: write \"90s\"",
            ),
            (
                "zero iterations",
                "[limits]\niterations = 0",
                ":2: `iterations = 0`: it must be a whole number of at least 1",
            ),
            ("a quoted number", "[limits]\niterations = '7'", "without quotes"),
            ("a negative cost", "[limits]\ncost = -1", "not a cost above zero"),
            ("a deadline that is no time", "[limits]\ndeadline = 'soon'", "`soon` is not a time"),
            ("a check without a command", "[[check]]\nname = 'a'", "missing field `run`"),
            ("a blank command", "[[check]]\nrun = ' '", "the command is empty"),
            ("single brackets", "[check]\nrun = 'a'", "write [[check]]"),
            ("a broken pattern", "protect = ['a[']", "unclosed character class"),
            ("a pattern outside the root", "protect = ['../a']", "not a path inside the root"),
            (
                "a judge in a word",
                "judge = 'off'",
                ":1: `judge = 'off'`: invalid type: string \"off\", expected `false`, or",
            ),
            ("a misspelt key of the judge", "[judge]\nagnet = 'claude'", ":2: unknown key `agnet`"),
            ("a judge without an agent", "[judge]\nmodel = 'haiku'", "either `agent` or `command`"),
        ] {
            let error = parse(text.as_bytes()).expect_err(name).to_string();
            assert!(error.contains(want), "{name}: {error}");
        }
    }

    #[test]
    fn a_config_reads_the_same_however_it_was_saved() {
        let text = "[[check]]\nrun = 'echo é\u{a0}à la crème'\n[limits]\ntime = '8h'\ndeadline = 22:00:00\ncost = 20\n";
        let want = parse(text.as_bytes()).unwrap();
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let legacy = encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
        for (name, bytes) in [
            ("UTF-8 with a byte order mark", format!("\u{feff}{text}").into_bytes()),
            ("lone CRs", text.replace('\n', "\r").into_bytes()),
            ("no-break and full-width spaces", text.replace(" = ", "\u{a0}=\u{3000}").into_bytes()),
            ("UTF-16", utf16),
            ("Windows-1252", legacy),
        ] {
            assert_eq!(parse(&bytes).expect(name), want, "{name}");
        }
        assert_eq!(serde_json::from_str::<Config>(&serde_json::to_string(&want).unwrap()).unwrap(), want);
    }
}
