//! One call of the hook. Whatever happens, a stop gets one JSON object.

use std::io::Read;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value;

use super::payload::Payload;
use super::{Host, claude};
use crate::config::Flags;
use crate::gate::{Answer, Caller, Gate, Prompt, StopEvent};
use crate::sys::{self, files::MIB};
use crate::text::Digest;
use crate::verdict::Outcome;

const MOST_BYTES: u64 = 32 * MIB;
/// The event that `doctor` sends. It is answered from the files, with nothing run or saved.
pub const PROBE: &str = "RalphGateDoctor";

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub flags: Flags,
    pub host: Option<Host>,
    pub once: bool,
    pub manual: bool,
}

/// What to print. `options` may be the error of a bad command line.
pub fn answer(input: impl Read, options: Result<Options>) -> String {
    let payload = guarded(|| read(input));
    let told = payload.as_ref().map(Host::of).unwrap_or_default();
    let host = options.as_ref().ok().and_then(|options| options.host).unwrap_or(told);
    let protocol = host.protocol();
    if let Some(payload) = payload.as_ref().ok().filter(|payload| is_prompt(payload, host)) {
        // A fault here comes up again at the stop, where the person can be told.
        let _ = guarded(|| prompt(payload, &options?));
        return protocol.silence.to_owned();
    }
    let answer = guarded(|| {
        let options = options?;
        stop(&payload?, host, &options)
    });
    let answer = answer.unwrap_or_else(|error| Answer::plain(Outcome::Error, format!("{error:#}")));
    Value::Object((protocol.reply)(&answer)).to_string()
}

/// Turns a panic into an error: its exit code would send some hosts' agents back for ever.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|cause| {
        let said =
            cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
        Err(anyhow!("a bug in ralph-gate: {}\nhint: please report it", said.unwrap_or("it panicked")))
    })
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

fn open(payload: &Payload, options: &Options) -> Result<(Gate, Caller)> {
    let host_folder = sys::variable("CLAUDE_PROJECT_DIR");
    let gate = Gate::open(
        payload.cwd.as_deref().map(Path::new),
        host_folder.as_deref().map(Path::new),
        options.flags.clone(),
    )?;
    // Another host that was started from Claude Code's shell must not pass for that process.
    let is_session = payload.session.is_some() && Host::of(payload) == Host::Claude;
    let pid = sys::variable("CLAUDE_PID").filter(|_| is_session).and_then(|pid| pid.parse().ok());
    Ok((
        gate,
        Caller {
            session: payload.session.clone().unwrap_or_default(),
            pid,
            transcript: payload.transcript.clone(),
        },
    ))
}

fn prompt(payload: &Payload, options: &Options) -> Result<()> {
    let (gate, caller) = open(payload, options)?;
    let text = payload.prompt.clone().unwrap_or_default();
    let is_notification = text.trim_start().starts_with(claude::NOTIFICATION);
    gate.prompt(&Prompt { caller, text, is_notification, manual: options.manual })
}

fn stop(payload: &Payload, host: Host, options: &Options) -> Result<Answer> {
    let is_stop = |event: &str| host.protocol().stop_events.contains(&event) || event == "Stop";
    match (payload.event.as_deref(), payload.status.as_deref(), &payload.fault) {
        (Some(PROBE), ..) => return probe(&open(payload, options)?.0),
        (Some(event), ..) if !is_stop(event) => {
            return Ok(Answer::plain(Outcome::Inactive, format!("{event} is not a stop")));
        }
        (_, Some(status @ ("aborted" | "error")), _) => {
            return Ok(Answer::plain(Outcome::Inactive, format!("the turn ended as {status}")));
        }
        (.., Some(fault)) => bail!("{fault}"),
        _ => {}
    }
    let (gate, caller) = open(payload, options)?;
    let program = std::env::args_os().next().unwrap_or_default();
    let route = format!(
        "{program:?} {} {:?} {:?}",
        options.manual,
        options.host,
        sys::variable("CLAUDE_PLUGIN_ROOT")
    );
    gate.stop(&StopEvent {
        flag: (host.protocol().flag)(payload),
        prompt: payload.prompt.as_ref().map(Digest::of),
        background: payload.background.clone(),
        plan_mode: payload.plan_mode,
        once: options.once,
        manual: options.manual,
        counts_tokens: host == Host::Claude,
        identity: match payload.loop_count {
            Some(count) => Digest::of(format!("{} {count}", caller.session)),
            None => payload.digest,
        },
        route: Digest::of(route),
        caller,
    })
}

pub fn signature() -> String {
    format!("version {} answers", env!("CARGO_PKG_VERSION"))
}

fn probe(gate: &Gate) -> Result<Answer> {
    let seen = match gate.status() {
        Ok(snapshot) if snapshot.vacancy.is_none() => {
            let counts = snapshot.work.counts();
            format!(" and sees {} of {} tasks open", counts.open, counts.total())
        }
        _ => String::new(),
    };
    Ok(Answer {
        notes: vec![signature() + &seen],
        ..Answer::plain(Outcome::Inactive, "a probe is not a stop")
    })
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
        let reply: Value = serde_json::from_str(&answer(Broken, Ok(Options::default()))).unwrap();
        assert_eq!((&reply["ok"], &reply["outcome"]), (&true.into(), &"error".into()));
        assert!(reply["systemMessage"].as_str().unwrap().contains("out of order"));
    }
}
