//! From format version 1, which kept some things as sentences, to today's.

use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::state::the_loop::{End, Loop};
use crate::text::Clock;

/// Rewrites a version 1 loop in place, and says how it had ended, if it had.
pub fn state(saved: &mut Value) -> Option<End> {
    let phase = saved.get("phase")?.as_str()?.to_owned();
    if let Some(turn) = saved.get_mut("turn").filter(|turn| turn.is_object()) {
        migrate_turn(turn, &phase);
    }
    if let Some(pins) = saved.get_mut("pins").filter(|pins| pins.is_object()) {
        migrate_pins(pins);
    }
    if let Some(memory) = saved.get_mut("memory").filter(|memory| memory.is_object()) {
        migrate_memory(memory);
    }
    migrate_last(saved);
    if !["paused", "resting"].contains(&phase.as_str()) {
        saved["phase"] = "active".into();
    }
    match phase.as_str() {
        "complete" => Some(End::Complete),
        "cleared" => Some(End::Cleared),
        _ => None,
    }
}

/// Version 1 kept a loop that had ended in the current one's place. Its time stood still already.
pub fn end(state: &mut Loop, how: End) {
    state.end(how, &Clock { now: state.began, find_zone: || TimeZone::UTC });
}

fn migrate_turn(turn: &mut Value, phase: &str) {
    take(turn, "command");
    let was_prompted = take(turn, "prompted") == true;
    turn["start"] = if was_prompted { "prompt" } else { "first_stop" }.into();
    let unrelated = take(turn, "unrelated");
    turn["topic"] = if ["dismissed", "cleared"].contains(&phase) {
        json!({"left_alone": phase})
    } else if unrelated.is_object() {
        let reminded = if unrelated["asked"] == true { Some("open_tasks") } else { None };
        json!({"other_work": {"plan": unrelated["plan"], "tree": unrelated["tree"], "reminded": reminded}})
    } else {
        "plan".into()
    };
}

fn migrate_last(saved: &mut Value) {
    let Some(last) = saved.get_mut("last").filter(|last| last.is_object()) else { return };
    let checks = take(last, "checks");
    last["headline"] = headline_of(last["headline"].as_str().unwrap_or_default()).into();
    let was_blocked = last["outcome"] == "blocked";
    saved["checks"] = checks;
    if saved["number"] != 0 {
        saved["plan_work"] = if was_blocked { "blocked" } else { "unfinished" }.into();
    }
}

/// The first line of a reason, as a whole sentence in today's words.
fn headline_of(reason: &str) -> String {
    let line = reason.lines().next().unwrap_or_default();
    if line.ends_with("and the idle tries are used up.") {
        return "The agent stopped without changing anything.".into();
    }
    match line.strip_suffix(':') {
        Some(cut_off) => format!("{cut_off}."),
        None => line.into(),
    }
}

fn migrate_pins(pins: &mut Value) {
    if let Some(baseline) = pins.get_mut("baseline") {
        // The doubts about tests follow from the listing, and are worked out again.
        take(baseline, "doubts");
        let was_seen = !take(baseline, "seen").is_null();
        pins["taken"] = was_seen.into();
    }
    let mut incidents = Vec::new();
    for sentence in sentences(take(pins, "incidents")) {
        incidents.push(match sentence.as_str() {
            "the agent tried to approve its own changes to the loop" => "agent_ran_accept",
            "the agent tried to discard the loop" => "agent_ran_clear",
            _ => "state_lost",
        });
    }
    pins["incidents"] = incidents.into();
}

fn migrate_memory(memory: &mut Value) {
    // No session is left alone for good any more.
    take(memory, "aside");
    let check_outputs = take(memory, "noise");
    if check_outputs.is_object() {
        memory["check_outputs"] = check_outputs;
    }
    let mut agent_ran = Vec::new();
    for notice in sentences(take(memory, "notices")) {
        let command =
            notice.strip_prefix("the agent ran `ralph-gate ").and_then(|rest| rest.split('`').next());
        agent_ran.extend(command.filter(|command| is_control(command)).map(str::to_owned));
    }
    memory["agent_ran"] = agent_ran.into();
}

/// Rewrites a version 1 line of the journal in place.
pub fn entry(entry: &mut Value) {
    if let Some(reason) = entry["reason"].as_str().map(str::to_owned) {
        let headline = headline_of(&reason);
        let mut summary = headline.clone();
        if entry["outcome"] != "continue" && entry["outcome"] != "review" {
            summary.extend(
                reason.lines().skip(1).take_while(|line| *line != "Doubts:").map(|line| format!("\n{line}")),
            );
        }
        entry["summary"] = summary.into();
        entry["headline"] = headline.into();
    }
    let rollback = entry["command"].as_str().and_then(|command| command.strip_prefix("rollback "));
    if let Some(to) = rollback.and_then(|to| to.parse::<u32>().ok()) {
        entry["event"] = "rollback".into();
        entry["to"] = to.into();
    }
}

fn is_control(name: &str) -> bool {
    name.parse::<crate::state::control::Control>().is_ok()
}

/// Removes `key` from `object`, and returns its value.
fn take(object: &mut Value, key: &str) -> Value {
    object.as_object_mut().and_then(|fields| fields.shift_remove(key)).unwrap_or_default()
}

fn sentences(list: Value) -> Vec<String> {
    serde_json::from_value(list).unwrap_or_default()
}
