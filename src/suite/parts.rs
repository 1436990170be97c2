//! Which part of another file is one test's own: its snapshot, its data, or a helper that it names.

use std::collections::HashSet;

use super::tokens::words;
use crate::text::{file_name, group, has_name, pattern};

/// What is known of a test that has failed.
pub struct KnownTest<'a> {
    pub file: &'a str,
    /// The runner's name for it, with its groups and without its file.
    pub title: &'a str,
    pub function: &'a str,
    /// Its source and its failure.
    pub text: &'a str,
}

impl KnownTest<'_> {
    /// Its part of the snapshot or data at `path`. That is empty if it has none.
    pub fn part_of_data(&self, path: &str, content: &str) -> String {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let entries = entries_in(content);
        if !entries.is_empty() {
            let is_of_its_file = name.starts_with(&format!("{}.", stem(self.file)));
            let is_beside =
                folder.trim_end_matches("__snapshots__").trim_end_matches('/') == folder_of(self.file);
            let own = entries.iter().filter(|(key, _)| is_of_its_file && is_beside && self.has_key(key));
            return own.map(|(_, entry)| entry.as_str()).collect();
        }
        if !has_name(self.text, name) && !self.gives_its_name_to(path) {
            return String::new();
        }
        // insta begins with where the snapshot was taken.
        let header = if name.ends_with(".snap") { content.split_once("\n---\n") } else { None };
        header.map_or(content, |(_, value)| value).to_owned()
    }

    /// Whether [`Self::part_of_data`] could find anything, so that the file is worth reading.
    pub fn may_have_part_of(&self, path: &str) -> bool {
        let name = file_name(path);
        name.starts_with(stem(self.file)) || has_name(self.text, name) || self.gives_its_name_to(path)
    }

    /// A snapshot's key is the title, and perhaps a hint that the test gives.
    fn has_key(&self, key: &str) -> bool {
        let hints = [": ", " > "].into_iter().filter_map(|sign| key.rsplit_once(sign));
        let without_hint = hints.filter(|(_, hint)| self.quotes(hint)).map(|(title, _)| title);
        without_hint.chain([key]).any(|title| words(title).eq(words(self.title)))
    }

    /// As with `testdata/TestTotal.golden`, or insta's `snapshots/shop__cart__tests__total-2.snap`.
    fn gives_its_name_to(&self, path: &str) -> bool {
        let (modules, name) = stem(path).rsplit_once("__").unwrap_or(("", stem(path)));
        let own_module = match self.title.rsplit_once("::") {
            Some((module, _)) => module.replace("::", "__"),
            None => stem(self.file).to_owned(),
        };
        let is_in_its_module = modules.is_empty()
            || own_module == "lib"
            || format!("__{modules}").ends_with(&format!("__{own_module}"));
        let without_number = name.rsplit_once('-').filter(|(_, number)| number.parse::<u32>().is_ok());
        let name = without_number.map_or(name, |(name, _)| name);
        let last_title = self.title.rsplit('/').next().unwrap_or(self.title);
        let is_named =
            [self.function, last_title].iter().any(|own| bare(own) == bare(name)) || self.quotes(name);
        path.starts_with(folder_of(self.file)) && is_in_its_module && is_named
    }

    fn quotes(&self, name: &str) -> bool {
        !name.is_empty()
            && ['"', '\'', '`'].iter().any(|quote| self.text.contains(&format!("{quote}{name}{quote}")))
    }

    /// The functions and values in `code` that it names, and does not define itself.
    pub fn part_of_code(&self, code: &str) -> String {
        let mut names: HashSet<_> = words(self.text).collect();
        for local in self.text.lines().filter_map(name_defined_by) {
            names.remove(local);
        }
        let indent = |line: &str| line.len() - line.trim_start().len();
        let mut part = String::new();
        let mut lines = code.lines().filter(|line| !line.trim().is_empty()).peekable();
        while let Some(first) = lines.next() {
            let Some(name) = name_defined_by(first) else { continue };
            let mut definition = format!("{first}\n");
            while let Some(line) = lines.next_if(|line| indent(line) > indent(first)) {
                definition.extend([line, "\n"]);
            }
            if names.contains(name) {
                part += &definition;
            }
        }
        part
    }

    /// Whether it can use the helpers at `path`. `source` is all of its own file.
    pub fn reaches(&self, path: &str, source: &str) -> bool {
        let name = stem(path);
        let module = if ["mod", "index", "__init__"].contains(&name) { stem(folder_of(path)) } else { name };
        let is_in_same_package = path.ends_with(".go") && folder_of(path) == folder_of(self.file);
        path == self.file || is_in_same_package || has_name(source, module)
    }
}

/// The key and the text of each snapshot in a file of Jest, Vitest, Bun, syrupy or go-snaps.
fn entries_in(content: &str) -> Vec<(&str, String)> {
    let heading = pattern!(r"^(?:exports\[`(.*?) \d+`\] = |\# name: (.*?)(?:\.\d+)?$|\[(Test.*) - \d+\]$)");
    let mut entries: Vec<(&str, String)> = Vec::new();
    for line in content.lines() {
        let found = heading.captures(line.as_bytes());
        entries.extend(
            found
                .and_then(|found| (1..=3).find_map(|nth| group(&found, nth)))
                .map(|key| (key, String::new())),
        );
        if let Some((_, entry)) = entries.last_mut() {
            entry.extend([line, "\n"]);
        }
    }
    entries
}

