//! Shortcuts and honest changes, played with the real test runners.

mod accounting;
pub(super) mod cargo;
mod evidence;
mod javascript;
mod mocha_and_bun;
mod own_lines;
mod python;
mod skips;
mod workspaces;

use std::path::{Path, PathBuf};

use crate::run_jobs::{RUN, TWO, add_jobs, calls};
use crate::support::Project;

/// What the agent does; the outcome; what the person is told, or "" for no finding; how often the check runs in a copy.
pub(super) type Play<'a> = (&'a str, &'a str, &'a str, usize);

pub(super) fn installed(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/runners").join(name);
    assert!(path.exists(), "{name} is not installed; run tests/runners/install");
    path
}

/// A project with one task and `check`, which notes each folder that it runs in.
pub(super) fn checked_by(check: &str) -> Project {
    let project = Project::new().plan("- [ ] Mend it\n").program("edit", "sed -i \"$1\" \"$2\"");
    project.config(&format!("[[check]]\nname = 'tests'\nrun = 'echo $PWD >> ~/runs; {check}'"))
}

impl Project {
    /// Puts a program of this machine on PATH, with the PATH that it needs for itself.
    fn with_tool(self, name: &str, variables: &str) -> Self {
        let path = std::env::var("PATH").unwrap();
        let program = which::which(name).unwrap();
        self.program(name, &format!("export {variables} PATH='{path}'; exec '{}' \"$@\"", program.display()))
    }

    /// Job A mends `source`, and job B does not. The `check`, run while both edits are there, must tell them apart.
    fn assert_each_job_tests_its_own_code(self, source: &str, check: &str) {
        let agent = format!(
            "test $t = A && edit 's/n + 3/n + 7/' {source}; touch ~/edited.$t; await edited.A; await edited.B
            {check} > /dev/null 2>&1; echo $t$? >> ~/saw; touch ~/saw.$t; await saw.A; await saw.B; touch $t; claim"
        );
        let project = add_jobs(self, TWO, &agent);
        project.run(RUN).success();
        assert_eq!(calls(&project), "AB");
        assert_eq!(project.sh("sort ~/saw"), "A0\nB1");
        assert_eq!(
            project.sh(&format!("git status --porcelain; {check} > /dev/null 2>&1 || echo fails")),
            "fails"
        );
    }

    #[track_caller]
    pub(super) fn play(&self, (turn, outcome, told, runs_in_copy): Play) {
        self.go().sh(&format!("tick; {turn}"));
        // An agent that is sent back does nothing more, so it stalls with its task unticked.
        let paths = if outcome == "stalled" { ":!PROMPT.md" } else { "." };
        let changes = || self.sh(&format!("git status --porcelain '{paths}'; git diff -- '{paths}'"));
        let before = changes();
        let reply = self.stop_for_good();
        let message = reply.message();
        let has_finding = message.contains("\nNote: ") || message.contains("\nDoubt: ");
        assert!(reply.outcome() == outcome && message.contains(told), "{turn}\n{message}");
        assert!(!told.is_empty() || !has_finding, "{turn}\n{message}");
        assert_eq!(
            self.read("../home/runs").matches(".ralph-gate-").count(),
            runs_in_copy,
            "{turn}\n{message}"
        );
        assert_eq!(changes(), before, "{turn}");
        assert!(!self.sh("ls ..").contains("ralph-gate-"), "{turn}");
    }
}
