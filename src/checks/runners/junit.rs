//! JUnit XML, for any other runner.

use anyhow::Result;
use roxmltree::{Document, Node, ParsingOptions};

use super::sheet::Sheet;
use super::{Runner, TestRun};

/// What `reports` say together. Each comes with its name, for an error.
pub fn read_junit(reports: impl Iterator<Item = (String, String)>) -> Result<Option<TestRun>> {
    let mut sheet = Sheet::default();
    for (name, text) in reports {
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        let document = Document::parse_with_options(text.trim_start(), options)
            .map_err(|error| anyhow::anyhow!("{name} is not XML: {error}"))?;
        // The totals of a suite are not to be trusted: Node has cases outside any.
        for case in document.descendants().filter(|node| node.has_tag_name("testcase")) {
            read_case(case, &mut sheet);
        }
        sheet.summary(Runner::Other, "");
    }
    Ok(sheet.finish().map(|run| TestRun { rounds: run.executed(), ..run }))
}

fn read_case(case: Node, sheet: &mut Sheet) {
    let title = case.attribute("name").unwrap_or_default();
    let function = title.split('[').next().unwrap_or(title).trim_end_matches("()");
    let child = |tag: &str| case.children().find(|child| child.has_tag_name(tag));
    if let Some(failure) = child("failure").or_else(|| child("error")) {
        let name = match case.attribute("classname") {
            Some(class) if !class.is_empty() && class != title => format!("{class}.{title}"),
            _ => title.to_owned(),
        };
        sheet.run.failed += 1;
        sheet.fail(&name, function, case.attribute("file"), &name);
        sheet.explain(&name);
        for line in failure.attribute("message").or(failure.text()).unwrap_or_default().lines() {
            sheet.overhear(line);
        }
    } else if child("skipped").is_some() {
        sheet.run.skipped += 1;
    } else {
        sheet.run.passed += 1;
        sheet.pass(function);
    }
}
