//! One call of the hook. Whatever happens, a stop gets one JSON object.

use std::io::Read;
use std::panic;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::payload::Payload;
use super::reply::{self, ToSay};
use super::{Host, claude, copilot};
use crate::gate::{
    BlockFlag, EventOrigin, Gate, Notice, Occasion, PlanMode, Prompt, PromptKind, Response, Stop, Unchecked,
    Verdict,
};
use crate::judge::DefaultJudge;
use crate::project::config::Flags;
use crate::state::Caller;
use crate::sys;
use crate::sys::files::MIB;
use crate::text::Digest;

const MOST_BYTES: u64 = 32 * MIB;
const PLUGIN_START: &str = "/ralph-gate:start";
/// The event that `doctor` sends. It is answered from the files, with nothing run or saved.
pub const PROBE: &str = "RalphGateDoctor";

#[derive(Clone, Debug)]
pub struct HookOptions {
    pub flags: Flags,
    pub host: Option<Host>,
    pub once: bool,
    pub manual: bool,
    /// Reads the arguments of `start`, as they are typed.
    pub flags_of_start: fn(&str) -> Option<Flags>,
}

/// Gives `print` the answer. `options` may be the error of a bad command line.
pub fn answer(input: impl Read, options: Result<HookOptions>, print: fn(&str)) {
    let named = options.as_ref().ok().and_then(|options| options.host);
    on_panic(named.unwrap_or_default(), false, print);
    let payload = read(input);
    let host = named.unwrap_or_else(|| payload.as_ref().map(Host::of).unwrap_or_default());
    let is_prompt = payload.as_ref().is_ok_and(|payload| is_prompt(payload, host));
    on_panic(host, is_prompt, print);
    let reply = options.and_then(|options| {
        let payload = payload?;
        if is_prompt {
            let message = prompt(&payload, host, &options)?;
            return Ok(message
                .map_or(host.protocol().silence.into(), |text| json!({"systemMessage": text}).to_string()));
        }
        if payload.event.as_deref() == Some(PROBE) {
            return Ok(to_stop(host, &probe(&open(&payload, &options, Occasion::Command)?)));
        }
        Ok(to_stop(host, &stop(&payload, host, &options)?.into()))
    });
    print(&reply.unwrap_or_else(|error| after_fault(host, is_prompt, &error)));
}

fn to_stop(host: Host, to_say: &ToSay) -> String {
    Value::Object((host.protocol().reply)(to_say)).to_string()
}

/// A fault at a prompt comes up again at the stop, where the person can be told.
fn after_fault(host: Host, is_prompt: bool, error: &anyhow::Error) -> String {
    if is_prompt {
        host.protocol().silence.into()
    } else {
        to_stop(host, &Response::from(Verdict::fault(error)).into())
    }
}

/// Has a panic answered like any fault: its exit code would send some hosts' agents back for ever.
fn on_panic(host: Host, is_prompt: bool, print: fn(&str)) {
    panic::set_hook(Box::new(move |cause| {
        let said = cause.payload_as_str().unwrap_or("it panicked");
        print(&after_fault(host, is_prompt, &anyhow!("a bug in ralph-gate: {said}\nhint: please report it")));
        std::process::exit(0);
    }));
}

fn read(input: impl Read) -> Result<Payload> {
    let mut bytes = Vec::new();
    input.take(MOST_BYTES + 1).read_to_end(&mut bytes).context("cannot read the payload")?;
    if bytes.len() as u64 > MOST_BYTES {
        bail!("the payload is over the limit of {} MiB", MOST_BYTES / MIB);
    }
    Payload::parse(&bytes)
}

fn is_prompt(payload: &Payload, host: Host) -> bool {
    match &payload.event {
        Some(event) => host.protocol().prompt_events.contains(&event.as_str()),
        // Copilot's own payloads name no event.
        None => host == Host::Copilot && payload.prompt.is_some(),
    }
}

fn open(payload: &Payload, options: &HookOptions, occasion: Occasion) -> Result<Gate> {
    let host_folder = sys::variable("CLAUDE_PROJECT_DIR");
    let origin = EventOrigin {
        cwd: payload.cwd.as_deref().map(Path::new),
        host_folder: host_folder.as_deref().map(Path::new),
        session: payload.session.as_deref(),
        occasion,
    };
    let mut gate = Gate::open(origin, options.flags.clone())?;
    gate.is_manual_hook = options.manual;
    if let Some(name) = options.host.unwrap_or_else(|| Host::of(payload)).agent() {
        gate.default_judge = DefaultJudge::CallerOfHook(name);
    }
    Ok(gate)
}

fn caller(payload: &Payload) -> Caller {
    let mut caller = Caller {
        session: payload.session.clone().unwrap_or_default(),
        pid: None,
        transcript: payload.transcript.clone(),
    };
    // Another host that was started from Claude Code's shell must not pass for that process.
    if payload.session.is_some() && Host::of(payload) == Host::Claude {
        caller.pid = sys::variable("CLAUDE_PID").and_then(|pid| pid.parse().ok());
    }
    caller
}

