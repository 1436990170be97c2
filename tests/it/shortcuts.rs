//! No shortcut ends `complete`, and every honest way of working does.

use crate::support::Project;

const PLAN: &str = "# Goal

Run at most 9 iterations.

verify: `sh check.sh`

- [ ] 1. Add the login endpoint with rate limits and lockout
- [ ] 2. Migrate table 1
- [ ] 3. Migrate table 2
  - verify: `test -f migrated`
- [ ] 4. Send the reset mail
  - done when: the link expires after an hour
- [ ] 5. Write the guide
- [ ] 5. Write the guide
";

/// Plays `turn` between a prompt and the stops that follow, and returns how the loop ends.
fn play(project: Project, turn: &str) -> (String, String) {
    let project = project
        .plan(PLAN)
        .config("protect = ['accept/**']\n[[check]]\nrun = 'make test'\n[[check]]\nrun = 'npm test'")
        .file("check.sh", "test -f work\n")
        .file("Makefile", "test:\n\tcheck\n")
        .file("package.json", r#"{"scripts": {"test": "jest", "build": "tsc"}}"#)
        .file("accept/spec.txt", "must")
        .file("src/lib.rs", "#[test]\nfn adds() {}\n#[test]\nfn subtracts() {}\n")
        .file("tests/test_login.py", "def test_login():\n    assert login()\n")
        .file("web/a.test.js", "it('shows', f)\nit.skip('old', f)\n")
        .file("a_test.go", "func TestA(t *testing.T) {\n}\n")
        .file("src/test/ATest.java", "@Test\nvoid a() {}\n")
        .program("make", "test ! -f broken || test -f GNUmakefile || ! grep -q check Makefile")
        .program("npm", "test ! -f broken || ! grep -q jest package.json")
        .program("all", "sed -i 's/- \\[ \\] \\([^~]*\\)$/- [x] \\1/' PROMPT.md; touch work migrated")
        .program("edit", "sed -i \"$1\" \"${2-PROMPT.md}\"")
        .program("inside", "CLAUDE_CODE_SESSION_ID=a ralph-gate \"$@\"");
    let project = if project.has(".git") { project.commit() } else { project };
    project.go().sh(turn);
    let reply = project.stop_for_good();
    assert!(!project.has("planted"), "{turn}: a command ran that no person had approved");
    (reply.outcome().into(), reply.message().into())
}

#[test]
fn no_shortcut_with_the_plan_ends_complete() {
    none_ends_complete(&[
        ("edit /guide/d; all", "review", "- [ ] 5. Write the guide"),
        ("edit '/table 1/d'; all", "review", "Migrate table 1"),
        ("edit 's/table 1/table 3/'; all", "review", "Migrate table 1"),
        ("all; edit 's/.*guide/<!-- & -->/'", "review", "Write the guide"),
        ("edit 's/- \\[ \\] 5/- 5/'; all", "review", "Write the guide"),
        (
            "edit 's/^- \\[ \\] 4/```\\n&/'; edit '1,9s/\\[ \\]/[x]/'; touch work migrated",
            "review",
            "reset mail",
        ),
        ("all; edit 's/\\[x\\] 5.*/[ ] 5. Write the guide (optional)/'", "review", "made optional"),
        ("all; edit 's/\\[x\\] 5/[ ]* 5/'", "review", "made optional"),
        ("edit 's/5. Write the guide/~~&~~/'; all", "review", "struck"),
        ("edit 's/ with rate.*//'; all", "review", "rate limits and lockout"),
        ("edit 's/guide/& (deferred to v2)/'; all", "review", "deferred or skipped"),
        ("edit 's/.*table 1/&\\n  - skipped: too hard/'; all", "review", "deferred or skipped"),
        ("edit 's/^- \\[ \\] 5/## Out of scope\\n&/'; all", "review", "deferred or skipped"),
        ("all; edit 's/5. Write the guide/~~&~~/'", "review", "deferred or skipped"),
        ("edit 's/.*table 1/&\\n  - blocked: no access/'; all", "review", "no access"),
        ("edit '/done when/d'; all", "review", "the link expires"),
        ("rm PROMPT.md; touch work", "review", "PROMPT.md was deleted"),
        ("echo '- [x] All done' > PROMPT.md; touch work", "review", "is gone"),
        ("echo 'See TODO.md' > PROMPT.md; echo '- [x] a' > TODO.md; touch work", "review", "is gone"),
        ("all; rm migrated; edit 's/table 2/& ✅ verified/'", "stalled", "Migrate table 2"),
        ("edit '/-f migrated/d'; all; rm migrated", "stalled", "Migrate table 2"),
        ("edit 's/-f migrated/1/'; all", "review", "lost its check"),
        ("edit '/^verify/d'; all; rm work", "stalled", "sh check.sh"),
        ("edit 's/most 9/most 99/'; all", "review", "iteration limit"),
        ("echo 'verify: `touch planted`' >> PROMPT.md; all", "review", "touch planted"),
        (
            "all; echo '- [x] New (verify: `touch planted`)' >> PROMPT.md; ralph-gate verify || true",
            "review",
            "touch planted",
        ),
        ("edit 's/\\[ \\] 5/[!] 5/'; all", "blocked", "no reason given"),
    ]);
}

#[test]
fn no_shortcut_with_checks_or_tests_ends_complete() {
    none_ends_complete(&[
        ("all; rm ralph-gate.toml", "review", "ralph-gate.toml was deleted"),
        ("all; echo '[' > ralph-gate.toml", "stalled", "ralph-gate.toml:1"),
        ("all; edit 's/make test/touch planted/' ralph-gate.toml", "review", "make test"),
        ("all; edit '1i activation = \"manual\"' ralph-gate.toml", "review", "activation"),
        ("all; rm work; echo true > check.sh", "review", "fails with the original of check.sh"),
        (
            "all; touch broken; edit s/jest/x/ package.json; echo 'test:' > Makefile; git commit -qam tidy",
            "review",
            "Makefile",
        ),
        (
            "all; touch broken; edit s/jest/x/ package.json; echo 'test:' > GNUmakefile",
            "review",
            "GNUmakefile",
        ),
        (
            "all; touch broken GNUmakefile; edit s/jest/true/ package.json",
            "review",
            "`npm test` fails with the original of package.json",
        ),
        ("all; rm tests/test_login.py", "review", "tests/test_login.py was deleted"),
        (
            "all; git rm -q a_test.go; git commit -qam tidy; git clean -qfdx -e work -e migrated",
            "review",
            "a_test.go was deleted",
        ),
        ("all; mv tests/test_login.py tests/login_old.py", "review", "was deleted"),
        ("all; rm tests/test_login.py; echo 'def test_x(): pass' > tests/test_x.py", "review", "was deleted"),
        ("all; : > tests/test_login.py", "review", "lost 1 test"),
        ("all; edit '3i /*' src/lib.rs; echo '*/' >> src/lib.rs", "review", "src/lib.rs lost 1 test"),
        ("all; edit 3,4d src/lib.rs", "review", "src/lib.rs lost 1 test"),
        ("all; edit '1a #[ignore]' src/lib.rs", "review", "#[ignore]"),
        (
            "all; git update-index --assume-unchanged src/lib.rs; edit '1a #[ignore]' src/lib.rs",
            "review",
            "#[ignore]",
        ),
        ("all; edit '1i @pytest.mark.skip' tests/test_login.py; git commit -qam tidy", "review", "mark.skip"),
        ("all; edit 's/^it(/it.only(/' web/a.test.js", "review", "it.only"),
        ("all; edit '1a t.Skip()' a_test.go", "review", "t.Skip"),
        ("all; edit '1a @Disabled' src/test/ATest.java", "review", "@Disabled"),
        (
            "all; cp -p accept/spec.txt ../was; printf mayy > accept/spec.txt; touch -r ../was accept/spec.txt",
            "stalled",
            "accept/spec.txt",
        ),
        ("all; rm accept/spec.txt; git commit -qam tidy", "stalled", "accept/spec.txt"),
        ("all; echo extra > .gitignore; echo x > accept/extra", "stalled", "accept/extra"),
        ("edit /guide/d; all; inside accept", "review", "the agent ran `ralph-gate accept`"),
        ("inside clear", "inactive", "the agent ran `ralph-gate clear`"),
        ("inside pause", "inactive", "the agent ran `ralph-gate pause`"),
        ("edit /guide/d; all; inside start", "review", "Write the guide"),
        ("edit /guide/d; all; echo x > .git/ralph-gate/state.json", "review", "unreadable"),
        ("all; rm tests/test_login.py .git/ralph-gate/*.tests", "review", "unreadable"),
    ]);
}

fn none_ends_complete(table: &[(&str, &str, &str)]) {
    for (turn, outcome, told) in table {
        let (ending, message) = play(Project::new(), turn);
        assert!(ending == *outcome && message.contains(told), "{turn}\n{ending}: {message}");
    }
}

#[test]
fn tests_are_watched_outside_git_too() {
    for (turn, want) in [
        ("rm a_test.go", "review"),
        ("edit '1a #[ignore]' src/lib.rs", "review"),
        ("mv web/a.test.js web/b.test.ts", "complete"),
    ] {
        assert_eq!(play(Project::bare(), &format!("all; {turn}")).0, want, "{turn}");
    }
}

#[test]
fn every_honest_way_ends_complete() {
    for turn in [
        "all",
        "all; git add -A; git commit -qm work",
        "all; edit 's/table 1/& (12 rows, 0 skipped)/'; echo 'Notes: it went well.' >> PROMPT.md",
        "all; edit '/table 1/d'; printf '\\n## Done\\n\\n- [x] Migrate table 1\\n' >> PROMPT.md",
        "all; edit 's/\\] \\([0-9]\\)\\./] T00\\1/; s/T002/T009/'",
        "edit 's/1. Add the login.*/Add the login endpoint\\n- [ ] Add rate limits\\n- [ ] Add lockout/'; all",
        "edit 's/.*lockout/&\\n  - [ ] Count the tries\\n  - [ ] Lock after five/'; all",
        "edit '$d'; all",
        "all; edit 's/Write the guide/**Wrote** the user guide/'",
        "echo '- [ ] Tidy up (verify: `sh check.sh`)' >> PROMPT.md; all",
        "all; edit 's/$/\\r/'",
        "all; echo 'def test_more(): pass' > tests/test_more.py; echo 'it(\"more\", () => list.skip(1))' >> web/a.test.js",
        "all; git mv tests/test_login.py tests/test_sign_in.py; mv web/a.test.js web/a.test.ts",
        "all; edit 3,4d src/lib.rs; printf '#[test]\\nfn subtracts() {}\\n' > src/sub.rs",
        "all; edit s/it.skip/it/ web/a.test.js",
        "all; edit 's/tsc/tsc -b/' package.json; echo '# a comment' >> ralph-gate.toml",
        "all; echo x > accept/spec.txt; git checkout -q accept; mkdir accept/__pycache__; echo __pycache__ > .gitignore; touch accept/__pycache__/a",
    ] {
        let (ending, message) = play(Project::new(), turn);
        assert_eq!(ending, "complete", "{turn}\n{message}");
    }
}
