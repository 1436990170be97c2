//! Putting the hook into a host's settings.

use std::env;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::hosts::{HostSetup, Scope};
use super::installation::Installation;
use super::settings::{NewEntry, Settings, read_bytes};
use super::{earlier_settings, starter};
use crate::gate::Gate;
use crate::hosts::Host;
use crate::project::Root;
use crate::project::config::Config;
use crate::state::Store;
use crate::sys::{self, files};
use crate::text::quoted;

/// The host's timeout for a stop is this much longer than `stop_time`, so that we always answer first.
pub(super) const TIMEOUT_MARGIN_SECONDS: u64 = 60;
const SHORTEST_STOP_TIMEOUT_SECONDS: u64 = 600;
const PROMPT_TIMEOUT_SECONDS: u64 = 60;

/// Registers the hook and says what was done, a line for each thing.
pub fn init(root: &Root, host: Host, scope: Option<Scope>) -> Result<Vec<String>> {
    let setup = HostSetup::of(host)?;
    let program = env::current_exe().context("cannot tell where this program is")?;
    let installation = Installation::of(&program);
    if let Installation::InCache(install) = installation {
        bail!(
            "this copy of ralph-gate is in a cache, which may be emptied, so nothing was registered\nhint: install it for good with `{install}`, then run `ralph-gate init`"
        );
    }
    if scope.unwrap_or_default() == Scope::Project && is_home_folder(root, setup) {
        bail!(
            "this is your home folder, where a hook would run the commands of every project unasked\nhint: run `init` in a project, or use `--scope user`"
        );
    }
    // Node would take many times as long as the hook, and only a full path gets around it.
    let avoids_node = installation == Installation::Npm && scope.is_none() && !has_shared_hook(root, setup);
    let has_local_file = setup.path(Scope::Local, root).is_some();
    let scope = scope.unwrap_or(if avoids_node && has_local_file { Scope::Local } else { Scope::Project });
    // A project's file is shared with other people, whose binary is somewhere else.
    let by_name = scope == Scope::Project && !avoids_node;
    let command = hook_command(if by_name { None } else { Some(&program) }, setup, scope)?;

    let mut done = vec![register(root, host, setup, scope, &command)?];
    if scope != Scope::User {
        done.extend(starter::write(root)?);
    }
    if avoids_node {
        done.push("That path starts the binary without Node, and holds on this machine only. For settings to commit, use `--scope project` instead.".into());
    }
    if by_name && sys::which("ralph-gate").is_none() {
        done.push("Warning: `ralph-gate` is not on PATH, so the host will not find it. Put it there, or use `--scope local`.".into());
    }
    if let Some(advice) = setup.trust_advice {
        done.push(advice.to_owned());
    }
    Ok(done)
}

fn has_shared_hook(root: &Root, setup: &HostSetup) -> bool {
    let settings = Settings::read(&root.path.join(setup.project_file), setup);
    settings
        .is_ok_and(|settings| settings.entries().iter().any(|entry| !Path::new(&entry.program).is_absolute()))
}

