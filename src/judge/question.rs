//! What the judge is asked.

/// Cases of one kind that rest on the same changes.
pub struct Question {
    pub kind: QuestionKind,
    pub cases: Vec<Case>,
    pub goal: String,
    /// The ticked tasks' titles, for a question that is not about one of them.
    pub titles: Vec<String>,
    pub check_results: String,
    pub changes: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum QuestionKind {
    Tasks,
    /// It has one case, with no text.
    Goal,
    /// Did one of the tasks want this change to a test?
    Rewrites,
}

/// One thing to rule on.
#[derive(Clone, Default)]
pub struct Case {
    pub text: String,
    /// What the task's `log` holds.
    pub log: String,
    /// The agent's `because`. Only the second look is shown it.
    pub answer: Option<String>,
    pub first_look: FirstLook,
}

/// What the look without tools may do with a case.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum FirstLook {
    #[default]
    MayRefuse,
    /// The case has been refused before.
    MayOnlyGrant,
    /// The agent disputes a refusal, or has nothing new to show.
    IsSkipped,
}
