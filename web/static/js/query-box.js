// The query box: a text area over a coloured copy of its text, with completion.

import { complete, namesFor } from "./complete.js";
import { el, find } from "./dom.js";
import { quote, tokenise, unquote } from "./query-text.js";

/** @import { Option } from "./complete.js" */

const FUNCTIONS = ["segment(", "atleast(", "liked(", "followers(", "following(", "entrants(", "winners(", "sample(", "untagged()", "all()"];
const OPERATORS = ["AND", "OR", "AND NOT"];

export class QueryBox {
  #field;
  #mirror;

  /**
   * @param {HTMLTextAreaElement} field
   * @param {() => void} changed called when the user changes the text
   */
  constructor(field, changed) {
    this.#field = field;
    this.#mirror = find(".mirror", HTMLElement, field.parentElement ?? document);
    field.addEventListener("input", () => {
      this.mark(0);
      changed();
    });
    complete(field, (signal) => this.#suggest(signal), (text) => this.#replace(this.#atCaret(), text));
    field.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.shiftKey && !event.isComposing) event.preventDefault();
    });
    this.mark(0);
  }

  get text() {
    return this.#field.value;
  }

  set text(text) {
    this.#field.value = text;
    this.mark(0);
  }

  /**
   * Colours the text, and underlines the token at a position.
   * @param {number} position in characters from 1, as the API counts; 0 for none
   */
  mark(position) {
    const wrong = position > 0 ? this.#tokenAt(position) : null;
    this.#field.ariaInvalid = String(position > 0);
    this.#mirror.replaceChildren(
      ...tokenise(this.text).map(({ kind, text, start }) => el("span", { class: start === wrong?.start ? `${kind} wrong` : kind }, text)),
      el("span", { class: wrong?.start === this.text.length && "wrong" }, "\u00a0"),
    );
  }

  /** @param {number} position @param {string} text what should stand at that position */
  correct(position, text) {
    this.#replace(this.#tokenAt(position), text);
  }

  /** @param {number} position */
  #tokenAt(position) {
    const offset = [...this.text].slice(0, position - 1).join("").length;
    return tokenise(this.text).find(({ end }) => end > offset) ?? { start: offset, end: offset };
  }

  /** The word being typed, and the two tokens before it. */
  #atCaret() {
    const caret = this.#field.selectionEnd;
    const before = tokenise(this.text).filter(({ kind, start }) => kind !== "space" && start < caret);
    const last = before.at(-1);
    const word = last && last.kind !== "mark" && last.end >= caret ? before.pop() : undefined;
    const unclosed = word?.text.startsWith('"') && !/."\*?$/.test(word.text); // it runs to the end of the text
    return {
      start: word?.start ?? caret,
      end: word && !unclosed ? word.end : caret,
      typed: word ? unquote(word.text.slice(0, caret - word.start)) : "",
      previous: before.at(-1),
      opener: before.at(-2),
    };
  }

  /** @param {AbortSignal} signal @returns {Promise<Option[]>} */
  async #suggest(signal) {
    const { typed, previous, opener } = this.#atCaret();
    /** @param {string[]} words @param {string} [note] */
    const starting = (words, note) =>
      words.filter((word) => word.toLowerCase().startsWith(typed.toLowerCase())).map((label) => ({ label, note, value: note ? label : `${label} ` }));
    /** @param {string} kind @param {string} after */
    const names = async (kind, after) =>
      (await namesFor(kind, typed, signal)).map((option) => ({ ...option, value: quote(option.value ?? option.label) + after }));

    if (previous?.kind === "name" || previous?.text === ")") return starting(OPERATORS);
    if (previous?.text === "(" && opener?.kind === "function") {
      return names(opener.text.toLowerCase(), this.text.slice(this.#atCaret().end).startsWith(")") ? "" : ") ");
    }
    const words = typed ? [...starting(["NOT"]), ...starting(FUNCTIONS, "function")].slice(0, 3) : [];
    const tags = await names("tag", " ");
    return tags.length === 1 && tags[0].label === typed ? words : [...tags.slice(0, 8 - words.length), ...words];
  }

  /** @param {{start: number, end: number}} range @param {string} text */
  #replace({ start, end }, text) {
    const needsSpace = /[)"]/.test(this.text[start - 1] ?? "");
    this.#field.focus();
    this.#field.setRangeText((needsSpace ? " " : "") + (/[\s)]/.test(this.text[end] ?? "") ? text.trimEnd() : text), start, end, "end");
    this.#field.dispatchEvent(new Event("input"));
  }
}