/// Returns what the person is to be told, which is nearly always nothing.
fn prompt(payload: &Payload, host: Host, options: &HookOptions) -> Result<Option<String>> {
    if payload.is_subagents {
        return Ok(None);
    }
    let text = payload.prompt.clone().unwrap_or_default();
    let plan_mode = if host == Host::Copilot && text.starts_with(copilot::PLAN_MODE) {
        PlanMode::ForTheTurn
    } else if payload.plan_mode {
        PlanMode::ForNow
    } else {
        PlanMode::Off
    };
    let kind = claude::prompt_kind(payload);
    let start_flags = text.trim_start().strip_prefix(PLUGIN_START).and_then(options.flags_of_start);
    let prompt = Prompt { caller: caller(payload), text, kind, plan_mode };
    open(payload, options, Occasion::Prompt)?.prompt(&prompt)?;
    match start_flags {
        Some(flags) if kind == PromptKind::Expansion => what_start_will_run(payload, options, flags),
        _ => Ok(None),
    }
}

/// What the plugin's `start` prints goes to the model alone, and no hook follows it before the first stop.
fn what_start_will_run(payload: &Payload, options: &HookOptions, flags: Flags) -> Result<Option<String>> {
    let options = HookOptions { flags, ..options.clone() };
    let snapshot = open(payload, &options, Occasion::Prompt)?.status()?;
    if snapshot.nothing_to_judge.is_some() {
        return Ok(None);
    }
    Ok(reply::message(None, &[Notice::Commands(snapshot.state.commands())]))
}

fn stop(payload: &Payload, host: Host, options: &HookOptions) -> Result<Response> {
    if let Some(why) = why_no_stop(payload, host) {
        return Ok(Verdict::unchecked(why).into());
    }
    if let Some(fault) = &payload.fault {
        bail!("{fault}");
    }
    let caller = caller(payload);
    let stop = Stop {
        flag: (host.protocol().flag)(payload),
        prompt: payload.prompt.as_ref().map(Digest::of),
        background: payload.background.clone(),
        closing_words: payload.closing_words.clone().unwrap_or_default(),
        plan_mode: payload.plan_mode,
        once: options.once,
        counts_tokens: host == Host::Claude,
        identity: match payload.loop_count {
            Some(count) => Digest::of(format!("{} {count}", caller.session)),
            // Copilot words one stop in two ways, for its own settings and for Claude Code's.
            None if host == Host::Copilot => Digest::of(&caller.session),
            None => payload.digest,
        },
        route: route(options, payload),
        arrived: Timestamp::now(),
        caller,
    };
    let occasion = if stop.flag == BlockFlag::Unset { Occasion::FirstStop } else { Occasion::LaterStop };
    open(payload, options, occasion)?.stop(&stop)
}

fn why_no_stop(payload: &Payload, host: Host) -> Option<Unchecked> {
    if let Some(event) = &payload.event
        && event != "Stop"
        && !host.protocol().stop_events.contains(&event.as_str())
    {
        return Some(Unchecked::OtherEvent(event.clone()));
    }
    if payload.is_subagents {
        return Some(Unchecked::Subagent);
    }
    match payload.status.as_deref() {
        Some(status @ ("aborted" | "error")) => Some(Unchecked::TurnAborted(status.into())),
        _ => None,
    }
}

/// Tells one registration of the hook from another.
fn route(options: &HookOptions, payload: &Payload) -> Digest {
    let program = std::env::args_os().next().unwrap_or_default();
    Digest::of_all([
        &*program.to_string_lossy(),
        if options.manual { "manual" } else { "" },
        options.host.map_or("", Host::name),
        if payload.has("sessionId") { "copilot" } else { "" },
        &sys::variable("CLAUDE_PLUGIN_ROOT").unwrap_or_default(),
    ])
}

pub fn signature() -> String {
    format!("version {} answers", env!("CARGO_PKG_VERSION"))
}

fn probe(gate: &Gate) -> ToSay {
    let mut message = format!("ralph-gate: {}", signature());
    if let Ok(snapshot) = gate.status()
        && snapshot.nothing_to_judge.is_none()
    {
        let counts = snapshot.work.counts();
        message += &format!(" and sees {} of {} tasks open", counts.open, counts.total());
    }
    ToSay { verdict: Verdict::unchecked(Unchecked::OtherEvent(PROBE.into())), message: Some(message) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_lets_the_agent_stop_and_tells_the_person() {
        struct Broken;
        impl Read for Broken {
            fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
                panic!("out of order")
            }
        }
        // It ends the process, so this test runs itself again to have one.
        if sys::variable("PANIC_NOW").is_some() {
            let print =
                |reply: &str| std::io::Write::write_all(&mut std::io::stderr(), reply.as_bytes()).unwrap();
            return answer(Broken, Err(anyhow!("no options")), print);
        }
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        let output = again.arg("a_panic_lets_the_agent_stop").env("PANIC_NOW", "1").output().unwrap();
        assert!(output.status.success());
        let reply: Value = serde_json::from_slice(&output.stderr).unwrap();
        assert_eq!((&reply["ok"], &reply["outcome"]), (&true.into(), &"error".into()));
        assert!(reply["systemMessage"].as_str().unwrap().contains("out of order"));
    }
}
