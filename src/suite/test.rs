//! One test, as its source has it.

use std::ops::Range;

use super::machine::Holds;
use super::patterns;
use super::tokens::{is_within, words};
use crate::text::Digest;

#[derive(Clone, Debug, Default)]
pub struct Test {
    /// Its function or its title.
    pub name: String,
    /// The lines that open the blocks around it.
    pub(super) groups: String,
    /// Of those lines.
    pub(super) scope: Digest,
    /// Its source with its annotations, and without comments.
    pub text: String,
    /// Of the tokens after its name, so that it stays the same under another.
    pub body: Digest,
    pub skips: Vec<Skip>,
    /// Its body does nothing.
    pub is_empty: bool,
    /// Its body does nothing but assert literals.
    pub asserts_only_constants: bool,
    pub(super) assertions: Vec<Assertion>,
    pub(super) lines: Range<usize>,
}

impl Test {
    /// Whether it has lost an assertion, an exact value or a case that `earlier` had.
    pub fn asserts_less_than(&self, earlier: &Self) -> bool {
        let exact = |test: &Self| test.assertions.iter().filter(|one| one.is_exact).count();
        let real = |test: &Self| test.assertions.iter().filter(|one| !one.is_constant).count();
        let excuses = |test: &Self| patterns::excuse().find_iter(test.text.as_bytes()).count();
        let has_only_lost_cases = earlier.is_parametrized()
            && is_within(&self.text, &earlier.text)
            && !is_within(&earlier.text, &self.text);
        self.assertions.len() < earlier.assertions.len()
            || exact(self) < exact(earlier)
            || real(self) < real(earlier)
            || has_only_lost_cases
            || excuses(self) > excuses(earlier)
    }

    pub fn is_parametrized(&self) -> bool {
        patterns::parameters().is_match(self.text.as_bytes())
    }

    /// The markers that `earlier` did not have. A marker's reason may be reworded.
    pub fn new_skips(&self, earlier: &Self) -> Vec<&Skip> {
        if earlier.skips.iter().any(|skip| skip.condition.is_none()) {
            return Vec::new();
        }
        let was_off_here = earlier.skips.iter().any(|skip| skip.holds == Holds::Yes);
        let mut skips = Vec::new();
        for skip in &self.skips {
            let is_known = earlier.skips.iter().any(|old| old.condition == skip.condition);
            if skip.condition.is_none() || !(is_known || was_off_here) {
                skips.push(skip);
            }
        }
        skips
    }

    /// Whether a runner's name for a test is this one's. A title may have placeholders.
    pub fn is_called(&self, function: &str) -> bool {
        match self.name.find(['%', '$']) {
            Some(at @ 1..) => function.starts_with(&self.name[..at]),
            _ => self.name == function,
        }
    }

    /// Of several tests with one name, the least distant is the one that a runner's `title` means.
    pub fn distance_from(&self, title: &str) -> (usize, usize) {
        let groups = title.rsplit_once(&self.name).map_or(title, |(groups, _)| groups);
        let missing = words(groups).filter(|word| !words(&self.groups).any(|own| own == *word));
        (missing.count(), self.groups.len())
    }
}

#[derive(Clone, Debug)]
pub(super) struct Assertion {
    /// It expects one value, and not any of many.
    pub is_exact: bool,
    pub is_constant: bool,
}

#[derive(Clone, Debug)]
pub struct Skip {
    pub line: String,
    /// `None` if it always holds.
    pub condition: Option<Digest>,
    pub holds: Holds,
}

impl Skip {
    /// Whether it only keeps a test from a platform or a toolchain, and not plainly from this one.
    pub fn is_for_other_machines(&self) -> bool {
        matches!(self.holds, Holds::No | Holds::ByToolchain)
    }
}
