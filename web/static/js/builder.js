// The click-together form of a query: groups of conditions, each of which can be turned round.

import { complete, namesFor } from "./complete.js";
import { el, find, icon } from "./dom.js";
import { write } from "./query-text.js";

/** @import { QueryNode } from "./query-text.js" */

/**
 * A node with its NOT folded in. Only a group has rules.
 * @typedef {{kind: string, not: boolean, name: string, min: number, percent: number, rules?: Rule[]}} Rule
 */

const GROUPS = { and: "all", or: "any", atleast: "at least" };

/** Each kind of condition, with its label and what its field asks for. */
const CONDITIONS = /** @type {Record<string, [string, string]>} */ ({
  tag: ["tagged", "Tag"],
  prefix: ["tagged with a prefix", "Start of a tag"],
  segment: ["in segment", "Segment"],
  liked: ["a liker of", "Item"],
  followers: ["a follower of", "User id"],
  following: ["followed by", "User id"],
  entrants: ["an entrant of", "Lottery"],
  winners: ["a winner of", "Lottery"],
  sample: ["in a sample", "Label"],
  untagged: ["without tags", ""],
  all: ["anyone", ""],
});

/** @param {Partial<Rule>} [fields] @returns {Rule} */
const newRule = (fields) => ({ kind: "tag", not: false, name: "", min: 1, percent: 10, ...fields });

/** @param {QueryNode} node @returns {Rule} */
function ruleOf({ kind, name = "", min = 1, percent = 10, operands }) {
  if (kind !== "not" || !operands) return newRule({ kind, name, min, percent, rules: operands?.map(ruleOf) });
  const rule = ruleOf(operands[0]);
  return { ...rule, not: !rule.not };
}

/** @param {Rule} rule @returns {QueryNode} */
function nodeOf({ not, rules, ...fields }) {
  const node = { ...fields, operands: rules?.map(nodeOf) };
  return not ? { kind: "not", operands: [node] } : node;
}

export class Builder {
  #root = newRule();
  #container;
  #changed;

  /**
   * @param {HTMLElement} container
   * @param {(text: string) => void} changed called with the query when the user changes a rule
   */
  constructor(container, changed) {
    this.#container = container;
    this.#changed = () => changed(write(nodeOf(this.#root)));
  }

  /** @param {QueryNode | null} tree */
  show(tree) {
    const rule = tree && tree.kind !== "all" ? ruleOf(tree) : newRule();
    this.#root = rule.rules && !rule.not ? rule : newRule({ kind: "and", rules: [rule] });
    this.#container.replaceChildren(this.#group(this.#root));
  }

  /**
   * @param {Rule} group
   * @param {HTMLElement} [removal] the button that removes it, unless it is the root
   * @returns {HTMLElement}
   */
  #group(group, removal) {
    const rules = (group.rules ??= []);
    const list = el("div", { class: "rules" });
    /** @param {Rule} rule */
    const append = (rule) => {
      const remove = button("ghost square", icon("close"), () => {
        rules.splice(rules.indexOf(rule), 1);
        row.remove();
        addCondition.focus();
        this.#changed();
      });
      remove.ariaLabel = rule.rules ? "Remove this group" : "Remove this condition";
      const row = rule.rules ? this.#group(rule, remove) : this.#condition(rule, remove);
      return list.appendChild(row);
    };
    /** @param {Rule} rule */
    const add = (rule) => {
      rules.push(rule);
      find(".combo input", HTMLInputElement, append(rule)).focus();
    };
    const addCondition = button("ghost compact", [icon("plus"), "Condition"], () => add(newRule()));
    const addGroup = button("ghost compact", [icon("plus"), "Group"], () => add(newRule({ kind: group.kind === "or" ? "and" : "or", rules: [newRule()] })));
    rules.forEach(append);

    const min = this.#numberField(group, "min", { min: "1", "aria-label": "How many must match" });
    const kind = this.#choice("How the conditions combine", GROUPS, group.kind, (value) => {
      group.kind = value;
      min.hidden = value !== "atleast";
    });
    min.hidden = group.kind !== "atleast";
    const head = el("div", { class: "rule" }, removal ? this.#direction(group, "matches", "does not match") : "A user who matches", kind, min, "of",
      el("span", { class: "adders" }, addCondition, addGroup), removal ?? false);
    return el("div", { class: "group", role: "group" }, head, list);
  }

  /** @param {Rule} rule @param {HTMLElement} removal */
  #condition(rule, removal) {
    const name = el("input", { value: rule.name, spellcheck: "false", autocapitalize: "off" });
    const combo = el("span", { class: "combo" }, name);
    const percent = this.#numberField(rule, "percent", { min: "0", max: "100", step: "any", "aria-label": "Percentage", title: "Percentage" });
    /** @param {string} text */
    const rename = (text) => {
      rule.name = text;
      this.#changed();
    };
    name.addEventListener("input", () => rename(name.value));
    complete(name, (signal) => namesFor(rule.kind, name.value, signal), (text) => rename((name.value = text)));

    /** @param {string} kind */
    const become = (kind) => {
      rule.kind = kind;
      name.ariaLabel = name.placeholder = CONDITIONS[kind][1];
      combo.hidden = !name.placeholder;
      percent.hidden = kind !== "sample";
    };
    become(rule.kind);
    const labels = Object.fromEntries(Object.entries(CONDITIONS).map(([kind, [label]]) => [kind, label]));
    return el("div", { class: "rule condition" }, this.#direction(rule, "is", "is not"), this.#choice("Kind of condition", labels, rule.kind, become), percent, combo, removal);
  }

  /** @param {Rule} rule @param {string} is the label for including @param {string} not the label for excluding */
  #direction(rule, is, not) {
    const choice = this.#choice("Include or exclude", { is, not }, rule.not ? "not" : "is", (value) => (rule.not = value === "not"));
    choice.className = "direction";
    return choice;
  }

  /** @param {string} label @param {Record<string, string>} options @param {string} chosen @param {(value: string) => unknown} choose */
  #choice(label, options, chosen, choose) {
    const select = el("select", { "aria-label": label }, ...Object.entries(options).map(([value, text]) => el("option", { value, selected: value === chosen }, text)));
    select.addEventListener("change", () => {
      choose(select.value);
      this.#changed();
    });
    return select;
  }

  /** @param {Rule} rule @param {"min" | "percent"} property @param {Record<string, string>} attributes */
  #numberField(rule, property, attributes) {
    const field = el("input", { type: "number", value: String(rule[property]), ...attributes });
    field.addEventListener("input", () => {
      rule[property] = Number(field.value);
      this.#changed();
    });
    return field;
  }
}

/** @param {string} classes @param {Node | (Node | string)[]} content @param {() => void} clicked */
function button(classes, content, clicked) {
  const made = el("button", { type: "button", class: classes }, ...[content].flat());
  made.addEventListener("click", clicked);
  return made;
}
