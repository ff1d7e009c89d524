// The server's messages are written for the command line. Here they come to name the page's controls.

import { commandNamed, commands, shared } from "./declared.js";

export const JSON_DOWNLOAD = "Download as JSON";

export const sentence = (words) => words[0].toUpperCase() + words.slice(1) + (/[.?!]$/.test(words) ? "" : ".");

const optionsFor = (command) => [...commandNamed(command).options, ...shared, ...commands.flatMap((each) => each.options)];

export function inPageWords(text, command) {
  const options = optionsFor(command);
  const control = (whole, flag, value) => {
    const option = options.find((each) => each.flag === flag);
    const rest = whole.slice(flag.length);
    if (!option) return flag === "--json" ? `“${JSON_DOWNLOAD}”${rest}` : whole;
    const isValue = value && (option.choices?.includes(value) || /^([\d'A-Z]|all$|.*\/)/.test(value));
    return isValue ? `“${option.label}: ${value.replace(/^'|'$/g, "")}”` : `“${option.label}”${rest}`;
  };
  const quoted = (whole, name) => {
    const named = [...commands, ...options.filter((each) => each.required)].find((each) => each.name === name);
    return named ? `“${named.label}”` : whole;
  };
  return text
    .replace(/(?<![\w-])(--[a-z][a-z-]*)(?: ('[^']*'|[\w%]+(?:[-.,/]+[\w%]+)*))?/g, control)
    .replace(/`(?:rs-sat )?([a-z]+)`/g, quoted)
    .replace("no such file was sent with the job; add it to `files`", "this file is missing; add it with “Upload rules or data”");
}

// The refusal of an option's value starts with the option's name in the API.
export function refusalInPageWords(text, command) {
  const option = optionsFor(command).find((each) => text.startsWith(`${each.name} must `));
  return inPageWords(option ? `“${option.label}”${text.slice(option.name.length)}` : text, command);
}

export function located({ message, file, line, column }) {
  const place = [file?.replace(/^\.\//, ""), line && `line ${line}`, column && `column ${column}`].filter(Boolean);
  return place.length ? `${place.join(", ")}: ${message}` : message;
}
