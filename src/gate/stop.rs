//! A stop, from its arrival to its verdict.

use anyhow::Result;

use super::conclude::conclude;
use super::evaluate::Purpose;
use super::event::{BlockFlag, Stop};
use super::notices::take_untold;
use super::observe::Files;
use super::other_work::{self, OtherWorkResult};
use super::session::Session;
use super::surroundings::Surroundings;
use super::turn::{self, Admission, StopTopic};
use super::update::{Update, is_cancelled};
use super::verdict::{Decision, History, Notice, Stall, Unchecked, Verdict, WorkLeft, decide};
use super::work_left::work_left;
use super::{Gate, Response, elsewhere, owner};
use crate::agents::transcript;
use crate::pins::ChangedBy;
use crate::state::{BegunBy, End, JournalEntry, Loop, Topic};
use crate::text::Digest;

impl Gate {
    pub fn stop(&self, stop: &Stop) -> Result<Response> {
        self.update_in_session(Some(&stop.caller), |mut update, session| {
            let verdict = judge_stop(&mut update, session, stop)?;
            if let Some(file) = session.note_verdict(stop, &verdict) {
                update.notices.push(Notice::NotWatched { file, has_started_loop: update.state.is_started() });
            }
            Ok(Response { verdict, notices: update.notices })
        })
    }
}

fn judge_stop(update: &mut Update, session: &Session, stop: &Stop) -> Result<Verdict> {
    let around = Surroundings::at_stop(update, &stop.caller);
    if !around.is_our_child
        && let Some(branch) = update.unfinished_run_elsewhere()
    {
        return Ok(elsewhere::verdict(branch, true));
    }
    let changed_by = match turn::admit(&update.state, session, stop, &around) {
        Admission::Decline(verdict) => return Ok(verdict),
        Admission::Echo => return answer_echo(update, stop),
        Admission::BesideAnotherTurn => return note_changes(update, stop),
        Admission::Accept => turn::enter(update, session, stop),
    };
    update.wait_for_other_stops()?;
    let mut files = match update.observe(&changed_by) {
        Ok(files) => files,
        Err(error) => return answer_unreadable(update, stop, &error),
    };
    if let Some(branch) = update.plan_done_elsewhere(&files) {
        return Ok(elsewhere::verdict(branch, false));
    }
    update.note_observation(&stop.caller);

    match turn::topic(&update.state, session, stop, &files) {
        StopTopic::LeftAlone(why) => return leave_alone(update, session, stop, why, &files),
        StopTopic::NothingToWatch(verdict) => return stop_watching(update, stop, verdict),
        StopTopic::UnreadPlan => return Ok(unread_plan(update, &files)),
        StopTopic::OtherWork(turn) => match other_work::look_at(update, turn, stop, &mut files)? {
            OtherWorkResult::Unchecked(verdict) => return let_go(update, stop, verdict),
            OtherWorkResult::Decided(verdict, entry) => {
                return save_verdict(update, stop, verdict, entry.as_deref());
            }
            OtherWorkResult::IsAboutPlan => update.state.turn_to_plan(Topic::TakenUp, &update.clock),
        },
        StopTopic::AsCompleted(turn) => match other_work::confirm_complete(update, turn, stop, &mut files)? {
            OtherWorkResult::Decided(verdict, _) => return save_verdict(update, stop, verdict, None),
            _ => update.state.turn_to_plan(Topic::Plan, &update.clock),
        },
        StopTopic::TurnsToPlan(topic) => update.state.turn_to_plan(topic, &update.clock),
        StopTopic::Plan => {}
    }
    // A new plan may have put a new loop in this one's place.
    update.state.begin(BegunBy::Hook, &update.clock);
    let about_judge = announce_judge(update, &files);
    let keeps_token_limit = count_tokens(&mut update.state, stop);

    let evaluation = if stop.has_subagent_at_work() {
        update.leave_untested(&files)
    } else {
        update.evaluate(&mut files, Purpose::Stop)?
    };
    let checked = update.write_back(&mut files, evaluation)?;
    let circumstances = turn::circumstances(&update.state, stop, &files.secrets);
    turn::remember(&mut update.state, stop);
    let (verdict, entry) = conclude(update, checked, &files, &circumstances);
    update.notices.extend(about_judge);
    if !keeps_token_limit && !circumstances.stop.follows_block {
        update.notices.push(Notice::TokensNotCounted);
    }
    save_verdict(update, stop, verdict, entry.as_ref())
}

