// What moves in the side panels: the cursor, the histogram's bars and the decision surface.
// Each function takes a drawn panel and gives a function that shows it at a time.
import { $, className, count, element, placeOf, setText, shape } from "stage/dom.js";

export const follow = (name, ...rest) => ({ histogram, surface }[name] ?? cursor)($(name), ...rest);

const layer = (plot, which) => plot.parentNode.querySelector(`.${which}`);

function inflate({ deflated }) {
  const bytes = Uint8Array.from(atob(deflated), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

// Long experiments keep only some rounds of run 1, so these panels say which one they show.
function byKeptRound(plot, rounds, paint) {
  let shown = null;
  return (time) => {
    const place = placeOf(rounds, time);
    if (place === shown) return;
    paint((shown = place));
    setText($(`${plot.id}-round`), `round ${count(rounds[place])}`);
  };
}

function cursor(plot, figure, { seek }) {
  const over = layer(plot, "over");
  const line = element("div", { class: "cursor" });
  const [low, high] = figure.layout.xaxis.range;
  over.replaceChildren(line);
  const scrub = (event) => {
    const { left, width } = over.getBoundingClientRect();
    if (event.buttons === 1) seek(10 ** (low + ((event.clientX - left) / width) * (high - low)));
  };
  plot.parentNode.classList.add("seeks");
  plot.parentNode.onpointerdown = plot.parentNode.onpointermove = scrub;
  return (time) => (line.style.transform = `translateX(${(100 * (Math.log10(time) - low)) / (high - low)}%)`);
}

async function histogram(plot, figure, { classes }) {
  const counts = new Uint32Array(await inflate(figure.counts));
  const levels = figure.counts.shape[1];
  const [[left, right], [bottom, top]] = [figure.layout.xaxis.range, figure.layout.yaxis.range];
  const bars = ["negative", "positive"].map((name) => shape("path", { class: name }));
  layer(plot, "over").replaceChildren(
    shape("svg", { viewBox: `${left} ${-top} ${right - left} ${top - bottom}`, preserveAspectRatio: "none" }, ...bars),
    ...classes.map((name, label) => element("span", { class: `class-name ${label ? "positive" : "negative"}` }, className(name))),
  );
  const width = 2 / levels;
  const sizes = [0, 0];
  for (let cell = 0; cell < 2 * levels; cell++) sizes[cell % 2] += counts[cell];
  return byKeptRound(plot, figure.rounds, (place) =>
    bars.forEach((bar, label) => {
      let outline = "";
      for (let level = 0; level < levels; level++) {
        const height = Math.sqrt(counts[2 * (place * levels + level) + label] / sizes[label]);
        if (height) outline += `M${level * width - 1},0v${label ? -height : height}h${width}V0z`;
      }
      bar.setAttribute("d", outline);
    }),
  );
}

async function surface(plot, figure) {
  const shades = new Uint8Array(await inflate(figure.shades));
  const [, height, width] = figure.shades.shape;
  const canvas = element("canvas", { width, height });
  const image = new ImageData(width, height);
  const hues = ["--negative", "--positive"].map((name) =>
    getComputedStyle(plot).getPropertyValue(name).match(/\w\w/g).map((pair) => parseInt(pair, 16)),
  );
  const palette = Uint8Array.from({ length: 1024 }, (_, at) => {
    const lean = (at >> 2) - 127.5;
    return hues[Number(lean > 0)][at % 4] ?? 0.75 * Math.abs(lean);
  });
  const [colours, pixels] = [new Uint32Array(palette.buffer), new Uint32Array(image.data.buffer)];
  layer(plot, "under").replaceChildren(canvas);
  return byKeptRound(plot, figure.rounds, (place) => {
    for (let at = 0; at < pixels.length; at++) pixels[at] = colours[shades[place * pixels.length + at]];
    canvas.getContext("2d").putImageData(image, 0, 0);
  });
}
