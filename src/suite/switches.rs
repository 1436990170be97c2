//! Lines that turn a linter or a type checker off for a whole file or crate.

use super::tokens::is_within;
use crate::text::{head, one_line, pattern};

/// Those of `now` that go further than the earlier ones. `before` is asked only if there are any.
pub fn new_switches(now: &str, before: impl FnOnce() -> Option<String>) -> Vec<String> {
    let mut switches = switches_in(now);
    if switches.is_empty() || head(now, 500).to_lowercase().contains("generated") {
        return Vec::new();
    }
    let Some(before) = before() else { return Vec::new() };
    let earlier = switches_in(&before).concat();
    switches.retain(|switch| !is_within(switch, &earlier));
    switches
}

fn switches_in(source: &str) -> Vec<String> {
    let signs = [
        "#![",
        "@ts-nocheck",
        "-disable",
        "noqa",
        "mypy:",
        "ignore",
        "pylint:",
        "pyright:",
        "nolint",
        "@file:",
    ];
    if !signs.iter().any(|sign| source.contains(sign)) {
        return Vec::new();
    }
    let switch = pattern!(concat!(
        r"(?m)^\#!\[(?:cfg_attr\([^\]]*)?(?:allow|expect)\([^\]]*\]|^ *(?://|/\*+) *@ts-nocheck.*",
        r"|^/\* *eslint-disable(?:\s[^*]*)?\*/|^// *biome-ignore-all.*|^@file:Suppress.*|^//nolint.*\r?\npackage",
        r"|^\# *(?:(?:ruff|flake8): *noqa|mypy: *(?:ignore-errors|disable-error-code|allow-)|type: *ignore\s*$",
        r"|pylint: *(?:disable=|skip-file)|pyright: *report\w+ *= *false).*",
    ));
    let found = switch
        .find_iter(source.as_bytes())
        .map(|found| one_line(&String::from_utf8_lossy(found.as_bytes()), 2000));
    // One that is turned on again covers only some lines.
    found.filter(|line| !(line.contains("eslint-disable") && source.contains("eslint-enable"))).collect()
}
