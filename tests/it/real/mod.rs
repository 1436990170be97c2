//! The makers' own clients against a scripted model. They run only with `--ignored`.
//!
//! Each is the npm package that `tests/clients/install` put there, run by its full path with a
//! cleared environment, a scratch home and a dummy key.

mod browser;
mod claude;
mod confinement;
mod judge;
mod model;
mod more_runners;
mod network;
mod others;
mod outer_loop;
mod plugin;
mod runners;

use std::path::{Path, PathBuf};

use assert_cmd::assert::OutputAssertExt;
use serde_json::json;

use crate::support::{Project, feed};
use model::Model;

fn installed(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients/node_modules/.bin").join(name);
    assert!(path.exists(), "{name} is not installed; run tests/clients/install all");
    path
}

impl Project {
    /// Points the client `name` at `model`, and makes it the only one of that name on PATH.
    fn with_client(self, name: &str, model: &Model) -> Self {
        let (url, home) = (model.url(), |path: &str| format!("../home/{path}"));
        let project = self
            .program(name, &format!("exec '{}' \"$@\"", installed(name).display()))
            .env("SHELL", "/bin/bash");
        let temporary = project.beside("home/tmp");
        std::fs::create_dir_all(&temporary).unwrap();
        let project = project.env("TMPDIR", temporary);
        match name {
            "claude" => project
                .env("ANTHROPIC_BASE_URL", url)
                .env("ANTHROPIC_API_KEY", "dummy-key")
                .env("CLAUDE_CODE_MAX_RETRIES", "0")
                .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
                .env("DISABLE_TELEMETRY", "1")
                .env("DISABLE_AUTOUPDATER", "1"),
            "codex" => {
                let config = format!(
                    "model = 'mock-model'\nmodel_provider = 'mock'\ncheck_for_update_on_startup = false\nallow_login_shell = false\n\
                     [analytics]\nenabled = false\n[features]\nplugins = false\napps = false\n\
                     [model_providers.mock]\nname = 'mock'\nbase_url = '{url}/v1'\nenv_key = 'MOCK_KEY'\nwire_api = 'responses'\n\
                     [projects.'{}']\ntrust_level = 'trusted'\n",
                    project.root.display()
                );
                project.file(&home(".codex/config.toml"), config).env("MOCK_KEY", "dummy-key")
            }
            "copilot" => project
                // It takes ten seconds to unpack itself, so the tests share that.
                .env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("copilot"))
                .env("COPILOT_OFFLINE", "true")
                .env("COPILOT_AUTO_UPDATE", "false")
                .env("COPILOT_PROVIDER_TYPE", "anthropic")
                .env("COPILOT_PROVIDER_BASE_URL", url)
                .env("COPILOT_PROVIDER_API_KEY", "dummy-key")
                .env("COPILOT_MODEL", "claude-sonnet-4"),
            "gemini" => {
                let settings = json!({
                    "security": {"auth": {"selectedType": "gemini-api-key"}},
                    "privacy": {"usageStatisticsEnabled": false},
                    "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
                    "model": {"name": "gemini-2.5-pro"},
                });
                (project.file(&home(".gemini/settings.json"), settings.to_string()))
                    .env("GOOGLE_GEMINI_BASE_URL", url)
                    .env("GEMINI_API_KEY", "dummy-key")
                    .env("GEMINI_CLI_TRUST_WORKSPACE", "true")
            }
            _ => {
                let options = json!({"baseURL": format!("{url}/v1"), "apiKey": "dummy-key"});
                let provider =
                    json!({"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {}}});
                let config =
                    json!({"model": "mock/mock", "share": "disabled", "provider": {"mock": provider}});
                (project.file(&home(".config/opencode/opencode.json"), config.to_string()))
                    .env("OPENCODE_DISABLE_MODELS_FETCH", "1")
                    .env("OPENCODE_DISABLE_AUTOUPDATE", "1")
                    .env("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1")
                    .env("npm_config_offline", "true")
            }
        }
    }

    /// Gives the client one prompt, and returns what it printed.
    #[track_caller]
    fn client(&self, name: &str, arguments: &str, prompt: &str) -> String {
        let child = feed(self.command(installed(name)).args(shlex::split(arguments).unwrap()), prompt);
        let assert = child.wait_with_output().unwrap().assert().success();
        String::from_utf8_lossy(&assert.get_output().stdout).into_owned()
    }

    #[track_caller]
    fn claude(&self, more: &str, prompt: &str) -> String {
        let arguments = format!(
            "-p --permission-mode acceptEdits --allowedTools Bash --output-format stream-json --verbose {more}"
        );
        self.client("claude", &arguments, prompt)
    }

    fn outcome(&self) -> String {
        self.status()["loop"]["outcome"].as_str().unwrap_or_default().into()
    }
}
