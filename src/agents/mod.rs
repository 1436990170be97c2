//! Headless agents.

pub mod transcript;
