//! The config's `judge`, which is `false` or a table.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::AgentName;
use crate::text::Period;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum JudgeSetting {
    /// The client that does the work judges it too.
    #[default]
    Default,
    Off,
    Table(JudgeTable),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JudgeTable {
    pub agent: Option<AgentName>,
    pub command: Option<String>,
    pub model: Option<String>,
    pub tools: bool,
    pub timeout: Option<Period>,
}

impl Serialize for JudgeSetting {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Default => to.serialize_none(),
            Self::Off => to.serialize_bool(false),
            Self::Table(table) => table.serialize(to),
        }
    }
}

// An untagged enum would lose the line and the name of a misspelt key.
impl<'de> Deserialize<'de> for JudgeSetting {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(SettingVisitor)
    }
}

struct SettingVisitor;

impl<'de> Visitor<'de> for SettingVisitor {
    type Value = JudgeSetting;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("`false`, or a [judge] table with `agent` or `command`")
    }

    fn visit_unit<E>(self) -> Result<JudgeSetting, E> {
        Ok(JudgeSetting::Default)
    }

    fn visit_bool<E>(self, is_on: bool) -> Result<JudgeSetting, E> {
        Ok(if is_on { JudgeSetting::Default } else { JudgeSetting::Off })
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<JudgeSetting, A::Error> {
        JudgeTable::deserialize(MapAccessDeserializer::new(table)).map(JudgeSetting::Table)
    }
}
