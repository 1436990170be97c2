//! The saved format, held by fixtures that fill every field and variant.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Versioned;
use super::state_file::StateFile;
use crate::state::journal::JournalEntry;
use crate::state::session::SessionRecord;
use crate::state::the_loop::Loop;

const CHANGED: &str = "the saved format has changed; see Formats in ARCHITECTURE.md";

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/fixtures/format-2/full/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// Reads `saved` as a `T`, and writes that again.
fn rewrite<T: Serialize + DeserializeOwned>(saved: &Value) -> serde_json::Result<Value> {
    serde_json::to_value(serde_json::from_str::<T>(&saved.to_string())?)
}

/// The names that serde offers in its `error` about an unknown variant.
fn variants_offered(error: &serde_json::Error) -> Vec<String> {
    error.to_string().split('`').skip(3).step_by(2).map(str::to_owned).collect()
}

fn variant_name(value: &Value) -> String {
    match value {
        Value::Object(fields) => fields.keys().next().unwrap().clone(),
        _ => value.as_str().unwrap().to_owned(),
    }
}

fn holds_every_field_and_variant<T: Serialize + DeserializeOwned>(name: &str) {
    let saved = json(&fixture(name));
    assert_eq!(rewrite::<T>(&saved).unwrap(), saved, "{CHANGED}");

    for (place, variants) in json(&fixture("variants.json"))[name].as_object().unwrap() {
        let with = |variant: &Value| {
            let mut changed = saved.clone();
            *changed.pointer_mut(place).unwrap() = variant.clone();
            changed
        };
        let variants = variants.as_array().unwrap();
        for variant in variants {
            let rewritten = rewrite::<T>(&with(variant)).unwrap();
            // A task leaves its default claim out.
            if variant != "untested" {
                assert_eq!(rewritten, with(variant), "{CHANGED}");
            }
        }
        let mut names: Vec<_> = variants.iter().map(variant_name).collect();
        names.dedup();
        let error = rewrite::<T>(&with(&"no such variant".into())).unwrap_err();
        assert_eq!(variants_offered(&error), names, "{place}: {CHANGED}");
    }
}

#[test]
fn the_state_keeps_its_format() {
    holds_every_field_and_variant::<StateFile<Loop>>("state.json");
}

#[test]
fn a_sessions_record_keeps_its_format() {
    holds_every_field_and_variant::<Versioned<SessionRecord>>("session.json");
}

#[test]
fn the_journal_keeps_its_format() {
    let mut lines: Vec<_> = fixture("journal.jsonl").lines().map(json).collect();
    for line in &lines {
        assert_eq!(rewrite::<Versioned<JournalEntry>>(line).unwrap(), *line, "{CHANGED}");
    }
    let events: Vec<_> = lines.iter().map(|line| variant_name(&line["event"])).collect();
    lines[0]["event"] = "no such variant".into();
    let error = rewrite::<Versioned<JournalEntry>>(&lines[0]).unwrap_err();
    assert_eq!(variants_offered(&error), events, "{CHANGED}");
}
