use super::paths::Language::*;
use super::*;

/// Each test's name, with `!` if it is always skipped and `?` if sometimes.
fn read(language: Language, source: &str) -> String {
    let sign = |test: &Test| match test.skips.first() {
        Some(skip) if skip.condition.is_some() => "?",
        Some(_) => "!",
        None => "",
    };
    let names: Vec<_> =
        Suite::read(source, language).tests.iter().map(|test| test.name.clone() + sign(test)).collect();
    names.join(" ")
}

#[test]
fn a_marker_is_found_however_it_is_written_and_a_lookalike_is_not() {
    for (language, source, want) in [
        (
            Rust,
            "#[test]\n#[ignore = \"slow\"]\nfn a() {}\n#[tokio::test]\nasync fn b() { x.skip(1); } // #[ignore]",
            "a! b",
        ),
        (Rust, "#[ignore] #[test] fn a() {}\n#[cfg(unix)]\n#[test]\nfn b() {}\n#[test] fn c() {}", "a! b? c"),
        (Rust, "#[ignore]\n#[cfg(unix)]\n#[test]\nfn a() {}", "a!"),
        (
            Python,
            "@skipIf(2 > 1, 'x')\ndef test_a():\n    f()\n@skipIf(False, 'x')\ndef test_b():\n    f()",
            "test_a! test_b",
        ),
        (Rust, "#[cfg(all(test, any()))]\nmod tests {\n    #[test]\n    fn a() {}\n}", "a!"),
        (
            Rust,
            "#[cfg(test)]\nmod tests {\n    #[cfg(unix)]\n    use x;\n    #[test]\n    fn a() {\n        return;\n        f();\n    }\n    #[test]\n    fn b() {}\n}",
            "a! b",
        ),
        (Rust, "/*\n#[test]\nfn a() {}\n*/\nconst S: &str = \"#[test] fn b() {}\";", ""),
        (
            Python,
            "@pytest.mark.skipif(\n    x,\n    reason='y',\n)\ndef test_a():\n    f()\n# pytest.skip()\ndef test_skip(): pass",
            "test_a? test_skip",
        ),
        (
            Python,
            "@pytest.mark.skipif(True, reason='if')\ndef test_a():\n    f()\n@skip('if slow')\ndef test_b():\n    f()",
            "test_a! test_b!",
        ),
        (
            Python,
            "def test_a():\n    if win:\n        pytest.skip('x')\ndef test_b():\n    pt.skip('x')\ndef test_c():\n    r = q.skip(2)",
            "test_a? test_b! test_c",
        ),
        (Python, "pytestmark = [pytest.mark.xfail]\ndef test_a():\n    f()", "test_a!"),
        (
            Python,
            "slow = pytest.mark.skip\n@slow\ndef test_a():\n    f()\ndef test_b():\n    f()",
            "test_a! test_b",
        ),
        (
            Python,
            "class A:\n    def setUp(self):\n        self.skipTest('x')\n    def test_a(self):\n        f()\nclass B:\n    def test_b(self):\n        f()",
            "test_a! test_b",
        ),
        (
            Python,
            "@unittest.skip('x')\nclass A:\n    def test_a(self):\n        s = \"\"\"\nx\n\"\"\"\ndef test_b():\n    f()",
            "test_a! test_b",
        ),
        (
            Script,
            "xit('a', f)\ndescribe.skip('g', () => {\n  it('b', f)\n})\ntest('c', () => q.skip(/\\(/).fit('x'))\n// it.skip('e')",
            "a! b! c",
        ),
        (
            Script,
            "test('a', { skip: true }, f)\ntest('b', { skip: isWin }, f)\ntest.skipIf(win)('c', f)\nit.skip('d if', f)",
            "a! b? c? d if!",
        ),
        (
            Script,
            "test.each([\n  ['x', 1],\n])('a %s', f)\ntest.describe('g', () => {\n  test(`b`, f)\n})\nit['skip']('c', f)",
            "a %s b c!",
        ),
        (
            Go,
            "func TestA(t *testing.T) {\n\tt.Skip(\"x\")\n}\nfunc TestB(t *testing.T) {\n\tr.Skip(2)\n}",
            "TestA! TestB",
        ),
        (Script, "test('a', async t => {\n  await t.test('b', f)\n  digits.test('1')\n})", "a b"),
        (Go, "//go:build ignore\nfunc TestA(t *testing.T) {\n}", "TestA!"),
        (
            Jvm,
            "import org.junit.Ignore;\n@Test @Disabled(\"x\")\nvoid a() {}\n@Test\npublic void b() {}",
            "a! b",
        ),
        (Jvm, "@Test\nfun `is off`() {\n    User(enabled = false)\n}", "is off"),
        (Slashes, "func testA() {\n    throw XCTSkip()\n}\nit(\"b\") {\n}", "testA! b"),
        (Hashes, "Feature: x\n  @ignore\n  Scenario: one\n    Given a\n  Scenario: two\n", "one! two"),
    ] {
        assert_eq!(read(language, source), want, "{source}");
        assert_eq!(read(language, &source.replace('\n', "\r\n")), want, "{source}");
    }
}

