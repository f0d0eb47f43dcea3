// The API reference: filtering, a curl command for each route, and trying it.

import { API_ROOT, request } from "./api.js";
import { find, findAll, on } from "./dom.js";
import { confirmed, submitting } from "./feedback.js";

const MOST_REPLY_CHARACTERS = 20_000;

/** @param {HTMLFormElement} form */
function requestOf(form) {
  let { method = "", path = "" } = form.dataset;
  const params = new URLSearchParams();
  /** @type {Record<string, string>} */
  const headers = {};
  for (const { name, value, dataset } of findAll("input", HTMLInputElement, form)) {
    if (!value) continue;
    if (dataset.in === "path") path = path.replace(`{${name}}`, encodeURIComponent(value));
    else if (dataset.in === "header") headers[name] = value;
    else params.set(name, value);
  }
  const body = form.querySelector("textarea")?.value.trim() || undefined;
  if (body) headers["Content-Type"] = "application/json";
  return { url: API_ROOT + path + (params.size > 0 ? `?${params}` : ""), method, headers, body };
}

/** @param {string} text */
const forShell = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** @param {HTMLFormElement} form */
function showCurl(form) {
  const { url, method, headers, body } = requestOf(form);
  find(".curl", HTMLElement, form).textContent = [
    `curl ${method === "GET" ? "" : `-X ${method} `}${forShell(location.origin + url)}`,
    `-H "Authorization: Bearer $VENN_TOKEN"`,
    ...Object.entries(headers).map(([name, value]) => `-H ${forShell(`${name}: ${value}`)}`),
    ...(body ? [`-d ${forShell(body.replace(/\n\s*/g, ""))}`] : []),
    ...("upload" in form.dataset ? ["--data-binary @FILE"] : []),
  ].join(" \\\n  ");
}

/** @param {HTMLFormElement} form */
async function send(form) {
  const { url, ...init } = requestOf(form);
  if (init.method !== "GET" && !(await confirmed(`Send this ${init.method}?`, "It changes the real store."))) return;
  const response = await request(url, init);
  const isJSON = /\bjson$/.test(response.headers.get("Content-Type")?.split(";")[0] ?? "");
  const text = isJSON ? JSON.stringify(await response.json(), null, 2) : await response.text();
  const status = find(".status", HTMLElement, form);
  status.textContent = String(response.status);
  status.className = `badge status ${response.ok ? "good" : "bad"}`;
  find(".reply", HTMLElement, form).textContent = text.length > MOST_REPLY_CHARACTERS ? `${text.slice(0, MOST_REPLY_CHARACTERS)}\n…` : text || "No content";
}

findAll("form.operation", HTMLFormElement).forEach(showCurl);
on("input", "form.operation", HTMLFormElement, showCurl);
on("submit", "form.operation", HTMLFormElement, (form, event) => {
  event.preventDefault();
  submitting(form, () => send(form));
});

on("input", "#route-filter", HTMLInputElement, ({ value }) => {
  const words = value.toLowerCase().split(/\s+/);
  for (const summary of findAll(".routes summary", HTMLElement)) {
    const text = summary.textContent.toLowerCase();
    summary.parentElement?.toggleAttribute("hidden", !words.every((word) => text.includes(word)));
  }
});

on("click", ".routes summary", HTMLElement, (summary) => history.replaceState(null, "", `#${summary.parentElement?.id}`));
document.querySelector("details:target")?.setAttribute("open", "");
