//! The project's remotes, and the ways to spell each.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::project::Root;
use crate::sys::files;
use crate::sys::git::{Git, items};

#[derive(Default)]
pub(super) struct Remotes {
    pub names: BTreeSet<String>,
    /// The names of those that have a `pushurl`.
    pub with_push_url: BTreeSet<String>,
    /// Whether an empty `pushurl` drops the earlier ones, as from git 2.46 on.
    pub can_drop_push_urls: bool,
    /// Each `url`, as it is written.
    pub urls: BTreeSet<String>,
    /// Each `pushurl`, as it is written.
    pub push_urls: BTreeSet<String>,
    /// Both kinds, after the person's own `insteadOf` rules.
    pub rewritten: BTreeSet<String>,
    /// The real paths of those that are on this machine.
    pub folders: BTreeSet<PathBuf>,
}

impl Remotes {
    pub fn of(root: &Root) -> Self {
        let mut remotes = Self::default();
        let Some(top) = root.top() else { return remotes };
        let git = Git::new(top, Duration::from_secs(20));
        // It fails where there is no remote.
        let listing =
            git.bytes(&["config", "-z", "--get-regexp", r"^remote\..*\.(push)?url$"], None, 1 << 20);
        for item in items(&listing.unwrap_or_default()) {
            remotes.add_setting(&String::from_utf8_lossy(item));
        }
        if remotes.names.is_empty() {
            return remotes;
        }
        if !remotes.with_push_url.is_empty() {
            remotes.can_drop_push_urls =
                version_in(&git.text(&["version"]).unwrap_or_default()) >= Some((2, 46));
        }
        let lines = git.text(&["remote", "--verbose"]).unwrap_or_default();
        remotes.rewritten = lines.lines().filter_map(url_in_line).map(str::to_owned).collect();
        // A clone that is made from a relative path joins it to the current folder as it is.
        let relative = remotes.rewritten.iter().filter(|url| url.starts_with("../"));
        let joined: Vec<_> = relative.map(|url| top.join(url).display().to_string()).collect();
        remotes.rewritten.extend(joined);
        remotes.folders = remotes.rewritten.iter().filter_map(|url| folder_of(url, top)).collect();
        remotes
    }

    /// `item` is as in "remote.origin.url\nURL".
    fn add_setting(&mut self, item: &str) {
        let Some((key, url)) = item.split_once('\n').filter(|(_, url)| !url.is_empty()) else { return };
        let Some((name, kind)) = key.strip_prefix("remote.").and_then(|rest| rest.rsplit_once('.')) else {
            return;
        };
        self.names.insert(name.to_owned());
        if kind == "url" {
            self.urls.insert(url.to_owned());
        } else {
            self.push_urls.insert(url.to_owned());
            self.with_push_url.insert(name.to_owned());
        }
    }

    pub fn spellings(&self) -> BTreeSet<String> {
        let mut spellings = BTreeSet::new();
        for url in self.urls.iter().chain(&self.push_urls).chain(&self.rewritten) {
            spellings.insert(url.clone());
            // A server takes the name without its ending too.
            if url.contains(':') && !url.starts_with("file:") {
                spellings.insert(url.trim_end_matches('/').trim_end_matches(".git").to_owned());
            }
        }
        for folder in &self.folders {
            spellings.insert(folder.display().to_string());
            spellings.insert(format!("file://{}", folder.display()));
        }
        spellings
    }
}

/// The 2 and 39 in "git version 2.39.5".
fn version_in(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.strip_prefix("git version ")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

/// The URL in "origin\tURL (fetch)".
fn url_in_line(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once('\t')?;
    let (url, _) = rest.rsplit_once(" (")?;
    Some(url).filter(|url| !url.is_empty())
}

fn folder_of(url: &str, top: &Path) -> Option<PathBuf> {
    let path = url.strip_prefix("file://").unwrap_or(url);
    let real = |path: &str| files::real_path(&top.join(path)).ok();
    real(path).or_else(|| real(&format!("{path}.git")))
}
