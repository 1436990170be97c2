//! How Copilot CLI is confined: its rules for tools, and the sandbox around its shell.
//! Commands see only the project, the system, what is on PATH and the toolchains that Copilot knows.
//! A git in `/usr/local` cannot fetch over HTTP there.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use super::confinement::{Enclosure, Sandbox};
use super::dialect::{ClientSandbox, as_texts, flag_with};
use super::role::AgentRole;
use crate::sys;
use crate::sys::files::{self, MIB};
use crate::sys::sandbox::{NetworkHelper, try_sandbox};

pub(super) const SANDBOX: ClientSandbox = ClientSandbox {
    try_it: || try_sandbox(NetworkHelper::Slirp),
    rights: "write only in the project, temp folder and package caches; reach any host; not push",
    replaced_by: &["--sandbox", "--no-sandbox", "--config-dir"],
    placeholders: &[],
    read_unreported_failures: None,
};

const SETTINGS: &str = "settings.json";
/// It may hold the login.
const CONFIG: &str = "config.json";

pub(super) fn confine(command: &mut Command, enclosure: &Enclosure) -> Result<()> {
    command.arg("--deny-tool=shell(git push)");
    for path in &enclosure.places.read_only {
        let inside = if path.is_dir() { "/**" } else { "" };
        command.arg(format!("--deny-tool=write({}{inside})", path.display()));
    }
    if let Some(top) = enclosure.top_above_root() {
        command.arg(flag_with("--add-dir", top));
    }
    if enclosure.role == AgentRole::Drafter && *enclosure.sandbox != Sandbox::Off {
        command.arg("--disallow-temp-dir");
    }
    if enclosure.has_sandboxed_shell() {
        // It refuses a command with a URL in it, and no narrower rule covers every port on loopback.
        command.args(["--sandbox", "--allow-all-urls"]);
        command.env("COPILOT_HOME", home_with_our_settings(enclosure)?);
    }
    Ok(())
}

/// The sandbox takes paths only from the settings in Copilot's home, and the person's must stay as they are.
/// So it gets a home that links to theirs, but for the two files that it may rewrite.
fn home_with_our_settings(enclosure: &Enclosure) -> Result<PathBuf> {
    let theirs = match sys::variable("COPILOT_HOME") {
        Some(folder) => std::path::absolute(folder)?,
        None => std::env::home_dir().context("there is no home folder")?.join(".copilot"),
    };
    let ours = enclosure.folder.path.join("copilot");
    fs_err::create_dir(&ours)?;
    fs_err::create_dir_all(theirs.join("session-state"))?;
    fs_err::create_dir_all(theirs.join("logs"))?;
    for entry in fs_err::read_dir(&theirs)?.flatten() {
        let name = entry.file_name();
        if name == CONFIG {
            fs_err::copy(entry.path(), ours.join(name))?;
        } else if !name.to_string_lossy().starts_with(SETTINGS) {
            files::make_link(&entry.path(), &ours.join(name))?;
        }
    }

    let mut settings = read_settings(&theirs.join(SETTINGS))?;
    let sandbox = table_in(&mut settings, "sandbox");
    sandbox["allowBypass"] = false.into();
    let paths = table_in(table_in(sandbox, "userPolicy"), "filesystem");
    append(&mut paths["readwritePaths"], &enclosure.places.writable);
    append(&mut paths["readonlyPaths"], &enclosure.places.read_only);
    if ours.join(CONFIG).exists() {
        append(&mut paths["deniedPaths"], &[ours.join(CONFIG)]);
    }
    fs_err::write(ours.join(SETTINGS), settings.to_string())?;
    Ok(ours)
}

/// Always a table.
fn read_settings(file: &Path) -> Result<Value> {
    let bytes = files::read(file, MIB, "settings")?.unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let parsed = CstRootNode::parse(text.trim_start_matches('\u{feff}'), &ParseOptions::default())
        .with_context(|| format!("cannot read {}", file.display()))?;
    Ok(parsed.to_serde_value().filter(Value::is_object).unwrap_or_else(empty_table))
}

fn table_in<'v>(table: &'v mut Value, key: &str) -> &'v mut Value {
    if !table[key].is_object() {
        table[key] = empty_table();
    }
    &mut table[key]
}

fn empty_table() -> Value {
    Value::Object(serde_json::Map::new())
}

fn append(list: &mut Value, paths: &[PathBuf]) {
    let mut items = list.as_array().cloned().unwrap_or_default();
    items.extend(as_texts(paths).into_iter().map(Value::from));
    *list = items.into();
}
