// The list of recent jobs, where each can be opened, cancelled or deleted.

import { isActive, titleOf } from "./answer.js";
import { call } from "./api.js";
import { $, button, element, fill, say } from "./dom.js";
import { inPageWords } from "./wording.js";

const OWN = `jobs ${location.pathname}`;
const STEP = 10; // jobs
const MOST = 1000; // jobs, which is all that the server lists
const MOST_REMEMBERED = 200; // Their ids have to fit in an address.
const REFRESH_PAUSE = 2000; // milliseconds, while a listed job is under way
const STATES = { queued: "waiting", running: "running", done: "done", failed: "ended with an error", cancelled: "cancelled" };

let limit = STEP;
let latest = 0;
let timer;

export const addressOf = (id) => `#job=${id}`;
const ownIds = () => JSON.parse(localStorage.getItem(OWN)) ?? [];

// A server that does not list its jobs still tells of those that this browser can name.
export function remember(id) {
  localStorage.setItem(OWN, JSON.stringify([...new Set([id, ...ownIds()])].slice(0, MOST_REMEMBERED)));
}

export async function cancel(id) {
  await call(`jobs/${id}`, "DELETE");
  await refresh();
}

async function remove(job) {
  if (!confirm(`Delete “${titleOf(job)}”, with its files and its answer? Its link will stop working for everyone.`)) return;
  await call(`jobs/${job.id}/record`, "DELETE").catch((error) => error.status === 404 || Promise.reject(error));
  $("recent-title").focus();
  dispatchEvent(new CustomEvent("jobdeleted", { detail: job.id }));
  await refresh();
}

function item(job) {
  const href = addressOf(job.id);
  const time = new Date(1000 * job.created).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const link = element("a", { href, ariaCurrent: href === location.hash ? "true" : null }, titleOf(job));
  const options = Object.entries(job.options).map(([name, value]) => `${name.replaceAll("_", " ")}: ${value}`);
  const about = [`${STATES[job.state]}, ${time}`, ...options].join("; ");
  const verdict = job.headline && job.command !== "export" && element("small", {}, inPageWords(job.headline, job.command));
  return element(
    "li",
    {},
    element("span", {}, link, " ", verdict, element("small", {}, about)),
    isActive(job) && button("Cancel", titleOf(job), () => cancel(job.id)),
    button("Delete", titleOf(job), () => remove(job)),
  );
}

export async function refresh() {
  const mine = ++latest;
  let { jobs, listed, keep_days: days } = await call(`jobs?limit=${limit}&details=true`);
  if (!listed && ownIds().length) {
    ({ jobs } = await call(`jobs?${new URLSearchParams([["limit", limit], ["details", true], ...ownIds().map((id) => ["id", id])])}`));
  }
  if (mine !== latest) return;
  fill($("recent"), jobs.map(item));
  const whose = listed ? "Everyone who uses this server sees this list." : "These are the jobs that this browser has opened.";
  const kept = days ? `for ${days} ${days === 1 ? "day" : "days"}` : "until someone deletes it";
  say("kept", `${jobs.length ? whose : "There are none yet."} A job is kept ${kept}.`);
  $("older").hidden = jobs.length < limit || limit >= MOST;
  clearTimeout(timer);
  if (jobs.some(isActive)) timer = setTimeout(refresh, REFRESH_PAUSE);
}

$("older").onclick = () => {
  limit += STEP;
  return refresh();
};
