//! The agent has changed the config.

use super::input::PlanInput;
use crate::finding::{Finding, Key};
use crate::project::config::FILE_NAME;

pub fn find(input: &PlanInput) -> Vec<Finding> {
    let pin = &input.pins.config;
    if !pin.is_broken && pin.pinned == pin.seen {
        return Vec::new();
    }
    let mut changed_keys = String::new();
    let (kind, what) = if pin.is_broken {
        ("broken-config", "no longer parses".to_owned())
    } else if pin.seen_file.is_none() {
        ("deleted-config", "was deleted".to_owned())
    } else {
        changed_keys = pin.changed_keys().join(", ");
        ("changed-config", format!("was changed ({changed_keys})"))
    };
    let mut sentence = format!("{FILE_NAME} {what}; the earlier settings hold");
    let mut facts = vec![changed_keys.as_str()];
    if let Some(lost) =
        pin.pinned.checks.iter().find(|check| pin.is_broken || !pin.seen.checks.contains(check))
    {
        sentence += &format!(", with run = `{}`", lost.run);
        facts.push(&lost.run);
    }
    vec![Finding::doubt(Key::new(kind, &facts), sentence)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pins::{Author, Pins};
    use crate::plan::Plan;

    #[test]
    fn a_broken_config_is_the_same_doubt_whatever_came_before() {
        let mut pins = Pins::default();
        let mut doubts_after = |text: &str| {
            pins.config.observe(Some(text.as_bytes()), Author::Agent).unwrap();
            find(&PlanInput { name: "PROMPT.md", plan: &Plan::default(), pins: &pins })
        };
        let broken = doubts_after("[[[");
        assert!(doubts_after("write_back = false")[0].to_string().contains("was changed (write_back)"));
        assert_eq!(doubts_after("[[[")[0].key, broken[0].key);
    }
}
