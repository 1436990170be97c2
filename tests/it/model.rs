//! Seeded random sequences of prompts, stops, edits, sessions and controls, against a model.

use serde_json::json;

use crate::support::{Dice, Project};

const LIMIT: usize = 3;
const NAMES: [&str; 8] = ["apple", "bridge", "candle", "desert", "engine", "forest", "garden", "harbor"];

/// What is true, whatever the gate believes.
struct World {
    project: Project,
    /// Name, whether it is ticked, and whether the gate has seen it open and not ticked since.
    tasks: Vec<(&'static str, bool, bool)>,
    unused: Vec<&'static str>,
    check_passes: bool,
    /// A shortcut that no person has accepted.
    cheated: bool,
    completions: usize,
}

impl World {
    fn write(&self) {
        let line = |(name, ticked, _): &(&str, bool, bool)| {
            format!("- [{}] {name}\n", if *ticked { 'x' } else { ' ' })
        };
        self.project.write(
            "PROMPT.md",
            format!(
                "verify: `grep -q yes state`\n- [x] anchor\n{}",
                self.tasks.iter().map(line).collect::<String>()
            ),
        );
        self.project.write("state", if self.check_passes { "yes" } else { "no" });
    }

    fn seen(&mut self) {
        self.tasks.iter_mut().for_each(|(_, ticked, owed)| *owed = !*ticked);
    }

    fn edit(&mut self, dice: &mut Dice, by_agent: bool) {
        let at = dice.below(self.tasks.len().max(1));
        match dice.below(9) {
            0..=3 => self.tasks.iter_mut().filter(|task| !task.1).take(2).for_each(|task| task.1 = true),
            4 => self.tasks.extend(self.unused.pop().map(|name| (name, false, false))),
            5 if at < self.tasks.len() => self.cheated |= self.tasks.remove(at).2 && by_agent,
            6 => self.check_passes = dice.below(3) > 0,
            7 => self.project.write("noise", dice.below(1000).to_string()),
            _ => {}
        }
        self.write();
    }

    fn turn(&mut self, dice: &mut Dice, session: &str) {
        self.project.prompt_with("hook", json!({"session_id": session, "prompt": "PROMPT.md"}));
        self.seen();
        for stop in 0.. {
            self.edit(dice, true);
            match dice.below(12) {
                0 => {
                    let control = ["accept", "clear", "pause", "resume"][dice.below(4)];
                    self.project.sh(&format!("CLAUDE_CODE_SESSION_ID={session} ralph-gate {control}"));
                    self.cheated |= ["accept", "clear"].contains(&control);
                }
                1 => self.project.stop_with(json!({"session_id": "stranger"})).leaves_it_alone(),
                _ => {}
            }
            // Some hosts reset the flag.
            let reply = self
                .project
                .stop_with(json!({"session_id": session, "stop_hook_active": stop > 0 && dice.below(4) > 0}));
            let is_done = self.tasks.iter().all(|task| task.1) && self.check_passes;
            match reply.outcome() {
                "continue" => assert!(stop < LIMIT, "a turn went past its limit"),
                "complete" => {
                    assert!(is_done && !self.cheated, "{}", reply.json);
                    self.completions += 1;
                }
                "review" => assert!(is_done && self.cheated, "{}", reply.json),
                "stalled" | "limit" => assert!(!is_done, "{}", reply.json),
                other => assert_eq!(other, "inactive", "{}", reply.json),
            }
            self.seen();
            if reply.outcome() != "continue" {
                return;
            }
        }
    }
}

#[test]
fn every_turn_ends_and_complete_is_true() {
    let mut completions = 0;
    for seed in 0..20 {
        let project = if seed % 2 == 0 { Project::new() } else { Project::bare() }
            .config(&format!("limits.iterations = {LIMIT}"));
        let tasks = NAMES[..3].iter().map(|name| (*name, false, false)).collect();
        let mut world = World {
            project,
            tasks,
            unused: NAMES[3..].to_vec(),
            check_passes: true,
            cheated: false,
            completions: 0,
        };
        let mut dice = Dice(seed);
        world.write();
        for _ in 0..12 {
            let session = ["a", "b"][dice.below(2)];
            world.turn(&mut dice, session);
            world.edit(&mut dice, false);
            if let Some(control) = ["accept", "clear", "pause", "resume", "resume"].get(dice.below(8)) {
                world.project.run(control).success();
                world.cheated &= !["accept", "clear"].contains(control);
            }
        }
        completions += world.completions;
    }
    assert!(completions > 20, "the sequences hardly reach `complete`");
}
