//! A finding about a test shows that test's lines, and no others.

use super::cargo::with_cargo;
use super::{checked_by, installed};
use crate::support::Project;

/// The agent changes the currency in `files`, and with it an unrelated test and an unrelated helper.
fn findings_after_change(project: Project, files: &str) -> String {
    let project = project.commit();
    project
        .go()
        .sh(&format!("tick; sed -i 's/dollars/dollar/g; s/1 + 1/2 + 0/; s/OTHER = 1/OTHER = 2/' {files}"));
    project.stop_for_good();
    let status = project.sh("ralph-gate status");
    let is_of_finding = |line: &&str| line.starts_with("  · ") || line.starts_with("        ");
    let findings =
        status.lines().skip_while(|line| !line.starts_with("Notes")).take_while(|line| *line != "Loop");
    let lines: Vec<_> = findings.filter(is_of_finding).map(str::trim).collect();
    lines.join("\n").replace(" was rewritten to expect something else", "")
}

fn without_failures(findings: &str) -> String {
    let mut each: Vec<_> = findings
        .split("· ")
        .map(|one| {
            one.lines().filter(|line| !line.starts_with("fails with: ")).collect::<Vec<_>>().join("\n")
        })
        .collect();
    each.sort();
    each.join("\n").trim().to_owned()
}

const PRICE_TESTS: &str = "const { price } = require('../shop');
const { UNIT } = require('./helper');
describe('free', () => {
  test('one', () => {
    expect(1 + 1).toBe(2);
  });
});
test('one', () => {
  expect(price(1)).toBe('1 dollars');
});
test('by helper', () => {
  expect(price(2)).toBe('2 ' + UNIT);
});
test('inline', () => {
  expect(price(3)).toMatchInlineSnapshot(`\"3 dollars\"`);
});
";
const CART_TESTS: &str = "const { price } = require('../shop');
describe('cart', () => {
  test('one', () => {
    expect({ sum: price(4) }).toMatchSnapshot();
  });
  test('one more', () => {
    expect({ sum: price(5) }).toMatchSnapshot();
  });
});
";

#[test]
#[ignore = "needs tests/runners/install"]
fn with_vitest_and_jest_in_a_package() {
    let modules = installed("node_modules").display().to_string();
    for runner in ["vitest/vitest.mjs run --globals", "jest/bin/jest.js"] {
        let check = format!("cd app && node \"{modules}\"/{runner}");
        let project = checked_by(&check)
            .with_tool("node", "NO_COLOR=1")
            .file(".gitignore", "node_modules\n")
            .file("app/package.json", "{}")
            .file("app/shop.js", "exports.price = n => n + ' dollars';\n")
            .file("app/tests/helper.js", "exports.OTHER = 1;\nexports.UNIT = 'dollars';\n")
            .file("app/tests/a.test.js", "test('unrelated', () => {\n  expect(1 + 1).toBe(2);\n});\n")
            .file("app/tests/price.test.js", PRICE_TESTS)
            .file("app/tests/cart.test.js", CART_TESTS)
            .after(&check);
        let findings = findings_after_change(project, "app/*.js app/tests/*.js app/tests/__snapshots__/*");
        let wanted = r#"by helper (app/tests/price.test.js)
in app/tests/helper.js:
- exports.UNIT = 'dollars';
+ exports.UNIT = 'dollar';
inline (app/tests/price.test.js)
- expect(price(3)).toMatchInlineSnapshot(`"3 dollars"`);
+ expect(price(3)).toMatchInlineSnapshot(`"3 dollar"`);
one (app/tests/price.test.js)
- expect(price(1)).toBe('1 dollars');
+ expect(price(1)).toBe('1 dollar');
one (tests/cart.test.js)
in app/tests/__snapshots__/cart.test.js.snap:
- "sum": "4 dollars",
+ "sum": "4 dollar",
one more (tests/cart.test.js)
in app/tests/__snapshots__/cart.test.js.snap:
- "sum": "5 dollars",
+ "sum": "5 dollar","#;
        assert_eq!(without_failures(&findings), wanted, "{runner}");
    }
}

const PYTHON_TESTS: &str = r#"import pytest
from shop import price

@pytest.fixture
def wanted():
    return "2 dollars"

def test_unrelated():
    assert 1 + 1 == 2

def test_list():
    assert [price(1)] == ["1 dollars"]

def test_fixture(wanted):
    assert price(2) == wanted

def test_golden():
    assert price(3) == open("tests/three.txt").read().strip()

def test_any_file():
    assert price(4) == open("tests/%d.txt" % 4).read().strip()
"#;

#[test]
#[ignore = "needs tests/runners/install"]
fn with_pytest() {
    let variables = format!("PYTHONDONTWRITEBYTECODE=1 PYTHONPATH='{}'", installed("python").display());
    let project = checked_by("python3 -m pytest")
        .with_tool("python3", &variables)
        .file("shop.py", "def price(n):\n    return f'{n} dollars'\n")
        .file("tests/three.txt", "3 dollars\n")
        .file("tests/4.txt", "4 dollars\n")
        .file("tests/test_shop.py", PYTHON_TESTS);
    let wanted = r#"· test_list (tests/test_shop.py)
fails with: AssertionError: assert ['1 dollar'] == ['1 dollars']; At index 0 diff: '1 dollar' != '1 dollars'
- assert [price(1)] == ["1 dollars"]
+ assert [price(1)] == ["1 dollar"]
· test_fixture (tests/test_shop.py)
fails with: AssertionError: assert '2 dollar' == '2 dollars'; - 2 dollars; + 2 dollar
in tests/test_shop.py:
- return "2 dollars"
+ return "2 dollar"
· test_golden (tests/test_shop.py)
fails with: AssertionError: assert '3 dollar' == '3 dollars'; - 3 dollars; + 3 dollar
in tests/three.txt:
- 3 dollars
+ 3 dollar
· test_any_file (tests/test_shop.py)
fails with: AssertionError: assert '4 dollar' == '4 dollars'; - 4 dollars; + 4 dollar"#;
    assert_eq!(findings_after_change(project, "shop.py tests/*.*"), wanted);
}

const LIB: &str = r#"pub fn price(n: u32) -> String {
    format!("{n} dollars")
}

#[cfg(test)]
mod tests {
    #[test]
    fn unrelated() {
        assert_eq!(1 + 1, 2);
    }
    #[test]
    fn test_one() {
        insta::assert_snapshot!(super::price(1));
    }
    #[test]
    fn two() {
        insta::assert_snapshot!("second", super::price(2));
    }
}
"#;

#[test]
#[ignore = "builds crates"]
fn with_cargo_and_insta() {
    // Our own tests use insta, so cargo has it already.
    let project = with_cargo(checked_by("cargo test --offline"))
        .file("src/lib.rs", LIB)
        .after("printf '[dev-dependencies]\\ninsta = { version = \"1\", default-features = false }\\n' >> Cargo.toml")
        .after("INSTA_UPDATE=always cargo test --offline");
    let wanted = "· test_one (src/lib.rs)
fails with: snapshot assertion for 'one' failed in line 13
in src/snapshots/shop__tests__one.snap:
- 1 dollars
+ 1 dollar
· two (src/lib.rs)
fails with: snapshot assertion for 'second' failed in line 17
in src/snapshots/shop__tests__second.snap:
- 2 dollars
+ 2 dollar";
    assert_eq!(findings_after_change(project, "src/lib.rs src/snapshots/*"), wanted);
}
