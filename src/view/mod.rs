//! What people read.

pub mod log;
pub mod report;
pub mod run;
pub mod setup;
pub mod status;
pub mod status_json;
pub mod terminal;
