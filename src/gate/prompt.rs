//! A prompt: where a turn begins, and the files are recorded as they are.

use anyhow::Result;

use super::event::{PlanMode, Prompt, PromptKind};
use super::ledger::is_as_completed;
use super::mention::{self, Mention};
use super::notices::know_blocked_tasks;
use super::observe::Files;
use super::session::Session;
use super::surroundings::Surroundings;
use super::update::Update;
use super::verdict::Verdict;
use super::{Gate, owner};
use crate::agents::transcript;
use crate::pins::ChangedBy;
use crate::plan::task_files_named_in;
use crate::state::{End, LeftAlone, Loop, OtherWork, Phase, PlanWork, Subject, Topic, TurnStart};
use crate::text::{Digest, head};

impl Gate {
    pub fn prompt(&self, prompt: &Prompt) -> Result<()> {
        self.update_in_session(Some(&prompt.caller), |mut update, session| {
            take_prompt(&mut update, session, prompt)
        })
    }
}

fn take_prompt(update: &mut Update, session: &mut Session, prompt: &Prompt) -> Result<()> {
    let around = Surroundings::of(update);
    let is_notification = prompt.kind == PromptKind::Notification;
    if let Some(verdict) = owner::declines(&update.state, &around) {
        if !is_notification && !around.is_our_child {
            note_declined(update, session, prompt, &verdict);
        }
        return Ok(());
    }
    if is_notification && session.last_subject() == Subject::NoPlanYet {
        return Ok(());
    }

    if update.unfinished_run_elsewhere().is_some() {
        note_turn_elsewhere(session, prompt);
        return Ok(());
    }

    let state = &mut update.state;
    let text = Digest::of(prompt.text.trim());
    if state.turn.is_some() && state.is_owned_by(&prompt.caller) {
        if is_notification || state.memory.stops.scheduled_prompts.contains(&text) {
            state.memory.stops.was_woken = !state.memory.stops.background.is_empty();
            return update.save(None);
        }
        // Some hosts send our reason back as if it were a prompt.
        if state.memory.stops.last_block.is_some_and(|block| block.reason == text) {
            return Ok(());
        }
    }
    if state.turn.is_none() {
        state.drop_hook_flags();
    }
    state.take_hook_flags(&update.gate.flags);

    let was_at_work_in_background = is_notification && !state.memory.stops.background.is_empty();
    let changed_by = if was_at_work_in_background { ChangedBy::Agent } else { around.changed_by(state) };
    let task_files = task_files_named(update, prompt);
    let Ok(files) = update.observe(&changed_by) else {
        // The fault comes up again at the stop, where the person can be told.
        let is_guarded = update.state.turn.is_some() || update.state.is_started();
        session.begin_turn(prompt, if is_guarded { Subject::Unknown } else { Subject::NoPlanYet }, None);
        return Ok(());
    };
    if files.nothing_to_judge.is_some() || update.state.awaits_start() {
        return stop_watching(update, session, prompt, &task_files, &around);
    }

    if update.plan_done_elsewhere(&files).is_some() {
        note_turn_elsewhere(session, prompt);
        return Ok(());
    }

    let asks_for_plan = read_subject(&update.state, session, prompt, &files, &task_files);
    // Work on the plan comes before other work; between equals, the first one keeps the turn.
    if owner::is_held_by_another(&update.state, &prompt.caller, &around)
        || (!asks_for_plan && owner::is_in_anothers_turn(&update.state, &prompt.caller, &around))
    {
        return Ok(());
    }
    begin_turn(update, prompt, asks_for_plan, &files);
    update.save(None)
}

/// The files with open tasks that the prompt names, and the plan if it names that.
fn task_files_named(update: &Update, prompt: &Prompt) -> Vec<String> {
    let plan = update.state.pins.plan.file.as_deref();
    task_files_named_in(&update.gate.root, head(&prompt.text, mention::MOST_BYTES), plan)
}

fn note_declined(update: &Update, session: &mut Session, prompt: &Prompt, verdict: &Verdict) {
    if let Verdict::NothingToJudge(_) = verdict {
        session.begin_turn(prompt, Subject::NoPlanYet, task_files_named(update, prompt).into_iter().next());
    } else {
        session.note_unread_prompt(prompt);
    }
}

