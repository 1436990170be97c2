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
pub mod pins;
mod proof;
mod situation;
mod task_end;
mod unchecked;
mod words;
mod work;

pub use check_result::{Caveat, CheckResult, CheckStatus};
pub use clock::Clock;
pub use closing_words::{ClosingWords, quote_agent};
pub use control::Control;
pub use decide::{Decision, Reminder, Spent, Stall, Wait, decide, spent};
pub use excerpt::Excerpt;
pub use facts::{Background, BackgroundKind, Facts, History, Jobs, StopFacts, Uncounted, Used};
pub use failure::Failure;
pub use notice::Notice;
pub use outcome::{Outcome, ReviewTrouble, RunEnding, UsageLimit, Verdict};
pub use proof::{Proof, ProofEntry, ProofOutcome};
pub use situation::{output_digest, situation};
pub use task_end::TaskEnd;
pub use unchecked::{EmptyPlan, Holder, Left, NothingToJudge, Off, Unchecked};
pub use words::{HONEST_WORK, Reader, one_task};
pub use work::{Counts, TaskState, TaskView, Until, Work};
