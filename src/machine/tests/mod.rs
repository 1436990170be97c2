//! `step` as tables. Each row is a story: what happens, and how each stop is answered.

mod world;

use Act::*;
use Want::*;
use world::{World, iterations, session};

use super::{ControlCall, Event, Flag, Prompt, PromptKind, Reply, Stop as StopEvent};
use crate::verdict::{Background, BackgroundKind, Control, Decision, Done, Outcome, Reminder, Verdict};

const TASKS: &str = "verify: `test`\n- [ ] Add the login page\n- [ ] Add the logout page\n";
const FINISHED: &str = "verify: `test`\n- [x] Add the login page\n";
const ONLY_CHECKS: &str = "verify: `test`\n";

const GO: Act = Say("Work through PROMPT.md");
const CHAT: Act = Say("Tidy the README");

#[derive(Clone, Copy, Debug)]
enum Act {
    Say(&'static str),
    /// The first of a slash command's two events.
    Expand(&'static str),
    WakeUp,
    Esc,
    Edit,
    Tick,
    Block,
    Break(&'static str),
    Mend,
    DeleteTest,
    /// From a terminal. `start` sets a limit of one iteration.
    Person(Control),
    /// From inside the session, with whether it counts as the person's.
    Inside(Control, bool),
    Stop(Want),
    StopAgain(Want),
    AskAgain(Want),
    StopWithSubagent(Want),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Want {
    /// Sent back, as at every stop of a turn about the plan.
    SentBack,
    Reminded(Reminder),
    Ends(Outcome),
    /// `inactive`, and the person hears what is left.
    Told,
    /// `inactive`, with no word.
    Silent,
}

const COMPLETE: Want = Ends(Outcome::Complete);
const REVIEW: Want = Ends(Outcome::Review);
const BLOCKED: Want = Ends(Outcome::Blocked);
const STALLED: Want = Ends(Outcome::Stalled);
const LIMIT: Want = Ends(Outcome::Limit);
const OF_TASKS: Want = Reminded(Reminder::OpenTasks);
const OF_FAILURE: Want = Reminded(Reminder::Failure);
const OF_DOUBTS: Want = Reminded(Reminder::Doubts);

fn play(table: &[(&str, &str, &[Act])]) {
    for (name, plan, story) in table {
        let mut world = World { plan: (*plan).into(), ..World::default() };
        for (nth, act) in story.iter().enumerate() {
            if let Err(got) = perform(&mut world, *act) {
                panic!("{name}: step {nth}, {act:?}, got {got}");
            }
        }
    }
}

fn perform(world: &mut World, act: Act) -> Result<(), String> {
    let stop = StopEvent {
        caller: session(),
        identity: crate::text::Digest::of(world.seconds.to_string()),
        ..StopEvent::default()
    };
    match act {
        Say(text) => prompt(world, text, PromptKind::Typed),
        Expand(text) => prompt(world, text, PromptKind::Expansion),
        WakeUp => prompt(world, "<task-notification>", PromptKind::Notification),
        Esc => world.is_interrupted = true,
        Edit => world.edits += 1,
        Tick => world.plan = world.plan.replacen("[ ]", "[x]", 1),
        Block => world.plan = world.plan.replacen("[ ]", "[!]", 1),
        Break(output) => {
            world.failure = Some(output);
            world.edits += 1;
        }
        Mend => {
            world.failure = None;
            world.edits += 1;
        }
        DeleteTest => {
            world.test_is_deleted = true;
            world.edits += 1;
        }
        Person(control) => {
            world.handle(&Event::Control(ControlCall {
                control,
                caller: None,
                flags: iterations(1),
                goal: None,
            }));
        }
        Inside(control, is_persons) => {
            let call = ControlCall { control, caller: Some(session()), flags: iterations(9999), goal: None };
            let reply = world.handle(&Event::Control(call)).reply;
            if matches!(reply, Reply::Done(Done::AsAsked)) != is_persons {
                return Err(format!("{reply:?}"));
            }
        }
        Stop(want) => return expect(world, stop, want),
        StopAgain(want) => return expect(world, StopEvent { flag: Flag::Set, ..stop }, want),
        AskAgain(want) => {
            return expect(
                world,
                StopEvent { flag: Flag::Set, closing_words: "Which one?".into(), ..stop },
                want,
            );
        }
        StopWithSubagent(want) => {
            let subagent =
                Background { id: "b".into(), kind: BackgroundKind::Subagent, description: String::new() };
            return expect(world, StopEvent { background: vec![subagent], ..stop }, want);
        }
    }
    Ok(())
}

fn prompt(world: &mut World, text: &str, kind: PromptKind) {
    world.handle(&Event::Prompt(Prompt { caller: session(), text: text.into(), kind, ..Prompt::default() }));
    world.is_interrupted = false;
}

fn expect(world: &mut World, stop: StopEvent, want: Want) -> Result<(), String> {
    let Reply::Verdict(verdict) = world.handle(&Event::Stop(stop)).reply else {
        return Err("no verdict".into());
    };
    let got = match &verdict {
        Verdict::Decided(Decision::Remind(reminder), _) => Reminded(*reminder),
        Verdict::Decided(Decision::Continue | Decision::Challenge, _) => SentBack,
        Verdict::Unchecked { left: Some(_), .. } => Told,
        Verdict::Unchecked { left: None, .. } => Silent,
        other => Ends(other.outcome()),
    };
    if got == want { Ok(()) } else { Err(format!("{got:?}: {}", verdict.reason())) }
}

#[test]
fn every_stop_is_judged_in_a_turn_about_the_plan() {
    play(&[
        ("no prompt was seen", TASKS, &[Stop(SentBack), StopAgain(SentBack), StopAgain(STALLED)]),
        (
            "the prompt names the plan's file",
            TASKS,
            &[GO, Stop(SentBack), StopAgain(SentBack), StopAgain(STALLED)],
        ),
        ("the prompt says \"the plan\"", TASKS, &[Say("Go on with the plan."), Stop(SentBack)]),
        ("\"the planet\" is not the plan", TASKS, &[Say("Name the planets"), Stop(Told)]),
        ("the prompt quotes a task", TASKS, &[Say("now add the logout page"), Stop(SentBack)]),
        ("the turn edits the plan", TASKS, &[CHAT, Tick, Stop(SentBack), Tick, StopAgain(COMPLETE)]),
        (
            "a started loop is active",
            TASKS,
            &[Person(Control::Start), CHAT, Stop(SentBack), Edit, StopAgain(LIMIT)],
        ),
        (
            "only checks, and a file changed",
            ONLY_CHECKS,
            &[CHAT, Break("1"), Stop(SentBack), Break("2"), StopAgain(SentBack), Mend, StopAgain(COMPLETE)],
        ),
        (
            "only checks, and they still pass",
            ONLY_CHECKS,
            &[CHAT, Edit, Stop(COMPLETE), CHAT, Edit, Stop(COMPLETE)],
        ),
    ]);
}

#[test]
fn other_work_that_changes_a_file_is_sent_back_at_most_once() {
    play(&[
        (
            "for open tasks, in each turn anew",
            TASKS,
            &[CHAT, Edit, Stop(OF_TASKS), StopAgain(Told), CHAT, Edit, Stop(OF_TASKS)],
        ),
        (
            "more work takes the plan up",
            TASKS,
            &[CHAT, Edit, Stop(OF_TASKS), Edit, StopAgain(SentBack), StopAgain(SentBack), StopAgain(STALLED)],
        ),
        ("a failure comes first", TASKS, &[CHAT, Break("1"), DeleteTest, Stop(OF_FAILURE)]),
        ("mending it takes up no plan", TASKS, &[CHAT, Break("1"), Stop(OF_FAILURE), Mend, StopAgain(Told)]),
        (
            "an old failure is not raised again",
            FINISHED,
            &[CHAT, Break("1"), Stop(OF_FAILURE), StopAgain(Told), CHAT, Edit, Stop(Told)],
        ),
        (
            "nor one that a turn about the plan ended with",
            TASKS,
            &[GO, Break("1"), Stop(SentBack), AskAgain(BLOCKED), CHAT, Edit, Stop(OF_TASKS)],
        ),
        (
            "another failure of the same check is",
            FINISHED,
            &[CHAT, Break("1"), Stop(OF_FAILURE), StopAgain(Told), CHAT, Break("2"), Stop(OF_FAILURE)],
        ),
        (
            "and so is one that had been mended",
            FINISHED,
            &[
                CHAT,
                Break("1"),
                Stop(OF_FAILURE),
                StopAgain(Told),
                CHAT,
                Mend,
                Stop(Silent),
                CHAT,
                Break("1"),
                Stop(OF_FAILURE),
            ],
        ),
        ("a doubt comes before open tasks", TASKS, &[CHAT, DeleteTest, Stop(OF_DOUBTS), StopAgain(REVIEW)]),
        (
            "an old doubt is not put again",
            FINISHED,
            &[
                CHAT,
                DeleteTest,
                Stop(OF_DOUBTS),
                StopAgain(REVIEW),
                CHAT,
                Edit,
                Stop(REVIEW),
                CHAT,
                Stop(Told),
            ],
        ),
        (
            "a doubt beside a failure remains",
            FINISHED,
            &[CHAT, Break("1"), DeleteTest, Stop(OF_FAILURE), Mend, StopAgain(REVIEW)],
        ),
        ("a finished plan gives no new complete", FINISHED, &[GO, Stop(COMPLETE), CHAT, Edit, Stop(Silent)]),
        (
            "a subagent is waited for",
            TASKS,
            &[CHAT, StopWithSubagent(Ends(Outcome::Waiting)), Edit, WakeUp, Stop(OF_TASKS), StopAgain(Told)],
        ),
    ]);
}

#[test]
fn a_turn_that_changes_nothing_is_sent_back_only_if_the_plan_was_left_hanging() {
    play(&[
        ("a question", TASKS, &[Say("What does this do?"), Stop(Told)]),
        ("a question in a finished project", FINISHED, &[Say("What does this do?"), Stop(Silent)]),
        (
            "after a stall",
            TASKS,
            &[GO, Stop(SentBack), StopAgain(SentBack), StopAgain(STALLED), Say("Why?"), Stop(Told)],
        ),
        (
            "after a turn that sent no stop",
            TASKS,
            &[GO, Say("carry on"), Stop(OF_TASKS), Tick, StopAgain(SentBack)],
        ),
        (
            "after Esc and a side question",
            TASKS,
            &[
                GO,
                Esc,
                Say("Why?"),
                Stop(OF_TASKS),
                StopAgain(Told),
                Say("OK, carry on"),
                Stop(OF_TASKS),
                Edit,
                StopAgain(SentBack),
            ],
        ),
        (
            "after the agent's question",
            TASKS,
            &[GO, Stop(SentBack), AskAgain(BLOCKED), Say("Postgres"), Stop(OF_TASKS)],
        ),
        ("other work that was cut short is not the plan's", TASKS, &[CHAT, Esc, Say("Why?"), Stop(Told)]),
        ("a wake-up after other work", TASKS, &[Say("Why?"), Stop(Told), WakeUp, Stop(Told)]),
        ("another hook's block after other work", TASKS, &[Say("Why?"), Stop(Told), StopAgain(Silent)]),
    ]);
}

#[test]
fn a_live_loop_whose_work_gets_done_ends_whatever_the_prompt() {
    const STUCK: [Act; 7] =
        [GO, Tick, Tick, Break("1"), Stop(SentBack), StopAgain(SentBack), StopAgain(STALLED)];
    const SPENT: [Act; 6] = [Person(Control::Start), GO, Tick, Stop(SentBack), Edit, StopAgain(LIMIT)];
    play(&[
        ("other work mends the last failure", TASKS, &[&STUCK[..], &[CHAT, Mend, Stop(COMPLETE)]].concat()),
        (
            "and leaves a doubt",
            TASKS,
            &[&STUCK[..], &[CHAT, Mend, DeleteTest, Stop(SentBack), StopAgain(REVIEW)]].concat(),
        ),
        ("the person mends it", TASKS, &[&STUCK[..], &[Mend, Say("Why?"), Stop(COMPLETE)]].concat()),
        ("nobody mends it", TASKS, &[&STUCK[..], &[Say("Why?"), Stop(Told)]].concat()),
        ("a loop that ended at its limit", TASKS, &[&SPENT[..], &[CHAT, Tick, Stop(COMPLETE)]].concat()),
    ]);
}

#[test]
fn a_loop_that_ended_early_is_taken_up_only_by_the_person() {
    const SPENT: [Act; 5] = [Person(Control::Start), GO, Stop(SentBack), Edit, StopAgain(LIMIT)];
    play(&[
        ("other work leaves it", TASKS, &[&SPENT[..], &[CHAT, Edit, Stop(Told)]].concat()),
        ("naming the plan renews it", TASKS, &[&SPENT[..], &[GO, Stop(SentBack)]].concat()),
        ("a tick does not", TASKS, &[&SPENT[..], &[CHAT, Tick, Stop(LIMIT)]].concat()),
        (
            "nor the agent's resume",
            TASKS,
            &[&SPENT[..], &[CHAT, Inside(Control::Resume, false), Stop(Told)]].concat(),
        ),
        ("nor a wake-up", TASKS, &[&SPENT[..], &[WakeUp, Tick, Stop(Told)]].concat()),
        (
            "any answer to a question does",
            TASKS,
            &[Person(Control::Start), GO, Block, Block, Stop(BLOCKED), Say("Postgres"), Stop(BLOCKED)],
        ),
    ]);
}

#[test]
fn with_only_checks_an_old_failure_costs_one_block() {
    const STUCK: [Act; 5] = [CHAT, Break("1"), Stop(SentBack), StopAgain(SentBack), StopAgain(STALLED)];
    play(&[
        (
            "the same failure",
            ONLY_CHECKS,
            &[&STUCK[..], &[CHAT, Edit, Stop(SentBack), Edit, StopAgain(STALLED)]].concat(),
        ),
        (
            "another failure",
            ONLY_CHECKS,
            &[&STUCK[..], &[CHAT, Break("2"), Stop(SentBack), Edit, StopAgain(SentBack)]].concat(),
        ),
        (
            "the person asks for the plan",
            ONLY_CHECKS,
            &[&STUCK[..], &[GO, Stop(SentBack), Edit, StopAgain(SentBack)]].concat(),
        ),
        ("no file changed", ONLY_CHECKS, &[&STUCK[..], &[CHAT, Stop(Told)]].concat()),
    ]);
}

#[test]
fn a_control_is_the_persons_only_where_the_person_gave_it() {
    const ACCEPT: &str = "/ralph-gate:accept";
    play(&[
        ("between turns", TASKS, &[CHAT, Stop(Told), Inside(Control::Pause, true)]),
        ("in a turn about the plan", TASKS, &[GO, Inside(Control::Accept, false)]),
        ("in other work", FINISHED, &[CHAT, Inside(Control::Accept, false)]),
        ("after Esc", TASKS, &[GO, Esc, Inside(Control::Accept, true)]),
        (
            "a plugin command, once",
            TASKS,
            &[Say(ACCEPT), Inside(Control::Accept, true), Inside(Control::Accept, false)],
        ),
        (
            "once over both its events",
            TASKS,
            &[Expand(ACCEPT), Inside(Control::Accept, true), Say(ACCEPT), Inside(Control::Accept, false)],
        ),
        (
            "typed twice",
            TASKS,
            &[Expand(ACCEPT), Inside(Control::Accept, true), Expand(ACCEPT), Inside(Control::Accept, true)],
        ),
        ("not after the first stop", TASKS, &[Say(ACCEPT), Stop(SentBack), Inside(Control::Accept, false)]),
        ("not another command", TASKS, &[Say("/ralph-gate:status"), Inside(Control::Accept, false)]),
    ]);
}

#[test]
fn what_is_left_alone_is_said_unless_the_person_has_asked_for_quiet() {
    play(&[
        ("a pause", TASKS, &[Person(Control::Pause), CHAT, Edit, Stop(Silent)]),
        ("a pause, and the plan is named", TASKS, &[Person(Control::Pause), GO, Stop(Told)]),
        (
            "a pause that ends during the turn",
            TASKS,
            &[Person(Control::Pause), GO, Person(Control::Resume), Stop(SentBack)],
        ),
        (
            "the plugin's status",
            TASKS,
            &[Person(Control::Start), Say("/ralph-gate:status"), Stop(Told), CHAT, Stop(SentBack)],
        ),
        ("the person's clear", TASKS, &[GO, Person(Control::Clear), Stop(Told), GO, Stop(SentBack)]),
        ("the agent's clear", TASKS, &[GO, Inside(Control::Clear, false), Stop(Told), GO, Stop(SentBack)]),
    ]);
}
