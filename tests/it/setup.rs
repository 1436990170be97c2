//! `init`, `uninstall` and `doctor`.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::{Project, fixture};

const SETTINGS: &str = ".claude/settings.json";

#[test]
fn init_writes_the_example_and_an_inactive_starter_and_then_changes_nothing() {
    let project = Project::new().file("Cargo.toml", "");
    project
        .run("init")
        .success()
        .stdout(contains("the check `cargo test`").and(contains("Next: write a goal")));
    assert_eq!(project.read(SETTINGS), std::fs::read_to_string(fixture("../hooks.json.example")).unwrap());
    project.stop().leaves_it_alone();
    let project = project.commit();
    project.run("init").success().stdout(contains("already registered"));
    assert_eq!(project.sh("git status --porcelain"), "");
    project.after("echo '- [ ] a' >> PROMPT.md").stop().blocks_with("cargo test");
}

#[test]
fn init_finds_the_check_and_the_plan_that_fit() {
    for (files, want) in [
        ("package.json", "run = \"npm test\""),
        ("package.json pnpm-lock.yaml", "run = \"pnpm test\""),
        ("pyproject.toml", "run = \"pytest\""),
        ("go.mod", "run = \"go test ./...\""),
        ("gradlew", "run = \"./gradlew test\""),
        ("Makefile", "run = \"make check\""),
        ("TODO.md", "plan = \"TODO.md\""),
        (".kiro/specs/login/tasks.md", "plan = \".kiro/specs/login/tasks.md\""),
    ] {
        let project = files
            .split(' ')
            .fold(Project::new(), |project, name| project.file(name, "check:\n- [ ] a"))
            .after("ralph-gate init");
        assert!(project.read("ralph-gate.toml").lines().any(|line| line == want), "{want}");
        assert_eq!(project.has("PROMPT.md"), !want.starts_with("plan"));
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs signals, links or file modes")]
fn init_and_uninstall_keep_every_other_byte_and_the_mode() {
    let theirs = "{\n\t\"z\": 1.50,\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"echo ralph-gate hook\"}]}\n\t\t]\n\t},\n\t\"a\": \"caf\u{e9} \\u00e9\"\n}";
    let utf16 = format!("\u{feff}{theirs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let legacy = theirs.chars().map(|c| c as u8).collect();
    let retyped = [
        theirs.into(),
        format!("\u{feff}{}", theirs.replace('\n', "\r\n")),
        theirs.replace('\n', "\r"),
        theirs.replace(": 1", ":\u{a0}1"),
        "{\n  \"a\": 1\n}\n".into(),
    ];
    for bytes in retyped.map(String::into_bytes).into_iter().chain([utf16, legacy]) {
        let project = Project::new()
            .plan("- [ ] a")
            .file(SETTINGS, &bytes)
            .after("chmod 600 .claude/settings.json; ralph-gate init");
        project.run("doctor").success();
        project.run("uninstall").success().stdout(contains("Took the hook out"));
        assert_eq!(
            String::from_utf8_lossy(&std::fs::read(project.root.join(SETTINGS)).unwrap()),
            String::from_utf8_lossy(&bytes)
        );
        assert!(project.sh("ls -l .claude/settings.json").starts_with("-rw-------"));
    }
}

#[test]
fn settings_that_do_not_parse_are_left_alone() {
    for text in ["{\"a\": 1,}", "[]", "{\"hooks\": []}", "{\"hooks\": {\"UserPromptSubmit\": 3}}"] {
        let project = Project::new().file(SETTINGS, text);
        project.run("init").code(2).stderr(contains("left alone"));
        assert!(project.read(SETTINGS) == text && !project.has("PROMPT.md"));
    }
}

#[test]
fn a_persons_own_settings_get_the_full_path_quoted() {
    let project = Project::new().plan("- [ ] a");
    project.sh(&format!("mkdir '../my tøols'; cp '{}' '../my tøols'; rm ../bin/ralph-gate; '../my tøols/ralph-gate' init --scope local", crate::support::BINARY));
    project
        .run("doctor")
        .success()
        .stdout(contains("my tøols/ralph-gate' hook`").and(contains("sees 1 of 1 tasks open")));
    project.run("init --scope user").success();
    assert!(
        project.read("../home/.claude/settings.json").contains("ralph-gate hook --manual")
            && !project.has(SETTINGS)
    );
    project.run("uninstall --scope user").success();
    assert!(!project.read("../home/.claude/settings.json").contains("ralph-gate"));
    project
        .gate("init")
        .current_dir(project.beside("home"))
        .output()
        .map(|output| assert_eq!(output.status.code(), Some(2)))
        .unwrap();
}

#[test]
fn other_hosts_have_their_own_files_and_trust_steps() {
    for (host, file, trust) in [
        ("codex", ".codex/hooks.json", "/hooks"),
        ("gemini", ".gemini/settings.json", "trusted folder"),
        ("copilot", ".github/hooks/ralph-gate.json", "8 blocks"),
    ] {
        let project =
            Project::new().plan("- [ ] a").file(".gemini/settings.json", "{\n  // mine\n  \"a\": 1\n}");
        project.run(&format!("init --host {host}")).success().stdout(contains(trust));
        project.run(&format!("doctor --host {host}")).success().stdout(contains(file).and(contains(trust)));
        project.run("uninstall").success();
        assert!(
            !project.read(file).contains("ralph-gate")
                && project.read(".gemini/settings.json").contains("// mine")
        );
    }
}

#[test]
fn doctor_disturbs_no_loop_and_gives_each_finding_its_fix() {
    let set_up =
        || Project::new().plan("verify: `echo >> ../runs; test 1`\n- [ ] a").after("ralph-gate init");
    let project = set_up();
    project.go().stop().is("continue");
    let state = project.read(".git/ralph-gate/state.json");
    project.run("doctor").success();
    assert_eq!((project.read(".git/ralph-gate/state.json"), project.lines("../runs")), (state, 1));

    for (damage, finding) in [
        ("ralph-gate uninstall", "not registered"),
        ("rm ../bin/ralph-gate", "not on PATH"),
        ("sed -i s/600/60/ .claude/settings.json", "is not above stop_time"),
        ("sed -i 's/gate hook/& --nope/' .claude/settings.json", "command line is wrong"),
        ("ralph-gate init --scope local", "registered twice"),
        ("echo 'plann = 1' > ralph-gate.toml", "did you mean `plan`"),
        (
            "printf '[[check]]\\nrun = \"ls\"\\ntimeout = \"20m\"' > ralph-gate.toml",
            "stop_time ends all checks after 9m",
        ),
        ("echo '{\"disableAllHooks\": true}' > .claude/settings.local.json", "turns the hook off"),
        ("echo words > PROMPT.md", "nothing to judge by"),
        ("echo 'verify: `cargo test | tee log`' > PROMPT.md", "cannot fail"),
    ] {
        set_up().after(damage).run("doctor").code(1).stdout(contains(finding).and(contains("fix: ")));
    }
}

#[test]
fn naming_the_task_file_keeps_the_checks_of_the_prompt_that_points_at_it() {
    let project = Project::new()
        .plan("Follow fix_plan.md.\n\nverify: `false`")
        .file("fix_plan.md", "- [x] a")
        .after("ralph-gate init");
    assert!(project.read("ralph-gate.toml").contains("\nplan = \"fix_plan.md\""));
    project.stop().blocks_with("`false` failed");
}

#[test]
fn init_and_then_uninstall_gives_back_the_same_bytes_or_no_file() {
    for theirs in
        ["", "{}", "{ }\n", "{\"a\":1}", "{\"hooks\": {}}", "{\"hooks\":{\"Stop\":[]},\"a\":[1, 2]}"]
    {
        for project in [Project::new(), Project::bare()] {
            let project = project
                .file(SETTINGS, theirs)
                .after("ralph-gate init; ralph-gate init; ralph-gate uninstall");
            assert_eq!(
                (project.read(SETTINGS).as_str(), project.sh("ls -A .claude").as_str()),
                (theirs, "settings.json")
            );
        }
    }
    assert!(!Project::new().after("ralph-gate init; ralph-gate uninstall").has(".claude"));
    assert!(!Project::new().after("ralph-gate init --host copilot; ralph-gate uninstall").has(".github"));
}

#[test]
fn a_line_that_runs_more_than_the_hook_is_left_as_it_is() {
    for line in [
        "ralph-gate hook | tee log; ./mine.sh",
        "./mine.sh && ralph-gate hook",
        "/gone/ralph-gate hook & ./mine.sh",
    ] {
        let theirs =
            serde_json::json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": line}]}]}});
        let project = Project::new().file(SETTINGS, theirs.to_string());
        project.run("uninstall").success().stdout(contains(format!("Left `{line}`")));
        assert_eq!(project.read(SETTINGS), theirs.to_string());
        project.run("init").success();
        assert_eq!(project.read(SETTINGS).matches("mine.sh").count(), 1, "{line}");
    }
}

#[test]
fn a_hook_in_the_args_form_is_understood() {
    let settings = |args: &str| {
        let group =
            format!(r#"[{{"hooks": [{{"type": "command", "command": "ralph-gate", "args": {args}}}]}}]"#);
        format!(r#"{{"hooks": {{"Stop": {group}, "UserPromptSubmit": {group}}}}}"#)
    };
    let project = Project::new().plan("- [ ] a").file(SETTINGS, settings(r#"["hook", "--check", "a; b"]"#));
    project.run("doctor").success().stdout(contains("hook --check 'a; b'`").and(contains("sees 1 of 1")));
    project.run("init").success().stdout(contains("already registered"));
    project.run("uninstall").success().stdout(contains("Took the hook out"));

    project.write(SETTINGS, settings(r#"["hook", "--nope"]"#));
    project.run("doctor").code(1).stdout(contains("command line is wrong"));
    project.write(SETTINGS, settings(r#"["status"]"#));
    project.run("doctor").code(1).stdout(contains("not registered"));
    project.write("../home/.claude/settings.json", settings(r#"["hook", "--manual"]"#));
    project.run("doctor").success();
}

#[test]
fn geminis_home_and_switches_are_understood() {
    const USERS: &str = "../elsewhere/.gemini/settings.json";
    let project = Project::new().plan("- [ ] a");
    let elsewhere = project.beside("elsewhere");
    let project =
        project.env("GEMINI_CLI_HOME", elsewhere).after("ralph-gate init --host gemini --scope user");
    assert!(project.read(USERS).contains("AfterAgent"));
    project.run("doctor --host gemini").success();

    let registered = project.read(USERS);
    let entry: serde_json::Value = serde_json::from_str(&registered).unwrap();
    let by_command =
        format!(r#"{{"disabled": [{}]}}"#, entry["hooks"]["AfterAgent"][0]["hooks"][0]["command"]);
    for (users, projects, code) in [
        (r#"{"enabled": false}"#, "{}", 1),
        (r#"{"enabled": false}"#, r#"{"enabled": true}"#, 0),
        ("{}", r#"{"disabled": ["theirs"]}"#, 0),
        ("{}", &by_command, 1),
    ] {
        project.write(USERS, registered.replacen('{', &format!(r#"{{"hooksConfig": {users},"#), 1));
        project.write(".gemini/settings.json", format!(r#"{{"hooksConfig": {projects}}}"#));
        project.run("doctor").code(code);
    }
}

#[test]
fn an_npm_install_registers_the_binary_itself_and_a_cache_nothing() {
    let from = |project: &Project, folder: &str, arguments: &str| {
        let binary = crate::support::BINARY;
        project.sh(&format!(
            "mkdir -p ../{folder}; cp '{binary}' ../{folder}; ../{folder}/ralph-gate {arguments} 2>&1 || true"
        ))
    };
    let project = Project::new().plan("- [ ] a");
    let said = from(&project, "_npx/1/node_modules/p", "init --scope local");
    assert!(said.contains("npm install --global") && !project.has(".claude"), "{said}");

    from(&project, "node_modules/p", "init");
    from(&project, "node_modules/p", "init --host codex");
    for file in [".claude/settings.local.json", ".codex/hooks.json"] {
        assert!(project.read(file).contains("node_modules/p/ralph-gate") && !project.has(SETTINGS), "{file}");
    }
    project.run("doctor").success();

    let shared = Project::new().after("ralph-gate init");
    assert!(from(&shared, "node_modules/p", "init").contains("already registered"));
}
