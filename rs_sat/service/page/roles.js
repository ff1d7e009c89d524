// What an uploaded table is for. Its columns decide, and its name only where they say nothing.

const LINES_READ = 5; // A title or a comment may stand above the header.
const wordsOf = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}_]+/gu));
const headOf = ({ text }) => text.slice(0, 20_000).split(/\r\n?|\n/).filter((line) => line.trim()).slice(0, LINES_READ);
const titlesOf = (file) => [...wordsOf(headOf(file).join(" "))].filter((word) => !/^(\d+|label|count|class|name|id)$/.test(word));

export function looksLikeTable(name, start) {
  if (/\.[ct]sv$/i.test(name)) return true;
  if (!/\.(txt|tab|dat)$/i.test(name) || /[:(%#{]|^p\s+cnf/m.test(start)) return false;
  const widths = headOf({ text: start }).map((line) => line.trim().split(/ +/).length);
  return /[,;\t]/.test(start) || (widths.length > 1 && widths[0] > 1 && widths[0] === widths[1]);
}

function namesSlots(file, input) {
  const known = wordsOf(input.text);
  return titlesOf(file).some((title) => known.has(title) || known.has(title.replace(/_?\d+$/, "")));
}

// The key of the option that takes this table, or "input" if it has nothing to do with the starter example.
export function roleOf(file, { input, command }, isStarter) {
  const titles = titlesOf(file);
  const has = (pattern) => titles.some((title) => pattern.test(title));
  if (has(/^true(_|$)|_true$/) && has(/^pred(icted|iction)?(_|$)|_pred$/)) return "diagnose.predictions";
  if (has(/^item$/) && !namesSlots(file, input)) return `identify.${has(/^group$/) ? "groups" : has(/^value$/) ? "known" : "features"}`;
  if (namesSlots(file, input)) return command === "identify" ? "identify.examples" : "support";
  if (has(/^pred(icted)?(_|$)/) || /pred|confusion/i.test(file.name)) return "diagnose.predictions";
  return isStarter && titles.length ? "input" : "support";
}

// Whether one text is a correction of the other: they share most of their words.
export function areAlike(first, second) {
  const [some, others] = [first, second].map(wordsOf);
  const shared = [...some].filter((word) => others.has(word)).length;
  return shared >= 0.7 * (some.size + others.size - shared);
}
