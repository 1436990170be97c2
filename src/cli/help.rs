//! How `--help` is laid out. The words are on the commands and flags themselves.

use std::fmt::Write;

use clap::Command;

/// A test holds that every command is in one group.
const COMMANDS: [(&str, &[&str]); 4] = [
    ("Most people need only these", &["init", "run", "status", "report"]),
    ("Steer a loop", &["start", "pause", "resume", "accept", "clear"]),
    ("Check or undo the work", &["verify", "log", "rollback"]),
    ("Set up", &["plan", "doctor", "uninstall", "completions", "hook"]),
];

/// By the names of their fields. The group with no heading comes first, as "Options".
/// The groups cut across the structs that `run` shares with other commands, so no attribute can say this.
const FLAGS_OF_RUN: [(Option<&str>, &[&str]); 7] = [
    (None, &["max_time", "max_cost", "checks", "agent", "worktree", "dry_run"]),
    (Some("The agent"), &["model", "agent_command", "no_sandbox"]),
    (Some("The plan, and who reads the work"), &["plan", "no_judge", "review"]),
    (Some("More limits"), &["max_iterations", "deadline", "max_tokens", "iteration_timeout"]),
    (Some("When to give up"), &["idle", "repeats", "tries", "retries"]),
    (Some("Where the work is done"), &["jobs", "setup", "allow_dirty", "no_branch"]),
    (Some("Scripts and schedules"), &["notify", "every", "step", "json"]),
];

pub fn grouped(cli: Command) -> Command {
    let template = template(&cli);
    cli.help_template(template).mut_subcommand("run", group_flags)
}

/// Clap has only one heading for commands, so their list is written here.
fn template(cli: &Command) -> String {
    let (header, literal) = (cli.get_styles().get_header(), cli.get_styles().get_literal());
    let width = cli.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or_default();
    let mut text =
        format!("{{about}}\n\n{{usage-heading}} {literal}ralph-gate{literal:#} <COMMAND> [OPTIONS]");
    for (heading, names) in COMMANDS {
        let _ = write!(text, "\n\n{header}{heading}:{header:#}");
        for command in names.iter().filter_map(|name| cli.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = write!(text, "\n  {literal}{:width$}{literal:#}  {about}", command.get_name());
        }
    }
    text + "{after-help}"
}

fn group_flags(mut run: Command) -> Command {
    for (heading, flags) in FLAGS_OF_RUN {
        for (place, flag) in flags.iter().enumerate() {
            // This also moves the flag to the end, which puts the headings in order.
            run = run.mut_arg(flag, |flag| flag.help_heading(heading).display_order(place));
        }
    }
    run
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn every_command_is_in_one_group() {
        let cli = Cli::command();
        let mut commands: Vec<_> = cli.get_subcommands().map(Command::get_name).collect();
        let mut grouped = COMMANDS.map(|(_, names)| names).concat();
        commands.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, commands);
    }
}
