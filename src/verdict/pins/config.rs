//! The pinned config.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Author;
use crate::config::{self, Config, FILE_NAME};
use crate::text::Digest;
use crate::verdict::Doubt;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ConfigPin {
    pub pinned: Config,
    /// The last config that parsed.
    seen: Config,
    seen_file: Option<Digest>,
    broken: bool,
}

impl ConfigPin {
    /// Takes note of the file's bytes. A mistake of the person's is an error; one of the agent's is a doubt.
    pub fn observe(&mut self, file: Option<&[u8]>, author: Author) -> Result<()> {
        let digest = file.map(Digest::of);
        if digest == self.seen_file {
            return Ok(());
        }
        match (file.map_or_else(|| Ok(Config::default()), config::parse), author) {
            (Err(error), Author::Person) => return Err(error),
            (Err(_), Author::Agent) => self.broken = true,
            (Ok(now), _) => {
                if author == Author::Person {
                    let merged = merge(json!(self.pinned), &json!(self.seen), &json!(now));
                    self.pinned = serde_json::from_value(merged)?;
                }
                (self.seen, self.broken) = (now, false);
            }
        }
        self.seen_file = digest;
        Ok(())
    }

    pub fn doubt(&self) -> Option<Doubt> {
        let what = if self.broken {
            "no longer parses".to_owned()
        } else if self.pinned == self.seen {
            return None;
        } else if self.seen_file.is_none() {
            "was deleted".to_owned()
        } else {
            let (pinned, seen) = (json!(self.pinned), json!(self.seen));
            let keys = pinned.as_object()?.iter().filter(|(key, value)| seen[key] != **value);
            format!("was changed ({})", keys.map(|(key, _)| key.as_str()).collect::<Vec<_>>().join(", "))
        };
        let lost = self.pinned.checks.iter().find(|check| self.broken || !self.seen.checks.contains(check));
        let quoted = lost.map(|check| format!(", with run = `{}`", check.run)).unwrap_or_default();
        Some(Doubt::new(format!("{FILE_NAME} {what}; the earlier settings hold{quoted}")))
    }
}

/// `pinned` with the edits that lead from `seen` to `now`.
fn merge(pinned: Value, seen: &Value, now: &Value) -> Value {
    match (pinned, seen, now) {
        (pinned, ..) if seen == now => pinned,
        (pinned, ..) if pinned == *seen => now.clone(),
        (Value::Object(pinned), Value::Object(_), Value::Object(_)) => pinned
            .into_iter()
            .map(|(key, value)| (key.clone(), merge(value, &seen[&key], &now[&key])))
            .collect(),
        (Value::Array(mut pinned), Value::Array(seen), Value::Array(now)) => {
            let name = |item: &Value| {
                [&item["name"], &item["run"], item].into_iter().find(|name| !name.is_null()).cloned()
            };
            pinned.retain(|old| {
                now.iter().any(|new| name(new) == name(old)) || !seen.iter().any(|was| name(was) == name(old))
            });
            for new in now.iter().filter(|new| !seen.contains(new)) {
                let was = seen.iter().find(|was| name(was) == name(new)).unwrap_or(&Value::Null);
                match pinned.iter_mut().find(|old| name(old) == name(new)) {
                    Some(old) => *old = merge(old.take(), was, new),
                    None => pinned.push(new.clone()),
                }
            }
            Value::Array(pinned)
        }
        _ => now.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_persons_edits_are_pinned_anew() {
        let text = |a: &str, limit: u32, more: &str| {
            format!("limits.iterations = {limit}\n[[check]]\nname = 'a'\nrun = '{a}'\n{more}").into_bytes()
        };
        let mut pin = ConfigPin::default();
        pin.observe(Some(&text("real", 3, "")), Author::Person).unwrap();
        pin.observe(Some(&text("true", 3, "")), Author::Agent).unwrap();
        let more = "timeout = '9s'\n[[check]]\nrun = 'b'";
        pin.observe(Some(&text("true", 9, more)), Author::Person).unwrap();
        assert_eq!(pin.pinned, config::parse(&text("real", 9, more)).unwrap());
        assert!(pin.doubt().unwrap().to_string().contains("was changed (check)"));

        pin.observe(Some(&text("real", 9, more)), Author::Agent).unwrap();
        assert_eq!(pin.doubt(), None);
    }
}
