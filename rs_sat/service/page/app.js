// Starts the page. The other modules need the server's declarations, which may have to wait for the token.

import { $, say } from "./dom.js";

addEventListener("unhandledrejection", ({ reason }) => say("trouble", `Something went wrong: ${reason.message}.`));
addEventListener("click", () => say("trouble", ""));

const { openAddress } = await import("./jobs.js").catch((error) => {
  say("trouble", `The page could not start: ${error.message}. Reload it to try again.`);
  throw error;
});
const { detect } = await import("./detection.js");
const { listInstances } = await import("./sources.js");
const { draftAddress, update } = await import("./workspace.js");

await listInstances();
update({});
document.querySelector("main").hidden = false;
if (!location.hash) detect();
if ($("token").value) $("upload").focus();
await openAddress({ keepsDraft: draftAddress === location.hash });
