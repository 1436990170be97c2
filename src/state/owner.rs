//! The one session whose stops a loop judges.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// What `run` is called as an owner.
pub const RUN: &str = "ralph-gate run";

/// The session that a hook or a control comes from.
#[derive(Clone, Debug)]
pub struct Caller {
    /// Empty for JSON that was piped by hand.
    pub session: String,
    pub pid: Option<u32>,
    pub transcript: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Owner {
    pub session: String,
    pub pid: Option<u32>,
    pub transcript: Option<String>,
    /// When `start` bound the loop to this session, until a hook tells more.
    pub bound: Option<Timestamp>,
    /// The person has said, with `resume`, that another session may have the loop.
    #[serde(rename = "freed")]
    pub is_freed: bool,
}
