//! A bounded view of what has changed, for a model to read.

use std::time::Duration;

use super::tree::{self, Source, Tree};
use crate::project::Root;
use crate::sys::{files, git::Git};
use crate::text::{head, plain};

const MOST_BYTES: usize = 40_000;
/// So that one lock file cannot crowd out the rest.
const FILE_BYTES: usize = 8_000;

/// The changes since `commit`, less the files in `leave_out`. Without a commit, the newest files.
pub fn since(commit: Option<&str>, root: &Root, tree: &Tree, leave_out: &[&str]) -> String {
    let excluded: Vec<_> = leave_out
        .iter()
        .filter(|path| tree.get(path).is_some())
        .map(|path| format!(":(exclude,literal){path}"))
        .collect();
    let patch = commit.and_then(|commit| {
        let mut arguments = vec![
            "diff",
            "--no-color",
            "--no-ext-diff",
            "--no-textconv",
            "--relative",
            "--stat",
            "-p",
            commit,
            "--",
            ".",
        ];
        arguments.extend(excluded.iter().map(String::as_str));
        Git::new(&root.path, Duration::from_secs(30)).bytes(&arguments, None, 4 << 20).ok()
    });
    let mut new: Vec<_> =
        tree.files.iter().filter(|file| patch.is_none() || file.source == Source::Untracked).collect();
    // Outside git nothing ignores the usual home of secrets.
    let holds_secrets = |path: &str| path.rsplit('/').next().is_some_and(|name| name.starts_with(".env"));
    new.retain(|file| !leave_out.contains(&file.path.as_str()) && !holds_secrets(&file.path));
    let changed =
        |path: &str| root.path.join(path).symlink_metadata().ok().map(|meta| files::change_time(&meta));
    new.sort_by_cached_key(|file| std::cmp::Reverse(changed(&file.path)));

    let patch = String::from_utf8_lossy(patch.as_deref().unwrap_or_default()).into_owned();
    let tracked = patch.split("\ndiff --git ").map(str::to_owned);
    let untracked = new.into_iter().map(|file| {
        // A link may lead out of the project, to something that no model should be sent.
        let path = Some(root.path.join(&file.path)).filter(|path| !path.is_symlink());
        let content = path.and_then(|path| tree::read(&path)).filter(|bytes| !bytes.contains(&0));
        format!("whole file {}\n{}", file.path, String::from_utf8_lossy(&content.unwrap_or_default()))
    });
    let mut text = String::new();
    for part in tracked.chain(untracked).filter(|part| !part.is_empty()) {
        if text.len() >= MOST_BYTES {
            text += "(more changes are left out)\n";
            break;
        }
        let shown = head(&part, FILE_BYTES.min(MOST_BYTES - text.len()));
        text.extend([
            plain(shown).as_str(),
            if shown.len() < part.len() { "\n(the rest is left out)\n" } else { "\n" },
        ]);
    }
    text
}
