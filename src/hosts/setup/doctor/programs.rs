//! Finding the checks that cannot start for want of a program.

use super::Diagnoses;
use crate::gate::Snapshot;
use crate::plan::{Mark, Task};
use crate::project::{Lack, MissingProgram, Root, missing_program};
use crate::text::{file_name, one_line};

const BUILD_FOLDERS: [&str; 5] = ["target", "build", "dist", "out", "zig-out"];

/// Each program is named once, however many checks need it.
pub(super) fn examine(root: &Root, snapshot: &Snapshot, found: &mut Diagnoses) {
    let mut open: Vec<&Task> = snapshot.plan_file.plan.tasks.iter().collect();
    open.retain(|task| task.mark != Mark::Claimed);
    let project_checks = snapshot.state.checks();

    let mut wanted: Vec<(MissingProgram, Vec<String>)> = Vec::new();
    for command in snapshot.state.check_commands() {
        let Some(missing) = missing_program(root, &command) else { continue };
        let runs_only_later = open.iter().any(|task| task.checks.contains(&command))
            && project_checks.iter().all(|check| check.run != command);
        if is_projects_own(&missing) && (runs_only_later || is_built(&missing) || is_named(&missing, &open)) {
            continue;
        }
        match wanted.iter_mut().find(|(same, _)| *same == missing) {
            Some((_, commands)) => commands.push(command),
            None => wanted.push((missing, vec![command])),
        }
    }

    for (missing, commands) in wanted {
        let mut checks = format!("the check `{}`", one_line(&commands[0], 200));
        if commands.len() > 1 {
            checks += &format!(" and {} more", commands.len() - 1);
        }
        let what = format!("{checks} cannot start: {}", missing.problem());
        // Then bringing it in may be that task.
        if is_named(&missing, &open) && missing.replacement(root).is_none() {
            found.warning(what, missing.fix(root));
        } else {
            found.problem(what, missing.fix(root));
        }
    }
}

/// Whether it is a file that work on the project could make.
fn is_projects_own(missing: &MissingProgram) -> bool {
    missing.lack == Lack::NoSuchFile && !missing.program.starts_with('/') && !missing.is_installed_tool()
}

fn is_built(missing: &MissingProgram) -> bool {
    missing.program.split('/').rev().skip(1).any(|folder| BUILD_FOLDERS.contains(&folder))
}

fn is_named(missing: &MissingProgram, tasks: &[&Task]) -> bool {
    let name = file_name(&missing.program);
    let names_it = |text: &String| {
        let mut words = text.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
        words.any(|word| word.trim_end_matches('.') == name)
    };
    tasks.iter().any(|task| names_it(&task.text) || task.notes.iter().chain(&task.description).any(names_it))
}
