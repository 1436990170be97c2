//! Plans: bytes in, tasks and warnings out, and edits of markers. Only `file/` does I/O.

mod attribute;
mod code_span;
mod contents;
mod data;
mod deferral;
mod diary;
mod document;
mod entry;
mod fence;
mod file;
mod file_names;
mod format;
mod front_matter;
mod iteration_limit;
mod layout;
mod legend;
mod limits;
mod line;
mod markdown;
mod marker;
pub mod matching;
mod merge;
mod near_miss;
pub mod order;
mod prose;
mod section;
mod table;
mod take_over;
mod task;
#[cfg(test)]
mod tests;
mod title;
mod twins;
mod unknown_marker;
mod warning;
mod wording;
mod words;

pub use contents::Plan;
pub use contents::{Dependencies, Followed, STARTER};
pub use deferral::sounds_deferred;
pub use diary::{WorkDescription, is_diary, merged_diary};
pub use document::{Document, Edit};
pub use file::{PlanFile, WantedPlan, prompt_text, task_files_named_in, task_files_near};
#[cfg(fuzzing)]
pub use file_names::mentioned_files;
pub use format::Format;
pub use marker::is_struck;
pub use merge::MergedPlan;
pub use take_over::TakenOver;
pub use task::{Mark, Task};
pub use words::{has_lost_words, key_words, mostly_remains};
