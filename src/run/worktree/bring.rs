//! Bringing the plan and the config along as the person has them, committed or not.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::gate::{Gate, NOTES};
use crate::pins::PlanPins;
use crate::plan::{PlanFile, WantedPlan};
use crate::project::{Root, config, walk, workcopy};
use crate::run::archive::ARCHIVE;
use crate::run::plan_copies::PlanCopies;
use crate::run::repository::Repository;
use crate::state::{Store, WorktreeRecord};
use crate::text::Digest;

pub fn plan_and_config(
    checkout: &Gate,
    top: &Path,
    store: &Store,
    record: &mut WorktreeRecord,
) -> Result<()> {
    let root = &checkout.root;
    let plan = plan_of(checkout)?;
    let bases = PlanCopies::brought(store);
    bases.remove_all();
    if let Some(document) = plan.document() {
        bases.save(document.raw())?;
    }
    let mut names = vec![plan.name, config::FILE_NAME.into(), NOTES.into()];
    names.extend(root.prompt_name());

    // What `plan` has archived since HEAD has moved in the worktree too.
    let own_root = root.place_under(top);
    let archived = walk::all_files(&root.path, Path::new(ARCHIVE)).map(|entry| entry.path);
    for path in archived.filter(|path| !own_root.join(path).exists()) {
        let former: PathBuf = path.components().skip(2).collect();
        if root.path.join(&former).symlink_metadata().is_err()
            && walk::first_gap(&own_root, &former).is_none()
        {
            let _ = std::fs::remove_file(own_root.join(former));
        }
        names.push(root.relative(&path));
    }

    record.brought.clear();
    for name in names {
        let Some(bytes) = root.read_plan(&name)? else { continue };
        workcopy::write_inside(&Root::at(&own_root), &name, &bytes)?;
        record.brought.insert(name, Digest::of(&bytes));
    }
    Ok(())
}

/// For a worktree on the run's branch, which lacks these even if a `.worktreeinclude` leaves them out.
pub fn ignored_plan_and_config(
    checkout: &Gate,
    top: &Path,
    record: &WorktreeRecord,
    repository: &Repository,
) -> Result<()> {
    let root = checkout.root.place_under(top);
    for name in record.brought.keys().filter(|name| !root.join(name).exists()) {
        if repository.ignores(&checkout.root.path.join(name))
            && let Some(bytes) = checkout.root.read_plan(name)?
        {
            workcopy::write_inside(&Root::at(&root), name, &bytes)?;
        }
    }
    Ok(())
}

pub fn is_as_brought(checkout: &Gate, record: &WorktreeRecord) -> bool {
    let is_same_plan = checkout
        .flags
        .plan
        .as_ref()
        .is_none_or(|plan| record.brought.contains_key(&PlanFile::name_of(&checkout.root, plan)));
    is_same_plan && record.brought.iter().all(|(name, brought)| digest(checkout, name) == Some(*brought))
}

/// Whether the checkout's plan is the one that was brought, and still has most of the tasks that the run has `done`.
pub fn has_same_tasks(checkout: &Gate, record: &WorktreeRecord, done: &PlanPins) -> bool {
    plan_of(checkout)
        .is_ok_and(|file| record.brought.contains_key(&file.name) && done.lives_on_in(&file.plan))
}

fn plan_of(checkout: &Gate) -> Result<PlanFile> {
    let config = checkout.root.config()?;
    let named = checkout.flags.plan.as_deref().or(config.plan.as_deref());
    PlanFile::load(&checkout.root, WantedPlan { named, pinned: None, section: config.section.as_deref() })
}

pub(super) fn digest(gate: &Gate, name: &str) -> Option<Digest> {
    Some(Digest::of(gate.root.read_plan(name).ok()??))
}
