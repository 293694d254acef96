// Small helpers. Text only ever enters the page as text nodes, so nobody's words can become markup.

export const $ = (id) => document.getElementById(id);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.filter((child) => child != null && child !== false));
  return node;
}

export const element = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const icon = (name, colour) =>
  shape(
    "svg",
    { class: "icon", "aria-hidden": "true", style: colour && `color: var(--${colour})` },
    shape("use", { href: `#icon-${name}` }),
  );

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export const count = (number) => number.toLocaleString("en");
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

// A class called "1" needs a noun to be read as a name.
export const className = (name) => (/^[\d\s.,+-]+$/.test(name) ? `class ${name}` : name);

// Only exactly none and exactly all are called 0% and 100%.
export function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.9995) return ">99.9%";
  return share === 0 || share === 1 ? `${100 * share}%` : `${(100 * share).toFixed(1)}%`;
}

// The place of the last of some rising rounds that is not after `round`.
export const placeOf = (rounds, round) => Math.max(0, rounds.findLastIndex((each) => each <= round));
