use super::{Fate::*, *};
use crate::plan::markdown;

fn between(before: &str, after: &str) -> Vec<Fate> {
    let before = markdown::read(before, None).unwrap().tasks;
    let earlier: Vec<_> =
        before.iter().map(|task| Earlier { text: &task.text, parent: task.parent }).collect();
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

#[test]
fn thousands_of_similar_tasks_are_told_apart() {
    let line = |n: usize, note: &str| format!("- [ ] Migrate table {n} to the new schema{note}\n");
    let before: String = (0..3000).map(|n| line(n, "")).collect();
    let after: String = (0..3000).rev().filter(|&n| n != 1234).map(|n| line(n, " (done)")).collect();
    let fates = between(&before, &after);
    assert_eq!(fates.iter().filter(|fate| matches!(fate, Kept(_))).count(), 2999);
    assert_eq!(fates[1234], Lost);
}
