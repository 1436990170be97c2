//! Finding the client that has called the hook, so that no other program is ever started in its name.

use std::ffi::OsString;
use std::path::Path;

use super::dialect::Dialect;
use crate::sys::{self, ancestors::Ancestor};

const INTERPRETERS: [&str; 6] = ["node", "bun", "python", "sh", "bash", "dash"];
/// Codex sets this for its agent's commands, and a shell that ends in one command becomes that command.
const IN_AGENTS_SHELL: &str = "CODEX_THREAD_ID";
/// Copilot keeps these from its hooks.
const PROVIDER_VARIABLES: [&str; 2] = ["COPILOT_PROVIDER_BASE_URL", "COPILOT_OFFLINE"];

/// The words that start the program which has fed us the payload, if that is this client.
pub(super) fn program_of(dialect: &Dialect) -> Option<Vec<OsString>> {
    if dialect.program == "codex" && sys::variable(IN_AGENTS_SHELL).is_some() {
        return None;
    }
    let feeder = sys::ancestors::feeder()?;
    if hides_its_provider(&feeder) { None } else { as_client(&feeder, dialect) }
}

/// Started without those variables, it would send the code to another provider than the person has chosen.
fn hides_its_provider(client: &Ancestor) -> bool {
    let is_hidden =
        |name: &String| PROVIDER_VARIABLES.contains(&name.as_str()) && sys::variable(name).is_none();
    client.variable_names.iter().any(is_hidden)
}

fn as_client(process: &Ancestor, dialect: &Dialect) -> Option<Vec<OsString>> {
    let name = bare_name(&process.exe);
    if !INTERPRETERS.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')) {
        let is_called_so =
            process.args.first().is_some_and(|word| bare_name(word.as_ref()) == dialect.program);
        return if is_called_so || is_clients(&process.exe, dialect) {
            Some(vec![process.runnable.clone().into()])
        } else {
            None
        };
    }
    let script = process.args.iter().skip(1).find(|word| !word.as_encoded_bytes().starts_with(b"-"))?;
    let script = process.folder.join(script);
    if script.is_file() && is_clients(&script, dialect) {
        Some(vec![process.runnable.clone().into(), script.into()])
    } else {
        None
    }
}

fn is_clients(path: &Path, dialect: &Dialect) -> bool {
    let whole = path.to_string_lossy().replace('\\', "/");
    bare_name(path) == dialect.program || dialect.folders.iter().any(|folder| whole.contains(folder))
}

fn bare_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().trim_end_matches(".exe").to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::claude::DIALECT;

    #[test]
    fn a_client_is_known_by_its_own_file() {
        let scratch = tempfile::tempdir().unwrap();
        for name in ["claude", "test.py"] {
            std::fs::write(scratch.path().join(name), "").unwrap();
        }
        for (name, exe, args, words) in [
            ("from npm", "/lib/node_modules/@anthropic-ai/claude-code/bin/claude.exe", "x", 1),
            ("from its installer", "/home/a/.local/share/claude/versions/2.1.358", "x", 1),
            ("through a link", "/opt/2.1.358", "claude -p", 1),
            ("a script", "/usr/bin/node", "node --max-old-space-size=8 claude -p", 2),
            ("a shell", "/usr/bin/bash", "bash", 0),
            ("a shell that bears its name", "/usr/bin/bash", "claude", 0),
            ("another script", "/usr/bin/python3.12", "python test.py claude", 0),
            ("a program of a user of that name", "/home/claude/bin/tool", "tool", 0),
        ] {
            let process = Ancestor {
                exe: exe.into(),
                runnable: exe.into(),
                args: args.split(' ').map(OsString::from).collect(),
                folder: scratch.path().into(),
                variable_names: Vec::new(),
            };
            assert_eq!(as_client(&process, &DIALECT).unwrap_or_default().len(), words, "{name}");
        }
    }
}
