//! Telling a turn about the plan from other work.

use super::observe::Files;
use crate::state::{End, Loop};
use crate::text::{file_name, has_name, head};

const PLUGIN_PREFIX: &str = "/ralph-gate:";
/// How much of a prompt or a plan is compared.
pub(super) const MOST_BYTES: usize = 16 << 10;
/// A shorter line could be in any prompt by chance.
const SHORTEST_QUOTE: usize = 12;

/// The name of the plugin's command that `prompt` is.
pub(super) fn plugin_command(prompt: &str) -> Option<&str> {
    prompt.trim_start().strip_prefix(PLUGIN_PREFIX)?.split_whitespace().next()
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Mention {
    /// The prompt names or quotes the plan.
    Plan,
    OtherTaskFile(String),
    Neither,
}

/// `task_files` are the files with open tasks that the prompt names.
pub(super) fn find(prompt: &str, state: &Loop, files: &Files, task_files: &[String]) -> Mention {
    let mut prompt = comparable(prompt);
    let is_whole_plan =
        !prompt.is_empty() && files.plan_file.documents().any(|(_, plan)| comparable(plan.text()) == prompt);
    let own: Vec<_> =
        files.plan_file.documents().map(|(name, _)| name).chain([files.plan_file.name.as_str()]).collect();
    if is_whole_plan || task_files.iter().any(|file| own.contains(&file.as_str())) {
        return Mention::Plan;
    }
    // Another file may have the plan's name, in another folder.
    for file in task_files {
        prompt = prompt.replace(&file.to_lowercase(), " ");
    }
    if own.iter().any(|path| has_name(&prompt, &file_name(path).to_lowercase())) {
        Mention::Plan
    } else if let Some(file) = task_files.first() {
        Mention::OtherTaskFile(file.clone())
    } else if is_finished(state, files) {
        // "Did the plan go well?" asks for no work, and must not put the finished loop away.
        Mention::Neither
    } else if says_the_plan(&prompt) || quotes_a_line(&prompt, files) {
        Mention::Plan
    } else {
        Mention::Neither
    }
}

fn comparable(text: &str) -> String {
    head(text.trim(), MOST_BYTES).to_lowercase()
}

pub(super) fn is_finished(state: &Loop, files: &Files) -> bool {
    state.end_of_previous() == Some(End::Complete) && !files.has_open_box() && !files.has_blocked_box()
}

fn says_the_plan(prompt: &str) -> bool {
    prompt.split("the plan").skip(1).any(|after| !after.starts_with(char::is_alphabetic))
}

fn quotes_a_line(prompt: &str, files: &Files) -> bool {
    let lines = files.plan().tasks.iter().map(|task| task.text.as_str()).chain(files.plan().goal.lines());
    lines
        .map(|line| line.trim_matches(|c: char| !c.is_alphanumeric()))
        .any(|line| line.len() >= SHORTEST_QUOTE && prompt.contains(&line.to_lowercase()))
}
