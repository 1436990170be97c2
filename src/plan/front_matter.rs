//! The two keys of YAML front matter that count.

use std::collections::BTreeMap;

use super::{IterationLimit, Plan, Warning, layout, prose};
use crate::text::span_of;

/// Reads the front matter into `plan` and returns the offset at which it ends.
pub fn read(text: &str, plan: &mut Plan) -> usize {
    let is_rule = |line: &str| line.trim_end() == "---";
    let mut lines = layout::lines(text).zip(1..).skip_while(|(line, _)| line.trim().is_empty());
    if !lines.next().is_some_and(|(line, _)| is_rule(line)) {
        return 0;
    }
    let Some((closer, _)) = (layout::lines(text).filter(|line| is_rule(line)).zip(0..)).nth(1) else {
        return 0;
    };
    let matter: Vec<_> = lines.take_while(|(line, _)| !is_rule(line)).collect();

    if let Some((value, line)) = entry(&matter, "test_command") {
        match value {
            Some(command) => plan.checks.extend(Some(command).filter(|command| !command.is_empty())),
            None => plan.warnings.push(Warning {
                line,
                message: "`test_command` is not run: it is not a YAML string; put it in quotes".into(),
            }),
        }
    }
    if let Some((value, line)) = entry(&matter, "max_iterations") {
        match value.and_then(|value| value.parse().ok()) {
            Some(value @ 1..) => plan.iterations = Some(IterationLimit { value, line }),
            _ => plan.warnings.push(Warning { line, message: prose::NO_ENDLESS_LOOP.into() }),
        }
    }
    // Two rules with Markdown between them are no front matter.
    let has_key = |line: &str| line.split_once(':').is_some_and(|(key, _)| !key.contains(' '));
    if matter.iter().any(|(line, _)| has_key(line)) { span_of(text, closer).end } else { 0 }
}

/// The value and line of `key`. It is parsed alone, since much front matter is
/// invalid YAML in some other key.
fn entry(matter: &[(&str, usize)], key: &str) -> Option<(Option<String>, usize)> {
    let is_key = |line: &str| line.strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with(':'));
    let at = matter.iter().position(|(line, _)| is_key(line))?;
    let more =
        matter[at + 1..].iter().take_while(|(line, _)| line.is_empty() || line.starts_with([' ', '\t']));
    let yaml: Vec<_> = [&matter[at]].into_iter().chain(more).map(|(line, _)| *line).collect();
    let parsed = serde_saphyr::from_str::<BTreeMap<String, Option<String>>>(&yaml.join("\n")).ok();
    let value = parsed.and_then(|mut map| map.remove(key));
    Some((value.map(|value| value.unwrap_or_default().trim().to_owned()), matter[at].1))
}
