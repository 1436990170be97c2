//! The words for a project that gives the gate nothing to judge by.

use crate::gate::verdict::unchecked::{EmptyPlan, NothingToJudge};

const SHAPES: &str = r#"write the tasks in one of these shapes:
  .json   {"tasks": [{"title": "Add login", "passes": false}]}
  .jsonl  {"title": "Add login", "status": "open"}
  .yaml   tasks: [{title: Add login, completed: false}]
  .md     - [ ] Add login
Each of `passes`, `status` and `completed` works in JSON, JSON Lines and YAML."#;

impl NothingToJudge {
    /// What is missing.
    pub fn problem(&self) -> String {
        match self {
            Self::NoPlan { root, .. } => format!("no plan: there is no PROMPT.md in {}", root.display()),
            Self::StarterPlan { plan } => format!("{plan} is still the starter plan"),
            Self::NamedPlanMissing { plan, root, .. } => {
                format!("the plan {plan} does not exist in {}", root.display())
            }
            Self::UnreadList { plan, .. } => format!("no tasks could be read from {plan}"),
            Self::NoMeasure { plan, why, .. } => {
                let subject = match why {
                    EmptyPlan::NoFile => "the goal has no plan".to_owned(),
                    EmptyPlan::NoTasks => format!("{plan} has no tasks"),
                    EmptyPlan::OnlyOptionalTasks => format!("{plan} has no tasks but optional ones"),
                };
                format!("nothing to judge by: {subject}, and there is no check and no judge")
            }
        }
    }

    /// What to do about it.
    pub fn advice(&self) -> String {
        match self {
            Self::NoPlan { nearby, .. } if nearby.is_empty() => "`ralph-gate init` writes one".into(),
            Self::NoPlan { nearby, .. } => choices(nearby).trim_start().into(),
            Self::StarterPlan { .. } => "write a goal and tasks in it".into(),
            Self::NamedPlanMissing { nearby, .. } => {
                format!("create it, or correct its name{}", choices(nearby))
            }
            Self::UnreadList { pointer: None, .. } => SHAPES.into(),
            Self::UnreadList { pointer: Some(prompt), .. } => {
                format!("{SHAPES}\nIf it is not the plan, put `plan = {prompt:?}` in the config.")
            }
            Self::NoMeasure { plan, usual_check, nearby, .. } => format!(
                "add tasks (`- [ ] …`) to {plan}, pass `--check CMD`, set a [judge] in the config, \
                 or paste a line like this into {plan}:\nverify: `{}`{}",
                usual_check.as_deref().unwrap_or("make test"),
                choices(nearby)
            ),
        }
    }

    /// The problem and the advice.
    pub fn text(&self) -> String {
        let between = match self {
            Self::NoPlan { nearby, .. } if !nearby.is_empty() => "\n".to_owned(),
            Self::NoPlan { .. } | Self::StarterPlan { .. } => "; ".to_owned(),
            Self::NamedPlanMissing { .. } => "\nhint: ".to_owned(),
            Self::UnreadList { warnings, .. } | Self::NoMeasure { warnings, .. } => {
                let warnings: String =
                    warnings.iter().take(3).map(|warning| format!("\n{warning}")).collect();
                warnings + "\nhint: "
            }
        };
        self.problem() + &between + &self.advice()
    }
}

/// A line for each task file.
fn choices(files: &[String]) -> String {
    let mut lines = String::new();
    for file in files.iter().take(5) {
        let quoted = crate::text::quoted(file);
        lines += &format!("\n{file} has tasks; to use it, pass `--plan {quoted}`");
    }
    lines
}
