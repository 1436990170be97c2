//! Reading the project as it stands, against a loop's pins.

use std::time::Duration;

use anyhow::Result;
use jiff::{Timestamp, tz::TimeZone};

use super::{Gate, NOTES};
use crate::evidence::tree::{File, Tree};
use crate::evidence::{protect, scripts, tests};
use crate::plan::{Format, Mark};
use crate::project::{PlanFile, Wanted, task_files_near};
use crate::store::Loop;
use crate::sys::git::Git;
use crate::text::Digest;
use crate::verdict::pins::{Author, Clock, Sight, StatedLimit};
use crate::verdict::{Doubt, Outcome, Verdict, Work};

const LONGEST_SCAN: Duration = Duration::from_secs(20);

pub fn clock() -> Clock {
    Clock { now: Timestamp::now(), find_zone: TimeZone::system }
}

pub struct Look {
    pub file: PlanFile,
    pub tree: Tree,
    /// Of the files that count as work: all but the plan and the notes.
    pub digest: Digest,
    pub doubts: Vec<Doubt>,
    pub clock: Clock,
    /// The answer, if there is nothing here to judge. The tree is then not scanned.
    pub vacancy: Option<Verdict>,
}

impl Look {
    pub fn is_work(&self, file: &File) -> bool {
        file.path != NOTES
            && file.path != self.file.name
            && self.file.pointer.as_ref().is_none_or(|(name, _)| *name != file.path)
    }

    /// As `digest`, less the files that are still as checks wrote them.
    pub fn quiet_digest(&self, current: &Loop) -> Digest {
        let noise = &current.memory.noise;
        if noise.is_empty() {
            self.digest
        } else {
            self.tree.digest(|file| self.is_work(file) && !Tree::is_noise(file, noise))
        }
    }

    pub fn plan_digest(&self) -> Digest {
        Digest::of_all(self.file.documents().map(|(_, document)| document.raw()))
    }

    /// Of the tasks as they are written. Prose around them is no part of it.
    pub fn tasks_digest(&self) -> Digest {
        Digest::of_all(self.file.plan.tasks.iter().flat_map(|task| [&task.lead, &task.text]))
    }

    pub fn has_open_box(&self) -> bool {
        self.file.plan.tasks.iter().any(|task| task.mark == Mark::Open)
    }

    /// How the work stands before any check has run.
    pub fn work(&self, current: &Loop) -> Work {
        let tasks = current.pins.plan.tasks.iter().zip(&self.file.plan.tasks);
        Work {
            plan: self.file.name.clone(),
            format: Format::of(&self.file.name),
            goal: current.goal.clone(),
            tasks: tasks.map(|(pin, task)| pin.view(task, &self.clock)).collect(),
            doubts: self.doubts.clone(),
            ..Work::default()
        }
    }
}

impl Gate {
    pub(super) fn observe_config(&self, current: &mut Loop, author: Author) -> Result<()> {
        let file = match self.root.read_config() {
            Err(error) if author == Author::Agent => Some(format!("\0{error}").into_bytes()),
            file => file?,
        };
        current.pins.config.observe(file.as_deref(), author)
    }

    /// Reads everything. The person's changes are pinned anew; the agent's may be doubts.
    pub(super) fn look(&self, current: &mut Loop, author: Author) -> Result<Look> {
        self.look_with(current, author, None)
    }

    /// With `tree` if it is known to be unchanged.
    pub(super) fn look_with(&self, current: &mut Loop, author: Author, tree: Option<Tree>) -> Result<Look> {
        let author = if current.is_pinned() { author } else { Author::Person };
        self.observe_config(current, author)?;
        let limit = current.limits().stop_time.0.min(LONGEST_SCAN);
        let scan = || Tree::scan(&self.root, limit);
        let (mut look, replaced) = std::thread::scope(|scope| {
            // A loop that is under way will need the tree, so git works while the plan is read.
            let early = (tree.is_none() && current.is_pinned()).then(|| scope.spawn(scan));
            let (mut look, replaced) = self.read_plan(current, author)?;
            if look.vacancy.is_none() {
                look.tree = tree.or_else(|| early?.join().ok()).unwrap_or_else(scan);
            }
            anyhow::Ok((look, replaced))
        })?;
        if look.vacancy.is_some() {
            return Ok(look);
        }
        if replaced && current.is_pinned() {
            begin_anew(current, &look.clock);
            return self.look_with(current, author, Some(look.tree));
        }
        look.digest = look.tree.digest(|file| look.is_work(file));
        self.compare_tree(current, &mut look, author);
        Ok(look)
    }

