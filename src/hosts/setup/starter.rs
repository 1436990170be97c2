//! The plan and the config that `init` writes where there are none.

use anyhow::Result;

use crate::plan::{PlanFile, STARTER, WantedPlan, task_files_near};
use crate::project::{self, PROMPT, Root, config};
use crate::sys::files;

/// Writes what is missing and says what it did.
pub fn write(root: &Root) -> Result<Vec<String>> {
    let had_config = root.path.join(config::FILE_NAME).symlink_metadata().is_ok();
    let config_names_plan = root.config()?.plan.is_some();
    let has_plan = config_names_plan || root.prompt_name().is_some();
    let candidates = if config_names_plan { Vec::new() } else { plan_candidates(root) };

    let mut done = Vec::new();
    if !had_config {
        let check = project::usual_check(root);
        done.push(write_config(root, &candidates, check.as_deref())?);
        if let Some(missing) = check.and_then(|check| project::missing_program(root, &check)) {
            done.push(format!(
                "Warning: the check cannot start: {}; {}",
                missing.problem(),
                missing.fix(root)
            ));
        }
    }
    let new_config_names_plan = !had_config && candidates.len() == 1;
    if has_plan || new_config_names_plan {
        return Ok(done);
    }

    if let Some(first) = candidates.first() {
        done.push(format!(
            "Found tasks in {}: choose the plan with `plan = \"{first}\"` in {}",
            candidates.join(", "),
            config::FILE_NAME
        ));
    } else {
        files::replace(&root.path.join(PROMPT), STARTER.as_bytes())?;
        done.push(format!("Wrote a starter {PROMPT}; the hook is inactive until it is filled in"));
    }
    Ok(done)
}

/// The files other than PROMPT.md that could be the plan.
fn plan_candidates(root: &Root) -> Vec<String> {
    // PROMPT.md may point to the file that has the tasks.
    if let Ok(file) = PlanFile::load(root, WantedPlan::default())
        && file.pointer.is_some()
    {
        return vec![file.name];
    }
    if root.prompt_name().is_some() {
        return Vec::new();
    }
    task_files_near(root)
}

/// Writes the config and says what is in it.
fn write_config(root: &Root, plans: &[String], check: Option<&str>) -> Result<String> {
    let text = config_text(plans, check);
    files::replace(&root.path.join(config::FILE_NAME), text.as_bytes())?;

    let mut summary = format!("Wrote {} with ", config::FILE_NAME);
    if let [plan] = plans {
        summary += &format!("the plan {plan} and ");
    }
    match check {
        Some(check) => summary += &format!("the check `{check}`"),
        None => summary += "no check yet: add the command that tests your project",
    }
    Ok(summary)
}

/// Whatever is not certain is written as a comment, for the user to choose or fill in.
fn config_text(plans: &[String], check: Option<&str>) -> String {
    let plan_lines = match plans {
        [] => format!("# plan = \"{PROMPT}\"\n"),
        [plan] => format!("plan = {plan:?}\n"),
        plans => plans.iter().map(|plan| format!("# plan = {plan:?}\n")).collect(),
    };
    let check_lines = match check {
        Some(check) => format!("[[check]]\nname = \"tests\"\nrun = {check:?}\n"),
        None => "# [[check]]\n# name = \"tests\"\n# run = \"make test\"\n".to_owned(),
    };
    format!(
        "# Settings of ralph-gate. Every key is optional.\n\n\
         {plan_lines}\
         # protect = [\"tests/acceptance/**\"]   # files that the agent must leave as they are\n\n\
         # The agent is sent back until every check exits 0.\n\
         {check_lines}\
         # timeout = \"5m\"\n\
         # when = \"done\"   # run it only once no task is open\n\n\
         # [limits]\n# iterations = 50\n# time = \"8h\"\n"
    )
}
