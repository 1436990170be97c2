//! What a rule is shown.

use crate::checks::Scripts;
use crate::originals::Changes;
use crate::pins::Pins;
use crate::plan::Plan;
use crate::project::Root;
use crate::project::tree::Tree;
use crate::suite::Test;
use crate::text::Secrets;

pub struct PlanInput<'a> {
    /// The plan's path from the root.
    pub name: &'a str,
    pub plan: &'a Plan,
    /// They have just been shown this plan.
    pub pins: &'a Pins,
}

pub struct FileInput<'a> {
    pub root: &'a Root,
    /// The files as they are now.
    pub tree: &'a Tree,
    /// How they differ from those that were pinned.
    pub changes: &'a Changes,
    /// What the checks run.
    pub scripts: &'a Scripts,
    pub pins: &'a Pins,
    /// What a doubt must not show.
    pub secrets: &'a Secrets,
}

impl FileInput<'_> {
    /// Whether the gate has seen `test` fail in this loop.
    pub fn has_failed(&self, test: &Test) -> bool {
        self.pins.tests.seen_failing.iter().any(|seen| test.is_called(&seen.function))
    }
}
