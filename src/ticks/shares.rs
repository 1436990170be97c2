//! Sharing out all that has changed among the tasks. What their records do not explain belongs to none.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use super::baseline::{Baseline, WorkFiles};
use super::changes::EditedFile;
use super::commits::{edits_between, edits_of_commits};
use super::diff::FileDiff;
use super::edit::{Edits, FileEdit, TickWork, is_same};
use super::memory::TickMemory;
use super::reader::is_work_of;
use crate::pins::TaskPin;
use crate::project::Root;
use crate::sys::git::Git;
use crate::text::{Digest, Secrets};

/// Of any more, only the names are known.
const MOST_FILES_READ: usize = 5000;

/// Which changes there are to share out.
pub enum Extent<'a> {
    /// Those that the loops have seen.
    Recorded,
    /// Those between two commits.
    Commits { base: &'a str, tip: &'a str },
    /// Those from a commit to the files as they are.
    Since(&'a str),
}

/// A task, and the ids of its records of work.
pub struct Owner<'a> {
    pub pin: &'a TaskPin,
    pub work: &'a [Digest],
}

#[derive(Default)]
pub struct Share {
    /// A file is there twice if another task has changed it in between.
    pub files: Vec<Rc<FileDiff>>,
    pub tests: Vec<String>,
    pub commits: Vec<String>,
}

/// Each file's edits, the oldest first.
#[derive(Default)]
struct Steps(BTreeMap<String, Vec<FileEdit>>);

impl Steps {
    /// An edit that begins where the last one ended is joined to it.
    fn add(&mut self, path: &str, mut edit: FileEdit) {
        let steps = self.0.entry(path.to_owned()).or_default();
        if let Some(last) = steps.pop_if(|last| is_same(last.after.as_ref(), edit.before.as_ref())) {
            edit.before = last.before;
        }
        if !is_same(edit.before.as_ref(), edit.after.as_ref()) {
            steps.push(edit);
        }
    }

    fn all(&self) -> impl Iterator<Item = (&String, &FileEdit)> {
        self.0.iter().flat_map(|(path, edits)| edits.iter().map(move |edit| (path, edit)))
    }
}

pub struct AllChanges<'a> {
    pub files: WorkFiles<'a>,
    pub extent: Extent<'a>,
    pub memory: &'a TickMemory,
    /// The ids of the work of the loops before that of `memory`.
    pub earlier_works: &'a [Digest],
    /// Where the loop is kept.
    pub folder: &'a Path,
}

/// Returns the share of each of the `owners`, and what is left.
pub fn share_out(changes: &AllChanges, owners: &[Owner], secrets: &Secrets) -> (Vec<Share>, Share) {
    let mut records = changes.records();
    drop_what_is_rolled_back(&mut records, changes, owners);
    let whole = changes.whole(&records);
    drop_what_the_base_has(&mut records, &whole, changes);
    keep_own_commits(&mut records, changes.files.root);

    let mut shares: Vec<_> = owners.iter().map(|_| Share::default()).collect();
    let mut of_owners: Vec<_> = owners.iter().map(|_| Steps::default()).collect();
    let mut explained = Steps::default();
    for (id, work) in &records {
        let mut owned = HashSet::new();
        for (index, owner) in owners.iter().enumerate().filter(|(_, owner)| owner.work.contains(id)) {
            let (share, steps) = (&mut shares[index], &mut of_owners[index]);
            for test in work.tests.iter().map(|test| secrets.mask_for_others(test)) {
                if !share.tests.contains(&test) {
                    share.tests.push(test);
                }
            }
            share.commits.extend(work.commits.iter().cloned());
            for (path, edit) in work.edits.0.iter().filter(|(path, _)| is_work_of(owner.pin, path)) {
                steps.add(path, edit.clone());
                if owned.insert(path) {
                    explained.add(path, edit.clone());
                }
            }
        }
    }
    let rest = unexplained(changes.with_undone(whole, &explained), &explained);

    let diffs = Diffs::read(of_owners.iter().chain([&rest]), changes, secrets);
    let mut rest = Share { files: diffs.of(&rest), ..Share::default() };
    // Git and the gate may know the same content by two ids.
    rest.files
        .retain(|file| file.kind != "changed" || file.lines.as_ref().is_none_or(|lines| !lines.is_empty()));
    for (share, steps) in shares.iter_mut().zip(&of_owners) {
        share.files = diffs.of(steps);
    }
    (shares, rest)
}

