//! Reading the plan against its pins, and telling when there is nothing to judge by.

use anyhow::Result;

use super::Observer;
use super::files::Files;
use crate::doubts::{self, PlanInput};
use crate::finding::Finding;
use crate::gate::verdict::{EmptyPlan, NothingToJudge};
use crate::pins::{Author, Authors, FileChange, Pins, PlanNow, StatedLimit, Succession, TaskPin};
use crate::plan::{Mark, Plan, PlanFile, WantedPlan, task_files_near};
use crate::project::config::JudgeSetting;
use crate::project::{PROMPT, Root, usual_check};
use crate::state::BegunBy;
use crate::text::Digest;

pub fn no_plan(root: &Root) -> NothingToJudge {
    NothingToJudge::NoPlan { root: root.path.clone(), nearby: task_files_near(root) }
}

impl Observer<'_> {
    /// Reads all but the tree.
    pub(super) fn read_plan(&self, pins: &mut Pins, authors: Authors) -> Result<Files> {
        let task_file = pins.plan.file.as_deref().or(self.named_plan(pins)).map(str::to_owned);
        let task_file = task_file.or_else(|| self.root.prompt_name()).unwrap_or_else(|| PROMPT.into());
        let author = match authors.change_of(&task_file) {
            _ if pins.plan.is_broken => Author::Agent,
            FileChange::By(author) => author,
            FileChange::ByBoth(as_agent_left_it) => self.catch_up(pins, as_agent_left_it),
        };
        let file = match self.load_plan(pins, author) {
            Ok(file) => file,
            Err(error) if author == Author::Agent && pins.plan.is_expected() => {
                pins.plan.is_broken = true;
                return Ok(self.broken_plan(task_file, &error));
            }
            Err(error) => return Err(error),
        };
        let mut succession = self.show_to_pins(pins, &file, author);
        let doubts = doubts::about_plan(&PlanInput { name: &file.name, plan: &file.plan, pins });
        let nothing_to_judge = self.nothing_to_judge(pins, &file, &doubts, author);
        if !pins.are_taken || nothing_to_judge.is_some() {
            succession = Succession::SamePlan;
        }
        let broken_config = if pins.config.is_broken { self.root.config().err() } else { None };
        let broken_config = broken_config.map(|error| format!("{error:#}"));
        Ok(Files { succession, nothing_to_judge, doubts, broken_config, ..Files::of_plan(file) })
    }

    /// The pins keep the plan as it was last read.
    fn broken_plan(&self, name: String, error: &anyhow::Error) -> Files {
        let bytes = self.root.read_plan(&name).ok().flatten().unwrap_or_default();
        Files {
            plan_digest: Digest::of(bytes),
            broken_plan: Some(format!("{error:#}")),
            ..Files::of_plan(PlanFile::unreadable(self.root, name))
        }
    }

    /// Shows the pins the plan as the agent left it, and returns whose the later changes are.
    fn catch_up(&self, pins: &mut Pins, content: &str) -> Author {
        let section = pins.config.pinned.section.as_deref();
        let earlier = self
            .load_plan(pins, Author::Agent)
            .and_then(|file| file.with_content(self.root, content, section));
        let Ok(mut earlier) = earlier else { return Author::Agent };
        earlier.follow(pins.plan.tasks.iter().map(TaskPin::as_followed));
        self.show_to_pins(pins, &earlier, Author::Agent);
        Author::Person
    }

    fn show_to_pins(&self, pins: &mut Pins, file: &PlanFile, author: Author) -> Succession {
        let now = PlanNow {
            name: &file.name,
            plan: &file.plan,
            exists: file.exists(),
            iterations: stated_limit(file),
            trusted: &pins.trusted_commands(&self.state.flags),
        };
        pins.plan.moved_from.clone_from(&file.moved_from);
        pins.plan.seen_pointer = file.pointer.as_ref().map(|(_, prompt)| Digest::of(prompt.raw()));
        pins.plan.observe(&now, author, self.clock)
    }

    fn named_plan<'p>(&'p self, pins: &'p Pins) -> Option<&'p str> {
        self.state.flags.plan.as_deref().or(pins.config.pinned.plan.as_deref())
    }

    fn load_plan(&self, pins: &Pins, author: Author) -> Result<PlanFile> {
        // A pointer to a task file is followed anew only once the person could have changed it.
        let has_lost_tasks = pins.plan.tasks.iter().any(|pin| !pin.is_present());
        let was_deleted = |file: &str| has_lost_tasks && !self.root.file(file).exists();
        let pinned = pins.plan.file.as_deref().filter(|file| {
            author == Author::Agent || was_deleted(file) || self.is_pointer_as_seen_by_run(pins)
        });
        let wanted = WantedPlan {
            named: self.named_plan(pins),
            pinned,
            section: pins.config.pinned.section.as_deref(),
        };
        let mut file = self.load_wherever_moved(pins, wanted)?;
        // What has left the section is history once the person has seen it, unless it is still owed.
        let followed = pins.plan.tasks.iter().map(TaskPin::as_followed);
        file.follow(followed.filter(|task| author == Author::Agent || task.was_sent_back));
        Ok(file)
    }

    /// `run` passes the files to the person and back all night, and that is no word of theirs on the pointer.
    fn is_pointer_as_seen_by_run(&self, pins: &Pins) -> bool {
        if self.state.begun_by != BegunBy::Run || pins.plan.seen_pointer.is_none() {
            return false;
        }
        let prompt = self.root.prompt_name().and_then(|name| self.root.read_plan(&name).ok()?);
        prompt.map(Digest::of) == pins.plan.seen_pointer
    }

    fn has_case_for_judge(&self, pins: &Pins, plan: &Plan) -> bool {
        let has_goal = self.state.goal.is_some();
        match pins.judge_setting(&self.state.flags) {
            JudgeSetting::Off => false,
            JudgeSetting::Table(_) => has_goal || !pins.plan.goal.trim().is_empty(),
            JudgeSetting::Default => {
                (has_goal || pins.plan.is_only_a_goal(plan))
                    && (self.state.memory.ticks.default_judge.is_some()
                        || self.default_judge.agent().is_some())
            }
        }
    }

    fn nothing_to_judge(
        &self,
        pins: &Pins,
        file: &PlanFile,
        doubts: &[Finding],
        author: Author,
    ) -> Option<NothingToJudge> {
        let flags = &self.state.flags;
        let plan = file.name.clone();
        if self.named_plan(pins).is_some() && !pins.plan.is_expected() {
            let nearby = task_files_near(self.root);
            return Some(NothingToJudge::NamedPlanMissing { plan, root: self.root.path.clone(), nearby });
        }
        // An agent that empties a list which was read has to come to a verdict.
        let was_read = pins.plan.file.is_some() && (author == Author::Agent || !pins.plan.tasks.is_empty());
        if file.plan.format.is_data() && file.plan.tasks.is_empty() && !was_read {
            let pointer = file.pointer.as_ref().map(|(name, _)| name.clone());
            return Some(NothingToJudge::UnreadList { plan, warnings: file.warnings(), pointer });
        }
        let has_goal = self.state.goal.is_some();
        let is_starter = author == Author::Person && file.plan.is_unfilled() && pins.plan.tasks.is_empty();
        if is_starter && !has_goal && flags.checks.is_empty() {
            return Some(NothingToJudge::StarterPlan { plan });
        }
        let has_task = file.plan.tasks.iter().any(|task| task.mark != Mark::Optional);
        if has_task || !pins.checks(flags).is_empty() || self.has_case_for_judge(pins, &file.plan) {
            return None;
        }
        let is_over = pins.plan.is_finished_and_deleted() && doubts.is_empty();
        if (!pins.plan.is_expected() || is_over) && !has_goal {
            return Some(no_plan(self.root));
        }
        // The agent may have emptied the plan, and that has to come to a verdict.
        if !doubts.is_empty() {
            return None;
        }
        Some(NothingToJudge::NoMeasure {
            plan,
            why: why_empty(file),
            warnings: file.warnings(),
            usual_check: usual_check(self.root),
            nearby: task_files_near(self.root),
        })
    }
}

fn stated_limit(file: &PlanFile) -> Option<StatedLimit> {
    for (name, document) in file.documents() {
        if let Some(limit) = document.plan.iterations {
            return Some(StatedLimit { value: limit.value, place: format!("{name}:{}", limit.line) });
        }
    }
    None
}

fn why_empty(file: &PlanFile) -> EmptyPlan {
    if !file.exists() {
        EmptyPlan::NoFile
    } else if file.plan.tasks.is_empty() {
        EmptyPlan::NoTasks
    } else {
        EmptyPlan::OnlyOptionalTasks
    }
}
