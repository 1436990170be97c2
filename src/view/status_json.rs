//! `status --json`. These fields are public: add to them, and change none.

use serde_json::{Value, json};

use super::status;
use crate::gate::{Existence, Snapshot};

pub fn value(snapshot: &Snapshot) -> Value {
    let (work, current) = (&snapshot.work, &snapshot.current);
    let tasks = work.tasks.iter().zip(&current.pins.plan.tasks).map(|(task, pin)| {
        json!({
            "line": task.line,
            "text": task.text,
            "state": task.state,
            "verify": task.checks,
            "done_when": task.done_when,
            "log": pin.log,
            "until": task.until.as_ref().map(|(time, _)| time),
            "reason": task.why,
        })
    });
    let checks = status::checks(snapshot).into_iter().map(|(name, record)| {
        json!({
            "name": name,
            "passed": record.map(|record| record.status.passed()),
            "result": record.map(|record| record.status.to_string()),
            "millis": record.map(|record| record.millis),
        })
    });
    let limits = current
        .limit_origins()
        .into_iter()
        .map(|origin| (origin.key.to_owned(), json!({"value": origin.value, "source": origin.source})));
    let used = current.used(&snapshot.clock);
    let vacancy = snapshot
        .vacancy
        .as_ref()
        .map(|vacancy| &vacancy.reason)
        .filter(|_| snapshot.existence != Existence::Ended);
    json!({
        "root": snapshot.root.to_string_lossy(),
        "plan": snapshot.has_plan.then_some(&work.plan),
        "goal": work.goal,
        "warnings": snapshot.warnings,
        "problem": vacancy,
        "doubts": work.doubts,
        "counts": work.counts(),
        "tasks": tasks.collect::<Value>(),
        "checks": checks.collect::<Value>(),
        "loop": {
            "state": status::phase(snapshot),
            "iteration": used.iterations,
            "max_iterations": current.limits().iterations,
            "seconds": used.time.as_secs(),
            "tokens": used.tokens,
            "cost": used.cost,
            "outcome": current.last.as_ref().map(|last| last.outcome),
            "reason": current.last.as_ref().map(|last| &last.headline),
            "owner": current.owner.as_ref().filter(|_| current.is_live()).map(|owner| &owner.session),
            "branch": current.branch.as_ref().map(|branch| &branch.name),
            "limits": limits.collect::<Value>(),
        },
    })
}
