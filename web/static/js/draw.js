// A published lottery's page: recomputing the draw, and one's own entry code.

import { entryCode, verifyReceipt } from "../verify.js";
import { request } from "./api.js";
import { count, el, find, findAll, on } from "./dom.js";
import { submitting } from "./feedback.js";

/** @import { Receipt } from "../verify.js" */

/**
 * A true receipt is no use if the page names other winners.
 * @param {Receipt} receipt
 */
function agreesWithPage({ winners }) {
  const bySlot = new Map(winners.map((winner) => [String(winner.slot), winner]));
  return findAll("#winners [data-slot]", HTMLElement).every(({ dataset: { slot = "", entry, prize } }) => {
    const winner = bySlot.get(slot);
    return winner?.entry === entry && winner?.prize === prize;
  });
}

/** @param {HTMLFormElement} form @returns {Promise<HTMLElement>} */
async function verify(form) {
  const response = await request(form.dataset.receipt ?? "");
  if (!response.ok) throw new Error("The receipt could not be fetched. Reload the page and try again.");
  const posted = find("#posted", HTMLInputElement).value.trim();
  const randomness = document.querySelector("#randomness")?.textContent;
  const verdict = verifyReceipt(await response.json(), { commitment: posted || find("#commitment", HTMLElement).textContent, randomness });
  if (!verdict.ok) return el("p", { class: "notice bad" }, el("b", {}, "This draw does not verify. "), `${verdict.field}: ${verdict.message}.`);
  if (!agreesWithPage(verdict.receipt)) {
    return el("p", { class: "notice bad" }, el("b", {}, "The winners on this page differ from the receipt’s. "), "Reload it, in case one was just replaced.");
  }
  const { winners, entries, rehearsal } = verdict.receipt;
  return el("p", { class: "notice good" },
    el("b", {}, "Verified. "),
    `Your browser drew again from ${count(entries.length, "entry", "entries")} and got the same ${count(winners.length, "winner", "winners")}. `,
    posted ? "They follow from the commitment that you gave. " : "They follow from the commitment above; compare it with the one posted before the draw. ",
    randomness ? "Check the public value at its source too." : "No public value went into this draw, so the organiser could have known the result before closing.",
    rehearsal && " This was only a rehearsal.",
  );
}

on("submit", "#verify", HTMLFormElement, (form, event) => {
  event.preventDefault();
  const verdict = find("#verdict", HTMLElement);
  verdict.replaceChildren();
  submitting(form, async () => verdict.replaceChildren(await verify(form)));
});

on("submit", "#own-code", HTMLFormElement, (_, event) => {
  event.preventDefault();
  const [id, salt] = ["#own-id", "#own-salt"].map((field) => find(field, HTMLInputElement).value.trim());
  find("[name=entry]", HTMLInputElement).value = entryCode(/^[^@\s]+@[^@\s]+\.[^@\s]+$/.test(id) ? id.toLowerCase() : id, salt);
  find("#lookup", HTMLFormElement).submit();
});
