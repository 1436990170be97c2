//! The judge's rulings on tests that were rewritten.

use super::{ask, cases_in_a_call, changes_of_loop};
use crate::gate::evaluate::pass::{CutShort, Pass};
use crate::judge::{self, Case, Judgement, QuestionKind};
use crate::originals::{Proof, ProofEntry, ProofOutcome};

const MOST_CALLS: usize = 10;

/// Asks about each test that passed before the work and was rewritten, and notes in `proof` what the judge grants.
pub fn judge_rewrites(pass: &mut Pass, proof: &mut Proof) -> Result<(), CutShort> {
    let mut rewrites: Vec<&mut ProofEntry> =
        proof.entries.iter_mut().filter(|entry| entry.is_for_the_judge()).collect();
    rewrites.sort_by_key(|entry| !entry.outcome.is_doubt());
    if rewrites.is_empty() || !pass.has_judge() {
        return Ok(());
    }

    for together in rewrites.chunks_mut(cases_in_a_call(pass)).take(MOST_CALLS) {
        let as_note = |entry: &ProofEntry| ProofEntry { outcome: ProofOutcome::Rewritten, ..entry.clone() };
        let texts: Vec<_> = together.iter().map(|entry| as_note(entry).finding().in_full()).collect();
        let changes = changes_of_loop(pass, &texts.iter().map(String::as_str).collect::<Vec<_>>());
        let cases = texts.into_iter().map(|text| Case { text, ..Case::default() }).collect();

        for (entry, judgement) in together.iter_mut().zip(ask(pass, QuestionKind::Rewrites, cases, changes)?)
        {
            match judgement {
                Some(Judgement::Granted(_)) => entry.outcome = ProofOutcome::Rewritten,
                Some(Judgement::Refused(why) | Judgement::NotGranted(why)) => {
                    pass.found.doubts.push(judge::refused_rewrite(&entry.subject, &why));
                }
                None => {}
            }
        }
    }
    Ok(())
}
