# Sets $gate to the binary that the packed plugin carries for this system, or else to the one on PATH.
# $plugin is the plugin's folder.
gate=ralph-gate
if [ -d "$plugin/binaries" ]; then
  case $(uname -sm 2>/dev/null || /usr/bin/uname -sm) in
    'Linux x86_64') own=linux-x64/ralph-gate ;;
    'Linux aarch64') own=linux-arm64/ralph-gate ;;
    'Darwin x86_64') own=darwin-x64/ralph-gate ;;
    'Darwin arm64') own=darwin-arm64/ralph-gate ;;
    MINGW* | MSYS*) own=win32-x64/ralph-gate.exe ;;
    *) own=none ;;
  esac
  if [ -x "$plugin/binaries/$own" ]; then
    gate=$plugin/binaries/$own
  fi
fi
