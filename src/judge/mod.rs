//! A second model's ruling on what no command can test.

mod call;
mod choice;
mod hearing;
mod prompt;
mod question;
mod ruling;

use crate::finding::{Finding, Key};

pub use call::{NoRuling, Spending};
pub use choice::{DefaultJudge, Judge, who_judges};
pub use hearing::{Hearing, JudgeLog, Judgement};
pub use prompt::MOST_BYTES;
pub use question::{Case, FirstLook, Question, QuestionKind};

pub fn no_answer(why: &str) -> Finding {
    Finding::doubt(Key::new("no-ruling", &[]), format!("the judge gave no answer: {why}"))
}

pub fn refused_rewrite(test: &str, why: &str) -> Finding {
    let sentence = format!("the judge found no task that wants the change to {test}: {why}");
    Finding::doubt(Key::new("refused-rewrite", &[test]), sentence)
}

pub fn unsure_of_goal(why: &str) -> Finding {
    Finding::doubt(Key::new("unsure-of-goal", &[]), format!("the judge did not grant the goal: {why}"))
}

pub fn could_not_start(why: &str) -> Finding {
    let sentence = format!(
        "the judge could not start, so ticks were weighed without it: {why}. \
         Log its client in, or name an `agent` and a `model` under [judge] in the config"
    );
    Finding::note(Key::new("no-judge", &[]), sentence)
}
