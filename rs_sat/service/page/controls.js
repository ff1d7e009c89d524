// The controls of the analyses and their options, made from the server's declarations.

import { commandNamed, commands } from "./declared.js";
import { $, button, element, fill, say } from "./dom.js";
import { inForce, isOffered, isSet, ownSlots, sharedSlots } from "./request.js";
import { upload } from "./sources.js";
import { inPageWords, sentence } from "./wording.js";
import { onChange, setOption, update, workspace } from "./workspace.js";

const MAIN_OPTIONS = ["support", "mappings", "architecture"];
const UNITS = { SECONDS: " In seconds.", MB: " In megabytes.", "N|SHARE": " A number, or a share such as 5%." };
const MOST_UNFOLDED = 2; // A command with more options folds them away, to leave room for the answer.

export const controlOf = (key) => $(`option-${key}`);

function choicesOf({ key, option }) {
  const hasDefault = option.default !== null;
  if (option.kind === "file") {
    const first = key === "support" ? [["", "as in the input"], ["all", "all worlds"]] : [["", "choose a file"]];
    return [...first, ...workspace.files.map(({ name }) => [name, name])];
  }
  const unset = key === "format" ? "detected" : key.includes(".") || option.formats ? "the default" : "as in the input";
  const others = option.choices.filter((choice) => choice !== option.default);
  return [["", hasDefault ? option.default : unset], ...others.map((choice) => [choice, choice])];
}

function bareControl(option) {
  if (option.kind === "switch") return element("input", { type: "checkbox" });
  if (option.kind === "choice" || option.kind === "file") return element("select", {});
  const typing = { spellcheck: false, autocapitalize: "off", placeholder: option.default ?? "" };
  if (option.kind === "list") return element("textarea", { ...typing, rows: 2, placeholder: "one on each line" });
  return element("input", { ...typing, inputMode: option.kind === "text" ? "text" : "decimal" });
}

function field(slot, command) {
  const { key, option } = slot;
  const control = Object.assign(bareControl(option), { id: `option-${key}` });
  const property = option.kind === "switch" ? "checked" : "value";
  control.oninput = () => setOption(key, control[property]);
  control.setAttribute("aria-describedby", `help-${key}`);
  const picker = element("input", { type: "file", className: "unseen", ariaLabel: `Upload a file for “${option.label}”` });
  picker.onchange = () => upload(picker, key);
  const made = element(
    "div",
    { className: `field ${option.kind}` },
    element("label", { htmlFor: control.id }, option.label),
    element("div", {}, control, option.kind === "file" && element("label", { className: "button" }, "Upload", picker)),
    element("small", { id: `help-${key}` }, sentence(inPageWords(option.help, command)), UNITS[option.placeholder]),
  );
  onChange(() => {
    made.hidden = !isOffered(option);
    const value = workspace.options[key] ?? "";
    if (control.tagName === "SELECT") fill(control, choicesOf(slot).map(([choice, text]) => new Option(text, choice)));
    const shown = option.kind === "choice" && value === option.default ? "" : value;
    if (control[property] !== shown) control[property] = shown;
  });
  return made;
}

function addCommand({ name, label, summary }) {
  const radio = element("input", { type: "radio", name: "command", className: "unseen" });
  radio.onchange = () => update({ command: name });
  $("commands").append(element("label", { className: "button", title: sentence(summary) }, radio, label));
  const slots = ownSlots(name);
  const folds = ({ option }) => slots.length > MOST_UNFOLDED && !option.required;
  const fields = (chosen) => element("div", { className: "fields" }, ...chosen.map((slot) => field(slot, name)));
  const folded = slots.some(folds) && element("details", {}, element("summary", {}, `Options of “${label}”`), fields(slots.filter(folds)));
  const panel = element("div", {}, fields(slots.filter((slot) => !folds(slot))), folded);
  $("command-options").append(panel);
  onChange(() => {
    radio.checked = workspace.command === name;
    panel.hidden = !radio.checked;
  });
}

// Every option that the next job gets is listed by its button, even if the control is folded away.
function forceItem({ key, option }) {
  const value = workspace.options[key];
  const clear = button("Clear", option.label, () => {
    setOption(key, "");
    $("run").focus();
  });
  const isCut = key.endsWith("_limit") && Number(value) > option.default;
  const shown = isCut ? `${option.default}, the most that this server allows` : value;
  return element("li", {}, element("span", {}, value === true ? option.label : `${option.label}: ${shown}`), clear);
}

export const lacking = () => ownSlots(workspace.command).find(({ key, option }) => option.required && !isSet(workspace.options[key]));

const rank = ({ key }) => (MAIN_OPTIONS.includes(key) ? MAIN_OPTIONS.indexOf(key) : MAIN_OPTIONS.length);
for (const slot of sharedSlots.toSorted((a, b) => rank(a) - rank(b))) {
  const place = slot.option.formats ? "format" : MAIN_OPTIONS.includes(slot.key) ? "main" : "more";
  $(`${place}-options`).append(field(slot));
}
commands.forEach(addCommand);

onChange(() => {
  const { label, summary } = commandNamed(workspace.command);
  say("run", `Run ${label}`);
  say("summary", summary && sentence(summary));
  fill($("in-force"), inForce(workspace).map(forceItem));
});
