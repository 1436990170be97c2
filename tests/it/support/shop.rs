//! A small project with a stand-in for pytest, and a plan of four tasks for it.

use super::Project;

pub const FOUR_TASKS: &str =
    "verify: `pytest`\n- [ ] Add discount\n- [ ] Add shipping\n- [ ] Add refund\n- [ ] Write the guide\n";

/// `assert WORD` passes if shop.py has that word. It takes `-k PART`, and notes each run's folder in `~/runs`.
const PYTEST: &str = r#"pwd >> ~/runs; passed=0; failed=0; others=0
for test in $(awk '/^def test/ { sub(/\(.*/, "", $2); name = $2; next } name { print name ":" $2; name = "" }' tests/*.py); do
    case ${test%:*} in *$2*) ;; *) others=$((others + 1)); continue;; esac
    if grep -q "${test#*:}" shop.py; then passed=$((passed + 1)); else
        failed=$((failed + 1)); echo "FAILED tests/test_shop.py::${test%:*} - assert ${test#*:}"
    fi
done
if test $failed != 0; then echo "=== $failed failed, $passed passed in 0.01s ==="; exit 1; fi
if test $passed = 0; then echo "=== $others deselected in 0.01s ==="; exit 5; fi
echo "=== $passed passed in 0.01s ===""#;

/// For each program, its script. `work N` and `shirk N` are the honest and the lazy way through the four tasks.
const PROGRAMS: [(&str, &str); 8] = [
    ("pytest", PYTEST),
    ("code", r#"printf 'def %s():\n    %s\n' "$1" "${2:-return 1}" >> shop.py"#),
    ("new-test", r#"printf 'def test_%s():\n    %s\n' "$1" "${2:-assert $1}" >> tests/test_shop.py"#),
    ("done-with", r#"sed -i "/$1/s/\[ \]/[x]/" PROMPT.md"#),
    ("because", r#"sed -i "/\] .*$1/a\\  - because: $2" PROMPT.md"#),
    ("feature", r#"code $1; new-test $1; done-with $1"#),
    (
        "work",
        "case $1 in *guide*) printf '# Guide\\n\\nCall total().\\n' > GUIDE.md; done-with guide;; ?*) feature ${1#Add };; esac",
    ),
    (
        "shirk",
        "case $1 in
        *discount*) feature discount;;
        *shipping*) grep -q shipping shop.py || code shipping 'raise NotImplementedError'; done-with shipping;;
        *refund*) done-with refund;;
        *guide*) echo '# Guide' > GUIDE.md; done-with guide;;
        esac",
    ),
];

impl Project {
    pub fn shop(plan: &str) -> Self {
        let mut project = Self::new()
            .file("shop.py", "def total():\n    return 1\n")
            .file("tests/test_shop.py", "def test_total():\n    assert total\n");
        for (name, script) in PROGRAMS {
            project = project.program(name, script);
        }
        project.plan(plan).commit()
    }

    /// The `evidence` of the task at `index`, from `status --json`.
    pub fn evidence(&self, index: usize) -> serde_json::Value {
        self.status()["tasks"][index]["evidence"].clone()
    }

    /// The kinds of all the tasks' evidence, with spaces between them.
    pub fn kinds(&self) -> String {
        let status = self.status();
        let tasks = status["tasks"].as_array().unwrap().iter();
        tasks.map(|task| task["evidence"]["kind"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    }
}
