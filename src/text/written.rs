//! Deserializing values that are stored as a person would write them, such as `90s` or `22:00`.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};

/// Any value is turned into text and parsed, so that for `timeout = 90` the error
/// says that the unit is missing and not that a string was expected.
pub fn deserialize<'de, D: Deserializer<'de>, T: FromStr<Err = String>>(from: D) -> Result<T, D::Error> {
    let text = match toml::Value::deserialize(from)? {
        toml::Value::String(text) => text,
        toml::Value::Integer(number) => number.to_string(),
        toml::Value::Float(number) => number.to_string(),
        toml::Value::Datetime(time) => time.to_string(),
        other => format!("this {}", other.type_str()),
    };
    text.parse().map_err(de::Error::custom)
}
