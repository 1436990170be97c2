//! A scripted model on loopback that speaks each maker's streaming API.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// What each reply counts for: 60 fresh input tokens and 10 of output. 40 more are read from the cache.
pub const TOKENS: u64 = 70;

#[derive(Clone, Debug)]
pub enum Turn {
    Say(String),
    Shell(String),
    Tool(&'static str, Value),
    Ruling(Value),
    Status(u16),
}

pub fn say(text: &str) -> Turn {
    Turn::Say(text.into())
}

pub fn shell(command: &str) -> Turn {
    Turn::Shell(command.into())
}

pub fn refuse(reason: &str) -> Turn {
    Turn::Ruling(json!({"ok": false, "reason": reason}))
}

#[derive(Default)]
struct Script {
    turns: VecDeque<Turn>,
    /// Picks the turn from the request, once there are no `turns` left.
    rule: Option<fn(&str) -> Turn>,
    requests: Vec<String>,
    /// The judge's next turns. After them it grants everything.
    judges_turns: VecDeque<Turn>,
    judges_requests: Vec<String>,
}

pub struct Model {
    server: Arc<Server>,
    script: Arc<Mutex<Script>>,
}

impl Model {
    pub fn new(turns: impl IntoIterator<Item = Turn>) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let script = Arc::new(Mutex::new(Script { turns: turns.into_iter().collect(), ..Script::default() }));
        let (listener, shared) = (server.clone(), script.clone());
        std::thread::spawn(move || {
            for mut request in listener.incoming_requests() {
                let mut body = String::new();
                let _ = request.as_reader().read_to_string(&mut body);
                let (status, text) = answer(request.url(), body, &mut shared.lock().unwrap());
                let kind = if status == 200 { "text/event-stream" } else { "application/json" };
                let header = Header::from_bytes("content-type", kind).unwrap();
                let _ =
                    request.respond(Response::from_string(text).with_status_code(status).with_header(header));
            }
        });
        Self { server, script }
    }

