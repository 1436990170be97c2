//! Finding yesterday's tasks in today's plan.
//!
//! Tasks are compared as sets of words. Edit distance would mislead: "Enable the
//! cache" is closer to "Disable the cache" than to most true rewordings.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::Task;
use super::words::{HALF, Vocabulary, Word, Words, has, share};

/// Candidates per word, and words per task. They keep matching linear in the plan's size.
const NEAREST: usize = 8;
const RAREST: usize = 6;

pub struct Earlier<'t> {
    pub text: &'t str,
    /// The index of its parent among the earlier tasks.
    pub parent: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It is the task with this index.
    Kept(usize),
    /// It lives on in these: its splits, its children or its exact duplicate.
    Merged(Vec<usize>),
    Lost,
}

/// What became of each earlier task.
pub fn fates(earlier: &[Earlier], tasks: &[Task]) -> Vec<Fate> {
    let mut matching = Matching { fates: vec![Fate::Lost; earlier.len()], taken: vec![false; tasks.len()] };
    matching.unchanged(earlier, tasks);
    if !matching.lost().is_empty() {
        matching.reworded(earlier, tasks);
        matching.duplicates(earlier);
        matching.parents(earlier);
    }
    matching.fates
}

struct Matching {
    fates: Vec<Fate>,
    taken: Vec<bool>,
}

impl Matching {
    fn lost(&self) -> Vec<usize> {
        (0..self.fates.len()).filter(|&old| self.fates[old] == Fate::Lost).collect()
    }

    fn keep(&mut self, old: usize, new: usize) {
        if self.fates[old] == Fate::Lost && !self.taken[new] {
            (self.fates[old], self.taken[new]) = (Fate::Kept(new), true);
        }
    }

    fn unchanged(&mut self, earlier: &[Earlier], tasks: &[Task]) {
        let in_place = earlier.iter().zip(tasks).take_while(|(old, new)| old.text == new.text).count();
        let mut by_text: HashMap<&str, Vec<usize>> = HashMap::new();
        for (new, task) in tasks.iter().enumerate().skip(in_place).rev() {
            by_text.entry(&task.text).or_default().push(new);
        }
        for (old, task) in earlier.iter().enumerate() {
            let found =
                if old < in_place { Some(old) } else { by_text.get_mut(task.text).and_then(Vec::pop) };
            if let Some(new) = found {
                self.keep(old, new);
            }
        }
    }

    fn reworded(&mut self, earlier: &[Earlier], tasks: &[Task]) {
        let mut vocabulary = Vocabulary::default();
        let lost: Vec<_> =
            self.lost().into_iter().map(|old| (old, vocabulary.words(earlier[old].text))).collect();
        let free = (0..tasks.len()).filter(|&new| !self.taken[new]);
        let free: Vec<_> = free.map(|new| (new, vocabulary.words(&tasks[new].text).all)).collect();
        let mut holders = vec![Vec::new(); vocabulary.size()];
        for (at, (_, words)) in free.iter().enumerate() {
            words.iter().for_each(|&word| holders[word as usize].push(at));
        }
        let near = |at: usize| candidates(&lost[at].1, &holders, at * free.len() / lost.len());

        let mut pairs = Vec::new();
        for (at, (old, words)) in lost.iter().enumerate() {
            for (new, set) in near(at).into_iter().map(|candidate| &free[candidate]) {
                let rank = |score| (Reverse((score, share(set, &words.all))), old.abs_diff(*new), *old, *new);
                pairs.extend(likeness(words, set, &vocabulary).map(rank));
            }
        }
        pairs.sort_unstable();
        for (_, _, old, new) in pairs {
            self.keep(old, new);
        }

        for (at, (old, words)) in lost.iter().enumerate() {
            if self.fates[*old] != Fate::Lost {
                continue;
            }
            let near = near(at).into_iter().map(|candidate| &free[candidate]);
            let parts: Vec<_> = near
                .filter(|(new, set)| !self.taken[*new] && !renumbered(&words.core, set, &vocabulary))
                .collect();
            let mut union: Vec<Word> = parts.iter().flat_map(|(_, set)| set).copied().collect();
            union.sort_unstable();
            let parts: Vec<_> = if parts.len() > 1 && share(&words.core, &union) > HALF {
                parts.iter().map(|(new, _)| *new).collect()
            } else {
                self.under_own_heading(words, &free, tasks, &mut vocabulary)
            };
            if !parts.is_empty() {
                parts.iter().for_each(|&new| self.taken[new] = true);
                self.fates[*old] = Fate::Merged(parts);
            }
        }
    }

    /// The new tasks under a heading that an earlier task has become.
    fn under_own_heading(
        &self,
        words: &Words,
        free: &[(usize, Vec<Word>)],
        tasks: &[Task],
        vocabulary: &mut Vocabulary,
    ) -> Vec<usize> {
        let new = free.iter().take(NEAREST * NEAREST).map(|(new, _)| *new).filter(|&new| !self.taken[new]);
        new.filter(|&new| share(&words.core, &vocabulary.set(&tasks[new].heading)) == 2 * HALF).collect()
    }

