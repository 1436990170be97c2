//! What a pull request's body must not hold.

use predicates::str::contains;

use crate::morning::assert_has;
use crate::run::{RUN, scripted};
use crate::support::Project;

const BOTH: [&str; 2] = ["report --markdown", "verify --since main --markdown"];

fn body(project: &Project, command: &str) -> String {
    project.sh(&format!("ralph-gate {command} || test $? != 2"))
}

#[test]
fn no_text_of_the_plan_or_the_agent_becomes_html_a_mention_or_a_closed_issue() {
    let nasty = "<img src=x> @ann Closes #1 | GH-2 https://github.com/a/b/issues/3 [x](y) <!--";
    let agent =
        format!("echo 1 > '@ann #1 <b>.txt'; only-tick; echo '- [!] Ask\n  - blocked: {nasty}' >> PROMPT.md");
    let project = scripted("agent", &agent).plan(&format!("- [ ] `@ann` {nasty} -->\n")).commit();
    project.run(RUN).code(4);
    for command in BOTH {
        let body = body(&project, command);
        assert_has(&body, &["&lt;img src=x&gt; @&NoBreak;ann Closes #&NoBreak;1 \\|"]);
        for live in ["<img", "<b>", "<!--", "@ann", "#1", "GH-2", "://", "github.com", "[x]("] {
            assert!(!body.contains(live), "{live} in {body}");
        }
    }
}

#[test]
fn it_holds_no_secret_and_no_path_of_the_machine() {
    let said = "see $PWD/a.py, $HOME/.netrc, $(cut -d= -f2 .env), $MY_TOKEN and ghp_0123456789abcdefghij -I$HOME/inc";
    let agent = format!("only-tick; touch out-$MY_TOKEN.json; echo \"  - because: {said}\" >> PROMPT.md");
    let project = scripted("agent", &agent)
        .plan("- [ ] Add login\n")
        .file(".gitignore", ".env\n")
        .file(".env", "API_KEY=k3y-from-the-file-77\n")
        .env("MY_TOKEN", "t0ken-from-the-environment")
        .commit();
    project.gate(RUN).output().unwrap();
    assert!(!project.sh("git log").contains("ghp_"));
    for command in BOTH {
        let body = body(&project, command);
        assert_has(&body, &["see a.py, …/.netrc, \\[masked\\], \\[masked\\] and \\[masked\\]"]);
        for leak in ["k3y-from", "t0ken-from", "ghp_", project.beside("").to_str().unwrap()] {
            assert!(!body.contains(leak), "{leak} in {body}");
        }
    }
}

#[test]
fn it_stays_under_githubs_limit_and_keeps_every_row_that_fits() {
    for (tasks, last_row) in [(200, "| Task 200 "), (2000, "more tasks, for which there is no room here")] {
        let plan: String = (1..=tasks).map(|n| format!("- [ ] Task {n} {}\n", "wörd ".repeat(100))).collect();
        let project = Project::new().plan(&plan).commit();
        project.go().sh("git switch -qc work; sed -i 's/\\[ \\]/[x]/' PROMPT.md; echo 1 > a.py; git add -A; git commit -qm all");
        project.stop().is("complete");
        for command in BOTH {
            let body = body(&project, command);
            assert!(body.len() < 65_536, "{} bytes", body.len());
            assert_has(&body, &["| Task 1 ", last_row, &project.sh("git rev-parse HEAD")]);
        }
    }
}

#[test]
fn with_nothing_to_tell_nothing_is_piped_on() {
    let project = Project::new().commit();
    project.run("report --markdown").code(2).stdout("").stderr(contains("verify --since main --markdown"));
    project.run("verify --markdown").code(2).stdout("").stderr(contains("PROMPT.md"));
    project.run("verify --since nowhere --markdown").code(2).stdout("").stderr(contains("is no commit here"));
}
