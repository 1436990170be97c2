//! Decides from evidence whether a coding agent may stop.
//!
//! The product is the `ralph-gate` command; the library has only its entry point.
//! `ARCHITECTURE.md` is the map of the modules.

mod agents;
mod checks;
mod cli;
mod doubts;
mod finding;
#[cfg(fuzzing)]
pub mod fuzz;
mod gate;
mod hosts;
mod judge;
mod originals;
mod pins;
mod plan;
mod project;
mod run;
mod state;
mod suite;
mod sys;
mod text;
mod ticks;

pub use cli::main;
