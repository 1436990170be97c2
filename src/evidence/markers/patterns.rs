//! How each language's frameworks declare a test and switch one off.

use regex::bytes::Regex;

use super::Language;
use crate::text::pattern;

pub(super) struct Patterns {
    /// Matches the declaration of a test. Group 1 is the test's name, where it can be found.
    pub test: &'static Regex,
    /// Matches a whole line that switches tests off, such as a skip or an `only`.
    pub skip: &'static Regex,
}

pub(super) fn of(language: Language) -> Option<Patterns> {
    match language {
        Language::Rust => Some(Patterns {
            test: pattern!(r"(?m)^[ \t]*#\[(?:\w+::)?(?:test|rstest|test_case)\b(?:[^{;]*?\bfn (\w+))?"),
            skip: pattern!(
                r"(?m)^[ \t]*(?:#\[[\w:]+\][ \t]*)*#!?\[(?:ignore\b|cfg_attr\(.*\bignore\b|cfg\((?:all\(test, *)?(?:any\(\)|false|FALSE)\)).*"
            ),
        }),
        Language::Python => Some(Patterns {
            test: pattern!(r"(?m)^[ \t]*(?:async )?def (test\w*)"),
            skip: pattern!(
                r"(?m)^[^#\n]*(?:\bmark\.(?:skip|xfail)|\bpytest\.(?:skip|xfail|importorskip)\(|@(?:unittest\.)?(?:skip|expectedFailure)|\.skipTest\(|\bSkipTest\b|\bcollect_ignore|__test__ *= *False).*"
            ),
        }),
        Language::Script => Some(Patterns {
            test: pattern!(
                r#"(?m)^[ \t]*(?:await )?[xf]?(?:it|test|specify)(?:\.\w+)*[(`]\s*(?:['"`]([^'"`\n]*))?"#
            ),
            skip: pattern!(
                r"(?m)^[^/\n]*(?:\b(?:it|test|describe|suite|context|specify)(?:\.\w+)*\.(?:skip|only|todo|skipIf|runIf|fails|failing|fixme)\b|(?:^|[ \t;{])(?:xit|xtest|xdescribe|fit|fdescribe)\(\s*['\x22`]|\b(?:this|t|ctx)\.skip\(|\b(?:it|test|describe)\(.*\{ *(?:skip|only): *true).*"
            ),
        }),
        Language::Go => Some(Patterns {
            test: pattern!(r"(?m)^func (Test\w*)\("),
            skip: pattern!(
                r"(?m)^(?:[^/\n]*\b(?:t|b|tb|T\(\))\.Skip(?:f|Now)?\(|//go:build ignore|// \+build ignore).*"
            ),
        }),
        Language::Jvm => Some(Patterns {
            test: pattern!(
                r"(?m)^[ \t]*(?:@\w+ +)*@(?:Test|ParameterizedTest)\b(?:[^{;]*?\b(?:void|fun) +(\w+))?"
            ),
            skip: pattern!(
                r"(?m)^[^/*\n]*(?:@(?:[\w.]+\.)?(?:Disabled\w*|Ignore)\b|\bassumeTrue\(false|\benabled *= *false\)).*"
            ),
        }),
        Language::Other => None,
    }
}

/// Matches a block comment, or in Python a docstring. Line comments are ruled out by [`Patterns`] itself.
pub(super) fn block_comment(language: Language) -> &'static Regex {
    match language {
        Language::Python => pattern!(r#"(?s)""".*?"""|'''.*?'''"#),
        _ => pattern!(r"(?ms)^[ \t]*/\*.*?\*/"),
    }
}
