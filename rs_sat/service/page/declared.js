// What the server declares: its commands, their options and the formats. All controls are made from this.

import { call } from "./api.js";

export const { commands, reading, limits, formats, max_body: mostBytes } = await call("commands");
export const shared = [...reading, ...limits];

// A stored job may be of a command that the server no longer has.
export const commandNamed = (name) => commands.find((each) => each.name === name) ?? { name, label: name, options: [] };
export const formatNamed = (name) => formats.find((each) => each.name === name);
