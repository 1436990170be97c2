//! Tests of the binary, a file for each feature. They use `/bin/sh` and `/proc`.
#![cfg(target_os = "linux")]

mod checks;
mod controls;
mod docs;
mod endings;
mod examples;
mod faults;
mod hook;
mod hosts;
mod judge;
mod kills;
mod layout;
mod model;
mod plans;
mod real;
mod reuse;
mod run;
mod run_failures;
mod run_git;
mod run_modes;
mod sessions;
mod setup;
mod shortcuts;
mod support;
mod turns;
mod views;