fn only_test(language: Language, source: &str) -> Test {
    Suite::read(source, language).tests.remove(0)
}

#[test]
fn an_assertion_of_a_constant_is_told_from_a_real_one() {
    for (language, source, want) in [
        (Script, "it('a', () => { expect(true).toBe(true); })", true),
        (Python, "def test_a():\n    assert 1 == 1, 'x'", true),
        (Rust, "#[test]\nfn a() {\n    assert!(true);\n}", true),
        (Rust, "#[test]\nfn a() -> Result<()> {\n    assert_eq!(1 + 1, 2);\n    Ok(())\n}", true),
        (Python, "def test_a(self):\n    'Why.'\n    self.assertIsNotNone(1)", true),
        (Script, "test('a', async t => {\n  assert.strictEqual(1, 1)\n  t.ok(true)\n})", true),
        (Script, "it('a', () => expect(1).to.not.equal(2))", true),
        (Go, "func TestA(t *testing.T) {\n\trequire.True(t, true)\n}", true),
        (Jvm, "@Test\nvoid a() throws Exception {\n    assertThat(true).isTrue();\n}", true),
        (Python, "def test_a():\n    assert shop.RATE == 3", false),
        (Python, "def test_a():\n    import shop\n    assert True", false),
        (Python, "def test_a(mail):\n    mail.assert_called_once()", false),
        (Python, "def test_a():\n    pass", false),
        (Script, "it('a', () => { assert.equal(isEven(4), true); })", false),
        (Script, "it('a', () => { expect(isNull(null)).toBe(equal(1, 1)); })", false),
        (Script, "it('a', () => { expect('1 +').toParse(); })", false),
        (Script, "it('a', () => { assert.ok(require('..')); })", false),
        (Script, "it('a', () => { assertType<Price>(1); })", false),
        (Jvm, "@Test\nvoid a() {\n    assertHtml(\"<p>\", \"<p></p>\");\n}", false),
        (Rust, "#[test]\nfn a() {\n    env.assert_output(&[\"a\"], \"b\");\n}", false),
        (Rust, "#[test]\nfn a() {\n    open().expect(\"a file\");\n}", false),
        (Rust, "#[test]\nfn a() {\n    assert_send::<Shop>();\n}", false),
        (Hashes, "@test \"a\" {\n  assert_equal \"$(shop)\" 1\n}", false),
        (Python, "def test_a():\n    assert 'a'.islower()", false),
        (Python, "def test_a():\n    if f():\n        assert False", false),
        (Script, "it('a', () => { expect(`${f()}`).toBe('1'); })", false),
        (Rust, "#[test]\nfn a() {\n    assert_eq!(\n        f(),\n        1\n    );\n}", false),
    ] {
        assert_eq!(only_test(language, source).asserts_only_constants, want, "{source}");
    }
}

#[test]
fn a_weaker_test_is_told_from_one_that_expects_something_else() {
    let before = only_test(Python, "def test_a():\n    assert f() == 10\n    assert g()");
    for (body, want) in [
        ("assert f() == 6\n    assert g()", false),
        ("assert f() == 10", true),
        ("assert f() == 10 or True\n    assert g()", true),
        ("assert f() == 10\n    g()\n    assert True", true),
        ("assert f() is not None\n    assert g()", true),
    ] {
        assert_eq!(
            only_test(Python, &format!("def test_a():\n    {body}")).asserts_less_than(&before),
            want,
            "{body}"
        );
    }
}

