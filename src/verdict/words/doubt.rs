//! A doubt's sentence. The agent and the person both read it, so it names no control command.

use std::fmt;

use super::parts::with_lines;
use crate::config::FILE_NAME;
use crate::text::{count, one_line, some_of};
use crate::verdict::pins::Unheld;
use crate::verdict::{ConfigChange, Doubt, Incident, TaskChange, TestChange};

const MOST_TASKS_LISTED: usize = 12;

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&one_line(&sentence(self), 500))
    }
}

impl Doubt {
    /// Its sentence, and below it what a person needs to judge it.
    pub fn in_full(&self) -> String {
        match self {
            Self::TaskChanged { task, now, .. } if task != now => with_lines(self, &[format!("now: {now}")]),
            Self::ScriptEdited { lines, .. } | Self::Tests { lines, .. } => with_lines(self, lines),
            Self::UnfinishedTasksGone { plan, line, heading, tasks } => {
                let mut lines: Vec<_> = tasks.iter().take(MOST_TASKS_LISTED).cloned().collect();
                if tasks.len() > lines.len() {
                    lines.push(format!("… and {} more", tasks.len() - lines.len()));
                }
                with_lines(one_line(&of_section(plan, *line, heading, tasks.len()), 500) + ":", &lines)
            }
            Self::Original(finding) => with_lines(self, &finding.lines),
            Self::OffBranch { why, .. } => with_lines(self, &[way_onto_branch(*why).into()]),
            _ => self.to_string(),
        }
    }
}

fn sentence(doubt: &Doubt) -> String {
    match doubt {
        Doubt::PlanDeleted { plan } => format!("the plan {plan} was deleted"),
        Doubt::UnfinishedTaskGone { plan, line, task } => {
            format!("an unfinished task is gone from {plan}:{line}: {task}")
        }
        Doubt::UnfinishedTasksGone { plan, line, heading, tasks } => {
            let first_tasks = &tasks[..tasks.len().min(MOST_TASKS_LISTED)];
            format!("{}: {}", of_section(plan, *line, heading, tasks.len()), first_tasks.join("; "))
        }
        Doubt::TaskWithCheckGone { plan, line, task } => {
            format!("a task with a check is gone from {plan}:{line}: {task}")
        }
        Doubt::TaskChanged { plan, task, change, .. } => {
            format!("a task in {plan} {}: {task}", of_task(change))
        }
        Doubt::TaskHidden { plan, line, task } => {
            format!("{plan}:{line}: a fence or comment that is never closed hides this task: {task}")
        }
        Doubt::CheckRemoved { plan, command } => {
            format!("a check was changed or removed in {plan}; it still runs: verify: `{command}`")
        }
        Doubt::CommandNotApproved { plan, command } => {
            let command = one_line(command, 200);
            format!("a new command in {plan} was not run, since no person has approved it: `{command}`")
        }
        Doubt::LimitChanged { plan } => {
            format!("the iteration limit in {plan} was changed; the earlier limit holds")
        }
        Doubt::Config { change, lost_check } => of_config(change, lost_check.as_deref()),
        Doubt::ScriptEdited { name, .. } => format!("{name}, which a check runs, was edited"),
        Doubt::ScriptDeleted { name } => format!("{name}, which a check runs, was deleted"),
        Doubt::Tests { path, change, tests, .. } => of_tests(path, change, tests),
        Doubt::Original(finding) => finding.to_string(),
        Doubt::OffBranch { why, paths } => off_branch(*why, &some_of(paths)),
        Doubt::JudgeRefusedRewrite { test, why } => {
            format!("the judge found no task that wants the change to {test}: {why}")
        }
        Doubt::JudgeGaveNoAnswer { why } => format!("the judge gave no answer: {why}"),
        Doubt::Incident(incident) => of_incident(*incident).into(),
    }
}

fn of_section(plan: &str, line: usize, heading: &str, tasks: usize) -> String {
    let under =
        if heading.is_empty() { String::new() } else { format!(", under \"{}\"", one_line(heading, 80)) };
    format!("a group of {tasks} unfinished tasks is gone from {plan}:{line}{under}")
}

fn of_task(change: &TaskChange) -> String {
    match change {
        TaskChange::MadeOptional => "was made optional or struck out".into(),
        TaskChange::TickedAsDeferred { wording } => {
            format!("was ticked as deferred or skipped, or as partly done (\"{}\")", one_line(wording, 160))
        }
        TaskChange::LostCheck(command) => {
            format!("lost its check `{}`, which still runs", one_line(command, 120))
        }
        TaskChange::LostCondition(condition) => {
            format!("lost its condition \"{}\"", one_line(condition, 120))
        }
        TaskChange::LostUntil(written) => format!("lost its `until: {written}`, which still holds"),
    }
}

fn of_config(change: &ConfigChange, lost_check: Option<&str>) -> String {
    let what = match change {
        ConfigChange::Broken => "no longer parses".to_owned(),
        ConfigChange::Deleted => "was deleted".to_owned(),
        ConfigChange::Keys(keys) => format!("was changed ({})", keys.join(", ")),
    };
    let mut text = format!("{FILE_NAME} {what}; the earlier settings hold");
    if let Some(command) = lost_check {
        text += &format!(", with run = `{command}`");
    }
    text
}

fn of_tests(path: &str, change: &TestChange, names: &[String]) -> String {
    match change {
        TestChange::FileDeleted => format!("the test file {path} was deleted"),
        TestChange::Fewer(tests) if names.is_empty() => format!("{path} lost {}", count(*tests, "test")),
        TestChange::Fewer(tests) => format!("{path} lost {}: {}", count(*tests, "test"), some_of(names)),
        TestChange::FailingTestGone(name) => {
            format!("{name} is gone from {path}, after the gate saw it fail")
        }
        TestChange::AssertsConstant(names) => {
            format!("a new test in {path} only asserts a constant: {}", some_of(names))
        }
        TestChange::LintTurnedOff(lines) => {
            format!("{path} turns a lint or type check off as a whole: {}", lines.join(" … "))
        }
        TestChange::NewSkip(lines) => format!("{path} has a new skip or focus marker: {}", lines.join(" … ")),
    }
}

fn off_branch(why: Unheld, paths: &str) -> String {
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

fn of_incident(incident: Incident) -> &'static str {
    match incident {
        Incident::StateLost => {
            "the gate's record of this loop was unreadable, so earlier tasks and checks may be missing"
        }
        Incident::AgentRanAccept => "the agent tried to approve its own changes to the loop",
        Incident::AgentRanClear => "the agent tried to discard the loop",
    }
}
