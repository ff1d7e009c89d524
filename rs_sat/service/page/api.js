// Requests to the server: the token, and patience with a connection that comes and goes.

import { $, say } from "./dom.js";

const PASSING = [408, 429, 502, 503, 504]; // A busy server or a proxy answers so, and a later try may succeed.
const LONGEST_WAIT = 120_000; // The milliseconds after which a silent connection counts as lost.
const TOKEN = `token ${location.pathname}`;

export class Refused extends Error {
  constructor(status, detail) {
    super(detail ?? `the server answered with the code ${status}`);
    Object.assign(this, { status, detail }); // The refusal of a proxy has no detail.
  }
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

let asking = null; // All requests wait for the same prompt.

function askForToken(wasWrong) {
  return (asking ??= new Promise((resolve) => {
    $("token-form").hidden = false;
    say("token-help", wasWrong ? "That is not this server's token." : "Whoever started the server has it.");
    $("token").select();
    $("token").focus();
    $("token-form").onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem(TOKEN, $("token").value.trim());
      $("token-form").hidden = true;
      asking = null;
      resolve();
    };
  }));
}

// One try, for a request that must not arrive twice. The address is relative, so a proxy may add a prefix.
export async function once(path, method = "GET", body = undefined) {
  const token = sessionStorage.getItem(TOKEN);
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}`; // as bytes
  const signal = AbortSignal.timeout(LONGEST_WAIT);
  const response = await fetch(`v1/${path}`, { method, headers, signal, body: body && JSON.stringify(body) });
  const text = await response.text();
  if (response.status === 401) {
    if (token === sessionStorage.getItem(TOKEN)) await askForToken(token !== null);
    return once(path, method, body);
  }
  const content = text && response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : text;
  if (!response.ok) throw new Refused(response.status, content.detail);
  return content;
}

// Tries until the server answers. Only its refusal is an error.
export async function call(path, method, body) {
  for (let wait = 300; ; wait = Math.min(2 * wait, 3000)) {
    try {
      const content = await once(path, method, body);
      $("offline").hidden = true;
      return content;
    } catch (error) {
      const refused = error instanceof Refused && !PASSING.includes(error.status);
      $("offline").hidden = refused || error.status === 429;
      if (refused) throw error;
      await pause(wait);
    }
  }
}
