// Whatever comes from a file or the server goes into the page as text, never as markup.

const $ = (id) => document.getElementById(id);
const others = new Map(); // the files that are not in the editor, by name
const uploads = new Map(); // the text and the bytes of each file as it was uploaded, by name
let awaited = null; // the run whose answer is awaited; it has an `id` once the server has accepted it
let place = null; // where the last error was

async function call(path, method = "GET", body = undefined) {
  const headers = { "Content-Type": "application/json" };
  const token = String.fromCharCode(...new TextEncoder().encode($("token").value.trim())); // a header holds bytes
  if (token) headers.Authorization = `Bearer ${token}`;
  const response = await fetch(`v1/${path}`, { method, headers, body: body && JSON.stringify(body) });
  if (response.status === 401) {
    $("token-form").hidden = false;
    $("token").focus();
    throw new Error(token ? "That is not this server's token." : "Enter this server's token first.");
  }
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

// The input

const isTable = (name) => /\.[ct]sv$/i.test(name);

function numberLines() {
  const lines = $("text").value.split("\n").length;
  $("lines").textContent = Array.from({ length: Math.min(lines, 20000) }, (_, i) => i + 1).join("\n");
  $("lines").scrollTop = $("text").scrollTop;
}

function edit(name, text) {
  $("name").value = name;
  $("text").value = text;
  others.delete(name);
  numberLines();
  changed();
}

function changed() {
  listOthers();
  if (awaited) awaited.outdated = true;
  $("outdated").hidden = $("verdict").hidden;
}

function useAsSupport(name) {
  $("support").value = name;
  $("support").closest("details").open = true;
  $("support").focus();
  changed();
}

function remove(name) {
  others.delete(name);
  if ($("support").value === name) $("support").value = "";
  $("upload").focus();
  changed();
}

function open(name) {
  others.set($("name").value, $("text").value);
  edit(name, others.get(name));
  $("text").focus();
}

function listOthers() {
  const items = [...others.keys()].map((name) => {
    const item = element("li", name);
    const actions = isTable(name) ? [] : [["Make it the input", open]];
    // A table that nothing names is not read, and the answer would be about other data than the user thinks.
    if (isTable(name) && !$("text").value.includes(name) && $("support").value.trim() !== name) {
      item.append(element("em", " is not used"));
      actions.push(["Use as the support", useAsSupport]);
    }
    for (const [label, action] of [...actions, ["Remove", remove]]) {
      const onclick = () => action(name);
      item.append(Object.assign(element("button", label), { onclick, ariaLabel: `${label}: ${name}` }));
    }
    return item;
  });
  $("others").replaceChildren(...items);
}

async function decoded(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  try {
    return new TextDecoder(marked ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text; save it as such`);
  }
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

// A file that was not edited is sent as its own bytes, so that the hash in the answer is that of the user's file.
function filesToSend(input) {
  const texts = [...new Map([...others, [input, $("text").value]])];
  const unedited = ([name, text]) => uploads.get(name)?.text === text;
  return {
    files: Object.fromEntries(texts.filter((file) => !unedited(file))),
    files_base64: Object.fromEntries(texts.filter(unedited).map(([name]) => [name, uploads.get(name).bytes])),
  };
}

async function upload() {
  const files = [...$("upload").files];
  const texts = await Promise.all(files.map(decoded));
  const bytes = await Promise.all(files.map(base64));
  files.forEach((file, i) => {
    const text = texts[i].replace(/\r\n?/g, "\n"); // as the editor will hold it
    others.set(file.name, text);
    uploads.set(file.name, { text, bytes: bytes[i] });
  });
  const input = files.find((file) => !isTable(file.name));
  if (input) edit(input.name, others.get(input.name));
  changed();
  $("upload").value = "";
}

function options(command) {
  const found = {};
  for (const field of document.querySelectorAll("[data-option]")) {
    const lines = field.value.split("\n").filter((line) => line.trim());
    const value = { checkbox: field.checked, number: Number(field.value), textarea: lines.length && lines }[field.type];
    const given = value ?? field.value.trim();
    if (given && (field.dataset.command ?? command) === command) found[field.dataset.option] = given;
  }
  return found;
}

// The answer

function clear() {
  for (const id of ["error", "verdict", "outdated", "download", "report"]) $(id).hidden = true;
  $("facts").replaceChildren();
  $("text").removeAttribute("aria-invalid");
}

function working(on, text) {
  if (!on && document.activeElement === $("cancel")) document.querySelector("[data-run]").focus();
  $("cancel").hidden = $("busy").hidden = !on;
  if ($("status").textContent !== text) $("status").textContent = text;
}

function showError({ message, file: path, line, column }) {
  const file = path?.replace(/(^|\/)(\.\/)+/g, "$1"); // a file that the input names comes back as ./train.csv
  const where = [file, line, column].filter(Boolean).join(":");
  $("message").textContent = where ? `${where}: ${message}` : message;
  const inEditor = file === $("name").value.trim();
  const source = line && (inEditor ? $("text").value : others.get(file))?.split("\n")[line - 1];
  $("excerpt").hidden = !source;
  const caret = column && !isTable(file) ? `\n${" ".repeat(column - 1)}^` : ""; // a table's column is a field
  $("excerpt").textContent = source ? source + caret : "";
  place = inEditor && line ? { line, column: column ?? 1 } : null;
  $("goto").hidden = !place;
  $("error").hidden = false;
  if (place) $("text").setAttribute("aria-invalid", "true");
}

function goToError() {
  const lines = $("text").value.split("\n");
  const start = lines.slice(0, place.line - 1).reduce((sum, line) => sum + line.length + 1, 0);
  $("text").focus();
  $("text").setSelectionRange(start + place.column - 1, start + (lines[place.line - 1] ?? "").length);
  $("text").scrollTop = 20 * (place.line - 4);
}

function offer(label, name, text, type) {
  URL.revokeObjectURL($("download").href);
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign($("download"), { textContent: label, download: name, href, hidden: false });
}

function showResult({ result, text }) {
  const [verdict, ...rows] = text.trimEnd().split("\n");
  Object.assign($("verdict"), { textContent: verdict, className: result.status ?? "", hidden: false });
  for (const row of rows) {
    const [, heading, detail] = row.match(/^ {2}((?:\S+(?: \S+)*)?) {2,}(.*)$/) ?? [row, "", row];
    if (heading) $("facts").append(element("dt", heading));
    $("facts").append(element("dd", detail));
  }
  if (result.repaired) offer("Download the repaired input", "repaired.yaml", result.repaired, "text/yaml");
  if (result.html) {
    offer("Download the report", "report.html", result.html, "text/html");
    Object.assign($("report"), { srcdoc: result.html, hidden: false });
  }
}

async function run(command) {
  if (awaited) cancel().catch(() => {}); // if the server is out of reach, the new job says so
  const mine = (awaited = {});
  clear();
  working(true, "Sending…");
  $("answer").scrollIntoView({ block: "nearest" });
  const input = $("name").value.trim();
  const job = { command, input, ...filesToSend(input), options: options(command) };
  const { id } = await (await call("jobs", "POST", job)).json();
  mine.id = id;
  if (awaited !== mine) return call(`jobs/${id}`, "DELETE"); // cancelled while it was being sent
  const start = Date.now();
  for (let pause = 80; awaited === mine; pause = Math.min(1.3 * pause, 700)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    // An accepted job outlives a restart of the server, so a lost connection is only a delay.
    const status = await call(`jobs/${id}`).then(
      (response) => response.json(),
      (error) => (error instanceof TypeError ? { state: "running", progress: "waiting for the server" } : Promise.reject(error)),
    );
    if (awaited !== mine) return;
    const seconds = Math.round((Date.now() - start) / 1000);
    if (status.state === "queued" || status.state === "running") {
      working(true, `${status.state === "queued" ? "Waiting in the queue" : status.progress ?? "Starting"} (${seconds} s)`);
      continue;
    }
    awaited = null;
    working(false, { done: "Done.", failed: "Failed.", cancelled: "Cancelled." }[status.state]);
    if (status.state === "done") showResult(status);
    if (status.error) showError(status.error);
    if (mine.outdated) changed();
    $("answer").scrollIntoView({ block: "nearest" });
  }
}

async function cancel() {
  const id = awaited?.id;
  awaited = null;
  working(false, "Cancelled.");
  return id && call(`jobs/${id}`, "DELETE");
}

// Wiring

async function listInstances() {
  const instances = await (await call("instances")).json();
  const choices = Object.entries(instances).map(([name, title]) => Object.assign(new Option(name, name), { title }));
  $("instance").replaceChildren($("instance").options[0], ...choices);
  if ($("token-form").hidden) return;
  $("token-form").hidden = $("error").hidden = true;
  $("instance").focus();
  working(false, "The token was accepted.");
}

async function chooseInstance() {
  const name = $("instance").value;
  if (!name) return;
  const text = await (await call(`instances/${name}`)).text();
  if ($("instance").value === name) edit(`${name}.yaml`, text);
}

const guarded = (action) => async (event) => {
  event?.preventDefault();
  try {
    await action();
  } catch (error) {
    awaited = null;
    working(false, $("token-form").hidden ? "Failed." : "Waiting for the token.");
    showError({ message: error.message });
  }
};

for (const button of document.querySelectorAll("[data-run]")) button.onclick = guarded(() => run(button.dataset.run));
$("cancel").onclick = guarded(cancel);
$("goto").onclick = goToError;
$("upload").onchange = guarded(upload);
$("instance").onchange = guarded(chooseInstance);
$("token-form").onsubmit = guarded(listInstances);
$("text").oninput = numberLines;
for (const field of document.querySelectorAll("#text, #name, [data-option]")) field.addEventListener("input", changed);
$("text").onscroll = () => ($("lines").scrollTop = $("text").scrollTop);
numberLines();
guarded(listInstances)();
