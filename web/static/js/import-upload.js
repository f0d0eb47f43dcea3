// Sends files to the import route. It uses XMLHttpRequest because fetch cannot tell how an upload is going.

import { API_ROOT, ApiError, UNREACHABLE } from "./api.js";

/** @typedef {{stage: string, done: number, total: number}} Progress */

/**
 * Returns the report, or the preview if the parameters ask for one.
 * @param {string} path under the API's root, with its parameters
 * @param {File[]} files
 * @param {AbortSignal} signal
 * @param {(progress: Progress) => void} [progressed]
 * @returns {Promise<any>}
 */
export function upload(path, files, signal, progressed = () => {}) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  const request = new XMLHttpRequest();
  request.open("POST", API_ROOT + path);
  request.setRequestHeader("Accept", "application/x-ndjson");
  signal.addEventListener("abort", () => request.abort());

  /** @param {string} text lines of JSON @returns {any} the last, or {} if it is not JSON, as from a proxy */
  const lastLine = (text) => {
    try {
      return JSON.parse(text.trimEnd().split("\n").at(-1) ?? "");
    } catch {
      return {};
    }
  };
  request.upload.onprogress = ({ loaded, total }) => progressed({ stage: "uploading", done: loaded, total });
  request.onprogress = () => {
    const { progress } = lastLine(request.responseText);
    if (progress) progressed(progress);
  };
  return new Promise((resolve, reject) => {
    request.onabort = () => reject(signal.reason);
    request.onerror = () => reject(new ApiError({ status: 0, detail: `${UNREACHABLE}. If the file has changed since you chose it, choose it again` }));
    request.onload = () => {
      const { status } = request;
      const reply = lastLine(request.responseText);
      if (status === 200 && (reply.report || reply.files)) resolve(reply.report ?? reply);
      else if (status === 401) reject(new ApiError({ status, detail: "Your login has ended. Reload the page to log in again" }));
      else reject(new ApiError(reply.error ?? { status, detail: reply.detail ?? `The reply broke off (status ${status}). It is safe to try again` }));
    };
    request.send(form);
  });
}
