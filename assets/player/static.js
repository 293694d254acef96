// The player in a page with no Dash. Its parts are the same components, which Python has rendered and escaped.
import { one } from "./dom.js";
import { inflate } from "./layers.js";
import { Player } from "./player.js";
import { CONFIG } from "./plots.js";

/** @type {Host} */
export const staticHost = {
  async fill(part, children) {
    for (const plot of part.querySelectorAll(".js-plotly-plot")) Plotly.purge(plot);
    part.innerHTML = String(children);
  },

  async draw(graph, { data, layout }) {
    await Plotly.react(one("div", graph), data, layout, CONFIG);
  },
};

/** @param {{deflated: string}} library */
export async function startPlotly(library) {
  const text = new TextDecoder().decode(await inflate(library));
  document.head.append(Object.assign(document.createElement("script"), { text }));
}

/**
 * Plays content from its start, or shows it paused at a round.
 * @type {(root: HTMLElement, content: Content, round?: number | null) => Promise<Player>}
 */
export async function play(root, content, round = null) {
  const player = new Player(root, staticHost);
  const drawn = player.show(content);
  if (round) player.cursor.seek(round);
  await drawn;
  if (!round) player.cursor.replay();
  return player;
}
