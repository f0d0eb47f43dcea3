// The form that creates a lottery, or changes its terms.

import { call, check, exists, segmentOf } from "./api.js";
import { count, find, findAll, latestOnly, on } from "./dom.js";
import { messageOf, submitting, wasAborted } from "./feedback.js";
import { leaveFor, localTime, valuesOf } from "./forms.js";

const prizes = find("#prizes", HTMLElement);
const closesAt = find("[name=closes_at]", HTMLInputElement);
const entrants = document.querySelector("#entrants");
const nextSignal = latestOnly();
/** The lottery that this form has made, if entering its users then failed. */
let created = "";

closesAt.value = localTime(closesAt.dataset.was ?? "");

on("click", "#add-prize", HTMLElement, () => {
  const prize = prizes.appendChild(document.importNode(find(".prize", HTMLElement), true));
  find("[name=count]", HTMLInputElement, prize).value = "1";
  find("[name=codes]", HTMLTextAreaElement, prize).value = "";
  const name = find("[name=name]", HTMLInputElement, prize);
  name.value = "";
  name.focus();
});

on("click", ".prize > button", HTMLElement, (button) => {
  button.parentElement?.remove();
  find("#add-prize", HTMLElement).focus();
});

async function showCount() {
  if (!entrants) return;
  const { query } = valuesOf(entrants);
  const output = find("#entrant-count", HTMLOutputElement);
  const signal = nextSignal();
  try {
    output.value = query ? count((await check("query", query, signal)).count, "user matches", "users match") : "";
  } catch (error) {
    if (!wasAborted(error)) output.value = messageOf(error);
  }
}

/** @param {HTMLFormElement} form */
async function save(form) {
  const name = find("#lottery-name", HTMLInputElement).value;
  const path = `/lotteries/${segmentOf(name)}`;
  const { query, users } = entrants ? valuesOf(entrants) : { query: "", users: null };
  if (!("existing" in form.dataset) && path !== created && (await exists("lottery", name))) throw new Error("A lottery has that name already.");
  if (query) await check("query", query); // a mistake must not leave half a lottery behind
  const terms = { ...valuesOf(find("#rules", HTMLElement)), prizes: findAll(".prize", HTMLElement).map(valuesOf) };
  await call("PUT", path, { body: terms });
  created = path;
  if (query) await call("POST", `${path}/entries`, { body: { query } });
  if (users) await call("POST", `${path}/entries`, { body: { users } });
  leaveFor(path, "Lottery saved.");
}

on("submit", "#setup", HTMLFormElement, (form, event) => {
  event.preventDefault();
  submitting(form, () => save(form));
});
on("input", "[name=query]", HTMLInputElement, showCount);
on("change", "[name=query]", HTMLInputElement, showCount);
showCount();
