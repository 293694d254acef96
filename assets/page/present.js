// Present mode and embedding: the same page, with less around it.
import { $ } from "stage/dom.js";
import { isShortcut } from "stage/player.js";
import { state } from "./state.js";

export function connectPresenting(change) {
  const present = (isOn) => change({ present: isOn ? 1 : null });
  $("present").onclick = () => {
    present(true);
    document.documentElement.requestFullscreen?.().catch(() => {}); // a refusal leaves a usable window
  };
  $("leave").onclick = () => {
    present(false);
    if (document.fullscreenElement) document.exitFullscreen();
  };
  document.onfullscreenchange = () => document.fullscreenElement || present(false);

  const next = (values, value, by) => values.at((values.indexOf(value) + by) % values.length);
  const cycle = (name, selector, by) => {
    const values = [...document.querySelectorAll(selector)].map(({ value }) => value);
    const input = document.querySelector(`[name=${name}]`);
    if (input.type === "radio") return change({ [name]: next(values, state.word(name), by) });
    input.value = next(values, state.word(name), by);
    input.dispatchEvent(new Event("change"));
  };
  const deepen = (by) => {
    $("depth-slider").stepUp(by);
    change({ depth: $("depth-slider").dataset.stops.split(" ")[$("depth-slider").value] });
  };
  addEventListener("keydown", (event) => {
    const by = event.shiftKey ? -1 : 1;
    const presenting = {
      escape: $("leave").onclick,
      p: $("leave").onclick,
      arrowup: () => deepen(1),
      arrowdown: () => deepen(-1),
      s: () => cycle("scale", "[name=scale]", by),
      d: () => cycle("dataset", "#dataset option", by),
    };
    const action = (state.isOn("present") ? presenting : { p: $("present").onclick })[event.key?.toLowerCase()];
    if (!action || !isShortcut(event)) return;
    event.preventDefault();
    action();
  });
}

export function showArrangement() {
  const { classList } = document.documentElement;
  classList.toggle("present", state.isOn("present"));
  classList.toggle("embed", state.isOn("embed"));
  classList.toggle("bare", state.isOn("embed") && !state.get("controls") && !state.has("lesson"));
  $("presenting").hidden = !state.isOn("present");
}
