// The import page: choose files, correct their columns, see a dry run, then import.

import { count, el, find, findAll, latestOnly, on } from "./dom.js";
import { confirmed, messageOf, wasAborted } from "./feedback.js";
import { Columns } from "./import-columns.js";
import { reportOf } from "./import-report.js";
import { upload } from "./import-upload.js";

/** @import { Preview } from "./import-columns.js" */
/** @import { Report } from "./import-report.js" */
/** @import { Progress } from "./import-upload.js" */

const PREVIEW_BYTES = 512 << 10;
const STAGES = /** @type {Record<string, string>} */ ({ uploading: "Uploading", checking: "Checking every row", writing: "Writing", scoring: "Scoring customers" });

const form = find("#import", HTMLFormElement);
const picker = find("#files", HTMLInputElement);
const settings = find("#settings", HTMLFieldSetElement);
const dryRun = find("#dry-run", HTMLButtonElement);
const bar = find("#progress progress", HTMLProgressElement);
const [drop, tables, title, reportBox] = ["#drop", "#columns", "#report-title", "#report"].map((id) => find(id, HTMLElement));
const nextSignal = latestOnly();

/** @type {File[]} */
let files = [];
let columns = new Columns(kind(), preview);
/** How many tags the dry run said would go. */
let removals = 0;

function kind() {
  return find("[name=kind]:checked", HTMLInputElement).value;
}

/** @param {string} selector @param {boolean} shown */
function show(selector, shown) {
  find(selector, HTMLElement).hidden = !shown;
}

/** @param {Record<string, string>} mode */
function path(mode) {
  const params = new URLSearchParams(mode);
  for (const [name, value] of new FormData(form)) if (value && name !== "kind") params.set(name, String(value));
  columns.addTo(params);
  return `/imports/${kind()}?${params}`;
}

/**
 * The server's messages name the command line's flags. This names the page's controls instead, and opens them.
 * @param {string} message
 */
function reworded(message) {
  return message
    .replace(/; name (it|the columns) with --[a-z-]+-column\b.*/s, ". Choose it in the menu above its column, or pick another kind of file.")
    .replace(/--([a-z-]+)/g, (flag, name) => {
      const label = form.querySelector(`#options label:has([name=${name.replaceAll("-", "_")}]) > span`)?.firstChild?.textContent;
      if (!label) return flag;
      find("#options", HTMLDetailsElement).open = true;
      return `the option “${label.trim()}”`;
    });
}

/** @param {string} message */
const complaint = (message) => el("p", { class: "notice bad", role: "alert" }, reworded(message));

/** A preview reads only the first rows, so plain text need not be sent whole. @param {File} file */
const headOf = (file) => (/\.(csv|tsv|txt)$/i.test(file.name) ? new File([file.slice(0, PREVIEW_BYTES)], file.name) : file);

async function preview() {
  if (files.length === 0) return;
  const signal = nextSignal();
  show("#columns-step", true);
  show("#report-step", false);
  dryRun.disabled = true;
  tables.ariaBusy = "true";
  try {
    /** @type {Preview} */
    const found = await upload(path({ preview: "true" }), files.map(headOf), signal);
    const focused = document.activeElement?.id ?? "";
    const scrolled = findAll(".scroll", HTMLElement, tables).map((table) => table.scrollLeft);
    tables.replaceChildren(...columns.tables(found, complaint));
    findAll(".scroll", HTMLElement, tables).forEach((table, i) => (table.scrollLeft = scrolled[i] ?? 0));
    if (focused.startsWith("column-")) document.getElementById(focused)?.focus();
    dryRun.disabled = found.files.some(({ problem }) => problem);
  } catch (error) {
    if (wasAborted(error)) return;
    tables.replaceChildren(complaint(messageOf(error)));
  }
  tables.ariaBusy = null;
}

function startAgain() {
  for (const label of findAll("[data-kinds]", HTMLElement)) {
    label.hidden = !label.dataset.kinds?.split(" ").includes(kind());
    label.querySelector("input, select")?.toggleAttribute("disabled", label.hidden);
  }
  columns = new Columns(kind(), preview);
  tables.replaceChildren(el("p", { class: "muted" }, "Reading the first rows…"));
  preview();
}

/** @param {FileList | null | undefined} chosen */
function choose(chosen) {
  if (!chosen?.length || settings.disabled) return;
  files = [...chosen];
  picker.value = ""; // so that choosing the same file again, once it is mended, counts as a change
  drop.classList.add("filled");
  find("#file-names", HTMLElement).textContent = files[0].name + (files.length > 1 ? ` and ${count(files.length - 1, "other file", "other files")}` : "");
  startAgain();
}

/** @param {Progress} progress */
function showProgress({ stage, done, total }) {
  const label = find("#progress-label", HTMLElement);
  const text = `${STAGES[stage] ?? stage}…`;
  if (label.textContent !== text) label.textContent = text; // a screen reader hears each stage once
  bar.value = total > 0 ? done / total : 0;
}

/** @param {boolean} dry */
async function run(dry) {
  const url = path(dry ? { dry_run: "true" } : {});
  settings.disabled = !dry;
  title.textContent = dry ? "Working out what would change" : "Importing";
  reportBox.replaceChildren();
  showProgress({ stage: "uploading", done: 0, total: 0 });
  for (const part of ["#report-step", "#progress"]) show(part, true);
  for (const part of ["#commit", "#afterwards"]) show(part, false);
  title.focus();
  try {
    /** @type {Report} */
    const report = await upload(url, files, nextSignal(), showProgress);
    removals = report.removed;
    title.textContent = dry ? "This would change" : "Imported";
    reportBox.replaceChildren(...reportOf(report, reworded));
    show(dry ? "#commit" : "#afterwards", true);
  } catch (error) {
    if (wasAborted(error)) return;
    title.textContent = dry ? "This cannot be imported yet" : "The import did not finish";
    reportBox.replaceChildren(complaint(messageOf(error)));
  }
  settings.disabled = false;
  show("#progress", false);
  find("#report-step", HTMLElement).scrollIntoView({ block: "nearest" });
}

on("change", "#files", HTMLInputElement, () => choose(picker.files));
on("change", "#options", HTMLElement, preview);
on("change", "[name=kind]", HTMLElement, () => {
  history.replaceState(null, "", `?kind=${kind()}`);
  startAgain();
});
on("submit", "#import", HTMLFormElement, (_, event) => {
  event.preventDefault();
  run(true);
});
on("click", "#commit button", HTMLElement, async () => {
  if (removals === 0 || (await confirmed(`Import, and remove ${count(removals, "tag", "tags")}?`, "This cannot be undone."))) run(false);
});

// The whole page takes a drop: one that missed the box would make the browser leave for the file.
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  drop.classList.add("over");
});
document.addEventListener("dragleave", () => drop.classList.remove("over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  drop.classList.remove("over");
  choose(event.dataTransfer?.files);
});
addEventListener("beforeunload", (event) => settings.disabled && event.preventDefault());
