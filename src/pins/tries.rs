//! A task's tries. They come in rounds: after the first the task is set aside, and after the second it is given up.

use serde::{Deserialize, Serialize};

use crate::text::Digest;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tries {
    pub round: Round,
    pub set_aside: Option<SetAside>,
    /// Of the latest try at which something failed.
    pub failure: Option<TryFailure>,
}

/// The tries since the task last got anywhere.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Round {
    pub used: u32,
    /// Of the tries at which something failed.
    failure_counts: Vec<usize>,
    /// These two are of a job's tries. For an agent that works alone, the loop has them.
    pub idle_tries: u32,
    pub situations: Vec<Digest>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetAside {
    pub why: RoundEnd,
    pub has_round_left: bool,
}

/// Why a round has ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RoundEnd {
    Tries(u32),
    Repeats(u32),
    Idle,
    Question(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TryFailure {
    /// For the person.
    pub line: String,
    /// For the agent of the next round.
    pub in_full: String,
}

impl Round {
    /// Counts a try that has left this many `failures`. Fewer than ever begin the count again.
    /// A fall is free, but only once for each number, so that going up and down gains nothing.
    pub fn count(&mut self, failures: usize) {
        let earlier = &self.failure_counts;
        let has_fallen = failures > 0 && earlier.last().is_some_and(|&last| failures < last);
        if has_fallen && earlier.iter().all(|&count| failures < count) {
            self.used = 0;
        } else if !has_fallen || earlier.contains(&failures) {
            self.used += 1;
        }
        if failures > 0 {
            self.failure_counts.push(failures);
        }
    }
}

impl Tries {
    pub fn end_round(&mut self, why: RoundEnd, has_round_left: bool) {
        self.round = Round::default();
        self.set_aside = Some(SetAside { why, has_round_left });
    }

    pub fn is_given_up(&self) -> bool {
        self.set_aside.as_ref().is_some_and(|aside| !aside.has_round_left)
    }

    pub fn question(&self) -> Option<&str> {
        match &self.set_aside.as_ref()?.why {
            RoundEnd::Question(question) => Some(question),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_falling_count_of_failures_uses_no_try() {
        for (name, failures, used) in [
            ("nothing fails", &[0, 0, 0, 0, 0][..], 5),
            ("the same", &[3, 3, 3, 3, 3], 5),
            ("falling", &[9, 8, 7, 6, 5, 4, 3], 0),
            ("falling slowly", &[9, 9, 9, 8, 8, 8, 7, 7], 1),
            ("new tests, mended one by one", &[2, 12, 11, 10, 9, 8, 7], 2),
            ("up and down", &[3, 2, 3, 2, 3, 2, 3], 5),
            ("broken and mended", &[1, 0, 1, 0, 1], 5),
        ] {
            let mut round = Round::default();
            for &count in failures {
                round.count(count);
            }
            assert_eq!(round.used, used, "{name}");
        }
    }
}
