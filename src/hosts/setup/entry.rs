//! One hook in a settings file that runs ralph-gate.

use std::path::Path;

use jsonc_parser::cst::{CstNode, CstObject};

use super::hosts::Form;
use crate::text::pattern;

pub struct HookEntry {
    pub event: String,
    pub name: Option<String>,
    /// As a line for a shell.
    pub command: String,
    /// Set if the host starts `program` with these, and no shell.
    pub args: Option<Vec<String>>,
    /// The program that `command` runs: `ralph-gate`, or a path to it.
    pub program: String,
    /// In the host's own unit.
    pub timeout: Option<u64>,
    form: Form,
    node: CstObject,
}

impl HookEntry {
    /// `None` if `node` is someone else's hook.
    pub fn from_node(event: &str, form: Form, node: CstObject) -> Option<Self> {
        let value = node.to_serde_value()?;
        let command = value[form.command_keys()[0]].as_str()?;
        let args: Option<Vec<String>> = serde_json::from_value(value["args"].clone()).ok();
        let command = match &args {
            Some(args) => {
                shlex::try_join([command].into_iter().chain(args.iter().map(String::as_str))).ok()?
            }
            None => command.to_owned(),
        };
        Some(Self {
            event: event.to_owned(),
            name: value["name"].as_str().map(str::to_owned),
            program: our_program(&command)?,
            command,
            args,
            timeout: value[form.timeout_key()].as_u64(),
            form,
            node,
        })
    }

    /// Whether the hook does nothing until `ralph-gate start`.
    pub fn is_manual(&self) -> bool {
        self.command.contains("--manual")
    }

    /// Whether its line runs nothing else, so that nothing is lost if it is replaced or removed.
    pub fn is_all_ours(&self) -> bool {
        !runs_several_commands(&self.command)
    }

    /// Changes the command in the settings that this entry came from.
    pub fn set_command(self, command: &str) {
        for property in self.form.command_keys().iter().filter_map(|key| self.node.get(key)) {
            property.set_value(command.into());
        }
        if let Some(args) = self.node.get("args") {
            args.remove();
        }
    }

    /// Takes the entry out of its settings, along with its group, its event and `hooks` if they hold nothing else.
    pub fn remove(self) {
        outermost_node_to_remove(self.node.into(), self.form).remove();
    }
}

fn outermost_node_to_remove(entry: CstNode, form: Form) -> CstNode {
    let mut group = entry.clone();
    if form == Form::Grouped {
        let Some(around) = entry.ancestors().find_map(|ancestor| ancestor.as_object()) else { return entry };
        if !is_only_child(&entry) {
            return entry;
        }
        group = around.into();
    }
    let Some(event) = property_holding_only(&group) else { return group };
    let Some(hooks) = property_holding_only(&event) else { return event };
    hooks
}

/// The property around `node`, if its list or object has nothing but `node` in it.
fn property_holding_only(node: &CstNode) -> Option<CstNode> {
    if !is_only_child(node) {
        return None;
    }
    let property = node.ancestors().find_map(|ancestor| ancestor.as_object_prop())?;
    Some(property.into())
}

fn is_only_child(node: &CstNode) -> bool {
    node.parent().is_some_and(|parent| parent.children_exclude_trivia_and_tokens().len() == 1)
}

pub fn runs_several_commands(line: &str) -> bool {
    let harmless = pattern!(r#"'[^']*'|"[^"`(]*"|>&\d|&>|\|\| *(?:true|exit \d+) *$"#);
    pattern!(r"[;|&`\n]|\$\(").is_match(&harmless.replace_all(line.trim().as_bytes(), b""))
}

/// The program in `command`, if the command runs ralph-gate as a hook.
fn our_program(command: &str) -> Option<String> {
    let words = shlex::split(command)?;
    let mut words = words.into_iter().skip_while(|word| is_variable_assignment(word));
    let program = words.next()?;
    if !is_our_binary(Path::new(&program)) {
        return None;
    }
    // Without a subcommand, the binary also acts as the hook.
    let runs_hook = match words.next() {
        Some(word) => word == "hook" || word.starts_with(['-', '|']),
        None => true,
    };
    if runs_hook { Some(program) } else { None }
}

fn is_variable_assignment(word: &str) -> bool {
    word.contains('=') && !word.starts_with('/')
}

/// A wrapper such as `ralph-gate.sh` is the user's own, and is left alone.
fn is_our_binary(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name == "ralph-gate" || name == "ralph-gate.exe")
}
