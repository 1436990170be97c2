//! Running a check, reading its result, and remembering how it went.

mod bounds;
pub mod command;
mod excerpt;
pub mod execute;
mod failure_count;
mod jvm_reports;
mod memory;
mod output_digest;
mod record;
mod reports;
mod result;
mod runner_step;
mod runners;
mod score;
mod scripts;
mod test_list;
mod titles;
mod variables;
mod weakness;
mod without_passes;

pub use bounds::{Bounds, Halt};
pub use memory::{CheckHistory, CheckMemory};
pub use record::CheckRecord;
pub use result::{Caveat, CheckResult, CheckStatus};
#[cfg(fuzzing)]
pub use runners::ResultReader;
pub use runners::{FailedTest, TestRun, TestRunner, is_debris, is_same_file};
pub use scripts::{Scripts, scripts_reached_by};
pub use test_list::{OwedTests, TestList};
pub use weakness::Weakness;

pub use score::CheckScore;
