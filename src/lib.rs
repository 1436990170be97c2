//! Decides from evidence whether a coding agent may stop.
//!
//! The product is the `ralph-gate` command; the library has only its entry point.
//! `docs/architecture.md` is the map of the modules.

mod agent;
mod agents;
mod checks;
mod cli;
mod config;
mod doubts;
mod evidence;
mod finding;
#[cfg(fuzzing)]
pub mod fuzz;
mod gate;
mod host;
mod machine;
mod pins;
mod plan;
mod project;
mod results;
mod runner;
mod setup;
mod store;
mod suite;
mod sys;
mod text;
mod verdict;
mod view;
mod workcopy;

pub use cli::main;
