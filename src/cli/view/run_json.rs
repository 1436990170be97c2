//! `run --json`. These fields are public: add to them, and change none.

use serde_json::{Value, json};

use super::next_steps::next_steps;
use super::status::{counts_json, uncounted_json};
use crate::agents::Sandbox;
use crate::run::{Event, Progress};
use crate::state::Outcome;

pub fn event(event: &Event) -> Value {
    match event {
        Event::Started(terms) => json!({
            "event": "started",
            "agent": terms.agent,
            "rights": terms.rights,
            "sandbox": terms.sandbox.to_string(),
            "sandboxed": terms.sandbox == Sandbox::On,
            "goal": terms.goal,
            "plan": terms.plan,
            "checks": terms.checks,
            "judge": terms.judge.as_ref().map(|judge| judge.agent.to_string()),
            "limits": terms.limits,
            "carries_on": terms.carries_on,
        }),
        Event::Prompt { text } => json!({"event": "prompt", "text": text}),
        Event::Note { text } => json!({"event": "note", "text": text}),
        Event::LeftOut(omissions) => {
            let paths: Vec<_> = omissions.iter().map(|omission| &omission.path).collect();
            json!({"event": "note", "text": super::repository::omissions(omissions).join("\n"), "left_out": paths})
        }
        Event::Iteration { progress, is_review, log } => {
            with(progress, json!({"event": "iteration", "review": is_review, "log": log}))
        }
        Event::Activity { progress, action, seconds_left } => {
            with(progress, json!({"event": "activity", "action": action, "seconds_left": seconds_left}))
        }
        Event::Verdict { progress, verdict, .. } => with(
            progress,
            json!({"event": "verdict", "outcome": verdict.outcome().to_string(), "reason": verdict.reason()}),
        ),
        Event::Checkpoint { iteration, commit } => {
            json!({"event": "checkpoint", "iteration": iteration, "commit": commit})
        }
        Event::Jobs { progress, .. } => with(progress, json!({"event": "activity"})),
        Event::TaskEnded { progress, end } => {
            with(progress, json!({"event": "task", "result": <&str>::from(*end), "text": end.to_string()}))
        }
        Event::Of(assignment, inner) => {
            let mut event = self::event(inner);
            event["job"] = assignment.job.into();
            event["task"] = assignment.task.clone().into();
            event
        }
        Event::Waiting { reason, until } => json!({"event": "waiting", "reason": reason, "until": until}),
        Event::Finished(summary) => with(
            &summary.progress,
            json!({
                "event": "finished",
                "outcome": summary.outcome_name(),
                "reason": summary.reason(),
                "closing_words": summary.closing_words.as_ref().map(ToString::to_string),
                "exit_code": summary.exit_code(),
                "branch": summary.branch.as_ref().map(|branch| &branch.name),
                "next": next_steps(summary),
            }),
        ),
    }
}

/// The last event of a loop that did not start.
pub fn refusal(error: &anyhow::Error) -> Value {
    json!({
        "event": "finished",
        "outcome": Outcome::Error.to_string(),
        "reason": format!("{error:#}"),
        "exit_code": Outcome::Error.exit_code(),
    })
}

fn with(progress: &Progress, mut event: Value) -> Value {
    event["iteration"] = progress.iteration.into();
    event["iterations_used"] = progress.iterations_used.into();
    event["max_iterations"] = progress.max_iterations.into();
    event["counts"] = counts_json(progress.counts);
    event["seconds"] = progress.seconds.into();
    event["tokens"] = progress.tokens.into();
    event["cost"] = progress.cost.into();
    event["at_least"] = uncounted_json(progress.uncounted);
    event
}
