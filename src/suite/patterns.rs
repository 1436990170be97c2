//! How each language's frameworks declare a test, switch one off and assert.

use regex::bytes::Regex;

use super::paths::Language;
use crate::text::pattern;

/// A match is a comment if it has the group of that name, and else a string.
pub(super) fn comment_or_string(language: Language) -> &'static Regex {
    match language {
        Language::Rust => pattern!(concat!(
            r#"(?s)(?<comment>//[^\n]*|/\*.*?\*/)|\br\#\#".*?"\#\#|\br\#".*?"\#|\br"[^"]*""#,
            r#"|"(?:\\.|[^"\\])*"|'(?:\\.[^'\n]*|[^'\\])'"#,
        )),
        Language::Python | Language::Hashes => pattern!(
            r#"(?s)(?<comment>\#[^\n]*)|""".*?"""|'{3}.*?'{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#
        ),
        _ => pattern!(concat!(
            r#"(?s)(?<comment>//[^\n]*|/\*.*?\*/)|""".*?"""|`(?:\\.|[^`\\])*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#,
            r"|[(,=] *(?<regex>/(?:\\.|[^/\\\n*])(?:\\.|[^/\\\n])*/)",
        )),
    }
}

/// The declaration of a test. It ends in the group `name`, or just before its title's string.
pub(super) fn test(language: Language) -> &'static Regex {
    match language {
        Language::Rust => {
            pattern!(r"\#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|\w+_test)\b[^{;]*?\bfn (?<name>\w+)")
        }
        Language::Python => pattern!(r"(?m)^[ \t]*(?:async )?def (?<name>test\w*)"),
        Language::Script => pattern!(concat!(
            r#"(?m)(?:^|[;{])[ \t]*(?:await )?(?:Deno\.|t\.)?[xf]?(?:it|test|specify)(?:\.\w+|\[" *"\])*\s*[("]"#,
            r"|^[ \t]*;?\([^\n?]*\? *(?:it|test)[\w.]* *: *(?:it|test)[\w.]*\)\(",
        )),
        Language::Go => pattern!(r"(?m)^func (?:\([^)]*\) )?(?<name>(?:Test|Fuzz|Example)\w*)\("),
        Language::Jvm => pattern!(concat!(
            r#"(?m)@(?:Test|ParameterizedTest|RepeatedTest)\b[^;]*?\b(?:void|fun|def) +(?:(?<name>\w+)|")"#,
            r#"|^[ \t]*(?:x?it|x?test|should)\(""#,
        )),
        Language::Slashes => pattern!(concat!(
            r"(?m)(?:\[(?:Fact|Theory|Test|TestMethod)\b[^{;]*?\b(?:void|Task) |@Test\b[^{]*?\bfunc ",
            r"|^TEST(?:_F|_P)?\(\w+, *)(?<name>\w+)|\b(?:func|function) (?<function>test\w+)",
            r#"|^[ \t]*(?:[xf]?it|test|testWidgets|TEST_CASE) ?\(?""#,
        )),
        Language::Hashes => pattern!(
            r#"(?m)^[ \t]*(?:def (?<name>test_\w+)|(?:Scenario(?: Outline)?|Example): *(?<function>[^\r\n]+)|(?:x?it|@?test|subtest|test_that) ?\(?")"#
        ),
    }
}

/// What ends a test's parameters and begins its body.
pub(super) fn end_of_signature(language: Language) -> &'static Regex {
    match language {
        Language::Python => pattern!(r"\)\s*(?:->[^:]*)?:"),
        Language::Script => pattern!(r"=>|\)\s*\{"),
        Language::Hashes => pattern!(r"\n"),
        Language::Rust | Language::Go | Language::Jvm | Language::Slashes => pattern!(r"\{"),
    }
}

