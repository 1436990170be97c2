//! `init`, `uninstall` and `doctor`.

use anyhow::Result;

use super::flags::GateFlags;
use super::tell;
use crate::host::Host;
use crate::setup::doctor::{self, Level};
use crate::setup::install::{self, HOSTS, Scope};
use crate::setup::uninstall;
use crate::view::{setup, terminal};

#[derive(clap::Args)]
pub struct Init {
    /// Which settings file gets the hook
    #[arg(long, value_enum, default_value_t)]
    scope: Scope,
    /// Whose settings; Cursor reads Claude Code's
    #[arg(long, value_enum, default_value_t)]
    host: Host,
}

impl Init {
    pub fn run(self) -> Result<u8> {
        tell(&install::init(&GateFlags::default().gate()?, self.host, self.scope)?.join("\n"))
    }
}

#[derive(clap::Args)]
pub struct Uninstall {
    /// Which settings file [default: project and local]
    #[arg(long)]
    scope: Option<Scope>,
    /// Whose settings [default: every host's]
    #[arg(long)]
    host: Option<Host>,
}

impl Uninstall {
    pub fn run(self) -> Result<u8> {
        let scopes = self.scope.map_or(vec![Scope::Project, Scope::Local], |scope| vec![scope]);
        tell(&uninstall(&GateFlags::default().gate()?.root, &hosts(self.host), &scopes)?.join("\n"))
    }
}

#[derive(clap::Args)]
pub struct Doctor {
    /// Whose settings [default: every host's]
    #[arg(long)]
    host: Option<Host>,
}

impl Doctor {
    pub fn run(self) -> Result<u8> {
        let findings = doctor::examine(&GateFlags::default().gate()?, &hosts(self.host))?;
        terminal::say(&setup::findings(&findings));
        Ok(findings.iter().any(|finding| finding.level == Level::Problem).into())
    }
}

fn hosts(named: Option<Host>) -> Vec<Host> {
    named.map_or(HOSTS.to_vec(), |host| vec![host])
}
