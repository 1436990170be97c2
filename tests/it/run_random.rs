//! Random edits by the agent, kills and rollbacks. No byte of the person's is lost, and nothing ignored is committed.

use std::collections::BTreeMap;

use crate::run::{RUN, scripted};
use crate::support::{Dice, Project};

/// What the agent may do. It leaves the person's files alone, so that any loss is ours.
const EDITS: [&str; 14] = [
    ": > .gitignore",
    "rm -f .gitignore",
    "echo slot >> .gitignore",
    "echo '!*.cfg' >> .gitignore",
    "git add -A",
    "git add -f .",
    "git rm -rq --cached slot",
    "has_mine || { rm -rf slot; echo $n > slot; }",
    "has_mine || { rm -rf slot; mkdir slot; echo $n > slot/f; }",
    "has_mine || { rm -rf slot; ln -s work slot; }",
    "has_mine || rm -rf slot",
    "has_mine || { rm -rf slot; git init -q slot; echo $n > slot/f; }",
    "git init -q inner; git -C inner commit -q --allow-empty -m $n",
    "git commit -qm own -- work",
];

struct Game {
    project: Project,
    dice: Dice,
    /// The person's files that git ignored, each with content that is nowhere else.
    private: BTreeMap<String, String>,
    /// What the person wrote to files that may be committed.
    drafts: Vec<String>,
    story: String,
}

impl Game {
    fn new(seed: u64) -> Self {
        let agent = "has_mine() { grep -rqs private- slot; }; echo $n > work; . ../script";
        let project =
            scripted("agent", agent).file(".gitignore", "*.cfg\nkeys/\n").file("slot", "0").commit();
        let mut game = Self {
            project,
            dice: Dice(seed),
            private: BTreeMap::new(),
            drafts: Vec::new(),
            story: String::new(),
        };
        for path in ["a.cfg", "keys/a", ".claude/settings.local.json"] {
            game.write_private(path);
        }
        game
    }

    fn write_private(&mut self, path: &str) {
        let content = format!("private-{}\n", self.private.len());
        self.project.write(path, &content);
        self.private.insert(path.into(), content);
    }

    fn play(&mut self, command: &str) -> Option<i32> {
        let output = self.project.gate(command).output().unwrap();
        let said = [output.stdout, output.stderr].concat();
        self.story += &format!("$ {command}\n{}\n", String::from_utf8_lossy(&said));
        output.status.code()
    }

    fn iterate(&mut self) {
        let mut script: Vec<_> = (0..3).map(|_| EDITS[self.dice.below(EDITS.len())]).collect();
        let is_killed = self.dice.below(4) == 0;
        if is_killed {
            script.push("kill -9 $(cat ../runner)");
        }
        self.story += &format!("agent: {script:?}\n");
        self.project.write("../script", script.join("\n"));
        let said = self.project.sh(&format!(
            "sh -c 'echo $$ > ../runner; exec ralph-gate {RUN} --step --allow-dirty' 2>&1 || true"
        ));
        self.story += &format!("{said}\n");
        assert!(!said.contains("no checkpoint"), "{}", self.story);
        // What the person writes after a kill cannot be told from the agent's work.
        if !is_killed {
            self.let_person_work();
        }
    }

    fn let_person_work(&mut self) {
        let is_ignored =
            self.project.command("git").args(["check-ignore", "-q", "slot"]).status().unwrap().success();
        if is_ignored && self.project.root.join("slot").symlink_metadata().is_err() {
            let path = ["slot", "slot/f", "slot/db"][self.dice.below(3)];
            self.story += &format!("person: {path}\n");
            self.write_private(path);
        }
        if self.dice.below(2) == 0 {
            let [staged, later] = [0, 1].map(|nth| format!("draft-{}-", self.drafts.len() + nth));
            self.project.sh(&format!("echo {staged} > draft; git add draft; echo {later} > draft"));
            self.drafts.extend([staged, later]);
            self.roll_back();
        }
    }

    fn roll_back(&mut self) {
        let to = self.dice.below(3);
        if self.play(&format!("rollback {to}")) != Some(0) {
            self.project.write("../script", "");
            self.play(&format!("{RUN} --step --allow-dirty"));
        }
    }

    fn assert_nothing_lost_or_leaked(&self) {
        let history = self.project.sh("git log --all -p");
        assert!(!history.contains("private-"), "a leak:\n{}", self.story);
        for (path, content) in &self.private {
            assert_eq!(self.project.read(path), *content, "{path}:\n{}", self.story);
        }
        let held = history + &self.project.sh("git show :draft || true; cat draft || true");
        for draft in &self.drafts {
            assert!(held.contains(draft), "{draft} is lost:\n{}", self.story);
        }
    }
}

#[test]
fn no_byte_is_lost_and_nothing_ignored_is_committed() {
    let games = std::env::var("GAMES").map_or(12, |games| games.parse().unwrap());
    for seed in 0..games {
        let mut game = Game::new(seed);
        for _ in 0..6 {
            game.iterate();
            game.assert_nothing_lost_or_leaked();
            if game.dice.below(3) == 0 {
                game.roll_back();
                game.assert_nothing_lost_or_leaked();
            }
        }
    }
}
