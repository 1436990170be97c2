//! Looking at the project: its plan, its checks and its judge.

use super::Diagnoses;
use crate::checks::Weakness;
use crate::gate::Snapshot;
use crate::judge::who_judges;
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
    if snapshot.nothing_to_judge.is_none() && commands.is_empty() {
        let fix = format!("add a line to {plan}: verify: `your test command`");
        if snapshot.work.tasks.is_empty() && snapshot.judge.as_ref().is_some_and(|judge| judge.is_default) {
            let what = format!(
                "{plan} has no task and no check, so there is nothing to judge by but a model's opinion"
            );
            found.problem(what, format!("write tasks (`- [ ] …`), or {fix}"));
        } else {
            found.warning("there is no check, so nothing runs the work", fix);
        }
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
    // The default judge is whichever program calls the hook, so it need not be on PATH.
    let configured = snapshot.judge.as_ref().filter(|judge| !judge.is_default);
    match configured.map(|judge| judge.agent.ensure_installed()) {
        Some(Err(error)) => found.error(&format!("the judge cannot start: {error}")),
        _ => found.fine(format!("judge: {}", who_judges(snapshot.judge.as_ref()))),
    }
}
