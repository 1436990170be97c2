//! Running a check, reading its result, and remembering how it went.

mod memory;
mod record;

pub use memory::{CheckHistory, CheckMemory};
pub use record::CheckRecord;
