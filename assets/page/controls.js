// The controls: they write to the state through `change`, and are redrawn from it.
import { $, all, className, count, element, plural } from "stage/dom.js";
import { config, state } from "./state.js";

const DRAG_PAUSE_MS = 120;
export const NO_CHOICES = { target: null, positive: null, drop: null, keep: null };
export const isOwnData = (name) => /^(file|upload)-/.test(name);

const stopsOf = (slider) => slider.dataset.stops.split(" ").map(Number);
const nameOf = (input) => input.closest("[data-control]").dataset.control;

export function connectControls(change) {
  $("dataset").onchange = ({ target }) => change({ dataset: target.value, ...NO_CHOICES });
  for (const input of all("[data-control] input[name]")) input.onchange = () => change({ [input.name]: input.value.trim() });
  for (const slider of all("[data-stops]")) {
    const name = nameOf(slider);
    let pause = null;
    const commit = () => {
      clearTimeout(pause);
      if ($(name).value !== state.get(name)) change({ [name]: $(name).value });
    };
    slider.oninput = () => {
      $(name).value = stopsOf(slider)[slider.value];
      paint(slider);
      clearTimeout(pause);
      pause = setTimeout(commit, DRAG_PAUSE_MS);
    };
    slider.onchange = commit;
  }
  showMenu(JSON.parse($("menu").textContent));
  $("more").open = all("#more [name]").some((input) => state.has(input.name)) && !state.has("lesson");
}

export function showMenu(groups) {
  const option = ([name, title]) => element("option", { value: name }, title);
  const entries = () => groups.map(([label, members]) => element("optgroup", { label }, ...members.map(option)));
  $("dataset").replaceChildren(...entries());
  $("add-dataset").replaceChildren(option(["", "Add a data set…"]), ...entries());
  showDatasetName(state.word("dataset"));
}

// `swept` names the setting that a sweep has taken over.
export function showControls(swept) {
  showDatasetName(state.word("dataset"));
  for (const input of all("[data-control] input[name]")) {
    if (input.type === "radio") input.checked = input.value === state.word(input.name);
    else input.value = state.get(input.name);
  }
  for (const slider of all("[data-stops]")) {
    const value = parseFloat(state.get(nameOf(slider)) || state.get("bins"));
    const distances = stopsOf(slider).map((stop) => Math.abs(stop - value));
    if (!isNaN(value)) slider.value = distances.indexOf(Math.min(...distances));
    paint(slider);
  }
  const embedded = state.isOn("embed") && state.word("controls").split(/[ ,]+/);
  for (const control of all("[data-control]")) {
    const name = control.dataset.control;
    control.hidden = name === swept || (embedded && !embedded.includes(name)) || (name === "show" && swept !== null);
    const isIdle = "boostingOnly" in control.dataset && state.word("learner") === "forest" && swept !== "learner";
    for (const input of all("input", control)) input.disabled = isIdle;
  }
  if (embedded) $("more").open = true;
  $("scale-line").textContent = config.scaleLines[state.word("scale")] ?? "";
  $("columns").hidden = !isOwnData(state.word("dataset"));
}

function paint(slider) {
  slider.style.setProperty("--filled", `${(100 * slider.value) / slider.max}%`);
  slider.ariaValueText = $(nameOf(slider)).value;
}

// Someone else's upload is in no menu, so it gets an entry while it is shown.
function showDatasetName(name, title = "Shared data") {
  $("dataset").querySelector(":scope > option")?.remove();
  if (![...$("dataset").options].some(({ value }) => value === name)) $("dataset").append(element("option", { value: name }, title));
  $("dataset").value = name;
}

export function showFacts({ name, rows, features, positives, classes, conflicting, bins, description, credit, notes }) {
  showDatasetName(state.word("dataset"), name);
  const term = (words, tip, kind = "") => element("span", { class: `term ${kind}`, tabindex: 0, "data-tip": tip }, words);
  const noise = conflicting
    ? term(`Noisy at ${plural(bins, "bin")}`, `${count(conflicting)} rows have a twin, the same in every bin, with the other label. No model can get both right.`, "noisy")
    : term(`Noiseless at ${plural(bins, "bin")}`, "No two rows that are the same in every bin have different labels, so a model could get every row right.");
  const balance = `${Math.round((100 * positives) / rows)}% ${className(classes[1])}`;
  const lines = [
    description && [description, credit && " ", credit && term("Source", credit)],
    [`${count(rows)} rows × ${plural(features, "feature")}`, " · ", term(balance, `The positive class is “${classes[1]}”: ${count(positives)} rows. The other is “${classes[0]}”.`)],
    [noise, notes.length > 0 && ` · ${plural(notes.length, "note")} in the report`],
  ];
  $("facts").replaceChildren(...lines.filter(Boolean).map((line) => element("p", {}, ...line)));
}
