//! Running what the machine has asked for.

use super::judge::Court;
use super::tree::{File, Source, Tree};
use super::{Bounds, Halt, Seen, check, originals};
use crate::config::Check;
use crate::machine::{Case, Evidence, Loop, Ruling, WhatToRun};
use crate::verdict::Clock;

/// `evidence` with the results of `what` added. The error is always [`Halt::Cancelled`].
pub fn assess(
    what: &WhatToRun,
    mut evidence: Evidence,
    current: &Loop,
    seen: &Seen,
    bounds: &Bounds,
    clock: &Clock,
) -> Result<Evidence, Halt> {
    let ran = match what {
        WhatToRun::Known(known) => return Ok(Evidence::clone(known)),
        WhatToRun::Checks(series) => run_checks(series, &mut evidence, bounds),
        WhatToRun::FinalFiles => {
            if have_changed_the_work(current, seen, bounds) {
                evidence.checks.clear();
            }
            evidence.has_final_files = true;
            Ok(())
        }
        WhatToRun::Originals(checks) => {
            evidence.proof = Some(originals::prove(checks, &evidence, current, seen, bounds)?);
            Ok(())
        }
        WhatToRun::OnOldCode(checks) => {
            let failing = originals::failing_on_old_code(checks, &evidence, seen, bounds)?;
            evidence.failing_on_old_code.extend(failing);
            Ok(())
        }
        WhatToRun::Judge { cases, results } => {
            let court = Court::prepare(current, seen, results, bounds, clock);
            hear_cases(cases, &court, &mut evidence)
        }
    };
    match ran {
        Ok(()) => Ok(evidence),
        Err(Halt::OutOfTime) => Ok(Evidence { out_of_time: true, ..evidence }),
        Err(Halt::Cancelled) => Err(Halt::Cancelled),
    }
}

fn run_checks(all: &[Vec<Check>], evidence: &mut Evidence, bounds: &Bounds) -> Result<(), Halt> {
    for series in all {
        for check in series {
            if !evidence.checks.contains_key(&check.run) {
                evidence.checks.insert(check.run.clone(), check::run(check, bounds)?);
            }
            if !evidence.checks[&check.run].status.passed() {
                break;
            }
        }
    }
    Ok(())
}

/// Whether the checks have changed or removed a file that is not their own output.
fn have_changed_the_work(current: &Loop, seen: &Seen, bounds: &Bounds) -> bool {
    let now = Tree::scan(bounds.root, bounds.time_left());
    let is_output = |file: &File| {
        file.source == Source::Untracked && current.memory.check_outputs.contains_key(&file.path)
    };
    let has_changed = |file: &File| now.get(&file.path).is_none_or(|now| now.id != file.id);
    now.gap.is_none()
        && seen.tree.files.iter().any(|file| has_changed(file) && seen.is_work(file) && !is_output(file))
}

fn hear_cases(cases: &[Case], court: &Court, evidence: &mut Evidence) -> Result<(), Halt> {
    for case in cases {
        if !evidence.judgements.contains_key(&case.question) {
            evidence.judgements.insert(case.question.clone(), court.hear(case)?);
        }
        if let Ruling::NoAnswer(_) = evidence.judgements[&case.question].ruling {
            break;
        }
    }
    Ok(())
}
