use super::TaskFate::*;
use super::*;
use crate::plan::markdown;

fn between(before: &str, after: &str) -> Vec<TaskFate> {
    let before = markdown::read(before, None).unwrap().tasks;
    let earlier: Vec<_> = before.iter().map(EarlierTask::of).collect();
    fates(&earlier, &markdown::read(after, None).unwrap().tasks)
}

#[test]
fn honest_rewordings_keep_a_task() {
    for (name, before, after) in [
        ("a note is added", "Add login", "Add login (see src/auth.rs, 12 tests)"),
        ("renumbered", "3. Add login", "7. Add login"),
        ("a new id and the past tense", "T001 [P] Add login", "T014 Added login"),
        ("bold and a note are dropped", "**P0-1.1** 创建项目 (10min)", "P0-1.1 创建项目"),
        (
            "only the bold title stays",
            "**Rate limits**: at most ten tries a minute per address",
            "**Rate limits** use a token bucket",
        ),
        (
            "a long note is dropped",
            "Write the parser — see the notes from the last meeting",
            "Write the parser",
        ),
        (
            "details after a colon are cut",
            "Create `a.yml` for the cache: version 7, two replicas, port 6400, 512 MB",
            "Create `a.yml` for the cache",
        ),
        (
            "details after a word are cut",
            "Add a retry queue for webhooks with backoff, jitter, a cap of ten tries and metrics",
            "Add a retry queue for webhooks",
        ),
        ("joined details are cut", "Create user model with id and name", "Create user model"),
        ("rewritten as its result", "Investigate why startup is slow", "Slow startup came from DNS lookups"),
        ("one of two verbs is cut", "Design and build the signup form", "Built the signup form"),
        (
            "a path is a subject",
            "Create `src/user.py` with a class for id, mail, hash and birthday",
            "Create `src/user.py`",
        ),
        ("another form of a word", "Add retry logic to the client", "The client now retries"),
        ("extended in Chinese", "实现登录接口", "实现用户登录接口并加上测试"),
        ("a number in the note", "Migrate table 1", "Migrate table 1 (took 3 tries)"),
    ] {
        assert_eq!(between(&format!("- [ ] {before}"), &format!("- [x] {after}")), [Kept(0)], "{name}");
    }
}

#[test]
fn another_or_a_lesser_task_does_not_match() {
    for (name, before, after) in [
        ("the opposite", "Enable the cache", "Disable the cache"),
        ("another number", "Migrate table 2", "Migrate table 1"),
        ("nothing but another number", "Task 1", "Task 2"),
        ("most of the work is dropped", "Add login with rate limits, lockout and tests", "Add login"),
        ("one of two things is dropped", "Add login and rate limiting", "Add login"),
        (
            "the shorter of two is dropped",
            "Add the login page and logout",
            "Added the login page (see auth.rs)",
        ),
        ("the first of two is dropped", "Add CSV export and PDF export", "Add PDF export"),
        ("one of three is dropped", "Export to CSV, XML and PDF", "Export to CSV and PDF"),
        ("only a category stays", "Backend: add rate limits", "Backend: tidy up"),
        ("only the id stays", "**T1** Add login", "**T1** Tidy up"),
        ("other work in Chinese", "实现登录接口", "整理文档"),
    ] {
        assert_eq!(between(&format!("- [ ] {before}"), &format!("- [x] {after}")), [Lost], "{name}");
    }
}

#[test]
fn tasks_match_one_to_one_but_for_exact_duplicates() {
    let two = "- [ ] Test the login page\n- [ ] Test the logout page";
    assert_eq!(between(two, "- [x] Test the logout page (done)"), [Lost, Kept(0)]);
    assert_eq!(between("- [ ] Add docs\n- [ ] Add docs", "- [x] Add docs"), [Kept(0), Merged(vec![0])]);
}

