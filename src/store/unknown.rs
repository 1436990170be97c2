//! Keeping the fields that a later release has added to the state, when this one rewrites it.

use serde_ignored::Path;
use serde_json::Value;

/// Where each such field is, and the state that has them.
#[derive(Clone, Debug, Default)]
pub struct UnknownFields {
    paths: Vec<Vec<String>>,
    original: Value,
}

impl UnknownFields {
    pub fn note(&mut self, path: &Path) {
        self.paths.push(keys_of(path));
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    pub fn found_in(&mut self, original: Value) {
        self.original = original;
    }

    /// Adds each to `state`, unless what it was a field of is gone.
    pub fn restore(&self, state: &mut Value) {
        for path in &self.paths {
            copy(path, &self.original, state);
        }
    }
}

fn keys_of(path: &Path) -> Vec<String> {
    let (parent, key) = match path {
        Path::Root => return Vec::new(),
        Path::Seq { parent, index } => (parent, index.to_string()),
        Path::Map { parent, key } => (parent, key.clone()),
        Path::Some { parent } | Path::NewtypeStruct { parent } | Path::NewtypeVariant { parent } => {
            return keys_of(parent);
        }
    };
    let mut keys = keys_of(parent);
    keys.push(key);
    keys
}

fn copy(path: &[String], from: &Value, to: &mut Value) -> Option<()> {
    let (key, rest) = path.split_first()?;
    match to {
        Value::Object(fields) if rest.is_empty() => {
            fields.insert(key.clone(), from.get(key)?.clone());
            Some(())
        }
        Value::Object(fields) => copy(rest, from.get(key)?, fields.get_mut(key)?),
        Value::Array(items) => {
            let item = from.get(key.parse::<usize>().ok()?)?;
            copy(rest, item, items.iter_mut().find(|other| is_same_item(item, other))?)
        }
        _ => None,
    }
}

/// A task or a check may have moved in its list.
fn is_same_item(one: &Value, other: &Value) -> bool {
    ["text", "run", "name"].iter().all(|key| one.get(key) == other.get(key))
}
