//! A host's settings file. Edits keep every byte that is not ours.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::entry::{HookEntry, runs_several_commands};
use super::hosts::{Form, HostSetup};
use crate::sys::files::{self, MIB};
use crate::text::{Decoded, Splice, has_name};

pub struct Settings {
    path: PathBuf,
    form: Form,
    /// The file as it was read.
    bytes: Vec<u8>,
    decoded: Decoded,
    /// The syntax tree, with comments and spacing. Edits change it in place.
    tree: CstRootNode,
}

/// An entry that is to be added.
pub struct NewEntry<'a> {
    pub command: &'a str,
    /// In the host's own unit.
    pub timeout: u64,
    pub status_message: Option<&'a str>,
}

impl Settings {
    /// A file that does not exist reads as empty.
    pub fn read(path: &Path, setup: &HostSetup) -> Result<Self> {
        let bytes = read_bytes(path)?.unwrap_or_default();
        let decoded = Decoded::new(&bytes);
        let tree = parse(&decoded.text, setup).map_err(|problem| {
            anyhow!(
                "{} does not parse, so it is left alone: {problem}\nhint: correct it and try again",
                path.display()
            )
        })?;
        Ok(Self { path: path.to_owned(), form: setup.form, bytes, decoded, tree })
    }

    /// The switch for all hooks, if this file sets it, and whether it is on.
    pub fn hooks_switch(&self) -> Option<(&'static str, bool)> {
        let json = self.to_json();
        match json["disableAllHooks"].as_bool() {
            Some(is_off) => Some(("disableAllHooks", !is_off)),
            None => Some(("hooksConfig.enabled", json["hooksConfig"]["enabled"].as_bool()?)),
        }
    }

    /// Gemini CLI's list of single hooks that are off, each by its name or its command.
    pub fn disabled_hooks(&self) -> Vec<String> {
        serde_json::from_value(self.to_json()["hooksConfig"]["disabled"].take()).unwrap_or_default()
    }

    /// Whether our Claude Code plugin is enabled, from whatever marketplace.
    pub fn enables_plugin(&self) -> bool {
        let json = self.to_json();
        let Some(plugins) = json["enabledPlugins"].as_object() else { return false };
        plugins.iter().any(|(name, enabled)| name.starts_with("ralph-gate@") && *enabled == true)
    }

    fn to_json(&self) -> Value {
        self.tree.to_serde_value().unwrap_or_default()
    }

    /// Our entries, for every event.
    pub fn entries(&self) -> Vec<HookEntry> {
        self.all_hooks()
            .into_iter()
            .filter_map(|(event, node)| HookEntry::from_node(&event, self.form, node))
            .collect()
    }

    /// The lines in which ralph-gate is one command of several.
    pub fn shared_lines(&self) -> BTreeSet<String> {
        let mut lines = BTreeSet::new();
        for (_, node) in self.all_hooks() {
            let hook = node.to_serde_value().unwrap_or_default();
            let line = hook[self.form.command_keys()[0]].as_str().unwrap_or_default();
            if has_name(line, "ralph-gate") && runs_several_commands(line) {
                lines.insert(line.to_owned());
            }
        }
        lines
    }

    /// Everyone's hooks, each with its event.
    fn all_hooks(&self) -> Vec<(String, CstObject)> {
        let mut all = Vec::new();
        for event in self.hooks().map(|hooks| hooks.properties()).unwrap_or_default() {
            let event_name = event.decoded_name().unwrap_or_default();
            let mut nodes = objects_in(event.array_value());
            if self.form == Form::Grouped {
                nodes = nodes.iter().flat_map(|group| objects_in(group.array_value("hooks"))).collect();
            }
            all.extend(nodes.into_iter().map(|node| (event_name.clone(), node)));
        }
        all
    }

    fn hooks(&self) -> Option<CstObject> {
        self.tree.object_value()?.object_value("hooks")
    }