/// What a loop's first stop says of the judge. A loop that runs nothing at all has no first message.
fn announce_judge(update: &mut Update, files: &Files) -> Option<Notice> {
    let state = &update.state;
    let is_first = state.memory.notices.announced.is_none_or(|commands| commands == Digest::default());
    if !is_first || !(files.has_tasks() || state.topic() == Some(Topic::Plan)) {
        return None;
    }
    let judge = update.judge();
    if judge.is_some() {
        update.note_default_judge();
    } else if !files.has_open_box() || state.commands().is_empty() {
        return None;
    }
    Some(Notice::Judge(judge.map(Box::new)))
}

/// False if there is a limit on tokens, and this host's cannot be counted.
fn count_tokens(state: &mut Loop, stop: &Stop) -> bool {
    if stop.counts_tokens
        && let Some(path) = &stop.caller.transcript
    {
        // Older messages are not the loop's. A hook's own loop counts from each prompt.
        let since = if state.is_started() { Some(state.began) } else { None };
        let tokens = transcript::count_tokens(path, &mut state.memory.transcripts, since);
        state.tally.spend(tokens, 0.0);
        return true;
    }
    state.limits().tokens.is_none()
}

fn answer_echo(update: &mut Update, stop: &Stop) -> Result<Verdict> {
    if let Some(delivery) = &mut update.state.memory.stops.delivery {
        delivery.routes.push(stop.route);
    }
    save_verdict(update, stop, Verdict::unchecked(Unchecked::AlreadyAnswered), None)
}

/// Left unobserved, what this turn has changed would pass for the person's at the next prompt.
fn note_changes(update: &mut Update, stop: &Stop) -> Result<Verdict> {
    update.wait_for_other_stops()?;
    let files = match update.observe(&ChangedBy::Agent) {
        Ok(files) => files,
        Err(error) => return answer_unreadable(update, stop, &error),
    };
    let why = Unchecked::AnotherSession(owner::holder(&update.state));
    let left = work_left(&update.state, &files.work(&update.state, &update.clock));
    save_verdict(update, stop, Verdict::Unchecked { why, left }, None)
}

fn answer_unreadable(update: &mut Update, stop: &Stop, error: &anyhow::Error) -> Result<Verdict> {
    match turn::why_left_alone(&update.state, stop) {
        Some(why) => let_go(update, stop, Verdict::unchecked(why)),
        None => Ok(Verdict::fault(error)),
    }
}

fn leave_alone(
    update: &mut Update,
    session: &Session,
    stop: &Stop,
    why: Unchecked,
    files: &Files,
) -> Result<Verdict> {
    let is_silent = why == Unchecked::PlanMode || (why == Unchecked::Paused && !session.asked_for_plan());
    let left =
        if is_silent { None } else { work_left(&update.state, &files.work(&update.state, &update.clock)) };
    let_go(update, stop, Verdict::Unchecked { why, left })
}

fn stop_watching(update: &mut Update, stop: &Stop, verdict: Verdict) -> Result<Verdict> {
    if !update.state.is_watching() {
        return Ok(verdict);
    }
    update.state.end(End::Cleared, &update.clock);
    let_go(update, stop, verdict)
}

fn unread_plan(update: &Update, files: &Files) -> Verdict {
    let work = files.work(&update.state, &update.clock);
    let left = work_left(&update.state, &work).or_else(|| WorkLeft::unknown(&work));
    Verdict::Unchecked { why: Unchecked::BeganWithoutPlan, left }
}

/// Ends the turn without a decision.
fn let_go(update: &mut Update, stop: &Stop, verdict: Verdict) -> Result<Verdict> {
    turn::remember(&mut update.state, stop);
    update.state.end_turn(&update.clock);
    update.notices.extend(take_untold(&mut update.state));
    save_verdict(update, stop, verdict, None)
}

/// A stop is answered although saving has failed.
fn save_verdict(
    update: &mut Update,
    stop: &Stop,
    mut verdict: Verdict,
    entry: Option<&JournalEntry>,
) -> Result<Verdict> {
    let Err(error) = update.save(entry) else { return Ok(verdict) };
    if is_cancelled(&error) {
        return Err(error);
    }
    // With no record of this block, the next stop could not be told from this one.
    if let Verdict::Decided(decision, facts) = &mut verdict {
        facts.history = History::Unsaved;
        // Without our state, such a host's flag would never end the loop.
        if !matches!(stop.flag, BlockFlag::Set | BlockFlag::Unset) {
            facts.stop.follows_block = true;
        }
        match *decision {
            Decision::Remind(_) if facts.stop.follows_block => *decision = Decision::Stalled(Stall::Unsaved),
            Decision::Remind(_) | Decision::DoubtsRemain => {}
            _ => *decision = decide(facts),
        }
        update.notices.push(Notice::StateNotSaved { why: format!("{error:#}") });
    }
    Ok(verdict)
}
