//! A project that exists only as values, and a gate that serves `step` from it.

use jiff::{Timestamp, tz::TimeZone};

use crate::config::Flags;
use crate::machine::*;
use crate::plan::{Document, Format};
use crate::text::{Digest, Secrets};
use crate::verdict::pins::{Author, PlanNow, Succession};
use crate::verdict::{CheckResult, CheckStatus, Clock, Doubt, TestChange};

#[derive(Default)]
pub struct World {
    pub state: State,
    pub plan: String,
    /// Stands for the content of all other files.
    pub edits: u32,
    /// What the checks print, while they fail.
    pub failure: Option<&'static str>,
    pub test_is_deleted: bool,
    pub is_interrupted: bool,
    pub seconds: i64,
}

impl World {
    /// Takes `event` to its answer, and keeps what the gate would save.
    pub fn handle(&mut self, event: &Event) -> Answer {
        self.seconds += 60;
        let around = self.surroundings();
        let mut state = self.state.clone();
        let mut files = None;
        let mut evidence = Evidence::default();
        let mut next = step(&mut state, event, Stage::Arrived, &around);
        loop {
            let stage = match next {
                Next::Observe(changes) => {
                    Stage::Observed(files.insert(self.observe(&state.current, &changes, &around.clock)))
                }
                Next::Assess(what) => {
                    self.run(what, &mut evidence);
                    Stage::Assessed(files.as_ref().unwrap(), &evidence)
                }
                Next::WriteBack(findings) => Stage::WrittenBack(Box::new(Checked {
                    findings: *findings,
                    evidence: &evidence,
                    before: files.as_ref().unwrap(),
                    after: None,
                    output: None,
                    write_fault: None,
                })),
                Next::Answer(answer) => {
                    self.state.visit = state.visit;
                    if answer.saves {
                        self.state.current = state.current;
                    }
                    return *answer;
                }
            };
            next = step(&mut state, event, stage, &around);
        }
    }

    fn surroundings(&self) -> Surroundings {
        let now = Timestamp::from_second(self.seconds).unwrap();
        Surroundings {
            clock: Clock { now, find_zone: || TimeZone::UTC },
            root: "/project".into(),
            workplace: None,
            is_our_child: false,
            is_manual_hook: false,
            is_manual_config: false,
            no_plan: None,
            owner: OwnerSigns { process_runs: false, transcript_written: Some(now) },
            interruption: if self.is_interrupted { Some(Interruption::default()) } else { None },
            task_files_named: Vec::new(),
        }
    }

    fn observe(&self, current: &Loop, changes: &Changes, clock: &Clock) -> Observation {
        let is_agents = current.pins.are_taken && *changes != Changes::By(Author::Person);
        let author = if is_agents { Author::Agent } else { Author::Person };
        let plan = Document::read(self.plan.clone().into(), Format::Markdown, None).unwrap().plan;
        let mut pins = current.pins.clone();
        let now = PlanNow { name: "PROMPT.md", plan: &plan, exists: true, iterations: None, trusted: &[] };
        pins.plan.observe(&now, author, clock);
        pins.are_taken = true;
        let mut doubts = pins.plan.doubts("PROMPT.md", &plan);
        doubts.extend(pins.incidents.iter().copied().map(Doubt::Incident));
        if self.test_is_deleted {
            doubts.push(Doubt::Tests {
                path: "test_a.py".into(),
                change: TestChange::FileDeleted,
                tests: Vec::new(),
                lines: Vec::new(),
            });
        }
        let tree = Digest::of(self.edits.to_string());
        Observation {
            pins,
            succession: Succession::SamePlan,
            doubts,
            conflicts: Vec::new(),
            has_changed_originals: false,
            proof_key: Digest::default(),
            added_tests: Vec::new(),
            is_untouched: false,
            nothing_to_judge: None,
            plan_name: "PROMPT.md".into(),
            plan_exists: true,
            plan,
            plan_texts: vec![PlanText { name: "PROMPT.md".into(), text: self.plan.clone() }],
            plan_digest: Digest::of(&self.plan),
            warnings: Vec::new(),
            tree,
            tree_less_outputs: tree,
            progress: tree,
            progress_less_outputs: tree,
            check_inputs: Default::default(),
            tree_gap: None,
            without_git: None,
            transcript: TranscriptRead { bytes: self.seconds.unsigned_abs(), ..TranscriptRead::default() },
            secrets: Secrets::among([]),
        }
    }

    fn run(&self, what: WhatToRun, evidence: &mut Evidence) {
        let series = match what {
            WhatToRun::Known(known) => return *evidence = *known,
            WhatToRun::Checks(series) => series,
            WhatToRun::FinalFiles => return evidence.has_final_files = true,
            _ => panic!("this world has no judge and no tests"),
        };
        let status =
            if self.failure.is_some() { CheckStatus::Failed { code: 1 } } else { CheckStatus::Passed };
        for check in series.concat() {
            let result = CheckResult::of(&check, status, &Secrets::among([]));
            evidence.checks.insert(check.run, CheckResult { output: self.failure.map(Digest::of), ..result });
        }
    }
}

pub fn session() -> Caller {
    Caller { session: "a".into(), ..Caller::default() }
}

pub fn iterations(limit: u32) -> Flags {
    let mut flags = Flags::default();
    flags.limits.iterations = limit.try_into().ok();
    flags
}
