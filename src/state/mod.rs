//! What a loop remembers, and the steps that it goes through. No I/O.

mod control;
mod journal;
mod memory;
mod outcome;
mod owner;
mod session;
mod store;
mod tally;
mod the_loop;
mod turn;

pub use control::Control;
pub use journal::{Checkpoint, Entry, Happening, Last, PlanCopy, Record, TaskRun};
pub use memory::{Block, Delivery};
pub use outcome::Outcome;
pub use owner::{Caller, Owner, RUN};
pub use session::{Permit, Subject, Visit};
pub use store::{Beside, Condition, LockKind, Source, Store};
pub use tally::{Uncounted, Used};
pub use the_loop::{BegunBy, Branch, End, Loop, Phase, PlanWork};
pub use turn::{LeftAlone, OtherWork, Reminder, Topic, Turn, TurnStart};
