// The stage. The server picks each winner; the wait and the spinning codes are only for show.

import { call } from "./api.js";
import { throwConfetti } from "./confetti.js";
import { find, on, pause } from "./dom.js";
import { confirmed, report, submitting } from "./feedback.js";
import { valuesOf } from "./forms.js";
import { refresh } from "./live.js";

const SUSPENSE_MILLISECONDS = 2600;
const SPIN_MILLISECONDS = 70;

const stage = find("#stage", HTMLElement);
const reel = find("#reel", HTMLElement);
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** @param {number} bytes */
const randomHex = (bytes) => [...crypto.getRandomValues(new Uint8Array(bytes))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

/** Kept until a winner is on show, so that trying again after a lost reply draws nobody new. */
let attempt = randomHex(16);

/** @param {Record<string, string>} changes */
function address(changes) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) url.searchParams.set(name, value);
  return url.href;
}

/** @param {HTMLFormElement} form @param {boolean} all whether to draw all that is left of the prize */
async function draw(form, all) {
  const { prize, randomness } = valuesOf(form);
  if (randomness && !(await confirmed(`Draw with “${randomness}”?`, "This public value fixes every winner, and cannot be changed."))) return;
  const body = { prize, randomness, count: all ? undefined : 1 };
  const headers = { "Idempotency-Key": `${attempt}-${all}-${find("#prize", HTMLSelectElement).selectedIndex}` };
  find("#drawing-for", HTMLElement).textContent = prize;
  reel.textContent = "…";
  stage.classList.add("drawing");
  const spinning = calm.matches ? 0 : setInterval(() => (reel.textContent = randomHex(4)), SPIN_MILLISECONDS);
  try {
    const [{ items }] = await Promise.all([call("POST", `${stage.dataset.route}/draws`, { body, headers }), pause(calm.matches ? 0 : SUSPENSE_MILLISECONDS)]);
    await refresh(address({ prize, slot: String(items.at(-1)?.slot ?? "") }));
    attempt = randomHex(16);
    if (items.length > 0) celebrate();
  } finally {
    clearInterval(spinning);
    stage.classList.remove("drawing");
  }
}

function celebrate() {
  document.querySelector(".wall [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  if (!calm.matches) throwConfetti(find("#confetti", HTMLCanvasElement));
}

on("submit", "#draw", HTMLFormElement, (form, event) => {
  event.preventDefault();
  submitting(form, () => draw(form, event.submitter?.getAttribute("value") === "all"));
});
on("change", "#prize", HTMLSelectElement, ({ value }) => refresh(address({ prize: value, slot: "" })).catch(report));
on("change", "[name=show]", HTMLInputElement, ({ value }) => refresh(address({ show: value })).catch(report));
on("click", "#full-screen", HTMLElement, (button) => {
  button.blur(); // so that the space bar draws
  (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()).catch(report);
});
document.addEventListener("venn:saved", celebrate);

// The space bar draws, and so does a presenter's clicker, which sends Page Down.
document.addEventListener("keydown", (event) => {
  const busy = event.repeat || document.querySelector("dialog[open]") || document.activeElement?.matches("input, select");
  const spaceIsFree = event.key === " " && !document.activeElement?.matches("button");
  const button = document.querySelector("#draw-one");
  if (busy || !(spaceIsFree || event.key === "PageDown") || !(button instanceof HTMLElement)) return;
  event.preventDefault();
  button.click();
});
