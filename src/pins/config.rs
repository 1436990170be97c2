//! The pinned config.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Author;
use crate::project::config::{self, Config};
use crate::text::Digest;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ConfigPin {
    #[serde(deserialize_with = "config::saved::config")]
    pub pinned: Config,
    /// The last config that parsed.
    #[serde(deserialize_with = "config::saved::config")]
    pub seen: Config,
    pub seen_file: Option<Digest>,
    #[serde(rename = "broken")]
    pub is_broken: bool,
}

impl ConfigPin {
    /// Takes note of the file's bytes. A mistake of the person's is an error; one of the agent's leaves the pin as it is.
    pub fn observe(&mut self, file: Option<&[u8]>, author: Author) -> Result<()> {
        let digest = file.map(Digest::of);
        if digest == self.seen_file {
            return Ok(());
        }
        let parsed = match file {
            Some(bytes) => config::parse(bytes),
            None => Ok(Config::default()),
        };
        match parsed {
            Err(error) if author == Author::Person => return Err(error),
            Err(_) => self.is_broken = true,
            Ok(now) => {
                if author == Author::Person {
                    let merged = merge(json!(self.pinned), &json!(self.seen), &json!(now));
                    self.pinned = serde_json::from_value(merged)?;
                }
                self.seen = now;
                self.is_broken = false;
            }
        }
        self.seen_file = digest;
        Ok(())
    }

    /// The keys whose pinned value is not the one last seen.
    pub fn changed_keys(&self) -> Vec<String> {
        let Value::Object(pinned) = json!(self.pinned) else { return Vec::new() };
        let seen = json!(self.seen);
        pinned.into_iter().filter(|(key, value)| seen[key] != *value).map(|(key, _)| key).collect()
    }
}

/// `pinned` with the edits that lead from `seen` to `now`.
fn merge(pinned: Value, seen: &Value, now: &Value) -> Value {
    if seen == now {
        return pinned;
    }
    if pinned == *seen {
        return now.clone();
    }
    match (pinned, seen, now) {
        (Value::Object(mut table), Value::Object(_), Value::Object(_)) => {
            for (key, value) in &mut table {
                *value = merge(value.take(), &seen[key], &now[key]);
            }
            Value::Object(table)
        }
        (Value::Array(pinned), Value::Array(seen), Value::Array(now)) => {
            merge_lists(pinned, seen, now).into()
        }
        _ => now.clone(),
    }
}

fn merge_lists(mut pinned: Vec<Value>, seen: &[Value], now: &[Value]) -> Vec<Value> {
    pinned.retain(|item| {
        let was_removed = position_of(item, seen).is_some() && position_of(item, now).is_none();
        !was_removed
    });
    for item in now {
        if seen.contains(item) {
            continue;
        }
        let was = position_of(item, seen).map_or(&Value::Null, |at| &seen[at]);
        match position_of(item, &pinned) {
            Some(at) => pinned[at] = merge(pinned[at].take(), was, item),
            None => pinned.push(item.clone()),
        }
    }
    pinned
}

fn position_of(item: &Value, list: &[Value]) -> Option<usize> {
    list.iter().position(|other| identity(other) == identity(item))
}

/// A check is known by its name, or else by its command.
fn identity(item: &Value) -> &Value {
    [&item["name"], &item["run"]].into_iter().find(|field| !field.is_null()).unwrap_or(item)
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
        assert_eq!(pin.changed_keys(), ["check"]);

        pin.observe(Some(&text("real", 9, more)), Author::Agent).unwrap();
        assert_eq!(pin.pinned, pin.seen);
    }
}
