//! The project on disk: its root, its config, its files and their copies.

pub mod config;
pub mod credential_files;
pub mod elsewhere;
pub mod folders;
mod root;
mod toolchain;
pub mod tree;
pub mod walk;
pub mod workcopy;

pub use root::{PROMPT, Root};
pub use toolchain::{Lack, MissingProgram, missing_program, usual_check};
