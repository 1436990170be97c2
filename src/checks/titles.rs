//! Finding an RSpec example's own title. RSpec prints it behind those of its groups, with only spaces between.

use std::path::Path;

use super::runners::TestRun;
use crate::project::tree;
use crate::suite::Suite;

/// Cuts each such failure's `function` down to the title that its file has.
pub(super) fn find_titles(run: &mut TestRun, root: &Path) {
    for failure in run.failures.iter_mut().filter(|failure| failure.function == failure.name) {
        let Some(file) = failure.file.as_deref().filter(|file| file.ends_with(".rb")) else { continue };
        let source = tree::read(&root.join(file)).unwrap_or_default();
        let titles =
            Suite::of_file(file, &String::from_utf8_lossy(&source)).tests.into_iter().map(|test| test.name);
        let fitting = titles.filter(|title| failure.name.ends_with(&format!(" {title}")));
        if let Some(title) = fitting.max_by_key(String::len) {
            failure.function = title;
        }
    }
}
