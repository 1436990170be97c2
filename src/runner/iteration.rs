//! One run of the agent, and the checkpoint after it.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::rest::POLL;
use super::{Event, Progress, Runner, prompt, worker};
use crate::agent::{Report, Session};
use crate::gate::Answer;
use crate::store::{Phase, journal};
use crate::sys::process::Ending;
use crate::text::one_line;
use crate::verdict::TaskState;

const ITERATION_TIMEOUT: Duration = Duration::from_secs(60 * 60);
const MOST_SETBACKS: usize = 6;

pub(super) enum Job {
    /// With the verdict that asked for it.
    Work(Box<Answer>),
    Review,
}

impl Job {
    /// What a checkpoint's subject says of this job, given the verdict `after` it.
    pub(super) fn subject(&self, after: &Answer) -> String {
        let Self::Work(before) = self else { return "review".into() };
        let still_open: std::collections::HashSet<_> =
            after.work.in_state(TaskState::Open).map(|task| &task.text).collect();
        let open = || before.work.in_state(TaskState::Open);
        match (open().find(|task| !still_open.contains(&task.text)), open().next()) {
            (Some(done), _) => one_line(&done.text, 55),
            (None, Some(next)) => format!("work on {}", one_line(&next.text, 47)),
            (None, None) => "work on the checks".into(),
        }
    }
}

impl Runner<'_> {
    pub(super) fn iterate(&mut self, job: &Job) -> Result<Report> {
        self.agent.ensure_installed()?;
        self.enter_branch()?;
        let file = self.gate.prompt_text(&self.current)?;
        let text = match job {
            Job::Work(answer) => {
                let recent = self.repository.as_ref().map_or("", |repository| &repository.recent);
                prompt::work(file, &answer.work.plan, &answer.verdict.reason, recent, &self.setbacks)
            }
            Job::Review => {
                let base = self.current.branch.as_ref().and_then(|branch| branch.base.as_deref());
                prompt::review(
                    file,
                    self.current.pins.plan.file.as_deref().unwrap_or("PROMPT.md"),
                    &self.drive.diff(base),
                )
            }
        };
        let counts = matches!(job, Job::Work(_));
        self.current = self.drive.begin_turn(counts)?;
        let log = self.gate.store.log_path(&format!("iteration-{}", self.current.number));
        let start = self.progress();
        (self.emit)(Event::Iteration {
            progress: start,
            review: !counts,
            log: log.as_ref().map(|path| path.display().to_string()),
        });

        let timeout = self.run.iteration_timeout.map_or(ITERATION_TIMEOUT, |timeout| timeout.0);
        let limit = self.time_left().map_or(timeout, |left| left.min(timeout));
        let session =
            Session { agent: &self.agent, role: worker(&self.current), root: &self.gate.root, limit, log };
        let (began, mut polled, most_tokens) = (Instant::now(), Instant::now(), self.current.limits().tokens);
        let (ending, report) = session.run(&text, |report| {
            if polled.elapsed() < POLL {
                return ControlFlow::Continue(());
            }
            polled = Instant::now();
            let (seconds, tokens) =
                (start.seconds + began.elapsed().as_secs(), start.tokens.saturating_add(report.tokens));
            let progress = Progress { seconds, tokens, cost: start.cost + report.cost, ..start };
            (self.emit)(Event::Activity { progress, action: report.action.clone(), seconds_left: None });
            let is_cleared = self.drive.current().is_ok_and(|current| current.phase == Phase::Cleared);
            if is_cleared || most_tokens.is_some_and(|most| tokens >= most) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });

        self.drive.restore(&self.current)?;
        self.current = self.drive.update(None, |current| {
            let tally = &mut current.tally;
            (tally.tokens, tally.cost) =
                (tally.tokens.saturating_add(report.tokens), tally.cost + report.cost);
            current.memory.reviews += u32::from(
                !counts && ending != Ending::Cancelled && report.failure.is_none() && report.remark.is_none(),
            );
            // An agent that could not work has used no iteration, and if it did nothing, no number.
            if report.failure.is_some() {
                tally.iterations = tally.iterations.saturating_sub(counts.into());
                current.number -= u32::from(report.tokens == 0);
            }
        })?;
        if let Some(remark) = &report.remark {
            self.note(format!("iteration {}: {remark}", self.current.number));
            self.setback(remark);
        }
        Ok(report)
    }

    pub(super) fn setback(&mut self, what: &str) {
        self.setbacks.push(format!("iteration {}: {}", self.current.number, one_line(what, 240)));
        self.setbacks.drain(..self.setbacks.len().saturating_sub(MOST_SETBACKS));
    }

    /// Makes the branch when the first agent is about to start, so that a run with nothing to do leaves none.
    fn enter_branch(&mut self) -> Result<()> {
        let Some(repository) = self.repository.as_mut().filter(|repository| repository.branch.is_none())
        else {
            return Ok(());
        };
        // A heartbeat may have been up for hours before its first task.
        if self.run.every.is_some() && !self.run.allow_dirty {
            repository.ensure_clean(&self.current, &self.gate.root)?;
        }
        let title = self.current.goal.as_deref().or(self
            .current
            .pins
            .plan
            .tasks
            .first()
            .map(|task| task.text.as_str()));
        let branch =
            repository.enter(self.run.branch.0, title.unwrap_or_default(), self.current.branch.as_ref())?;
        self.current = self.drive.update(None, |current| current.branch = Some(branch.clone()))?;
        self.note(format!("checkpoints go to {}", branch.name));
        self.checkpoint("the plan and the tree before the first iteration")
    }

    /// Commits the tree. A commit that fails is said and tried again next time; the work is still there.
    pub(super) fn checkpoint(&mut self, subject: &str) -> Result<()> {
        let Some(repository) = self.repository.as_mut().filter(|repository| repository.branch.is_some())
        else {
            return Ok(());
        };
        repository.ensure_on_branch()?;
        let iteration = self.current.number;
        let subject = if iteration == 0 {
            format!("ralph-start: {subject}")
        } else {
            format!("ralph-iter-{iteration}: {subject}")
        };
        match repository.commit(&subject) {
            Ok((Some(commit), is_new)) => {
                let subject = if is_new { subject } else { String::new() };
                if is_new {
                    (self.emit)(Event::Checkpoint { iteration, commit: commit.clone() });
                }
                self.drive.record(&self.current, journal::Event::Checkpoint { commit, subject });
            }
            Ok((None, _)) => {}
            Err(error) => self.note(format!("no checkpoint, so the work is not committed: {error:#}")),
        }
        Ok(())
    }
}
