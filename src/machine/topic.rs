//! Telling a turn about the plan from other work.

use super::Observation;
use crate::text::head;
use crate::verdict::Control;

const PLUGIN_PREFIX: &str = "/ralph-gate:";
/// A shorter line could be in any prompt by chance.
const SHORTEST_QUOTE: usize = 12;

/// The control that `prompt` gives through the plugin.
pub(super) fn plugin_control(prompt: &str) -> Option<Control> {
    prompt.trim_start().strip_prefix(PLUGIN_PREFIX)?.split_whitespace().next()?.parse().ok()
}

/// Whether `prompt` names the plan or quotes it.
pub(super) fn is_about_plan(prompt: &str, files: &Observation) -> bool {
    let prompt = comparable(prompt);
    prompt.starts_with(PLUGIN_PREFIX)
        || says_the_plan(&prompt)
        || names_file(&prompt, files)
        || quotes(&prompt, files)
}

fn comparable(text: &str) -> String {
    head(text.trim(), super::PlanText::BYTES).to_lowercase()
}

fn says_the_plan(prompt: &str) -> bool {
    prompt.split("the plan").skip(1).any(|after| !after.starts_with(char::is_alphabetic))
}

fn names_file(prompt: &str, files: &Observation) -> bool {
    let mut paths = files.plan_texts.iter().map(|text| &text.name).chain([&files.plan_name]);
    paths.any(|path| prompt.contains(&path.rsplit('/').next().unwrap_or(path).to_lowercase()))
}

fn quotes(prompt: &str, files: &Observation) -> bool {
    if !prompt.is_empty() && files.plan_texts.iter().any(|plan| comparable(&plan.text) == prompt) {
        return true;
    }
    let lines = files.plan.tasks.iter().map(|task| task.text.as_str()).chain(files.plan.goal.lines());
    lines
        .map(|line| line.trim_matches(|c: char| !c.is_alphanumeric()))
        .any(|line| line.len() >= SHORTEST_QUOTE && prompt.contains(&line.to_lowercase()))
}
