// The player in the dashboard. Dash owns the markup, so parts and figures go to it as props: once for each
// picture, and never for a frame.
import { all, nextTask, one, until } from "./dom.js";
import { Player } from "./player.js";
import { CONFIG } from "./plots.js";

let revision = 0;

/** @type {Host} */
export const dashHost = {
  async fill(part, children) {
    dash_clientside.set_props(part.id, { children });
    await nextTask(); // React has rendered by then
  },

  async draw({ id }, { data, layout }) {
    const datarevision = ++revision;
    dash_clientside.set_props(id, { figure: { data, layout: { ...layout, datarevision } }, config: CONFIG });
    await until(() => {
      const [plot] = /** @type {PlotlyElement[]} */ (all(`#${id} .js-plotly-plot:not(.dash-graph--pending)`));
      return plot?.layout?.datarevision === datarevision;
    });
  },
};

/** @type {Promise<Player> | undefined} */
let player;

/** The player of `components.results()`, once Dash has rendered it. */
export function playerOnPage() {
  player ??= until(() => document.getElementById("results")).then(
    () => new Player(one("#results"), dashHost),
  );
  return player;
}
