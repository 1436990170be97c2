#!/bin/sh
# Exits 0 whatever happens, so that a refusal reaches the conversation as text.
# With this set, messages name the plugin's commands.
CLAUDE_PLUGIN_ROOT=$(dirname "$0")
export CLAUDE_PLUGIN_ROOT
if command -v ralph-gate >/dev/null 2>&1; then
  ralph-gate "$@" 2>&1
else
  echo 'The ralph-gate binary is not on PATH. Install it: run `cargo install --locked --path .` in a clone of its repository.'
fi
exit 0
