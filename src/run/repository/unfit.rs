//! Telling a new file that does not belong in a commit: a credential, a dependency, a log of nohup's or a very large one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::omission::{Omission, WhyLeftOut};
use crate::project::credential_files::{is_credential, is_in_env_folder};
use crate::project::folders::holds_dependencies;

const LARGEST_FILE: u64 = 50_000_000;

pub(super) struct Unfit<'a> {
    top: &'a Path,
    /// For each folder that has been looked at, whether it holds dependencies.
    folders: HashMap<PathBuf, bool>,
}

impl<'a> Unfit<'a> {
    pub fn new(top: &'a Path) -> Self {
        Self { top, folders: HashMap::new() }
    }

    pub fn test(&mut self, path: &Path) -> Option<Omission> {
        if let Some(folder) = self.dependency_folder(path) {
            return Some(Omission::new(folder, WhyLeftOut::Dependencies));
        }
        // It is there before the run starts, so it would have the run refused.
        if path.ends_with("nohup.out") {
            return Some(Omission::new(path, WhyLeftOut::NohupOutput));
        }
        let file = self.top.join(path);
        let metadata = file.symlink_metadata().ok();
        if metadata.as_ref().is_some_and(|metadata| metadata.len() > LARGEST_FILE) {
            return Some(Omission::new(path, WhyLeftOut::Large));
        }
        // A link is committed as the path that it holds.
        let is_link = metadata.is_some_and(|metadata| metadata.is_symlink());
        if !is_link && (is_in_env_folder(path) || is_credential(&file)) {
            Some(Omission::new(path, WhyLeftOut::Credential))
        } else {
            None
        }
    }

    /// The outermost one around `path`.
    fn dependency_folder<'p>(&mut self, path: &'p Path) -> Option<&'p Path> {
        let mut found = if path.ends_with("node_modules") { Some(path) } else { None };
        for folder in path.ancestors().skip(1).filter(|folder| folder.file_name().is_some()) {
            let known = self.folders.entry(folder.to_owned());
            if *known.or_insert_with(|| holds_dependencies(&self.top.join(folder))) {
                found = Some(folder);
            }
        }
        found
    }
}
