//! What checkpoints leave out, and what a rollback has done.

use crate::run::rollback::{PlanOutsideGit, RolledBack};
use crate::run::{Omission, WhyLeftOut};
use crate::text::some_of;

/// A sentence for those that the agent has committed, and one for the rest.
pub fn omissions(all: &[Omission]) -> Vec<String> {
    let list = |was_committed: bool| -> Vec<String> {
        let these = all.iter().filter(|omission| omission.was_committed == was_committed);
        these.map(|omission| format!("{} ({})", omission.path, why(omission.why))).collect()
    };
    let mut sentences = Vec::new();
    let committed = list(true);
    if !committed.is_empty() {
        sentences.push(format!(
            "the agent itself committed {}. Checkpoints leave that out, but it is in the branch's history: squash before you push.",
            some_of(&committed)
        ));
    }
    let left_out = list(false);
    if !left_out.is_empty() {
        let has_secret = all.iter().any(|omission| omission.why == WhyLeftOut::Secret);
        let advice = if has_secret { "" } else { " Commit it yourself if it belongs there." };
        sentences
            .push(format!("left out of the checkpoints, and still on disk: {}.{advice}", some_of(&left_out)));
    }
    sentences
}

fn why(why: WhyLeftOut) -> &'static str {
    match why {
        WhyLeftOut::WasIgnored => "git ignored it before",
        WhyLeftOut::LocalSettings => "your own settings",
        WhyLeftOut::Credential => "looks like a credential",
        WhyLeftOut::Secret => "holds a secret from a file that git ignores",
        WhyLeftOut::Dependencies => "dependencies",
        WhyLeftOut::Large => "over 50 MB",
        WhyLeftOut::NohupOutput => "the output of nohup",
    }
}

pub fn unheld(repositories: &[String]) -> String {
    format!("The checkpoints do not hold the files in {}: a repository of its own.", some_of(repositories))
}

pub fn rolled_back(done: &RolledBack) -> String {
    let RolledBack { branch, iteration, commit, kept, .. } = done;
    let mut lines = vec![format!("{branch} is back at iteration {iteration} ({commit:.8}).")];
    match &done.plan {
        Some(PlanOutsideGit::Restored { name, later_version }) => {
            lines.push(format!("Git does not hold {name}, so it was put back from a copy."));
            if let Some(path) = later_version {
                lines.push(format!("Its later version is kept as {}", path.display()));
            }
        }
        Some(PlanOutsideGit::NoCopy { name }) => lines.push(format!(
            "Git does not hold {name} and there is no copy of it, so untick the later tasks yourself."
        )),
        None => {}
    }
    if !done.repositories.is_empty() {
        lines.push(format!("{} Nothing there was rolled back.", unheld(&done.repositories)));
    }
    lines.extend(
        omissions(&done.omissions).iter().chain(&done.news).map(|sentence| format!("note: {sentence}")),
    );
    lines.push(format!("The later work is kept on the branch {kept}"));
    lines.join("\n")
}
