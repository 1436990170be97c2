//! `status --json`. These fields are public: add to them, and change none.

use serde_json::{Map, Value, json};

use super::switch::OnOrOff;
use super::{ShownCheck, checks};
use crate::finding::Finding;
use crate::gate::{Outline, Snapshot, end_of_round};
use crate::pins::{Counts, TaskView};
use crate::state::Uncounted;
use crate::ticks::TaskEvidence;

pub fn json(snapshot: &Snapshot, outline: &Outline, evidence: &[TaskEvidence], switch: &OnOrOff) -> String {
    let work = &snapshot.work;
    let problem = match &snapshot.nothing_to_judge {
        Some(why) if !snapshot.standing.has_ended() => Some(why.text()),
        _ => None,
    };
    let value = json!({
        "gate": switch.json(),
        "root": snapshot.root.to_string_lossy(),
        "plan": if snapshot.plan_file.exists() { Some(&work.plan) } else { None },
        "goal": work.goal,
        "warnings": snapshot.warnings,
        "problem": problem,
        "doubts": work.doubts.iter().map(Finding::in_full).collect::<Value>(),
        "notes": outline.notes.iter().map(|note| &*note.text).collect::<Value>(),
        "counts": counts_json(work.counts()),
        "tasks": work.tasks.iter().zip(evidence).map(task).collect::<Value>(),
        "checks": checks(snapshot).iter().map(check).collect::<Value>(),
        "loop": the_loop(snapshot),
    });
    escape_controls(&value.to_string())
}

pub fn counts_json(Counts { open, claimed, verified, blocked, optional }: Counts) -> Value {
    json!({"open": open, "claimed": claimed, "verified": verified, "blocked": blocked, "optional": optional})
}

pub fn uncounted_json(Uncounted { tokens, cost }: Uncounted) -> Value {
    json!({"tokens": tokens, "cost": cost})
}

fn task((task, evidence): (&TaskView, &TaskEvidence)) -> Value {
    json!({
        "line": task.line,
        "text": task.text,
        "state": task.state.to_string(),
        "verify": task.checks,
        "done_when": task.done_when,
        "log": task.log,
        "until": task.until.as_ref().map(|until| until.time),
        "reason": task.why,
        "after": task.after,
        "ready": task.is_ready(),
        "set_aside": end_of_round(task),
        "evidence": {
            "kind": evidence.kind.to_string(),
            "files": evidence.files,
            "tests": evidence.tests,
            "commits": evidence.commits,
            "reason": evidence.reason,
        },
    })
}

fn check(ShownCheck { name, record }: &ShownCheck) -> Value {
    json!({
        "name": name,
        "passed": record.map(|record| record.status.passed()),
        "result": record.map(|record| record.status.to_string()),
        "millis": record.map(|record| record.millis),
    })
}

fn the_loop(snapshot: &Snapshot) -> Value {
    let state = &snapshot.state;
    let used = state.used(&snapshot.clock);
    let mut limits = Map::new();
    for origin in state.limit_origins() {
        limits.insert(origin.key.into(), json!({"value": origin.value, "source": origin.source}));
    }
    let owner = if snapshot.standing.has_ended() { None } else { state.owner.as_ref() };
    json!({
        "state": snapshot.standing.to_string(),
        "iteration": used.iterations,
        "max_iterations": state.limits().iterations,
        "seconds": used.time.as_secs(),
        "tokens": used.tokens,
        "cost": used.cost,
        "at_least": uncounted_json(used.uncounted),
        "outcome": state.last.as_ref().map(|last| last.outcome.to_string()),
        "reason": state.last.as_ref().map(|last| &last.headline),
        "owner": owner.map(|owner| &owner.session),
        "branch": state.branch.as_ref().map(|branch| &branch.name),
        "limits": limits,
    })
}

/// JSON allows DEL and the C1 controls as they are, but a terminal would obey them.
fn escape_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c.is_control() {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}
