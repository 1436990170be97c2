use std::process::Child;

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

/// What the hook printed. Making one asserts exit 0, silence on stderr and exactly one JSON object.
#[derive(Debug)]
pub struct Reply {
    pub json: Value,
}

impl Reply {
    #[track_caller]
    pub fn of(child: Child) -> Self {
        let assert = child.wait_with_output().unwrap().assert().success().stderr("");
        let json: Value = serde_json::from_slice(&assert.get_output().stdout).unwrap();
        assert!(json.as_object().unwrap().values().all(|value| !value.is_null()), "{json}");
        Self { json }
    }

    pub fn outcome(&self) -> &str {
        self.json["outcome"].as_str().unwrap_or_default()
    }

    pub fn reason(&self) -> &str {
        self.json["reason"].as_str().unwrap_or_default()
    }

    pub fn message(&self) -> &str {
        self.json["systemMessage"].as_str().unwrap_or_default()
    }

    /// Asserts the outcome, and all that goes with it.
    #[track_caller]
    pub fn is(self, outcome: &str) -> Self {
        assert_eq!(self.outcome(), outcome, "{}", self.json);
        let blocks = outcome == "continue";
        assert_eq!((self.json["ok"] == true, self.json["decision"] == "block"), (!blocks, blocks));
        assert!(self.reason().chars().count() <= 8000);
        for jargon in ["idle tries", "pinned", "pins", "stop_hook_active"] {
            // An error about the payload has to name the field.
            assert!(
                outcome == "error" || !self.message().contains(jargon),
                "{jargon:?} in {}",
                self.message()
            );
        }
        if blocks {
            assert!(!self.reason().contains("ralph-gate "), "a block names a command: {}", self.reason());
        } else if outcome != "inactive" {
            assert!(self.message().starts_with(&format!("ralph-gate: {outcome}")), "{}", self.json);
        }
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.reason().contains(text), "no {text:?} in {}", self.reason());
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(!self.json.to_string().contains(text), "{text:?} in {}", self.json);
        self
    }

    #[track_caller]
    pub fn tells(self, text: &str) -> Self {
        assert!(self.message().contains(text), "no {text:?} in {:?}", self.message());
        self
    }

    #[track_caller]
    pub fn blocks_with(self, text: &str) -> Self {
        self.is("continue").says(text)
    }

    /// Asserts `inactive`, with one line for the person that has `text`.
    #[track_caller]
    pub fn goes_unchecked(self, text: &str) -> Self {
        let reply = self.is("inactive").tells("ralph-gate: not checked, because ").tells(text);
        assert_eq!(reply.message().lines().count(), 1, "{}", reply.json);
        reply
    }

    #[track_caller]
    pub fn leaves_it_alone(self) {
        assert_eq!(self.is("inactive").message(), "");
    }
}
