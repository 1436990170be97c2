//! The notices' sentences.

use super::Reader;
use crate::text::{count, one_line, plain};
use crate::verdict::{Control, Notice};

const MOST_COMMANDS: usize = 20;

impl Notice {
    pub fn text(&self, reader: &Reader) -> String {
        plain(&match self {
            Self::AgentRan(control) => agent_ran(*control),
            Self::Commands(commands) => runs(commands, reader),
            Self::CheckCannotStart(check) => format!(
                "the check `{}` {}: {}. Unless writing it is the task, correct the command.",
                one_line(&check.name, 100),
                check.status,
                one_line(&check.excerpt.within(200), 200)
            ),
            Self::PlanWarning(warning) => warning.clone(),
            Self::MoreWarnings(more) => format!("{}; see `ralph-gate status`", count(*more, "more warning")),
            Self::WithoutGit { why } => format!("files are watched without git ({why})"),
            Self::ChangesMayGoUnseen { why } => {
                format!("{why}, so progress and changes to tests may go unseen")
            }
            Self::TokensNotCounted => {
                "this host's tokens cannot be counted, so the tokens limit does not apply".into()
            }
            Self::PlanNotWritten { why } => why.clone(),
            Self::StateNotSaved { why } => format!("cannot save the loop's state: {why}"),
            Self::ReviewLeftOut => "the review is left out, since a limit has run out".into(),
        })
    }
}

fn agent_ran(control: Control) -> String {
    let then = match control {
        Control::Start => return "the agent ran `ralph-gate start`; the pins and counts were kept".into(),
        Control::Pause => "`ralph-gate resume` goes on",
        Control::Resume | Control::Accept | Control::Clear => "see `ralph-gate status`",
    };
    format!("the agent ran `ralph-gate {control}` itself; the pins and counts were kept; {then}")
}

fn runs(commands: &[String], reader: &Reader) -> String {
    let quoted = |command: &String| format!("`{}`", one_line(&reader.secrets.mask(command), 200));
    let shown: Vec<_> = commands.iter().take(MOST_COMMANDS).map(quoted).collect();
    let mut text = format!("this loop runs {}", shown.join(", "));
    if commands.len() > shown.len() {
        text += ", and more; `ralph-gate status` lists all";
    }
    text
}