    fn read_plan(&self, current: &mut Loop, author: Author) -> Result<(Look, bool)> {
        let (config, pins) = (&current.pins.config.pinned, &current.pins.plan);
        let named = current.flags.plan.clone().or_else(|| config.plan.clone());
        // A pointer to a task file is followed anew only once the person could have changed it.
        let is_owed = pins.tasks.iter().any(|pin| !pin.is_present());
        let pinned = pins
            .file
            .as_deref()
            .filter(|file| author == Author::Agent || (is_owed && !self.root.path.join(file).exists()));
        let mut file = PlanFile::load(
            &self.root,
            Wanted { named: named.as_deref(), pinned, section: config.section.as_deref() },
        )?;

        if author == Author::Agent {
            file.follow(pins.tasks.iter().map(|pin| pin.text.as_str()));
        }

        let stated = |(name, document): (&str, &crate::plan::Document)| {
            document
                .plan
                .iterations
                .map(|limit| StatedLimit { value: limit.value, place: format!("{name}:{}", limit.line) })
        };
        let trusted: Vec<_> = current.trusted_commands().map(str::to_owned).collect();
        let iterations = file.documents().find_map(stated);
        let sight = Sight { name: &file.name, plan: &file.plan, present: file.exists(), iterations, trusted };
        let clock = clock();
        let found = current.pins.plan.observe(&sight, author, &clock);
        let pins = &current.pins;
        let doubts = found
            .doubts
            .into_iter()
            .chain(pins.config.doubt())
            .chain(pins.incidents.iter().cloned())
            .collect();
        let mut look =
            Look { file, tree: Tree::default(), digest: Digest::default(), doubts, clock, vacancy: None };
        look.vacancy = self.vacancy(current, &look, author, named.is_some());
        Ok((look, found.replaced))
    }

    fn compare_tree(&self, current: &mut Loop, look: &mut Look, author: Author) {
        let commands: Vec<_> = current.commands().into_iter().map(str::to_owned).collect();
        let pins = &mut current.pins;
        scripts::observe(&mut pins.scripts, &self.root, commands.iter().map(String::as_str), author);
        protect::observe(pins, &self.root, &look.tree, &look.file.name, author);
        tests::observe(&mut pins.baseline, &self.root, &self.store, &look.tree, look.digest, author);
        for doubt in scripts::doubts(&pins.scripts).chain(pins.baseline.doubts.iter().cloned()) {
            if !look.doubts.contains(&doubt) {
                look.doubts.push(doubt);
            }
        }
        if author == Author::Person
            && pins.config.pinned.judge.is_some()
            && pins.commit.is_none()
            && self.root.worktree.is_some()
        {
            pins.commit = Git::new(&self.root.path, LONGEST_SCAN).commit_of("HEAD");
        }
    }

    fn vacancy(&self, current: &Loop, look: &Look, author: Author, is_named: bool) -> Option<Verdict> {
        let (name, plan, pins) = (&look.file.name, &look.file.plan, &current.pins);
        if is_named && !pins.plan.is_expected() {
            let reason = format!(
                "the plan {name} does not exist in {}\nhint: create it, or correct its name{}",
                self.root.path.display(),
                self.nearby()
            );
            return Some(Verdict::plain(Outcome::Error, reason));
        }
        let has_goal = current.goal.is_some();
        if author == Author::Person
            && plan.is_unfilled()
            && pins.plan.tasks.is_empty()
            && !has_goal
            && current.flags.checks.is_empty()
        {
            return Some(Verdict::plain(
                Outcome::Inactive,
                format!("{name} is still the starter plan; write a goal and tasks in it"),
            ));
        }
        let has_words = has_goal || !pins.plan.goal.trim().is_empty();
        let has_task = plan.tasks.iter().any(|task| task.mark != Mark::Optional);
        if has_task || !current.checks().is_empty() || (pins.config.pinned.judge.is_some() && has_words) {
            return None;
        }
        if !pins.plan.is_expected() && !has_goal {
            return Some(self.no_plan());
        }
        let subject = if look.file.exists() {
            format!("{name} has no tasks{}", if plan.tasks.is_empty() { "" } else { " but optional ones" })
        } else {
            "the goal has no plan".to_owned()
        };
        let warnings: String =
            look.file.warnings().iter().take(3).map(|warning| format!("\n{warning}")).collect();
        let reason = format!(
            "nothing to judge by: {subject}, and there is no check and no judge{warnings}\n\
             hint: add tasks (`- [ ] …`) to {name}, pass `--check CMD`, set a [judge] in the config, or paste a line like this into {name}:\n\
             verify: `{}`{}",
            crate::project::usual_check(&self.root).unwrap_or("make test".into()),
            self.nearby()
        );
        look.doubts.is_empty().then(|| Verdict::plain(Outcome::Error, reason))
    }

    pub(super) fn no_plan(&self) -> Verdict {
        let nearby = self.nearby();
        let advice = if nearby.is_empty() { "; `ralph-gate init` writes one" } else { &nearby };
        Verdict::plain(
            Outcome::Inactive,
            format!("no plan: there is no PROMPT.md in {}{advice}", self.root.path.display()),
        )
    }

    fn nearby(&self) -> String {
        let files = task_files_near(&self.root);
        let flag = |file: &String| {
            format!(
                "\n{file} has tasks; to use it, pass `--plan {}`",
                shlex::try_quote(file).unwrap_or(file.into())
            )
        };
        files.iter().take(5).map(flag).collect()
    }
}

/// Another plan is another loop, driven and owned as this one was.
fn begin_anew(current: &mut Loop, clock: &Clock) {
    let old = std::mem::take(current);
    let (kind, flags, owner, turn, paused) =
        (old.kind, old.flags.clone(), old.owner.clone(), old.turn.clone(), old.phase);
    *current = Loop { kind, flags, owner, turn, ..old.successor(clock) };
    if paused == crate::store::Phase::Paused {
        current.enter(paused, clock);
    }
}
