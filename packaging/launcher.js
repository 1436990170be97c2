#!/usr/bin/env node
// The command of the npm package. It starts the binary in the package for this system.
"use strict";
const { spawn } = require("node:child_process");
const { closeSync } = require("node:fs");

function fail(problem, hint) {
  console.error(`error: ${problem}\nhint: ${hint}`);
  // A host would read 2 as "send the agent back".
  process.exit(1);
}

// Windows on ARM runs x64 programs.
const name = `ralph-gate-${process.platform}-${process.platform === "win32" ? "x64" : process.arch}`;
let binary;
try {
  binary = require.resolve(`${name}/ralph-gate${process.platform === "win32" ? ".exe" : ""}`);
} catch {
  if (name in require("./package.json").optionalDependencies) {
    fail(`the package ${name} is missing`, "install ralph-gate again, with its optional dependencies");
  }
  fail(`there is no binary for ${process.platform} on ${process.arch}`, "build one with `cargo install ralph-gate`");
}

// Node undoes an ignored hang-up as it starts, so `nohup` is known only by the streams that it takes off the terminal.
function isRunUnderNohup() {
  if (process.platform === "win32" || process.argv[2] !== "run") {
    return false;
  }
  const redirected = process.platform === "linux" ? [0, 1, 2] : [1, 2];
  return !redirected.some(require("node:tty").isatty);
}

const command = [binary, ...process.argv.slice(2)];
if (isRunUnderNohup()) {
  command.unshift("/bin/sh", "-c", `trap '' HUP; exec "$0" "$@"`);
}
const child = spawn(command[0], command.slice(1), { stdio: "inherit" });
// The binary saves its work before it ends, so we wait for it. On Windows `kill` would not let it.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`, "install ralph-gate again"));
child.on("exit", (code, signal) => {
  // Node would abort when it tries to restore the settings of a terminal that has gone.
  for (const stream of [0, 1, 2]) {
    closeSync(stream);
  }
  process.exit(code ?? 128 + require("node:os").constants.signals[signal]);
});
