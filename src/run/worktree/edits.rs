//! Taking up what the person changes in the checkout's plan and config, while the run has its own.

use anyhow::{Context, Result, bail};

use super::bring::digest;
use crate::gate::Gate;
use crate::plan::{Mark, MergedPlan, PlanFile, WantedPlan};
use crate::project::config::{self, Flags};
use crate::project::workcopy;
use crate::run::plan_copies::PlanCopies;
use crate::run::repository::Repository;
use crate::run::state;
use crate::state::{Loop, Store, WorktreeRecord};
use crate::text::{Digest, one_line, some_of};

/// What the person is told.
#[derive(Default)]
pub struct EditNotes {
    pub taken: Vec<String>,
    pub refused: Vec<String>,
}

fn store_of(checkout: &Gate) -> Result<Store> {
    Ok(Store::beside_worktree(checkout.root.worktree.as_ref().context("this is no git repository")?))
}

fn watched(checkout: &Gate, record: &WorktreeRecord) -> Vec<String> {
    let mut names: Vec<_> = record.brought.keys().cloned().collect();
    names.push(config::FILE_NAME.into());
    names.extend(checkout.root.prompt_name());
    names.sort();
    names.dedup();
    names
}

/// It changes with each edit.
pub fn glance(checkout: &Gate) -> Digest {
    let names = watched(checkout, &checkout.record_beside().unwrap_or_default());
    names.iter().filter_map(|name| digest(checkout, name)).fold(Digest::default(), Digest::and)
}

/// `beside` is the run's gate, and `home` the branch that the checkout was on.
/// `None` if the edits have to wait until an agent has mended the run's plan.
pub fn take_up(checkout: &Gate, beside: &Gate, home: Option<&str>) -> Result<Option<EditNotes>> {
    let store = store_of(checkout)?;
    let mut record = store.beside_record();
    let mut notes = EditNotes::default();
    for name in watched(checkout, &record) {
        let brought = record.brought.get(&name).copied();
        let Ok(Some(edited)) = checkout.root.read_plan(&name) else { continue };
        if brought == Some(Digest::of(&edited)) {
            continue;
        }
        if beside.status_with(&Flags::default()).is_ok_and(|status| status.work.is_plan_broken) {
            return Ok(None);
        }
        match take_up_file(checkout, beside, home, &name, brought, &edited) {
            Ok(note) => {
                record.brought.insert(name, Digest::of(&edited));
                store.save_beside_record(&record)?;
                notes.taken.extend(note);
            }
            Err(why) => {
                let why = one_line(&format!("{why:#}"), 400);
                notes.refused.push(format!("your later edits to {name} are not used: {why}"));
            }
        }
    }
    Ok(Some(notes))
}

fn take_up_file(
    checkout: &Gate,
    beside: &Gate,
    home: Option<&str>,
    name: &str,
    brought: Option<Digest>,
    edited: &[u8],
) -> Result<Option<String>> {
    // Another branch has other files, which nobody has meant as an edit.
    if let Some(home) = home
        && Repository::open(checkout)?.current_branch() != home
    {
        bail!("your checkout has left {home}");
    }
    let bases = PlanCopies::brought(&store_of(checkout)?);
    let base = brought.and_then(|digest| bases.read(digest));
    let mut note = format!("your edits to {name} are taken up");
    let mut bytes = edited.to_vec();
    if let Some(base) = &base {
        let merged = merge(beside, name, base, edited)?;
        note += &summary(&merged);
        bytes = merged.plan.raw().to_vec();
    } else if name == config::FILE_NAME && brought == digest(beside, name) {
        config::parse(edited)?;
    } else if digest(beside, name) == Some(Digest::of(edited)) {
        return Ok(None);
    } else if digest(beside, name) != brought {
        bail!("the run has changed it too; merge the run's branch and make them there");
    }
    state::change_as_person(beside, || workcopy::write_inside(&beside.root, name, &bytes))?;
    if base.is_some() {
        bases.save(edited)?;
    }
    Ok(Some(note))
}

fn merge(beside: &Gate, name: &str, base: &[u8], edited: &[u8]) -> Result<MergedPlan> {
    let (Loop { pins, .. }, _) = beside.store.load()?;
    let wanted =
        WantedPlan { named: Some(name), pinned: None, section: pins.config.pinned.section.as_deref() };
    let own = PlanFile::load(&beside.root, wanted)?;
    let own = own.document().context("the run no longer has that file")?;
    let base = own.with_bytes(base.to_vec())?;
    let merged = own.with_edits(&base, &own.with_bytes(edited.to_vec())?)?;
    // An editor may be half-way through saving it, or a stash may have brought back last week's.
    let has_open_task = merged.plan.plan.tasks.iter().any(|task| task.mark == Mark::Open);
    if !merged.removed.is_empty() && merged.removed.len() == base.plan.tasks.len() && !has_open_task {
        bail!("they leave none of its tasks, and no open one; `ralph-gate clear` ends the run");
    }
    Ok(merged)
}

fn summary(merged: &MergedPlan) -> String {
    let mut text = String::new();
    for (what, tasks) in [
        ("Added", &merged.added),
        ("Changed", &merged.changed),
        ("Removed", &merged.removed),
        ("Added by the run, and dropped for want of a place", &merged.dropped),
    ] {
        if !tasks.is_empty() {
            let titles: Vec<_> = tasks.iter().map(|task| one_line(task, 60)).collect();
            text += &format!(". {what}: {}", some_of(&titles));
        }
    }
    text
}
