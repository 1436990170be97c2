//! Telling the project's own files from those that were installed, vendored or built, and that git does not ignore.

use std::path::Path;

use super::input::FileInput;
use crate::project::folders;
use crate::suite::{FileRole, Language, role_of};

impl FileInput<'_> {
    /// If not, its tests and its lints are not the project's to lose.
    pub fn is_own_file(&self, path: &str) -> bool {
        if !folders::is_in_tools_folder(&self.root.path, Path::new(path)) {
            return true;
        }
        // A build writes no sources in these languages, so a `build/` that has some is a package like any other.
        let compiled = [Language::Rust, Language::Go, Language::Jvm];
        let is_compiled = matches!(role_of(path), FileRole::Tests(language) | FileRole::Code(language) if compiled.contains(&language));
        is_compiled
            && !path
                .split('/')
                .any(|folder| ["vendor", "node_modules", "site-packages", "target"].contains(&folder))
    }
}
