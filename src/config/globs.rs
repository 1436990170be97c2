//! Lists of path patterns, for `protect` and `inputs`.

use globset::{Glob, GlobBuilder, GlobSet};
use serde::{Deserialize, Serialize};

/// Valid patterns, relative to the root. A pattern covers all that is under what it matches.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs(Vec<String>);

impl TryFrom<Vec<String>> for Globs {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, String> {
        let checked = patterns.iter().map(|written| {
            let pattern = written.trim_start_matches("./").trim_end_matches('/');
            if pattern.is_empty()
                || pattern.starts_with(['/', '!'])
                || pattern.split('/').any(|part| part == "..")
            {
                return Err(format!(
                    "`{written}` is not a path inside the root\nhint: write it like \"tests/**\""
                ));
            }
            let pattern = if pattern == "." { "**" } else { pattern };
            glob(pattern).map(|_| pattern.to_owned()).map_err(|error| error.to_string())
        });
        checked.collect::<Result<_, _>>().map(Self)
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
        self.0.iter().filter_map(|pattern| {
            let fixed: Vec<_> =
                pattern.split('/').take_while(|part| !part.contains(['*', '?', '[', '{'])).collect();
            let globs = [glob(pattern).ok()?, glob(&format!("{pattern}/**")).ok()?];
            Some((fixed.join("/"), GlobSet::new(globs).ok()?))
        })
    }
}

/// As in `.gitignore`, a pattern such as `*.snap` matches at any depth.
fn glob(pattern: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(pattern).literal_separator(pattern.contains('/')).build()
}
