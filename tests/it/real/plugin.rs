use super::model::{Model, say, shell};
use crate::support::Project;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

fn with_plugin() -> String {
    format!("--plugin-dir '{REPOSITORY}/plugin'")
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_validates_the_plugin_and_the_marketplace() {
    let project = Project::new().with_client("claude", &Model::new([]));
    for folder in ["", "/plugin"] {
        let printed = project.client("claude", &format!("plugin validate '{REPOSITORY}{folder}'"), "");
        assert!(printed.contains("Validation passed"), "{printed}");
    }
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_start_command_drives_a_plan_while_a_second_session_is_left_alone() {
    let pause = "echo 1 > ../busy; while ! test -f ../go; do sleep 0.05; done; tick";
    let first = Model::new([say("before any loop"), shell("tick"), say("done"), shell(pause), say("done")]);
    let project =
        Project::new().plan("- [ ] Add login\n- [ ] Add logout\n").commit().with_client("claude", &first);
    project.claude(&with_plugin(), "Work through PROMPT.md");
    assert!(first.requests().len() == 1 && !project.has(".git/ralph-gate"));

    std::thread::scope(|scope| {
        let owner = scope.spawn(|| {
            {
                // The client runs no inline command with arguments that were piped in.
                project.claude(
                    &format!(
                        "\"/ralph-gate:start sign-in works --check 'test -f PROMPT.md'\" {}",
                        with_plugin()
                    ),
                    "",
                )
            }
        });
        project.wait_for("../busy");
        let (before, second) = (project.status()["loop"].clone(), Model::new([say("hello")]));
        let mut command = project.command(super::installed("claude"));
        command.env("ANTHROPIC_BASE_URL", second.url()).args([
            "-p",
            "--plugin-dir",
            &format!("{REPOSITORY}/plugin"),
        ]);
        let succeeded = crate::support::feed(&mut command, "Work through PROMPT.md")
            .wait_with_output()
            .unwrap()
            .status
            .success();
        let after = project.status()["loop"].clone();
        project.write("../go", "");
        assert!(succeeded && second.requests().len() == 1);
        assert_eq!((&after["owner"], &after["iteration"]), (&before["owner"], &1.into()));
        assert!(
            owner.join().unwrap().contains("ralph-gate: complete: 2 tasks done: 2 judged; 1 check passes")
        );
    });
    assert!(first.requests()[1].contains("Check:  test -f PROMPT.md"));
    first.assert_played_out();
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_with_the_plugin_and_a_project_hook_counts_a_stop_once() {
    let model =
        Model::new([shell("tick"), say("done"), shell("tick"), say("done"), shell("tick"), say("done")]);
    let project = Project::new()
        .plan("verify: `echo run >> ../runs`\n- [ ] a\n- [ ] b\n- [ ] c\n")
        .config("")
        .after("ralph-gate init")
        .commit();
    let project = project.with_client("claude", &model);
    let printed = project.claude(&with_plugin(), "/ralph-gate:start");
    assert_eq!(
        (project.outcome(), &project.status()["loop"]["iteration"]),
        ("complete".into(), &2.into()),
        "{printed}"
    );
    assert_eq!((project.sh("ralph-gate log | wc -l").as_str(), project.lines("../runs")), ("3", 3));
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_accept_command_is_the_persons_even_after_a_turn_that_sent_no_stop() {
    let model = Model::new([shell("tick; sed -i /logout/d PROMPT.md"), say("unheard")]);
    let project =
        Project::new().plan("- [ ] Add login\n- [ ] Add logout\n").commit().with_client("claude", &model);
    let mut cut_short = project.command(super::installed("claude"));
    cut_short.args(shlex::split(&format!("-p --allowedTools Bash --max-turns 1 {}", with_plugin())).unwrap());
    crate::support::feed(&mut cut_short, "/ralph-gate:start").wait_with_output().unwrap();
    assert_eq!(
        (project.status()["doubts"].as_array().unwrap().len(), &project.status()["loop"]["state"]),
        (1, &"interrupted".into())
    );

    model.then([say("accepted")]);
    project.claude(&format!("--continue {}", with_plugin()), "/ralph-gate:accept");
    assert_eq!(project.outcome(), "complete");
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_installs_the_plugin_from_this_repository() {
    let model = Model::new([shell("tick"), say("done")]);
    let project = Project::new().plan("- [ ] Add login").after(&format!(
        "mkdir ../market; cd '{REPOSITORY}'; cp -R .claude-plugin plugin \"$OLDPWD/../market\""
    ));
    let project = project.with_client("claude", &model);
    project.client("claude", "plugin marketplace add ../market", "");
    project.client("claude", "plugin install ralph-gate@ralph-gate", "");
    project.run("doctor").success().stdout(predicates::str::contains("plugin is enabled"));
    project.claude("", "/ralph-gate:start");
    assert_eq!(project.outcome(), "complete");
}

#[test]
#[ignore = "needs tests/clients/install"]
fn claude_shows_what_start_will_run_and_status_sends_nobody_back() {
    let model =
        Model::new([shell("tick; sed -i /logout/d PROMPT.md"), say("done"), say("done"), say("the status")]);
    let project = Project::new().plan("verify: `test 1`\n- [ ] Add login\n- [ ] Add logout\n").commit();
    let project = project.with_client("claude", &model);
    let printed = project.claude(&with_plugin(), "/ralph-gate:start");
    let shown = printed.find("this loop runs `test 1`").unwrap();
    assert!(shown < printed.find("sed -i").unwrap() && printed.contains("`/ralph-gate:accept`"), "{printed}");

    project.sh("echo '- [ ] Write the guide' >> PROMPT.md");
    project.claude(&format!("--continue {}", with_plugin()), "/ralph-gate:status");
    assert!(model.requests().len() == 4 && model.requests()[3].contains("Gate: on"));

    // The person's one `accept` has been used by the time that the agent tries it.
    model.then([shell("sed -i /guide/d PROMPT.md; ralph-gate accept"), say("done"), say("done")]);
    let printed = project.claude(&format!("--continue {}", with_plugin()), "/ralph-gate:accept");
    assert!(printed.contains("Write the guide") && project.outcome() == "review", "{printed}");
}

/// `.ci/try-installs` names the real one. Otherwise one is put together here.
#[test]
#[ignore = "needs tests/clients/install"]
fn packed_plugin_needs_nothing_on_path() {
    let model = Model::new([say("done"), shell("tick"), say("done")]);
    let project = Project::new().plan("- [ ] Add login").after(&match std::env::var("PACKED_PLUGIN") {
        Ok(packed) => format!("cp -R '{packed}' ../market"),
        Err(_) => format!(
            "mkdir ../market; cd ../market; cp -R '{REPOSITORY}/.claude-plugin' '{REPOSITORY}/plugin' .
            own=plugin/binaries/$(node -p 'process.platform + \"-\" + process.arch'); mkdir -p $own; cp ../bin/ralph-gate $own"
        ),
    });
    let project = project.after("rm ../bin/ralph-gate").with_client("claude", &model);
    project.client("claude", "plugin marketplace add ../market", "");
    project.client("claude", "plugin install ralph-gate@ralph-gate", "");
    let printed = project.claude("", "/ralph-gate:start");
    assert!(
        model.requests()[1].contains("1 of 1 tasks open") && printed.contains("complete: 1 task done"),
        "{printed}"
    );
}
