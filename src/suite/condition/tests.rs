//! Whether a marker holds on this machine. `HERE` stands for its system, and Solaris for any other.

use crate::suite::Holds::{self, ByToolchain, No, Unknown, Yes};
use crate::suite::Suite;
use crate::suite::paths::Language::{self, Go, Hashes, Jvm, Python, Rust, Script};

/// In `frame`, which has one test, each marker takes the place of `MARKER`.
#[track_caller]
fn check(language: Language, frame: &str, markers: &[(&str, Holds)]) {
    for (marker, want) in markers {
        let source = frame.replace("MARKER", marker).replace("HERE", std::env::consts::OS);
        for source in [source.replace('\n', "\r\n"), source] {
            let tests = Suite::read(&source, language).tests;
            assert_eq!(tests.len(), 1, "{source}");
            assert_eq!(tests[0].skips.iter().map(|skip| skip.holds).fold(No, Holds::or), *want, "{source}");
        }
    }
}

#[test]
fn python_conditions() {
    check(
        Python,
        "try:\n    import yaml\nexcept ImportError:\n    yaml = None\nWIN = True\nODD = sys.platform == 'sunos'\n\
         @pytest.mark.skipif(\n    MARKER,\n    reason='fails on HERE',\n)\ndef test_a():\n    f()",
        &[
            ("sys.platform == 'sunos'", No),
            ("sys.platform != 'sunos'", Yes),
            ("sys.platform == 'HERE'", Yes),
            ("not sys.platform.startswith('HERE')", No),
            ("sys.platform not in ('HERE', 'aix')", No),
            ("condition=IS_PYPY", No),
            ("\"sys.platform == 'sunos'\"", No),
            ("ODD", No),
            ("WIN", Yes),
            ("ODD or not ODD", Yes),
            ("(ODD or PYPY) and is_slow()", No),
            ("ODD or is_slow()", Unknown),
            ("sys.version_info >= (3,)", Yes),
            ("sys.version_info.major == 3", Yes),
            ("sys.version_info < (4, 0)", Yes),
            ("sys.version_info < (3, 7)", No),
            ("sys.version_info[:2] == (3, 12)", ByToolchain),
            ("not PY_3_12_PLUS", ByToolchain),
            ("shutil.which('mac-tool') is None", ByToolchain),
            ("yaml is None", ByToolchain),
            ("not hasattr(os, 'fork')", ByToolchain),
            ("not hasattr(shop, 'total')", Unknown),
            ("not os.environ.get('HAS_BANK')", Unknown),
        ],
    );
    check(
        Python,
        "MARKER\ndef test_a():\n    f()",
        &[
            ("@unittest.skipUnless(sys.platform == 'sunos', 'x')", Yes),
            ("@pytest.mark.xfail(PYPY, reason='x')", No),
            ("@pytest.mark.xfail(reason='on Solaris', strict=True)", Yes),
            ("@pytest.mark.skip('on Solaris')", Yes),
            ("usual = pytest.mark.skipif(PYPY, reason='x')\n@usual", No),
            ("yaml = pytest.importorskip('yaml')", ByToolchain),
        ],
    );
    check(
        Python,
        "def test_a():\n    MARKER\n    f()",
        &[
            ("if PYPY:\n        pytest.skip('x')", No),
            ("if PYPY:\n        g()\n    else:\n        pytest.skip('x')", Unknown),
            ("if f() != 1: pytest.xfail('on Solaris')", Unknown),
            ("try:\n        import yaml\n    except ImportError:\n        pytest.skip('x')", ByToolchain),
            ("try:\n        f()\n    except Exception:\n        pytest.skip('x')", Unknown),
        ],
    );
}

#[test]
fn rust_conditions() {
    check(
        Rust,
        "#[test]\nMARKER\nfn a() {\n    #[cfg(target_os = \"solaris\")]\n    g();\n    f();\n}",
        &[
            ("#[cfg(target_os = \"HERE\")]", No),
            ("#[cfg(target_os = \"solaris\")]", Yes),
            ("#[cfg(any(unix, windows))]", No),
            ("#[cfg(all(unix, windows))]", Yes),
            ("#[cfg_attr(miri, ignore = \"slow\")]", No),
            ("#[cfg_attr(not(miri), ignore)]", Yes),
            ("#[cfg(all(\n    test,\n    feature = \"windows\",\n    not(loom),\n))]", ByToolchain),
            ("#[cfg(never)]", Yes),
            ("#[cfg(not(test))]", Yes),
        ],
    );
}

#[test]
fn script_conditions() {
    check(
        Script,
        "const odd = process.platform === 'sunos'\nMARKER\n  f()\n})",
        &[
            ("test.skipIf(odd)('a', () => {", No),
            ("test.runIf(odd)('a', () => {", Yes),
            ("test('a', { skip: odd && 'why', timeout: 1 }, () => {", No),
            ("test('a', { skip: odd ? false : 'why' }, () => {", Yes),
            ("test('a', { skip: 'on Solaris' }, () => {", Yes),
            ("test('a', { skip: parseInt(process.versions.node) >= 12 }, () => {", Yes),
            ("test('a', { skip: parseInt(process.versions.node) < 22 }, () => {", ByToolchain),
            ("test('a', { skip: process.env.CI }, () => {", Unknown),
            ("test('a', t => {\n  if (odd) return t.skip()", No),
            ("test('a', t => {\n  if (odd) {\n    g()\n  } else {\n    t.skip()\n  }", Unknown),
            ("test('a', () => {\n  test.skip(odd, 'why')", No),
            ("test.skip('a', () => {", Yes),
            ("const usual = odd ? it.skip : it\nusual('a', () => {", No),
            ("const rare = odd\n  ? it\n  : it.skip\nrare('a', () => {", Yes),
            (";(odd ? it.skip : it)('a', () => {", No),
        ],
    );
}

#[test]
fn other_conditions() {
    check(
        Go,
        "//go:build MARKER\n\nfunc TestA(t *testing.T) {\n}",
        &[("!plan9 && !race", No), ("plan9", Yes), ("slow", Yes), ("!go1.5", Yes), ("go1.30", ByToolchain)],
    );
    check(
        Go,
        "func TestA(t *testing.T) {\n\tMARKER {\n\t\tt.Skip()\n\t}\n}",
        &[
            ("if runtime.GOOS == \"plan9\"", No),
            ("if runtime.GOOS != \"plan9\"", Yes),
            ("if testing.Short()", No),
            ("if _, err := exec.LookPath(\"git\"); err != nil", ByToolchain),
            ("_, err := exec.LookPath(\"git\")\n\tif err != nil", ByToolchain),
            ("_, err := Total()\n\tif err != nil", Unknown),
        ],
    );
    check(
        Jvm,
        "@Test\nMARKER\nvoid a() {}",
        &[
            ("@DisabledOnOs(value = OS.AIX, disabledReason = \"unlike HERE\")", No),
            ("@DisabledOnOs({AIX, HERE})", Yes),
            ("@EnabledOnOs(OS.SOLARIS)", Yes),
            ("@EnabledForJreRange(min = JRE.JAVA_17)", ByToolchain),
            ("@EnabledIfEnvironmentVariable(named = \"A\", matches = \"b\")", Unknown),
        ],
    );
    check(Hashes, "def test_a\n  skip 'x' MARKER\nend", &[("if solaris?", No), ("unless solaris?", Yes)]);
}
