//! The format of the state and the journal, apart from the types that the code works with.
//!
//! A new field needs a default. Any other change needs a new version, a migration and a fixture.

mod checks;
mod config;
mod journal;
mod memory;
mod pins;
mod state;
mod task;
mod turn;
mod visit;

pub use journal::Entry;
pub use state::Loop;
pub use visit::Visit;

pub const VERSION: u32 = 2;

/// Converts each item of a list.
fn each<From, To: std::convert::From<From>>(items: impl IntoIterator<Item = From>) -> Vec<To> {
    items.into_iter().map(To::from).collect()
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
