// Calls to the JSON API, which the login cookie authorises.

export const API_ROOT = "/api/v1";
export const UNREACHABLE = "Venn is not answering. Check that it is running, then try again";

/** A refusal by the server, or a failure to reach it. */
export class ApiError extends Error {
  /** @param {{status: number, detail: string, position?: number}} problem */
  constructor({ status, detail, position = 0 }) {
    super(detail.charAt(0).toUpperCase() + detail.slice(1) + (/[.?]$/.test(detail) ? "" : "."));
    this.status = status;
    /** The character of the query, from 1, that is at fault; 0 if none. */
    this.position = position;
  }
}

/**
 * Fetches from this site. If the login has ended, it goes to the login page.
 * @param {string} url
 * @param {RequestInit} [init]
 */
export async function request(url, init) {
  const response = await fetch(url, init).catch((error) => {
    if (init?.signal?.aborted) throw error;
    throw new ApiError({ status: 0, detail: UNREACHABLE });
  });
  if (response.status === 401 || (response.redirected && new URL(response.url).pathname === "/login")) {
    location.assign(`/login?next=${encodeURIComponent(location.pathname + location.search)}`);
    throw new ApiError({ status: 401, detail: "Log in again to go on" });
  }
  return response;
}

/** @param {Response} response one that is not ok */
export async function errorOf(response) {
  const { status } = response;
  return new ApiError(await response.json().catch(() => ({ status, detail: `The server answered ${status}` })));
}

/**
 * Calls a route and returns its JSON, or null if it has none.
 * @param {string} method
 * @param {string} path under the API's root
 * @param {{body?: unknown, signal?: AbortSignal, headers?: Record<string, string>}} [options]
 * @returns {Promise<any>}
 */
export async function call(method, path, { body, signal, headers } = {}) {
  const response = await request(API_ROOT + path, {
    method,
    signal,
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json", ...headers },
  });
  if (!response.ok) throw await errorOf(response);
  return response.status === 204 ? null : response.json();
}

/**
 * Looks up a query or a name. It throws a refusal as call does, but the browser logs no failed request.
 * @param {string} kind "query", or what the name is of
 * @param {string} text
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>} for a query, its tree with the count at each node
 */
export async function check(kind, text, signal) {
  const response = await request(route`/check/${kind}?q=${text}`, { signal });
  if (!response.ok) throw await errorOf(response);
  const reply = await response.json();
  if (!("found" in reply)) throw new ApiError(reply);
  return reply.found;
}

/** @param {string} kind @param {string} name */
export async function exists(kind, name) {
  try {
    await check(kind, name);
    return true;
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return false;
    throw error;
  }
}

/**
 * Escapes a name for a path. A browser would resolve "." and "..", even escaped, so they get a space, which the server trims.
 * @param {string} name
 */
export const segmentOf = (name) => encodeURIComponent(name.trim().replace(/^\.\.?$/, "$& "));

/**
 * A template tag that escapes each value for its place in a query string.
 * @param {TemplateStringsArray} parts
 * @param {...(string | number)} values
 */
export const route = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));
