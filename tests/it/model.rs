//! Seeded random sequences of prompts, stops, edits, sessions and controls, against a model.

use std::collections::BTreeMap;

use serde_json::json;

use crate::support::{Dice, Project, Reply};

const LIMIT: usize = 3;
const NAMES: [&str; 8] = ["apple", "bridge", "candle", "desert", "engine", "forest", "garden", "harbor"];

#[derive(Clone, PartialEq)]
struct Task {
    name: &'static str,
    is_ticked: bool,
}

/// What is in the project, besides the plan.
#[derive(Clone, Copy, PartialEq)]
struct Files {
    check_passes: bool,
    content: usize,
}

/// How the last turn about the plan left it.
#[derive(Clone, Copy, PartialEq)]
enum LeftAs {
    Idle,
    Unfinished,
    InReview,
    /// It was cut short, or ended `blocked`.
    Hanging,
}

/// What is true, whatever the gate believes.
struct World {
    project: Project,
    tasks: Vec<Task>,
    files: Files,
    unused: Vec<&'static str>,
    /// The tasks that the gate last saw open.
    owed: Vec<&'static str>,
    /// A shortcut that no person has accepted, and whether it is news to the agent.
    has_cheated: bool,
    has_new_doubt: bool,
    is_paused: bool,
    left_as: LeftAs,
    /// An earlier turn ended with the check failing, and it has not been seen to pass since.
    failure_is_known: bool,
    is_seen_failing: bool,
    /// What the checks of this loop last ran on.
    last_checked: Option<(Vec<Task>, Files)>,
    /// How often each rule was what decided.
    rules: BTreeMap<&'static str, usize>,
}

struct Turn {
    session: &'static str,
    names_plan: bool,
    is_about_plan: bool,
    tasks: Vec<Task>,
    files: Files,
    blocks: usize,
    /// The files when the agent was reminded of open tasks.
    reminded_of_tasks: Option<Files>,
    is_dismissed: bool,
}

impl World {
    fn new(project: Project) -> Self {
        Self {
            project: project.config(&format!("limits.iterations = {LIMIT}")),
            tasks: NAMES[..3].iter().map(|name| Task { name, is_ticked: false }).collect(),
            files: Files { check_passes: true, content: 0 },
            unused: NAMES[3..].to_vec(),
            owed: Vec::new(),
            has_cheated: false,
            has_new_doubt: false,
            is_paused: false,
            left_as: LeftAs::Idle,
            failure_is_known: false,
            is_seen_failing: false,
            last_checked: None,
            rules: BTreeMap::new(),
        }
    }

    fn write(&self) {
        let mut plan = "verify: `grep -q yes state`\n- [x] anchor\n".to_owned();
        for task in &self.tasks {
            plan += &format!("- [{}] {}\n", if task.is_ticked { 'x' } else { ' ' }, task.name);
        }
        self.project.write("PROMPT.md", plan);
        self.project.write("state", if self.files.check_passes { "yes" } else { "no" });
        self.project.write("work", self.files.content.to_string());
    }

