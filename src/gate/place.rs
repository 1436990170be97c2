//! Which loop an event belongs to. The root belongs to the turn, and not to where the agent stands.

use std::path::{Path, PathBuf};

use crate::project::Root;
use crate::state::{Loop, SessionRecord, Store, Subject};
use crate::sys::files;

/// Where an event comes from.
#[derive(Clone, Copy, Default)]
pub struct EventOrigin<'a> {
    /// The current folder stands in if there is none, or it does not exist.
    pub cwd: Option<&'a Path>,
    /// The folder that the host was started in.
    pub host_folder: Option<&'a Path>,
    pub session: Option<&'a str>,
    pub occasion: Occasion,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Occasion {
    #[default]
    Command,
    Prompt,
    FirstStop,
    LaterStop,
}

pub struct LoopLocation {
    /// Whose files are looked at.
    pub root: Root,
    /// Whose loop that is. It differs only if the work has moved to another worktree.
    pub loop_root: Root,
    /// Where the session's record is kept: at the top of the worktree, to be found from anywhere in it.
    pub sessions: Store,
}

/// `cwd` and the host's folder are real paths.
pub fn locate(cwd: &Path, origin: EventOrigin, plan: Option<&str>) -> LoopLocation {
    let find = |from: &Path| Root::find(from, origin.host_folder, plan, |root| loop_of(root).is_watching());
    let marked = find(cwd);
    let here = Root::at(cwd);
    let record = origin.session.and_then(|session| open_session(&here, origin.host_folder, session));

    if let Some((sessions, record)) = &record
        && goes_on(record, origin.occasion)
    {
        let loop_root = Root::at(&record.root);
        let moved = moved_to(&loop_root, &here);
        // With a new prompt the person may have gone on to another project.
        if origin.occasion != Occasion::Prompt || moved.is_some() || marked.is_none() {
            return LoopLocation {
                root: moved.unwrap_or_else(|| loop_root.clone()),
                loop_root,
                sessions: sessions.clone(),
            };
        }
    }

    let root = marked.or_else(|| {
        // A repository inside the project, with no plan of its own, is part of the project.
        let outer = find(origin.host_folder.filter(|folder| cwd.starts_with(folder))?)?;
        if origin.occasion == Occasion::Prompt || loop_of(&outer).is_started() { Some(outer) } else { None }
    });
    let root = root.unwrap_or_else(|| Root::unmarked(cwd, origin.host_folder));
    let mut place = match loop_at_work_in(&root, &here) {
        Some((loop_root, root)) => LoopLocation { sessions: Store::of_worktree(&loop_root), loop_root, root },
        None => LoopLocation { sessions: Store::of_worktree(&root), loop_root: root.clone(), root },
    };
    if let Some((sessions, _)) = record
        && origin.occasion != Occasion::Prompt
    {
        place.sessions = sessions;
    }
    place
}

fn loop_of(root: &Root) -> Loop {
    Store::of(root).load().map(|(state, _)| state).unwrap_or_default()
}

/// The session's turn that has not ended, looked for from the inside out.
fn open_session(here: &Root, host_folder: Option<&Path>, session: &str) -> Option<(Store, SessionRecord)> {
    let mut folders: Vec<PathBuf> = here.path.ancestors().map(Path::to_owned).collect();
    folders.extend(here.worktree.as_ref().and_then(|worktree| worktree.main_top()));
    for folder in host_folder.into_iter().flat_map(Path::ancestors) {
        if !here.path.starts_with(folder) {
            folders.push(folder.to_owned());
        }
    }
    for folder in folders {
        for store in Store::all_at(&folder) {
            let Some(record) =
                store.session_record(session).filter(|record| !record.is_over && record.root.is_dir())
            else {
                continue;
            };
            // Anyone could have left a file in a folder such as /tmp.
            if folder == here.path || folder.metadata().is_ok_and(|meta| !files::is_public(&meta)) {
                return Some((store, record));
            }
        }
    }
    None
}

/// Whether the event belongs to the root of the session's turn.
fn goes_on(record: &SessionRecord, occasion: Occasion) -> bool {
    match record.subject {
        // The agent may have written the plan anywhere.
        Subject::NoPlanYet => false,
        // Where no prompt is seen, a stop that follows no block begins a new turn.
        Subject::Unknown => occasion != Occasion::FirstStop,
        Subject::Plan | Subject::Other => true,
    }
}

/// The loop's root as it lies in the worktree that the agent is in, unless that has a loop of its own.
fn moved_to(loop_root: &Root, here: &Root) -> Option<Root> {
    loop_root.counterpart_in(here.worktree.as_ref()?).filter(|moved| !loop_of(moved).has_begun())
}

/// The main worktree's root and its place here, if its loop has moved here in an earlier turn.
fn loop_at_work_in(root: &Root, here: &Root) -> Option<(Root, Root)> {
    let worktree = here.worktree.as_ref()?;
    let main_top = worktree.main_top()?;
    let loop_root = match root.path.strip_prefix(&worktree.top) {
        Ok(below) => Root::at(&main_top.join(below).components().collect::<PathBuf>()),
        Err(_) => root.clone(),
    };
    let moved = moved_to(&loop_root, here)?;
    if loop_of(&loop_root).workplace.as_ref() == Some(&moved.path) { Some((loop_root, moved)) } else { None }
}