/// Adds whichever of the entries for stops and for prompts is missing, and says what it did.
fn register(
    root: &Root,
    host: Host,
    setup: &HostSetup,
    scope: Scope,
    default_command: &str,
) -> Result<String> {
    let protocol = host.protocol();
    let stop_event = protocol.stop_events[0];
    let prompt_event = protocol.prompt_events[0];

    let Some(path) = setup.path(scope, root) else {
        bail!("{} has no such settings file here\nhint: use `--scope project`", protocol.title);
    };
    let settings = Settings::read(&path, setup)?;
    let without_hook = if settings.entries().is_empty() { read_bytes(&path)? } else { None };
    let stop_seconds = stop_timeout_seconds(root, scope)?;
    repair_moved_programs(&settings, default_command);

    let entries = settings.entries();
    // The user may have added flags to an existing entry, and the other event needs the same ones.
    let command = match entries.iter().find(|entry| entry.is_all_ours()) {
        Some(entry) => &entry.command,
        None => default_command,
    };
    if !entries.iter().any(|entry| entry.event == stop_event) {
        let timeout = stop_seconds * setup.timeout_units_per_second;
        let status_message =
            if setup.shows_status_message { Some("ralph-gate is checking the work") } else { None };
        settings.add(stop_event, &NewEntry { command, timeout, status_message })?;
    }
    if !entries.iter().any(|entry| entry.event == prompt_event) {
        let timeout = PROMPT_TIMEOUT_SECONDS * setup.timeout_units_per_second;
        settings.add(prompt_event, &NewEntry { command, timeout, status_message: None })?;
    }

    let has_changed = settings.save()?;
    if let (Some(before), Some(after)) = (without_hook, read_bytes(&path)?) {
        // Without the copy, `uninstall` still takes the hook out.
        let _ = earlier_settings::keep(&store_for(&path), &before, &after);
    }
    let name = root.relative(&path);
    if has_changed {
        Ok(format!("Registered `{command}` for {stop_event} and {prompt_event} in {name}"))
    } else {
        Ok(format!("The hook is already registered in {name}"))
    }
}

/// Whether the project's settings file here is also the user's.
fn is_home_folder(root: &Root, setup: &HostSetup) -> bool {
    let Some(user_file) = setup.path(Scope::User, root) else { return false };
    if !user_file.ends_with(setup.project_file) {
        return false;
    }
    // The settings file and its folder may not exist yet, so the folder above them is compared.
    let Some(home) = user_file.parent().and_then(Path::parent) else { return false };
    files::real_path(home).ok() == files::real_path(&root.path).ok()
}

fn stop_timeout_seconds(root: &Root, scope: Scope) -> Result<u64> {
    let config = match scope {
        Scope::Project | Scope::Local => root.config()?,
        // A user-wide hook serves every project, so the config of this one does not count.
        Scope::User => Config::default(),
    };
    let stop_time = config.limits.or_defaults().stop_time.0.as_secs();
    Ok((stop_time + TIMEOUT_MARGIN_SECONDS).max(SHORTEST_STOP_TIMEOUT_SECONDS))
}

/// Gives `command` to each entry whose program is no longer at its full path.
fn repair_moved_programs(settings: &Settings, command: &str) {
    for entry in settings.entries() {
        let program = Path::new(&entry.program);
        if entry.is_all_ours() && program.is_absolute() && !program.exists() {
            entry.set_command(command);
        }
    }
}

/// With no `program`, the host looks for ours on PATH.
fn hook_command(program: Option<&Path>, setup: &HostSetup, scope: Scope) -> Result<String> {
    let program = match program.map(Path::to_str) {
        None => "ralph-gate".into(),
        Some(Some(path)) => sys::program_word(path),
        Some(None) => {
            bail!("this program's path is not valid Unicode\nhint: move it, or use `--scope project`")
        }
    };
    // A cloned repository must not be able to run its commands unasked.
    let manual = if scope == Scope::User { " --manual" } else { "" };
    Ok(format!("{program} hook{manual}{}", setup.command_suffix))
}

pub fn next_step(gate: &Gate, host: Host, scope: Option<Scope>) -> String {
    if scope == Some(Scope::User) {
        return "Next: in a project, run `ralph-gate start`. Until then the hook does nothing there.".into();
    }
    let snapshot = gate.status().ok();
    let plan = snapshot.as_ref().map_or("PROMPT.md", |snapshot| &snapshot.work.plan);
    let first = if snapshot.as_ref().is_some_and(|snapshot| snapshot.nothing_to_judge.is_none()) {
        String::new()
    } else {
        format!("write a goal and tasks in {plan}, then ")
    };
    format!(
        "Next: {first}run `{} {}` in {}. `ralph-gate doctor` checks the set-up.",
        if host == Host::Copilot { "copilot -i" } else { host.name() },
        quoted(&format!("Work through {plan}")),
        gate.root.path.display()
    )
}

/// Where the settings file at `path` is kept as it was before `init`.
pub(super) fn store_for(path: &Path) -> Store {
    Store::of(&Root::at(path.parent().unwrap_or(path)))
}
