// Whatever comes from a file or the server goes into the page as text, never as markup.

const $ = (id) => document.getElementById(id);
const others = new Map(); // the files that are not in the editor, by name
let job = null; // the id of the job whose answer is awaited
let place = null; // where the last error was

async function call(path, method = "GET", body = undefined) {
  const headers = { "Content-Type": "application/json" };
  if ($("token").value) headers.Authorization = `Bearer ${$("token").value}`;
  const response = await fetch(`v1/${path}`, { method, headers, body: body && JSON.stringify(body) });
  if (response.status === 401) {
    $("token-form").hidden = false;
    $("token").focus();
  }
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

// The input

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
  listOthers();
}

function open(name) {
  others.set($("name").value, $("text").value);
  edit(name, others.get(name));
}

function listOthers() {
  const items = [...others.keys()].map((name) => {
    const item = element("li", name);
    const remove = () => others.delete(name) && listOthers();
    for (const [label, onclick] of [["Make it the input", () => open(name)], ["Remove", remove]]) {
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

async function upload() {
  const files = [...$("upload").files];
  const texts = await Promise.all(files.map(decoded));
  files.forEach((file, i) => others.set(file.name, texts[i]));
  const input = files.find((file) => !/\.[ct]sv$/i.test(file.name));
  if (input) edit(input.name, others.get(input.name));
  listOthers();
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
  for (const id of ["error", "verdict", "download", "report"]) $(id).hidden = true;
  $("facts").replaceChildren();
  $("text").removeAttribute("aria-invalid");
}

function working(on, text) {
  if (!on && document.activeElement === $("cancel")) document.querySelector("[data-run]").focus();
  $("cancel").hidden = $("busy").hidden = !on;
  if ($("status").textContent !== text) $("status").textContent = text;
}

function showError({ message, file, line, column }) {
  const where = [file, line, column].filter(Boolean).join(":");
  $("message").textContent = where ? `${where}: ${message}` : message;
  const inEditor = file === $("name").value.trim();
  const source = line && (inEditor ? $("text").value : others.get(file))?.split("\n")[line - 1];
  $("excerpt").hidden = !source;
  $("excerpt").textContent = source ? `${source}\n${" ".repeat((column ?? 1) - 1)}^` : "";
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
  if (job) cancel();
  clear();
  working(true, "Sending…");
  $("answer").scrollIntoView({ block: "nearest" });
  const input = $("name").value.trim();
  const files = { ...Object.fromEntries(others), [input]: $("text").value };
  const { id } = await (await call("jobs", "POST", { command, input, files, options: options(command) })).json();
  job = id;
  const start = Date.now();
  for (let pause = 80; job === id; pause = Math.min(1.3 * pause, 700)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    // An accepted job outlives a restart of the server, so a lost connection is only a delay.
    const status = await call(`jobs/${id}`).then(
      (response) => response.json(),
      (error) => (error instanceof TypeError ? { state: "running", progress: "waiting for the server" } : Promise.reject(error)),
    );
    if (job !== id) return;
    const seconds = Math.round((Date.now() - start) / 1000);
    if (status.state === "queued" || status.state === "running") {
      working(true, `${status.state === "queued" ? "Waiting in the queue" : status.progress ?? "Starting"} (${seconds} s)`);
      continue;
    }
    job = null;
    working(false, { done: "Done.", failed: "Failed.", cancelled: "Cancelled." }[status.state]);
    if (status.state === "done") showResult(status);
    if (status.error) showError(status.error);
  }
}

function cancel() {
  const id = job;
  job = null;
  working(false, "Cancelled.");
  return id && call(`jobs/${id}`, "DELETE");
}

// Wiring

async function listInstances() {
  const instances = await (await call("instances")).json();
  const choices = Object.entries(instances).map(([name, title]) => Object.assign(new Option(name, name), { title }));
  $("instance").replaceChildren($("instance").options[0], ...choices);
  $("token-form").hidden = $("error").hidden = true;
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
    job = null;
    working(false, "Failed.");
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
$("text").onscroll = () => ($("lines").scrollTop = $("text").scrollTop);
numberLines();
guarded(listInstances)();
