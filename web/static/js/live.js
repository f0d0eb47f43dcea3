// Keeps a page current without leaving it: fetches it again and swaps the regions marked data-live.

import { ApiError, request } from "./api.js";
import { findAll, latestOnly } from "./dom.js";

const nextSignal = latestOnly();

/**
 * Shows the page as it is now at an address, which becomes the one to share.
 * @param {string} [url]
 */
export async function refresh(url = location.href) {
  const signal = nextSignal();
  const regions = () => findAll("[data-live]", HTMLElement);
  for (const region of regions()) region.ariaBusy = "true";
  try {
    const response = await request(url, { signal });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!response.ok) {
      const detail = fresh.querySelector("#failure p")?.textContent ?? `The server answered ${response.status}`;
      throw new ApiError({ status: response.status, detail });
    }
    history.replaceState(null, "", url);
    document.title = fresh.title;
    for (const region of regions()) swap(region, fresh.getElementById(region.id));
    localiseDates();
  } finally {
    if (!signal.aborted) for (const region of regions()) region.ariaBusy = null;
  }
}

/** Drops the refresh under way, if any, because what it would show is already out of date. */
export const cancelRefresh = () => void nextSignal();

/**
 * Keeps the region itself, so that a screen reader hears of the change, and keeps the focus in it.
 * @param {HTMLElement} region
 * @param {HTMLElement | null} fresh
 */
function swap(region, fresh) {
  if (!fresh) return;
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  region.replaceChildren(...fresh.childNodes);
  if (!focused) return;
  region.tabIndex = -1;
  (document.getElementById(focused.id) ?? region).focus({ preventScroll: true });
}

/** Only the browser knows the reader's time zone. */
export function localiseDates() {
  for (const time of findAll("time", HTMLTimeElement)) {
    time.title = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    if ("local" in time.dataset) time.textContent = time.title;
  }
}
