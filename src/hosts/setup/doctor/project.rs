//! Looking at the project: its plan, its checks and its judge.

use super::Diagnoses;
use crate::checks::Weakness;
use crate::gate::Snapshot;
use crate::text::{count, one_line};

pub(super) fn project(snapshot: &Snapshot, found: &mut Diagnoses) {
    let plan = &snapshot.work.plan;
    let commands = snapshot.state.check_commands();

    match &snapshot.nothing_to_judge {
        Some(why) if why.is_mistake() => found.problem(why.problem(), why.advice()),
        Some(why) => {
            found.warning(why.text(), format!("the hook is inactive until {plan} has a goal and tasks"))
        }
        None => {
            let tasks = count(snapshot.work.tasks.len(), "task");
            found.fine(format!("{plan}: {tasks}, {}", count(commands.len(), "command")));
        }
    }
    if snapshot.nothing_to_judge.is_none() && commands.is_empty() && snapshot.judge().is_none() {
        found.warning(
            "there is no check, so a tick rests on the agent's word alone",
            format!("add a line to {plan}: verify: `your test command`"),
        );
    }
    for warning in &snapshot.warnings {
        found.warning(warning, "correct that line, if it was meant to count");
    }
    for command in &commands {
        let Some(weakness) = Weakness::of(command) else { continue };
        let what = format!("the check `{}` {}", one_line(command, 200), weakness.problem());
        if weakness == Weakness::IgnoresEarlierLines {
            found.warning(what, weakness.fix());
        } else {
            found.problem(what, weakness.fix());
        }
    }
    let stop_time = snapshot.state.limits().stop_time;
    for check in snapshot.state.checks() {
        if let Some(timeout) = check.timeout.filter(|timeout| timeout.0 > stop_time.0) {
            found.problem(
                format!(
                    "the check `{}` has a timeout of {timeout}, but stop_time ends all checks after {stop_time}",
                    one_line(check.name(), 200)
                ),
                "raise `stop_time` under [limits], and the hook's timeout above it; or lower the check's",
            );
        }
    }
    if let Some(judge) = snapshot.judge()
        && let Err(error) = judge.ensure_installed()
    {
        found.error(&format!("the judge cannot start: {error}"));
    }
}
