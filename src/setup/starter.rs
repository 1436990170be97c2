//! The plan and the config that `init` writes where there are none.

use anyhow::Result;

use crate::config;
use crate::plan::STARTER;
use crate::project::{self, PROMPT, PlanFile, Root, Wanted};
use crate::sys::files;

/// Writes what is missing and says what it did.
pub fn write(root: &Root) -> Result<Vec<String>> {
    let mut done = Vec::new();
    let config_path = root.path.join(config::FILE_NAME);
    let has_config = config_path.symlink_metadata().is_ok();
    let configured = root.config()?.plan;
    let has_prompt = root.prompt_name().is_some();
    let found = match PlanFile::load(root, Wanted::default()) {
        _ if configured.is_some() => Vec::new(),
        Ok(file) if file.pointer.is_some() => vec![file.name],
        _ if has_prompt => Vec::new(),
        _ => project::task_files_near(root),
    };

    if !has_config {
        let check = project::usual_check(root);
        files::replace(&config_path, config_text(&found, check.as_deref()).as_bytes())?;
        let plan = if let [plan] = &found[..] { format!("the plan {plan} and ") } else { String::new() };
        let check = check.map_or("no check yet: add the command that tests your project".into(), |check| {
            format!("the check `{check}`")
        });
        done.push(format!("Wrote {} with {plan}{check}", config::FILE_NAME));
    }
    match &found[..] {
        _ if has_prompt || configured.is_some() => {}
        [] => {
            files::replace(&root.path.join(PROMPT), STARTER.as_bytes())?;
            done.push(format!("Wrote a starter {PROMPT}; the hook is inactive until it is filled in"));
        }
        [_] if !has_config => {}
        [first, ..] => done.push(format!(
            "Found tasks in {}: choose the plan with `plan = \"{first}\"` in {}",
            found.join(", "),
            config::FILE_NAME
        )),
    }
    Ok(done)
}

fn config_text(plans: &[String], check: Option<&str>) -> String {
    let plan = match plans {
        [] => format!("# plan = \"{PROMPT}\"\n"),
        [plan] => format!("plan = {plan:?}\n"),
        plans => plans.iter().map(|plan| format!("# plan = {plan:?}\n")).collect(),
    };
    let off = if check.is_some() { "" } else { "# " };
    format!(
        "# Settings of ralph-gate. Every key is optional.\n\n\
         {plan}\
         # protect = [\"tests/acceptance/**\"]   # files that the agent must leave as they are\n\n\
         # The agent is sent back until every check exits 0.\n\
         {off}[[check]]\n{off}name = \"tests\"\n{off}run = \"{}\"\n\
         # timeout = \"5m\"\n\
         # when = \"done\"   # run it only once no task is open\n\n\
         # [limits]\n# iterations = 50\n# time = \"8h\"\n",
        check.unwrap_or("make test")
    )
}
