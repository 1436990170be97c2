//! Why a command was refused, in words.

use super::Reader;
use crate::verdict::Refused;

impl Refused {
    pub fn text(&self, _reader: &Reader) -> String {
        match self {
            Self::NoLoop { root } => {
                format!("there is no loop in {}\nhint: `ralph-gate start` begins one", root.display())
            }
            Self::AlreadyStarted => "a loop has already been started here\n\
                 hint: see `ralph-gate status`; `ralph-gate resume` goes on with it, and `ralph-gate clear` ends it"
                .into(),
            Self::NothingToJudge(why) => why.text(),
            Self::Paused => "the loop is paused\nhint: `ralph-gate resume` lets it go on".into(),
            Self::SessionAtWork => "a session is at work on the loop that was started here\n\
                 hint: let it finish, or end the loop with `ralph-gate clear`"
                .into(),
            Self::StateGone => "the loop's state is gone".into(),
            Self::Fault(error) => error.clone(),
        }
    }
}
