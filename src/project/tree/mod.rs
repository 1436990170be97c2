//! The content of every file under the root that git does not ignore.
//!
//! A file is known by its git blob id, taken from the index while the file is clean.
//! So a scan reads only dirty files, and a commit by itself changes nothing.

mod content;
mod files;
mod ids;
mod listing;
mod scan;

pub use content::{BlobId, content_digest, hex, read};
pub use files::{File, FileSource, Tree};
