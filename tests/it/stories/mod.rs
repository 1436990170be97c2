//! The rules of turns as tables. Each row is a story: what happens, and how each stop is answered.

mod acts;

use acts::Act::{self, *};
use acts::Counts::*;
use acts::Want::{self, *};
use acts::play;

const TASKS: &str = "verify: `check`\n- [ ] Add the login page\n- [ ] Add the logout page\n";
const FINISHED: &str = "verify: `check`\n- [x] Add the login page\n";
const ONLY_CHECKS: &str = "verify: `check`\n";

const GO: Act = Say("Work through PROMPT.md");
const CHAT: Act = Say("Tidy the README");
const START: Act = Person("start --max-iterations 1");

const COMPLETE: Want = Ends("complete");
const REVIEW: Want = Ends("review");
const BLOCKED: Want = Ends("blocked");
const STALLED: Want = Ends("stalled");
const LIMIT: Want = Ends("limit");
const WAITING: Want = Ends("waiting");
const OF_TASKS: Want = Reminded("If the request was about something else than this plan");
const OF_FAILURE: Want = Reminded("If your change caused this");
const OF_DOUBTS: Want = Reminded("If the request was about something else and called for this");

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
        ("a started loop is active", TASKS, &[START, CHAT, Stop(SentBack), Edit, StopAgain(LIMIT)]),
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
            &[CHAT, StopWithSubagent(WAITING), Edit, WakeUp, Stop(OF_TASKS), StopAgain(Told)],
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
    const SPENT: [Act; 6] = [START, GO, Tick, Stop(SentBack), Edit, StopAgain(LIMIT)];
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
    const SPENT: [Act; 5] = [START, GO, Stop(SentBack), Edit, StopAgain(LIMIT)];
    play(&[
        ("other work leaves it", TASKS, &[&SPENT[..], &[CHAT, Edit, Stop(Told)]].concat()),
        ("naming the plan renews it", TASKS, &[&SPENT[..], &[GO, Stop(SentBack)]].concat()),
        ("a tick does not", TASKS, &[&SPENT[..], &[CHAT, Tick, Stop(LIMIT)]].concat()),
        (
            "nor the agent's resume",
            TASKS,
            &[&SPENT[..], &[CHAT, Inside("resume", AsAgent), Stop(Told)]].concat(),
        ),
        ("nor a wake-up", TASKS, &[&SPENT[..], &[WakeUp, Tick, Stop(Told)]].concat()),
        (
            "any answer to a question does",
            TASKS,
            &[START, GO, Block, Block, Stop(BLOCKED), Say("Postgres"), Stop(BLOCKED)],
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
        ("between turns", TASKS, &[CHAT, Stop(Told), Inside("pause", AsPerson)]),
        ("in a turn about the plan", TASKS, &[GO, Inside("accept", AsAgent)]),
        ("in other work", FINISHED, &[CHAT, Inside("accept", AsAgent)]),
        ("after Esc", TASKS, &[GO, Esc, Inside("accept", AsPerson)]),
        (
            "a plugin command, once",
            TASKS,
            &[Say(ACCEPT), Inside("accept", AsPerson), Inside("accept", AsAgent)],
        ),
        (
            "once over both its events",
            TASKS,
            &[Expand(ACCEPT), Inside("accept", AsPerson), Say(ACCEPT), Inside("accept", AsAgent)],
        ),
        (
            "typed twice",
            TASKS,
            &[Expand(ACCEPT), Inside("accept", AsPerson), Expand(ACCEPT), Inside("accept", AsPerson)],
        ),
        ("not after the first stop", TASKS, &[Say(ACCEPT), Stop(SentBack), Inside("accept", AsAgent)]),
        ("not another command", TASKS, &[Say("/ralph-gate:status"), Inside("accept", AsAgent)]),
    ]);
}

#[test]
fn what_is_left_alone_is_said_unless_the_person_has_asked_for_quiet() {
    play(&[
        ("a pause", TASKS, &[Person("pause"), CHAT, Edit, Stop(Silent)]),
        ("a pause, and the plan is named", TASKS, &[Person("pause"), GO, Stop(Told)]),
        (
            "a pause that ends during the turn",
            TASKS,
            &[Person("pause"), GO, Person("resume"), Stop(SentBack)],
        ),
        ("the plugin's status", TASKS, &[START, Say("/ralph-gate:status"), Stop(Told), CHAT, Stop(SentBack)]),
        ("the person's clear", TASKS, &[GO, Person("clear"), Stop(Told), GO, Stop(SentBack)]),
        ("the agent's clear", TASKS, &[GO, Inside("clear", AsAgent), Stop(Told), GO, Stop(SentBack)]),
    ]);
}
