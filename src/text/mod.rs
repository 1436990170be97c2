//! Text helpers that every layer shares. No I/O.

mod clean;
mod clock;
mod credentials;
mod digest;
mod encoding;
mod moment;
mod period;
mod secrets;
pub mod shell;
mod time;
mod written;

#[cfg(windows)]
pub use clean::for_bash_and_powershell;
pub use clean::{
    at_least, clip, count, fence, has_name, head, one_line, plain, quoted, some_of, tail, thousands,
    unused_name,
};
pub use clock::Clock;
pub use credentials::{credentials_in, find_credential, tokens_in};
pub use digest::Digest;
pub use encoding::{Decoded, Splice};
pub use moment::Moment;
pub use period::Period;
pub use secrets::Secrets;
pub use time::{local_time, time_between};

/// A regex over bytes with ASCII classes, compiled on first use.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::bytes::Regex> = std::sync::LazyLock::new(|| {
            regex::bytes::RegexBuilder::new($source)
                .unicode(false)
                .build()
                .expect("the pattern is a constant")
        });
        &*PATTERN
    }};
}
pub(crate) use pattern;

/// The text of a capture group.
pub fn group<'t>(captures: &regex::bytes::Captures<'t>, index: usize) -> Option<&'t str> {
    str::from_utf8(captures.get(index)?.as_bytes()).ok()
}

/// What follows the last `/`.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The byte range of `part` in `whole`. It must be a slice of `whole`, not a copy.
pub fn span_of(whole: &str, part: &str) -> std::ops::Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// For serde's `skip_serializing_if`.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Property tests replay the same cases on every run.
#[cfg(test)]
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(0x5eed),
        failure_persistence: None,
        ..Default::default()
    }
}
