//! `start`, `pause`, `resume`, `accept` and `clear`, and who gave them.

use anyhow::{Result, bail};

use super::look::clock;
use super::{Caller, Gate, Snapshot, retrying};
use crate::store::journal::Event;
use crate::store::{Kind, Loop, Phase, Saved, Turn};
use crate::text::count;
use crate::verdict::Doubt;
use crate::verdict::pins::Author;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Pause,
    Resume,
    Accept,
    Clear,
}

impl Control {
    fn name(self) -> &'static str {
        match self {
            Self::Pause => "pause",
            Self::Resume => "resume",
            Self::Accept => "accept",
            Self::Clear => "clear",
        }
    }
}

impl Gate {
    /// Whether `command` comes from inside a turn that the person did not begin with it.
    fn is_agents(&self, current: &Loop, caller: Option<&Caller>, command: &str) -> bool {
        let is_inside = self.root.is_active() || caller.is_some_and(|caller| current.is_owned_by(caller));
        is_inside && current.turn.as_ref().is_some_and(|turn| turn.command.as_deref() != Some(command))
    }

    /// Begins a loop that judges every stop. `caller` is the session that we run inside, if any.
    pub fn start(&self, goal: Option<&str>, caller: Option<&Caller>) -> Result<Snapshot> {
        retrying(|| {
            let (clock, (saved, mut revision)) = (clock(), self.store.load()?);
            if saved.live().is_some_and(|current| current.kind != Kind::Auto) {
                bail!(
                    "a loop has already been started here\nhint: see `ralph-gate status`; `ralph-gate resume` goes on with it, and `ralph-gate clear` ends it"
                );
            }
            let mut current = Loop::from_saved(saved, &clock);
            let by_agent = self.is_agents(&current, caller, "start");
            let author =
                if !by_agent && self.flags.plan.is_some() { Author::Person } else { current.author() };
            if by_agent {
                current.flags = current.flags.over(&self.flags);
                current
                    .memory
                    .notices
                    .push("the agent ran `ralph-gate start`; the pins and counts were kept".into());
            } else {
                current.flags = self.flags.over(&current.flags);
                current.enter(Phase::Active, &clock);
                current.count_afresh(&clock);
                current.owner = None;
            }
            (current.kind, current.goal) = (Kind::Started, goal.map(str::to_owned));
            current.memory.aside.clear();
            let look = self.look(&mut current, author)?;
            if let Some(vacancy) = &look.vacancy {
                bail!("{}", vacancy.reason);
            }
            current.goal = goal.map(str::to_owned);
            if let Some(caller) = caller.filter(|_| !by_agent) {
                current.hand_to(caller);
                current.owner.iter_mut().for_each(|owner| owner.bound = Some(clock.now));
                current.begin_turn(Turn { prompted: true, ..Turn::default() }, &clock);
            }
            current.turn.iter_mut().for_each(|turn| turn.unrelated = None);
            self.commit(
                &mut current,
                &mut revision,
                Some(Event::Control { command: "start".into(), by_agent }),
            )?;
            Ok(self.snapshot(current, look, super::Existence::Live))
        })
    }

    /// Applies `control` and says what came of it.
    pub fn control(&self, control: Control, caller: Option<&Caller>) -> Result<String> {
        retrying(|| {
            let (clock, (saved, mut revision)) = (clock(), self.store.load()?);
            let exists = saved.live().is_some() || matches!(saved, Saved::Lost);
            match control {
                _ if exists => {}
                Control::Pause if !self.is_bare() => {}
                Control::Clear => return Ok("There is no loop to clear.".into()),
                Control::Accept if !self.is_bare() => {}
                Control::Resume if !self.is_bare() => return Ok("No loop is paused.".into()),
                _ => bail!(
                    "there is no loop in {}\nhint: `ralph-gate start` begins one",
                    self.root.path.display()
                ),
            }
            let mut current = Loop::from_saved(saved, &clock);
            let by_agent = self.is_agents(&current, caller, control.name())
                || (!current.is_pinned() && self.root.is_active());
            let said = if by_agent {
                agents_control(&mut current, control)
            } else {
                self.persons_control(&mut current, control)?
            };
            self.commit(
                &mut current,
                &mut revision,
                Some(Event::Control { command: control.name().into(), by_agent }),
            )?;
            Ok(said)
        })
    }

    fn persons_control(&self, current: &mut Loop, control: Control) -> Result<String> {
        let clock = clock();
        Ok(match control {
            Control::Pause => {
                current.enter(Phase::Paused, &clock);
                "Paused: the agent is not sent back to work until `ralph-gate resume`.".into()
            }
            Control::Resume => {
                current.enter(Phase::Active, &clock);
                current.renew(&clock);
                "Resumed: the loop goes on, and any limit that had run out begins again.".into()
            }
            Control::Clear => {
                current.enter(Phase::Cleared, &clock);
                "Cleared: the loop's pins, doubts and counts are gone. No file of yours was changed.".into()
            }
            Control::Accept => {
                let before = self.look(&mut current.clone(), current.author());
                let doubts = before.as_ref().map(|look| look.doubts.clone()).unwrap_or_default();
                let (commit, known) = (
                    current.pins.commit.take(),
                    current.commands().into_iter().map(str::to_owned).collect::<Vec<_>>(),
                );
                current.pins = std::mem::take(&mut current.pins).released();
                current.pins.commit = commit;
                current.pins.plan.tolerated = before
                    .iter()
                    .flat_map(|look| &look.file.plan.swallowed)
                    .map(|(_, text)| text.clone())
                    .collect();
                current.memory.doubts_put.clear();
                self.look(current, Author::Person)?;
                let mut lines = vec![format!(
                    "Accepted {}: the plan, the checks and the tests are pinned as they are now.",
                    count(doubts.len(), "doubt")
                )];
                lines.extend(doubts.iter().map(|doubt| format!("  {doubt}")));
                let added =
                    current.commands().into_iter().filter(|command| !known.iter().any(|old| old == command));
                lines.extend(added.map(|command| format!("From now on this runs: {command}")));
                lines.join("\n")
            }
        })
    }
}

/// The agent may let itself stop, but it keeps its pins and counts, and the person hears of it.
fn agents_control(current: &mut Loop, control: Control) -> String {
    let (phase, doubt) = match control {
        Control::Pause => (Phase::Paused, None),
        Control::Resume if current.phase == Phase::Resting => (Phase::Resting, None),
        Control::Resume => (Phase::Active, None),
        Control::Accept => (current.phase, Some("the agent tried to approve its own changes to the loop")),
        Control::Clear if current.phase == Phase::Active => {
            (Phase::Dismissed, Some("the agent tried to discard the loop"))
        }
        Control::Clear => (current.phase, Some("the agent tried to discard the loop")),
    };
    current.enter(phase, &clock());
    let doubt = doubt.map(Doubt::new).filter(|doubt| !current.pins.incidents.contains(doubt));
    current.pins.incidents.extend(doubt);
    let then =
        if control == Control::Pause { "; `ralph-gate resume` goes on" } else { "; see `ralph-gate status`" };
    let notice =
        format!("the agent ran `ralph-gate {}` itself; the pins and counts were kept{then}", control.name());
    if !current.memory.notices.contains(&notice) {
        current.memory.notices.push(notice);
    }
    "This command is the person's to give. It came from inside the agent's turn, so the loop keeps its pins and counts, and the person will be told.".into()
}
