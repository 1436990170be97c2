//! Reading settings back from a loop's state. In the config file an unknown key is a mistake
//! to report. Here it is passed over, since refusing it would cost the whole loop.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use super::limits::LimitSet;
use super::{Check, Config, JudgeSetting, JudgeTable};

pub fn config<'de, D: Deserializer<'de>>(from: D) -> Result<Config, D::Error> {
    let with_every_key = Config {
        checks: vec![Check::plain("")],
        judge: JudgeSetting::Table(JudgeTable::default()),
        ..Config::default()
    };
    read_like(&json!(with_every_key), from)
}

pub fn limits<'de, D: Deserializer<'de>>(from: D) -> Result<LimitSet, D::Error> {
    read_like(&json!(LimitSet::default()), from)
}

fn read_like<'de, T: DeserializeOwned, D: Deserializer<'de>>(known: &Value, from: D) -> Result<T, D::Error> {
    let mut saved = Value::deserialize(from)?;
    drop_unknown_keys(&mut saved, known);
    serde_json::from_value(saved).map_err(Error::custom)
}

fn drop_unknown_keys(saved: &mut Value, known: &Value) {
    match saved {
        Value::Object(table) => {
            table.retain(|key, _| known.get(key).is_some());
            for (key, value) in table {
                drop_unknown_keys(value, &known[key]);
            }
        }
        Value::Array(items) => {
            for item in items {
                drop_unknown_keys(item, &known[0]);
            }
        }
        _ => {}
    }
}
