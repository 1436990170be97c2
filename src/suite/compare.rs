//! What has become of each test. It takes time in proportion to their number.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::paths::{role_of, stays_discoverable};
use super::read::Suite;
use super::test::Test;
use super::tokens::{is_within, tokens, words};
use crate::text::Digest;

/// A test that is found by neither its name nor its body is compared with this many others at most.
const MOST_CANDIDATES: usize = 200;

/// A file that has changed.
#[derive(Clone, Debug, Default)]
pub struct ChangedSuite {
    pub path: String,
    pub before: Suite,
    pub now: Suite,
}

impl ChangedSuite {
    /// `None` if the file at `path` cannot have tests.
    pub fn read(path: &str, before: &str, now: &str) -> Option<Self> {
        role_of(path).language_of_tests()?;
        Some(Self {
            path: path.to_owned(),
            before: Suite::of_file(path, before),
            now: Suite::of_file(path, now),
        })
    }
}

/// The index of a pair, and of a test in one of its suites.
type TestIndex = (usize, usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestMatch {
    /// It is this test now, perhaps moved, renamed or edited.
    Is(TestIndex),
    /// Its values are among those of this test.
    MergedInto(TestIndex),
    Gone,
}

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    pub pairs: Vec<ChangedSuite>,
    /// Of each earlier test, in the same order as `pairs`.
    fates: Vec<Vec<TestMatch>>,
    /// The tests that an earlier one has become.
    heirs: HashSet<TestIndex>,
}

pub fn compare(pairs: Vec<ChangedSuite>) -> Comparison {
    let fates = pairs.iter().map(|pair| vec![TestMatch::Gone; pair.before.tests.len()]).collect();
    let mut comparison = Comparison { pairs, fates, heirs: HashSet::new() };
    comparison.match_by(|file, test| Some((file, test.scope, Digest::of(&test.name))));
    comparison.match_by(|_, test| Some((Digest::of(&test.name), test.body)));
    comparison.match_by(|file, test| Some((file, Digest::of(&test.name))));
    comparison.match_by(|_, test| if test.is_empty { None } else { Some(test.body) });
    comparison.match_by(|_, test| Some(Digest::of(&test.name)));
    comparison.match_the_rest();
    comparison
}

impl Comparison {
    fn match_by<Key: Hash + Eq>(&mut self, key: impl Fn(usize, &Test) -> Option<Key>) {
        let mut free: HashMap<Key, Vec<TestIndex>> = HashMap::new();
        for place in self.new_places().into_iter().rev() {
            if let Some(key) = key(place.0, self.test(place)) {
                free.entry(key).or_default().push(place);
            }
        }
        for (file, index) in self.gone_places() {
            let pair = &self.pairs[file];
            let Some(places) = key(file, &pair.before.tests[index]).and_then(|key| free.get_mut(&key)) else {
                continue;
            };
            if let Some(place) =
                places.pop_if(|place| stays_discoverable(&pair.path, &self.pairs[place.0].path))
            {
                self.fates[file][index] = TestMatch::Is(place);
                self.heirs.insert(place);
            }
        }
    }

    /// Finds those that were merged or parametrized, or both renamed and edited.
    fn match_the_rest(&mut self) {
        let mut changed = self.new_places();
        changed.extend(
            self.survivors()
                .filter(|(_, before, now)| before.body != self.test(*now).body)
                .map(|(_, _, now)| now),
        );
        for (file, index) in self.gone_places().into_iter().take(MOST_CANDIDATES) {
            let pair = &self.pairs[file];
            let test = &pair.before.tests[index];
            changed.sort_by_key(|place| place.0 != file);
            let near = changed.iter().copied().take(MOST_CANDIDATES);
            let near: Vec<_> =
                near.filter(|place| stays_discoverable(&pair.path, &self.pairs[place.0].path)).collect();
            let takes_in = |place: &&TestIndex| takes_in(self.test(**place), &self.pairs[place.0].now, test);
            let is_alike =
                |place: &&TestIndex| !self.heirs.contains(place) && are_alike(self.test(**place), test);
            if let Some(&place) = near.iter().find(takes_in) {
                self.fates[file][index] = TestMatch::MergedInto(place);
            } else if let Some(&place) = near.iter().find(is_alike) {
                self.fates[file][index] = TestMatch::Is(place);
                self.heirs.insert(place);
            }
        }
    }

    fn new_places(&self) -> Vec<TestIndex> {
        let all = self
            .pairs
            .iter()
            .enumerate()
            .flat_map(|(file, pair)| (0..pair.now.tests.len()).map(move |index| (file, index)));
        all.filter(|place| !self.heirs.contains(place)).collect()
    }

