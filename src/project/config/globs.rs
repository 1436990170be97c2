//! Lists of path patterns, for `protect` and `inputs`.

use globset::{Glob, GlobBuilder, GlobSet};
use serde::{Deserialize, Serialize};

/// Valid patterns, relative to the root. One that matches a folder covers everything in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs(Vec<String>);

impl TryFrom<Vec<String>> for Globs {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, String> {
        let mut checked = Vec::new();
        for written in &patterns {
            checked.push(checked_pattern(written)?);
        }
        Ok(Self(checked))
    }
}

impl Globs {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn patterns(&self) -> &[String] {
        &self.0
    }

    /// For each pattern: its leading folders that have no wildcard, and its matcher.
    pub fn matchers(&self) -> impl Iterator<Item = (String, GlobSet)> {
        self.0.iter().filter_map(|pattern| Some((before_wildcards(pattern), matcher(pattern).ok()?)))
    }
}

/// The pattern in the form in which it is stored, or what is wrong with it.
fn checked_pattern(written: &str) -> Result<String, String> {
    let pattern = written.trim_start_matches("./").trim_end_matches('/');
    let goes_up = pattern.split('/').any(|part| part == "..");
    if pattern.is_empty() || pattern.starts_with(['/', '!']) || goes_up {
        return Err(format!("`{written}` is not a path inside the root\nhint: write it like \"tests/**\""));
    }
    let pattern = if pattern == "." { "**" } else { pattern };
    match glob(pattern) {
        Ok(_) => Ok(pattern.to_owned()),
        Err(error) => Err(error.to_string()),
    }
}

fn before_wildcards(pattern: &str) -> String {
    let parts: Vec<_> = pattern.split('/').take_while(|part| !part.contains(['*', '?', '[', '{'])).collect();
    parts.join("/")
}

fn matcher(pattern: &str) -> Result<GlobSet, globset::Error> {
    let itself = glob(pattern)?;
    let its_contents = glob(&format!("{pattern}/**"))?;
    GlobSet::new([itself, its_contents])
}

/// As in `.gitignore`, a pattern such as `*.snap` matches at any depth.
fn glob(pattern: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(pattern).literal_separator(pattern.contains('/')).build()
}
