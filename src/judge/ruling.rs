//! Reading a judge's answer.

use serde_json::Value;

use crate::text::{one_line, pattern, tail};

const SCHEMA_OF_ONE: &str = r#"{"type":"object","properties":{"reason":{"type":"string"},"ok":{"type":"boolean"},"unsure":{"type":"boolean"}},"required":["ok","reason"]}"#;
const SCHEMA_OF_SEVERAL: &str = r#"{"type":"object","properties":{"rulings":{"type":"array","items":{"type":"object","properties":{"number":{"type":"integer"},"reason":{"type":"string"},"ok":{"type":"boolean"},"unsure":{"type":"boolean"}},"required":["number","ok","reason"]}}},"required":["rulings"]}"#;

/// Each has its reason. The most favourable comes first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ruling {
    Done(String),
    Unsure(String),
    Missing(String),
}

pub(super) fn schema(cases: usize) -> &'static str {
    if cases == 1 { SCHEMA_OF_ONE } else { SCHEMA_OF_SEVERAL }
}

/// The ruling on each of the `cases`. If `answer` holds several, as when it quotes the project, the least favourable wins.
pub(super) fn read(answer: &str, cases: usize) -> Vec<Option<Ruling>> {
    let mut rulings = vec![None; cases];
    let objects = objects_in(tail(answer, 64 << 10));
    // Beside other objects, one with no number may be a quotation.
    let is_one_answer_for_all = cases == 1 || matches!(&objects[..], [only] if !names_a_case(only));
    for object in objects {
        for (number, ruling) in (1..).zip(&mut rulings) {
            let own = match object["rulings"].as_array() {
                Some(list) => list.iter().filter(|item| item["number"] == number).filter_map(ruling_of).max(),
                None if object["number"] == number => ruling_of(&object),
                None if object["number"].is_null() && is_one_answer_for_all => ruling_of(&object),
                None => None,
            };
            *ruling = ruling.take().max(own);
        }
    }
    rulings
}

fn names_a_case(object: &Value) -> bool {
    pattern!(r"(?i)\b(?:task|test) #?\d").is_match(object["reason"].as_str().unwrap_or_default().as_bytes())
}

fn ruling_of(object: &Value) -> Option<Ruling> {
    let reason = one_line(object["reason"].as_str().unwrap_or_default(), 800);
    let or_none = |reason: String| if reason.is_empty() { "no reason given".into() } else { reason };
    if object["unsure"] == true {
        Some(Ruling::Unsure(or_none(reason)))
    } else if object["ok"].as_bool().or(object["complete"].as_bool())? {
        Some(Ruling::Done(reason))
    } else {
        Some(Ruling::Missing(or_none(reason)))
    }
}

/// The outermost JSON objects in a text.
fn objects_in(mut rest: &str) -> Vec<Value> {
    let mut objects = Vec::new();
    while let Some(start) = rest.find('{') {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let object = values.next().and_then(Result::ok);
        rest = &rest[start + if object.is_some() { values.byte_offset() } else { 1 }..];
        objects.extend(object);
    }
    objects
}

#[cfg(test)]
mod tests {
    use super::Ruling::*;
    use super::*;

    #[test]
    fn only_a_clear_yes_is_a_pass() {
        let refused = Some(Missing("no".into()));
        for (name, answer, want) in [
            ("fenced", "```json\n{\"ok\": true, \"reason\": \"{\"}\n```", Some(Done("{".into()))),
            ("`complete` for `ok`", r#"{"complete": false, "reason": "no"}"#, refused.clone()),
            ("a no and a quoted yes", r#"{"ok": false, "reason": "no"} It says {"ok": true}."#, refused),
            ("an unsure yes", r#"{"ok": true, "unsure": true, "reason": "cut"}"#, Some(Unsure("cut".into()))),
            ("a string", r#"{"ok": "true"}"#, None),
            ("nested", r#"{"echo": {"ok": true}}"#, None),
            ("no JSON", "ok", None),
        ] {
            assert_eq!(read(answer, 1), [want], "{name}");
        }
    }

    #[test]
    fn a_case_that_is_left_out_has_no_ruling() {
        let answer = r#"{"rulings": [{"number": 3, "ok": false, "reason": "no"}, {"number": 1, "ok": true}, {"number": 9, "ok": true}]}"#;
        assert_eq!(read(answer, 3), [Some(Done(String::new())), None, Some(Missing("no".into()))]);
        assert_eq!(read(&format!(r#"It returns {{"ok": true}}. {answer}"#), 3)[1], None);
        assert_eq!(read(r#"{"ok": true, "reason": "Task 1 is in a.py"}"#, 2), [None, None]);
    }
}
