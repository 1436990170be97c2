//! `run`, `plan` and `rollback`.

use std::num::{NonZeroU32, NonZeroU64};

use anyhow::Result;

use super::flags::{GateFlags, at_least_one, not_blank};
use super::tell;
use super::view::run::RunView;
use super::view::{repository, setup, terminal};
use crate::gate::{EventOrigin, Gate};
use crate::project::config::{self, AgentName, Flags, LimitSet, OnByDefault};
use crate::run::{self, RunOptions};
use crate::text::{Moment, Period};

#[derive(clap::Args)]
struct AgentFlags {
    /// The agent to start [default: claude]
    #[arg(long)]
    agent: Option<AgentName>,
    /// Any other agent, as a shell command that reads the prompt on stdin
    #[arg(long, value_name = "SHELL", conflicts_with_all = ["agent", "model"], value_parser = not_blank)]
    agent_command: Option<String>,
    /// The agent's model
    #[arg(long)]
    model: Option<String>,
    /// Start the agent without its client's sandbox; pushes stay refused
    #[arg(long)]
    no_sandbox: bool,
    /// Further arguments for the agent
    #[arg(last = true)]
    args: Vec<String>,
}

impl From<AgentFlags> for config::RunSettings {
    fn from(AgentFlags { agent, agent_command, model, no_sandbox, args }: AgentFlags) -> Self {
        Self { agent, agent_command, model, args, sandbox: OnByDefault(!no_sandbox), ..Self::default() }
    }
}

#[derive(clap::Args)]
struct LimitFlags {
    /// End after this long, such as 8h
    #[arg(long, value_name = "TIME")]
    max_time: Option<Period>,
    /// End at this time of day, such as 06:00
    #[arg(long, value_name = "CLOCK")]
    deadline: Option<Moment>,
    /// End after this many tokens of input, output and cache writes
    #[arg(long, value_name = "N")]
    max_tokens: Option<NonZeroU64>,
    /// End after this many dollars (with claude or opencode)
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_cost: Option<f64>,
    /// The agent changes nothing: how many more chances it gets [default: 1]
    #[arg(long, value_name = "N")]
    idle: Option<u32>,
    /// It goes in circles: how often the same files or failure may come up [default: 5]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    repeats: Option<NonZeroU32>,
    /// One task drags on: its iterations before the others go first [default: 5]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    tries: Option<NonZeroU32>,
    /// How long one agent may work [default: 1h]
    #[arg(long, value_name = "TIME")]
    iteration_timeout: Option<Period>,
    /// The API is overloaded or unreachable: retries in a row [default: 5]
    #[arg(long, value_name = "N")]
    retries: Option<u32>,
}

impl From<&LimitFlags> for LimitSet {
    fn from(flags: &LimitFlags) -> Self {
        Self {
            time: flags.max_time,
            deadline: flags.deadline,
            tokens: flags.max_tokens,
            cost: flags.max_cost,
            idle: flags.idle,
            repeats: flags.repeats,
            tries: flags.tries,
            ..Self::default()
        }
    }
}

fn dollars(text: &str) -> Result<f64, String> {
    config::dollars(text.parse().map_err(|_| "it must be a number of dollars")?)
}

#[derive(clap::Args)]
pub struct RunArgs {
    /// What should be true at the end; with --check it needs no plan
    #[arg(value_parser = not_blank)]
    goal: Vec<String>,
    #[command(flatten)]
    flags: GateFlags,
    /// Commit on the current branch, not on a new ralph/… one
    #[arg(long)]
    no_branch: bool,
    /// Start although you have uncommitted changes, and commit them first
    #[arg(long)]
    allow_dirty: bool,
    /// Work in a copy beside the project, and leave this checkout alone
    #[arg(long, conflicts_with_all = ["no_branch", "allow_dirty"])]
    worktree: bool,
    /// Work on up to N independent tasks at once; implies --worktree [default: 1]
    #[arg(long, value_name = "N", value_parser = at_least_one, conflicts_with_all = ["no_branch", "allow_dirty"])]
    jobs: Option<NonZeroU32>,
    /// A command to run in each new worktree, and when a manifest or lockfile changes
    #[arg(long, value_name = "CMD", value_parser = not_blank)]
    setup: Option<String>,
    /// When all passes, have a fresh agent review the whole change
    #[arg(long)]
    review: bool,
    /// Rest this long between iterations, and stay up for new tasks
    #[arg(long, value_name = "TIME")]
    every: Option<Period>,
    /// Do one iteration and exit, for cron; renews no limit
    #[arg(long)]
    step: bool,
    /// A command to run when the loop ends or waits; the summary is on its stdin
    #[arg(long, value_name = "CMD", value_parser = not_blank)]
    notify: Option<String>,
    /// Show the agent, the checks, the limits and the prompt, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Print events as JSON, one to a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    agent: AgentFlags,
}

impl RunArgs {
    pub fn run(self) -> Result<u8> {
        let gate = Gate::open(EventOrigin::default(), self.flags.with((&self.limits).into()))?;
        let run = config::RunSettings {
            branch: OnByDefault(!self.no_branch),
            allow_dirty: self.allow_dirty,
            worktree: self.worktree || self.jobs.is_some(),
            jobs: self.jobs,
            setup: self.setup,
            review: self.review,
            every: self.every,
            notify: self.notify,
            iteration_timeout: self.limits.iteration_timeout,
            retries: self.limits.retries,
            ..self.agent.into()
        };
        let goal = Some(self.goal.join(" ")).filter(|goal| !goal.is_empty());
        let options = RunOptions { run, goal, step: self.step, dry_run: self.dry_run };
        let mut view = RunView::new(self.json);
        run::run(&gate, options, &mut |event| view.show(&event)).inspect_err(|error| view.refused(error))
    }
}

#[derive(clap::Args)]
pub struct PlanArgs {
    /// What the plan should achieve
    #[arg(value_parser = not_blank)]
    goal: String,
    /// Where to write it, in place of PROMPT.md
    #[arg(long, value_name = "FILE", value_parser = not_blank)]
    plan: Option<String>,
    #[command(flatten)]
    agent: AgentFlags,
}

impl PlanArgs {
    pub fn run(self) -> Result<u8> {
        let gate = Gate::open(EventOrigin::default(), Flags::default())?;
        let announce = |agent: &str| {
            terminal::say(&format!("`{}` is studying the project…", crate::text::one_line(agent, 80)))
        };
        let draft = run::draft::draft(&gate, &self.goal, self.plan.as_deref(), self.agent.into(), announce)?;
        tell(&setup::drafted(&draft, self.plan.is_some()))
    }
}

pub fn rollback(iteration: u32) -> Result<u8> {
    let rolled_back = run::rollback::rollback(&GateFlags::default().gate()?, iteration)?;
    tell(&[vec![repository::rolled_back(&rolled_back)], rolled_back.worktree.notes()].concat().join("\n"))
}
