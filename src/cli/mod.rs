//! Arguments and exit codes.

mod control;
mod flags;
mod help;
mod history;
mod hook;
mod report;
mod run;
mod setup;
mod status;
mod view;

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::state::{Control, Outcome};
use view::terminal;

/// Decides from evidence whether a coding agent may stop
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    after_help = "\
Examples:
  ralph-gate init                 then write tasks in PROMPT.md, and ask your agent to do them
  ralph-gate run --max-time 8h    or have them done while you are away
  ralph-gate report               see what was done

`ralph-gate COMMAND --help` shows a command's options, and `ralph-gate --version` the version.
With JSON piped in and no command, it is `ralph-gate hook`.

Exit codes of verify and run:
  0 complete, 1 continue or waiting, 2 inactive or error, 3 review, 4 blocked, 5 stalled, 6 limit"
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    hook: hook::HookArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Register the hook, and write a starter plan and config where there are none
    #[command(after_help = "Examples:\n  ralph-gate init\n  ralph-gate init --host codex --scope user")]
    Init(setup::InitArgs),
    /// Take the hook out of the settings, and nothing else
    #[command(after_help = "Example:\n  ralph-gate uninstall --scope local")]
    Uninstall(setup::UninstallArgs),
    /// Try the registered hook, and look for mistakes in the set-up
    #[command(after_help = "Example:\n  ralph-gate doctor")]
    Doctor(setup::DoctorArgs),
    /// Say whether the agent may stop; its client calls this, with JSON on stdin
    #[command(after_help = "Example:\n  echo '{}' | ralph-gate hook --check 'cargo test'")]
    Hook(hook::HookArgs),
    /// Run every check and give the verdict on the files as they are
    #[command(after_help = "Example:\n  ralph-gate verify --json")]
    Verify(status::VerifyArgs),
    /// Show tasks, checks, doubts and limits; runs no check
    #[command(after_help = "Example:\n  ralph-gate status --watch")]
    Status(status::StatusArgs),
    /// Have the hook check every stop of your own session; unlike `run`, starts no agent
    #[command(after_help = "Example:\n  ralph-gate start \"all auth tests pass\" --check 'cargo test auth'")]
    Start(control::StartArgs),
    /// Stop sending the agent back to work, until `resume`
    #[command(after_help = "Example:\n  ralph-gate pause")]
    Pause,
    /// Go on after a pause or an ending, and renew a limit that has run out
    #[command(after_help = "Example:\n  ralph-gate resume")]
    Resume,
    /// Approve the changes that are in doubt, and keep the loop
    #[command(after_help = "Example:\n  ralph-gate status && ralph-gate accept")]
    Accept,
    /// Give the loop up, with its doubts and counts; your files stay as they are
    #[command(visible_aliases = ["stop", "off", "reset", "none", "cancel"], after_help = "Example:\n  ralph-gate clear\n\n`stop`, `off`, `reset`, `none` and `cancel` mean the same.")]
    Clear,
    /// Have an agent draft a plan for you to read
    #[command(after_help = "Example:\n  ralph-gate plan \"add sign-in with a password\"")]
    Plan(run::PlanArgs),
    /// Work through the plan unattended: start one fresh agent after another, and commit
    #[command(
        after_help = "Examples:\n  ralph-gate run --max-time 8h --max-cost 20\n  ralph-gate run \"all auth tests pass\" --check 'cargo test auth'\n  ralph-gate run --agent codex --deadline 06:00 --notify 'mail -s ralph me'"
    )]
    Run(Box<run::RunArgs>),
    /// Go back to an iteration of `run`; the later work is kept on a branch
    #[command(after_help = "Example:\n  ralph-gate rollback 7")]
    Rollback {
        /// The iteration, as `ralph-gate log` numbers it
        iteration: u32,
    },
    /// List the iterations, or show one with the output of its checks
    #[command(after_help = "Examples:\n  ralph-gate log\n  ralph-gate log 7")]
    Log(history::LogArgs),
    /// Give an account of the work: what needs you, and each task's evidence and diff
    #[command(after_help = "Example:\n  ralph-gate report --output night.html")]
    Report(report::ReportArgs),
    /// Print a completion script for your shell
    #[command(
        after_help = "Example:\n  ralph-gate completions bash > ~/.local/share/bash-completion/completions/ralph-gate"
    )]
    Completions { shell: clap_complete::Shell },
}

/// Runs the `ralph-gate` command with this process's arguments.
pub fn main() -> ExitCode {
    if let Some(args) = hook::HookArgs::as_registered() {
        return hook::run(Ok(args)).into();
    }
    let is_piped = !std::io::stdin().is_terminal();
    let done = match parser().try_get_matches().and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(Cli { command: Some(command), .. }) => dispatch(command),
        Ok(Cli { hook, .. }) if is_piped => Ok(hook::run(Ok(hook))),
        Ok(_) => parser().print_help().map(|()| 0).map_err(Into::into),
        Err(error) if error.use_stderr() && is_hook_call(is_piped) => Ok(hook::run(Err(error))),
        Err(error) => error.exit(),
    };
    ExitCode::from(done.unwrap_or_else(|error| {
        terminal::complain(&format!("{error:#}"));
        Outcome::Error.exit_code()
    }))
}

fn parser() -> clap::Command {
    help::grouped(Cli::command())
}

/// Whether a host may be the caller. It would read a usage error's exit code as "keep going".
fn is_hook_call(is_piped: bool) -> bool {
    let first = std::env::args_os().nth(1).unwrap_or_default();
    let is_known = Cli::command().find_subcommand(&first).is_some();
    let from_host =
        first.as_encoded_bytes().starts_with(b"-") || crate::sys::variable("CLAUDE_PROJECT_DIR").is_some();
    first == "hook" || (is_piped && !is_known && from_host)
}

fn dispatch(command: Command) -> Result<u8> {
    match command {
        Command::Init(args) => args.run(),
        Command::Uninstall(args) => args.run(),
        Command::Doctor(args) => args.run(),
        Command::Hook(args) => Ok(hook::run(Ok(args))),
        Command::Verify(args) => args.run(),
        Command::Status(args) => args.run(),
        Command::Start(args) => args.run(),
        Command::Pause => control::run(Control::Pause),
        Command::Resume => control::run(Control::Resume),
        Command::Accept => control::run(Control::Accept),
        Command::Clear => control::run(Control::Clear),
        Command::Plan(args) => args.run(),
        Command::Run(args) => args.run(),
        Command::Rollback { iteration } => run::rollback(iteration),
        Command::Log(args) => args.run(),
        Command::Report(args) => args.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "ralph-gate", &mut script);
            terminal::emit(&String::from_utf8_lossy(&script));
            Ok(0)
        }
    }
}

/// Prints `text`, which may quote the project, and succeeds.
fn tell(text: &str) -> Result<u8> {
    terminal::say(&crate::text::plain(text));
    Ok(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_example_and_a_place_in_the_manual() {
        let docs = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap();
        let pages = docs.map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
        let manual: String = pages.filter_map(|page| std::fs::read_to_string(page).ok()).collect();
        parser().debug_assert();
        for command in Cli::command().get_subcommands() {
            let name = command.get_name();
            assert!(
                command
                    .get_after_help()
                    .is_some_and(|help| help.to_string().contains(&format!("ralph-gate {name}"))),
                "{name}"
            );
            assert!(manual.contains(&format!("`{name}")), "{name}");
            for flag in command.get_arguments().filter_map(clap::Arg::get_long) {
                assert!(manual.contains(&format!("--{flag}")), "{name} --{flag}");
            }
        }
    }
}
