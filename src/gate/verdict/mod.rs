//! What the gate finds and decides, as values, and their words. No I/O.

mod answer;
mod closing_words;
mod decide;
mod facts;
mod notice;
mod situation;
mod unchecked;
mod words;
mod work;

pub use answer::Verdict;
pub use closing_words::{ClosingWords, quote_agent};
pub use decide::{Decision, SpentLimit, Stall, Wait, decide, spent};
pub use facts::{Background, BackgroundKind, Facts, History, Jobs, StopFacts};
pub use notice::Notice;
pub use situation::situation;
pub use unchecked::{EmptyPlan, Holder, NothingToJudge, Unchecked, WhyOff, WorkLeft};
pub use words::{
    Audience, HONEST_WORK, Reader, check_line, done, end_of_round, failure_of_try, failures, joined, list,
    rests_on, standing, tidy, what_is_done, your_task,
};
pub use work::{JudgePause, LackOfJudge, Work};
