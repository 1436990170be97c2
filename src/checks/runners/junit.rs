//! JUnit XML, for any other runner.

use anyhow::Result;
use roxmltree::{Document, Node, ParsingOptions};

use super::partial_run::PartialRun;
use super::{TestRun, TestRunner};
use crate::text::{group, pattern};

/// What `reports` say together. Each comes with its name, for an error.
pub fn read_junit(reports: impl Iterator<Item = (String, String)>) -> Result<Option<TestRun>> {
    let mut partial = PartialRun::default();
    for (name, text) in reports {
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        let document = Document::parse_with_options(text.trim_start(), options)
            .map_err(|error| anyhow::anyhow!("{name} is not XML: {error}"))?;
        // The totals of a suite are not to be trusted: Node has cases outside any.
        for case in document.descendants().filter(|node| node.has_tag_name("testcase")) {
            read_case(case, &mut partial);
        }
        partial.summary(TestRunner::Other, "");
    }
    Ok(partial.finish().map(|run| TestRun { rounds: run.executed(), ..run }))
}

fn read_case(case: Node, partial: &mut PartialRun) {
    let title = case.attribute("name").unwrap_or_default();
    let class = case.attribute("classname").unwrap_or_default();
    let function = function_of(title, class);
    let child = |tag: &str| case.children().find(|child| child.has_tag_name(tag));
    if let Some(failure) = child("failure").or_else(|| child("error")) {
        let name = if class.is_empty() || class == title {
            title.to_owned()
        } else {
            format!("{class}.{}", title.trim_end_matches("()"))
        };
        let file = case.attribute("file").or_else(|| file_of(class, failure.text()?));
        partial.run.failed += 1;
        partial.fail(&name, function, file, &name);
        partial.explain(&name);
        for line in failure.attribute("message").or(failure.text()).unwrap_or_default().lines() {
            partial.overhear(line);
        }
    } else if child("skipped").is_some() {
        partial.run.skipped += 1;
    } else {
        partial.run.passed += 1;
        partial.pass(function);
    }
}

/// `title` without its parameters. Gradle names a case of JUnit 5 by those alone, and its class then stands in.
fn function_of<'a>(title: &'a str, class: &'a str) -> &'a str {
    let method = pattern!(r"^(\w+)(?:\(.*\)|\{.*\})(?:\[.*)?$").captures(title.as_bytes());
    let before_parameters = title.split('[').next().unwrap_or(title).trim_end_matches("()");
    let function = method.and_then(|found| group(&found, 1)).unwrap_or(before_parameters);
    if function.is_empty() { class } else { function }
}

/// The file that a JVM's stack `trace` gives for `class`.
fn file_of<'a>(class: &str, trace: &'a str) -> Option<&'a str> {
    let (_, frame) = trace.split_once(&format!("{class}."))?;
    group(&pattern!(r"^[^(\n]*\((\w+\.\w+):\d+\)").captures(frame.as_bytes())?, 1)
}
