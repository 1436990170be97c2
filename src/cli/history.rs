//! `log`.

use anyhow::{Context, Result};
use jiff::tz::TimeZone;

use super::flags::GateFlags;
use super::tell;
use super::view::{log, terminal};

#[derive(clap::Args)]
pub struct LogArgs {
    /// Show this iteration's reason and check output
    iteration: Option<u32>,
    /// Print JSON, one object to a line
    #[arg(long)]
    json: bool,
}

impl LogArgs {
    pub fn run(self) -> Result<u8> {
        let all = log::iterations(&GateFlags::default().gate()?.store_of_latest_loop().history()?);
        let zone = TimeZone::system();
        if let Some(number) = self.iteration {
            let found = all.iter().rfind(|iteration| iteration.number == number);
            let iteration = found.with_context(|| {
                format!("there is no iteration {number}\nhint: `ralph-gate log` lists them")
            })?;
            if self.json {
                terminal::emit(&format!("{}\n", iteration.json()));
            } else {
                terminal::say(&iteration.detail(&zone));
            }
            return Ok(0);
        }
        if all.is_empty() && !self.json {
            return tell("No stop has been judged here yet.");
        }
        let width = terminal::size().columns;
        if self.json {
            terminal::emit(
                &all.iter().map(|iteration| format!("{}\n", iteration.json())).collect::<String>(),
            );
        } else {
            terminal::say(&log::list(&all, width, &zone));
        }
        Ok(0)
    }
}