fn name_defined_by(line: &str) -> Option<&str> {
    let definition = pattern!(concat!(
        r"^\s*(?:(?:export|pub(?:\(\w+\))?|async) )*(?:(?:def|fn|fun|func|function|const|let|var|val|static) (?:mut )?(\w+)",
        r"|(?:(?:module\.)?exports\.)?(\w+)(?:: [^=]+)? :?= )",
    ));
    let found = definition.captures(line.as_bytes())?;
    group(&found, 1).or(group(&found, 2))
}

/// So that `test_total`, `TestTotal` and `total` are one name.
fn bare(name: &str) -> String {
    let letters = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    letters.strip_prefix("test").filter(|rest| !rest.is_empty()).unwrap_or(&letters).to_owned()
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn known<'a>(file: &'a str, title: &'a str, text: &'a str) -> KnownTest<'a> {
        let function = title.split('/').next().unwrap().rsplit([':', '>', '›']).next().unwrap().trim();
        KnownTest { file, title, function, text }
    }

    #[test]
    fn a_test_has_only_its_own_entries_of_a_snapshot_file() {
        let jest = "// v1\nexports[`cart adds 1`] = `\n<a>\n`;\nexports[`cart adds tax 1`] = `<b>`;
exports[`adds 1`] = `<c>`;\nexports[`cart adds: empty 1`] = `<d>`;\nexports[`cart adds 2`] = `<e>`;";
        let vitest = "exports[`cart > adds 1`] = `<a>`;\nexports[`cart > adds > tax 1`] = `<b>`;";
        let syrupy =
            "# name: TestCart.test_adds\n  <a>\n# ---\n# name: test_adds\n  <b>\n# name: test_adds.1\n  <c>";
        let go = "[TestAdds/tax - 1]\n<a>\n---\n[TestAdds - 1]\n<b>\n---";
        for (file, title, path, content, wanted) in [
            ("t/a.test.js", "cart › adds", "t/__snapshots__/a.test.js.snap", jest, "ade"),
            ("t/a.test.js", "adds", "t/__snapshots__/a.test.js.snap", jest, "c"),
            ("t/b.test.js", "adds", "t/__snapshots__/a.test.js.snap", jest, ""),
            ("a.test.js", "adds", "t/__snapshots__/a.test.js.snap", jest, ""),
            ("a.test.ts", "cart > adds", "__snapshots__/a.test.ts.snap", vitest, "a"),
            ("t/test_a.py", "TestCart::test_adds", "t/__snapshots__/test_a.ambr", syrupy, "a"),
            ("t/test_a.py", "test_adds", "t/__snapshots__/test_a.ambr", syrupy, "bc"),
            ("t/a_test.go", "TestAdds/tax", "t/__snapshots__/a_test.snap", go, "a"),
        ] {
            let test = known(file, title, "toMatchSnapshot('empty')");
            let part = test.part_of_data(path, content);
            let values: String = part.split('<').skip(1).map(|rest| &rest[..1]).collect();
            assert_eq!(values, wanted, "{title} in {file}");
            assert!(wanted.is_empty() || test.may_have_part_of(path), "{title} in {file}");
        }
    }

    #[test]
    fn a_whole_file_is_a_tests_own_if_one_names_the_other() {
        for (file, title, text, path, is_own) in [
            (
                "src/lib.rs",
                "cart::tests::test_adds",
                "",
                "src/snapshots/shop__cart__tests__adds-2.snap",
                true,
            ),
            ("src/lib.rs", "cart::tests::test_adds", "", "src/snapshots/shop__tax__tests__adds.snap", false),
            (
                "src/lib.rs",
                "tests::adds",
                "snapshot!(\"sum\", x)",
                "src/snapshots/shop__tests__sum.snap",
                true,
            ),
            ("src/lib.rs", "tests::adds", "snapshot!(sum())", "src/snapshots/shop__tests__sum.snap", false),
            ("tests/cart.rs", "adds", "", "tests/snapshots/cart__adds.snap", true),
            ("tests/cart.rs", "adds", "", "tests/snapshots/tax__adds.snap", false),
            ("cart/a_test.go", "TestAdds", "", "cart/testdata/adds.golden", true),
            ("cart/a_test.go", "TestAdds/tax", "", "cart/testdata/TestAdds/tax.golden", true),
            ("cart/a_test.go", "TestAdds", "", "tax/testdata/adds.golden", false),
            ("tests/unit/test_a.py", "test_adds", "open('tests/sum.txt')", "tests/sum.txt", true),
            ("tests/unit/test_a.py", "test_adds", "open('tests/big_sum.txt')", "tests/sum.txt", false),
        ] {
            let part = known(file, title, text).part_of_data(path, "value");
            assert_eq!(part == "value", is_own, "{title} and {path}");
        }
    }

    #[test]
    fn of_helpers_a_test_has_those_that_it_names() {
        let code =
            "UNIT = 1\nOTHER = 2\ncart = 3\ndef want():\n    return 4\n\ndef other():\n    total = 5\n";
        let test = known("", "", "def test_a(want):\n    cart = total(UNIT)\n    assert cart == want");
        assert_eq!(test.part_of_code(code), "UNIT = 1\ndef want():\n    return 4\n");
    }
}
