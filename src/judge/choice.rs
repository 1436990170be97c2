//! Who judges.

use std::fmt;
use std::time::Duration;

use crate::agents::Agent;
use crate::project::config::{AgentName, FILE_NAME, JudgeSetting};

const TIMEOUT: Duration = Duration::from_secs(120);
const MOST_CASES_IN_A_CALL: usize = 10;

/// Who judges where the config does not say.
#[derive(Clone, Debug, Default)]
pub enum DefaultJudge {
    #[default]
    Nobody,
    Client(Agent),
    /// The client of this name, if it turns out to be what has called the hook. That is looked up only when needed.
    CallerOfHook(AgentName),
}

impl DefaultJudge {
    pub fn agent(&self) -> Option<Agent> {
        match self {
            Self::Nobody => None,
            Self::Client(agent) => Some(agent.clone()),
            Self::CallerOfHook(name) => Agent::that_called_hook(*name),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Judge {
    pub agent: Agent,
    pub is_default: bool,
    /// It may read the project at its first look too.
    pub(super) tools: bool,
    pub(super) timeout: Duration,
}

impl Judge {
    pub fn choose(setting: &JudgeSetting, default: &DefaultJudge) -> Option<Self> {
        match setting {
            JudgeSetting::Off => None,
            JudgeSetting::Default => {
                Some(Self { agent: default.agent()?, is_default: true, tools: false, timeout: TIMEOUT })
            }
            JudgeSetting::Table(table) => Some(Self {
                agent: Agent::new(table.agent, table.command.as_deref(), table.model.as_deref(), &[]),
                is_default: false,
                tools: table.tools,
                timeout: table.timeout.map_or(TIMEOUT, |timeout| timeout.0),
            }),
        }
    }

    pub(super) fn is_command(&self) -> bool {
        self.agent.name().is_none()
    }

    /// How many cases that share their changes may share a call.
    pub fn cases_in_a_call(&self) -> usize {
        if self.is_command() { 1 } else { MOST_CASES_IN_A_CALL }
    }
}

impl fmt::Display for Judge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.agent.title())
    }
}

/// For a person, after the word "Judge:".
pub fn who_judges(judge: Option<&Judge>) -> String {
    match judge {
        Some(judge) if judge.is_default => {
            format!("{judge}, with your login; `judge = false` in {FILE_NAME} turns it off")
        }
        Some(judge) => judge.to_string(),
        None => "none, so no model reads the work".into(),
    }
}