/// A rollback takes commits away with their work. A squash leaves the work, and its task still has it.
fn drop_what_is_rolled_back(records: &mut Vec<(Digest, TickWork)>, changes: &AllChanges, owners: &[Owner]) {
    let Some(on_offer) = changes.commits() else { return };
    records.retain_mut(|(id, work)| {
        let had_commits = !work.commits.is_empty();
        work.commits.retain(|commit| on_offer.contains(commit));
        !had_commits || !work.commits.is_empty() || owners.iter().any(|one| one.pin.tick.work.contains(id))
    });
}

/// A record also has what was merged in from the origin between two ticks.
fn drop_what_the_base_has(records: &mut [(Digest, TickWork)], whole: &Edits, changes: &AllChanges) {
    if !matches!(changes.extent, Extent::Since(_)) {
        return;
    }
    let mut first_edits = HashSet::new();
    for (_, work) in records {
        work.edits.0.retain(|path, edit| {
            let is_first = first_edits.insert(path.clone());
            !is_first || whole.0.contains_key(path) || !changes.files.has_in_git(path, edit.after.as_ref())
        });
    }
}

/// A record has every commit since the tick before, also one that has only ticked a box.
fn keep_own_commits(records: &mut [(Digest, TickWork)], root: &Root) {
    let ids: Vec<_> = records.iter().flat_map(|(_, work)| work.commits.clone()).collect();
    let of_commits = edits_of_commits(&ids, root);
    for (_, TickWork { edits, commits, .. }) in records {
        let is_of_the_work = |own: &Edits| own.0.keys().any(|path| edits.0.contains_key(path));
        commits.retain(|id| of_commits.get(id).is_some_and(is_of_the_work));
    }
}

impl AllChanges<'_> {
    /// The oldest first. After a rollback an ended loop goes on, so its work is in both lists.
    fn records(&self) -> Vec<(Digest, TickWork)> {
        let mut seen = HashSet::new();
        let ids = self.earlier_works.iter().chain(&self.memory.works).filter(|id| seen.insert(**id));
        ids.map(|&id| (id, self.memory.work(id, self.folder))).collect()
    }

    fn commits(&self) -> Option<HashSet<String>> {
        let range = match self.extent {
            Extent::Recorded => return None,
            Extent::Commits { base, tip } => format!("{base}..{tip}"),
            Extent::Since(base) => format!("{base}..HEAD"),
        };
        let listed =
            Git::new(&self.files.root.path, Duration::from_secs(60)).text(&["rev-list", &range, "--"]);
        Some(listed.ok()?.lines().map(str::to_owned).collect())
    }

    /// Each file at the start and at the end.
    fn whole(&self, records: &[(Digest, TickWork)]) -> Edits {
        let root = self.files.root;
        let mut whole = Edits::default();
        match self.extent {
            Extent::Recorded => {
                for (_, work) in records {
                    whole.add(&work.edits);
                }
                if self.memory.has_moved_from_baseline(self.files.digest) {
                    whole.add(&self.memory.unbound_edits(&self.files, self.folder));
                }
            }
            Extent::Commits { base, tip } => whole = edits_between(base, tip, root).unwrap_or_default(),
            Extent::Since(base) => {
                whole = edits_between(base, "HEAD", root).unwrap_or_default();
                whole.add(&self.files.edits_since(Baseline::of_commit(root, "HEAD")));
            }
        }
        whole.0.retain(|path, _| !self.files.not_work.contains(&path.as_str()));
        whole
    }

    /// Adds the files that have no change as a whole, since a task's work on them has been undone.
    fn with_undone(&self, mut whole: Edits, explained: &Steps) -> Edits {
        for (path, steps) in &explained.0 {
            if let Some(first) = steps.first()
                && !whole.0.contains_key(path)
                && (self.files.has_undone(path, first) || (first.before.is_none() && self.files.lacks(path)))
            {
                whole.0.insert(
                    path.clone(),
                    FileEdit { before: first.before.clone(), after: first.before.clone() },
                );
            }
        }
        whole
    }
}