/// If the agent switches to the run's branch, its stop is judged, and what differs from the run's work is its own.
fn note_turn_elsewhere(session: &mut Session, prompt: &Prompt) {
    session.begin_turn(prompt, Subject::Plan, None);
}

/// If the agent writes the plan, the person gets to read it before it is acted on.
fn stop_watching(
    update: &mut Update,
    session: &mut Session,
    prompt: &Prompt,
    task_files: &[String],
    around: &Surroundings,
) -> Result<()> {
    let state = &mut update.state;
    if state.awaits_start() {
        session.note_unread_prompt(prompt);
    } else {
        let other_plan = task_files.iter().find(|file| Some(*file) != state.pins.plan.file.as_ref());
        session.begin_turn(prompt, Subject::NoPlanYet, other_plan.cloned());
    }
    let is_anothers = owner::is_held_by_another(state, &prompt.caller, around);
    if !state.is_watching() || state.phase == Phase::Paused || is_anothers {
        return Ok(());
    }
    state.turn = None;
    state.end(End::Cleared, &update.clock);
    update.save(None)
}

/// Notes in the session what the prompt is about, and says whether that is the plan's work.
fn read_subject(
    state: &Loop,
    session: &mut Session,
    prompt: &Prompt,
    files: &Files,
    task_files: &[String],
) -> bool {
    let mention = if prompt.kind == PromptKind::Notification {
        Mention::Neither
    } else {
        mention::find(&prompt.text, state, files, task_files)
    };
    let asks_for_plan = asks_for_plan(state, prompt, &mention);
    let other_plan = match mention {
        Mention::OtherTaskFile(file) if mention::plugin_command(&prompt.text).is_none() => Some(file),
        _ => None,
    };
    session.begin_turn(prompt, if asks_for_plan { Subject::Plan } else { Subject::Other }, other_plan);
    asks_for_plan
}

fn asks_for_plan(state: &Loop, prompt: &Prompt, mention: &Mention) -> bool {
    let is_resting = state.phase == Phase::Resting;
    match mention::plugin_command(&prompt.text) {
        // These do what they say and no more, so they take up no loop that has ended.
        Some("start" | "resume" | "accept") => !is_resting,
        Some(_) => false,
        None if prompt.kind == PromptKind::Notification => false,
        None => *mention == Mention::Plan || (is_resting && state.plan_work == PlanWork::Blocked),
    }
}

fn begin_turn(update: &mut Update, prompt: &Prompt, asks_for_plan: bool, files: &Files) {
    let Update { state, clock, .. } = update;
    let was_counting = state.is_started() && state.phase == Phase::Active;
    if state.turn.is_none() {
        know_blocked_tasks(state, files);
    }
    let topic = if prompt.plan_mode == PlanMode::ForTheTurn {
        Topic::LeftAlone(LeftAlone::PlanMode)
    } else if matches!(mention::plugin_command(&prompt.text), Some("status" | "pause" | "clear")) {
        Topic::LeftAlone(LeftAlone::Command)
    } else {
        Topic::OtherWork(OtherWork {
            plan: files.plan_digest,
            tree: files.digests.tree,
            asks_for_plan,
            reminded: None,
        })
    };
    let start = if prompt.kind == PromptKind::Notification { TurnStart::WakeUp } else { TurnStart::Prompt };
    state.hand_to(&prompt.caller);
    state.begin_turn(start, topic, clock);

    let can_work = matches!(topic, Topic::OtherWork(_))
        && prompt.plan_mode == PlanMode::Off
        && state.phase != Phase::Paused;
    // "Summarise what you did for PROMPT.md" begins no loop, unless its stop finds work to do.
    if can_work && (asks_for_plan || was_counting) && !is_as_completed(state, files) {
        state.turn_to_plan(Topic::Plan, clock);
    }
    // A started loop also counts what was spent after its last stop; any other count begins here.
    if let Some(path) = &prompt.caller.transcript
        && (!was_counting || !state.memory.transcripts.contains_key(path))
    {
        state.memory.transcripts = transcript::cursors_at_end(path);
    }
    update.note_observation(&prompt.caller);
    update.note_default_judge();
}
