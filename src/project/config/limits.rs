//! Limits: as one source gives them, and as they apply.

use std::num::{NonZeroU32, NonZeroU64};

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::text::{Moment, Period, thousands};

/// The limits that one source sets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LimitSet {
    pub iterations: Option<NonZeroU32>,
    pub time: Option<Period>,
    pub deadline: Option<Moment>,
    pub tokens: Option<NonZeroU64>,
    #[serde(deserialize_with = "cost")]
    pub cost: Option<f64>,
    pub idle: Option<u32>,
    pub repeats: Option<NonZeroU32>,
    pub tries: Option<NonZeroU32>,
    pub stop_time: Option<Period>,
}

impl LimitSet {
    /// These limits, with `base` where they say nothing.
    pub fn over(&self, base: &Self) -> Self {
        Self {
            iterations: self.iterations.or(base.iterations),
            time: self.time.or(base.time),
            deadline: self.deadline.or(base.deadline),
            tokens: self.tokens.or(base.tokens),
            cost: self.cost.or(base.cost),
            idle: self.idle.or(base.idle),
            repeats: self.repeats.or(base.repeats),
            tries: self.tries.or(base.tries),
            stop_time: self.stop_time.or(base.stop_time),
        }
    }

    pub fn or_defaults(&self) -> Limits {
        Limits {
            iterations: self.iterations.map_or(50, NonZeroU32::get),
            time: self.time,
            deadline: self.deadline,
            tokens: self.tokens.map(NonZeroU64::get),
            cost: self.cost,
            idle: self.idle.unwrap_or(1),
            repeats: self.repeats.map_or(5, NonZeroU32::get),
            tries: self.tries.map_or(5, NonZeroU32::get),
            stop_time: self.stop_time.unwrap_or(Period::seconds(9 * 60)),
        }
    }

    /// The key and written value of each limit that is set.
    pub fn entries(&self) -> Vec<(&'static str, String)> {
        let all = [
            ("iterations", self.iterations.map(|value| value.to_string())),
            ("time", self.time.map(|value| value.to_string())),
            ("deadline", self.deadline.map(|value| value.to_string())),
            ("tokens", self.tokens.map(|value| thousands(value.get()))),
            ("cost", self.cost.map(|value| format!("${value:.2}"))),
            ("idle", self.idle.map(|value| value.to_string())),
            ("repeats", self.repeats.map(|value| value.to_string())),
            ("tries", self.tries.map(|value| value.to_string())),
            ("stop_time", self.stop_time.map(|value| value.to_string())),
        ];
        all.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }
}

/// The limits that apply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub iterations: u32,
    pub time: Option<Period>,
    pub deadline: Option<Moment>,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
    pub idle: u32,
    pub repeats: u32,
    pub tries: u32,
    pub stop_time: Period,
}

/// A sum of money that can serve as a limit.
pub fn dollars(amount: f64) -> Result<f64, String> {
    if amount.is_finite() && amount > 0.0 {
        return Ok(amount);
    }
    Err(format!("`{amount}` is not a cost above zero\nhint: write dollars, such as 20.0"))
}

fn cost<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    Option::deserialize(from)?.map(dollars).transpose().map_err(de::Error::custom)
}
