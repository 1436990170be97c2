//! `log` and `report`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use jiff::tz::TimeZone;

use super::flags::GateFlags;
use super::tell;
use super::view::{log, report, terminal};
use crate::gate::AboutRunUntil;
use crate::sys::files;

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
        let all = log::iterations(GateFlags::default().gate()?.store_of_latest_loop().history()?);
        let zone = TimeZone::system();
        if let Some(number) = self.iteration {
            let found = all.iter().find(|iteration| iteration.number == number);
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
        for iteration in &all {
            if self.json {
                terminal::emit(&format!("{}\n", iteration.json()));
            } else {
                terminal::say(&iteration.line(width, &zone));
            }
        }
        Ok(0)
    }
}

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Where to write it, or - for stdout [default: beside the loop's state, where git does not see it]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl ReportArgs {
    pub fn run(self) -> Result<u8> {
        let gate = GateFlags::default().gate()?;
        let project = gate.root.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let gate = gate.or_run_beside(AboutRunUntil::NextLoop)?;
        let page =
            report::html(project, gate.store.history()?, gate.status().ok().as_ref(), &TimeZone::system())?;
        let path = self.output.unwrap_or_else(|| gate.store.folder().join("report.html"));
        if path.as_os_str() == "-" {
            terminal::emit(&page);
            return Ok(0);
        }
        // A device such as /dev/stdout must be written to, not replaced.
        match path.metadata() {
            Ok(meta) if !meta.is_file() => fs_err::write(&path, page)?,
            Ok(meta) if meta.len() > 0 && !is_report(&path) => {
                bail!(
                    "{} exists and is no report, so it is left alone\nhint: choose another name",
                    path.display()
                )
            }
            _ => files::replace(&path, page.as_bytes())?,
        }
        tell(&format!("Wrote {}", path.display()))
    }
}

fn is_report(path: &Path) -> bool {
    let page = files::try_read(path, 256 * files::MIB);
    page.is_some_and(|page| report::is_ours(&String::from_utf8_lossy(&page)))
}
