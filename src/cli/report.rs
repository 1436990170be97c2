//! `report`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use jiff::tz::TimeZone;

use super::flags::GateFlags;
use super::tell;
use super::view::{account, log, terminal};
use crate::gate::AboutRunUntil;
use crate::run::hide_projects_secrets;
use crate::sys::files;

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Only write the page, to this file or with - to stdout [default: beside the loop's state, where git does not see it]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the account as Markdown, for `gh pr create --body-file -`
    #[arg(long, conflicts_with = "output")]
    markdown: bool,
}

impl ReportArgs {
    pub fn run(self) -> Result<u8> {
        let gate = GateFlags::default().gate()?;
        hide_projects_secrets(&gate);
        let other_branch = gate.work_elsewhere();
        let checkout = gate.root.path.clone();
        let gate = gate.or_run_beside(AboutRunUntil::NextLoop)?.or_on_runs_branch()?;
        let history = gate.store.history()?;
        let iterations = log::iterations(&history);
        ensure!(
            !iterations.is_empty(),
            "no loop has been judged here yet\n\
             hint: `ralph-gate run` or a hooked session makes one; `ralph-gate verify --since main --markdown` tells of any branch"
        );
        let account = gate.account_of_latest_loop()?;
        if let Some(branch) = other_branch {
            terminal::warn(&format!(
                "this is about the last run, on the branch {branch}, which is not checked out"
            ));
        }
        if self.markdown {
            terminal::emit(&account::markdown(&account, vec![gate.root.path.clone(), checkout]));
            return Ok(0);
        }

        let project = checkout.file_name().unwrap_or_default().to_string_lossy();
        let page = account::page(&project, &account, &iterations, &history, &TimeZone::system())?;
        if self.output.is_none() {
            terminal::say(&(account::terminal::in_full(&account, terminal::size().columns) + "\n"));
        }
        write(&self.output.unwrap_or_else(|| gate.store.folder().join("report.html")), &page)
    }
}

fn write(path: &Path, page: &str) -> Result<u8> {
    if path.as_os_str() == "-" {
        terminal::emit(page);
        return Ok(0);
    }
    // A device such as /dev/stdout must be written to, not replaced.
    match path.metadata() {
        Ok(meta) if !meta.is_file() => fs_err::write(path, page)?,
        Ok(meta) if meta.len() > 0 && !is_report(path) => {
            bail!(
                "{} exists and is no report, so it is left alone\nhint: choose another name",
                path.display()
            )
        }
        _ => files::replace(path, page.as_bytes())?,
    }
    tell(&format!("Wrote {}", path.display()))
}

fn is_report(path: &Path) -> bool {
    let page = files::try_read(path, 256 * files::MIB);
    page.is_some_and(|page| account::is_page(&String::from_utf8_lossy(&page)))
}