/// The changes before, between and after those that are `explained`.
fn unexplained(whole: Edits, explained: &Steps) -> Steps {
    let mut rest = Steps::default();
    for (path, FileEdit { before: mut version, after: last }) in whole.0 {
        for step in explained.0.get(&path).into_iter().flatten() {
            rest.add(&path, FileEdit { before: version, after: step.before.clone() });
            version = step.after.clone();
        }
        rest.add(&path, FileEdit { before: version, after: last });
    }
    rest
}

/// Tasks that share their work share its diffs.
struct Diffs<'a>(HashMap<DiffKey<'a>, Rc<FileDiff>>);

/// The path, and the ids before and after.
type DiffKey<'a> = (&'a str, Option<&'a str>, Option<&'a str>);

fn key_of<'a>((path, edit): (&'a String, &'a FileEdit)) -> DiffKey<'a> {
    let [before, after] = [&edit.before, &edit.after].map(|version| Some(version.as_ref()?.id.as_str()));
    (path, before, after)
}

impl<'a> Diffs<'a> {
    fn read(all: impl Iterator<Item = &'a Steps>, changes: &AllChanges, secrets: &Secrets) -> Self {
        let mut seen = HashSet::new();
        let edits: Vec<_> = all.flat_map(Steps::all).filter(|edit| seen.insert(key_of(*edit))).collect();
        let files = EditedFile::read_all(&edits, MOST_FILES_READ, changes.files.root);
        let diffs = files.iter().map(|file| Rc::new(FileDiff::of(file, secrets)));
        Self(edits.into_iter().map(key_of).zip(diffs).collect())
    }

    /// Generated files come last.
    fn of(&self, steps: &'a Steps) -> Vec<Rc<FileDiff>> {
        let mut diffs: Vec<_> = steps.all().filter_map(|edit| self.0.get(&key_of(edit)).cloned()).collect();
        diffs.sort_by_key(|diff| diff.is_generated);
        diffs
    }
}

#[cfg(test)]
mod tests {
    use super::super::edit::{FileVersion, StoredContent};
    use super::*;

    /// `ab` is an edit from the version `a` to `b`, and `-` stands for no file.
    fn edit(written: &str) -> FileEdit {
        let [before, after] = [&written[..1], &written[1..]].map(|id| {
            (id != "-").then(|| FileVersion {
                id: id.into(),
                is_executable: false,
                content: StoredContent::InGit,
            })
        });
        FileEdit { before, after }
    }

    #[test]
    fn what_no_task_explains_is_left() {
        for (name, whole, of_tasks, want) in [
            ("tasks explain it all", "-c", "-a ab bc", ""),
            ("no task has touched it", "ab", "", "ab"),
            ("a change before the first task", "ac", "bc", "ab"),
            ("a change between two tasks", "ad", "ab cd", "bc"),
            ("a change after the last task", "a-", "ab", "b-"),
            ("a task's work was undone", "aa", "ab", "ba"),
        ] {
            let mut explained = Steps::default();
            of_tasks.split_whitespace().for_each(|step| explained.add("f", edit(step)));
            let rest = unexplained(Edits([("f".into(), edit(whole))].into()), &explained);
            let written = |(_, before, after): DiffKey| [before, after].map(|id| id.unwrap_or("-")).concat();
            assert_eq!(rest.all().map(key_of).map(written).collect::<Vec<_>>().join(" "), want, "{name}");
        }
    }
}
