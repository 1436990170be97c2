//! CMake declares a test, and what counts as its pass, in the file that also builds the product.

use std::ops::Range;

use crate::text::{group, pattern};

struct Command<'a> {
    /// `add_test`, or else it sets the test's properties.
    declares: bool,
    test: &'a str,
    arguments: &'a str,
    bytes: Range<usize>,
}

/// `now` with the earlier commands of the tests that it had before and still has. `None` if they are the same.
pub fn put_back(path: &str, before: &str, now: &str) -> Option<String> {
    if !path.ends_with("CMakeLists.txt") {
        return None;
    }
    let earlier = commands_in(before);
    let current = commands_in(now);
    let mut restored = now.to_owned();
    for (index, command) in current.iter().enumerate().rev() {
        if !earlier.iter().any(|other| other.test == command.test) {
            continue;
        }
        let is_alike = |other: &&Command| other.declares == command.declares && other.test == command.test;
        let nth = current[..index].iter().filter(is_alike).count();
        match earlier.iter().filter(is_alike).nth(nth) {
            Some(original) => restored.replace_range(command.bytes.clone(), &before[original.bytes.clone()]),
            None if command.declares => {}
            None => restored.replace_range(command.bytes.clone(), ""),
        }
    }
    if restored == now { None } else { Some(restored) }
}

/// The earlier names of the tests that `now` runs by the same command under a new name.
pub fn renamed<'a>(path: &str, before: &'a str, now: &str) -> Vec<&'a str> {
    if !path.ends_with("CMakeLists.txt") {
        return Vec::new();
    }
    let earlier = commands_in(before);
    let mut new = commands_in(now);
    new.retain(|command| command.declares && earlier.iter().all(|other| other.test != command.test));
    let mut names = Vec::new();
    for command in earlier.iter().filter(|command| command.declares) {
        if new.iter().any(|other| other.arguments == command.arguments) {
            names.push(command.test);
        }
    }
    names
}

fn commands_in(text: &str) -> Vec<Command<'_>> {
    let command = pattern!(concat!(
        r"(?im)^[ \t]*(add_test\s*\(\s*(?:NAME\s)?|set_tests_properties\s*\(|set_property\s*\(\s*TEST\s)",
        r#"\s*([^\s()]+)((?:"(?:\\.|[^"\\])*"|[^"()])*)\)"#,
    ));
    let mut commands = Vec::new();
    for found in command.captures_iter(text.as_bytes()) {
        let (Some(whole), Some(lead), Some(test)) = (found.get(0), group(&found, 1), group(&found, 2)) else {
            continue;
        };
        let arguments = group(&found, 3).unwrap_or_default().trim();
        commands.push(Command {
            declares: lead.starts_with(['a', 'A']),
            test,
            arguments,
            bytes: whole.range(),
        });
    }
    commands
}

#[cfg(test)]
mod tests {
    use super::*;

    const LISTS: &str = "add_executable(shop shop.c)
add_test(NAME total COMMAND shop 3)
set_tests_properties(total PROPERTIES
    PASS_REGULAR_EXPRESSION \"(10)\")
add_test(half shop 4)
";

    #[test]
    fn a_test_with_the_same_command_has_only_been_renamed() {
        assert_eq!(renamed("CMakeLists.txt", LISTS, &LISTS.replace("(half", "(shop.half")), ["half"]);
        assert!(renamed("CMakeLists.txt", LISTS, &LISTS.replace("(half shop", "(other true")).is_empty());
    }

    #[test]
    fn only_the_commands_of_earlier_tests_go_back() {
        let built = LISTS.replace("shop.c", "shop.c tax.c")
            + "add_test(tax shop)\nset_property(TEST tax PROPERTY A 1)\n";
        assert_eq!(put_back("CMakeLists.txt", LISTS, &built), None);
        for (case, now) in [
            ("another expectation", built.replace("(10)", "6")),
            ("another command", built.replace("half shop 4", "half true")),
            ("a failure is to pass", built.clone() + "set_tests_properties(half PROPERTIES WILL_FAIL TRUE)"),
        ] {
            assert_eq!(put_back("CMakeLists.txt", LISTS, &now).as_ref(), Some(&built), "{case}");
        }
    }
}
