// Forms and dialogs that need no script of their own.
//
//   <form data-api="POST /tags/{tag}/rename">  sends its fields as JSON; one named in the path goes there instead
//     data-confirm, data-consequence           ask first
//     data-taken="tag to"                      but only if a tag has the name in the field "to"
//     data-done, data-then                     the message afterwards, and where to go (by default, the page refreshes)
//   <input data-as="list|lines|one">           a list, split at commas, at line ends, or not at all
//   <button data-dialog="id" data-set-tag="x"> opens a dialog with its field "tag" set to x
//   <button data-fills="tag" value="x">        sets that field of its form
//   <form data-download="/query/export">       saves that route's file, with the fields as parameters
//   <form data-search>                         shows its results as one types

import { API_ROOT, call, errorOf, exists, request, segmentOf } from "./api.js";
import { el, find, findAll, number, on } from "./dom.js";
import { clearComplaint, confirmed, report, submitting, toast } from "./feedback.js";
import { refresh } from "./live.js";

const PENDING_TOAST = "venn-toast";
const PLACEHOLDER = /\{(\w+)\}/g;

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */

/** @param {ParentNode} root */
const fieldsOf = (root) => /** @type {Field[]} */ ([...root.querySelectorAll(":is(input, textarea, select)[name]")]);

/**
 * A field's value for JSON; undefined if it is empty.
 * @param {Field} field
 */
function valueOf(field) {
  const { value } = field;
  if (field instanceof HTMLInputElement && field.type === "checkbox") return field.checked;
  if (value.trim() === "" || field.matches(":disabled")) return undefined;
  if (field.type === "number") return Number(value);
  if (field.type === "datetime-local") return new Date(value).toISOString();
  if (field.dataset.as === "one") return [value];
  if (!field.dataset.as) return value;
  return value.split(field.dataset.as === "list" ? "," : "\n").map((part) => part.trim()).filter(Boolean);
}

/**
 * The named fields under root, as the API takes them.
 * @param {ParentNode} root
 * @returns {Record<string, any>}
 */
export const valuesOf = (root) => Object.fromEntries(fieldsOf(root).map((field) => [field.name, valueOf(field)]));

/**
 * Goes to another page, and shows a message there.
 * @param {string} url
 * @param {string} message
 */
export function leaveFor(url, message) {
  sessionStorage.setItem(PENDING_TOAST, message);
  location.assign(url);
}

/** @param {HTMLFormElement} form */
async function send(form) {
  const { api = "", confirm, consequence = "", taken = "", done = "", then } = form.dataset;
  const values = valuesOf(form);
  const body = { ...values };
  /** @param {string} text @param {Record<string, any>} known */
  const inText = (text, known) =>
    text.replace(PLACEHOLDER, (whole, name) => (typeof known[name] === "number" ? number(known[name]) : known[name] ?? whole));
  /** @param {string} url @param {Record<string, any>} [known] */
  const inURL = (url, known = values) =>
    url.replace(PLACEHOLDER, (_, name) => {
      if (known[name] === undefined) throw new Error("Fill in every required field.");
      return segmentOf(known[name]);
    });
  for (const [, name] of api.matchAll(PLACEHOLDER)) delete body[name];
  const [method, path] = inURL(api).split(" ");

  const [kind, field] = taken.split(" ");
  const mustAsk = confirm && (!taken || (await exists(kind, values[field])));
  if (mustAsk && !(await confirmed(inText(confirm, values), consequence))) return;
  const reply = await call(method, path, { body: Object.keys(body).length > 0 ? body : undefined });
  const known = { ...values, ...reply };
  const message = inText(done, known);
  if (then) return leaveFor(inURL(then, known), message);
  form.closest("dialog")?.close();
  form.reset();
  await refresh();
  if (message) toast(message);
  document.dispatchEvent(new Event("venn:saved"));
}

/** @param {string} stamp an RFC 3339 time, or "" @returns {string} the same for a datetime-local field */
export function localTime(stamp) {
  const time = new Date(stamp);
  return stamp && new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** @param {HTMLElement} opener */
function openDialog(opener) {
  const dialog = find(`#${opener.dataset.dialog}`, HTMLDialogElement);
  for (const form of findAll("form", HTMLFormElement, dialog)) {
    form.reset();
    clearComplaint(form);
  }
  for (const field of fieldsOf(dialog)) {
    const value = opener.getAttribute(`data-set-${field.name}`);
    if (value === null) continue;
    if (field instanceof HTMLInputElement && field.type === "checkbox") field.checked = value === "true";
    else field.value = field.type === "datetime-local" ? localTime(value) : value;
  }
  for (const slot of findAll("[data-shows]", HTMLElement, dialog)) slot.textContent = opener.getAttribute(`data-set-${slot.dataset.shows}`);
  dialog.showModal();
}

/** @param {HTMLFormElement} form */
function queryOf(form) {
  const params = new URLSearchParams();
  for (const [name, value] of new FormData(form)) if (value) params.append(name, String(value));
  return params;
}

/** @param {HTMLFormElement} form */
async function download(form) {
  const params = queryOf(form);
  const path = (form.dataset.download ?? "").replace(PLACEHOLDER, (_, name) => {
    const value = params.get(name) ?? "";
    params.delete(name);
    return encodeURIComponent(value);
  });
  // The browser streams a link to disk, but would not show a refusal; so ask first, and hang up.
  const url = `${API_ROOT}${path}?${params}`;
  const trial = await request(url);
  if (!trial.ok) throw await errorOf(trial);
  await trial.body?.cancel();
  el("a", { href: url, download: "" }).click();
  form.closest("dialog")?.close();
}

on("submit", "form[data-api]", HTMLFormElement, (form, event) => {
  event.preventDefault();
  submitting(form, () => send(form));
});
on("input", "form[data-search]", HTMLFormElement, (form) => refresh(`${location.pathname}?${queryOf(form)}`).catch(report));
on("click", "[data-dialog]", HTMLElement, openDialog);
on("click", "[data-fills]", HTMLButtonElement, (button) => {
  if (button.form) find(`[name=${button.dataset.fills}]`, HTMLInputElement, button.form).value = button.value;
});
on("submit", "form[data-download]", HTMLFormElement, (form, event) => {
  event.preventDefault();
  submitting(form, () => download(form));
});
on("click", "[data-close]", HTMLElement, (button) => button.closest("dialog")?.close());

const pending = sessionStorage.getItem(PENDING_TOAST);
sessionStorage.removeItem(PENDING_TOAST);
if (pending) toast(pending);
