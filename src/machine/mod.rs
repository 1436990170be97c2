//! What a loop remembers, and the steps that it goes through. No I/O.

mod journal;
mod lifecycle;
mod owner;
mod state;
mod tally;
mod turn;
pub use journal::{CheckRecord, Checkpoint, Entry, Happening, PlanCopy, Record, TaskRun};
pub use owner::{Caller, RUN};
pub use state::{
    BegunBy, Block, Branch, CheckHistory, Cursor, Cursors, Delivery, End, KnownFailure, Last, LeftAlone,
    Loop, OtherWork, Owner, Permit, Phase, PlanWork, Subject, Topic, Turn, TurnStart, Visit,
};
