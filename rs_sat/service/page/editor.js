// The editor, the line that says how its text is read, and the list of the other files.

import { formatNamed, reading } from "./declared.js";
import { applies, detected } from "./detection.js";
import { $, button, element, fill, say } from "./dom.js";
import { fileSlots, isSet, useOf } from "./request.js";
import { makeInput, paste } from "./sources.js";
import { inPageWords } from "./wording.js";
import { nameOf, onChange, replace, update, workspace } from "./workspace.js";

const LINE_HEIGHT = 20; // in pixels, as in style.css
const MOST_NUMBERED = 20_000; // More line numbers would slow the typing down.
const editor = $("text");
let shownText = null;
let replacesAll = false;

function showText() {
  const { name, text } = workspace.input;
  if ($("name").value !== name) $("name").value = name;
  if (text === shownText) return;
  shownText = text;
  if (editor.value !== text) {
    editor.value = text;
    editor.scrollTo(0, 0);
  }
  const example = [...$("instance").options].find(({ value }) => `${value}.yaml` === name);
  if (!example || document.activeElement !== $("instance")) $("instance").value = example?.value ?? "";
  const lines = Math.min(text.split("\n").length, MOST_NUMBERED);
  $("lines").textContent = Array.from({ length: lines }, (_, i) => i + 1).join("\n");
  editor.removeAttribute("aria-invalid");
  editor.onscroll();
}

function formatInWords() {
  if (!detected) return "Looking at the format…";
  if (!detected.format) return inPageWords(`The format is not known: ${detected.error?.message}.`);
  const lacking = reading.filter(({ name }) => detected.needs.includes(name) && !isSet(workspace.options[name]));
  const needs = lacking.map(({ label }) => ` Fill in “${label}” below.`).join("");
  return `Read as ${formatNamed(detected.format).title}.${needs}`;
}

function without(name) {
  const isUse = ([key, value]) => value === name && fileSlots.some((slot) => slot.key === key);
  return {
    files: workspace.files.filter((file) => file.name !== name),
    options: Object.fromEntries(Object.entries(workspace.options).filter((entry) => !isUse(entry))),
  };
}

function fileItem(file) {
  const { name } = file;
  const use = useOf(file, workspace);
  const hasOtherRole = (key) => workspace.options[key] !== name && !detected?.named_files?.includes(name);
  const canBeRows = hasOtherRole("support") && applies(reading.find((option) => option.name === "support"));
  const useAs = (key) => update({ options: { ...without(name).options, [key]: name } });
  const act = (label, action) =>
    button(label, name, () => {
      action();
      $("upload").focus();
    });
  return element(
    "li",
    {},
    element("span", {}, `${name} `, use ? `is used as ${use}.` : element("em", {}, "is not used.")),
    canBeRows && act("Use as the training rows", () => useAs("support")),
    hasOtherRole("diagnose.predictions") && act("Use as predictions", () => useAs("diagnose.predictions")),
    act("Make it the input", () => makeInput(name)),
    act("Remove", () => replace(without(name), `Removed ${name}.`)),
  );
}

export function goTo(line, column) {
  const lines = editor.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  editor.focus();
  editor.setSelectionRange(start + column - 1, start + (lines[line - 1] ?? "").length);
  editor.scrollTop = LINE_HEIGHT * (line - 4);
}

editor.onscroll = () => ($("lines").scrollTop = editor.scrollTop);
editor.onbeforeinput = (event) => {
  const all = editor.selectionEnd - editor.selectionStart >= editor.value.trim().length;
  replacesAll = all && (event.inputType === "insertFromPaste" || event.data?.length > 1);
};
editor.oninput = () => {
  if (replacesAll) paste(editor.value);
  else update({ input: { ...workspace.input, text: editor.value, bytes: undefined, edited: true } });
  replacesAll = false;
};
$("name").oninput = () => update({ input: { ...workspace.input, name: $("name").value, renamed: true } });

onChange(() => {
  showText();
  say("format", formatInWords());
  fill($("files"), workspace.files.map(fileItem));
  const clashes = workspace.files.some(({ name }) => name === nameOf(workspace.input));
  $("name").setCustomValidity(clashes ? "Another of your files has this name." : "");
});
