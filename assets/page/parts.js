// Places what a view has drawn: the picture goes to the player, data to the view's scripts, and the rest to Dash.
import { setProps } from "./display.js";

/** @typedef {import("../player/player.js").Player} Player */

/** @type {Map<string, Promise<ViewScript | null>>} */
const loaded = new Map();

/** @type {(href: string, player: Player, page: {edit(edit: Edit): void}) => Promise<ViewScript | null>} */
async function load(href, player, page) {
  if (href.endsWith(".css")) {
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
    await new Promise((resume) =>
      Object.assign(document.head.appendChild(link), { onload: resume, onerror: resume }),
    );
    return null;
  }
  const script = await import(new URL(href, location.href).href);
  script.connect(player, page);
  return script;
}

/** @type {Promise<unknown>} */
let ready = Promise.resolve();

/**
 * `onPlaced` is called as soon as the player knows the picture; the promise is kept when all is drawn.
 * @type {(parts: Answer["parts"], assets: string[], player: Player, page: {edit(edit: Edit): void},
 *   onPlaced: () => void) => Promise<void>}
 */
export async function showParts(parts, assets, player, page, onPlaced) {
  for (const href of assets) if (!loaded.has(href)) loaded.set(href, load(href, player, page));
  const loading = ready.then(() => Promise.all(assets.map((href) => loaded.get(href))));
  ready = loading.catch(() => {}); // so that a later answer cannot be overtaken by this one
  const scripts = await loading;
  const drawn = Object.entries(parts).flatMap(([name, value]) => {
    const [id, prop] = name.split(".");
    if (name === "picture.data") return player.show(/** @type {Content} */ (value));
    return prop === "data"
      ? scripts.map((script) => script?.show(name, value))
      : setProps(id, { [prop]: value });
  });
  onPlaced();
  await Promise.all(drawn);
}
