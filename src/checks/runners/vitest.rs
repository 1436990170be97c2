//! Vitest.

use super::Runner;
use super::sheet::{Sheet, without_time};

pub(super) fn read(line: &str, sheet: &mut Sheet) -> bool {
    let text = line.trim_start();
    if let Some(counts) =
        text.strip_prefix("Tests  ").filter(|counts| counts.ends_with(')') || *counts == "no tests")
    {
        sheet.end_round(Runner::Vitest, counts);
    } else if let Some(count) = text.strip_prefix("Errors  ").filter(|count| count.contains(" error")) {
        sheet.summary(Runner::Vitest, count);
    } else if line.starts_with("No test files found") {
        sheet.summary(Runner::Vitest, "");
    } else if let Some(rest) = text.strip_prefix("FAIL  ") {
        return read_failure(rest, sheet);
    } else if let Some(rest) = text.strip_prefix("✓ ") {
        return read_pass(without_time(rest), sheet);
    } else {
        return false;
    }
    true
}

fn read_failure(text: &str, sheet: &mut Sheet) -> bool {
    if let Some((file, titles)) = text.split_once(" > ") {
        let file = last_word(file);
        let name = format!("{file} > {titles}");
        sheet.fail(&name, titles.rsplit(" > ").next().unwrap_or(titles), Some(file), &name);
        sheet.explain(&name);
    } else if let Some((file, _)) = text.split_once(" [ ") {
        sheet.not_loaded(last_word(file), "");
        sheet.explain(last_word(file));
    } else {
        return false;
    }
    true
}

/// "b.test.js (2 tests)", or with the verbose reporter "b.test.js > math > adds".
fn read_pass(text: &str, sheet: &mut Sheet) -> bool {
    if let Some((_, title)) = text.rsplit_once(" > ") {
        sheet.pass(title);
    } else if let Some((file, _)) =
        text.rsplit_once(" (").filter(|(_, count)| count.ends_with(" test)") || count.ends_with(" tests)"))
    {
        sheet.clean_file(last_word(file));
    } else {
        return false;
    }
    true
}

/// A project's name may stand before the file.
fn last_word(text: &str) -> &str {
    text.trim().rsplit(' ').next().unwrap_or(text)
}
