//! The project on disk: its root, its config and its plan.

pub mod folders;
mod plan_file;
mod root;
mod toolchain;
pub mod walk;

pub use plan_file::{PlanFile, Wanted, prompt_text, task_files_named_in, task_files_near};
pub use root::{PROMPT, Root};
pub use toolchain::usual_check;
