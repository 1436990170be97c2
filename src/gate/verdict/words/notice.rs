//! The notices' sentences.

use super::{Reader, tries};
use crate::gate::verdict::notice::Notice;
use crate::judge;
use crate::state::Control;
use crate::text::{count, one_line, plain, quoted};

const MOST_COMMANDS: usize = 20;

impl Notice {
    pub fn text(&self, reader: &Reader) -> String {
        plain(&match self {
            Self::AgentRan(control) => agent_ran(*control, reader),
            Self::Commands(commands) => runs(commands, reader),
            Self::Judge(judge) => {
                format!("judge: {}", reader.secrets.mask(&judge::who_judges(judge.as_deref())))
            }
            Self::JudgeCannotStart { why } => judge::could_not_start(why).to_string(),
            Self::TaskBlocked { plan, task } => format!(
                "the agent goes on with other tasks, but {plan}:{} {} is blocked: {}",
                task.line,
                one_line(&task.text, 120),
                one_line(task.why.as_deref().unwrap_or("no reason given"), 400)
            ),
            Self::TaskSetAside { plan, task } => {
                format!(
                    "the agent goes on with other tasks, and this is set aside: {plan}:{} {}",
                    task.line,
                    tries::why_set_aside(task)
                )
            }
            Self::NotWatched { file, has_started_loop } => not_watched(file, *has_started_loop, reader),
            Self::CheckCannotStart(check) => format!(
                "the check `{}` {}: {}. Unless writing it is the task, correct the command.",
                one_line(&check.name, 100),
                check.status,
                one_line(&check.excerpt.within(200), 200)
            ),
            Self::WeakCheck { command, weakness } => {
                let command = one_line(&reader.secrets.mask(command), 200);
                format!("the check `{command}` {}: {}", weakness.problem(), weakness.fix())
            }
            Self::PlanWarning(warning) => warning.clone(),
            Self::MoreWarnings(more) => {
                format!("{}; see {}", count(*more, "more warning"), reader.command("status"))
            }
            Self::WithoutGit { why } => format!("files are watched without git ({why})"),
            Self::ChangesMayGoUnseen { why } => {
                format!("{why}, so progress and changes to tests may go unseen")
            }
            Self::TokensNotCounted => {
                "this host's tokens cannot be counted, so the tokens limit does not apply".into()
            }
            Self::PlanNotWritten { why } => why.clone(),
            Self::StateNotSaved { why } => format!("cannot save the loop's state: {why}"),
        })
    }
}

fn agent_ran(control: Control, reader: &Reader) -> String {
    let effect = match control {
        Control::Start => "that added no check and moved no limit".to_owned(),
        Control::Pause => format!("nothing is checked until you run {}", reader.command("resume")),
        Control::Resume => "that renewed no limit".to_owned(),
        Control::Accept => "that settled no doubt".to_owned(),
        Control::Clear => "the loop and its doubts are kept".to_owned(),
    };
    format!("the agent ran `ralph-gate {control}` itself; {effect}")
}

fn not_watched(file: &str, has_started_loop: bool, reader: &Reader) -> String {
    let mut start = reader.command(&format!("start --plan {}", quoted(file)));
    if has_started_loop {
        start = format!("{} and then {start}", reader.command("clear"));
    }
    format!("{file} is not watched. To hold the agent to its tasks, run {start}.")
}

fn runs(commands: &[String], reader: &Reader) -> String {
    if commands.is_empty() {
        return "this loop runs no command".into();
    }
    let in_backticks = |command: &String| format!("`{}`", one_line(&reader.secrets.mask(command), 200));
    let shown: Vec<_> = commands.iter().take(MOST_COMMANDS).map(in_backticks).collect();
    let mut text = format!("this loop runs {}", shown.join(", "));
    if commands.len() > shown.len() {
        text += &format!(", and more; {} lists all", reader.command("status"));
    }
    text
}
