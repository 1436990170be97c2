//! `verify --since`: a loop that is pinned where the branch left another, and never saved.

use std::time::Duration;

use anyhow::{Context, Result};

use super::{Gate, clock};
use crate::evidence::Observer;
use crate::machine::{Loop, Turn};
use crate::sys::git::Git;
use crate::text::quoted;
use crate::workcopy::WorkCopy;

impl Gate {
    /// From now on, all that differs from that commit is an agent's work.
    pub fn pin_since(&mut self, reference: &str) -> Result<()> {
        self.root.top().context("`--since` needs a git repository\nhint: leave it out")?;
        let git = Git::new(&self.root.path, Duration::from_secs(60));
        let other = git.commit_of(reference).with_context(|| {
            format!("{} is no commit here\nhint: fetch it, or name it as `origin/main`", quoted(reference))
        })?;
        let base = git.text(&["merge-base", &other, "HEAD"]).ok().with_context(|| {
            format!(
                "HEAD has no commit in common with {}\nhint: in a shallow clone, run `git fetch --unshallow`",
                quoted(reference)
            )
        })?;

        let copy = WorkCopy::of_commit(&self.root, &base)?;
        let mut current = Loop { flags: self.flags.clone(), ..Loop::default() };
        let observer = Observer { root: &copy.root, store: &self.store, current: &current, clock: &clock() };
        current.pins = observer.take_pins().with_context(|| format!("at {base:.12}"))?;
        current.turn = Some(Turn::default());
        self.pinned = Some(current);
        Ok(())
    }
}
