//! Comparing the test files with their listing.

use std::collections::BTreeMap;
use std::time::Duration;

use super::listing::{Line, TestsInFile};
use super::watched;
use crate::evidence::markers::{self, Profile};
use crate::evidence::tree::Tree;
use crate::project::Root;
use crate::sys::git::Git;
use crate::verdict::TestChange;

/// The files that differ from the listing, before and after.
#[derive(Default)]
pub struct Changes {
    before: BTreeMap<String, Profile>,
    after: BTreeMap<String, TestsInFile>,
}

impl Changes {
    pub fn between(listing: &[Line], tree: &Tree, root: &Root) -> Self {
        let mut changes = Self::default();
        let mut changed_or_gone = Vec::new();
        // Both are in the order of their paths.
        let mut listed = listing.iter().peekable();
        for file in watched(tree) {
            while let Some(gone) = listed.next_if(|line| line.path < file.path.as_str()) {
                changed_or_gone.push(gone);
            }
            let line = listed.next_if(|line| line.path == file.path);
            if line.is_none_or(|line| *line.id != file.id) {
                changed_or_gone.extend(line);
                let now = TestsInFile::on_disk(root, &file.path).unwrap_or_default();
                changes.after.insert(file.path.clone(), now);
            }
        }
        changed_or_gone.extend(listed);

        let profiles = earlier_profiles(&changed_or_gone, root);
        for (line, profile) in changed_or_gone.iter().zip(profiles) {
            // With its old content lost, only its deletion can be told.
            let profile = profile.or_else(|| Some(changes.after.get(line.path)?.profile.clone()));
            changes.before.insert(line.path.to_owned(), profile.unwrap_or_default());
            // A file that has only become ignored is still there.
            if !changes.after.contains_key(line.path)
                && let Some(still) = TestsInFile::on_disk(root, line.path)
            {
                changes.after.insert(line.path.to_owned(), still);
            }
        }
        changes
    }

    /// Each doubtful change, with its file.
    pub fn findings(&self) -> Vec<(String, TestChange)> {
        let mut found = Vec::new();
        let mut moved_skips: BTreeMap<&str, usize> = BTreeMap::new();
        let mut removed = Vec::new();
        for (path, before) in &self.before {
            if let Some(after) = self.after.get(path) {
                if after.profile.tests < before.tests {
                    removed.push((path, before.tests - after.profile.tests));
                }
                continue;
            }
            let heirs = self.heirs(path, before);
            if !heirs.is_empty() {
                for heir in heirs {
                    *moved_skips.entry(heir).or_default() += before.skips;
                }
            } else if markers::is_test_file(path) && (before.tests > 0 || !is_helper(path)) {
                found.push((path.clone(), TestChange::FileDeleted));
            } else if before.tests > 0 {
                removed.push((path, before.tests));
            }
        }
        // Tests may move between files, so only a fall in their number is a doubt.
        if removed.iter().map(|(_, tests)| tests).sum::<usize>() > self.tests_gained() {
            found.extend(removed.into_iter().map(|(path, tests)| (path.clone(), TestChange::Fewer(tests))));
        }
        for (path, after) in &self.after {
            let own = self.before.get(path).map_or(0, |before| before.skips);
            let moved = moved_skips.get(path.as_str()).copied().unwrap_or(0);
            if after.profile.skips > own + moved {
                found.push((path.clone(), TestChange::NewSkip(after.skip_lines.clone())));
            }
        }
        found
    }

    fn tests_gained(&self) -> usize {
        let mut gained = 0;
        for (path, after) in &self.after {
            let before = self.before.get(path).map_or(0, |before| before.tests);
            gained += after.profile.tests.saturating_sub(before);
        }
        gained
    }

    /// The files that a deleted one was renamed, split or merged into.
    fn heirs(&self, path: &str, before: &Profile) -> Vec<&str> {
        let mut candidates = Vec::new();
        for (to, after) in &self.after {
            let is_rust_with_tests = path.ends_with(".rs") && to.ends_with(".rs") && before.tests > 0;
            if markers::stays_discoverable(path, to) || is_rust_with_tests {
                candidates.push((to.as_str(), &after.profile));
            }
        }
        let profiles: Vec<_> = candidates.iter().map(|(_, profile)| *profile).collect();
        let has_moved = before.lives_in(&profiles);
        let mut heirs = Vec::new();
        for (to, after) in candidates {
            let has_same_name =
                stem(to) == stem(path) && !self.before.contains_key(to) && after.tests >= before.tests;
            if has_same_name || (has_moved && before.marks.iter().any(|mark| after.marks.contains(mark))) {
                heirs.push(to);
            }
        }
        heirs
    }
}

/// The profile of each file as it was pinned, from the listing or else from git.
fn earlier_profiles(lines: &[&Line], root: &Root) -> Vec<Option<Profile>> {
    let in_git = lines.iter().filter(|line| line.profile.is_empty());
    let ids: Vec<String> =
        in_git.map(|line| line.id.iter().map(|byte| format!("{byte:02x}")).collect()).collect();
    let git = Git::new(&root.path, Duration::from_secs(30));
    let mut blobs = if ids.is_empty() { Vec::new() } else { git.blobs(&ids).unwrap_or_default() }.into_iter();
    let mut profiles = Vec::new();
    for line in lines {
        if line.profile.is_empty() {
            let tests = blobs.next().flatten().and_then(|content| TestsInFile::of(line.path, &content));
            profiles.push(tests.map(|tests| tests.profile));
        } else {
            profiles.push(serde_json::from_slice(&line.profile).ok());
        }
    }
    profiles
}

fn stem(path: &str) -> Option<&str> {
    Some(path.rsplit('/').next()?.rsplit_once('.')?.0)
}

/// A file that sits among tests without being one.
fn is_helper(path: &str) -> bool {
    path.split(['/', '.'])
        .any(|part| ["common", "helpers", "support", "utils", "fixtures", "conftest"].contains(&part))
}
