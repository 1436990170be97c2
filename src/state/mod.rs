//! A loop, and where it is kept. Only `store/` does I/O.

mod control;
mod journal;
mod ledger;
mod memory;
mod outcome;
mod owner;
mod session;
mod store;
mod tally;
mod the_loop;
mod turn;

pub use control::Control;
pub use journal::{Checkpoint, JournalEntry, JournalEvent, LastVerdict, PlanCopy, TaskRun, VerdictRecord};
pub use ledger::{KeptFinding, Ledger, LedgerTask};
pub use memory::{Block, Delivery, GivenTask};
pub use outcome::Outcome;
pub use owner::{Caller, Owner, RUN};
pub use session::{Permit, SessionRecord, Subject};
pub use store::{LoadedFile, LockKind, StateCondition, Store, WorktreeRecord};
pub use tally::{Spent, Uncounted, Used};
pub use the_loop::{BegunBy, Branch, End, Loop, Phase, PlanWork};
pub use turn::{LeftAlone, OtherWork, Reminder, Topic, Turn, TurnStart};
