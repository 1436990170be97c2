//! `status` and `verify`.

use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::Value;

use super::flags::GateFlags;
use crate::gate::{Answer, Existence, Gate, Snapshot};
use crate::host::verdict_keys;
use crate::verdict::Outcome;
use crate::view::{setup, status, status_json, terminal};

#[derive(clap::Args)]
pub struct Verify {
    #[command(flatten)]
    flags: GateFlags,
    /// Print `ok`, `outcome` and `reason` as JSON
    #[arg(long)]
    json: bool,
}

impl Verify {
    pub fn run(self) -> Result<u8> {
        let answer = self.flags.gate().and_then(|gate| gate.verify());
        let answer = answer.unwrap_or_else(|error| Answer::plain(Outcome::Error, format!("{error:#}")));
        match (self.json, answer.verdict.outcome) {
            (true, _) => {
                let mut reply = verdict_keys(&answer);
                reply.insert("warnings".into(), answer.notes.into());
                terminal::emit(&format!("{}\n", Value::Object(reply)));
            }
            (false, Outcome::Error) => terminal::complain(&answer.verdict.reason),
            (false, _) => terminal::say(&setup::verdict(&answer)),
        }
        Ok(answer.verdict.outcome.exit_code())
    }
}

#[derive(clap::Args)]
pub struct Status {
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

impl Status {
    pub fn run(mut self) -> Result<u8> {
        let gate = std::mem::take(&mut self.flags).gate()?;
        if !self.watch {
            match self.view(&gate, usize::MAX) {
                Ok(text) if text.is_empty() => {}
                Ok(text) => terminal::say(&text),
                Err(error) if self.json => {
                    let reply = verdict_keys(&Answer::plain(Outcome::Error, format!("{error:#}")));
                    terminal::emit(&format!("{}\n", Value::Object(reply)));
                    return Err(error);
                }
                Err(error) => return Err(error),
            }
            return Ok(0);
        }
        let mut shown = String::new();
        loop {
            let text = self
                .view(&gate, terminal::size().1)
                .unwrap_or_else(|error| crate::text::plain(&format!("{error:#}")));
            if text != shown && !terminal::redraw(&text) {
                return Ok(0);
            }
            shown = text;
            std::thread::sleep(Duration::from_secs(1));
        }
    }

    fn view(&self, gate: &Gate, height: usize) -> Result<String> {
        let width = terminal::size().0;
        let has_nothing =
            |snapshot: &Snapshot| snapshot.existence == Existence::None && snapshot.vacancy.is_some();
        Ok(match gate.status() {
            Ok(snapshot) if self.line && has_nothing(&snapshot) => String::new(),
            Ok(snapshot) if self.line => status::line(&snapshot, width.min(100)),
            Err(error) if self.line => {
                terminal::row(width.min(100), &[(terminal::BAD, &format!("ralph: {error:#}"))])
            }
            Ok(Snapshot { vacancy: Some(vacancy), has_plan: false, existence: Existence::None, .. }) => {
                bail!("{}", vacancy.reason)
            }
            Ok(snapshot) if self.json => escape_controls(&status_json::value(&snapshot).to_string()),
            snapshot => status::full(&snapshot?, width, height),
        })
    }
}

/// JSON allows DEL and the C1 controls as they are, but a terminal would obey them.
fn escape_controls(json: &str) -> String {
    let escaped = |c: char| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    if json.contains(char::is_control) { json.chars().map(escaped).collect() } else { json.to_owned() }
}
