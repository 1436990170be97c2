//! Why a command was refused, in words.

use super::Reader;
use crate::verdict::Refused;

impl Refused {
    pub fn text(&self, reader: &Reader) -> String {
        match self {
            Self::NoLoop { root } => {
                format!(
                    "there is no loop in {}\nhint: {} begins one",
                    root.display(),
                    reader.command("start")
                )
            }
            Self::AlreadyStarted => format!(
                "a loop has already been started here\nhint: see {}; {} goes on with it, and {} ends it",
                reader.command("status"),
                reader.command("resume"),
                reader.command("clear")
            ),
            Self::NothingToJudge(why) => why.text(),
            Self::Paused => "the loop is paused\nhint: `ralph-gate resume` lets it go on".into(),
            Self::SessionAtWork => "a session is at work on the loop that was started here\n\
                 hint: let it finish, or end the loop with `ralph-gate clear`"
                .into(),
            Self::OtherGoal(goal) => format!(
                "a loop is unfinished here, and it works on {}\nhint: leave the goal out to carry on, or end that loop with `ralph-gate clear`",
                goal.as_ref()
                    .map_or("its plan".into(), |goal| format!("\"{}\"", crate::text::one_line(goal, 120)))
            ),
            Self::StateGone => "the loop's state is gone".into(),
            Self::Fault(error) => error.clone(),
        }
    }
}
