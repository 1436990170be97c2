//! What all the settings files of one host say about our hook. Reading them runs nothing.

use anyhow::{Error, Result};

use super::entry::Entry;
use super::hosts::{HostSetup, SCOPES, Scope};
use super::settings::Settings;
use crate::host::Host;
use crate::project::Root;

#[derive(Default)]
pub struct HostHooks {
    /// A command that is in several files is listed once, with the first of them.
    pub stops: Vec<StopHook>,
    pub prompt_commands: Vec<String>,
    pub has_plugin: bool,
    pub file_problems: Vec<FileProblem>,
}

/// One of our entries for the stop event, and where it is.
pub struct StopHook {
    pub file_name: String,
    pub scope: Scope,
    pub entry: Entry,
}

pub enum FileProblem {
    /// It cannot be read or does not parse, so it counts as having no entry.
    Unreadable(Error),
    DisablesAllHooks {
        file_name: String,
    },
}

impl HostHooks {
    /// Reads the project, local and user settings. It fails only for a host that has no settings of its own.
    pub fn read(root: &Root, host: Host) -> Result<Self> {
        let setup = HostSetup::of(host)?;
        let mut hooks = Self::default();
        for scope in SCOPES {
            let Some(path) = setup.path(scope, root) else { continue };
            match Settings::read(&path, setup) {
                Ok(settings) => hooks.add_file(host, scope, &root.relative(&path), &settings),
                Err(error) => hooks.file_problems.push(FileProblem::Unreadable(error)),
            }
        }
        Ok(hooks)
    }

    fn add_file(&mut self, host: Host, scope: Scope, file_name: &str, settings: &Settings) {
        if settings.disables_all_hooks() {
            self.file_problems.push(FileProblem::DisablesAllHooks { file_name: file_name.to_owned() });
        }
        if settings.enables_plugin() {
            self.has_plugin = true;
        }
        let protocol = host.protocol();
        for entry in settings.entries() {
            if entry.event == protocol.prompt_events[0] {
                self.prompt_commands.push(entry.command);
            } else if entry.event == protocol.stop_events[0] && !self.has_stop_command(&entry.command) {
                self.stops.push(StopHook { file_name: file_name.to_owned(), scope, entry });
            }
        }
    }

    fn has_stop_command(&self, command: &str) -> bool {
        self.stops.iter().any(|stop| stop.entry.command == command)
    }

    /// Whether the host calls us at a stop, through an entry or through the plugin.
    pub fn is_registered(&self) -> bool {
        self.has_plugin || !self.stops.is_empty()
    }
}
