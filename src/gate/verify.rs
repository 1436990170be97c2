//! `verify`: the verdict on the files as they are. Every check runs, and no plan or loop changes.

use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::account::Account;
use super::evaluate::Purpose;
use super::learn::learn_from_checks;
use super::observe::{Files, Observer};
use super::status::observe_with;
use super::surroundings::Surroundings;
use super::update::Update;
use super::verdict::{Decision, Facts, Notice, Verdict, Wait, decide};
use super::{Gate, Response, clock};
use crate::checks::execute::INSIDE_CHECK;
use crate::project::config::Flags;
use crate::project::workcopy::WorkCopy;
use crate::state::{Loop, Turn};
use crate::sys::git::Git;
use crate::text::quoted;

impl Gate {
    pub fn verify(&self) -> Result<Response> {
        self.ensure_outside_checks()?;
        self.verify_with(&self.flags)
    }

    /// There is no account where there is nothing to judge by.
    pub fn verify_with_account(&self) -> Result<(Response, Option<Account>)> {
        self.ensure_outside_checks()?;
        self.update(|mut update| {
            let (response, files) = verify(&mut update, &self.flags)?;
            let account = response.verdict.facts().map(|_| update.account(&files, Some(&response.verdict)));
            Ok((response, account))
        })
    }

    fn ensure_outside_checks(&self) -> Result<()> {
        if std::env::var_os(INSIDE_CHECK).is_some_and(|root| self.root.path == root) {
            bail!(
                "a check of this project runs `ralph-gate verify`, which runs that check again\nhint: take it out of the checks"
            );
        }
        Ok(())
    }

    /// The same as [`Self::verify`], with other flags than the command line's.
    pub fn verify_with(&self, flags: &Flags) -> Result<Response> {
        self.update(|mut update| Ok(verify(&mut update, flags)?.0))
    }

    /// For `--since`. From now on, all that differs from that commit is an agent's work.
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
        let mut state = Loop { flags: self.flags.clone(), ..Loop::default() };
        let observer = Observer {
            root: &copy.root,
            store: &self.store,
            state: &state,
            clock: &clock(),
            default_judge: &self.default_judge,
        };
        state.pins = observer.take_pins().with_context(|| format!("at {base:.12}"))?;
        state.pins.judge_base = Some(base.clone());
        state.turn = Some(Turn::default());
        self.since = Some(base);
        self.pinned = Some(state);
        Ok(())
    }
}

fn verify(update: &mut Update, flags: &Flags) -> Result<(Response, Files)> {
    let around = Surroundings::of(update);
    let mut files = observe_with(update, flags, &around)?;
    if let Some(why) = files.nothing_to_judge.clone() {
        return Ok((Verdict::NothingToJudge(why).into(), files));
    }
    let mut work = update.evaluate(&mut files, Purpose::Verify)?.work;
    learn_from_checks(&mut update.state, &mut work, &update.evidence, &files, &files);

    let only_waits = work.failed().next().is_none() && work.only_needs_the_clock();
    let facts = Facts::at_first_sight(work, update.state.limits());
    let decision = match decide(&facts) {
        Decision::Continue if only_waits => Decision::Waiting(Wait::Until),
        decision => decision,
    };
    let notices = files.warnings.iter().cloned().map(Notice::PlanWarning).collect();
    Ok((Response { verdict: Verdict::Decided(decision, Box::new(facts)), notices }, files))
}
