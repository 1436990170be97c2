//! Telling apart the lines of packages that are tested side by side.

use serde::Deserialize;

use crate::text::pattern;

/// The label that a tool has put before a line, and the line itself.
///
/// Ordinary text may look the same, as "error: no such file" does.
pub fn split_prefix(line: &str) -> Option<(&str, &str)> {
    if line.starts_with(' ') {
        return None;
    }
    let prefix = pattern!(concat!(
        // turbo has "web:test:", pnpm and bun "packages/web test:", lerna and nx "web:".
        r"^(?:[\w@./-]+(?::[A-Za-z][\w:.-]*| [\w:.-]+)?:",
        // concurrently and yarn, but not Maven's "[INFO]".
        r"|\[[a-z\d@][^\]]*\]:?",
        // docker compose.
        r"|[A-Za-z][\w.-]* +\|)(?: |$)",
    ));
    if let Some(found) = prefix.find(line.as_bytes()) {
        let (label, text) = line.split_at(found.end());
        return Some((label.trim_end_matches([' ', ':']), text));
    }
    // pnpm shows the command that it starts as "packages/web test$ mocha".
    let (label, _) = line.split_once("$ ")?;
    if label.matches(' ').count() == 1 { Some(line.split_at(label.len())) } else { None }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct GoEvent {
    #[serde(alias = "ImportPath")]
    package: String,
    #[serde(default)]
    output: String,
}

/// The package and the text in a line of `go test -json`.
pub fn split_go_event(line: &str) -> Option<(String, String)> {
    if !line.starts_with("{\"") || !line.contains("\"Action\":") {
        return None;
    }
    let GoEvent { package, output } = serde_json::from_str(line).ok()?;
    // The compiler speaks of "shop [shop.test]".
    Some((package.split(' ').next()?.to_owned(), output.trim_end().to_owned()))
}
