//! The account of the work: short or in full for a terminal, as a page, and as a pull request's body.

mod concerns;
mod markdown;
mod mechanics;
mod page;
mod safe_text;
pub mod terminal;
mod words;

pub use markdown::markdown;
pub use page::{is_page, page};
