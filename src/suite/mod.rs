//! What a project's files say of its tests, without running any. No I/O.

pub mod cmake;
mod compare;
mod condition;
mod constants;
mod drivers;
pub mod examples;
mod expression;
mod machine;
mod outline;
mod parts;
mod paths;
mod patterns;
mod read;
pub mod rust;
pub mod settings;
mod skips;
mod switches;
mod test;
#[cfg(test)]
mod tests;
mod tokens;

pub use compare::{ChangedSuite, Comparison, TestMatch, compare};
pub use drivers::{Driver, put_back_parts};
pub use machine::Holds;
pub use parts::KnownTest;
pub use paths::{FileRole, Language, is_named_as_test, is_source, is_test_file, role_of};
pub use read::Suite;
pub use switches::{names_its_rules, new_switches};
pub use test::{Skip, Test};
pub use tokens::{definitions, tokens, words};
