//! A host's settings file. Edits keep every byte that is not ours.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};

use crate::sys::files::{self, MIB};
use crate::text::{Decoded, Splice};

pub struct Settings {
    pub path: PathBuf,
    raw: Vec<u8>,
    decoded: Decoded,
    tree: CstRootNode,
}

/// One of our entries.
pub struct Entry {
    pub event: String,
    pub command: String,
    pub timeout: Option<u64>,
    node: CstObject,
}

impl Entry {
    /// The program that it runs.
    pub fn program(&self) -> String {
        our_program(&self.command).unwrap_or_default()
    }

    pub fn set_command(&self, command: &str) {
        self.node.get("command").into_iter().for_each(|property| property.set_value(command.into()));
    }
}

fn our_program(command: &str) -> Option<String> {
    let words = shlex::split(command)?;
    let mut words = words.into_iter().skip_while(|word| word.contains('=') && !word.starts_with('/'));
    let program = words
        .next()
        .filter(|program| Path::new(program).file_stem().is_some_and(|stem| stem == "ralph-gate"))?;
    let is_binary = Path::new(&program).extension().is_none_or(|extension| extension == "exe");
    (is_binary && words.next().is_none_or(|word| word == "hook" || word.starts_with(['-', '|'])))
        .then_some(program)
}

impl Settings {
    /// A file that does not exist reads as empty.
    pub fn read(path: &Path, allows_comments: bool) -> Result<Self> {
        let raw = files::read(path, 16 * MIB, "settings file")?.unwrap_or_default();
        let decoded = Decoded::new(&raw);
        let refusal = |problem: String| {
            anyhow!(
                "{} does not parse, so it is left alone: {problem}\nhint: correct it and try again",
                path.display()
            )
        };
        let text = if decoded.text.trim().is_empty() { "{}\n" } else { &decoded.text };
        if !allows_comments {
            let spaced = text.replace(|c: char| c.is_whitespace() && !c.is_ascii(), " ");
            serde_json::from_str::<serde::de::IgnoredAny>(&spaced)
                .map_err(|error| refusal(error.to_string()))?;
        }
        let options = ParseOptions {
            allow_missing_commas: false,
            allow_loose_object_property_names: false,
            ..ParseOptions::default()
        };
        let tree = CstRootNode::parse(text, &options).map_err(|error| refusal(error.to_string()))?;
        tree.object_value().ok_or_else(|| refusal("it is not a JSON object".into()))?;
        Ok(Self { path: path.to_owned(), raw, decoded, tree })
    }

    pub fn value(&self) -> serde_json::Value {
        self.tree.to_serde_value().unwrap_or_default()
    }

    fn hooks(&self) -> Option<CstObject> {
        self.tree.object_value()?.object_value("hooks")
    }

    pub fn entries(&self) -> Vec<Entry> {
        let objects = |list: Option<jsonc_parser::cst::CstArray>| -> Vec<_> {
            list.iter().flat_map(|list| list.elements()).filter_map(|node| node.as_object()).collect()
        };
        let mut entries = Vec::new();
        for event in self.hooks().iter().flat_map(CstObject::properties) {
            for node in
                objects(event.array_value()).iter().flat_map(|group| objects(group.array_value("hooks")))
            {
                let value = node.to_serde_value().unwrap_or_default();
                if let Some(command) =
                    value["command"].as_str().filter(|command| our_program(command).is_some())
                {
                    let event = event.decoded_name().unwrap_or_default();
                    entries.push(Entry {
                        event,
                        command: command.into(),
                        timeout: value["timeout"].as_u64(),
                        node,
                    });
                }
            }
        }
        entries
    }

    pub fn add(&self, event: &str, fields: Vec<(&str, CstInputValue)>) -> Result<()> {
        let list = self
            .tree
            .object_value_or_set()
            .object_value_or_create("hooks")
            .and_then(|hooks| hooks.array_value_or_create(event));
        let Some(list) = list else {
            bail!(
                "{} is left alone: `hooks` must be an object and `hooks.{event}` a list\nhint: correct it and try again",
                self.path.display()
            );
        };
        let entry =
            CstInputValue::Object(fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect());
        list.append(CstInputValue::Object(vec![("hooks".into(), CstInputValue::Array(vec![entry]))]));
        Ok(())
    }

    /// Takes `entry` out, with the group, the event and `hooks` if that leaves them empty.
    pub fn remove(&self, entry: Entry) {
        let alone = |node: &CstNode| {
            node.parent().is_some_and(|parent| parent.children_exclude_trivia_and_tokens().len() == 1)
        };
        let mut node = CstNode::from(entry.node);
        let group = node.ancestors().find_map(|ancestor| ancestor.as_object());
        if let Some(group) = group.filter(|_| alone(&node)) {
            node = group.into();
            for _ in ["event", "hooks"] {
                let property = node.ancestors().find_map(|ancestor| ancestor.as_object_prop());
                match property {
                    Some(property) if alone(&node) => node = property.into(),
                    _ => break,
                }
            }
        }
        node.remove();
    }

    pub fn is_empty(&self) -> bool {
        self.tree.to_string().split_whitespace().collect::<String>() == "{}"
    }

    /// Writes the edits, and says if there were any.
    pub fn save(&self) -> Result<bool> {
        let (old, new) = (&self.decoded.text, self.tree.to_string());
        if *old == new {
            return Ok(false);
        }
        let common = |pairs: &mut dyn Iterator<Item = (char, char)>| {
            pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum::<usize>()
        };
        let start = common(&mut old.chars().zip(new.chars()));
        let end = common(&mut old[start..].chars().rev().zip(new[start..].chars().rev()));
        let splice = Splice { range: start..old.len() - end, with: new[start..new.len() - end].to_owned() };
        let bytes = self.decoded.splice(&self.raw, &[splice]);
        let bytes = bytes.with_context(|| {
            format!("{} cannot be edited in its encoding\nhint: save it as UTF-8", self.path.display())
        })?;
        self.path.parent().map(fs_err::create_dir_all).transpose()?;
        files::replace(&self.path, &bytes).map(|()| true)
    }
}