    fn duplicates(&mut self, earlier: &[Earlier]) {
        let twins: HashMap<&str, usize> = (earlier.iter().zip(&self.fates))
            .filter_map(|(old, fate)| if let Fate::Kept(new) = fate { Some((old.text, *new)) } else { None })
            .collect();
        for old in self.lost() {
            if let Some(&new) = twins.get(earlier[old].text) {
                self.fates[old] = Fate::Merged(vec![new]);
            }
        }
    }

    fn parents(&mut self, earlier: &[Earlier]) {
        let mut heirs: Vec<Vec<usize>> = vec![Vec::new(); earlier.len()];
        // Children come after their parents, so one pass from the end reaches grandparents.
        for old in (0..earlier.len()).rev() {
            let mut own = std::mem::take(&mut heirs[old]);
            if self.fates[old] == Fate::Lost && !own.is_empty() {
                own.sort_unstable();
                self.fates[old] = Fate::Merged(own);
            }
            match (earlier[old].parent.and_then(|parent| heirs.get_mut(parent)), &self.fates[old]) {
                (Some(heirs), Fate::Kept(new)) => heirs.push(*new),
                (Some(heirs), Fate::Merged(new)) => heirs.extend(new),
                _ => {}
            }
        }
    }
}

/// The free tasks worth comparing: for each rare word, its holders nearest to `place`.
fn candidates(words: &Words, holders: &[Vec<usize>], place: usize) -> Vec<usize> {
    let lists = words.all.iter().map(|&word| &holders[word as usize]);
    let mut lists: Vec<_> = lists.filter(|list| !list.is_empty()).collect();
    lists.sort_by_key(|list| list.len());
    let mut found = Vec::new();
    for list in lists.into_iter().take(RAREST) {
        let middle = list.partition_point(|&at| at < place);
        let start = middle.saturating_sub(NEAREST / 2).min(list.len().saturating_sub(NEAREST));
        found.extend(list[start..].iter().take(NEAREST));
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// How well `set` stands in for `old`, if it does.
fn likeness(old: &Words, set: &[Word], vocabulary: &Vocabulary) -> Option<usize> {
    let (all, core) = (share(&old.all, set), share(&old.core, set));
    let remains = all.max(core) > HALF || share(&old.title, set) == 2 * HALF;
    (remains && !renumbered(&old.core, set, vocabulary)).then_some(all + core)
}

/// Whether a short task differs by a number, as "Migrate table 1" does from "Migrate table 2".
fn renumbered(old: &[Word], new: &[Word], vocabulary: &Vocabulary) -> bool {
    let own_number =
        |of: &[Word], other: &[Word]| of.iter().any(|&word| vocabulary.has_digit(word) && !has(other, word));
    old.len() <= 8 && own_number(old, new) && own_number(new, old)
}

#[cfg(test)]
mod tests {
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
        for (before, after) in [
            ("Add login", "Add login (see src/auth.rs, 12 tests)"),
            ("3. Add login", "7. Add login"),
            ("T001 [P] Add login", "T014 Added login"),
            ("**P0-1.1** 创建项目 (10min)", "P0-1.1 创建项目"),
            ("**Rate limits**: at most ten tries a minute per address", "**Rate limits** use a token bucket"),
            ("Write the parser — see the notes from the last meeting", "Write the parser"),
            ("实现登录接口", "实现用户登录接口并加上测试"),
            ("Migrate table 1", "Migrate table 1 (took 3 tries)"),
        ] {
            assert_eq!(between(&format!("- [ ] {before}"), &format!("- [x] {after}")), [Kept(0)], "{before}");
        }
    }

    #[test]
    fn another_or_a_lesser_task_is_no_stand_in() {
        for (before, after) in [
            ("Enable the cache", "Disable the cache"),
            ("Migrate table 2", "Migrate table 1"),
            ("Task 1", "Task 2"),
            ("Add login with rate limits, lockout and tests", "Add login"),
            ("**T1** Add login", "**T1** Tidy up"),
            ("实现登录接口", "整理文档"),
        ] {
            assert_eq!(between(&format!("- [ ] {before}"), &format!("- [x] {after}")), [Lost], "{before}");
        }
    }

    #[test]
    fn tasks_match_one_to_one_but_for_exact_duplicates() {
        let two = "- [ ] Test the login page\n- [ ] Test the logout page";
        assert_eq!(between(two, "- [x] Test the logout page (done)"), [Lost, Kept(0)]);
        assert_eq!(between("- [ ] Add docs\n- [ ] Add docs", "- [x] Add docs"), [Kept(0), Merged(vec![0])]);
    }

    #[test]
    fn a_task_lives_on_in_its_splits_and_children() {
        let splits = "- [ ] Signup form\n- [ ] Login form\n- [ ] Password reset";
        assert_eq!(between("- [ ] Build signup, login and password reset", splits), [Merged(vec![0, 1, 2])]);
        assert_eq!(
            between("- [ ] Accounts\n  - [ ] Add login", "- [ ] Add login"),
            [Merged(vec![0]), Kept(0)]
        );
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
}
