// Between Dash's controls and the link. Python draws the controls; this tells a user's change from its echo,
// and mends what the stock ones lack for a finger and a screen reader.
import { all, closest, one } from "../player/dom.js";
import { setProps } from "./display.js";
import { differences, find } from "./trees.js";

const SLIDE_PIXELS = 8; // how far sideways a finger moves before it slides and does not scroll

/** @type {unknown} the controls as Python last drew them, with what the user has changed since */
let shown = null;
let isMoreChosen = false;

/**
 * Dash takes as long over a component that has not changed, so it is given only what has.
 * @param {unknown} children
 */
export function showControls(children) {
  /** @type {(children: unknown) => Component} */
  const whole = (children) => ({ type: "Div", props: { id: "controls", children } });
  for (const [id, props] of differences(whole(shown), whole(children)) ?? [])
    setProps(id, structuredClone(props));
  shown = children;
}

/** @type {(id: string, value: Edit["value"]) => Edit | null} */
export function editOf(id, value) {
  const props = find(shown, id)?.props ?? {};
  if (value === null || value === undefined || JSON.stringify(props.value) === JSON.stringify(value))
    return null;
  props.value = value;
  if (!id.endsWith("-slider")) return { name: id, value };
  const name = id.slice(0, -"-slider".length);
  const stop = stopsOf(one(`#${id}`))[Number(value)];
  setProps(name, { value: stop });
  return editOf(name, stop);
}

/** @type {(slider: HTMLElement) => string[]} */
const stopsOf = (slider) => slider.closest("[data-stops]")?.getAttribute("data-stops")?.split(" ") ?? [];

/** @type {(node: Element, name: string, value: string | null) => void} */
function setAttribute(node, name, value) {
  if (node.getAttribute(name) === value) return;
  if (value === null) node.removeAttribute(name);
  else node.setAttribute(name, value);
}

// dcc.Slider takes no name, and dcc.RadioItems hides its real radio buttons inside the options of a list box.
function mend() {
  for (const thumb of all(".slider [role=slider]")) {
    setAttribute(thumb, "aria-label", thumb.closest("[data-label]")?.getAttribute("data-label") ?? "");
    setAttribute(thumb, "aria-valuetext", stopsOf(thumb)[Number(thumb.ariaValueNow)] ?? null);
  }
  for (const node of all(":is(.segments, .switch) :is([role=listbox], label)")) {
    for (const name of ["role", "aria-selected"]) setAttribute(node, name, null);
  }
  // A hidden field stands in for a dropdown's button, for Safari's sake. An explicit tabindex serves as well.
  for (const button of all("button.dash-dropdown")) setAttribute(button, "tabindex", "0");
  for (const list of all(".menu :is([role=dialog], [role=listbox])")) {
    setAttribute(list, "aria-label", list.closest(".menu")?.ariaLabel ?? "");
  }
  const more = document.querySelector("#more[data-used=true]");
  if (more && !isMoreChosen) setAttribute(more, "open", "");
}

/** @param {(isDragging: boolean) => void} onDrag */
export function connectControls(onDrag) {
  shown = structuredClone(dash_component_api.getLayout("controls").props.children);
  const watched = {
    subtree: true,
    childList: true,
    attributeFilter: ["aria-valuenow", "aria-selected", "data-used"],
  };
  const observer = new MutationObserver(mend);
  for (const part of all("#controls, #preview")) observer.observe(part, watched);
  mend();
  addEventListener("click", (event) => {
    isMoreChosen ||= Boolean(closest(event, "#more > summary"));
  });

  // dcc.Dropdown stays open after a click on the option that is already chosen.
  addEventListener("pointerup", (event) => {
    const chosen = closest(event, ".dash-dropdown-option.selected:has([type=radio])");
    chosen?.closest(".menu")?.querySelector("button")?.click();
  });

  /** @type {PointerEvent | null} */
  let press = null;
  let isSliding = false;
  addEventListener(
    "pointerdown",
    (event) => {
      if (!closest(event, ".slider")) return;
      [press, isSliding] = [event, event.pointerType !== "touch"];
      onDrag(true);
    },
    true,
  );
  addEventListener(
    "pointermove",
    (event) => {
      if (!press || isSliding) return;
      const across = Math.abs(event.clientX - press.clientX);
      isSliding = across > SLIDE_PIXELS && across > Math.abs(event.clientY - press.clientY);
      if (!isSliding) event.stopPropagation();
    },
    true,
  );
  for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, () => {
      if (press) onDrag(false);
      press = null;
    });
  }
}