    /// Adds `entry` to `event`, in a group of its own where there are groups.
    pub fn add(&self, event: &str, entry: &NewEntry) -> Result<()> {
        let Some(groups) = self.find_or_create_groups(event) else {
            bail!(
                "{} is left alone: `hooks` must be an object and `hooks.{event}` a list\nhint: correct it and try again",
                self.path.display()
            );
        };
        let mut fields = vec![("type".to_owned(), "command".into())];
        fields.extend(self.form.command_keys().iter().map(|&key| (key.to_owned(), entry.command.into())));
        fields.push((self.form.timeout_key().to_owned(), entry.timeout.into()));
        if let Some(message) = entry.status_message {
            fields.push(("statusMessage".to_owned(), message.into()));
        }
        let entry = CstInputValue::Object(fields);
        groups.append(match self.form {
            Form::Grouped => {
                CstInputValue::Object(vec![("hooks".to_owned(), CstInputValue::Array(vec![entry]))])
            }
            Form::Flat => entry,
        });
        Ok(())
    }

    /// The list at `hooks.EVENT`. `None` if a value of another type is in the way.
    fn find_or_create_groups(&self, event: &str) -> Option<CstArray> {
        let all = self.tree.object_value_or_set();
        if self.form == Form::Flat && all.get("version").is_none() {
            all.append("version", 1.into());
        }
        all.object_value_or_create("hooks")?.array_value_or_create(event)
    }

    /// Whether nothing is left in it, not even a comment.
    pub fn is_empty(&self) -> bool {
        let without_spaces: String = self.tree.to_string().split_whitespace().collect();
        without_spaces == "{}" || (self.form == Form::Flat && without_spaces == r#"{"version":1}"#)
    }

    /// Writes the edits, and says if there were any.
    pub fn save(&self) -> Result<bool> {
        let new_text = self.tree.to_string();
        if new_text == self.decoded.text {
            return Ok(false);
        }
        // Only the changed part is encoded again, so that the rest keeps its exact bytes.
        let change = changed_part(&self.decoded.text, &new_text);
        let bytes = self.decoded.splice(&self.bytes, &[change]).with_context(|| {
            format!("{} cannot be edited in its encoding\nhint: save it as UTF-8", self.path.display())
        })?;
        if let Some(folder) = self.path.parent() {
            fs_err::create_dir_all(folder)?;
        }
        files::replace(&self.path, &bytes)?;
        Ok(true)
    }
}

pub fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>> {
    files::read(path, 16 * MIB, "settings file")
}

fn parse(text: &str, setup: &HostSetup) -> Result<CstRootNode> {
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    if !setup.allows_comments {
        ensure_strict_json(text)?;
    }
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_loose_object_property_names: false,
        ..ParseOptions::default()
    };
    let tree = CstRootNode::parse(text, &options)?;
    if tree.object_value().is_none() {
        bail!("it is not a JSON object");
    }
    Ok(tree)
}

/// Refuses comments and trailing commas. Unusual spaces, such as no-break ones, are let through.
fn ensure_strict_json(text: &str) -> Result<()> {
    let with_plain_spaces = text.replace(|c: char| c.is_whitespace() && !c.is_ascii(), " ");
    serde_json::from_str::<IgnoredAny>(&with_plain_spaces)?;
    Ok(())
}

fn objects_in(list: Option<CstArray>) -> Vec<CstObject> {
    let Some(list) = list else { return Vec::new() };
    list.elements().iter().filter_map(|element| element.as_object()).collect()
}

/// The one replacement that turns `old` into `new`, leaving out their common start and end.
fn changed_part(old: &str, new: &str) -> Splice {
    let same_at_start = matching_bytes(old.chars(), new.chars());
    let same_at_end = matching_bytes(old[same_at_start..].chars().rev(), new[same_at_start..].chars().rev());
    Splice {
        range: same_at_start..old.len() - same_at_end,
        with: new[same_at_start..new.len() - same_at_end].to_owned(),
    }
}

/// The length in bytes of the characters that come before the first difference.
fn matching_bytes(old: impl Iterator<Item = char>, new: impl Iterator<Item = char>) -> usize {
    let mut length = 0;
    for (old_char, new_char) in old.zip(new) {
        if old_char != new_char {
            break;
        }
        length += old_char.len_utf8();
    }
    length
}
