//! A hostile environment gets a clear message, never traps the agent and never gives `complete` by mistake.

use predicates::str::contains;
use serde_json::json;

use crate::support::{BINARY, Project, Reply, feed};

const STATE: &str = ".git/ralph-gate/state.json";

fn under_way() -> Project {
    let project = Project::new().plan("- [ ] Add login\n- [ ] Add logout\n").commit();
    project.go().stop().is("continue");
    project
}

/// The hook under a shell's resource limit.
fn limited(project: &Project, limit: &str, payload: &str) -> Reply {
    Reply::of(feed(
        project.command("sh").args([
            "-c",
            &format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" hook"),
            BINARY,
        ]),
        payload,
    ))
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn lost_state_is_a_doubt_and_is_kept_for_a_look() {
    for damage in
        ["echo '{\"version\": 1, \"loop\": 3}' >", ": >", "rm", "rm .git/ralph-gate/state.json; mkfifo"]
    {
        let project = under_way().after(&format!("{damage} {STATE}; tick"));
        project.stop_again().is("stalled").says("unreadable");
        assert_eq!(project.has(".git/ralph-gate/state.unreadable"), damage != "rm");
        project.sh("tick");
        project.go().stop_for_good().is("review");
        project.after("ralph-gate accept").go().stop().is("complete");
    }
}

#[test]
fn state_from_a_newer_version_is_never_overwritten() {
    let newer = r#"{"version": 3, "loops": []}"#;
    let project = under_way().file(STATE, newer);
    project.go().stop().is("error").says("upgrade ralph-gate");
    for command in ["start", "clear", "accept", "pause", "run --agent-command true", "status"] {
        project.run(command).code(2).stderr(contains("newer ralph-gate"));
    }
    assert_eq!(project.read(STATE), newer);
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn where_nothing_can_be_written_one_block_is_all() {
    let plan = "- [x] Add login (verify: `true`)\n- [ ] Add logout\n";
    // A size limit of zero fails each write as a full disk does, for root too.
    let full = Project::new().plan(plan).commit();
    limited(&full, "-f 0", "{}").is("continue").tells("cannot save").tells("cannot write");
    limited(&full, "-f 0", r#"{"stop_hook_active": true}"#).is("stalled").says("cannot save");
    assert!(
        limited(&full, "-f 0", r#"{"hook_event_name": "AfterAgent", "prompt": "go"}"#)
            .json
            .get("decision")
            .is_none()
    );
    assert_eq!(full.sh("git status --porcelain"), "");

    let in_the_way = Project::new().plan(plan).file(".git/ralph-gate", "a file");
    in_the_way.stop().is("continue").tells("cannot save");
    in_the_way.stop_again().is("stalled");
}

#[test]
#[cfg(unix)]
fn a_read_only_folder_is_said() {
    use std::os::unix::process::CommandExt;
    let project =
        Project::bare().plan("- [ ] a").after(&format!("cp '{BINARY}' ../gate; chmod 755 ..; chmod 555 ."));
    let stop = |payload: &str| {
        let mut command = project.command(project.beside("gate"));
        if project.sh("id -u") == "0" {
            command.uid(65534);
        }
        Reply::of(feed(&mut command, payload))
    };
    stop("{}").is("continue").tells("Permission denied");
    stop(r#"{"stop_hook_active": true}"#).is("stalled");
    project.sh("chmod 755 .");
}

#[test]
fn progress_is_seen_without_the_git_program_and_past_a_held_index() {
    let no_git = Project::new().plan("- [ ] a").commit().env("PATH", "/nowhere");
    no_git.stop().is("continue").tells("watched without git");
    let held = Project::new().plan("- [ ] a").commit().file(".git/index.lock", "").env("GIT_DIR", "/nowhere");
    assert_eq!(held.stop().is("continue").message(), "");
    for project in [no_git, held] {
        project.write("work", "");
        project.stop_again().is("continue").omits("No file");
        project.stop_again().blocks_with("No file");
    }
}

#[test]
fn a_huge_folder_outside_git_is_watched_in_part_and_that_is_said() {
    let project = Project::bare()
        .plan("- [ ] a")
        .after("mkdir many; cd many; seq 30100 | tr '\\n' ' ' > ../../names; touch $(cat ../../names)");
    project.stop().is("continue").tells("too many files");
    project.after("tick").stop_again().is("complete").tells("may go unseen");
}

#[test]
fn state_outside_git_ignores_itself_and_stays_in_use() {
    let project = Project::bare().plan("- [ ] a\n- [ ] b");
    project.stop().is("continue");
    assert_eq!(project.sh("git init -q; tick; git status --porcelain"), "?? PROMPT.md\n?? work-1.txt");
    project.stop_again().is("continue");
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn a_plan_or_config_that_is_no_file_is_an_error() {
    for damage in [
        "mkfifo PROMPT.md",
        "mkdir PROMPT.md",
        "ln -s /dev/zero PROMPT.md",
        "touch PROMPT.md; mkfifo ralph-gate.toml",
    ] {
        Project::new().after(damage).go().stop().is("error").says("not a regular file");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux")]
fn input_past_its_limit_is_refused_under_a_memory_cap() {
    for (name, limit) in [("PROMPT.md", "plan limit of 16 MiB"), ("ralph-gate.toml", "config limit of 1 MiB")]
    {
        let project = Project::new().plan("- [ ] a");
        std::fs::File::create(project.root.join(name)).unwrap().set_len(4 << 30).unwrap();
        limited(&project, "-v 300000", "{}").is("error").says(limit);
    }
    let endless = Project::new().sh(&format!("ulimit -v 300000; yes | '{BINARY}'"));
    assert!(endless.contains("payload is over the limit of 32 MiB"), "{endless}");
}

#[test]
fn a_clock_that_jumps_back_gives_no_time_back() {
    let project = Project::new().plan("- [ ] a").config("limits.time = '1h'").after("ralph-gate start");
    project.stop().is("continue");
    let mut state: serde_json::Value = serde_json::from_str(&project.read(STATE)).unwrap();
    let tally = &mut state["loop"]["tally"];
    (tally["since"], tally["ticked"], tally["time"]) =
        (json!("2999-01-01T00:00:00Z"), json!("2999-01-01T00:00:00Z"), json!({"secs": 3599, "nanos": 0}));
    project.write(STATE, state.to_string());
    project.stop().is("continue");
    project.after("sleep 1").stop().is("limit").says("time limit");
}

#[test]
fn a_journal_line_cut_short_costs_only_itself() {
    let project = under_way().after("printf '{\"version\": 1, \"lo' >> .git/ralph-gate/journal.jsonl; tick");
    project.stop_again().is("continue");
    assert_eq!(project.sh("ralph-gate log | wc -l"), "2");
}
