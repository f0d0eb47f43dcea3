// The Segments page. The count comes first; the slower panels follow once typing pauses.

import { ApiError, check } from "./api.js";
import { Builder } from "./builder.js";
import { count, el, find, findAll, latestOnly, number, on, pause } from "./dom.js";
import { messageOf, wasAborted } from "./feedback.js";
import { cancelRefresh, refresh } from "./live.js";
import { QueryBox } from "./query-box.js";
import { quote, unquote } from "./query-text.js";

const PAUSE_BEFORE_COUNT = 30;
const PAUSE_BEFORE_PANELS = 120;
// Half a word is always a mistake, so give the user time to finish it.
const PAUSE_BEFORE_MISTAKE = 600;

const mistake = find("#mistake", HTMLElement);
const total = find("#count", HTMLElement);
const results = find("#results", HTMLElement);
const builderBox = find("#builder", HTMLElement);
const nextSignal = latestOnly();

const box = new QueryBox(find("#query", HTMLTextAreaElement), () => run({ typing: true }));
const builder = new Builder(builderBox, (text) => {
  box.text = text;
  run({ typing: true, fromBuilder: true });
});

const query = () => box.text.trim() || "all()";

/** @param {string | null} [of] the query whose diagram stays on show */
function address(of) {
  const params = new URLSearchParams(location.search);
  params.set("q", box.text);
  if (of) params.set("of", of);
  else params.delete("of");
  return `/segments?${params}`;
}

/** @param {{typing?: boolean, fromBuilder?: boolean, url?: string}} how */
async function run({ typing = false, fromBuilder = false, url = address() }) {
  const signal = nextSignal();
  /** @param {number} milliseconds */
  const settle = async (milliseconds) => {
    if (typing) await pause(milliseconds);
    signal.throwIfAborted();
  };
  cancelRefresh();
  offerActions(null);
  results.ariaBusy = "true";
  try {
    await settle(PAUSE_BEFORE_COUNT);
    const tree = await check("query", box.text.trim() ? box.text : query(), signal);
    mistake.replaceChildren();
    offerActions(tree.count);
    total.textContent = number(tree.count);
    if (!fromBuilder) builder.show(tree);
    await settle(PAUSE_BEFORE_PANELS);
    await refresh(url);
  } catch (error) {
    if (wasAborted(error)) return;
    if (typing) await pause(PAUSE_BEFORE_MISTAKE);
    if (signal.aborted) return;
    history.replaceState(null, "", url);
    showMistake(error);
  }
}

/** @param {unknown} error */
function showMistake(error) {
  const position = error instanceof ApiError ? error.position : 0;
  const whole = messageOf(error).replace(/ \(at position \d+\)(\.$|(?=;))/, "").replace(/(?<![.?])$/, ".");
  const [, message, nearest] = /^(.*); did you mean (.+)\?$/s.exec(whole) ?? [];
  const suggestion = position > 0 && nearest && quote(unquote(nearest));
  results.ariaBusy = null;
  for (const panel of findAll("#results > :is(.split, .flush)", HTMLElement)) panel.inert = true; // until a refresh replaces it
  total.textContent = "–";
  box.mark(position);
  mistake.replaceChildren(suggestion ? `${message}.` : whole);
  if (!suggestion) return;
  const fix = el("button", { type: "button", class: "compact" }, `Use ${suggestion}`);
  fix.addEventListener("click", () => box.correct(position, suggestion));
  mistake.append(fix);
}

/** @param {number | null} users how many match; null until that is known, so that no action gets a query that was never counted */
function offerActions(users) {
  for (const button of findAll("#audience-actions button", HTMLButtonElement)) {
    button.disabled = users === null;
    button.value = button.dataset.setQ = button.dataset.setQuery = query();
    button.dataset.setUsers = count(users ?? 0, "user", "users");
  }
  for (const badge of findAll("#unsaved", HTMLElement)) badge.hidden = badge.dataset.saved?.trim() === query();
}

on("click", "a[data-query]", Element, (link, event) => {
  if (event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  const params = new URL(link.getAttribute("href") ?? "", location.href).searchParams;
  box.text = params.get("q") ?? "";
  const url = address(params.get("of"));
  history.pushState(null, "", url);
  run({ url });
});

// Changing tags changes the count, which is not in a live region.
document.addEventListener("venn:saved", () => run({ url: location.href }));

addEventListener("popstate", () => {
  box.text = new URLSearchParams(location.search).get("q") ?? findAll("#unsaved", HTMLElement)[0]?.dataset.saved ?? "";
  run({ url: location.href });
});

const tree = JSON.parse(builderBox.dataset.tree ?? "null");
builder.show(tree);
if (tree) offerActions(tree.count);
else run({ url: location.href });
if (matchMedia("(width < 50rem)").matches && box.text) builderBox.parentElement?.removeAttribute("open");

// Each count is a query, so saved segments get theirs only when scrolled to.
const uncounted = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    uncounted.unobserve(target);
    check("query", target.getAttribute("data-count") ?? "").then(
      (reply) => target.replaceChildren(number(reply.count)),
      (error) => target.replaceChildren(el("span", { class: "badge bad", title: messageOf(error) }, "cannot run")),
    );
  }
}, { rootMargin: "400px" });
for (const cell of findAll("[data-count]", HTMLElement)) uncounted.observe(cell);
