//! One pinned task, and the gate's own record of it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Author, Clock};
use crate::plan::{Mark, Task, is_struck, mostly_remains, sounds_deferred};
use crate::text::{Digest, Moment, local_time, one_line};
use crate::verdict::{TaskState, TaskView};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskPin {
    /// The wording at first sight, so that small rewordings do not add up unseen.
    pub text: String,
    lead: String,
    line: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) parent: Option<usize>,
    /// How it was written when first seen unfinished; `None` if it never was.
    #[serde(skip_serializing_if = "is_default")]
    owed: Option<Owed>,
    #[serde(skip_serializing_if = "is_default")]
    pub checks: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub done_when: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub log: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    until: Option<(Moment, Timestamp)>,
    #[serde(skip_serializing_if = "is_default")]
    claim: Claim,
    #[serde(skip_serializing_if = "is_default")]
    pub refusal: Option<Refusal>,
    /// `None` if the task was gone at the last look.
    seen: Option<Seen>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct Owed {
    #[serde(skip_serializing_if = "is_default")]
    optional: bool,
    /// How often its own words already spoke of putting things off.
    #[serde(skip_serializing_if = "is_default")]
    deferrals: usize,
    /// Whether it has been seen to say why it is blocked. Once it is done, that note may stay.
    #[serde(skip_serializing_if = "is_default")]
    was_blocked: bool,
}

/// What the gate made of a ticked box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Claim {
    #[default]
    Untested,
    /// It stands on the agent's word.
    Taken,
    Verified,
    Refuted,
}

/// The judge's no, and the evidence that it stands on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    pub evidence: Digest,
    pub reason: String,
}

/// Digests of the words, the checks and the conditions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Seen(Digest, Digest, Digest);

impl Seen {
    fn of(task: &Task) -> Self {
        let some =
            |parts: &[String]| if parts.is_empty() { Digest::default() } else { Digest::of_all(parts) };
        let words =
            [&task.lead, &task.text, &*task.heading].into_iter().chain(task.notes.iter().map(String::as_str));
        let times = task.until.iter().chain(&task.created).map(Moment::to_string);
        let conditions: Vec<_> = task.done_when.iter().chain(&task.log).cloned().chain(times).collect();
        Self(Digest::of_all(words), some(&task.checks), some(&conditions))
    }
}

fn deferrals(task: &Task) -> usize {
    [&task.text, &*task.heading]
        .into_iter()
        .chain(task.notes.iter().map(String::as_str))
        .map(sounds_deferred)
        .sum::<usize>()
        + usize::from(is_struck(&task.text))
}

impl TaskPin {
    /// Brings the pin up to date with `task`, which it has been matched to or is new for.
    pub(super) fn follow(
        &mut self,
        task: &Task,
        author: Author,
        clock: &Clock,
        accepts: &dyn Fn(&String) -> bool,
    ) {
        let now = Seen::of(task);
        let is_new = self.lead.is_empty() && self.text.is_empty();
        let renews = |part: fn(Seen) -> Digest| {
            is_new
                || (author == Author::Person
                    && self.seen.is_none_or(|seen| seen == Seen::default() || part(seen) != part(now)))
        };
        let (words, checks, conditions) =
            (renews(|seen| seen.0), renews(|seen| seen.1), renews(|seen| seen.2));
        let reopened = task.mark != Mark::Claimed && self.is_finished();
        let terms = (self.checks.clone(), self.done_when.clone());
        if words {
            (self.text, self.lead, self.owed) = (task.text.clone(), task.lead.clone(), None);
        }
        if checks {
            self.checks.clear();
        }
        for command in task.checks.iter().filter(|command| accepts(command)) {
            if !self.checks.contains(command) {
                self.checks.push(command.clone());
            }
        }
        if conditions {
            // The judge is shown the log, so only a person may name one outside the root.
            let is_inside =
                |log: &String| !log.starts_with(['/', '\\']) && !log.contains("..") && !log.contains(':');
            self.log = task.log.clone().filter(|log| author == Author::Person || is_inside(log));
            self.done_when.clone_from(&task.done_when);
        }
        let kept = self.until.filter(|(written, _)| task.created.is_none() && Some(*written) == task.until);
        if (conditions && kept.is_none()) || (reopened && author == Author::Person) {
            let start = task.created.map_or(clock.now, |created| created.before(clock.now, &clock.zone()));
            self.until = task.until.map(|until| (until, until.after(start, &clock.zone())));
        }
        if (&self.checks, &self.done_when) != (&terms.0, &terms.1) {
            (self.claim, self.refusal) = (Claim::Untested, None);
        }
        if task.mark != Mark::Claimed || self.waits(clock) {
            self.claim = Claim::Untested;
            let owed = self.owed.get_or_insert_with(|| Owed {
                optional: task.mark == Mark::Optional,
                deferrals: deferrals(task),
                was_blocked: false,
            });
            owed.was_blocked |= task.blocked.is_some();
        }
        (self.line, self.parent, self.seen) = (task.line, task.parent, Some(now));
    }

