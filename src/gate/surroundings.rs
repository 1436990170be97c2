//! The facts that every event is given, since they are cheap to find.

use super::{Gate, clock};
use crate::config::Activation;
use crate::evidence::{self, interruption, transcript};
use crate::machine::{Event, Loop, OwnerSigns, PlanText, Surroundings};
use crate::project::task_files_named_in;
use crate::sys;
use crate::text::head;

pub fn of(gate: &Gate, current: &Loop, event: &Event) -> Surroundings {
    let root = &gate.root;
    let mut around = Surroundings {
        clock: clock(),
        root: gate.loop_root.path.clone(),
        workplace: if root.origin.is_some() { Some(root.path.clone()) } else { None },
        is_our_child: root.is_active() || gate.loop_root.is_active(),
        is_manual_hook: gate.is_manual_hook,
        is_manual_config: false,
        no_plan: None,
        owner: OwnerSigns::default(),
        interruption: None,
        task_files_named: Vec::new(),
    };
    // A manual hook reads nothing of a project until a loop is started there.
    if gate.is_manual_hook && !current.is_started() {
        return around;
    }
    add_signs_of_owner(&mut around, current, event);
    if let Event::Prompt(prompt) = event {
        let plan = current.pins.plan.file.as_deref();
        around.task_files_named = task_files_named_in(root, head(&prompt.text, PlanText::BYTES), plan);
    }
    if current.is_watching() {
        return around;
    }
    if root.has_plan_or_config(None) {
        around.is_manual_config = root.config().is_ok_and(|config| config.activation == Activation::Manual);
    } else if gate.flags.checks.is_empty() && gate.flags.plan.is_none() {
        around.no_plan = Some(evidence::no_plan(root));
    }
    around
}

fn add_signs_of_owner(around: &mut Surroundings, current: &Loop, event: &Event) {
    let Some(owner) = &current.owner else { return };
    around.owner.process_runs = owner.pid.is_some_and(sys::is_running);
    let Some(path) = &owner.transcript else { return };
    around.owner.transcript_written = transcript::last_written(path);
    // An agent that stops was not cut short.
    let is_owners_stop = matches!(event, Event::Stop(stop) if stop.caller.session == owner.session);
    if let Some(turn) = &current.turn
        && !is_owners_stop
    {
        around.interruption = interruption::find(path, turn.transcript_bytes);
    }
}
