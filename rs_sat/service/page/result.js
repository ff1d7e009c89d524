// The parts of a finished job's answer: its words, pictures, exact counts, lists and downloads.

import { formatNamed } from "./declared.js";
import { button, copy, element } from "./dom.js";
import { JSON_DOWNLOAD, inPageWords } from "./wording.js";

const COUNTS = { shortcuts: "Shortcuts", valid: "Valid mappings", renamings: "Renamings", automorphisms: "Automorphisms" };
const MOST_LISTED = 50; // mappings on the page; the download has them all
const MOST_PREVIEWED = 20_000; // characters of an exported file

export function headlineOf({ command, result, text }) {
  if (command === "export") return `The input was written as ${formatNamed(result.to).label}.`;
  return inPageWords(text.split("\n", 1)[0], command).replace(/`([^`]+)`/g, "“$1”");
}

// Under its headline an answer has a column of headings and one of texts. A row with no heading continues the last.
function groupsOf({ command, text }) {
  const rows = text.trimEnd().split("\n").slice(1);
  const indent = rows[0]?.match(/^ {2}.*? {2,}/)?.[0].length;
  const groups = [];
  for (const row of rows) {
    const heading = row.slice(0, indent).trim();
    if (heading || !groups.length) groups.push({ heading, lines: [] });
    groups.at(-1).lines.push(inPageWords(row.slice(indent), command));
  }
  return groups;
}

// Where every line has the same columns, they become those of a table, whose cells can wrap on a narrow screen.
function table(lines) {
  const rows = lines.map((line) => line.trim().split(/ {2,}/));
  if (rows.some((cells) => cells.length !== rows[0].length)) return element("pre", { tabIndex: 0 }, lines.join("\n"));
  const row = (cells, place) => element("tr", {}, ...cells.map((cell) => element(place ? "td" : "th", {}, cell)));
  return element("table", {}, ...rows.map(row));
}

function facts(groups, className) {
  const parts = groups.flatMap(({ heading, lines }) => {
    const isTable = lines.length > 1 && lines.some((line) => /\S {2,}\S/.test(line));
    const texts = isTable ? [table(lines)] : lines;
    return [element("dt", {}, heading), ...texts.map((text) => element("dd", { className: isTable ? "table" : "" }, text))];
  });
  return element("dl", { className }, ...parts);
}

// The words round a long count and group its digits, so it is also offered as plain digits.
function exactCounts(result) {
  if ((result.kind ?? "exact") !== "exact") return [];
  const counts = Object.entries(COUNTS).filter(([key]) => typeof result[key] === "string" && result[key].length > 3);
  if (result.valid === null && result.formula) counts.push(["formula", COUNTS.valid]);
  return counts.map(([key, label]) => {
    const digits = element("input", { readOnly: true, value: result[key] });
    const copier = button("Copy", label, () => copy(result[key], copier));
    return element("div", { className: "count" }, element("label", {}, `${label}, in full`, digits), copier);
  });
}

// An image can run no script, whatever names the picture holds.
function figure({ title, caption, svg }) {
  const image = element("img", { alt: title, src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  return element("figure", {}, image, element("figcaption", {}, element("strong", {}, title), " ", caption));
}

const mappingsOf = (result) => [result.shortcuts, result.samples].find(Array.isArray) ?? [];

function listing(mappings) {
  if (!mappings.length) return [];
  const line = (mapping) => Object.entries(mapping).map(([output, concept]) => `${output} → ${concept}`).join(", ");
  const more = mappings.length > MOST_LISTED && `These are the first ${MOST_LISTED}. “Download the list” has them all.`;
  const items = mappings.slice(0, MOST_LISTED).map((mapping) => element("li", {}, line(mapping)));
  return [element("ol", {}, ...items), more && element("p", { className: "quiet" }, more)];
}

function downloads({ command, input, result, pictures }) {
  const stem = input.split("/").at(-1).replace(/(?<=.)\.\w+$/, "");
  const link = (label, ending, text) =>
    element("a", { className: "button small", download: `${stem}-${ending}`, href: URL.createObjectURL(new Blob([text])) }, label);
  const mappings = mappingsOf(result);
  return element(
    "div",
    { className: "row" },
    result.repaired && link("Download the repaired input", "repaired.yaml", result.repaired),
    result.html && link("Download the report", "report.html", result.html),
    result.values_csv && link("Download the values", "values.csv", result.values_csv),
    result.worlds_csv && link("Download the worlds", "worlds.csv", result.worlds_csv),
    result.table_csv && link("Download as CSV", "compare.csv", result.table_csv),
    result.table_latex && link("Download as LaTeX", "compare.tex", result.table_latex),
    command === "export" && link("Download the file", `export${formatNamed(result.to).suffix}`, result.text),
    mappings.length && link("Download the list", `${command}.jsonl`, mappings.map((each) => `${JSON.stringify(each)}\n`).join("")),
    ...pictures.map(({ svg }, i) => link(`Download picture ${i + 1}`, `${command}-${i + 1}.svg`, svg)),
    link(JSON_DOWNLOAD, `${command}.json`, JSON.stringify(result, null, 2)),
  );
}

// The harm and the fix, which stand right under the verdict. A report has them as sentences.
export function nextOf({ command, result }) {
  return [result.harm, result.fix].filter((text) => result.html && text).map((text) => element("p", {}, inPageWords(text, command)));
}

// The frame runs no script. It shares the page's origin so that the page can give it its height and its own words.
export function reportOf({ command, result }) {
  if (!result.html) return [];
  const frame = element("iframe", { title: "The report", sandbox: "allow-same-origin", srcdoc: result.html });
  frame.onload = () => {
    const { body, documentElement: root } = frame.contentDocument;
    for (const part of body.querySelectorAll("#flags, .verdict, #harm, #fix")) part.remove(); // The page has its own.
    const texts = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) texts.currentNode.data = inPageWords(texts.currentNode.data, command);
    new ResizeObserver(() => (frame.style.height = `${root.offsetHeight + 2}px`)).observe(root);
  };
  return [frame];
}

export function detailsOf(job) {
  const { command, result } = job;
  if (result.html) return [downloads(job)];
  if (command === "export") {
    const cut = result.text.length > MOST_PREVIEWED ? "\n… The download has the rest." : "";
    return [downloads(job), element("pre", { tabIndex: 0, className: "file" }, result.text.slice(0, MOST_PREVIEWED) + cut)];
  }
  // The rows from "input" on say what the answer is about, and come last.
  const groups = groupsOf(job);
  const scope = groups.findLastIndex(({ heading }) => heading === "input");
  const about = scope < 0 ? [] : groups.splice(scope);
  const isLead = ({ heading }) => ["harm", "what to do"].includes(heading);
  const lead = groups.some(isLead) && facts(groups.filter(isLead), "");
  const rest = groups.filter((group) => !isLead(group));
  const parts = [lead, ...job.pictures.map(figure), facts(rest, ""), ...exactCounts(result), ...listing(mappingsOf(result))];
  return [...parts, downloads(job), facts(about, "about")].filter(Boolean);
}
