//! A prompt: where a turn begins, and the files are recorded as they are.

use super::topic::{self, Mention};
use super::{
    End, LeftAlone, Loop, Next, Observation, OtherWork, Phase, PlanMode, PlanWork, Prompt, PromptKind, Reply,
    Stage, State, Subject, Surroundings, Topic, TurnStart, author,
};
use crate::text::Digest;
use crate::verdict::Verdict;

pub(super) fn step(state: &mut State, prompt: &Prompt, stage: Stage, around: &Surroundings) -> Next {
    match stage {
        Stage::Arrived => arrived(state, prompt, around),
        Stage::Observed(files) => observed(state, prompt, files, around),
        // The fault comes up again at the stop, where the person can be told.
        Stage::Unreadable(_) => {
            let is_guarded = state.current.turn.is_some() || state.current.is_started();
            state.begin_visit(
                prompt,
                if is_guarded { Subject::Unknown } else { Subject::NoPlanYet },
                None,
                around,
            );
            Next::reply(Reply::Nothing)
        }
        other => other.unhandled(),
    }
}

fn arrived(state: &mut State, prompt: &Prompt, around: &Surroundings) -> Next {
    let is_notification = prompt.kind == PromptKind::Notification;
    if let Some(verdict) = state.current.declines(around) {
        if is_notification || around.is_our_child {
            return Next::reply(Reply::Nothing);
        }
        if let Verdict::NothingToJudge(_) = verdict {
            state.begin_visit(prompt, Subject::NoPlanYet, around.task_files_named.first().cloned(), around);
        } else {
            state.note_unread_prompt(prompt, around);
        }
        return Next::reply(Reply::Nothing);
    }
    if is_notification && state.last_subject() == Subject::NoPlanYet {
        return Next::reply(Reply::Nothing);
    }

    let current = &mut state.current;
    let text = Digest::of(prompt.text.trim());
    if current.turn.is_some() && current.is_owned_by(&prompt.caller) {
        if is_notification || current.memory.scheduled_prompts.contains(&text) {
            current.memory.was_woken = !current.memory.background.is_empty();
            return Next::save(Reply::Nothing);
        }
        // Some hosts send our reason back as if it were a prompt.
        if current.memory.last_block.is_some_and(|block| block.reason == text) {
            return Next::reply(Reply::Nothing);
        }
    }
    if current.turn.is_none() {
        current.drop_hook_flags();
    }
    current.take_hook_flags(&prompt.flags);
    Next::Observe(if is_notification {
        author::before_wake_up(current, around)
    } else {
        author::of_changes(current, around)
    })
}

fn observed(state: &mut State, prompt: &Prompt, files: &Observation, around: &Surroundings) -> Next {
    if files.nothing_to_judge.is_some() || state.current.awaits_start() {
        return with_nothing_to_judge(state, prompt, around);
    }
    let mention = if prompt.kind == PromptKind::Notification {
        Mention::Neither
    } else {
        topic::mention(&prompt.text, &state.current, files, &around.task_files_named)
    };
    let asks_for_plan = asks_for_plan(&state.current, prompt, &mention);
    let other_plan = match mention {
        Mention::OtherTaskFile(file) if topic::plugin_command(&prompt.text).is_none() => Some(file),
        _ => None,
    };
    state.begin_visit(prompt, if asks_for_plan { Subject::Plan } else { Subject::Other }, other_plan, around);

    // Work on the plan comes before other work; between equals, the first one keeps the turn.
    let current = &mut state.current;
    let caller = &prompt.caller;
    if current.is_held_by_another(caller, around)
        || (!asks_for_plan && current.is_in_anothers_turn(caller, around))
    {
        return Next::reply(Reply::Nothing);
    }
    begin_turn(current, prompt, asks_for_plan, files, around);
    Next::save(Reply::Nothing)
}

/// If the agent writes the plan, the person gets to read it before it is acted on.
fn with_nothing_to_judge(state: &mut State, prompt: &Prompt, around: &Surroundings) -> Next {
    if state.current.awaits_start() {
        state.note_unread_prompt(prompt, around);
    } else {
        let plan = state.current.pins.plan.file.as_ref();
        let other_plan = around.task_files_named.iter().find(|file| Some(*file) != plan).cloned();
        state.begin_visit(prompt, Subject::NoPlanYet, other_plan, around);
    }
    let current = &mut state.current;
    let is_anothers = current.is_held_by_another(&prompt.caller, around);
    if !current.is_watching() || current.phase == Phase::Paused || is_anothers {
        return Next::reply(Reply::Nothing);
    }
    current.turn = None;
    current.end(End::Cleared, &around.clock);
    Next::save(Reply::Nothing)
}

fn asks_for_plan(current: &Loop, prompt: &Prompt, mention: &Mention) -> bool {
    let is_resting = current.phase == Phase::Resting;
    match topic::plugin_command(&prompt.text) {
        // These do what they say and no more, so they take up no loop that has ended.
        Some("start" | "resume" | "accept") => !is_resting,
        Some(_) => false,
        None if prompt.kind == PromptKind::Notification => false,
        None => *mention == Mention::Plan || (is_resting && current.plan_work == PlanWork::Blocked),
    }
}

fn begin_turn(
    current: &mut Loop,
    prompt: &Prompt,
    asks_for_plan: bool,
    files: &Observation,
    around: &Surroundings,
) {
    let clock = &around.clock;
    let was_counting = current.is_started() && current.phase == Phase::Active;
    if current.turn.is_none() {
        current.know_blocked_tasks(files);
    }
    let topic = if prompt.plan_mode == PlanMode::ForTheTurn {
        Topic::LeftAlone(LeftAlone::PlanMode)
    } else if matches!(topic::plugin_command(&prompt.text), Some("status" | "pause" | "clear")) {
        Topic::LeftAlone(LeftAlone::Command)
    } else {
        Topic::OtherWork(OtherWork {
            plan: files.plan_digest,
            tree: files.tree,
            asks_for_plan,
            reminded: None,
        })
    };
    let start = if prompt.kind == PromptKind::Notification { TurnStart::WakeUp } else { TurnStart::Prompt };
    current.hand_to(&prompt.caller);
    current.begin_turn(start, topic, clock);
    current.note_observation(files, around);

    let can_work = matches!(topic, Topic::OtherWork(_))
        && prompt.plan_mode == PlanMode::Off
        && current.phase != Phase::Paused;
    if can_work && (asks_for_plan || was_counting) {
        current.turn_to_plan(Topic::Plan, clock);
    }
    // A started loop also counts what was spent after its last stop; any other count begins here.
    if let (Some(path), Some(at_end)) = (&prompt.caller.transcript, &files.transcript.cursors)
        && (!was_counting || !current.memory.transcripts.contains_key(path))
    {
        current.memory.transcripts.clone_from(at_end);
    }
}
