// Sending a job, and following the one that the page's address names.

import * as answer from "./answer.js";
import { Refused, call, once, pause } from "./api.js";
import { controlOf, lacking } from "./controls.js";
import { detect } from "./detection.js";
import { $, copy, element } from "./dom.js";
import { addressOf, cancel, refresh, remember } from "./recent.js";
import { requestOf, sameJob, workspaceOf } from "./request.js";
import { arrivals } from "./sources.js";
import { refusalInPageWords, sentence } from "./wording.js";
import { replace, update, workspace } from "./workspace.js";

const LONGEST_PAUSE = 1000; // The milliseconds between two looks at a job that takes its time.
const GONE = "This server has no such job. It was deleted or has expired, or the link is incomplete.";
const NOT_CONFIRMED = "The server did not confirm the job. If it does not appear under “Recent jobs”, press “Run” again.";

let shown = {}; // The job in the panel: its `id` once the server has accepted it, and its latest status as `job`.

function turnTo(next) {
  answer.clear();
  return (shown = next);
}

function fail(message) {
  answer.showStatus("");
  answer.showError({ message });
  answer.reveal();
}

// Whatever else goes wrong with a look at the job, the job itself goes on, and so does this.
async function follow(mine) {
  for (let wait = 100; shown === mine; wait = Math.min(1.3 * wait, LONGEST_PAUSE)) {
    const job = await call(`jobs/${mine.id}`).catch((error) => error);
    if (shown !== mine) return;
    if (job.status === 404 && job.detail) return fail(GONE);
    if (job.state) {
      answer.showJob((mine.job = job));
      if (!answer.isActive(job)) break;
    } else answer.showStatus("The server does not say how the job is doing. Asking again", { busy: true });
    await pause(wait);
  }
  // Someone who has gone on typing is not pulled away.
  if (shown === mine && !document.activeElement.matches("#text, #name")) answer.reveal();
  await refresh();
}

function mention({ id, job }) {
  if (!job || !["queued", "running", "done"].includes(job.state)) return;
  const link = element("a", { href: addressOf(id) }, answer.titleOf(job));
  const fate = answer.isActive(job) ? ", was not cancelled. You can follow it" : ", is kept";
  $("earlier").replaceChildren("The earlier job, ", link, `${fate} under “Recent jobs”.`);
  $("earlier").hidden = false;
}

async function send(mine, command) {
  await arrivals;
  await detect();
  if (shown !== mine) return;
  const missing = lacking();
  if (missing) {
    controlOf(missing.key).focus();
    throw new Refused(422, `upload or choose a file for “${missing.option.label}” first`);
  }
  if (!$("name").reportValidity()) throw new Refused(422, "another of your files has this “File name”; change it");
  const space = { ...workspace, command };
  mine.id = (await once("jobs", "POST", requestOf(space))).id;
  remember(mine.id);
  // Only now does the server have the files. Any that changed meanwhile stay unsent.
  const marked = (file) => ([space.input, ...space.files].includes(file) ? { ...file, sent: true, renamed: false, edited: false } : file);
  update({ input: marked(workspace.input), files: workspace.files.map(marked) });
  if (shown !== mine) return;
  history.replaceState(null, "", addressOf(mine.id));
  answer.setSource(space);
}

async function run() {
  if (shown.sending) return;
  const earlier = shown.job ? shown : (shown.earlier ?? {});
  const mine = turnTo({ sending: true, earlier });
  const { command } = workspace;
  if (location.hash) history.pushState(null, "", location.pathname); // The earlier job is now one step back.
  mention(earlier);
  answer.showStatus("Sending", { busy: true });
  answer.reveal();
  try {
    await send(mine, command);
  } catch (error) {
    const isRefusal = error instanceof Refused && error.status < 500;
    if (shown === mine) fail(isRefusal ? sentence(refusalInPageWords(error.message, command)) : NOT_CONFIRMED);
  }
  mine.sending = false;
  if (mine.id && mine.cancelled) await cancel(mine.id);
  await Promise.all([refresh(), mine.id && follow(mine)]);
}

function restore() {
  replace(answer.source, "The input, files and options are now those of the job.");
}

// After a reload, the editor keeps what was typed since the job was sent.
export async function openAddress({ keepsDraft = false } = {}) {
  const id = location.hash.match(/^#job=([\w-]+)/)?.[1];
  const mine = turnTo({ id });
  if (!id) return refresh();
  answer.showStatus("Opening the job");
  try {
    const space = await workspaceOf(await call(`jobs/${id}/request`));
    if (shown !== mine) return;
    remember(id);
    answer.setSource(space);
    if (!keepsDraft && sameJob(space, workspace)) update({ command: space.command });
    else if (!keepsDraft) restore();
    await detect();
    if (shown === mine) answer.reveal();
  } catch (error) {
    if (shown === mine && error.status !== 404) answer.showError({ message: `The job's input cannot be shown: ${error.message}.` });
  }
  await Promise.all([refresh(), follow(mine)]);
}

$("ask").onsubmit = (event) => {
  event.preventDefault();
  return run();
};
$("run").onclick = (event) => event.detail < 2; // A double click is one job.
$("cancel").onclick = async () => {
  if (shown.id) return cancel(shown.id);
  shown.cancelled = true;
  turnTo({ earlier: shown.earlier });
  answer.showStatus("Cancelled.");
};
$("restore").onclick = () => {
  restore();
  $("answer-title").focus();
};
$("link").onclick = () => copy(location.href, $("link"));
addEventListener("hashchange", () => openAddress());
addEventListener("jobdeleted", ({ detail: id }) => {
  if (shown.earlier?.id === id) $("earlier").hidden = true;
  if (shown.id !== id) return;
  history.replaceState(null, "", location.pathname);
  turnTo({});
  answer.showStatus("The job was deleted. Its input is still in the editor.");
});