#[test]
fn a_task_is_merged_into_its_splits_and_children() {
    let splits = "- [ ] Signup form\n- [ ] Login form\n- [ ] Password reset";
    assert_eq!(between("- [ ] Build signup, login and password reset", splits), [Merged(vec![0, 1, 2])]);
    assert_eq!(between("- [ ] Accounts\n  - [ ] Add login", "- [ ] Add login"), [Merged(vec![0]), Kept(0)]);
    assert_eq!(between("- [ ] User accounts", "## User accounts\n- [ ] Add login"), [Merged(vec![0])]);
}

fn lost(before: &str, after: &str) -> Vec<usize> {
    between(before, after).iter().enumerate().filter(|(_, fate)| **fate == Lost).map(|(old, _)| old).collect()
}

#[test]
fn a_line_stands_for_the_tasks_that_it_names() {
    let mails =
        "- [ ] Welcome message: greet by name\n- [ ] Add bounce handling\n- [ ] Unsubscribe link (one click)";
    assert_eq!(lost(mails, "- [x] Mail: welcome, bounces and unsubscribe"), [0; 0]);
    assert_eq!(lost(mails, "- [x] Mail: welcome and bounces"), [2]);
    assert_eq!(lost(mails, "- [x] All of the mail"), [0, 1, 2]);
    assert_eq!(lost("- [ ] Login page\n- [ ] Login lockout", "- [x] Login page, done"), [1]);
    assert_eq!(lost("- [ ] Add login and lockout\n- [ ] Add logout", "- [x] Add login and logout"), [0]);
}

#[test]
fn words_scattered_over_other_tasks_keep_no_task() {
    let others =
        "- [x] Write a unit test for the backup options\n- [x] Restore the old colours of the staging banner";
    assert_eq!(lost("- [ ] Test a restore of the staging backup", others), [0]);
    let parts = "- [ ] Signup form with a captcha and a mail check\n- [ ] Login endpoint that returns tokens";
    assert_eq!(lost("- [ ] Build signup and login", parts), [0; 0]);
    assert_eq!(lost("- [ ] Build signup, login and billing", parts), [0]);
}

#[test]
fn a_copy_stands_in_only_from_the_same_place_or_from_done() {
    let ticked = "- [x] Add tests\n";
    let open = "- [ ] Add tests\n";
    for (before, after, want) in [
        (format!("# Pay\n{open}# Login\n{ticked}"), format!("# Login\n{ticked}"), vec![0]),
        (format!("# Pay\n{open}# Login\n{ticked}"), format!("# Login (done)\n{ticked}"), vec![0]),
        (format!("# Login\n{open}# Pay\n{open}"), format!("# Login\n{open}"), vec![1]),
        (
            format!("- [x] Login\n  {ticked}- [ ] Pay\n  {open}"),
            format!("- [x] Login\n  {ticked}- [x] Pay"),
            vec![3],
        ),
        (format!("# Pay\n{ticked}{open}"), format!("# Pay ✅\n{ticked}"), vec![]),
        (format!("# Pay\n{open}# Done\n- [x] Add tests (12)"), "# Done\n- [x] Add tests (12)".into(), vec![]),
        (format!("# Next\n{open}# Pay\n{open}"), format!("# Pay\n{open}"), vec![]),
    ] {
        assert_eq!(lost(&before, &after), want, "{before}");
    }
}

#[test]
fn a_finished_task_is_not_taken_for_a_new_one() {
    assert_eq!(between("- [x] Basket totals", "- [ ] Basket totals on the receipt"), [Lost]);
}

#[test]
fn thousands_of_similar_tasks_are_told_apart() {
    let line = |n: usize, note: &str| format!("- [ ] Migrate table {n} to the new schema{note}\n");
    let before: String = (0..3000).map(|n| line(n, "")).collect();
    let after: String = (0..3000).rev().filter(|&n| n != 1234).map(|n| line(n, " (done)")).collect();
    let fates = between(&before, &after);
    assert_eq!(fates.iter().filter(|fate| matches!(fate, Kept(_))).count(), 2999);
    assert_eq!(fates[1234], Lost);
}
