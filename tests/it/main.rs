//! Tests of the binary, a file for each feature. They use `/bin/sh` and `/proc`.
#![cfg(target_os = "linux")]

mod checks;
mod controls;
mod docs;
mod endings;
mod examples;
mod faults;
mod formats;
mod hook;
mod hosts;
mod interruption;
mod judge;
mod kills;
mod layout;
mod model;
mod other_work;
mod plans;
mod questions;
mod real;
mod reuse;
mod roots;
mod run;
mod run_failures;
mod run_git;
mod run_leaks;
mod run_losses;
mod run_modes;
mod run_random;
mod run_repositories;
mod sessions;
mod setup;
mod shortcuts;
mod support;
mod turns;
mod views;
mod wording;
