//! What the outer loop does with each verdict.

use std::time::Duration;

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::iteration::Job;
use super::rest::Waking;
use super::{Event, Runner};
use crate::agent::{Failure, Report};
use crate::evidence::Halt;
use crate::gate::{Answer, Occasion, clock};
use crate::plan::{Document, Format, Mark};
use crate::sys::signals;
use crate::text::{count, local_time, one_line, time_between};
use crate::verdict::{Outcome, Verdict};

const REVIEWS: u32 = 2;
const RETRIES: u32 = 5;
/// When the agent does not say when its usage limit resets.
const BLIND_WAIT: Duration = Duration::from_secs(15 * 60);
const MOST_WAITS: u32 = 100;

impl Runner<'_> {
    pub(super) fn steer(&mut self) -> Result<Verdict> {
        let (mut occasion, mut last) = (Occasion::BeforeAgent, None::<(Job, Report)>);
        let (mut faults, mut waits) = (0, 0);
        loop {
            if signals::interrupted() {
                return Err(Halt::Cancelled.into());
            }
            let Some(answer) = self.ask(occasion, last.as_ref().map(|(job, _)| job))? else {
                match self.heed_control()? {
                    Some(verdict) => return Ok(verdict),
                    None => continue,
                }
            };
            let (job, report) = last.take().unzip();
            let (report, outcome) = (report.unwrap_or_default(), answer.verdict.outcome);
            let was_review = matches!(job, Some(Job::Review));
            occasion = Occasion::BeforeAgent;

            // Work that is done is done, however the agent ended.
            match report.failure.filter(|_| outcome == Outcome::Continue || was_review) {
                Some(failure) => match self.recover(failure, &mut faults, &mut waits)? {
                    Some(verdict) => return Ok(verdict),
                    None => continue,
                },
                None if job.is_some() => (faults, waits) = (0, 0),
                None => {}
            }
            if !report.denied.is_empty()
                && !answer.progressed
                && matches!(outcome, Outcome::Continue | Outcome::Stalled)
            {
                bail!(
                    "the agent was denied the tool {} and made no progress\nhint: allow it in the agent's settings, or pass the agent's own flag after `--`",
                    one_line(&report.denied[0], 60)
                );
            }

            if was_review
                && outcome == Outcome::Complete
                && let Some(trouble) = unsettled(report.remark, &report.answer)
            {
                return Ok(Verdict::plain(
                    Outcome::Review,
                    format!("{}. But {trouble}", answer.verdict.reason),
                ));
            }

            let has_worked = job.is_some();
            let only_clock = answer.work.only_needs_the_clock();
            let job = match (outcome, self.every()) {
                (Outcome::Complete, _)
                    if self.run.review
                        && !was_review
                        && self.current.memory.reviews < REVIEWS
                        && self.current.number > 0
                        && self.can_review() =>
                {
                    Job::Review
                }
                (Outcome::Continue, _) if self.step && has_worked => return Ok(answer.verdict),
                (Outcome::Continue, _) if self.step && only_clock => return Ok(until_verdict(&answer)),
                (Outcome::Continue, Some(every)) if has_worked && !only_clock => {
                    self.rest("resting until the next beat", Some(every))?;
                    continue;
                }
                (Outcome::Continue, every) if every.is_none() || !only_clock => Job::Work(Box::new(answer)),
                (
                    Outcome::Continue
                    | Outcome::Waiting
                    | Outcome::Complete
                    | Outcome::Review
                    | Outcome::Blocked,
                    Some(every),
                ) => {
                    if self.stay_up(&answer, every, only_clock)? {
                        continue;
                    }
                    return Ok(answer.verdict);
                }
                _ => return Ok(answer.verdict),
            };
            let report = self.iterate(&job)?;
            if matches!(job, Job::Work(_)) && report.failure.is_none() {
                occasion = Occasion::AfterAgent;
            }
            last = Some((job, report));
        }
    }

    fn every(&self) -> Option<Duration> {
        self.run.every.filter(|_| !self.step).map(|every| every.0)
    }

    /// Asks the gate, and checkpoints what `job` and the gate have written.
    fn ask(&mut self, occasion: Occasion, job: Option<&Job>) -> Result<Option<Answer>> {
        self.send(Event::Activity {
            progress: self.progress(),
            action: "checking the work".into(),
            seconds_left: None,
        });
        let Some((answer, current)) = self.drive.ask(occasion)? else { return Ok(None) };
        (self.current, self.counts) = (current, answer.work.counts());
        let Verdict { outcome, reason, .. } = answer.verdict.clone();
        self.send(Event::Verdict { progress: self.progress(), outcome, reason });
        answer.notes.iter().for_each(|note| self.note(note));
        self.checkpoint(&job.map_or("work between iterations".into(), |job| job.subject(&answer)))?;
        if occasion == Occasion::AfterAgent {
            let failed = answer.work.failed().take(3).map(|check| {
                format!(
                    "`{}` {}: {}",
                    one_line(&check.name, 60),
                    check.status,
                    one_line(&check.excerpt.within(120), 120)
                )
            });
            let idle = (!answer.progressed).then(|| "no file and no task changed".to_owned());
            for setback in failed.chain(idle).collect::<Vec<_>>() {
                self.setback(&setback);
            }
        }
        Ok(Some(answer))
    }

    fn can_review(&mut self) -> bool {
        let used = crate::verdict::Used { iterations: 0, ..self.current.used(&clock()) };
        let spent = crate::verdict::spent(&self.current.limits(), &used).is_some();
        if spent {
            self.note("the review is left out, since a limit has run out");
        }
        !spent
    }

    /// Waits out a failure, or ends the run with it.
    fn recover(&mut self, failure: Failure, faults: &mut u32, waits: &mut u32) -> Result<Option<Verdict>> {
        let backoff = |tries: u32| Duration::from_secs(1 << tries.min(8));
        let (why, wait) = match failure {
            Failure::Fatal(cause) => bail!(
                "`{}` cannot work: {cause}\nhint: run it by hand to check its login and arguments",
                one_line(&self.agent.to_string(), 80)
            ),
            Failure::Transient(cause) if *faults >= self.run.retries.unwrap_or(RETRIES) => {
                bail!(
                    "the agent failed {} in a row: {cause}\nhint: the same command carries on later",
                    count(*faults as usize + 1, "time")
                )
            }
            Failure::Transient(cause) => {
                *faults += 1;
                (format!("retry {faults} after: {cause}"), backoff(*faults - 1))
            }
            Failure::UsageLimit { message, .. } if *waits >= MOST_WAITS => {
                bail!("the agent's usage limit does not lift: {message}")
            }
            Failure::UsageLimit { resets, message } => {
                let left = resets.map(|time| time_between(Timestamp::now(), time));
                let wait = left.map_or(BLIND_WAIT, |left| left + backoff(*waits));
                *waits += 1;
                let when = resets
                    .map(|time| format!(" until {}", local_time(time, &clock().zone())))
                    .unwrap_or_default();
                let why = format!("the agent is at its usage limit{when}: {message}");
                if self.step {
                    return Ok(Some(Verdict::plain(Outcome::Waiting, why)));
                }
                if resets.is_some() && self.time_left().is_some_and(|left| left < wait) {
                    return Ok(Some(Verdict::plain(
                        Outcome::Limit,
                        format!("The time limit or the deadline would run out first: {why}"),
                    )));
                }
                self.notify("waiting", &why);
                (why, wait)
            }
        };
        self.rest(&why, Some(wait)).map(|_| None)
    }

    /// The heartbeat with no work for an agent. Says whether to ask the gate again.
    fn stay_up(&mut self, answer: &Answer, every: Duration, only_clock: bool) -> Result<bool> {
        let until = answer.work.only_waits_until().map(|(time, _)| *time);
        let verdict = if until.is_some() { until_verdict(answer) } else { answer.verdict.clone() };
        if until.is_none() && self.is_spent() {
            return Ok(false);
        }
        let why = if until.is_some() {
            verdict.headline()
        } else {
            "nothing is open; watching the plan for new tasks"
        };
        self.current = self.drive.keep_awake()?;
        let before = self.drive.glance()?;
        self.notify(&verdict.outcome.to_string(), &format!("{}: {}", verdict.outcome, verdict.reason));
        self.send(Event::Waiting { reason: why.into(), until });
        loop {
            let left = until.map(|time| time_between(Timestamp::now(), time));
            match self.sleep(why, Some(left.map_or(every, |left| left.min(every))))? {
                Waking::Control => return Ok(true),
                Waking::Limit => return Ok(until.is_some()),
                // An `until` task that is not ticked is work for each beat.
                Waking::Time if until.is_some_and(|time| !only_clock || time <= Timestamp::now()) => {
                    return Ok(true);
                }
                Waking::Time if self.drive.glance().ok() != Some(before) => return Ok(true),
                Waking::Time => {}
            }
        }
    }
}

/// Why a review that added no task is no clean bill.
fn unsettled(remark: Option<String>, said: &str) -> Option<String> {
    let printed = Document::read(said.into(), Format::Markdown, None)
        .map(|printed| printed.plan.tasks)
        .unwrap_or_default();
    let findings: String = printed
        .iter()
        .filter(|task| task.mark == Mark::Open)
        .take(8)
        .map(|task| format!("\n- {}", one_line(&task.text, 200)))
        .collect();
    let unfiled = (!findings.is_empty())
        .then(|| format!("the reviewer found this and did not add it to the plan:{findings}"));
    remark.map(|remark| format!("the review did not finish: {remark}")).or(unfiled)
}

fn until_verdict(answer: &Answer) -> Verdict {
    let time = answer.work.only_waits_until().map_or("", |(_, time)| time);
    Verdict::plain(Outcome::Waiting, format!("only `until` tasks are left; the next ends at {time}"))
}
