// Asking the server, and telling the user what went wrong.
import { $, element, icon } from "stage/dom.js";

// The server answered, and said no.
export class Refusal extends Error {}

export async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw error ? new Refusal(error) : new Error(`The server answered ${response.status} ${response.statusText}.`);
}

export const ask = async (path, options) => (await request(path, options)).json();

// Shows one message, or with none clears it. `action` is a button's words and what it does.
export function notify(message, { action, where = "notices" } = {}) {
  const clear = () => $(where).replaceChildren();
  if (!message) return clear();
  const button = action && element("button", { class: "primary", onclick: action[1] }, action[0]);
  const close = element("button", { class: "quiet", "aria-label": "Dismiss", onclick: clear }, icon("close"));
  $(where).replaceChildren(element("div", { class: "notice" }, element("p", { role: "alert" }, message), button, close));
}
