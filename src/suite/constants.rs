//! Assertions that no code can make fail.

use std::ops::Range;

use super::outline::Outline;
use super::tokens::words;
use crate::text::pattern;

/// Whether the code at `bytes` has an assertion, and beside its assertions nothing but literals.
/// Any other name may lead to the product, also one such as `assertHtml` or `toParse`, which a project has defined.
pub(super) fn are_only_asserted(outline: &Outline, bytes: Range<usize>) -> bool {
    let assertion = pattern!(concat!(
        r"\b(?:(?:self|t|Assert|Assertions)\.)?(?:(?:debug_|XCT)?(?i:assert|expect)",
        r"(?i:_?(?:not_?)?(?:true|false|eq|ne|equals?|same|that|is|null|nil|none|isnone|isnotnone))?\b)",
        r"|\b(?:require|t)\.(?i:true|false|ok|is|equal|pass)\b",
    ));
    let matcher = pattern!(concat!(
        r"\.(?i:to|be|not|ok|(?:to|is|are)?(?:be)?(?:not|strict|deep|deepStrict)?",
        r"(?:true|false|truthy|falsy|null|defined|undefined|eq|equal|equalTo|greaterThan|lessThan)?)\b",
    ));
    let literal = pattern!(concat!(
        r"^(?:\d\w*|(?i:true|false|none|null|nil|undefined)",
        r"|is|not|in|and|or|t|done|await|pass|return|Ok|end)$",
    ));
    let bare = outline.bare[bytes.clone()].as_bytes();
    if !assertion.is_match(bare) {
        return false;
    }
    let without_assertions = assertion.replace_all(bare, b" ");
    let rest = matcher.replace_all(&without_assertions, b" ");
    let fills_a_string = pattern!(r"\$|\#\{|\\\(").is_match(outline.code[bytes].as_bytes());
    !fills_a_string && words(&String::from_utf8_lossy(&rest)).all(|word| literal.is_match(word.as_bytes()))
}
