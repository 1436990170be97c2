//! Taking the hook out of a host's settings, and nothing else.

use std::path::Path;

use anyhow::Result;

use super::earlier_settings;
use super::hosts::{HostSetup, Scope};
use super::install::store_for;
use super::settings::{Settings, read_bytes};
use crate::hosts::Host;
use crate::project::Root;
use crate::sys::files;
use crate::text::one_line;

/// Takes our entries out of the files of `hosts` and `scopes`, and says what was done.
pub fn uninstall(root: &Root, hosts: &[Host], scopes: &[Scope]) -> Result<Vec<String>> {
    let mut done = Vec::new();
    for &host in hosts {
        let setup = HostSetup::of(host)?;
        for path in scopes.iter().filter_map(|&scope| setup.path(scope, root)) {
            let settings = Settings::read(&path, setup)?;
            let name = root.relative(&path);
            if take_out(&settings, &path)? {
                done.push(format!("Took the hook out of {name}"));
            }
            for line in settings.shared_lines() {
                done.push(format!(
                    "Left `{}` in {name}, since it runs more than the hook: take ralph-gate out of it yourself",
                    one_line(&line, 200)
                ));
            }
        }
    }
    if done.is_empty() {
        done.push("The hook is not registered here. For a user-wide hook, add `--scope user`.".into());
    }
    Ok(done)
}

/// Says if there was anything to take out.
fn take_out(settings: &Settings, path: &Path) -> Result<bool> {
    let mut entries = settings.entries();
    entries.retain(|entry| entry.is_all_ours());
    if entries.is_empty() {
        return Ok(false);
    }
    for entry in entries {
        entry.remove();
    }

    let store = store_for(path);
    let now = read_bytes(path)?.unwrap_or_default();
    if let Some(before) = earlier_settings::read(&store, &now) {
        files::replace(path, &before)?;
        earlier_settings::forget(&store, &now);
    } else if settings.is_empty() && !path.is_symlink() {
        fs_err::remove_file(path)?;
        // This fails unless the folder is empty.
        let _ = std::fs::remove_dir(path.with_file_name(""));
        if let Some(github) = path.ancestors().nth(2).filter(|folder| folder.ends_with(".github")) {
            let _ = std::fs::remove_dir(github);
        }
    } else {
        settings.save()?;
    }
    Ok(true)
}