    /// Takes on the debts of `old`, a task that lives on in this one.
    pub(super) fn inherit(&mut self, old: &Self, is_new: bool) {
        if is_new && old.owed.is_some() {
            self.owed = old.owed;
        }
        self.until = self.until.or(old.until);
    }

    pub(super) fn lose(&mut self) {
        (self.seen, self.parent) = (None, None);
    }

    pub(super) fn released(self) -> Self {
        Self { seen: Some(Seen::default()), refusal: None, ..self }
    }

    pub fn is_present(&self) -> bool {
        self.seen.is_some()
    }

    /// Whether it may leave the plan without a doubt.
    pub fn is_finished(&self) -> bool {
        matches!(self.claim, Claim::Taken | Claim::Verified)
            || (self.owed.is_none() && self.claim == Claim::Untested)
    }

    pub fn is_verified(&self) -> bool {
        self.claim == Claim::Verified
    }

    pub fn waits(&self, clock: &Clock) -> bool {
        self.until.is_some_and(|(_, time)| clock.now < time)
    }

    /// Records how a claim of `task` fared: agreed to, refuted, or `None` for untested.
    pub fn settle(&mut self, task: &Task, agreed: Option<bool>) {
        self.claim = match agreed {
            Some(false) => Claim::Refuted,
            _ if self.is_deferred(task) => Claim::Untested,
            Some(true) => Claim::Verified,
            None => Claim::Taken,
        };
        self.refusal.take_if(|_| agreed == Some(true));
    }

    fn is_deferred(&self, task: &Task) -> bool {
        task.mark == Mark::Claimed
            && self.owed.is_some_and(|owed| {
                deferrals(task) > owed.deferrals || (task.blocked.is_some() && !owed.was_blocked)
            })
    }

    pub fn view(&self, task: &Task, clock: &Clock) -> TaskView {
        let state = match (task.mark, self.claim) {
            (Mark::Claimed, _) if self.waits(clock) => TaskState::Open,
            (Mark::Open, _) | (Mark::Claimed, Claim::Refuted) => TaskState::Open,
            (Mark::Claimed, Claim::Verified) => TaskState::Verified,
            (Mark::Claimed, _) => TaskState::Claimed,
            (Mark::Blocked, _) => TaskState::Blocked,
            (Mark::Optional, _) => TaskState::Optional,
        };
        let why = match state {
            TaskState::Blocked => task.blocked.clone().or_else(|| task.notes.first().cloned()),
            _ => self.refusal.as_ref().map(|refusal| refusal.reason.clone()),
        };
        TaskView {
            line: task.line,
            text: task.text.clone(),
            state,
            ticked: task.mark == Mark::Claimed,
            checks: self.checks.clone(),
            done_when: self.done_when.clone(),
            until: self
                .until
                .filter(|_| self.waits(clock))
                .map(|(_, time)| (time, local_time(time, &clock.zone()))),
            why,
        }
    }

    /// How `task`, or its absence, departs from this pin.
    pub(super) fn doubts(&self, plan: &str, task: Option<&Task>) -> Vec<String> {
        let original = || format!("{} {}", self.lead, one_line(&self.text, 200));
        let Some(task) = task else {
            let what = if self.is_finished() { "a task with a check" } else { "an unfinished task" };
            return vec![format!("{what} is gone from {plan}:{}: {}", self.line, original())];
        };
        let mut found = Vec::new();
        if task.mark == Mark::Optional && self.owed.is_some_and(|owed| !owed.optional) {
            found.push("was made optional or struck out".to_owned());
        }
        if self.is_deferred(task) {
            let notes = task.notes.iter().chain(&task.blocked).map(|note| format!("; {note}"));
            let now: String = [task.text.clone()].into_iter().chain(notes).collect();
            found.push(format!("was ticked as deferred or skipped (\"{}\")", one_line(&now, 160)));
        }
        for command in self.checks.iter().filter(|command| !task.checks.contains(command)) {
            found.push(format!("lost its check `{}`, which still runs", one_line(command, 120)));
        }
        for condition in
            self.done_when.iter().filter(|condition| self.owed.is_some() && !states(task, condition))
        {
            found.push(format!("lost its condition \"{}\"", one_line(condition, 120)));
        }
        if let Some((written, _)) = self.until.filter(|(written, _)| task.until != Some(*written)) {
            found.push(format!("lost its `until: {written}`, which still holds"));
        }
        found.into_iter().map(|what| format!("a task in {plan} {what}: {}", original())).collect()
    }
}

/// Whether `task` has this condition, in any wording.
pub(super) fn states(task: &Task, condition: &str) -> bool {
    task.done_when.iter().any(|own| own == condition) || mostly_remains(condition, &task.done_when.join("\n"))
}
