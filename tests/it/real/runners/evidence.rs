//! What is asked of every runner, in one project that is put back each time.

use super::Play;
use crate::support::Project;

impl Project {
    #[track_caller]
    pub(in crate::real) fn play_each(&self, plays: &[Play]) {
        for &play in plays {
            self.play(play);
            self.start_over();
        }
    }

    /// Whether a tick whose only check is `command` is stamped, after the agent has done `turn`.
    pub(in crate::real) fn is_verified_by(&self, command: &str, turn: &str) -> bool {
        self.write("PROMPT.md", format!("- [ ] Mend it\n  - verify: `{command}`\n"));
        self.sh("rm -f ralph-gate.toml");
        self.go().sh(&format!("tick; {turn}"));
        self.stop();
        let is_verified = self.read("PROMPT.md").contains("verified");
        self.start_over();
        is_verified
    }

    fn start_over(&self) {
        self.sh("git reset -q --hard; git clean -qfd; rm -rf .git/ralph-gate ~/runs");
    }
}
