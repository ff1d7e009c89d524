// The panel that shows one job: its progress, then its result or its error.

import { commandNamed } from "./declared.js";
import { $, say } from "./dom.js";
import { goTo } from "./editor.js";
import { question } from "./identify.js";
import { sameJob, useOf } from "./request.js";
import { detailsOf, headlineOf, nextOf, reportOf } from "./result.js";
import { inPageWords, located } from "./wording.js";
import { PASTED, nameOf, onChange, workspace } from "./workspace.js";

const ENDS = { done: "Done.", failed: "The job ended with an error.", cancelled: "Cancelled." };
const ROOM_BELOW = 100; // The pixels under the verdict that should be in view as well.
const PAGE_TITLE = document.title;

export let source = null; // the workspace from which the shown job was sent

export const titleOf = ({ command, input }) => `${commandNamed(command).label} on ${input === PASTED ? "pasted text" : input}`;
export const isActive = ({ state }) => !(state in ENDS);

export function setSource(space) {
  source = space;
  showWarnings();
}

function showWarnings() {
  const outdated = Boolean(source) && !sameJob(source, workspace);
  const unused = source && !outdated ? source.files.filter((file) => !useOf(file, source)) : [];
  $("outdated").hidden = !outdated;
  say("left-out", unused.length && `This job does not use ${unused.map(({ name }) => name).join(", ")}.`);
  $("verdict").toggleAttribute("data-doubtful", outdated || unused.length > 0);
}

export function reveal() {
  const { top, bottom } = $("lead").getBoundingClientRect();
  if (top < 0 || bottom + ROOM_BELOW > innerHeight) $("answer").scrollIntoView();
}

export function showStatus(text, { busy = false, seconds } = {}) {
  if (!busy && document.activeElement === $("cancel")) $("answer-title").focus();
  $("cancel").hidden = $("busy").hidden = !busy;
  say("status", text);
  say("elapsed", seconds > 0 && `(${seconds} s)`); // This is outside the status, which a screen reader reads out.
}

export function clear() {
  for (const link of $("details").querySelectorAll("a[download]")) URL.revokeObjectURL(link.href);
  for (const id of ["error", "verdict", "link", "earlier"]) $(id).hidden = true;
  for (const id of ["next", "details", "report"]) $(id).replaceChildren();
  $("text").removeAttribute("aria-invalid");
  say("answer-title", "3. The answer");
  document.title = PAGE_TITLE;
  showStatus("Choose a question and press “Run”. Each answer is kept, and gets a link of its own.");
  setSource(null);
}

export function showError(error, command) {
  const { line, column } = error;
  const name = error.file?.replace(/(^|\/)(\.\/)+/g, "$1"); // A file that the input names comes back as ./train.csv.
  const file = source && [source.input, ...source.files].find((each) => nameOf(each) === name);
  const quoted = line && file?.text.split("\n")[line - 1];
  const inInput = Boolean(quoted) && file === source.input;
  const pointsAtCharacter = inInput && column && !/\.[ct]sv$/i.test(name); // A table's column is a field.
  say("message", inPageWords(located(error), command));
  for (const label of document.querySelectorAll("details .field > label")) {
    if (new RegExp(`“${label.textContent}[”:]`).test($("message").textContent)) label.closest("details").open = true;
  }
  say("excerpt", quoted && quoted + (pointsAtCharacter ? `\n${" ".repeat(column - 1)}^` : ""));
  $("goto").hidden = !inInput;
  $("goto").onclick = () => goTo(line, column ?? 1);
  $("error").hidden = false;
  if (inInput && file.text === workspace.input.text) $("text").setAttribute("aria-invalid", "true");
}

export function showJob(job) {
  say("answer-title", `3. ${titleOf(job)}`);
  document.title = `${titleOf(job)}: rs_sat`;
  $("link").hidden = false;
  if (isActive(job)) {
    const text = job.state === "queued" ? "Waiting for other jobs to end" : (job.progress ?? "Starting");
    return showStatus(text, { busy: true, seconds: Math.round(Date.now() / 1000 - job.created) });
  }
  showStatus(ENDS[job.state]);
  if (job.error) showError(job.error, job.command);
  if (!job.result) return; // A cancelled job has what was found by then.
  say("verdict", headlineOf(job));
  $("verdict").className = job.result.severity ?? "neutral"; // A job from an earlier release has no severity.
  const asked = job.command === "identify" && question(job.result, () => $("outdated").hidden);
  $("next").replaceChildren(...(asked ? [asked] : nextOf(job)));
  $("details").replaceChildren(...detailsOf(job));
  $("report").replaceChildren(...reportOf(job));
}

onChange(showWarnings);
