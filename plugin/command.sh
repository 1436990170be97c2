#!/bin/sh
# Exits 0 whatever happens, so that a refusal reaches the conversation as text.
plugin=${0%/*}
. "$plugin/find.sh"
# With this set, messages name the plugin's commands.
export CLAUDE_PLUGIN_ROOT="$plugin"
if command -v "$gate" >/dev/null 2>&1; then
  "$gate" "$@" 2>&1
else
  echo 'The ralph-gate binary is not on PATH. Install it: run `cargo install --locked --path .` in a clone of its repository.'
fi
exit 0
