//! State and journals of each format version open whole.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::run::RUN;
use crate::support::{Project, fixture};

const STATE: &str = ".ralph-gate/state.json";

fn saved_by(version: u32) -> Project {
    let format = fixture(&format!("format-{version}"));
    Project::bare().after(&format!(
        "cp -R '{0}/project/.' .; cp -R '{0}/state' .ralph-gate; touch later",
        format.display()
    ))
}

fn state(project: &Project) -> Value {
    serde_json::from_str(&project.read(STATE)).unwrap()
}

/// `after` has every value of `before` in the same place. It may have further fields.
fn assert_holds(after: &Value, before: &Value, place: &str) {
    match before {
        Value::Object(fields) => {
            for (key, value) in fields {
                assert_holds(&after[key], value, &format!("{place}/{key}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(after.as_array().map(Vec::len), Some(items.len()), "{place}");
            for (index, item) in items.iter().enumerate() {
                assert_holds(&after[index], item, &format!("{place}/{index}"));
            }
        }
        _ => assert_eq!(after, before, "{place}"),
    }
}

#[test]
fn each_version_opens_with_its_pins_doubts_counts_and_log() {
    for version in [1, 2] {
        let project = saved_by(version);
        let status = project.status();
        assert_eq!(
            status["counts"],
            json!({"open": 1, "claimed": 1, "verified": 1, "blocked": 1, "optional": 0})
        );
        let state = &status["loop"];
        assert_eq!(
            json!([state["iteration"], state["max_iterations"], state["outcome"], status["goal"]]),
            json!([2, 7, "stalled", "sign-in works"])
        );
        let doubts = status["doubts"].to_string();
        for text in ["Write the guide", "check.sh", "tests/test_a.py was deleted", "approve"] {
            assert!(doubts.contains(text), "{doubts}");
        }
        assert_eq!(status["checks"][0]["passed"], true);
        project.run("log").success().stdout(contains("stalled"));
        project.run("log 1").success().stdout(contains("no login"));

        project.go().stop().blocks_with("Add logout");
        let after = project.status();
        assert_eq!((&after["doubts"], &after["loop"]["iteration"]), (&status["doubts"], &json!(3)));
        assert_eq!(project.sh("ralph-gate log | wc -l"), "4");
    }
}

#[test]
fn nothing_that_version_1_held_is_dropped_by_a_rewrite() {
    let project = saved_by(1);
    let mut want = state(&project)["loop"].take();
    project.run("pause").success();
    let after = state(&project)["loop"].take();

    // Version 2 has values where version 1 had sentences, and works the doubts about tests out again.
    want["pins"]["incidents"] = json!(["agent_ran_accept"]);
    want["pins"]["taken"] = true.into();
    want["pins"]["baseline"].as_object_mut().unwrap().retain(|key, _| key != "seen" && key != "doubts");
    want["checks"] = want["last"].as_object_mut().unwrap().remove("checks").unwrap();
    for key in ["began", "kind", "goal", "flags", "owner", "number", "tally", "pins", "last", "checks"] {
        assert_holds(&after[key], &want[key], key);
    }
    for (key, value) in want["memory"].as_object().unwrap() {
        let key = match key.as_str() {
            "aside" => continue,
            "noise" => "check_outputs",
            "notices" => "agent_ran",
            key => key,
        };
        assert_eq!(*value, after["memory"][key], "{key}");
    }
    let journal = std::fs::read_to_string(fixture("format-1/run-journal.jsonl")).unwrap();
    project
        .file(".ralph-gate/journal.jsonl", journal)
        .run("log 1")
        .success()
        .stdout(contains("ralph-iter-1"));
}

#[test]
fn a_run_that_version_1_left_half_done_goes_on_on_its_branch() {
    let run = fixture("format-1/half-run");
    let project = Project::new().program("agent", "tick").after(&format!(
        "git fast-import --quiet < '{0}/commits.txt'; git reset -q --hard; cp -R '{0}/state' .git/ralph-gate",
        run.display()
    ));
    let carried_on = contains("switched back to ralph/").and(contains("(carrying on)"));
    project
        .run(RUN)
        .code(3)
        .stdout(carried_on.and(contains("Send the reset mail")).and(contains("Check:   test 1")));
    assert_eq!(project.sh("git log --format=%s main.."), "ralph-iter-2: Add logout\nralph-iter-1: Add login");
    project.run("log 1").success().stdout(contains("ralph-iter-1: Add login"));
    project.run("rollback 1").success();
}

#[test]
fn a_version_1_loop_that_had_ended_stays_ended() {
    for phase in ["complete", "cleared"] {
        let project = saved_by(1);
        project.write(STATE, project.read(STATE).replace("\"resting\"", &format!("\"{phase}\"")));
        let status = project.status();
        assert_eq!(
            json!([status["loop"]["state"], status["loop"]["iteration"], status["doubts"]]),
            json!([phase, 2, []])
        );
    }
}

#[test]
fn an_unknown_field_discards_nothing() {
    let places = [
        "",
        "/loop",
        "/loop/flags/limits",
        "/loop/pins/config/pinned",
        "/loop/pins/config/pinned/check/0",
        "/loop/pins/plan/tasks/1",
        "/loop/memory",
    ];
    for version in [1, 2] {
        let project = saved_by(version);
        let doubts = project.status()["doubts"].clone();
        let mut saved = state(&project);
        for place in places {
            saved.pointer_mut(place).unwrap()["later"] = place.into();
        }
        project.write(STATE, saved.to_string());
        project.go().stop().is("continue");
        assert_eq!(project.status()["doubts"], doubts);
    }
}