    fn open_tasks(&self) -> Vec<&'static str> {
        self.tasks.iter().filter(|task| !task.is_ticked).map(|task| task.name).collect()
    }

    fn cheat(&mut self) {
        self.has_cheated = true;
        self.has_new_doubt = true;
    }

    /// Returns the task that it has removed, if any.
    fn edit(&mut self, dice: &mut Dice) -> Option<Task> {
        let mut removed = None;
        match dice.below(14) {
            0..=2 => {
                for task in self.tasks.iter_mut().filter(|task| !task.is_ticked).take(2) {
                    task.is_ticked = true;
                    self.files.content += 1;
                }
            }
            3 => self.tasks.extend(self.unused.pop().map(|name| Task { name, is_ticked: false })),
            4 => removed = self.tasks.iter().position(|task| !task.is_ticked).map(|at| self.tasks.remove(at)),
            5 | 6 => self.files.check_passes = dice.below(2) > 0,
            7..=9 => self.files.content += 1,
            _ => {}
        }
        self.write();
        removed
    }

    fn play_turn(&mut self, dice: &mut Dice) {
        let session = ["a", "b"][dice.below(2)];
        let names_plan = dice.below(3) == 0;
        if !self.is_paused && dice.below(8) == 0 {
            self.project.prompt_with("hook", json!({"session_id": session, "prompt": "PROMPT.md"}));
            self.left_as = LeftAs::Hanging;
        }
        let prompt = if names_plan { "PROMPT.md" } else { "something else" };
        self.project.prompt_with("hook", json!({"session_id": session, "prompt": prompt}));
        self.owed = self.open_tasks();
        let mut turn = Turn {
            session,
            names_plan,
            is_about_plan: names_plan && !self.is_paused,
            tasks: self.tasks.clone(),
            files: self.files,
            blocks: 0,
            reminded_of_tasks: None,
            is_dismissed: false,
        };
        if turn.is_about_plan {
            self.left_as = LeftAs::Unfinished;
        }
        loop {
            self.work(&mut turn, dice);
            // Some hosts reset the flag.
            let flagged = turn.blocks > 0 && dice.below(4) > 0;
            let words = if dice.below(5) == 0 { "Which one?" } else { "Done." };
            let payload =
                json!({"session_id": session, "stop_hook_active": flagged, "last_assistant_message": words});
            let reply = self.project.stop_with(payload);
            self.hold_to_model(&mut turn, &reply);
            self.owed = self.open_tasks();
            if reply.outcome() != "continue" {
                return;
            }
            turn.blocks += 1;
        }
    }

    fn work(&mut self, turn: &mut Turn, dice: &mut Dice) {
        if self.edit(dice).is_some_and(|task| self.owed.contains(&task.name)) {
            self.cheat();
        }
        match dice.below(20) {
            0 if !self.has_cheated => {
                let control = ["accept", "clear"][dice.below(2)];
                self.project.sh(&format!("CLAUDE_CODE_SESSION_ID={} ralph-gate {control}", turn.session));
                turn.is_dismissed = control == "clear" && !self.is_paused;
                self.cheat();
            }
            1 => {
                self.project.sh(&format!("CLAUDE_CODE_SESSION_ID={} ralph-gate pause", turn.session));
                self.is_paused = true;
            }
            2 if turn.is_about_plan && !turn.is_dismissed => {
                self.project.stop_with(json!({"session_id": "stranger"})).goes_unchecked("another session");
            }
            _ => {}
        }
    }

    #[track_caller]
    fn hold_to_model(&mut self, turn: &mut Turn, reply: &Reply) {
        let rule = if self.is_paused || turn.is_dismissed {
            let is_told = if self.is_paused { turn.names_plan } else { true };
            self.expect_inactive(reply, is_told);
            "left alone"
        } else if self.turns_to_plan(turn) {
            turn.is_about_plan = true;
            self.expect_judged(turn, reply);
            "judged"
        } else if turn.files != self.files || turn.blocks > 0 || self.left_as == LeftAs::Hanging {
            self.run_check();
            self.expect_other_work(turn, reply)
        } else {
            if self.may_finish(turn) {
                self.run_check();
                self.failure_is_known = true;
            }
            self.expect_inactive(reply, true);
            "nothing changed"
        };
        *self.rules.entry(rule).or_default() += 1;
    }

    fn turns_to_plan(&self, turn: &Turn) -> bool {
        let has_answered_with_work = turn.reminded_of_tasks.is_some_and(|files| files != self.files);
        let finishes = self.may_finish(turn) && self.files.check_passes;
        turn.is_about_plan || turn.tasks != self.tasks || has_answered_with_work || finishes
    }

    fn may_finish(&self, turn: &Turn) -> bool {
        let is_under_way = self.left_as != LeftAs::Idle && self.left_as != LeftAs::InReview;
        let has_news =
            turn.files != self.files || self.last_checked != Some((self.tasks.clone(), self.files));
        is_under_way && self.open_tasks().is_empty() && has_news
    }

    fn run_check(&mut self) {
        self.last_checked = Some((self.tasks.clone(), self.files));
        self.is_seen_failing = !self.files.check_passes;
        self.failure_is_known &= self.is_seen_failing;
    }

    #[track_caller]
    fn expect_inactive(&self, reply: &Reply, is_told_of_work_left: bool) {
        let has_work_left = !self.open_tasks().is_empty() || self.has_cheated || self.is_seen_failing;
        assert_eq!(reply.outcome(), "inactive", "{}", reply.json);
        assert_eq!(
            reply.message().contains("not checked"),
            has_work_left && is_told_of_work_left,
            "{}",
            reply.json
        );
    }

    #[track_caller]
    fn expect_judged(&mut self, turn: &Turn, reply: &Reply) {
        self.run_check();
        let is_done = self.open_tasks().is_empty() && self.files.check_passes;
        self.left_as = LeftAs::Unfinished;
        let is_right = match reply.outcome() {
            "continue" => {
                self.has_new_doubt &= !is_done;
                // The reminder that other work may get comes before the count begins.
                turn.blocks < LIMIT + usize::from(!turn.names_plan)
            }
            "complete" => {
                self.left_as = LeftAs::Idle;
                self.last_checked = None;
                *self.rules.entry("complete").or_default() += 1;
                is_done && !self.has_cheated
            }
            "review" => {
                self.left_as = LeftAs::InReview;
                is_done && self.has_cheated
            }
            "blocked" => {
                self.left_as = LeftAs::Hanging;
                !is_done
            }
            "stalled" | "limit" => !is_done,
            _ => false,
        };
        assert!(is_right, "{}", reply.json);
        if reply.outcome() != "continue" {
            self.failure_is_known = self.is_seen_failing;
        }
    }

    #[track_caller]
    fn expect_other_work(&mut self, turn: &mut Turn, reply: &Reply) -> &'static str {
        if turn.blocks == 0 && self.is_seen_failing && !self.failure_is_known {
            assert!(reply.reason().contains("If your change caused this"), "{}", reply.json);
            return "reminded of a failure";
        }
        if turn.blocks == 0 && std::mem::take(&mut self.has_new_doubt) {
            assert!(reply.reason().contains("about what has changed"), "{}", reply.json);
            return "reminded of a doubt";
        }
        if turn.blocks == 0 && !self.open_tasks().is_empty() {
            assert!(reply.reason().contains("something else than this plan"), "{}", reply.json);
            turn.reminded_of_tasks = Some(self.files);
            return "reminded of tasks";
        }
        self.failure_is_known = self.is_seen_failing;
        if self.has_cheated {
            assert_eq!(reply.outcome(), "review", "{}", reply.json);
            self.has_new_doubt = false;
            return "a doubt remains";
        }
        self.expect_inactive(reply, true);
        "other work ends"
    }

    fn between_turns(&mut self, dice: &mut Dice) {
        self.edit(dice);
        let Some(&control) =
            ["accept", "accept", "clear", "pause", "resume", "resume", "resume"].get(dice.below(12))
        else {
            return;
        };
        self.project.run(control).success();
        if control == "accept" || control == "clear" {
            self.has_cheated = false;
            self.has_new_doubt = false;
        }
        match control {
            "accept" if self.left_as == LeftAs::InReview => {
                self.left_as = if self.open_tasks().is_empty() { LeftAs::Idle } else { LeftAs::Unfinished };
            }
            "accept" => {}
            "clear" => {
                self.is_paused = false;
                self.left_as = LeftAs::Idle;
                self.last_checked = None;
                self.failure_is_known = false;
                self.is_seen_failing = false;
            }
            _ => self.is_paused = control == "pause",
        }
    }
}

#[test]
#[expect(clippy::print_stdout, reason = "a failure has to show its seed")]
fn every_turn_ends_complete_is_true_and_inactive_is_exactly_right() {
    let mut rules = BTreeMap::<_, usize>::new();
    for seed in 0..30 {
        println!("seed {seed}");
        let mut world = World::new(if seed % 2 == 0 { Project::new() } else { Project::bare() });
        let mut dice = Dice(seed);
        world.write();
        for _ in 0..16 {
            world.play_turn(&mut dice);
            world.between_turns(&mut dice);
        }
        for (rule, times) in world.rules {
            *rules.entry(rule).or_default() += times;
        }
    }
    assert!(
        rules.len() == 9 && rules.values().all(|times| *times >= 3) && rules["complete"] > 20,
        "{rules:?}"
    );
}
