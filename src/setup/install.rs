//! Putting the hook into a host's settings, and taking it out.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::hosts::{Setup, setup};
use super::settings::Settings;
use super::starter;
use crate::gate::Gate;
use crate::host::Host;
use crate::project::Root;
use crate::sys::{self, files};

pub const HOSTS: [Host; 3] = [Host::Claude, Host::Codex, Host::Gemini];
pub const SCOPES: [Scope; 3] = [Scope::Project, Scope::Local, Scope::User];
/// The host's timeout is this many seconds longer than `stop_time`.
pub(super) const MARGIN: u64 = 60;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Scope {
    /// The project's shared settings
    #[default]
    Project,
    /// Your own settings for this project (Claude Code only)
    Local,
    /// All your projects; nothing runs in one until `ralph-gate start`
    User,
}

impl Setup {
    pub(super) fn path(&self, scope: Scope, root: &Root) -> Option<PathBuf> {
        match scope {
            Scope::Project => Some(root.path.join(self.folder).join(self.file)),
            Scope::Local => Some(root.path.join(self.folder).join(self.local_file?)),
            Scope::User => {
                let named = self.folder_variable.and_then(sys::variable).map(PathBuf::from);
                Some(named.or_else(|| Some(std::env::home_dir()?.join(self.folder)))?.join(self.file))
            }
        }
    }
}

/// Registers the hook and says what was done, a line for each thing.
pub fn init(gate: &Gate, host: Host, scope: Scope) -> Result<Vec<String>> {
    let (root, protocol, setup) = (&gate.root, host.protocol(), setup(host)?);
    let path = setup.path(scope, root).with_context(|| {
        format!("{} has no such settings file here\nhint: use `--scope project`", protocol.title)
    })?;
    let real = |path: &Path| path.ancestors().nth(2).and_then(|folder| files::real_path(folder).ok());
    let user_path =
        setup.path(Scope::User, root).filter(|user| user.ends_with(Path::new(setup.folder).join(setup.file)));
    if scope == Scope::Project && user_path.is_some_and(|user| real(&user) == real(&path)) {
        bail!(
            "this is your home folder, where a hook would run the commands of every project unasked\nhint: run `init` in a project, or use `--scope user`"
        );
    }
    let settings = Settings::read(&path, setup.allows_comments)?;
    let config = if scope == Scope::User { None } else { Some(root.config()?) };
    let seconds = config.unwrap_or_default().limits.or_defaults().stop_time.0.as_secs().max(540) + MARGIN;

    let own = command(host, scope)?;
    let is_gone = |program: String| Path::new(&program).is_absolute() && !Path::new(&program).exists();
    settings
        .entries()
        .iter()
        .filter(|entry| is_gone(entry.program()))
        .for_each(|entry| entry.set_command(&own));
    let entries = settings.entries();
    // An entry that the person has given flags is the model for the other event.
    let line = entries.first().map_or(own, |entry| entry.command.clone());
    let events = [protocol.stop_events[0], protocol.prompt_events[0]];
    for event in events.into_iter().filter(|event| entries.iter().all(|entry| entry.event != *event)) {
        let is_stop = event == events[0];
        let timeout = if is_stop { seconds } else { MARGIN } * setup.timeout.0;
        let mut fields =
            vec![("type", "command".into()), ("command", line.as_str().into()), ("timeout", timeout.into())];
        fields.extend(
            (is_stop && setup.shows_status)
                .then(|| ("statusMessage", "ralph-gate is checking the work".into())),
        );
        settings.add(event, fields)?;
    }

    let shown = root.relative(&path);
    let mut done = vec![match settings.save()? {
        true => format!("Registered `{line}` for {} in {shown}", events.join(" and ")),
        false => format!("The hook is already registered in {shown}"),
    }];
    if scope != Scope::User {
        done.extend(starter::write(root)?);
    }
    if scope == Scope::Project && sys::which("ralph-gate").is_none() {
        done.push("Warning: `ralph-gate` is not on PATH, so the host will not find it. Put it there, or use `--scope local`.".into());
    }
    done.extend(setup.trust.map(str::to_owned));
    done.push(next_step(gate, host, scope));
    Ok(done)
}

/// A shared file names the binary without a path; a person's own file gives its full path.
fn command(host: Host, scope: Scope) -> Result<String> {
    let program = match scope {
        Scope::Project => "ralph-gate".to_owned(),
        Scope::Local | Scope::User => {
            let path = std::env::current_exe().context("cannot tell where this program is")?;
            let path = path.to_str().context(
                "this program's path is not valid Unicode\nhint: move it, or use `--scope project`",
            )?;
            shlex::try_quote(path)?.into_owned()
        }
    };
    // A cloned repository must not be able to run its commands unasked.
    let manual = if scope == Scope::User { " --manual" } else { "" };
    Ok(format!("{program} hook{manual}{}", setup(host)?.guard))
}

fn next_step(gate: &Gate, host: Host, scope: Scope) -> String {
    if scope == Scope::User {
        return "Next: in a project, run `ralph-gate start`. Until then the hook does nothing there.".into();
    }
    let snapshot = gate.status().ok();
    let plan = snapshot.as_ref().map_or("PROMPT.md", |snapshot| &snapshot.work.plan);
    let first = if snapshot.as_ref().is_some_and(|snapshot| snapshot.vacancy.is_none()) {
        String::new()
    } else {
        format!("write a goal and tasks in {plan}, then ")
    };
    format!(
        "Next: {first}run `{} \"Work through {plan}\"` in {}. `ralph-gate doctor` checks the set-up.",
        host.name(),
        gate.root.path.display()
    )
}

/// Takes our entries out of the files of `hosts` and `scopes`.
pub fn uninstall(root: &Root, hosts: &[Host], scopes: &[Scope]) -> Result<Vec<String>> {
    let mut done = Vec::new();
    for &host in hosts {
        let setup = setup(host)?;
        for path in scopes.iter().filter_map(|&scope| setup.path(scope, root)) {
            let settings = Settings::read(&path, setup.allows_comments)?;
            let entries = settings.entries();
            if entries.is_empty() {
                continue;
            }
            entries.into_iter().for_each(|entry| settings.remove(entry));
            settings.save()?;
            let rest = if settings.is_empty() { ", which is now empty" } else { "" };
            done.push(format!("Took the hook out of {}{rest}", root.relative(&path)));
        }
    }
    if done.is_empty() {
        done.push("The hook is not registered here. For a user-wide hook, add `--scope user`.".into());
    }
    Ok(done)
}
