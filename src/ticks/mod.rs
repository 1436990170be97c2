//! Each tick's work, and what can be told from that without a model.

mod baseline;
mod blame;
mod causes;
mod changes;
mod commits;
mod diff;
mod edit;
mod evidence;
mod findings;
mod memory;
mod old_code;
mod patch;
mod reader;
mod shares;
mod stub;

pub use baseline::WorkFiles;
pub use blame::{likeliest, owners_of_test};
pub use causes::{CauseFinder, SendBack, answer_causes};
pub use changes::TaskChanges;
pub use commits::bind_to_commits;
pub use diff::FileDiff;
pub use evidence::{TaskEvidence, evidence_of_tasks};
pub use findings::{clause_of, findings, is_about_a_tick, key_of, not_tried};
pub use memory::{TickMemory, copy_records};
pub use old_code::{NewTests, OldCode};
pub use reader::{WorkReader, is_work_of};
pub use shares::{AllChanges, Extent, Owner, Share, share_out};
