//! A prompt: where a turn begins and the pins are taken.

use super::{
    BegunBy, End, Loop, Next, Observation, OtherWork, Phase, Prompt, Reply, Stage, State, Surroundings,
    Topic, Turn, author, topic,
};
use crate::text::Digest;
use crate::verdict::Verdict;

pub(super) fn step(state: &mut State, prompt: &Prompt, stage: Stage, around: &Surroundings) -> Next {
    match stage {
        Stage::Arrived => arrived(state, prompt, around),
        Stage::Observed(files) => observed(state, prompt, files, around),
        // The fault comes up again at the stop, where the person can be told.
        Stage::Unreadable(_) => {
            if !around.is_manual_hook {
                state.began_without_plan = state.current.turn.is_none();
            }
            Next::reply(Reply::Nothing)
        }
        other => other.unhandled(),
    }
}

fn arrived(state: &mut State, prompt: &Prompt, around: &Surroundings) -> Next {
    let current = &mut state.current;
    if let Some(verdict) = current.declines(&prompt.caller, around) {
        if matches!(verdict, Verdict::NothingToJudge(_)) && !prompt.is_notification {
            state.began_without_plan = true;
        }
        return Next::reply(Reply::Nothing);
    }
    if prompt.is_notification {
        if current.is_owned_by(&prompt.caller) && !current.memory.background.is_empty() {
            current.memory.was_woken = true;
            return Next::save(Reply::Nothing);
        }
        return Next::reply(Reply::Nothing);
    }
    if is_our_own_reason(current, prompt) {
        return Next::reply(Reply::Nothing);
    }
    if current.turn.is_none() {
        current.drop_hook_flags();
    }
    current.take_hook_flags(&prompt.flags);
    Next::Observe(author::of_changes(current))
}

fn is_our_own_reason(current: &Loop, prompt: &Prompt) -> bool {
    current.memory.last_block.is_some_and(|block| block.reason == Digest::of(prompt.text.trim()))
}

fn observed(state: &mut State, prompt: &Prompt, files: &Observation, around: &Surroundings) -> Next {
    let clock = &around.clock;
    let current = &mut state.current;
    if files.nothing_to_judge.is_some() || current.awaits_start() {
        // If the agent writes the plan, a person reads it before it is acted on.
        if !around.is_manual_hook && !current.awaits_start() {
            state.began_without_plan = true;
        }
        if !current.has_begun() || current.phase == Phase::Paused {
            return Next::reply(Reply::Nothing);
        }
        current.turn = None;
        current.end(End::Cleared, clock);
        return Next::save(Reply::Nothing);
    }
    if !around.is_manual_hook {
        state.began_without_plan = false;
    }

    current.begin(BegunBy::Hook, clock);
    current.hand_to(&prompt.caller);
    let topic = if current.is_started() {
        Topic::Plan
    } else if topic::is_about_plan(&prompt.text, files) {
        current.memory.unrelated_sessions.retain(|session| *session != prompt.caller.session);
        Topic::Plan
    } else {
        Topic::OtherWork(OtherWork { plan: files.plan_digest, tree: files.tree, asked: false })
    };
    let command = topic::plugin_control(&prompt.text);
    current.begin_turn(Turn { was_prompted: true, has_stopped: false, command, topic }, clock);

    if let (Some(path), Some(at_end)) = (&prompt.caller.transcript, &files.transcript.cursors)
        && (!current.is_started() || !current.memory.transcripts.contains_key(path))
    {
        current.memory.transcripts.clone_from(at_end);
    }
    Next::save(Reply::Nothing)
}
