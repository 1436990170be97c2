//! What the gate finds and decides, as values, and their words. No I/O.

mod check_result;
mod clock;
mod closing_words;
mod control;
mod decide;
mod excerpt;
mod facts;
mod failure;
mod notice;
mod outcome;
mod proof;
mod situation;
mod unchecked;
mod words;
mod work;

pub use check_result::{Caveat, CheckResult, CheckStatus};
pub use clock::Clock;
pub use closing_words::{ClosingWords, quote_agent};
pub use control::Control;
pub use decide::{Decision, Spent, Stall, Wait, decide, spent};
pub use excerpt::Excerpt;
pub use facts::{Background, BackgroundKind, Facts, History, Jobs, StopFacts};
pub use failure::Failure;
pub use notice::Notice;
pub use outcome::Verdict;
pub use proof::{Proof, ProofEntry, ProofOutcome};
pub use situation::situation;
pub use unchecked::{EmptyPlan, Holder, Left, NothingToJudge, Off, Unchecked};
pub use words::{HONEST_WORK, Reader, check_line, done, failures, joined, tidy, your_task};
pub use work::Work;
