//! The runners that are slow to install. `.ci/rest` plays with them.

mod cmake;
mod dotnet;
mod go;
mod jvm;
mod nextest;
mod php;
mod ruby;

use std::path::Path;

use super::runners::installed;
use crate::support::Project;

impl Project {
    /// Puts each of `names` from Debian's packages on PATH.
    fn with_debians(mut self, names: &[&str]) -> Self {
        for name in names {
            let program = Path::new("/usr/bin").join(name);
            assert!(program.exists(), "{name} is not installed; run tests/runners/install-rest");
            self = self.program(name, &format!("PATH=/usr/bin:/bin exec '{}' \"$@\"", program.display()));
        }
        self
    }

    /// Puts the program at `path` in `tests/runners/rest` on PATH, with `variables`.
    fn with_installed(self, path: &str, variables: &str) -> Self {
        let program = installed(&format!("rest/{path}"));
        let search = format!("{}:/usr/bin:/bin", installed("rest/bin").display());
        let script = format!("export PATH='{search}' {variables}; exec '{}' \"$@\"", program.display());
        self.program(path.rsplit('/').next().unwrap(), &script)
    }
}
