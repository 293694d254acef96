// Small helpers for the document.

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
export const all = (selector, within = document) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/**
 * The element that the markup promises.
 * @type {(selector: string, within?: ParentNode) => HTMLElement}
 */
export function one(selector, within = document) {
  const [found] = all(selector, within);
  if (!found) throw new Error(`The page has no ${selector}.`);
  return found;
}

/** @type {(event: Event, selector: string) => HTMLElement | null} */
export const closest = ({ target }, selector) =>
  target instanceof Element ? target.closest(selector) : null;

/** @type {(tag: string, attributes: Record<string, string | number>) => SVGElement} */
export function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return node;
}

/** @type {(width: number, height: number) => CanvasRenderingContext2D} */
export function canvas(width, height) {
  const node = Object.assign(document.createElement("canvas"), { width, height });
  return /** @type {CanvasRenderingContext2D} */ (node.getContext("2d", { willReadFrequently: true }));
}

/** @type {(node: Element, text: string) => void} */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Waits for Dash, which renders in its own time, to make something true of the document.
 * @type {(isSo: () => unknown) => Promise<void>}
 */
export const until = (isSo) =>
  new Promise((resolve) => {
    if (isSo()) return resolve();
    const observer = new MutationObserver(() => {
      if (!isSo()) return;
      observer.disconnect();
      resolve();
    });
    observer.observe(document, { subtree: true, childList: true, attributeFilter: ["class"] });
  });

/** @type {() => Promise<void>} */
export const nextTask = () => new Promise((resume) => setTimeout(resume));
