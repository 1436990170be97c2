//! `[run] setup`, which makes a worktree fit for the checks.

use anyhow::Result;

use super::repository::Repository;
use crate::checks::CheckResult;
use crate::gate::Gate;
use crate::project::config::{Check, OnByDefault};
use crate::text::{Digest, Period};

const TIMEOUT: Period = Period::seconds(30 * 60);
/// The manifests and lockfiles.
const INPUTS: &str = "package.json *.lock *.lockb *.lockfile *-lock.* *.lock.* npm-shrinkwrap.json pnpm-workspace.yaml \
    deno.json deno.jsonc pyproject.toml setup.py setup.cfg requirements*.txt requirements/*.txt Pipfile pylock*.toml \
    environment.y*ml Cargo.toml go.mod go.sum go.work Gemfile *.gemspec composer.json mix.exs pom.xml *.gradle \
    *.gradle.kts *.versions.toml *.csproj *.fsproj pubspec.yaml Package.swift Package.resolved Podfile";

/// The setup of one worktree.
#[derive(Clone)]
pub(super) struct Setup {
    command: Option<String>,
    /// Of the manifests and lockfiles, when it last passed here.
    passed_with: Option<Digest>,
}

impl Setup {
    pub fn new(command: Option<String>) -> Self {
        Self { command, passed_with: None }
    }

    /// Runs the command if it has not passed on the manifests as they are. Returns its failure.
    pub fn keep_up(
        &mut self,
        gate: &Gate,
        repository: &mut Repository,
        label: &str,
    ) -> Result<Option<CheckResult>> {
        let Some(command) = &self.command else { return Ok(None) };
        if self.passed_with == Some(inputs(repository)?) {
            return Ok(None);
        }
        let check = Check {
            name: Some("setup".into()),
            timeout: Some(TIMEOUT),
            tests: OnByDefault(false),
            ..Check::plain(command)
        };
        let before = repository.untracked()?;
        let result = gate.run_alone(&check, label)?;
        // What it writes belongs to this one worktree, and is no agent's work.
        let written = repository.untracked()?;
        repository.leave_out(written.difference(&before))?;
        if !result.status.passed() {
            self.passed_with = None;
            return Ok(Some(result));
        }
        self.passed_with = Some(inputs(repository)?);
        Ok(None)
    }
}

fn inputs(repository: &Repository) -> Result<Digest> {
    let files = repository.files_named(&INPUTS.split_whitespace().collect::<Vec<_>>())?;
    Ok(Digest::of_all(files.iter().map(|file| std::fs::read(file).unwrap_or_default())))
}

/// How a command has failed, with the telling part of its output.
pub(super) fn failure_text(result: &CheckResult) -> String {
    format!("`{}` {}\n{}", result.name, result.status, result.excerpt.within(1000)).trim_end().to_owned()
}

/// The error for a new worktree in which the command fails.
pub(super) fn refusal(failure: &CheckResult) -> anyhow::Error {
    anyhow::anyhow!("{}\nhint: mend `[run] setup`, or what it needs", failure_text(failure))
}
