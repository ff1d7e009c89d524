// What the server makes of a file: its text, its format, the options that apply and the files that it names.

import { call } from "./api.js";
import { nameOf, onChange, update, workspace } from "./workspace.js";

const TYPING_PAUSE = 500; // milliseconds

export let detected = null; // The latest answer about the input. It lags a little behind the typing.
let asked = null;
let timer;

// A file that was not edited goes as its own bytes, so that the hash in an answer is that of the user's file.
export function packed(files) {
  const entries = (key, chosen) => Object.fromEntries(chosen.map((file) => [nameOf(file), file[key]]));
  return {
    files: entries("text", files.filter((file) => !file.bytes)),
    files_base64: entries("bytes", files.filter((file) => file.bytes)),
  };
}

export async function inspect(file, format) {
  const found = await call("detect", "POST", { input: nameOf(file), ...packed([file]), format });
  const plain = (path) => path?.replace(/^(\.\/)+/, "");
  return { ...found, support: plain(found.support), named_files: found.named_files.map(plain) };
}

// Resolves once `detected` is about the input as it stands.
export async function detect() {
  const { input, options } = workspace;
  const about = [input.name, input.text, options.format || undefined];
  if (!asked?.about.every((part, i) => part === about[i])) {
    const mine = (asked = { about });
    mine.done = inspect(input, about[2])
      .catch((error) => ({ error })) // The job will be refused for the same cause, and say so.
      .then((found) => {
        if (asked !== mine) return;
        detected = found;
        update({});
      });
  }
  const awaited = asked;
  await awaited.done;
  if (workspace.input !== input || asked !== awaited) await detect();
}

// An option that does not apply to this input is neither shown nor sent. In doubt, one that is set stays.
export function applies({ name, formats }) {
  return detected?.format ? detected.options.includes(name) : !formats || Boolean(workspace.options[name]);
}

onChange(() => {
  clearTimeout(timer);
  timer = setTimeout(detect, TYPING_PAUSE);
});
