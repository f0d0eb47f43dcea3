// Suggestions under a field, as an ARIA combobox.

import { call, route } from "./api.js";
import { el, latestOnly, number } from "./dom.js";

const MOST_OPTIONS = 8;

/**
 * @typedef {{label: string, note?: string, value?: string}} Option its value is its label, unless given
 * @typedef {(signal: AbortSignal) => Promise<Option[]>} Suggest
 */

/**
 * The most held tags that start with prefix.
 * @param {string} prefix
 * @param {AbortSignal} signal
 * @returns {Promise<Option[]>}
 */
async function tagOptions(prefix, signal) {
  /** @type {{items: {tag: string, users: number}[]}} */
  const { items } = await call("GET", route`/tags?sort=users&limit=${MOST_OPTIONS}&prefix=${prefix}`, { signal });
  return items.map(({ tag, users }) => ({ label: tag, note: number(users) }));
}

/**
 * The names that a kind of condition can take, of those that start with or hold the typed text.
 * @param {string} kind
 * @param {string} typed
 * @param {AbortSignal} signal
 * @returns {Promise<Option[]>}
 */
export async function namesFor(kind, typed, signal) {
  /** @param {string} path @returns {Promise<{id?: string, name?: string, title?: string}[]>} */
  const list = async (path) => (await call("GET", path, { signal })).items;
  if (kind === "tag") return tagOptions(typed, signal);
  if (kind === "liked") return (await list(route`/items?limit=${MOST_OPTIONS}&search=${typed}`)).map(({ id = "", title }) => ({ label: title || id, note: id, value: id }));
  const path = { segment: "/segments", entrants: "/lotteries", winners: "/lotteries" }[kind];
  const names = path ? (await list(`${path}?limit=200`)).map(({ id, name }) => name ?? id ?? "") : [];
  return names.filter((name) => name.toLowerCase().includes(typed.toLowerCase())).map((label) => ({ label }));
}

let lists = 0;

/**
 * Offers suggestions as the user types in a field, whose parent must have the class combo.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {Suggest} suggest
 * @param {(value: string) => void} accept
 */
export function complete(field, suggest, accept) {
  const list = el("ul", { id: `options-${++lists}`, class: "options", role: "listbox", "aria-label": "Suggestions", hidden: true });
  const nextSignal = latestOnly();
  // HTML allows a text area no other role. It can still have a list and an active option.
  const isCombobox = field instanceof HTMLInputElement;
  /** @type {Option[]} */
  let options = [];
  let active = -1;

  /** @param {Option[]} shown @param {number} [index] */
  function show(shown, index = -1) {
    [options, active] = [shown.slice(0, MOST_OPTIONS), index];
    list.replaceChildren(
      ...options.map((option, i) => {
        const item = el("li", { id: `${list.id}-${i}`, role: "option", "aria-selected": String(i === active) },
          el("span", { class: "clip" }, option.label), el("small", {}, option.note ?? ""));
        item.addEventListener("click", (event) => {
          event.preventDefault(); // or a label around the field would click it and open the list again
          choose(option);
        });
        return item;
      }),
    );
    list.hidden = options.length === 0;
    if (isCombobox) field.ariaExpanded = String(!list.hidden);
    field.setAttribute("aria-activedescendant", active < 0 ? "" : `${list.id}-${active}`);
  }

  function close() {
    nextSignal();
    show([]);
  }

  /** @param {Option} option */
  function choose(option) {
    close();
    accept(option.value ?? option.label);
  }

  // Suggestions are a nicety: if they fail, the action that follows will say why.
  const offer = () => suggest(nextSignal()).then(show, () => {});

  /** @param {KeyboardEvent} event */
  function navigate(event) {
    if (event.isComposing) return;
    if (event.key === "Enter" && active < 0) return close();
    if (list.hidden) return;
    if (event.key === "ArrowDown") show(options, (active + 1) % options.length);
    else if (event.key === "ArrowUp") show(options, (Math.max(active, 0) + options.length - 1) % options.length);
    else if ((event.key === "Enter" || event.key === "Tab") && active >= 0) choose(options[active]);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  }

  Object.assign(field, { ariaAutoComplete: "list", ariaHasPopup: "listbox", autocomplete: "off" });
  if (isCombobox) Object.assign(field, { role: "combobox", ariaExpanded: "false" });
  field.setAttribute("aria-controls", list.id);
  field.after(list);
  field.addEventListener("input", offer);
  field.addEventListener("click", offer);
  field.addEventListener("blur", close);
  /** @type {HTMLElement} */ (field).addEventListener("keydown", navigate);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus in the field
}
