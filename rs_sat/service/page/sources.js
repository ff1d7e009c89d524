// The ways in which files arrive: as an example, as an upload, or pasted over the whole editor.

import { call } from "./api.js";
import { mostBytes } from "./declared.js";
import { detect, detected, inspect } from "./detection.js";
import { $, say } from "./dom.js";
import { allSlots, instance, isSet } from "./request.js";
import { areAlike, looksLikeTable, roleOf } from "./roles.js";
import { inPageWords, located } from "./wording.js";
import { isStarter, nameOf, replace, workspace } from "./workspace.js";

export let arrivals = Promise.resolve(); // A job waits for this, so that it never leaves out a file on its way.

function inTurn(work) {
  say("refused", "");
  arrivals = arrivals.then(work).catch((error) => say("refused", error.message));
}

// The options of the last input go with it, except those that name a file that stays.
function withInput(input, files) {
  const stays = ({ key, option }) => option.kind === "file" && files.some(({ name }) => name === workspace.options[key]);
  const set = allSlots.filter(({ key }) => isSet(workspace.options[key]));
  const options = Object.fromEntries(set.filter(stays).map(({ key }) => [key, workspace.options[key]]));
  const gone = [
    ...set.filter((slot) => !stays(slot) && workspace.options[slot.key] !== input.name).map(({ option }) => `“${option.label}”`),
    ...workspace.files.filter((file) => file !== input && !files.includes(file)).map(({ name }) => name),
  ];
  const cleared = gone.length ? ` Cleared with the last input: ${gone.join(", ")}.` : "";
  return [{ input, files, options }, `The input is now ${input.name || "the pasted text"}.${cleared}`];
}

// A file that no job has had yet was uploaded for the input to come.
const unsent = (named = []) => workspace.files.filter(({ name, sent }) => !sent || named.includes(name));

// Text that replaces a whole input is a new one, and the old file's name must not decide its format.
export function paste(text) {
  const { name, renamed, sent, text: old } = workspace.input;
  const input = { name: renamed ? name : "", text };
  const keepsOptions = areAlike(old, text) || !old.trim() || (isStarter(workspace) && !sent);
  if (keepsOptions) replace({ input }, "The input is now the pasted text.");
  else replace(...withInput(input, workspace.files));
}

export function makeInput(name) {
  const input = workspace.files.find((file) => file.name === name);
  replace(...withInput(input, workspace.files.filter((file) => file !== input)));
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read`));
    reader.readAsDataURL(file);
  });
}

// The server decodes the file, so that the page accepts just what the command line does.
async function read(upload, isData) {
  const most = Math.floor(0.75 * mostBytes); // Base64 takes four bytes for three.
  if (upload.size > most) throw new Error(`${upload.name} is over this server's limit of ${most.toLocaleString("en")} bytes`);
  const start = (await upload.slice(0, 1000).text()).replaceAll("\0", "");
  const isTable = isData || looksLikeTable(upload.name, start);
  const file = { name: upload.name, bytes: await base64(upload) };
  const { text, error, named_files: named } = await inspect(file, isTable ? "classes" : undefined);
  if (text === null) throw new Error(located({ file: file.name, message: error.message }));
  return { file: { ...file, text }, isTable, named };
}

// Tables are put to use at once: left out, they would make the answer one about other data than the user thinks.
function usesOf(tables, named, space) {
  const free = tables.filter(({ name }) => !named.includes(name));
  const uses = free.length < tables.length ? { support: "" } : {};
  const isTraining = ({ name }) => /train/i.test(name);
  for (const table of free.toSorted((a, b) => isTraining(b) - isTraining(a))) uses[roleOf(table, space, false)] ??= table.name;
  return uses;
}

async function take(uploads, key) {
  const arrived = [];
  const refusals = [];
  for (const upload of uploads) {
    await read(upload, Boolean(key)).then((each) => arrived.push(each), (error) => refusals.push(`Not added: ${error.message}.`));
  }
  say("refused", inPageWords(refusals.join("\n")));
  if (refusals.length) $("refused").scrollIntoView({ block: "nearest" });
  if (!arrived.length) return;

  const isInput = ({ file }) => !key && file.name === nameOf(workspace.input);
  const isClassTable = ({ file }) => !key && roleOf(file, workspace, isStarter(workspace)) === "input";
  const main = arrived.find(isInput) ?? arrived.find(({ isTable }) => !isTable) ?? arrived.find(isClassTable);
  if (!main) await detect();
  const named = (main ? main.named : detected.named_files) ?? [];
  const others = arrived.filter((each) => each !== main);
  const names = others.map(({ file }) => file.name);
  // A new version of the same file keeps the options and the files that go with it.
  const [base, words] =
    main && !isInput(main)
      ? withInput(main.file, unsent([...named, ...names]))
      : [{ ...workspace, input: main?.file ?? workspace.input }, main ? `${main.file.name} was replaced.` : ""];
  const kept = base.files.filter(({ name }) => !arrived.some(({ file }) => file.name === name));
  const tables = others.filter(({ isTable }) => isTable).map(({ file }) => file);
  const isNew = ({ name }) => !Object.values(base.options).includes(name);
  const uses = key ? { [key]: names[0] } : usesOf(tables.filter(isNew), named, { ...workspace, ...base });
  const changes = { ...base, files: [...kept, ...others.map(({ file }) => file)], options: { ...base.options, ...uses } };
  replace(changes, `${words} ${names.length ? `Added ${names.join(", ")}.` : ""}`.trim());
  await detect();
}

// `key` names the option that the file is for, if it was uploaded at that option's control.
export function upload(control, key) {
  const uploads = [...control.files];
  control.value = ""; // The same file can then be chosen again.
  inTurn(() => take(uploads, key));
}

export async function listInstances() {
  const instances = Object.entries(await call("instances"));
  $("instance").append(...instances.map(([name, title]) => Object.assign(new Option(name, name), { title })));
}

$("upload").onchange = () => upload($("upload"));
$("instance").onchange = () => {
  const name = $("instance").value;
  if (name) inTurn(async () => replace(...withInput(await instance(name), unsent())));
};
