// Shows a picture made in Python, at the player's round. It computes no statistics and makes no requests,
// so the dashboard and an exported page share it.
import { $, all, count, percent, plural, setText } from "stage/dom.js";
import { follow } from "stage/panels.js";
import { isShortcut, Player } from "stage/player.js";
import { drawPlot } from "stage/plots.js";
import { reveal } from "stage/reveal.js";
import { showClaims, showComparison, showLegend, showNumbers } from "stage/tables.js";
import { enableTips } from "stage/tips.js";

export class Stage {
  picture = null;
  player = new Player((time) => this.#moveTo(time));
  #movers = new Map();
  #drawing = Promise.resolve();
  #sizes = "";

  constructor() {
    enableTips();
    $("show-numbers").onclick = () => this.picture && showNumbers(this.picture.numbers);
    addEventListener("keydown", (event) => {
      if (/^[1-5]$/.test(event.key) && isShortcut(event)) all("#legend button")[event.key - 1]?.click();
    });
    const resized = new ResizeObserver(() => this.#measure() !== this.#sizes && this.#redraw());
    for (const frame of all(".frame")) resized.observe(frame);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.#redraw();
  }

  // `name` gives the content of the first cell of each row of a comparison.
  async show(picture, name = (label) => [label]) {
    this.picture = picture;
    const comparing = Boolean(picture.series);
    $("stage").classList.toggle("comparing", comparing);
    $("stage").classList.remove("waiting");
    $("claims-panel").hidden = $("show-numbers").hidden = comparing;
    $("comparison-panel").hidden = !comparing;
    $("aside").hidden = !picture.aside;
    $("aside").textContent = picture.aside;
    for (const plot of all(".panel .plot")) plot.closest(".panel").hidden = !picture.panels[plot.id];
    showLegend(picture, (round) => this.player.seek(round));
    if (comparing) showComparison(picture.series, name);
    else showClaims(picture.claims);
    this.player.setRounds(picture.rounds);
    await this.#redraw();
  }

  #measure() {
    return all(".frame").map((frame) => `${frame.clientWidth}x${frame.clientHeight}`).join();
  }

  // One drawing at a time: Plotly's steps must not interleave.
  #redraw() {
    this.#sizes = this.#measure();
    return (this.#drawing = this.#drawing.catch(console.error).then(() => this.picture && this.#draw(this.picture)));
  }

  async #draw({ plane, panels, classes }) {
    await drawPlot($("plane"), plane);
    this.#adopt("plane", reveal($("plane")));
    await new Promise((resume) => setTimeout(resume)); // lets the plane be painted first
    const visible = Object.keys(panels).filter((name) => $(name).parentNode.clientWidth);
    for (const name of this.#movers.keys()) if (name !== "plane" && !visible.includes(name)) this.#movers.delete(name);
    await Promise.all(
      visible.map(async (name) => {
        await drawPlot($(name), panels[name]);
        this.#adopt(name, await follow(name, panels[name], { classes, seek: (round) => this.player.seek(round) }));
      }),
    );
  }

  #adopt(name, move) {
    this.#movers.set(name, move);
    move(this.player.time);
  }

  #moveTo(time) {
    if (!this.picture) return;
    for (const move of this.#movers.values()) move(time);
    const { numbers, sentences, situations, series } = this.picture;
    const round = Math.floor(time);
    const number = (name) => (numbers[name] ? percent(numbers[name][round - 1]) : "unknown");
    const [headline, rest] = series
      ? [`${plural(series.length, "experiment")} side by side.`, "Each path starts at its own symbol and heads for its own star."]
      : sentences[situations[round - 1]];
    setText($("headline"), `Round ${count(round)}: ${headline}`);
    setText($("sentence"), rest.replace(/{(\w+)}/g, (_, name) => number(name)));
    if (numbers) for (const output of all("[data-number]")) setText(output, number(output.dataset.number));
  }
}
