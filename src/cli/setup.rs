//! `init`, `uninstall` and `doctor`.

use anyhow::Result;

use super::flags::{GateFlags, expecting_hook};
use super::tell;
use super::view::{setup, terminal};
use crate::hosts::Host;
use crate::hosts::setup::doctor::{self, Level};
use crate::hosts::setup::{HOSTS, Scope, install, uninstall};
use crate::judge::who_judges;
use crate::project::Root;
use crate::sys::files;

#[derive(clap::Args)]
pub struct InitArgs {
    /// Which settings file gets the hook [default: project]
    #[arg(long)]
    scope: Option<Scope>,
    /// Set up only this folder, such as one package of a monorepo
    #[arg(long)]
    here: bool,
    /// Whose settings; Cursor reads Claude Code's
    #[arg(long, value_enum, default_value_t)]
    host: Host,
}

impl InitArgs {
    pub fn run(self) -> Result<u8> {
        let here = Root::at(&files::real_path(&std::env::current_dir()?)?);
        let root = if self.here { here.clone() } else { GateFlags::default().gate()?.root };
        let mut done = install::init(&root, self.host, self.scope)?;
        if self.scope != Some(Scope::User) {
            done.extend(root.note_on_config_above().map(|note| format!("Note: {note}.")));
            if here.path != root.path {
                done.push(format!(
                    "That is for all of {}. To set up only {}, use `ralph-gate init --here`.",
                    root.path.display(),
                    root.relative(&here.path)
                ));
            }
        }
        // The new config may have made this folder the root.
        let gate = expecting_hook(GateFlags::default().gate()?, &[self.host]);
        done.extend(
            gate.status().ok().map(|snapshot| format!("Judge: {}", who_judges(snapshot.judge.as_ref()))),
        );
        done.push(install::next_step(&gate, self.host, self.scope));
        tell(&done.join("\n"))
    }
}

#[derive(clap::Args)]
pub struct UninstallArgs {
    /// Which settings file [default: project and local]
    #[arg(long)]
    scope: Option<Scope>,
    /// Whose settings [default: every host's]
    #[arg(long)]
    host: Option<Host>,
}

impl UninstallArgs {
    pub fn run(self) -> Result<u8> {
        let scopes = self.scope.map_or(vec![Scope::Project, Scope::Local], |scope| vec![scope]);
        tell(&uninstall(&GateFlags::default().gate()?.root, &hosts(self.host), &scopes)?.join("\n"))
    }
}

#[derive(clap::Args)]
pub struct DoctorArgs {
    /// Whose settings [default: every host's]
    #[arg(long)]
    host: Option<Host>,
}

impl DoctorArgs {
    pub fn run(self) -> Result<u8> {
        let hosts = hosts(self.host);
        let diagnoses = doctor::examine(&expecting_hook(GateFlags::default().gate()?, &hosts), &hosts)?;
        terminal::say(&setup::diagnoses(&diagnoses));
        Ok(diagnoses.iter().any(|diagnosis| diagnosis.level == Level::Problem).into())
    }
}

fn hosts(named: Option<Host>) -> Vec<Host> {
    named.map_or(HOSTS.to_vec(), |host| vec![host])
}
