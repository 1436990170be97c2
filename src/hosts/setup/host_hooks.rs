//! What all the settings files of one host say about our hook. Reading them runs nothing.

use anyhow::{Error, Result};

use super::entry::HookEntry;
use super::hosts::{HostSetup, SCOPES, Scope};
use super::settings::Settings;
use crate::hosts::Host;
use crate::project::Root;

#[derive(Default)]
pub struct HostHooks {
    /// A command that is in several files is listed once, with the first of them.
    pub stops: Vec<StopHook>,
    pub prompt_commands: Vec<String>,
    pub has_plugin: bool,
    /// Of the files that cannot be read or do not parse. They count as having no entry.
    pub unreadable: Vec<Error>,
    /// Set if a switch keeps the host from calling us.
    pub turned_off: Option<OffSetting>,
}

/// One of our entries for the stop event, and where it is.
pub struct StopHook {
    pub file_name: String,
    pub scope: Scope,
    pub entry: HookEntry,
}

pub struct OffSetting {
    pub file_name: String,
    pub key: &'static str,
}

impl HostHooks {
    /// Reads the project, local and user settings. It fails only for a host that has no settings of its own.
    pub fn read(root: &Root, host: Host) -> Result<Self> {
        let setup = HostSetup::of(host)?;
        let mut hooks = Self::default();
        let mut files = Vec::new();
        for scope in SCOPES {
            let Some(path) = setup.path(scope, root) else { continue };
            match Settings::read(&path, setup) {
                Ok(settings) => files.push((scope, root.relative(&path), settings)),
                Err(error) => hooks.unreadable.push(error),
            }
        }
        for (scope, file_name, settings) in &files {
            hooks.add_file(host, *scope, file_name, settings);
        }
        // The local file goes before the project's, and that before the user's.
        files.sort_by_key(|(scope, ..)| *scope != Scope::Local);
        hooks.turned_off = hooks.switch_that_is_off(&files);
        Ok(hooks)
    }

    fn switch_that_is_off(&self, files: &[(Scope, String, Settings)]) -> Option<OffSetting> {
        let first = files.iter().find_map(|(_, name, settings)| Some((name, settings.hooks_switch()?)));
        if let Some((name, (key, false))) = first {
            return Some(OffSetting { file_name: name.clone(), key });
        }
        let is_ours = |listed: &String| {
            self.stops.iter().any(|stop| stop.entry.name.as_ref().unwrap_or(&stop.entry.command) == listed)
        };
        let (_, name, _) =
            files.iter().find(|(_, _, settings)| settings.disabled_hooks().iter().any(is_ours))?;
        Some(OffSetting { file_name: name.clone(), key: "hooksConfig.disabled" })
    }

    fn add_file(&mut self, host: Host, scope: Scope, file_name: &str, settings: &Settings) {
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
