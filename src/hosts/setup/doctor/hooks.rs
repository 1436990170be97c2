//! Looking at how the hook is registered with each host.

use anyhow::Result;

use super::{Diagnoses, probe};
use crate::hosts::Host;
use crate::hosts::setup::host_hooks::{HostHooks, OffSetting, StopHook};
use crate::hosts::setup::hosts::{HostSetup, Scope};
use crate::hosts::setup::install::TIMEOUT_MARGIN_SECONDS;
use crate::project::Root;
use crate::sys;

/// `stop_seconds` is the project's `stop_time`.
pub(super) fn examine(root: &Root, hosts: &[Host], stop_seconds: u64, found: &mut Diagnoses) -> Result<()> {
    let mut is_registered = false;
    for &host in hosts {
        let setup = HostSetup::of(host)?;
        let hooks = HostHooks::read(root, host)?;
        let is_called = !hooks.stops.is_empty() || (hosts == [Host::Copilot] && has_claudes_hook(root)?);
        is_registered |= is_called || hooks.has_plugin;

        report_file_problems(&hooks, found);
        check_plugin(&hooks, found);
        for stop in &hooks.stops {
            probe::examine(root, &stop.file_name, &stop.entry, setup.windows_shell, found);
            check_timeout(stop, setup, stop_seconds, found);
            check_prompt_entry(stop, &hooks, host, found);
            check_user_hook_is_manual(stop, found);
        }
        check_registered_once(&hooks, found);
        if let Some(advice) = setup.trust_advice
            && is_called
        {
            let title = host.protocol().title;
            found.warning(format!("whether {title} trusts the hook cannot be seen from here"), advice);
        }
    }

    if !is_registered {
        let fix = match hosts {
            [host] => format!("run `ralph-gate init --host {}`", host.name()),
            _ => "run `ralph-gate init`".to_owned(),
        };
        found.problem("the hook is not registered", fix);
    }
    Ok(())
}

/// Copilot also runs the hooks in Claude Code's project settings.
fn has_claudes_hook(root: &Root) -> Result<bool> {
    Ok(HostHooks::read(root, Host::Claude)?.stops.iter().any(|stop| stop.scope != Scope::User))
}

fn report_file_problems(hooks: &HostHooks, found: &mut Diagnoses) {
    for error in &hooks.unreadable {
        found.error(&format!("{error:#}"));
    }
    if let Some(OffSetting { file_name, key }) = &hooks.turned_off
        && hooks.is_registered()
    {
        found.problem(format!("{file_name} turns the hook off"), format!("take `{key}` out of it"));
    }
}

fn check_plugin(hooks: &HostHooks, found: &mut Diagnoses) {
    if !hooks.has_plugin {
        return;
    }
    found.fine("the Claude Code plugin is enabled");
    if sys::which("ralph-gate").is_none() {
        found.warning(
            "`ralph-gate` is not on PATH",
            "put its folder there, unless the plugin is the packed one, which has its own",
        );
    }
}

fn check_timeout(stop: &StopHook, setup: &HostSetup, stop_seconds: u64, found: &mut Diagnoses) {
    let host_seconds = match stop.entry.timeout {
        Some(timeout) => timeout / setup.timeout_units_per_second,
        None => setup.default_timeout_seconds,
    };
    if host_seconds > stop_seconds {
        return;
    }
    let what = format!(
        "{}: the host's timeout ({host_seconds}s) is not above stop_time ({stop_seconds}s); at its timeout the host lets the agent stop unchecked",
        stop.file_name
    );
    let needed = (stop_seconds + TIMEOUT_MARGIN_SECONDS) * setup.timeout_units_per_second;
    found.problem(what, format!("set \"{}\": {needed}, or lower stop_time", setup.form.timeout_key()));
}

fn check_prompt_entry(stop: &StopHook, hooks: &HostHooks, host: Host, found: &mut Diagnoses) {
    if hooks.prompt_commands.contains(&stop.entry.command) {
        return;
    }
    let what = format!(
        "{}: the same command is not registered for {}, so a turn is unguarded until its first stop",
        stop.file_name,
        host.protocol().prompt_events[0]
    );
    found.warning(what, "register it there too; `ralph-gate init` adds a missing entry");
}

fn check_user_hook_is_manual(stop: &StopHook, found: &mut Diagnoses) {
    if stop.scope == Scope::User && !stop.entry.is_manual() {
        found.problem(
            format!("{}: this user-wide hook runs any cloned project's commands unasked", stop.file_name),
            "add `--manual` to it",
        );
    }
}

/// A manual hook beside an automatic one is fine, but two automatic ones would both judge every stop.
fn check_registered_once(hooks: &HostHooks, found: &mut Diagnoses) {
    let mut file_names = Vec::new();
    for stop in &hooks.stops {
        if !stop.entry.is_manual() {
            file_names.push(stop.file_name.as_str());
        }
    }
    if file_names.len() > 1 {
        found.problem(
            format!("the hook is registered twice, with different commands: {}", file_names.join(" and ")),
            "keep one: `ralph-gate uninstall --scope local` or `--scope project`",
        );
    }
}
