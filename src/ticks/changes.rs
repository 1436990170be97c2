//! A task's changes with their contents: what is product code, and which tests came with it.

use super::baseline::{Baseline, WorkFiles, may_be_read};
use super::blame::Subject;
use super::edit::{Edits, FileEdit, read_all};
use crate::project::Root;
use crate::suite::{self, ChangedSuite, FileRole, Language, role_of, rust, tokens};

/// Of any more, only the names are known.
const MOST_FILES_READ: usize = 1000;

#[derive(Default)]
pub struct TaskChanges {
    /// The product's code comes first, and then its tests.
    pub(super) files: Vec<EditedFile>,
    pub new_tests: Vec<NewTest>,
}

pub(super) struct EditedFile {
    pub path: String,
    pub role: FileRole,
    pub before: FileContent,
    pub after: FileContent,
}

#[derive(PartialEq, Eq)]
pub(super) enum FileContent {
    NoFile,
    Unknown,
    Bytes(Vec<u8>),
}

pub struct NewTest {
    pub path: String,
    pub name: String,
    pub is_empty: bool,
}

impl TaskChanges {
    pub(super) fn read(edits: &Edits, root: &Root) -> Self {
        Self::of(edits.0.iter().collect(), root)
    }

    /// All that has changed since `commit`. Where there is none, every file.
    pub fn since(commit: &str, files: &WorkFiles) -> Self {
        Self::read(&files.edits_since(Baseline::of_commit(files.root, commit)), files.root)
    }

    /// Reads only the files that may have tests.
    pub(super) fn of_tests(edits: &Edits, root: &Root) -> Self {
        Self::of(
            edits.0.iter().filter(|(path, _)| role_of(path).language_of_tests().is_some()).collect(),
            root,
        )
    }

    fn of(mut edits: Vec<(&String, &FileEdit)>, root: &Root) -> Self {
        edits.sort_by_cached_key(|(path, _)| match role_of(path) {
            FileRole::Code(_) => 0,
            FileRole::Tests(_) => 1,
            _ => 2,
        });
        let files = EditedFile::read_all(&edits, MOST_FILES_READ, root);
        Self { new_tests: new_tests_in(&files), files }
    }

    pub fn has_product_code(&self) -> bool {
        self.files.iter().any(|file| match (file.product_in(&file.before), file.product_in(&file.after)) {
            (Some(before), Some(after)) => !tokens(&before).eq(tokens(&after)),
            _ => false,
        })
    }

    /// Of its new tests and its code.
    pub fn subject(&self) -> Subject {
        let code = self.files.iter().filter(|file| matches!(file.role, FileRole::Code(_)));
        Subject {
            names: self.new_tests.iter().map(|test| format!("{}\n", test.name)).collect(),
            paths: code.map(|file| format!("{}\n", file.path)).collect(),
        }
    }
}

impl EditedFile {
    /// Reads the `edits` with one call of git. Of more than `most` files, only the names are known.
    pub(super) fn read_all(edits: &[(&String, &FileEdit)], most: usize, root: &Root) -> Vec<Self> {
        let is_read: Vec<_> =
            (0..).zip(edits).map(|(nth, (path, _))| nth < most && may_be_read(root, path)).collect();
        let to_read = edits.iter().zip(&is_read).filter(|(_, is_read)| **is_read);
        let versions: Vec<_> =
            to_read.flat_map(|((_, edit), _)| edit.before.iter().chain(&edit.after)).collect();
        let mut contents = read_all(&versions, root).into_iter();

        let mut files = Vec::new();
        for (&(path, edit), is_read) in edits.iter().zip(is_read) {
            let [before, after] = [&edit.before, &edit.after].map(|version| match version {
                None => FileContent::NoFile,
                Some(_) if is_read => {
                    contents.next().flatten().map_or(FileContent::Unknown, FileContent::Bytes)
                }
                Some(_) => FileContent::Unknown,
            });
            files.push(Self { path: path.clone(), role: role_of(path), before, after });
        }
        files
    }

    pub fn kind_of_change(&self) -> &'static str {
        match (&self.before, &self.after) {
            (FileContent::NoFile, _) => "new",
            (_, FileContent::NoFile) => "deleted",
            _ => "changed",
        }
    }

    /// The product's code in one of its contents, less any tests. `None` if it is no code, or is not known.
    pub fn product_in(&self, content: &FileContent) -> Option<String> {
        let FileRole::Code(language) = self.role else { return None };
        let text = content.text()?;
        if language != Language::Rust {
            return Some(text);
        }
        let parts = rust::split(&text);
        Some(if rust::is_module_of_tests(&self.path, &parts.tests) { String::new() } else { parts.product })
    }
}

impl FileContent {
    /// Empty where there is no file.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::NoFile => Some(String::new()),
            Self::Unknown => None,
            Self::Bytes(bytes) => Some(encoding_rs::UTF_8.decode(bytes).0.into_owned()),
        }
    }

    /// Of the file at `path`, as it is now.
    pub fn on_disk(root: &Root, path: &str) -> Self {
        crate::project::tree::read(&root.path.join(path)).map_or(Self::NoFile, Self::Bytes)
    }
}

/// Less those that never run, which are a doubt of their own.
fn new_tests_in(files: &[EditedFile]) -> Vec<NewTest> {
    let with_tests = files.iter().filter(|file| file.role.language_of_tests().is_some());
    let suites = with_tests
        .filter_map(|file| ChangedSuite::read(&file.path, &file.before.text()?, &file.after.text()?));
    let comparison = suite::compare(suites.collect());

    let mut tests = Vec::new();
    for (path, test) in comparison.added() {
        if test.skips.iter().all(|skip| skip.condition.is_some()) {
            tests.push(NewTest { path: path.to_owned(), name: test.name.clone(), is_empty: test.is_empty });
        }
    }
    tests
}
