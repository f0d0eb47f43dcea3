// What an import did, or would do.

import { count, el, number } from "./dom.js";

/**
 * @typedef {{reason: string, count: number, examples?: string[]}} Finding
 * @typedef {{orders: number, new_orders: number, customers: number, groups: Record<string, number> | null, as_of: string}} Orders
 * @typedef {{
 *   kind: string, rows: number, skipped: number, users: number, new_users: number, items: number, new_items: number,
 *   assignments: number, removed: number, merged: number, orders?: Orders,
 *   skipped_for: Finding[] | null, conflicts: Finding[] | null, notes: string[] | null,
 * }} Report
 */

/** @param {string} label @param {number} value @param {string | false} note */
const figure = (label, value, note) => el("div", { class: "figure" }, el("span", {}, label), el("b", {}, number(value)), note && el("small", {}, note));

/** @param {string} label @param {Finding} finding */
function findingOf(label, { reason, count: times, examples = [] }) {
  const line = `${label} (${number(times)}): ${reason}`;
  if (examples.length === 0) return el("p", { class: "notice warn" }, line);
  return el("details", { class: "notice warn" }, el("summary", {}, line), el("ul", {}, ...examples.map((example) => el("li", {}, example))));
}

/** @param {Orders} orders */
function groupsOf({ customers, groups, as_of }) {
  const sizes = Object.entries(groups ?? {}).filter(([, size]) => size > 0).sort(([, a], [, b]) => b - a);
  if (sizes.length === 0) return [];
  const bars = sizes.map(([name, size]) => el("li", {}, el("span", { class: "clip" }, name),
    el("progress", { value: String(size), max: String(sizes[0][1]), "aria-hidden": "true" }), el("span", { class: "numeric" }, number(size))));
  return [el("h3", {}, `${count(customers, "customer", "customers")}, scored as of ${as_of}`), el("ul", { class: "bars" }, ...bars)];
}

/** @param {Report} report @param {(message: string) => string} reword */
export function reportOf(report, reword) {
  const { kind, skipped, merged, removed, orders } = report;
  const added = kind === "likes" || kind === "follows" ? `New ${kind}` : "Tags added";
  return [
    el("div", { class: "figures" },
      figure("Rows", report.rows, skipped > 0 && `${number(skipped)} skipped`),
      kind !== "items" && figure("Users", report.users, `${number(report.new_users)} new${merged > 0 ? `, ${number(merged)} merged` : ""}`),
      report.items > 0 && figure("Items", report.items, `${number(report.new_items)} new`),
      orders ? figure("Orders", orders.orders, `${number(orders.new_orders)} new`) : false,
      figure(added, report.assignments, false),
      removed > 0 && figure("Tags removed", removed, false)),
    ...(orders ? groupsOf(orders) : []),
    ...(report.skipped_for ?? []).map((finding) => findingOf("Skipped", { ...finding, reason: reword(finding.reason) })),
    ...(report.conflicts ?? []).map((finding) => findingOf("Conflict", finding)),
    ...(report.notes ?? []).map((note) => el("p", { class: "notice" }, reword(note))),
  ];
}
