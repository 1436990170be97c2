//! What people read.

pub mod account;
pub mod control;
pub mod log;
mod next_steps;
pub mod repository;
pub mod run;
mod run_json;
pub mod setup;
pub mod status;
pub mod terminal;
