// What every page does.

import { complete, namesFor } from "./complete.js";
import { findAll, on } from "./dom.js";
import { toast } from "./feedback.js";
import "./forms.js";
import { localiseDates } from "./live.js";
import { quote } from "./query-text.js";

const YEAR_SECONDS = 365 * 24 * 3600;

on("click", "#theme", HTMLElement, () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  document.cookie = `venn_theme=${dataset.theme}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
});

on("click", "[data-copy]", HTMLElement, async ({ dataset: { copy = "" } }) => {
  try {
    await navigator.clipboard.writeText(copy);
    toast("Copied.");
  } catch {
    prompt("Copy this:", copy); // browsers offer the clipboard only over HTTPS and on localhost
  }
});

localiseDates();

for (const field of findAll("input[data-complete]", HTMLInputElement)) {
  const { complete: kind = "" } = field.dataset;
  const isQuery = kind === "query";
  complete(field, (signal) => namesFor(isQuery ? "tag" : kind, field.value, signal), (name) => {
    field.value = isQuery ? quote(name) : name;
    field.dispatchEvent(new Event("change", { bubbles: true }));
  });
}
for (const field of findAll("input[data-zone]", HTMLInputElement)) {
  field.defaultValue ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}
