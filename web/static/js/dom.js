// Small helpers for the document. Nothing here, or anywhere else, turns text into markup.

/**
 * Returns the element that a selector finds, and throws if it is missing or of another type.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function find(selector, type, root = document) {
  const found = root.querySelector(selector);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${type.name} for ${selector}`);
}

/**
 * Returns all the elements of a type that a selector finds.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [root]
 * @returns {T[]}
 */
export function findAll(selector, type, root = document) {
  return [...root.querySelectorAll(selector)].flatMap((found) => (found instanceof type ? [found] : []));
}

/**
 * Makes an element. An attribute that is false, and a child that is false or empty, are left out.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string | boolean>} [attributes]
 * @param {...(Node | string | false)} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.filter((child) => child !== false));
  return element;
}

/** @param {string} name one of the symbols in the layout */
export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `#icon-${name}`);
  svg.append(use);
  return svg;
}

/**
 * Handles an event for every element that matches, now or after a region is swapped.
 * @template {keyof DocumentEventMap} K
 * @template {Element} T
 * @param {K} event
 * @param {string} selector
 * @param {new () => T} type
 * @param {(element: T, event: DocumentEventMap[K]) => unknown} handle
 */
export function on(event, selector, type, handle) {
  document.addEventListener(event, (fired) => {
    const element = fired.target instanceof Element ? fired.target.closest(selector) : null;
    if (element instanceof type) handle(element, fired);
  });
}

/** @param {number} n */
export const number = (n) => n.toLocaleString("en-US");

/** @param {number} n @param {string} one @param {string} many */
export const count = (n, one, many) => `${number(n)} ${n === 1 ? one : many}`;

/** @param {number} milliseconds @returns {Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Returns a function whose every call gives a new signal and aborts the one before, so that a
 * slow reply to an old keystroke never replaces a newer one.
 */
export function latestOnly() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
