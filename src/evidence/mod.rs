//! Finding things out: observing the files, and assessing the work by its checks and the judge.
//! Both return values, and change no loop.

mod authors;
mod bounds;
mod changes;
pub mod check;
mod conflicts;
mod diary;
pub mod diff;
mod elsewhere;
pub mod interruption;
pub mod judge;
mod observe;
pub mod originals;
mod output_digest;
mod protect;
mod report;
mod scripts;
pub mod tree;

pub use authors::{Authors, ChangedBy, Interruption};
pub use bounds::{Bounds, Halt};
pub use changes::{Basis, Changed, Changes, Kept, TestChange, differing_lines};
pub use conflicts::is_left_in_conflict;
pub use diary::{is_diary, merged_diary};
pub use elsewhere::ignored_repositories;
pub use judge::agent as judge_agent;
pub use observe::{Files, NOTES, Observer, WorkDigests, no_plan};
pub use scripts::Scripts;
