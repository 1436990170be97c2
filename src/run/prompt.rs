//! What an agent with an empty context is told.

use anyhow::Result;

use super::repository::EarlierWork;
use crate::gate::{Gate, HONEST_WORK, NOTES, Work};
use crate::plan::{STARTER, prompt_text};
use crate::state::Loop;
use crate::text::{fence, head};

const READ_NOTES: &str = "first, if it exists. Before you stop, append a few lines to it: what you did, what you learnt and what comes next.";

fn section(title: &str, data: &str) -> String {
    if data.is_empty() { String::new() } else { format!("\n## {title}\n\n{}\n", fence(data)) }
}

/// The prompt file unchanged, then a bounded tail.
pub fn work(
    file: Option<String>,
    work: &Work,
    reason: &str,
    earlier: &EarlierWork,
    recent: &str,
    setbacks: &[String],
) -> String {
    let what_to_do = if work.has_goal() && work.tasks.is_empty() {
        "Work on the goal, check your work and stop".to_owned()
    } else {
        format!("Work on one task only, check it, update {} and stop", work.plan)
    };
    format!(
        "{}\n\n---\n\n# This iteration\n\n\
         You are one iteration of a loop and remember nothing of the ones before. {what_to_do}. \
         A gate then runs the checks and decides whether the work is done. \
         Do not remove or weaken a task, a check or a test. {HONEST_WORK} \
         Stay on this branch; the loop commits for you.\n\n\
         ## What the gate says\n\n{reason}\n{}{}{}\n\
         ## Notes\n\nRead {NOTES} {READ_NOTES}\n",
        file.unwrap_or_default(),
        where_to_find(earlier),
        section("Recent checkpoints", recent),
        section("What failed before", &setbacks.join("\n")),
    )
}

fn where_to_find(earlier: &EarlierWork) -> String {
    match earlier {
        EarlierWork::None => String::new(),
        EarlierWork::Staged => "\nEarlier work on this task is staged here: see `git diff HEAD`.\n".into(),
        EarlierWork::Conflict { branch, diff } => format!(
            "\nEarlier work on this task is staged here, except in the files below, which other tasks have changed too. \
             Make those changes again, and keep theirs. All of the earlier work is on the branch {branch}.\n{}",
            section("What could not be merged", diff)
        ),
    }
}

/// The same for one of several agents. `task` is the gate's words for its task.
pub fn task(file: Option<String>, plan: &str, task: &str, earlier: &EarlierWork) -> String {
    let earlier = where_to_find(earlier);
    format!(
        "{}\n\n---\n\n# This iteration\n\n\
         You are one of several agents, each in its own copy of the project, and remember nothing from before. \
         Work on your one task and on no other, check it, tick it in {plan} and stop. \
         You may add subtasks to it; any other change to {plan} is dropped. \
         A gate then merges your work with the others' and runs the checks. \
         Do not remove or weaken a task, a check or a test. {HONEST_WORK} \
         Stay in this folder, and do not merge or switch branches; the loop commits for you.\n\n\
         ## What the gate says\n\n{task}\n{earlier}\n\
         ## Notes\n\nRead {NOTES} {READ_NOTES}\n",
        file.unwrap_or_default(),
    )
}

pub fn review(file: Option<String>, plan: &str, diff: &str) -> String {
    format!(
        "# Review\n\n\
         Another agent has finished the plan below and every check passes. Review its whole change with fresh eyes, \
         for bugs, for parts of the goal that are missing, and for tests that prove nothing. Mend nothing yourself. \
         For each finding that matters, add one small open task to {plan}, beside the other tasks, in their form but with no `verify` command. \
         Change nothing else. If you find nothing, change nothing.\n\n## The plan\n\n{}\n\n## The change\n\n{}\n",
        fence(head(&file.unwrap_or_default(), 40_000)),
        fence(diff),
    )
}

pub fn draft(goal: &str, plan: &str) -> String {
    format!(
        "Study this project and draft a plan for the goal below. Write the plan to {plan} and change nothing else. \
         Do not start on the work; a person reads the plan first.\n\n## The goal\n\n{goal}\n\n## The form of the plan\n\n\
         ```markdown\n# Goal\n\nWhat is true when the work is done.\n\nverify: `the project's test command`\n\n\
         - [ ] T1 A small task, for one sitting\n  - verify: `a command that fails now and passes when this task is done`\n\
         - [ ] T2 The next task\n  - after: T1\n```\n\n\
         Put the tasks in the order of the work and leave every box open. \
         Give each an id, and an `after:` line with the ids of all that it needs first, or `after: none`; \
         tasks that edit the same files come one after the other. A `verify:` value is one code span. \
         Its command must end by itself, and must not install, deploy or start a server. \
         Where no command can test a task, give it a sub-bullet `done when: …`.\n"
    )
}

/// The goal and the file that an agent is given, as it is now.
pub fn prompt_file(gate: &Gate, state: &Loop) -> Result<Option<String>> {
    let pins = &state.pins;
    let named = state.flags.plan.as_deref().or(pins.config.pinned.plan.as_deref());
    let named = if pins.plan.moved_from.is_some() { named.and(pins.plan.file.as_deref()) } else { named };
    let file = match prompt_text(&gate.root, named, pins.plan.file.as_deref()) {
        Err(_) if pins.plan.is_broken => None,
        file => file?,
    };
    let Some(goal) = &state.goal else { return Ok(file) };
    let file = file.filter(|text| text != STARTER).unwrap_or_default();
    Ok(Some(format!("# Goal\n\n{goal}\n\n{file}").trim_end().to_owned()))
}
