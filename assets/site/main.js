// A published site: follows a link by loading the parts that Python drew for it. Nothing is computed here.
import { connectLessons } from "../lesson/lesson.js";
import { cueFor } from "../page/cues.js";
import { notify } from "../page/display.js";
import { connectExports } from "../page/exports.js";
import { withPlace, writeAddress } from "../page/memory.js";
import { connectPresenting } from "../page/present.js";
import { connectSharing } from "../page/sharing.js";
import { all, closest, one } from "../player/dom.js";
import { inflate } from "../player/layers.js";
import { Player } from "../player/player.js";
import { startPlotly, staticHost } from "../player/static.js";
import { lookUp } from "./lookup.js";
import { address } from "./snippets.js";

/** @typedef {{parts: Record<string, unknown>, scripts: string[], round: number | null, name: string}} Shown */

const KEPT = ["present", "embed", "controls", "speed"]; // from link to link
const index = JSON.parse(one("#index").textContent);
const [app, status] = [one("#app"), one("#status")];
const player = new Player(one("#results"), staticHost);
const { cursor } = player;
/** @type {Map<string, Promise<ViewScript>>} */
const scripts = new Map();
/** @type {Map<string, unknown>} */
const placed = new Map();
/** @type {(Shown & {journey: string}) | null} */
let shown = null;
let opened = 0;

const here = () => new URLSearchParams(location.search);
/** @type {(name: string) => boolean} */
const isOn = (name) => !["", "0", "false", "no"].includes((here().get(name) ?? "").toLowerCase());

/**
 * A script is all that a page on a disk may load.
 * @type {(name: string) => Promise<Shown>}
 */
async function load(name) {
  const script = Object.assign(document.createElement("script"), { src: `pages/${name}.js`, deflated: "" });
  await new Promise((onload, onerror) =>
    Object.assign(document.head.appendChild(script), { onload, onerror }),
  );
  script.remove();
  return new Response(await inflate(script)).json();
}

/** @type {(name: string) => Promise<ViewScript>} */
function viewScript(name) {
  const connected = async () => {
    const script = await import(name);
    script.connect(player);
    return script;
  };
  const loading = scripts.get(name) ?? connected();
  scripts.set(name, loading);
  return loading;
}

/** @param {"load" | "follow"} cause */
async function open(cause) {
  const [link, number] = [here(), ++opened];
  const { page, missing } = lookUp(index, link);
  status.dataset.state = "running";
  app.classList.add("stale");
  const [own, drawing] = await Promise.all(page.files.map(load)).catch(() => []);
  const views = await Promise.all(own?.scripts.map(viewScript) ?? []);
  if (number !== opened) return;
  if (!own) {
    status.dataset.state = "error";
    return notify("This page could not be loaded. The site may have been rebuilt.", [
      "Reload",
      () => location.reload(),
    ]);
  }
  const lacking = `This site does not have ${missing.join(", ")}, which needs the full dashboard.`;
  notify(missing.length ? `${lacking} This is the nearest that it has.` : "");

  const parts = Object.entries({ ...own.parts, ...drawing.parts });
  const focused = document.activeElement?.closest("[data-control]")?.id;
  for (const [name, value] of parts) if (!name.endsWith(".data")) place(name, value);
  if (focused) all(`#${focused} :is(select, [aria-current=true])`)[0]?.focus({ preventScroll: true });
  arrange();
  const journey = [page.files[1], page.values.lesson, page.values.step].join();
  const [isPaused, isNewJourney] = [cursor.pausedRound !== null, journey !== shown?.journey];
  const drawn = parts.flatMap(([name, value]) => {
    if (name === "picture.data") return player.show(/** @type {Content} */ (value));
    return name.endsWith(".data") ? views.map((view) => view.show(name, value)) : [];
  });
  shown = { ...own, journey };

  const round = Number(link.get("round")?.replaceAll(",", "")) || own.round;
  cursor.setSpeed(Number(link.get("speed")));
  const situation = { cause, isNewJourney, isPaused, keepsRound: false, isDragging: false };
  cueFor({ query: String(link), round, is_reveal: link.has("answer") }, situation)?.(cursor);
  await Promise.all(drawn);
  if (number !== opened) return;
  status.dataset.state = "done";
  writePlace();
}

/** @type {(name: string, value: unknown) => void} */
function place(name, value) {
  const [id, property] = name.split(".");
  if (property !== "children")
    return one(`#${id}`).setAttribute(property.replace("className", "class"), `${value}`);
  // A view's scripts hold on to its layout.
  if (value !== placed.get(name) || id !== "own-layout") staticHost.fill(one(`#${id}`), value);
  placed.set(name, value);
}

/** The part of a link that only arranges the page, and so has no page of its own. */
function arrange() {
  const wanted = (here().get("controls") ?? "").split(/[\s,]+/);
  const controls = all("[data-control]");
  for (const control of controls)
    control.hidden = isOn("embed") && !wanted.includes(control.dataset.control ?? "");
  app.classList.toggle("present", isOn("present"));
  app.classList.toggle("embed", isOn("embed"));
  app.classList.toggle(
    "bare",
    isOn("embed") && !app.matches(".in-lesson") && controls.every((each) => each.hidden),
  );
}

/** @param {string} href */
function follow(href) {
  const link = new URL(href, location.href).searchParams;
  for (const [name, value] of here()) if (KEPT.includes(name)) link.set(name, value);
  writeAddress(String(link), true);
  open("follow");
}

function writePlace() {
  if (status.dataset.state !== "done") return;
  writeAddress(withPlace(location.search.slice(1), cursor.playing ? null : cursor.round, cursor.speed));
}

/** Present mode's keys: each steps a control that the site has. @param {Edit} edit */
function edit({ name, value, by }) {
  if (!by) {
    const link = here();
    if (value) link.set(name, String(value));
    else link.delete(name);
    writeAddress(String(link));
    return arrange();
  }
  const options = all(`[data-control=${name}] :is(option, .stops a)`);
  const next = options[options.findIndex((each) => each.matches(":checked, [aria-current=true]")) + by];
  const option = next ?? (name === "depth" ? null : options.at(by > 0 ? 0 : -1));
  if (option) follow(option.dataset.href ?? option.getAttribute("href") ?? "");
}

addEventListener("click", (event) => {
  const href = closest(event, "a[href^='?'], a[href^='index.html']")?.getAttribute("href");
  if (href && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    if (event.detail < 2) follow(href); // by the second click of a double one, another link may be in this place
  }
});
addEventListener("change", (event) => {
  const href = closest(event, "#controls select")?.querySelector(":checked")?.getAttribute("data-href");
  if (href) follow(href);
});
addEventListener("popstate", () => open("load"));
cursor.onSettle(writePlace);
await startPlotly(/** @type {HTMLElement & Packed} */ (one("#plotly")));
connectLessons(player);
connectPresenting(edit);
const sharing = () => shown && { href: location.search, query: "", name: shown.name };
connectExports(player, sharing, notify);
connectSharing(
  cursor,
  () => sharing() ?? undefined,
  () => address(one("#code-iframe"), cursor.pausedRound),
);
open("load");
