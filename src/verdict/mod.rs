//! The decision and its words, as functions of facts. No I/O.

mod decide;
mod doubt;
mod excerpt;
mod facts;
mod failure;
mod outcome;
pub mod pins;
mod situation;
mod words;

pub use decide::{Decision, Wait, decide, spent};
pub use doubt::Doubt;
pub use excerpt::Excerpt;
pub use facts::{
    Background, CheckResult, CheckStatus, Counts, Facts, History, Stop, TaskState, TaskView, Used, Work,
};
pub use failure::Failure;
pub use outcome::Outcome;
pub use situation::{output_digest, situation};
pub use words::Verdict;
