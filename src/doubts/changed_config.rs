//! The agent has changed the config.

use super::input::PlanInput;
use crate::finding::{Finding, Key};
use crate::project::config::FILE_NAME;

pub fn find(input: &PlanInput) -> Vec<Finding> {
    let pin = &input.pins.config;
    if pin.pinned == pin.seen {
        return Vec::new();
    }
    let mut changed_keys = String::new();
    let (kind, what) = if pin.seen_file.is_none() {
        ("deleted-config", "was deleted".to_owned())
    } else {
        changed_keys = pin.changed_keys().join(", ");
        ("changed-config", format!("was changed ({changed_keys})"))
    };
    let mut sentence = format!("{FILE_NAME} {what}; the earlier settings hold");
    let mut facts = vec![changed_keys.as_str()];
    if let Some(lost) = pin.pinned.checks.iter().find(|check| !pin.seen.checks.contains(check)) {
        sentence += &format!(", with run = `{}`", lost.run);
        facts.push(&lost.run);
    }
    vec![Finding::doubt(Key::new(kind, &facts), sentence)]
}
