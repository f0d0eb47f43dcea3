// Telling the user what happened, and asking before it does.

import { el, find } from "./dom.js";

const TOAST_MILLISECONDS = 4000;

/** @param {string} message @param {"" | "bad"} [tone] */
export function toast(message, tone = "") {
  const note = el("p", { class: `toast ${tone}` }, message);
  find("#toasts", HTMLElement).replaceChildren(note);
  setTimeout(() => note.remove(), tone ? 2 * TOAST_MILLISECONDS : TOAST_MILLISECONDS);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const wasAborted = (error) => error instanceof DOMException && error.name === "AbortError";

/**
 * Shows an error, unless it only says that a newer request took over.
 * @param {unknown} error
 */
export function report(error) {
  if (!wasAborted(error)) toast(messageOf(error), "bad");
}

/**
 * Asks before something that cannot be undone.
 * @param {string} question its first word labels the button that agrees
 * @param {string} consequence
 * @returns {Promise<boolean>}
 */
export function confirmed(question, consequence) {
  const dialog = find("#confirm", HTMLDialogElement);
  find("#confirm-title", HTMLElement).textContent = question;
  find("#confirm-text", HTMLElement).textContent = consequence;
  find("#confirm-yes", HTMLElement).textContent = question.split(" ")[0];
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

/**
 * Does a form's work, once at a time. An error goes beside the fields, or in a toast if there are none.
 * @param {HTMLFormElement} form
 * @param {() => Promise<unknown>} work
 */
export async function submitting(form, work) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  clearComplaint(form);
  try {
    await work();
  } catch (error) {
    if (form.checkVisibility() && form.querySelector("input:not([type=hidden]), textarea")) {
      const complaint = el("p", { class: "notice bad complaint", role: "alert" }, messageOf(error));
      form.insertBefore(complaint, form.querySelector(":scope > footer"));
    } else {
      report(error);
    }
  } finally {
    form.ariaBusy = null;
  }
}

/** @param {HTMLFormElement} form */
export const clearComplaint = (form) => form.querySelector(".complaint")?.remove();
