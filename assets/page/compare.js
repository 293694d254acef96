// Pins and sweeps.
import { $, element, icon } from "stage/dom.js";
import { NO_CHOICES } from "./controls.js";
import { notify } from "./server.js";
import { config, state } from "./state.js";

// The swept setting; "" for the pins; null when exploring.
export function swept() {
  if (state.word("view") !== "compare") return null;
  return state.word("sweep") || (state.has("pin") ? "" : "depth");
}

// A link names only what it shows, since a hidden name may be the key to a private upload.
export function linkToShare(changes = {}) {
  const over = swept();
  const isSourceHidden = over === "dataset" && !state.get("values").includes(state.get("dataset"));
  const hidden = { ...(over !== "" && { pin: null }), ...(isSourceHidden && { dataset: null, ...NO_CHOICES }) };
  return new URL(`?${state.query({ sweep: over, ...hidden, ...changes })}`, location.href).href;
}

// Pins outlive a visit to another page in this tab. An embedded page may be refused storage, and has no pins.
const rememberedPins = () => (state.isOn("embed") ? [] : JSON.parse(sessionStorage.pins ?? "[]"));

export function changePins(change, pin, more = {}) {
  if (!state.isOn("embed")) sessionStorage.pins = JSON.stringify(pin);
  change({ pin, ...(pin.length === 0 && swept() === "" && { view: null }), ...more });
}

// `current` gives the query of the experiment that the controls describe.
export function connectComparing(change, current) {
  function pin() {
    const pins = state.list("pin");
    if (pins.includes(current())) return changePins(change, pins.filter((each) => each !== current()));
    if (pins.length >= config.mostPins) {
      const action = ["Show them", () => change({ view: "compare", sweep: null, values: null })];
      return notify(`Up to ${config.mostPins} experiments can be pinned. Remove one first.`, { action });
    }
    changePins(change, [...pins, current()], { sweep: null, values: null });
  }

  const pinsInForce = () => (state.has("pin") ? state.list("pin") : rememberedPins());
  if (!state.has("lesson") && rememberedPins().length) state.set({ pin: pinsInForce() });
  $("pin").onclick = pin;
  $("sweep").onchange = ({ target }) =>
    change({ sweep: target.value, values: null, ...(target.value || state.has("pin") ? {} : { pin: current() }) });
  $("values").onchange = ({ target }) => change({ sweep: swept(), values: target.value.trim() });
  $("add-dataset").onchange = ({ target }) =>
    change({ sweep: "dataset", values: [...new Set([...$("values").value.split(/[\s,;]+/), target.value])].join(" ").trim() });
  for (const [id, view] of [["to-explore", null], ["to-compare", "compare"]]) {
    $(id).onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      change({ view, pin: pinsInForce(), lesson: null, step: null, answer: null });
    };
  }
}

export function showComparing(current) {
  const over = swept();
  const pins = state.list("pin");
  $("comparing").hidden = over === null || state.has("lesson");
  $("sweep").value = over ?? "";
  $("values").hidden = !over;
  $("values").value = state.get("values") || (config.sweeps[over] ?? []).join(" ");
  $("add-dataset").hidden = over !== "dataset";
  $("add-dataset").value = "";
  $("pin-hint").hidden = over !== "";
  $("pin").ariaPressed = pins.includes(current);
  $("pin").lastChild.textContent = pins.includes(current) ? "Pinned" : "Pin";
  $("to-compare").textContent = pins.length ? `Compare (${pins.length})` : "Compare";
  $("to-explore").ariaCurrent = over === null && !state.has("lesson") ? "page" : null;
  $("to-compare").ariaCurrent = over !== null && !state.has("lesson") ? "page" : null;
  $("to-lessons").ariaCurrent = state.has("lesson") ? "page" : null;
}

// A row's name opens that experiment in the main view; a pinned one can be removed.
export const rowNames = (queries, change) => (label, index) => {
  const pins = state.list("pin");
  const address = new URLSearchParams([...new URLSearchParams(queries[index]), ...pins.map((pin) => ["pin", pin])]);
  const unpin = () => changePins(change, pins.filter((_, place) => place !== index));
  return [
    element("a", { href: `?${address}`, title: label }, label),
    swept() === "" && element("button", { class: "quiet", "aria-label": `Unpin ${label}`, onclick: unpin }, icon("close")),
  ];
};