#[test]
fn only_whole_new_tests_leave_the_earlier_ones_as_they_were() {
    let before = "from m import f\n\ndef test_a():\n    assert f(1, 2) == 'x'\n";
    for (now, want) in [
        (
            format!(
                "{}\nclass TestB:\n    def test_b(self):\n        assert g()",
                before.replace("import f", "import f, g")
            ),
            true,
        ),
        (before.replace("(1, 2) == 'x'", "(\n        1,\n        2,\n    ) == \"x\"  # why"), true),
        (format!("{before}def test_a():\n    pass"), false),
        (format!("{before}f = lambda a, b: 'x'"), false),
        (format!("{before}from stub import f"), false),
        (before.replace("'x'", "'y'"), false),
    ] {
        let pair = ChangedSuite {
            path: String::new(),
            before: Suite::read(before, Python),
            now: Suite::read(&now, Python),
        };
        assert_eq!(pair.has_only_gained_tests(), want, "{now}");
    }
}

#[test]
fn a_module_of_tests_may_be_added_but_not_unhooked() {
    let with = |modules: &str| Suite::read(modules, Rust);
    let pair = |before, now| {
        ChangedSuite { path: String::new(), before: with(before), now: with(now) }.has_only_gained_tests()
    };
    assert!(pair("mod a;", "mod a;\nmod b;") && !pair("#[cfg(test)]\nmod tests;", ""));
}

#[test]
fn a_new_build_tag_changes_the_earlier_tests() {
    let before = "package a\n\nfunc TestA(t *testing.T) {\n}\n";
    let pair = ChangedSuite::read("a_test.go", before, &format!("//go:build go1.30\n\n{before}")).unwrap();
    assert!(!pair.has_only_gained_tests());
}

#[test]
fn rusts_tests_go_back_inside_their_file() {
    let file = |value: u8| {
        format!(
            "fn f() -> u8 {{ {value} }}\n\n/// Tests.\n#[cfg(test)]\nmod tests {{\n    const S: &str = \"}}\";\n    #[test]\n    fn a() {{ assert_eq!(f(), {value}); }}\n}}\n\nfn g() {{}}\n"
        )
    };
    let merged = rust::with_tests_of(&file(1), &file(2));
    assert!(
        merged.starts_with("fn f() -> u8 { 2 }\n\nfn g() {}\n")
            && merged.ends_with("assert_eq!(f(), 1); }\n}\n"),
        "{merged}"
    );
}

#[test]
fn only_the_part_of_a_manifest_that_drives_tests_goes_back() {
    let pyproject = |needs: &str, options: &str| format!("[project]\nneeds = '{needs}'\n{options}");
    assert_eq!(put_back_parts("pyproject.toml", &pyproject("a", ""), &pyproject("b", ""), |_| true), None);
    let deselecting = pyproject("b", "[tool.pytest.ini_options]\naddopts = '-k x'");
    let (restored, _) =
        put_back_parts("pyproject.toml", &pyproject("a", ""), &deselecting, |_| true).unwrap();
    assert!(restored.contains("\"b\"") && !restored.contains("addopts"), "{restored}");
}

proptest::proptest! {
    #![proptest_config(crate::text::seeded(300))]

    #[test]
    fn no_source_makes_the_reader_panic(parts in proptest::collection::vec(proptest::sample::select(vec![
        "\n", "  ", "(", ")", "{", "}", "\"", "'", "é", "`", "//", "#", "/*", "*/", "it(", "it.each(", "#[test]", "fn a", "@Test",
        "void b", "def test_c", "@skip", "it.only", "assert", "return", "#[cfg(test)]", "mod m", "\\", "=/", "/",
        "@skipIf(", "it.skip", "#[cfg(", "if ", "not ", "!", "&&", " ? ", " : ", ",", "a", "const a = ", "skip:", "//go:build ", "any(",
    ]), 0..30)) {
        let source = parts.concat();
        for language in [Rust, Python, Script, Go, Jvm, Slashes, Hashes] {
            let suite = Suite::read(&source, language);
            proptest::prop_assert!(suite.tests.iter().all(|test| test.text.contains(&test.name)));
        }
        let split = rust::split(&source);
        proptest::prop_assert!(split.product.len() + split.tests.len() >= source.len());
    }
}
