//! Reading the config, with errors that say where and what to do.

use anyhow::{Result, anyhow, bail};
use serde::{Deserialize, Deserializer, de};

use super::{Config, FILE_NAME};
use crate::text::{Decoded, one_line};

pub fn parse(bytes: &[u8]) -> Result<Config> {
    let text = tidy(&Decoded::new(bytes).text);
    let config: Config = toml::from_str(&text).map_err(|error| explain(&text, &error))?;
    if config.judge.as_ref().is_some_and(|judge| judge.agent.is_some() == judge.command.is_some()) {
        bail!("{FILE_NAME}: [judge] needs either `agent` or `command`\nhint: write agent = \"claude\"");
    }
    if config.run.agent.is_some() && config.run.agent_command.is_some() {
        bail!("{FILE_NAME}: [run] has both `agent` and `agent_command`\nhint: keep one");
    }
    Ok(config)
}

/// Line ends and spaces as TOML wants them. Spaces inside strings stay as they are.
fn tidy(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut text = text.trim_end_matches('\u{1a}').to_owned();
    let is_odd = |c: char| c.is_whitespace() && !c.is_ascii();
    if text.contains(is_odd) && text.parse::<toml::Table>().is_err() {
        let mut quote = None;
        let outside_strings = |c: char| {
            match (quote, c) {
                (None, '"' | '\'') => quote = Some(c),
                (Some(open), _) if c == open || c == '\n' => quote = None,
                _ => {}
            }
            if quote.is_none() && is_odd(c) { ' ' } else { c }
        };
        text = text.chars().map(outside_strings).collect();
    }
    text
}

fn explain(text: &str, error: &toml::de::Error) -> anyhow::Error {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let line = before.matches('\n').count() + 1;
    let source = text.lines().nth(line - 1).unwrap_or_default();
    let message = error.message();
    // serde lists the unknown name and then the known ones, each in backticks.
    let mut names = message.split('`').skip(1).step_by(2);
    if let (true, Some(unknown)) = (message.starts_with("unknown "), names.next()) {
        let known: Vec<_> = names.collect();
        let likeness =
            |name: &str| strsim::jaro_winkler(unknown, name) + f64::from(u8::from(unknown.contains(name)));
        let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or(&"");
        let kind = if message.starts_with("unknown field") { "key" } else { "value" };
        return anyhow!(
            "{FILE_NAME}:{line}: unknown {kind} `{unknown}`\nhint: did you mean `{nearest}`? Known here: {}",
            known.join(", ")
        );
    }
    let message = match message {
        _ if message.starts_with("invalid type: string") && message.contains("nonzero") => {
            "write the number without quotes"
        }
        _ if message.contains("expected a nonzero") => {
            "it must be a whole number of at least 1; there is no endless setting"
        }
        _ if source.trim() == "[check]" => "checks are a list\nhint: write [[check]]",
        _ => message,
    };
    anyhow!("{FILE_NAME}:{line}: `{}`: {message}", one_line(source, 80))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_name_the_line_and_the_fix() {
        for (text, want) in [
            (
                "\n[limits]\niteratons = 3",
                "ralph-gate.toml:3: unknown key `iteratons`\nhint: did you mean `iterations`?",
            ),
            ("[limits]\nmax_iterations = 3", "did you mean `iterations`?"),
            ("activation = 'manuel'", ":1: unknown value `manuel`\nhint: did you mean `manual`?"),
            (
                "[[check]]\nrun = 'a'\ntimeout = 90",
                ":3: `timeout = 90`: `90` has no unit\nhint: write \"90s\"",
            ),
            ("[limits]\niterations = 0", ":2: `iterations = 0`: it must be a whole number of at least 1"),
            ("[limits]\niterations = '7'", "without quotes"),
            ("[limits]\ncost = -1", "not a cost above zero"),
            ("[limits]\ndeadline = 'soon'", "`soon` is not a time"),
            ("[[check]]\nname = 'a'", "missing field `run`"),
            ("[[check]]\nrun = ' '", "the command is empty"),
            ("[check]\nrun = 'a'", "write [[check]]"),
            ("protect = ['a[']", "unclosed character class"),
            ("protect = ['../a']", "not a path inside the root"),
            ("[judge]\nmodel = 'haiku'", "either `agent` or `command`"),
        ] {
            let error = parse(text.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(want), "{error}");
        }
    }

    #[test]
    fn a_config_reads_the_same_however_it_was_saved() {
        let text = "[[check]]\nrun = 'echo é\u{a0}à la crème'\n[limits]\ntime = '8h'\ndeadline = 22:00:00\ncost = 20\n";
        let want = parse(text.as_bytes()).unwrap();
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let legacy = encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
        let retyped =
            [format!("\u{feff}{text}"), text.replace('\n', "\r"), text.replace(" = ", "\u{a0}=\u{3000}")];
        for bytes in retyped.map(String::into_bytes).into_iter().chain([utf16, legacy]) {
            assert_eq!(parse(&bytes).unwrap(), want);
        }
        assert_eq!(serde_json::from_str::<Config>(&serde_json::to_string(&want).unwrap()).unwrap(), want);
    }
}
