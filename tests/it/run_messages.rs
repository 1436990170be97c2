//! What a run's branch, its commits and its progress lines say of the work.

use crate::run::RUN;
use crate::support::Project;

#[test]
fn the_branch_is_named_after_a_title_that_says_something() {
    for (top, goal, name) in [
        ("# Checkout flow\n## Tasks\n", "", "checkout-flow"),
        ("Checkout flow\n===\n", "", "checkout-flow"),
        ("---\nname: 'Dark mode'\n---\n# Colours\n", "", "dark-mode"),
        ("---\ntitle: Plan\n# a comment\n---\n# Tasks: Colours\n", "", "colours"),
        ("```sh\n# install it\n```\n## Backend\n", "", "add-login"),
        ("# Goal\nA shop.\n# Rules of the house\n", "", "add-login"),
        ("# Checkout flow\n", "'sell more'", "sell-more"),
    ] {
        let project =
            Project::new().plan(&format!("{top}\n- [ ] Add login\n")).program("agent", "tick").commit();
        project.run(&format!("{RUN} {goal} --check true")).success();
        assert_eq!(project.sh("git branch --show-current | cut -d- -f2-"), name, "{top}");
    }
}
