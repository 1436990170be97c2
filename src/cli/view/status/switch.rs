//! The first thing that `status` says: whether the gate is on.

use serde_json::{Value, json};

use crate::cli::view::terminal::{DIM, GOOD, WARN, paint, wrapped};
use crate::gate::{Snapshot, WhyOff, reader};
use crate::hosts::setup::Registration;
use crate::state::BegunBy;

pub enum OnOrOff {
    On,
    /// A hook has been heard from or is expected, but the settings here show none.
    OnButUnregistered,
    Off(WhyOff),
}

impl OnOrOff {
    pub fn of(snapshot: &Snapshot, registration: Registration) -> Self {
        if let Some(off) = &snapshot.off {
            return Self::Off(off.clone());
        }
        if snapshot.is_driven || registration == Registration::Automatic {
            return Self::On;
        }
        let state = &snapshot.state;
        let is_started = state.is_started() && !snapshot.standing.has_ended();
        // A plugin that was given on the host's command line is in no settings.
        if registration == Registration::Manual || reader().has_plugin {
            return if is_started { Self::On } else { Self::Off(WhyOff::NotStarted) };
        }
        // A hook may also come from the host's command line or its managed settings.
        let has_heard_hook = snapshot.has_heard_hook || state.begun_by == BegunBy::Hook;
        if has_heard_hook || (is_started && state.begun_by == BegunBy::Start) {
            Self::OnButUnregistered
        } else {
            Self::Off(WhyOff::NotRegistered)
        }
    }

    pub fn lines(&self, width: usize) -> Vec<String> {
        match self {
            Self::On => vec![paint(GOOD.bold(), "Gate: on")],
            Self::OnButUnregistered => {
                let remark = "The settings here show no hook; `ralph-gate init` registers it.";
                [Self::On.lines(width), wrapped(width, (DIM, ""), remark)].concat()
            }
            Self::Off(off) => {
                wrapped(width, (WARN.bold(), "Gate: off, "), &format!("because {}", off.text(&reader())))
            }
        }
    }

    pub fn json(&self) -> Value {
        match self {
            Self::On | Self::OnButUnregistered => json!({"on": true, "why": null}),
            Self::Off(off) => json!({"on": false, "why": off.text(&reader())}),
        }
    }
}
