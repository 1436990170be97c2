//! The files that differ from the listing, before and now.

use std::path::Path;
use std::time::Duration;

use super::listing::{KeptContent, ListingLine};
use super::{FilesNow, text_of};
use crate::project::Root;
use crate::project::folders::{self, Property};
use crate::project::tree::{self, BlobId};
use crate::suite::{ChangedSuite, FileRole, examples, role_of};
use crate::sys::git::Git;

pub struct ChangedFile {
    pub path: String,
    pub role: FileRole,
    /// `None` if it is new.
    pub earlier: Option<EarlierFile>,
    /// `None` if it is gone.
    pub id: Option<BlobId>,
    /// Both contents, for a file that bears on the tests. Either is empty where there was no file.
    pub texts: Option<(String, String)>,
}

pub struct EarlierFile {
    pub id: BlobId,
    /// `None` if git has the content.
    pub kept: Option<KeptContent>,
}

impl FilesNow<'_> {
    pub(super) fn changed_files(&self, listing: &[ListingLine], lists_all: bool) -> Vec<ChangedFile> {
        let mut changed = Vec::new();
        // Both are in the order of their paths.
        let mut listed = listing.iter().peekable();
        for file in self.listed_files() {
            while let Some(gone) = listed.next_if(|line| line.path < file.path.as_str()) {
                changed.extend(self.missing(gone));
            }
            let line = listed.next_if(|line| line.path == file.path);
            let was_listed = line.is_some() || lists_all || role_of(&file.path).language_of_tests().is_some();
            if was_listed && line.is_none_or(|line| *line.id != file.id) {
                changed.push(ChangedFile::new(&file.path, line, Some(file.id)));
            }
        }
        changed.extend(listed.filter_map(|gone| self.missing(gone)));
        // Installed packages have tests and settings of their own, and the old code needs them too.
        changed.retain(|file| file.earlier.is_some() || !self.is_installed(&file.path, listing));

        let bears_on_tests = |file: &&mut ChangedFile| {
            file.role.language_of_tests().is_some()
                || matches!(file.role, FileRole::Driver(_))
                || (file.earlier.is_some() && examples::may_be_in(&file.path))
                || self.scripts.has_file(&file.path)
        };
        let wanted: Vec<_> = changed.iter_mut().filter(bears_on_tests).collect();
        let contents = ChangedFile::earlier_contents(wanted.iter().map(|file| &**file), self.root);
        for (file, content) in wanted.into_iter().zip(contents) {
            if content.is_some() || file.earlier.is_none() {
                file.texts = Some((text_of(&content.unwrap_or_default()), file.text_now(self.root)));
            }
        }
        changed
    }

    /// A folder that had files when they were pinned does not become a venv by gaining a `pyvenv.cfg`.
    fn is_installed(&self, path: &str, listing: &[ListingLine]) -> bool {
        let had_files = |folder: &str| {
            let next = listing.partition_point(|line| line.path < folder);
            listing.get(next).is_some_and(|line| line.path.starts_with(folder))
        };
        path.match_indices('/').map(|(at, _)| &path[..=at]).any(|folder| {
            folders::folder_has(Path::new(folder), Property::HoldsDependencies)
                || (!had_files(folder) && folders::holds_dependencies(&self.root.path.join(folder)))
        })
    }

    /// A file that has only become ignored is still there, and only a test is then read.
    fn missing(&self, line: &ListingLine) -> Option<ChangedFile> {
        if self.root.path.join(line.path).is_file() {
            let may_have_changed =
                !matches!(role_of(line.path), FileRole::Code(_) | FileRole::Other | FileRole::TestData);
            return if may_have_changed {
                Some(ChangedFile::new(line.path, Some(line), Some(BlobId::default())))
            } else {
                None
            };
        }
        Some(ChangedFile::new(line.path, Some(line), None))
    }
}

impl ChangedFile {
    fn new(path: &str, line: Option<&ListingLine>, id: Option<BlobId>) -> Self {
        let earlier =
            line.map(|line| EarlierFile { id: *line.id, kept: serde_json::from_slice(&line.kept).ok() });
        Self { path: path.to_owned(), role: role_of(path), earlier, id, texts: None }
    }

    pub fn text_now(&self, root: &Root) -> String {
        text_of(&tree::read(&root.path.join(&self.path)).unwrap_or_default())
    }

    /// `None` if it is new, or its earlier content is lost.
    pub fn text_before(&self, root: &Root) -> Option<String> {
        let content = Self::earlier_contents([self].into_iter(), root).pop()??;
        Some(text_of(&content))
    }

    /// The content that each of `files` had, where there was one and it is still to be had.
    pub fn earlier_contents<'a>(
        files: impl Iterator<Item = &'a Self> + Clone,
        root: &Root,
    ) -> Vec<Option<Vec<u8>>> {
        let in_git =
            files.clone().filter_map(|file| file.earlier.as_ref()).filter(|earlier| earlier.kept.is_none());
        let ids: Vec<String> = in_git.map(|earlier| tree::hex(&earlier.id)).collect();
        let git = Git::new(&root.path, Duration::from_secs(30));
        let mut blobs = git.blobs(&ids).unwrap_or_default().into_iter();
        let content = |file: &Self| match &file.earlier.as_ref()?.kept {
            Some(kept) => kept.content(),
            None => blobs.next().flatten(),
        };
        files.map(content).collect()
    }

    /// Its tests before and now, if it may have any.
    pub(super) fn pair(&self) -> Option<ChangedSuite> {
        let (before, now) = self.texts.as_ref()?;
        ChangedSuite::read(&self.path, before, now)
    }
}
