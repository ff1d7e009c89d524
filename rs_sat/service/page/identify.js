// `identify` as a conversation. Each answer joins a file of the workspace and the job runs again, so none is ever lost.

import { $, button, element } from "./dom.js";
import { update, workspace } from "./workspace.js";

const images = new Map(); // By file name, with and without its suffix. They never leave the browser.

const cell = (value) => `"${String(value).replaceAll('"', '""')}"`;

function record(result, role, item, value) {
  const key = `identify.${role}`;
  const name = `answers-${role}.csv`;
  const rows = Object.entries({ ...result[role], [item]: value }).map((row) => row.map(cell).join(","));
  const file = { name, text: ["item,value", ...rows, ""].join("\n") };
  const others = workspace.files.filter((each) => each.name !== name && each.name !== workspace.options[key]);
  update({ files: [...others, file], options: { ...workspace.options, [key]: name }, command: "identify" });
  $("ask").requestSubmit();
}

function imagePicker(onChosen) {
  const picker = element("input", { type: "file", multiple: true, accept: "image/*", className: "unseen" });
  picker.onchange = () => {
    for (const file of picker.files) images.set(file.name, file).set(file.name.replace(/\.\w+$/, ""), file);
    onChosen();
  };
  return element("label", { className: "button small" }, "Choose the images", picker);
}

function pictureOf(item) {
  const file = images.get(String(item).split(/[\\/]/).at(-1));
  if (!file) return "";
  const image = element("img", { alt: `The item ${item}`, className: "item" });
  const reader = new FileReader();
  reader.onload = () => (image.src = reader.result);
  reader.readAsDataURL(file);
  return image;
}

// `isCurrent` says whether the workspace is still that of the job, so that an answer goes with the right examples.
export function question(result, isCurrent) {
  if (!result.ask?.length) return null;
  const box = element("div", { id: "question", className: "note" });
  const role = result.status === "ambiguous" ? "known" : "checked";
  const why = role === "known" ? `Rivals left: ${result.rivals}.` : `No rival is left. Items still to check: ${result.ask.length}.`;
  const show = (turn) => {
    const item = result.ask[turn];
    const answer = (value) => (isCurrent() ? record(result, role, item, value) : $("restore").focus());
    const choices = result.types[result.ask_types[turn]].map((value) => button(String(value), `for ${item}`, () => answer(value)));
    const skip = result.ask.length > 1 && button("Show another", "item", () => show((turn + 1) % result.ask.length));
    box.replaceChildren(
      element("p", {}, `${why} `, element("strong", {}, `What does ${item} show?`)),
      pictureOf(item),
      element("div", { className: "row" }, ...choices),
      element("div", { className: "row" }, skip, imagePicker(() => show(turn))),
    );
  };
  show(0);
  return box;
}
