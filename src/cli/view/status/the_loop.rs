//! The part of the whole view that is about the loop: its state, its owner and its limits.

use std::time::Duration;

use anstyle::Style;

use crate::cli::view::terminal::{DIM, NONE, row, style_of};
use crate::gate::{Snapshot, Standing};
use crate::state::BegunBy;
use crate::text::{Period, at_least, thousands};

struct Field {
    name: &'static str,
    style: Style,
    value: String,
    remark: String,
}

impl Field {
    fn new(name: &'static str, value: impl ToString) -> Self {
        Self { name, style: NONE, value: value.to_string(), remark: String::new() }
    }

    fn remark(self, remark: String) -> Self {
        Self { remark, ..self }
    }
}

pub fn lines(snapshot: &Snapshot, width: usize) -> Vec<String> {
    let line = |field: Field| {
        row(
            width,
            &[(DIM, &format!("  {:<11}", field.name)), (field.style, &field.value), (DIM, &field.remark)],
        )
    };
    state(snapshot).into_iter().chain(limits(snapshot)).map(line).collect()
}

fn state(snapshot: &Snapshot) -> Vec<Field> {
    let state = &snapshot.state;
    let begun_by = match state.begun_by {
        BegunBy::Nobody => "",
        BegunBy::Hook => " (begun by the hook)",
        BegunBy::Start => " (begun by `start`)",
        BegunBy::Run => " (begun by `run`)",
    };
    let mut fields = vec![Field::new("state", snapshot.standing).remark(begun_by.into())];
    if let Some(last) = &state.last {
        let outcome = Field { style: style_of(last.outcome), ..Field::new("last", last.outcome) };
        fields.push(outcome.remark(format!(" at {}", snapshot.clock.local(last.at))));
        fields.push(Field::new("", &last.headline));
    }
    if let Some(owner) = &state.owner
        && !owner.session.is_empty()
        && !owner.is_freed
        && !snapshot.standing.has_ended()
        && (state.is_started() || snapshot.standing == Standing::AtWork)
    {
        let process = owner.pid.map(|pid| format!(" (process {pid})")).unwrap_or_default();
        fields.push(
            Field::new("held by", if state.is_owned_by_run() { "`ralph-gate run`" } else { "a session" })
                .remark(process),
        );
    }
    if let Some(branch) = &state.branch {
        fields.push(Field::new("branch", &branch.name));
    }
    if let Some(judge) = &snapshot.judge {
        fields.push(Field::new("judge", judge));
    }
    fields
}

/// Something that counts against a limit.
struct LimitUse {
    key: &'static str,
    amount: String,
    is_zero: bool,
    /// `None` if there is no limit.
    left: Option<String>,
}

fn limits(snapshot: &Snapshot) -> Vec<Field> {
    let mut origins = snapshot.state.limit_origins();
    let mut fields = Vec::new();
    for LimitUse { key, amount, is_zero, left } in spent(snapshot) {
        if let Some(left) = left
            && let Some(at) = origins.iter().position(|origin| origin.key == key)
        {
            let origin = origins.remove(at);
            let value = format!("{amount} of {}, {left} left", origin.value);
            fields.push(Field::new(key, value).remark(format!(" ({})", origin.source)));
        } else if !is_zero {
            fields.push(Field::new(key, amount));
        }
    }
    for origin in origins {
        fields.push(Field::new(origin.key, origin.value).remark(format!(" ({})", origin.source)));
    }
    fields
}

fn spent(snapshot: &Snapshot) -> [LimitUse; 4] {
    let used = snapshot.state.used(&snapshot.clock);
    let limits = snapshot.state.limits();
    let time = if snapshot.standing == Standing::NotBegun { Duration::ZERO } else { used.time };
    let seconds = |time: Duration| Period::seconds(time.as_secs()).to_string();
    [
        LimitUse {
            key: "iterations",
            amount: used.iterations.to_string(),
            is_zero: used.iterations == 0,
            left: Some(limits.iterations.saturating_sub(used.iterations).to_string()),
        },
        LimitUse {
            key: "time",
            amount: seconds(time),
            is_zero: time.is_zero(),
            left: limits.time.map(|most| seconds(most.0.saturating_sub(time))),
        },
        LimitUse {
            key: "tokens",
            amount: at_least(used.uncounted.tokens, thousands(used.tokens)),
            is_zero: used.tokens == 0 && !used.uncounted.tokens,
            left: limits
                .tokens
                .map(|most| at_most(used.uncounted.tokens, thousands(most.saturating_sub(used.tokens)))),
        },
        LimitUse {
            key: "cost",
            amount: at_least(used.uncounted.cost, format!("${:.2}", used.cost)),
            is_zero: used.cost <= 0.0 && !used.uncounted.cost,
            left: limits
                .cost
                .map(|most| at_most(used.uncounted.cost, format!("${:.2}", (most - used.cost).max(0.0)))),
        },
    ]
}

fn at_most(is_unsure: bool, figure: String) -> String {
    if is_unsure { format!("at most {figure}") } else { figure }
}
