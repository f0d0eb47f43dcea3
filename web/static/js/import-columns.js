// The table of a file's first rows, with a menu over each column that says what it is read as.

import { count, el } from "./dom.js";

/**
 * @typedef {{name: string, label: string}} Field
 * @typedef {{name: string, format: string, header: string[], uses: string[], sample?: string[][], problem?: string}} Layout
 * @typedef {{fields: Field[], files: Layout[]}} Preview
 */

const MOST_TABLES = 5;
const MOST_ROWS = 5;

/** The parameters that make tags of a column, and the kinds of file that take each. */
const TAG_USES = [
  { name: "tag_from", label: "A tag for each value", kinds: ["users", "orders"], reportedAs: /:… tags$/ },
  { name: "flag_column", label: "A tag if it says yes", kinds: ["users"], reportedAs: /^the tag / },
];

/** @param {string} use as the server reports it @returns {string} the value of its option */
const optionOf = (use) => TAG_USES.find(({ reportedAs }) => reportedAs.test(use))?.name ?? use;

/** Holds only the user's corrections, so that the server still finds the other columns of each file by name. */
export class Columns {
  /** The header for each field, or "-" for none. @type {Map<string, string>} */
  #fields = new Map();
  /** The parameter for each header that makes tags. @type {Map<string, string>} */
  #tags = new Map();
  #kind;
  #changed;

  /** @param {string} kind @param {() => void} changed called after each correction */
  constructor(kind, changed) {
    this.#kind = kind;
    this.#changed = changed;
  }

  /** @param {URLSearchParams} params */
  addTo(params) {
    for (const [field, header] of this.#fields) params.set(`${field.replaceAll("-", "_")}_column`, header);
    for (const [header, name] of this.#tags) params.append(name, header);
  }

  /**
   * Shows one table for each different header.
   * @param {Preview} preview
   * @param {(problem: string) => HTMLElement} complain
   */
  tables({ fields, files }, complain) {
    const options = [{ name: "", label: "Leave out" }, ...fields, ...TAG_USES.filter(({ kinds }) => kinds.includes(this.#kind))];
    /** @type {Map<string, Layout[]>} */
    const byHeader = new Map();
    for (const file of files) {
      const key = JSON.stringify([file.header, Boolean(file.problem)]);
      byHeader.set(key, [...(byHeader.get(key) ?? []), file]);
    }
    const problemsFirst = [...byHeader.values()].sort(([a], [b]) => Number(!a.problem) - Number(!b.problem));
    return problemsFirst.slice(0, MOST_TABLES).map(([file, ...alike], place) =>
      el("div", { class: "stack" },
        el("p", { class: "small muted" }, el("b", {}, file.name), alike.length > 0 && ` and ${alike.length} more like it`, ` · ${file.format} · ${file.uses.filter(Boolean).length} of ${count(file.header.length, "column", "columns")} read`),
        el("div", { class: "scroll sample" }, this.#table(file, options, place)),
        file.problem ? complain(file.problem) : !file.sample?.length && el("p", { class: "notice warn" }, "None of the first rows could be read. The next step says why."),
      ));
  }

  /** @param {Layout} file @param {Field[]} options @param {number} place */
  #table(file, options, place) {
    /** @param {number} at */
    const unread = (at) => !file.uses[at] && "unread";
    const heads = file.header.map((header, at) => {
      const menu = el("select", { id: `column-${place}-${at}`, "aria-label": `Read “${header}” as`, disabled: !header.trim() },
        ...options.map(({ name, label }) => el("option", { value: name, selected: name === optionOf(file.uses[at]) }, label)));
      menu.addEventListener("change", () => this.#correct(file, at, menu.value));
      return el("th", { class: unread(at), scope: "col" }, header.trim() || "No name", menu);
    });
    const rows = (file.sample ?? []).slice(0, MOST_ROWS).map((cells) => el("tr", {}, ...cells.map((cell, at) => el("td", { class: unread(at) }, cell))));
    return el("table", {}, el("thead", {}, el("tr", {}, ...heads)), el("tbody", {}, ...rows));
  }

  /** @param {Layout} file @param {number} at @param {string} use */
  #correct({ header, uses }, at, use) {
    /** @param {string} option */
    const makesTags = (option) => TAG_USES.some(({ name }) => name === option);
    const old = optionOf(uses[at]);
    if (old === "flag_column" || use === "flag_column") {
      // The server stops finding yes-or-no columns once any is named.
      uses.forEach((other, i) => optionOf(other) === "flag_column" && this.#tags.set(header[i], "flag_column"));
    }
    this.#tags.delete(header[at]);
    if (old && !makesTags(old)) this.#fields.set(old, "-");
    if (makesTags(use)) this.#tags.set(header[at], use);
    else if (use) this.#fields.set(use, header[at]);
    this.#changed();
  }
}
