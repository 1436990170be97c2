//! `status` and `verify`.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde_json::Value;

use super::flags::{GateFlags, expecting_hook, not_blank};
use super::view::account::markdown;
use super::view::{setup, status, terminal};
use crate::finding::Finding;
use crate::gate::{AboutRunUntil, Gate, Notice, Snapshot, Standing, Verdict, WhyOff, reader};
use crate::hosts::setup::{HOSTS, registration};
use crate::hosts::verdict_keys;
use crate::run::hide_projects_secrets;
use crate::state::Outcome;
use crate::text::quoted;

#[derive(clap::Args)]
pub struct VerifyArgs {
    #[command(flatten)]
    flags: GateFlags,
    /// Judge a branch by the plan, config and tests from where it left this commit
    #[arg(long, value_name = "REF", value_parser = not_blank)]
    since: Option<String>,
    /// Print `ok`, `outcome` and `reason` as JSON
    #[arg(long)]
    json: bool,
    /// Print the account of the work as Markdown, for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

impl VerifyArgs {
    pub fn run(self) -> Result<u8> {
        let gate = self.flags.gate().and_then(|mut gate| {
            if let Some(reference) = &self.since {
                gate.pin_since(reference)?;
            }
            Ok(gate)
        });
        if self.markdown {
            return verify_as_markdown(&gate?);
        }
        let told = gate.and_then(|gate| {
            let mut told = gate.verify()?;
            told.notices.extend(work_elsewhere(&gate).map(Notice::PlanWarning));
            Ok(told)
        });
        let told = told.unwrap_or_else(|error| Verdict::fault(&error).into());
        let outcome = told.verdict.outcome();
        let reader = reader();
        if self.json {
            let mut reply = verdict_keys(&told.verdict);
            reply.insert("warnings".into(), told.notices.iter().map(|notice| notice.text(&reader)).collect());
            let work = told.verdict.facts().map(|facts| &facts.work);
            reply.insert(
                "doubts".into(),
                work.iter().flat_map(|work| &work.doubts).map(Finding::in_full).collect(),
            );
            reply.insert(
                "notes".into(),
                work.iter().flat_map(|work| &work.notes).map(Finding::in_full).collect(),
            );
            terminal::emit(&format!("{}\n", Value::Object(reply)));
        } else if outcome == Outcome::Error {
            terminal::complain(&told.verdict.reason());
        } else {
            terminal::say(&setup::verdict(&told, &reader));
        }
        Ok(outcome.exit_code())
    }
}

fn verify_as_markdown(gate: &Gate) -> Result<u8> {
    hide_projects_secrets(gate);
    let (told, account) = gate.verify_with_account()?;
    if let Some(text) = work_elsewhere(gate) {
        terminal::warn(&text);
    }
    let Some(account) = account else { bail!("{}", told.verdict.reason()) };
    terminal::emit(&markdown(&account, vec![gate.root.path.clone()]));
    Ok(told.verdict.outcome().exit_code())
}

fn work_elsewhere(gate: &Gate) -> Option<String> {
    let branch = gate.work_elsewhere()?;
    Some(format!(
        "the last run's work is not in these files, but on the branch {branch}. \
         `ralph-gate report` shows it, and `git switch {}` takes you there",
        quoted(&branch)
    ))
}

#[derive(clap::Args)]
pub struct StatusArgs {
    #[command(flatten)]
    flags: GateFlags,
    /// Print one JSON object
    #[arg(long, conflicts_with = "line")]
    json: bool,
    /// Print one line, for a status line; nothing where there is no plan
    #[arg(long)]
    line: bool,
    /// Redraw every second until Ctrl-C
    #[arg(long)]
    watch: bool,
}

impl StatusArgs {
    pub fn run(mut self) -> Result<u8> {
        let mut gate = std::mem::take(&mut self.flags).gate()?;
        if !self.line {
            gate = expecting_hook(gate, &HOSTS);
        }
        if self.watch {
            self.watch(&gate);
            return Ok(0);
        }
        // A status line is drawn too often to check out a branch for it.
        let gate = gate.or_run_beside(if self.line {
            AboutRunUntil::WorktreeIsGone
        } else {
            AboutRunUntil::BranchIsMerged
        })?;
        let text = self.view(&gate, usize::MAX)?;
        if !text.is_empty() {
            terminal::say(&text);
        }
        Ok(0)
    }

    /// Returns when nobody reads any more.
    fn watch(&self, gate: &Gate) {
        let mut shown = String::new();
        loop {
            let beside = gate.live_beside();
            let text = self.view(beside.as_ref().unwrap_or(gate), terminal::size().rows);
            let text = text.unwrap_or_else(|error| crate::text::plain(&format!("{error:#}")));
            if text != shown && !terminal::redraw(&text) {
                return;
            }
            shown = text;
            std::thread::sleep(Duration::from_secs(1));
        }
    }

    fn view(&self, gate: &Gate, height: usize) -> Result<String> {
        let width = terminal::size().columns;
        if self.line {
            return Ok(status::line(gate.status(), width.min(100)));
        }
        if self.json {
            let (mut snapshot, outline) = gate.status_with_outline().map_err(|error| self.fault(error))?;
            let switch = self.switch(gate, &snapshot)?;
            snapshot.warnings.extend(work_elsewhere(gate));
            return Ok(status::json(&snapshot, &outline, &gate.evidence(&snapshot), &switch));
        }
        let (mut snapshot, account) = gate.status_with_account().map_err(|error| self.fault(error))?;
        let switch = self.switch(gate, &snapshot)?;
        snapshot.warnings.extend(work_elsewhere(gate));
        Ok(status::full(&snapshot, &account, &switch, width, height))
    }

    /// Whether the gate is on. It is an error if there is nothing else to show.
    fn switch(&self, gate: &Gate, snapshot: &Snapshot) -> Result<status::OnOrOff> {
        if let Some(why) = &snapshot.nothing_to_judge
            && snapshot.standing == Standing::NotBegun
            && !snapshot.plan_file.exists()
        {
            return Err(self.fail(&WhyOff::NothingToJudge(why.clone()), anyhow!("{}", why.text())));
        }
        Ok(status::OnOrOff::of(snapshot, registration(&gate.root)))
    }

    fn fault(&self, error: anyhow::Error) -> anyhow::Error {
        self.fail(&WhyOff::Fault(format!("{error:#}")), error)
    }

    /// Says that the gate is off, where there is nothing else to show. Returns `error`.
    fn fail(&self, off: &WhyOff, error: anyhow::Error) -> anyhow::Error {
        let switch = status::OnOrOff::Off(off.clone());
        if self.watch {
            return error;
        }
        if self.json {
            let mut reply = verdict_keys(&Verdict::fault(&error));
            reply.insert("gate".into(), switch.json());
            terminal::emit(&format!("{}\n", Value::Object(reply)));
        } else {
            terminal::say(&switch.lines(terminal::size().columns).join("\n"));
        }
        error
    }
}
