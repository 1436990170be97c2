//! How Claude Code is confined: its rules for tools, and the sandbox around its shell.

use std::net::Ipv4Addr;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::confinement::{Enclosure, Sandbox};
use super::dialect::{ClientSandbox, as_texts, flag_with};
use super::role::AgentRole;
use crate::sys;
use crate::sys::sandbox::{NetworkHelper, try_sandbox};

pub(super) const SANDBOX: ClientSandbox = ClientSandbox {
    try_it: || try_sandbox(NetworkHelper::Socat),
    rights: "write only in the project, temp folder and package caches; reach only package registries; not push",
    // Of two, the client reads only the last.
    replaced_by: &["--settings"],
    placeholders: &[
        ".bash_profile",
        ".bashrc",
        ".gitconfig",
        ".gitmodules",
        ".idea",
        ".mcp.json",
        ".profile",
        ".ripgreprc",
        ".vscode",
        ".zprofile",
        ".zshrc",
        ".claude/agents",
        ".claude/commands",
        ".claude/hooks",
        ".claude/launch.json",
        ".claude/loop.md",
        ".claude/output-styles",
        ".claude/routines",
        ".claude/scheduled_tasks.json",
        ".claude/settings.json",
        ".claude/settings.local.json",
        ".claude/skills",
        ".claude/workflows",
    ],
    read_unreported_failures: None,
};

pub(super) fn confine(command: &mut Command, enclosure: &Enclosure) -> Result<()> {
    // Its tools keep out of `.git` by themselves.
    command.args(["--disallowedTools=Bash(git push *)", "--disallowedTools=Edit(//**/.ralph-gate/**)"]);
    if let Some(top) = enclosure.top_above_root() {
        command.arg(flag_with("--add-dir", top));
    }
    if *enclosure.sandbox == Sandbox::Off {
        let is_drafter = enclosure.role == AgentRole::Drafter;
        command.arg(if is_drafter { "--allowedTools=Write" } else { "--allowedTools=Edit,Write" });
    }
    if enclosure.has_sandboxed_shell() {
        command.args(["--settings", &settings(enclosure)]);
        route_private_registries(command, enclosure)?;
    }
    Ok(())
}

fn settings(enclosure: &Enclosure) -> String {
    let places = &enclosure.places;
    let sandbox = json!({
        "enabled": true,
        // Without these two, a command that the sandbox cannot hold would run outside it.
        "failIfUnavailable": true,
        "allowUnsandboxedCommands": false,
        "network": {"allowedDomains": enclosure.registries, "strictAllowlist": true, "allowLocalBinding": true},
        "filesystem": {"allowWrite": as_texts(&places.writable), "denyWrite": as_texts(&places.read_only)},
    });
    json!({"sandbox": sandbox}).to_string()
}

/// The sandbox tells commands to reach private addresses without its proxy, which is their only way out.
fn route_private_registries(command: &mut Command, enclosure: &Enclosure) -> Result<()> {
    let is_private = |host: &String| host.parse::<Ipv4Addr>().is_ok_and(|address| address.is_private());
    if enclosure.registries.iter().any(is_private) && sys::variable("CLAUDE_ENV_FILE").is_none() {
        let file = enclosure.folder.path.join("environment.sh");
        fs_err::write(&file, "export no_proxy=localhost,127.0.0.1,::1 NO_PROXY=localhost,127.0.0.1,::1\n")?;
        command.env("CLAUDE_ENV_FILE", file);
    }
    Ok(())
}
