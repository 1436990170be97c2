//! What an agent is started for, which decides what it may do.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AgentRole {
    /// Works on the plan.
    Worker { dollars_left: Option<f64> },
    /// Writes a plan.
    Drafter,
    /// Rules on finished work. With `tools` it may read the project's files. `schema` is of its answer.
    Judge { tools: bool, schema: &'static str },
}
