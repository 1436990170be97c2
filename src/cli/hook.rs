//! `hook`.

use std::io::{self, IsTerminal};

use anyhow::anyhow;

use super::flags::GateFlags;
use super::view::terminal;
use crate::hosts::Host;
use crate::hosts::hook::{self, HookOptions};
use crate::project::config::LimitSet;

#[derive(clap::Args, Default)]
#[group(id = "hook")]
pub struct HookArgs {
    #[command(flatten)]
    flags: GateFlags,
    /// Send the agent back once in a turn, and no more
    #[arg(long)]
    once: bool,
    /// Run and write nothing until `ralph-gate start`
    #[arg(long)]
    manual: bool,
    /// Which client is calling [default: told from the JSON on stdin]
    #[arg(long)]
    host: Option<Host>,
}

impl HookArgs {
    /// The two lines that `init` registers run at every stop, so they skip building the parser.
    pub fn as_registered() -> Option<Self> {
        let words: Vec<_> = std::env::args_os().skip(1).collect();
        if words == ["hook"] {
            Some(Self::default())
        } else if words == ["hook", "--manual"] {
            Some(Self { manual: true, ..Self::default() })
        } else {
            None
        }
    }
}

/// Always 0: hosts read other exit codes as decisions.
pub fn run(args: Result<HookArgs, clap::Error>) -> u8 {
    let options = args.map(|HookArgs { flags, once, manual, host }| HookOptions {
        flags: flags.with(LimitSet::default()),
        host,
        once,
        manual,
        flags_of_start: super::control::StartArgs::flags_in,
    });
    let options = options.map_err(|error| {
        let message = error.to_string();
        let problem = message.lines().next().unwrap_or_default().trim_start_matches("error: ");
        anyhow!("the hook's command line is wrong: {problem}\nhint: see `ralph-gate hook --help`")
    });
    if io::stdin().is_terminal() {
        hook::answer(io::empty(), options, print);
    } else {
        hook::answer(io::stdin().lock(), options, print);
    }
    0
}

fn print(reply: &str) {
    if !reply.is_empty() {
        terminal::emit(&format!("{reply}\n"));
    }
}
