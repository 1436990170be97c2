//! The page in Chromium, by way of what `tests/browser/install` has put there.

use std::collections::HashSet;
use std::path::Path;

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use crate::run::{RUN, scripted};

#[test]
#[ignore = "needs tests/browser/install"]
fn a_tasks_row_opens_to_its_diff_on_a_desk_and_on_a_phone() {
    let long_line = format!("<img src=x>{}", "w".repeat(300));
    let agent = format!(
        "test $n != 2 || {{ echo '{long_line}' > shop.py; seq 50 > Cargo.lock; only-tick; exit; }}; tick"
    );
    let project = scripted("agent", &agent).file("shop.py", "old\n").commit();
    project.run(RUN).success();
    project.run("report -o ../night.html").success();

    let mut look = project.command(which::which("node").unwrap());
    look.env("PATH", std::env::var("PATH").unwrap());
    look.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser/look.mjs"));
    look.arg(which::which("chromium").unwrap()).arg(project.beside("night.html")).arg("Add logout");
    let looks: Vec<Value> = serde_json::from_slice(&look.assert().success().get_output().stdout).unwrap();

    let mut colours = HashSet::new();
    for mut look in looks {
        colours.extend(look["colours"].take().as_array().unwrap().clone());
        assert_eq!(
            look,
            json!({
                "addedBefore": [],
                "added": [format!("+{long_line}")],
                "removed": ["-old"],
                "files": ["shop.py", "Cargo.lock"],
                "colours": null,
                "scrollsSideways": false,
                "requests": 1,
                "openRows": ["Add login", "Add logout"],
            })
        );
    }
    assert_eq!(colours.len(), 6, "the page, an added and a removed line, each light and dark");
}