    /// For clients that ask at the same time, in an order that no list can foresee.
    pub fn by_rule(rule: fn(&str) -> Turn) -> Self {
        let model = Self::new([]);
        model.script.lock().unwrap().rule = Some(rule);
        model
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    pub fn then(&self, turns: impl IntoIterator<Item = Turn>) {
        self.script.lock().unwrap().turns.extend(turns);
    }

    pub fn with_judges_turns(self, turns: impl IntoIterator<Item = Turn>) -> Self {
        self.script.lock().unwrap().judges_turns.extend(turns);
        self
    }

    pub fn judges_requests(&self) -> Vec<String> {
        self.script.lock().unwrap().judges_requests.clone()
    }

    /// The bodies of the agent's requests that took a turn of the script.
    pub fn requests(&self) -> Vec<String> {
        self.script.lock().unwrap().requests.clone()
    }

    #[track_caller]
    pub fn assert_played_out(&self) {
        let script = self.script.lock().unwrap();
        assert!(script.turns.is_empty(), "turns left: {:?}", script.turns);
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn answer(url: &str, body: String, script: &mut Script) -> (u16, String) {
    let stream = match url.split('?').next().unwrap_or_default() {
        "/v1/messages" => anthropic,
        "/v1/responses" => responses,
        "/v1/chat/completions" => chat,
        path if path.ends_with(":streamGenerateContent") => gemini,
        _ => return (404, "{}".into()),
    };
    // Clients also ask for titles and the like; those requests offer no tools.
    let request: Value = serde_json::from_str(&body).unwrap_or_default();
    let offers_tools = request["tools"].as_array().is_some_and(|tools| !tools.is_empty());
    let offers_bash = body.contains(r#""name":"bash""#);
    let offers_structured_output = body.contains(r#""name":"StructuredOutput""#);
    let turn = if body.contains("title generator") {
        say("aside")
    } else if body.contains("independent judge") {
        let turn = script.judges_turns.pop_front().unwrap_or_else(|| grant_all(&body));
        script.judges_requests.push(body);
        turn
    } else if offers_tools {
        let by_rule = script.rule.map(|rule| rule(&body));
        script.requests.push(body);
        script.turns.pop_front().or(by_rule).unwrap_or_else(|| say("(the script is over)"))
    } else {
        say("aside")
    };
    let turn = match turn {
        Turn::Ruling(ruling) if offers_structured_output => Turn::Tool("StructuredOutput", ruling),
        Turn::Ruling(ruling) => say(&ruling.to_string()),
        // Copilot speaks Anthropic's API, with a shell tool of its own.
        Turn::Shell(command) if offers_bash && url.starts_with("/v1/messages") => {
            Turn::Tool("bash", json!({"command": command, "description": "A step"}))
        }
        other => other,
    };
    if let Turn::Status(status) = turn {
        return (status, json!({"type": "error", "error": {"type": "authentication_error", "message": "invalid x-api-key"}}).to_string());
    }
    let event = |event: Value| match event["type"].as_str() {
        Some(kind) => format!("event: {kind}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    let id = format!("id{}-{}", script.requests.len(), script.judges_requests.len());
    (200, stream(turn, &id).into_iter().map(event).collect())
}

fn grant_all(request: &str) -> Turn {
    let tasks = (1..).take_while(|number| request.contains(&format!("## Task {number}")));
    let rulings: Vec<_> =
        tasks.map(|number| json!({"number": number, "ok": true, "reason": "it is there"})).collect();
    if rulings.len() > 1 {
        Turn::Ruling(json!({"rulings": rulings}))
    } else {
        Turn::Ruling(json!({"ok": true, "reason": "it is there"}))
    }
}

/// Text, or a call with the name that this maker gives its shell tool.
fn content(turn: Turn, shell: &'static str, key: &str) -> Result<String, (&'static str, Value)> {
    match turn {
        Turn::Say(text) => Ok(text),
        Turn::Shell(command) => Err((shell, json!({key: command}))),
        Turn::Tool(name, input) => Err((name, input)),
        Turn::Ruling(_) | Turn::Status(_) => unreachable!("answered before any stream"),
    }
}

fn anthropic(turn: Turn, id: &str) -> Vec<Value> {
    let (block, delta, stop) = match content(turn, "Bash", "command") {
        Ok(text) => {
            (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}), "end_turn")
        }
        Err((name, input)) => (
            json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
    };
    let usage = json!({"input_tokens": 50, "cache_creation_input_tokens": 10, "cache_read_input_tokens": 40, "output_tokens": 1});
    vec![
        json!({"type": "message_start", "message": {"id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": "claude-haiku-4-5", "content": [], "usage": usage}}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 10}}),
        json!({"type": "message_stop"}),
    ]
}

fn responses(turn: Turn, id: &str) -> Vec<Value> {
    let item = match content(turn, "exec_command", "cmd") {
        Ok(text) => {
            json!({"type": "message", "id": id, "role": "assistant", "content": [{"type": "output_text", "text": text}]})
        }
        Err((name, input)) => {
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": input.to_string()})
        }
    };
    let usage = json!({"input_tokens": 100, "input_tokens_details": {"cached_tokens": 40}, "output_tokens": 10, "total_tokens": 110});
    vec![
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ]
}

fn gemini(turn: Turn, _: &str) -> Vec<Value> {
    let part = match content(turn, "run_shell_command", "command") {
        Ok(text) => json!({"text": text}),
        Err((name, args)) => json!({"functionCall": {"name": name, "args": args}}),
    };
    let usage = json!({"promptTokenCount": 100, "cachedContentTokenCount": 40, "candidatesTokenCount": 10, "totalTokenCount": 110});
    vec![
        json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}], "usageMetadata": usage}),
    ]
}

fn chat(turn: Turn, id: &str) -> Vec<Value> {
    let (delta, finish) = match content(turn, "bash", "command") {
        Ok(text) => (json!({"role": "assistant", "content": text}), "stop"),
        Err((name, mut input)) => {
            input["description"] = "work".into();
            let call = json!({"index": 0, "id": id, "type": "function", "function": {"name": name, "arguments": input.to_string()}});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
    };
    let usage = json!({"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 40}, "completion_tokens": 10, "total_tokens": 110});
    vec![
        json!({"id": id, "choices": [{"index": 0, "delta": delta}]}),
        json!({"id": id, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage}),
    ]
}
