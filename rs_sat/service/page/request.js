// From a workspace to the request for a job, and back.

import { call } from "./api.js";
import { commandNamed, commands, limits, reading, shared } from "./declared.js";
import { applies, detected, inspect, packed } from "./detection.js";
import { nameOf } from "./workspace.js";

// A slot is an option with the key under which a workspace holds its value.
export const sharedSlots = shared.map((option) => ({ key: option.name, option }));
export const ownSlots = (name) => commandNamed(name).options.map((option) => ({ key: `${name}.${option.name}`, option }));
export const allSlots = [...sharedSlots, ...commands.flatMap(({ name }) => ownSlots(name))];
export const fileSlots = allSlots.filter(({ option }) => option.kind === "file");

export const isOffered = (option) => !reading.includes(option) || applies(option);
export const isSet = (value) => value === true || Boolean(value && value.trim());

export function inForce({ options, command }) {
  return [...sharedSlots, ...ownSlots(command)].filter(({ key, option }) => isSet(options[key]) && isOffered(option));
}

function typed({ kind }, value) {
  if (kind === "switch" || kind === "file") return value;
  if (kind === "list") return value.split("\n").filter((line) => line.trim());
  // What is no number goes as it was typed, and the server says what it should be.
  return ["whole", "number"].includes(kind) && Number.isFinite(Number(value)) ? Number(value) : value.trim();
}

export function requestOf(space) {
  const options = inForce(space).map(({ key, option }) => [option.name, typed(option, space.options[key])]);
  const files = packed([...space.files, space.input]);
  return { command: space.command, input: nameOf(space.input), ...files, options: Object.fromEntries(options) };
}

function equal(a, b) {
  if (typeof a !== "object" || typeof b !== "object") return a === b;
  return Object.keys(a).length === Object.keys(b).length && Object.keys(a).every((key) => equal(a[key], b[key]));
}

// Whether the job that was sent from `sent` would be the same if it were sent from `space`.
export const sameJob = (sent, space) => equal(requestOf(sent), requestOf({ ...space, command: sent.command }));

// What a file other than the input is read for, in words, or undefined if nothing reads it.
export function useOf({ name }, { options }) {
  const slot = fileSlots.find(({ key, option }) => options[key] === name && isOffered(option));
  if (slot?.key === "support") return "the training rows";
  if (slot && reading.includes(slot.option)) return `the ${slot.option.label.toLowerCase()}`;
  if (slot) return `the ${slot.option.label.toLowerCase()} for “${commandNamed(slot.key.split(".")[0]).label}”`;
  if (detected?.support === name) return options.support ? undefined : "the training rows that the input names";
  return detected?.named_files?.includes(name) ? "a file that the input names" : undefined;
}

export async function workspaceOf(request) {
  const files = Object.entries(request.files).map(([name, text]) => ({ name, text, sent: true }));
  for (const [name, bytes] of Object.entries(request.files_base64 ?? {})) {
    const { text } = await inspect({ name, bytes }, name === request.input ? request.options.format : "classes");
    files.push({ name, bytes, text: text ?? "", sent: true });
  }
  const input = files.find(({ name }) => name === request.input) ?? (await instance(request.input));
  const options = {};
  for (const { key, option } of [...sharedSlots, ...ownSlots(request.command)]) {
    const value = request.options[option.name] ?? request.options[option.name.replaceAll("_", "-")] ?? false;
    if (value === false || (limits.includes(option) && value === option.default)) continue;
    options[key] = value === true || [value].flat().join(option.kind === "list" ? "\n" : ",");
  }
  return { input, files: files.filter((file) => file !== input), options, command: request.command };
}

export async function instance(name) {
  return { name: `${name}.yaml`, text: await call(`instances/${encodeURIComponent(name)}`) };
}
