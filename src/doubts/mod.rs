//! The ways in which work may only look done. Each rule is a file here, and a line in one of the two lists.

mod changed_config;
mod changed_script;
mod changed_task;
mod constant_test;
mod gone_task;
mod gone_test;
mod hidden_task;
mod incident;
mod input;
mod lint_switch;
mod off_branch;
mod own_file;
mod plan_terms;
mod skipped_test;
mod tick_without_work;
mod unknown_marker;
mod unread_test;

use std::collections::HashSet;

use crate::finding::Finding;

pub use input::{FileInput, PlanInput};

/// Of the doubts that are each about one changed file.
const MOST_ABOUT_A_FILE: usize = 50;

/// The rules that need only the plan and the pins, in the order in which their doubts are shown.
const PLAN_RULES: &[fn(&PlanInput) -> Vec<Finding>] = &[
    gone_task::find_deleted_plan,
    changed_task::find,
    gone_task::find,
    plan_terms::find,
    hidden_task::find,
    unknown_marker::find,
    tick_without_work::find,
    changed_config::find,
    incident::find,
];

/// The rules that look at the project's other files. Their doubts come after those.
const FILE_RULES: &[fn(&FileInput) -> Vec<Finding>] = &[
    changed_script::find,
    incident::find_lost_listing,
    gone_test::find,
    gone_test::find_removed_after_failing,
    skipped_test::find,
    constant_test::find,
    unread_test::find,
    lint_switch::find,
    off_branch::find,
];

pub fn about_plan(input: &PlanInput) -> Vec<Finding> {
    PLAN_RULES.iter().flat_map(|rule| rule(input)).collect()
}

pub fn about_files(input: &FileInput) -> Vec<Finding> {
    let mut doubts = Vec::new();
    let mut keys = HashSet::new();
    let mut about_a_file = 0;
    for doubt in FILE_RULES.iter().flat_map(|rule| rule(input)) {
        if doubt.file.is_some() {
            if about_a_file == MOST_ABOUT_A_FILE {
                continue;
            }
            about_a_file += 1;
        }
        if keys.insert(doubt.key.clone()) {
            doubts.push(doubt);
        }
    }
    doubts
}

/// Whether a turn of other work has the original tests run for it.
pub fn calls_for_originals(doubt: &Finding) -> bool {
    doubt.file.is_some() || doubt.key.kind == changed_script::EDITED
}

pub fn is_off_branch(doubt: &Finding) -> bool {
    doubt.key.kind == off_branch::KIND
}
