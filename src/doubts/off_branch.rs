//! An agent of `run` has made something that the branch should hold, and does not.

use super::input::FileInput;
use crate::finding::{Finding, Key};
use crate::pins::{OffBranch, Unheld};
use crate::project::tree::FileSource;
use crate::project::workcopy::history;
use crate::sys::files;
use crate::text::some_of;

pub const KIND: &str = "off-branch";

/// One doubt for each reason.
pub fn find(input: &FileInput) -> Vec<Finding> {
    let unsettled: Vec<_> = input.pins.off_branch.iter().filter(|file| !is_settled(file, input)).collect();
    let mut doubts = Vec::new();
    for why in [Unheld::Secret, Unheld::Source, Unheld::Change, Unheld::Commit, Unheld::SideWork] {
        let names: Vec<_> = unsettled.iter().copied().filter(|file| file.why == why).map(name_of).collect();
        if !names.is_empty() {
            let key = Key::new(KIND, &[why.into(), &names.join("\n")]);
            let doubt = Finding::doubt(key, sentence(why, &some_of(&names)));
            doubts.push(doubt.with_lines(&[way_onto_branch(why).into()]));
        }
    }
    doubts
}

/// `run` keeps the list up to date. Between its looks, a check or the person may settle a file.
fn is_settled(file: &OffBranch, input: &FileInput) -> bool {
    let top = input.root.top().unwrap_or(&input.root.path);
    let path = top.join(&file.path);
    let Some(modified) = files::modified(&path) else {
        // What a copy of the branch lacks is in the folder that the run has kept.
        return file.modified.is_some() && history::original_of(top).is_none();
    };
    let is_in_git =
        input.tree.get(&input.root.relative(&path)).is_some_and(|file| file.source == FileSource::Index);
    file.why == Unheld::Source && (Some(modified) != file.modified || is_in_git)
}

fn name_of(file: &OffBranch) -> String {
    match &file.detail {
        Some(detail) => format!("{} ({detail})", file.path),
        None => file.path.clone(),
    }
}

fn sentence(why: Unheld, paths: &str) -> String {
    match why {
        Unheld::Secret => format!("a secret from a file that git ignores keeps this off the branch: {paths}"),
        Unheld::Source => format!("source that the agent wrote is not on the branch: {paths}"),
        Unheld::Change => format!("a change to a tracked file is not on the branch: {paths}"),
        Unheld::SideWork => {
            format!("work that the agent stashed or committed elsewhere is not on the branch: {paths}")
        }
        Unheld::Commit => format!("a clone of the branch cannot get the new commit in the submodule {paths}"),
    }
}

fn way_onto_branch(why: Unheld) -> &'static str {
    match why {
        Unheld::Secret => {
            "Take the secret out and keep the rest, or have git ignore a file that is only for this machine."
        }
        Unheld::Source => {
            "Narrow the rule that has git ignore it, or move it. Delete it if nothing needs it."
        }
        Unheld::Change => {
            "It is in a submodule, or git is told not to look at it. Make the change in another file."
        }
        Unheld::SideWork => "`git show` has it. Apply what is needed, and drop that one stash or branch.",
        Unheld::Commit => "Only a person may push that commit. If it is not needed, put the submodule back.",
    }
}
