//! Whether any host will call the hook in a project.

use super::host_hooks::HostHooks;
use super::hosts::HOSTS;
use crate::agents::Agent;
use crate::gate::reader;
use crate::hosts::Host;
use crate::judge::DefaultJudge;
use crate::project::Root;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registration {
    /// No host calls the hook.
    Missing,
    /// A host calls the hook, but it does nothing until `ralph-gate start`.
    Manual,
    /// A host calls the hook, and it needs no `ralph-gate start`.
    Automatic,
}

/// Reads the project, local and user settings of every host, and runs nothing.
/// Settings that do not parse count as having no entry.
pub fn registration(root: &Root) -> Registration {
    let mut registration = Registration::Missing;
    for host in HOSTS {
        let Ok(hooks) = HostHooks::read(root, host) else { continue };
        if hooks.turned_off.is_some() {
            continue;
        }
        if hooks.stops.iter().any(|stop| !stop.entry.is_manual()) {
            return Registration::Automatic;
        }
        // What is left is an entry with `--manual`, or the plugin, whose hook is manual too.
        if hooks.is_registered() {
            registration = Registration::Manual;
        }
    }
    registration
}

/// The judge that a loop under the hook would have by default, for a command that only tells of it.
pub fn expected_judge(root: &Root, hosts: &[Host]) -> DefaultJudge {
    let calls_hook = |host: &&Host| HostHooks::read(root, **host).is_ok_and(|hooks| hooks.is_registered());
    let host = if reader().has_plugin { Some(&Host::Claude) } else { hosts.iter().find(calls_hook) };
    match host.and_then(|host| host.agent()) {
        Some(name) => DefaultJudge::Client(Agent::small(name, None)),
        None => DefaultJudge::Nobody,
    }
}
