#!/bin/sh
plugin=${0%/*}/..
. "$plugin/find.sh"
if command -v "$gate" >/dev/null 2>&1; then
  exec "$gate" hook --manual
fi
# Without the binary Claude may stop, and the person hears why. A prompt gets no answer.
while IFS= read -r line || [ -n "$line" ]; do
  case $line in
    *'"hook_event_name":"UserPrompt'* | *'"hook_event_name": "UserPrompt'*) exit 0 ;;
  esac
done
echo '{"systemMessage":"ralph-gate: the binary is not on PATH, so nothing was checked. Install it: run `cargo install --locked --path .` in a clone of its repository."}'
