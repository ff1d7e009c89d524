// What the user has entered. It outlives a reload, and whatever replaces it can be undone.
//
// A workspace is never changed in place, so an old one serves as a snapshot. It holds:
//   input    the file in the editor. A file has a `name` and a `text`. An upload keeps its `bytes`, in Base64, until
//            it is edited. `sent` says that a job has had the file, `edited` that it has been typed in since, and
//            `renamed` that the user typed its name.
//   files    the other files.
//   options  what the controls hold, by the option's name. A command's own option is under "command.name".
//   command  the chosen analysis.

import { $, say } from "./dom.js";

const DRAFT = `draft ${location.pathname}`;
const EXAMPLE = "types: {digit: 0..9}\nslots: {a: digit, b: digit}\nlabel: (a + b) % 3\n";
const draft = JSON.parse(sessionStorage.getItem(DRAFT));
const listeners = [];
const past = [];
const future = [];

export let workspace = draft?.workspace ?? { input: { name: "", text: EXAMPLE }, files: [], options: {}, command: "count" };
export const draftAddress = draft?.address;

export const PASTED = "pasted"; // A name with no suffix lets the content decide the format.
export const nameOf = (input) => input.name.trim() || PASTED;
export const isStarter = ({ input }) => input.text === EXAMPLE;
export const onChange = (listener) => listeners.push(listener);

export function update(changes) {
  workspace = { ...workspace, ...changes };
  for (const listener of listeners) listener();
}

export const setOption = (key, value) => update({ options: { ...workspace.options, [key]: value } });

// A change that takes something away. `words` tell the user what happened.
export function replace(changes, words) {
  past.push(workspace);
  future.length = 0;
  update(changes);
  tell(words);
}

function tell(words) {
  $("history").hidden = false;
  say("replaced", words);
  $("undo").hidden = !past.length;
  $("redo").hidden = !future.length;
}

function travel(from, to, words) {
  to.push(workspace);
  update(from.pop());
  tell(words);
  if (!from.length) $(from === past ? "redo" : "undo").focus();
}

$("undo").onclick = () => travel(past, future, "The earlier input is back, with its files and options.");
$("redo").onclick = () => travel(future, past, "The later input is back, with its files and options.");

function saveDraft() {
  try {
    sessionStorage.setItem(DRAFT, JSON.stringify({ workspace, address: location.hash }));
    return true;
  } catch {
    sessionStorage.removeItem(DRAFT); // The files are over the browser's quota, and an older draft would mislead.
    return false;
  }
}

// A phone may discard a hidden tab without unloading it.
document.addEventListener("visibilitychange", saveDraft);
addEventListener("beforeunload", (event) => {
  if (!saveDraft() && ![workspace.input, ...workspace.files].every((file) => file.sent && !file.edited)) event.preventDefault();
});