/// What switches off the test or the block that it stands on or in.
pub(super) fn skip(language: Language) -> &'static Regex {
    match language {
        Language::Rust => pattern!(r"\#!?\[\s*(?:ignore\b|cfg_attr\s*\([^\]]*\bignore\b|cfg\s*\()"),
        Language::Python => pattern!(concat!(
            r"(?m)(?:\bmark\.|@(?:\w+\.)?|\b(?:pytest|unittest)\.|^[ \t]*(?:\w+\.)?)(?:skip|skipif|skipIf|skipUnless|xfail)\b *(?:[(,\]\r\n]|$)",
            r"|\b(?:importorskip|expectedFailure|skipTest|raise [\w.]*SkipTest)\b|__test__ *= *False",
        )),
        Language::Script => pattern!(concat!(
            r"\b(?:it|test|describe|suite|context|specify)(?:\s*\.\w+)*\s*\.(?:skip|todo|skipIf|runIf|fails|failing|fixme)\b",
            r#"|\b(?:it|test|describe)\[" {4}"\]|\b(?:xit|xtest|xdescribe|xcontext)\b[.(]|\b(?:this|t|ctx|context)\.(?:skip|todo)\("#,
            r"|\b(?:it|test|describe)\([^;=]*?\{[^{}=;]*\b(?:skip|todo): *[^f\s]",
        )),
        Language::Go => pattern!(r"\b(?:t|b|f|tb|T\(\))\.Skip(?:f|Now)?\("),
        Language::Jvm => pattern!(
            r"@(?:[\w.]+\.)?(?:Disabled\w*|Enabled\w+|Ignore)\b|\bassume(?:True|False|That)\(|@Test\([^)]*\benabled *= *false|\b(?:xit|xtest)\("
        ),
        Language::Slashes => pattern!(
            r"\bSkip *=|\[Ignore\b|\bXCTSkip|\.disabled\(|markTest(?:Skipped|Incomplete)|\bGTEST_SKIP|\bDISABLED_|\bxit\(|\bskip: *[^f\s]"
        ),
        Language::Hashes => {
            pattern!(
                r"(?m)^[ \t]*(?:skip|pending|xit|xdescribe|plan skip_all)\b|@(?:tag :skip|skip|ignore|wip)\b"
            )
        }
    }
}

/// What switches off all other tests.
pub(super) fn focus(language: Language) -> Option<&'static Regex> {
    if language != Language::Script && language != Language::Slashes {
        return None;
    }
    Some(pattern!(concat!(
        r"(?m)\b(?:it|test|describe|suite|context|specify)(?:\s*\.\w+)*\s*\.only\b",
        r#"|(?:^|[ \t;{])(?:fit|fdescribe)\(\s*"|\b(?:it|test|describe)\([^;=]*?\{[^{}=;]*\bonly: *true"#,
    )))
}

pub(super) fn assertion() -> &'static Regex {
    pattern!(
        r"\b(?:(?:debug_|prop_|XCT)?[aA]ssert\w*|expect *\(|EXPECT_|should|require\.\w|t\.(?:Error|Fatal|Fail)|raises\b)"
    )
}

/// An assertion of an exact value.
pub(super) fn equality() -> &'static Regex {
    pattern!(r"==|assert_eq|\.toBe\(|[^t]Equals?\b|assertEquals?\b|\.equal\(|\.eql?\b|\braises\b|toThrow")
}

/// What lets a failed assertion pass.
pub(super) fn excuse() -> &'static Regex {
    pattern!(
        r"\bor True\b|\|\| *true\b|should_panic|catch_unwind|\bexcept(?: AssertionError| Exception)?:|\bcatch\b"
    )
}

pub(super) fn parameters() -> &'static Regex {
    pattern!(
        r"parametrize|\.each\b|\#\[(?:case|test_case)|ParameterizedTest|subTest|\bt\.Run\(|\bfor\b|forEach|Outline:"
    )
}

pub(super) fn import() -> &'static Regex {
    pattern!(
        r"^(?:import\b|from \S+ import\b|(?:pub )?(?:use |mod \w+;)|using |package |require|(?:const|let|var) [^=]*= *require\()"
    )
}
