//! The agents that have a file here.

use super::dialect::Dialect;
use super::{claude, codex, copilot, gemini, opencode};
use crate::project::config::AgentName;

pub(super) fn dialect_of(name: AgentName) -> &'static Dialect {
    match name {
        AgentName::Claude => &claude::DIALECT,
        AgentName::Codex => &codex::DIALECT,
        AgentName::Copilot => &copilot::DIALECT,
        AgentName::Gemini => &gemini::DIALECT,
        AgentName::Opencode => &opencode::DIALECT,
    }
}
