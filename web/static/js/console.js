// The console: a prompt with history, and examples that type themselves.

import { call } from "./api.js";
import { el, find, on, pause } from "./dom.js";
import { messageOf, report } from "./feedback.js";
import { refresh } from "./live.js";

// Long enough to watch an encoding change in the list of keys.
const PAUSE_IN_EXAMPLE = 350;

const transcript = find("#transcript", HTMLElement);
const field = find("#command", HTMLInputElement);
/** @type {string[]} */
const typed = [];
let recalled = 0;
let queue = Promise.resolve();

/** @param {string} command */
async function run(command) {
  recalled = typed.push(command);
  const { text, failed } = await call("POST", "/console", { body: { command } }).catch((error) => ({ text: messageOf(error), failed: true }));
  transcript.append(el("div", {}, el("pre", { class: "command" }, command), el("pre", { class: failed && "bad" }, text)));
  transcript.scrollTop = transcript.scrollHeight;
  refresh().catch(report);
}

on("submit", "#prompt", HTMLFormElement, (form, event) => {
  event.preventDefault();
  const command = field.value;
  form.reset();
  queue = queue.then(() => run(command));
});

on("keydown", "#command", HTMLInputElement, (_, event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  recalled = Math.max(0, Math.min(typed.length, recalled + step));
  field.value = typed[recalled] ?? "";
});

on("click", "[data-commands]", HTMLElement, ({ dataset: { commands = "" } }) => {
  transcript.scrollIntoView({ block: "nearest" });
  for (const command of commands.split("\n")) queue = queue.then(() => run(command)).then(() => pause(PAUSE_IN_EXAMPLE));
});
