//! The confinement of one run of an agent, with the files that it needs for that long.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::placeholders::{self, Placeholders};
use super::places::{self, Places};
use super::remotes::Remotes;
use super::{Confinement, FOLDER, Sandbox, pushes};
use crate::agents::dialect::Dialect;
use crate::agents::role::AgentRole;
use crate::project::Root;
use crate::sys::{self, Scratch};
use crate::text::Digest;

pub struct Enclosure<'a> {
    pub sandbox: &'a Sandbox,
    pub role: AgentRole,
    pub root: &'a Root,
    pub registries: &'a [String],
    pub places: Places,
    /// What the agent's git must find in its environment.
    pub git_variables: Vec<(String, String)>,
    /// For settings. It is in the state, so that the agent cannot change them.
    pub folder: Scratch,
    own_temporary: Option<Scratch>,
    placeholders: Option<Placeholders>,
}

impl<'a> Enclosure<'a> {
    /// Confines `command`. The result must outlive the agent.
    pub(in crate::agents) fn around(
        command: &mut Command,
        dialect: &Dialect,
        confinement: &'a Confinement,
        role: AgentRole,
        root: &'a Root,
    ) -> Result<Self> {
        let shared = confinement.state.join(FOLDER);
        fs_err::create_dir_all(&shared)?;
        // Jobs share this process, but no root.
        let name = Digest::of(root.path.as_os_str().as_encoded_bytes()).to_string();
        let remotes = Remotes::of(root);
        let mut enclosure = Self {
            sandbox: &confinement.sandbox,
            role,
            root,
            registries: &confinement.registries,
            places: Places::of_project(root, &confinement.state, &remotes),
            git_variables: Vec::new(),
            folder: Scratch::new(&shared, &name)?,
            own_temporary: None,
            placeholders: None,
        };

        let mut settings = pushes::rules_in_project(&remotes);
        if enclosure.has_sandboxed_shell() {
            enclosure.make_room_for_commands(command, &name)?;
            // No signing agent can be reached from a sandbox.
            settings += "[commit]\ngpgSign = false\n";
            let names = dialect.sandbox.as_ref().map_or(&[][..], |sandbox| sandbox.placeholders);
            if !names.is_empty() {
                enclosure.placeholders = Some(Placeholders::expect(names, root, &shared, &name)?);
                settings += &placeholders::hide_from_git(names, root, &enclosure.folder.path)?;
            }
        }
        enclosure.set_up_git(command, &remotes, &settings)?;
        (dialect.confine)(command, &enclosure)?;
        Ok(enclosure)
    }

    pub fn has_sandboxed_shell(&self) -> bool {
        *self.sandbox == Sandbox::On && matches!(self.role, AgentRole::Worker { .. })
    }

    /// The top of the repository, if the root is below it.
    pub fn top_above_root(&self) -> Option<&Path> {
        self.root.top().filter(|top| *top != self.root.path)
    }

    fn make_room_for_commands(&mut self, command: &mut Command, name: &str) -> Result<()> {
        self.places.add_caches();
        if !self.places.add_temporary_folders() {
            let own = Scratch::new(&places::shortest_temporary_folder(), name)?;
            command.env("TMPDIR", &own.path);
            self.places.writable.push(own.path.clone());
            self.own_temporary = Some(own);
        }
        Ok(())
    }

    /// `in_project` holds in the project's repository alone, so that its tests can use git as they like.
    fn set_up_git(&mut self, command: &mut Command, remotes: &Remotes, in_project: &str) -> Result<()> {
        let mut everywhere = pushes::rules_everywhere(remotes);
        if let Some(worktree) = &self.root.worktree {
            let file = self.folder.path.join("project.gitconfig");
            fs_err::write(&file, in_project)?;
            everywhere += &pushes::include_in(&worktree.common_dir(), &file);
        }
        let file = self.folder.path.join("gitconfig");
        fs_err::write(&file, everywhere)?;

        let earlier: u16 =
            sys::variable("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
        self.git_variables = vec![
            ("GIT_CONFIG_COUNT".into(), (u32::from(earlier) + 1).to_string()),
            (format!("GIT_CONFIG_KEY_{earlier}"), "include.path".into()),
            (format!("GIT_CONFIG_VALUE_{earlier}"), file.to_string_lossy().into_owned()),
        ];
        command.envs(self.git_variables.iter().cloned());
        Ok(())
    }
}
