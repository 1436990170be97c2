//! What a loop remembers, and the steps that it goes through. No I/O.

mod journal;
mod memory;
mod outcome;
mod owner;
mod session;
mod state;
mod tally;
mod turn;

pub use journal::{Checkpoint, Entry, Happening, Last, PlanCopy, Record, TaskRun};
pub use memory::{Block, Delivery};
pub use outcome::Outcome;
pub use owner::{Caller, Owner, RUN};
pub use session::{Permit, Subject, Visit};
pub use state::{BegunBy, Branch, End, Loop, Phase, PlanWork};
pub use tally::{Uncounted, Used};
pub use turn::{LeftAlone, OtherWork, Reminder, Topic, Turn, TurnStart};