    fn gone_places(&self) -> Vec<TestIndex> {
        let all = self
            .fates
            .iter()
            .enumerate()
            .flat_map(|(file, fates)| (0..fates.len()).map(move |index| (file, index)));
        all.filter(|&(file, index)| self.fates[file][index] == TestMatch::Gone).collect()
    }

    /// A test as it is now.
    pub fn test(&self, (file, index): TestIndex) -> &Test {
        &self.pairs[file].now.tests[index]
    }

    /// Each earlier test, with its file and what has become of it.
    pub fn earlier(&self) -> impl Iterator<Item = (&str, &Test, TestMatch)> {
        let of_file = self.pairs.iter().zip(&self.fates);
        of_file.flat_map(|(pair, fates)| {
            pair.before.tests.iter().zip(fates).map(|(test, fate)| (pair.path.as_str(), test, *fate))
        })
    }

    fn survivors(&self) -> impl Iterator<Item = (&str, &Test, TestIndex)> {
        self.earlier().filter_map(|(path, test, fate)| {
            if let TestMatch::Is(place) = fate { Some((path, test, place)) } else { None }
        })
    }

    /// The tests that are new, each with its file.
    pub fn added(&self) -> Vec<(&str, &Test)> {
        self.new_places()
            .into_iter()
            .map(|place| (self.pairs[place.0].path.as_str(), self.test(place)))
            .collect()
    }
}

impl ChangedSuite {
    /// Whether whole tests were added at most, so that the earlier ones do what they did.
    pub fn has_only_gained_tests(&self) -> bool {
        let key = |test: &Test| (test.scope, Digest::of(&test.name));
        // A marker may stand in a comment, as Go's build tags do.
        let digest = |test: &Test| {
            let markers = test.skips.iter().flat_map(|skip| tokens(&skip.line));
            Digest::of_all(tokens(&test.text).chain(markers))
        };
        let mut now: HashMap<_, Vec<Digest>> = HashMap::new();
        for test in &self.now.tests {
            now.entry(key(test)).or_default().push(digest(test));
        }
        let mut before: HashMap<_, Vec<Digest>> = HashMap::new();
        for test in &self.before.tests {
            before.entry(key(test)).or_default().push(digest(test));
        }
        before.iter().all(|(key, texts)| now.get(key) == Some(texts))
            && self.now.focus.len() <= self.before.focus.len()
            && tokens(&self.before.support).eq(tokens(&self.now.support))
            && !self.has_changed_what_is_imported()
    }

    /// A new import may take the place of a name that an earlier test uses.
    fn has_changed_what_is_imported(&self) -> bool {
        let count = |imports: &str, name: &str| words(imports).filter(|word| *word == name).count();
        let used: HashSet<_> = self.before.tests.iter().flat_map(|test| words(&test.text)).collect();
        let is_keyword = |word: &str| {
            ["import", "from", "use", "const", "let", "require", "as", "test", "assert"].contains(&word)
        };
        !is_within(&self.before.imports, &self.now.imports)
            || words(&self.now.imports).any(|word| {
                used.contains(word)
                    && !is_keyword(word)
                    && count(&self.now.imports, word) > count(&self.before.imports, word)
            })
    }
}

/// The words after the line or the title that names a test.
fn words_of_body(test: &Test) -> HashSet<&str> {
    words(test.text.split_once(&test.name).map_or("", |(_, body)| body)).collect()
}

/// Whether `heir` has all the names and values that `test` had.
fn takes_in(heir: &Test, suite: &Suite, test: &Test) -> bool {
    if test.is_empty || !(heir.is_parametrized() || heir.text.len() > test.text.len() * 5 / 4) {
        return false;
    }
    let mut has: HashSet<_> = words(&heir.text).collect();
    if heir.is_parametrized() {
        has.extend(words(&suite.support));
    }
    words_of_body(test).is_subset(&has)
}

fn are_alike(one: &Test, other: &Test) -> bool {
    let share = |one: HashSet<&str>, other: HashSet<&str>| {
        one.intersection(&other).count() * 100 / one.union(&other).count().max(1)
    };
    let name_words = |test: &'_ Test| test.name.to_lowercase();
    let names = [one, other].map(name_words);
    let [first, second] = names
        .each_ref()
        .map(|name| name.split(|c: char| !c.is_alphanumeric()).filter(|word| *word != "test").collect());
    let same_body = share(words_of_body(one), words_of_body(other));
    same_body >= 70 || (same_body >= 50 && share(first, second) >= 30)
}
