//! A value of a data format, with its place in the text.

use std::ops::Range;

use anyhow::{Result, bail};

const DEEPEST: usize = 32;

pub struct DataNode {
    /// Its offset in the text.
    pub start: usize,
    pub value: Value,
}

pub enum Value {
    Null,
    /// A string, number or boolean. It has no `end` if it cannot be replaced without changing more.
    Scalar {
        text: Box<str>,
        end: Option<usize>,
    },
    List(Box<[DataNode]>),
    Map(Box<[(Box<str>, DataNode)]>),
}

pub fn check_depth(depth: usize) -> Result<()> {
    if depth > DEEPEST {
        bail!("the data is nested more than {DEEPEST} deep\nhint: keep the tasks in a flat list");
    }
    Ok(())
}

impl DataNode {
    /// None, unless it is a map.
    pub fn fields(&self) -> &[(Box<str>, Self)] {
        if let Value::Map(fields) = &self.value { fields } else { &[] }
    }

    /// None, unless it is a list.
    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    /// Of two fields with one key, the last counts.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.fields().iter().rfind(|(name, _)| &**name == key).map(|(_, value)| value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// `None` unless it is a scalar that is not blank.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Scalar { text, .. } if !text.trim().is_empty() => Some(text),
            _ => None,
        }
    }

    /// One text for a scalar, and one for each scalar in a list.
    pub fn texts(&self) -> Vec<&str> {
        self.text().into_iter().chain(self.items().iter().filter_map(Self::text)).collect()
    }

    pub fn all_texts(&self, keys: &[&str]) -> Vec<String> {
        keys.iter().filter_map(|key| self.get(key)).flat_map(Self::texts).map(str::to_owned).collect()
    }

    /// The first text that any of `keys` has.
    pub fn first_text(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().filter_map(|key| self.get(key)).flat_map(Self::texts).next()
    }

    /// Where write-back may put another scalar in its place.
    pub fn replaceable(&self) -> Option<Range<usize>> {
        if let Value::Scalar { end: Some(end), .. } = self.value { Some(self.start..end) } else { None }
    }
}
