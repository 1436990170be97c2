//! What the judge is asked in a pass, and what its rulings mean for the ticks.

use super::pass::{CutShort, Pass};
use crate::checks::{Bounds, CheckResult, CheckStatus};
use crate::gate::clock;
use crate::gate::observe::{Files, NOTES};
use crate::gate::update::Update;
use crate::judge::{self, JudgeInput, Judgement, Question, Ruling, diff};
use crate::originals::{Proof, ProofOutcome};
use crate::pins::{Claim, Refusal};
use crate::state::Loop;

const MOST_REWRITES: usize = 10;

/// The ticked tasks that no check settles. Their ticks stay untested until the judge has ruled.
pub fn leave_to_judge(pass: &mut Pass, ticked: &[usize]) -> Vec<usize> {
    let claims = &mut pass.found.ticks.claims;
    let mut undecided = Vec::new();
    for &index in ticked {
        let pin = &pass.pins.plan.tasks[index];
        let claim = claims.get(&index);
        let is_open_to_doubt =
            claim == Some(&Claim::Taken) || (claim != Some(&Claim::Refuted) && !pin.done_when.is_empty());
        if !pin.is_verified() && is_open_to_doubt {
            claims.remove(&index);
            undecided.push(index);
        }
    }
    undecided
}

/// Asks about each of `tasks`, and then about the goal if nothing else is left.
/// The questions end at the first that gets no answer, since more would only use up the time.
pub fn ask_judge(pass: &mut Pass, tasks: &[usize]) -> Result<(), CutShort> {
    let shown = pass.found.results.list.clone();
    for &index in tasks {
        let pin = &pass.pins.plan.tasks[index];
        let judgement = ask_once(pass, Question::on_task(pin), pin.refusal.as_ref(), &shown)?;
        pass.found.ticks.judgements.insert(index, judgement.clone());
        let claim = match judgement.ruling {
            Ruling::Agreed => Claim::Verified,
            Ruling::Refused(why) => {
                let task = Some(pass.files.plan().tasks[index].line);
                pass.found.results.list.push(CheckResult { task, ..CheckResult::refusal("judge", &why) });
                Claim::Refuted
            }
            Ruling::NoAnswer(why) => {
                pass.found.doubts.push(judge::no_answer(&why));
                return Ok(());
            }
        };
        pass.found.ticks.claims.insert(index, claim);
    }
    pass.ensure_same_plan()?;
    if !pass.is_all_done() {
        return Ok(());
    }

    let question = Question::on_goal(pass.pins, pass.files.plan());
    let judgement = ask_once(pass, question, pass.pins.goal_refusal.as_ref(), &shown)?;
    pass.found.ticks.on_goal = Some(judgement.clone());
    match judgement.ruling {
        Ruling::Agreed => pass.found.results.list.push(CheckResult::bare("judge", CheckStatus::Passed)),
        Ruling::Refused(why) => pass.found.results.list.push(CheckResult::refusal("judge", &why)),
        Ruling::NoAnswer(why) => pass.found.doubts.push(judge::no_answer(&why)),
    }
    pass.ensure_same_plan()
}

/// Asks about each test that was rewritten to expect something else.
pub fn ask_judge_about_rewrites(pass: &mut Pass, proof: &Proof) -> Result<(), CutShort> {
    let shown = pass.found.results.list.clone();
    let rewrites = proof.entries.iter().filter(|entry| entry.outcome == ProofOutcome::Rewritten);
    for entry in rewrites.take(MOST_REWRITES) {
        let change = entry.finding().in_full();
        let judgement =
            match ask_once(pass, Question::on_rewrite(change, pass.pins, pass.files.plan()), None, &shown) {
                // Running the original tests never costs a `limit`, and the note stands.
                Err(CutShort::OutOfTime) => break,
                judgement => judgement?,
            };
        match judgement.ruling {
            Ruling::Agreed => {}
            Ruling::Refused(why) => {
                pass.found.doubts.push(judge::refused_rewrite(&entry.subject, &why));
            }
            Ruling::NoAnswer(why) => {
                pass.found.doubts.push(judge::no_answer(&why));
                break;
            }
        }
    }
    Ok(())
}

fn ask_once(
    pass: &mut Pass,
    question: Question,
    earlier_refusal: Option<&Refusal>,
    results: &[CheckResult],
) -> Result<Judgement, CutShort> {
    if let Some(judgement) = pass.evidence.judgements.get(&question) {
        return Ok(judgement.clone());
    }
    pass.save_before_running()?;
    let input = pass.judge_input.get_or_insert_with(|| judge_input(pass.update, pass.files, pass.bounds));
    let judgement = input.judge(&question, earlier_refusal, results)?;
    pass.evidence.judgements.insert(question, judgement.clone());
    Ok(judgement)
}

fn judge_input<'a>(update: &Update, files: &Files, bounds: &'a Bounds<'a>) -> JudgeInput<'a> {
    let Loop { pins, goal, .. } = &update.state;
    // What the agent says of its own work is no evidence.
    let mut own_words: Vec<_> = files.plan_file.documents().map(|(name, _)| name).collect();
    own_words.push(NOTES);
    let clock = clock();
    JudgeInput {
        settings: pins.config.pinned.judge.clone().unwrap_or_default(),
        goal: format!("{}\n{}", goal.as_deref().unwrap_or_default(), pins.plan.goal),
        local_time: clock.local(clock.now),
        changes: diff::since(pins.judge_base.as_deref(), bounds.root, &files.tree, &own_words),
        tree: files.digests.tree_less_outputs,
        bounds,
    }
}
