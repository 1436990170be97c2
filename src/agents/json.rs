//! Reading fields of an event. A field that is missing or has another type counts as empty.

use serde_json::Value;

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

pub(super) fn list(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        _ => &[],
    }
}

/// The sum of the numbers under `keys`.
pub(super) fn sum(object: &Value, keys: &[&str]) -> u64 {
    let mut total: u64 = 0;
    for key in keys {
        total = total.saturating_add(number(&object[key]));
    }
    total
}
