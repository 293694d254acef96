// The plane as an SVG, PNG or GIF file: light, captioned, and with a legend.
import { SECONDS_PER_E_FOLD } from "./cursor.js";
import { all, canvas, one } from "./dom.js";
import { count } from "./format.js";
import { CONFIG, paletteAt, themed, tidyShapes } from "./plots.js";
import { reveal } from "./reveal.js";

export const PICTURE_KINDS = ["svg", "png", "gif"];
const FONT = "Helvetica, Arial, sans-serif"; // a file cannot bring the page's own font along
const PNG_SCALE = 3;
const GIF_FRAME_MS = 80;
const GIF_REST_MS = 2500;

/**
 * A still shows the journey up to `round`, or all of it; a GIF always plays all of it.
 * @type {(kind: string, content: Content, round: number | null, progress: (share: number) => void) => Promise<Blob>}
 */
export async function pictureFile(kind, { plane, print, rounds, unit, still }, round, progress) {
  if (still && kind === "gif") throw new Error("This figure does not move. Save it as PNG or SVG.");
  const node = Object.assign(document.createElement("div"), {
    className: "light offscreen",
    ariaHidden: "true",
  });
  document.body.append(node);
  try {
    const { data, layout } = themed(
      { data: plane.data, layout: { ...plane.layout, ...print } },
      paletteAt(node),
      1,
    );
    layout.font.family = FONT;
    if (round && kind !== "gif")
      layout.annotations.push(label(`${unit} ${count(round)} of ${count(rounds)}`));
    const plot = await Plotly.react(node, data, layout, CONFIG);
    tidyShapes(plot, layout.shapes?.length ?? 0);
    if (kind === "gif") return await animate(plot, rounds, unit, progress);
    if (round) reveal(plot)(round);
    // Other programs know no CSS variables.
    for (const part of all("[style*='--ahead']", plot)) part.style.opacity = getComputedStyle(part).opacity;
    const svg = Plotly.Snapshot.toSVG(plot);
    node.remove(); // Plotly has left placeholders in its styles, which the browser would try to fetch
    if (kind === "svg") return new Blob([svg], { type: "image/svg+xml" });
    const pen = canvas(PNG_SCALE * layout.width, PNG_SCALE * layout.height);
    pen.drawImage(await imageOf(svg), 0, 0, pen.canvas.width, pen.canvas.height);
    return await new Promise((resolve, reject) => {
      pen.canvas.toBlob((png) => (png ? resolve(png) : reject(new Error("The browser made no picture."))));
    });
  } finally {
    Plotly.purge(node);
    node.remove();
  }
}

/** @type {(words: string) => Attributes} */
const label = (words) => ({
  text: `<b>${words}</b>`,
  font: { size: 15 },
  showarrow: false,
  ...{ xref: "paper", x: 1, xanchor: "right", yref: "paper", y: 1, yanchor: "bottom" },
});

/**
 * The time of each frame of a GIF, at the player's usual speed.
 * @type {(rounds: number) => number[]}
 */
export function frameTimes(rounds) {
  const steps = Math.ceil((1000 * SECONDS_PER_E_FOLD * Math.log(rounds)) / GIF_FRAME_MS);
  return [...Array.from({ length: steps }, (_, step) => rounds ** (step / steps)), rounds];
}

/** @type {(plot: PlotlyElement, rounds: number, unit: string, progress: (share: number) => void) => Promise<Blob>} */
async function animate(plot, rounds, unit, progress) {
  const { width, height, font, margin } = plot.layout;
  const pen = canvas(width, height);
  const [moving, labels] = all(".main-svg", plot);
  const moveTo = reveal(plot);
  labels.prepend(one("defs", moving).cloneNode(true)); // the colour bar's gradient
  const still = await imageOf(labels);
  /** @param {number} time */
  async function paint(time) {
    moveTo(time);
    pen.drawImage(await imageOf(moving), 0, 0);
    pen.drawImage(still, 0, 0);
    Object.assign(pen, { font: `bold 16px ${FONT}`, fillStyle: font.color });
    pen.fillText(`${unit} ${count(Math.floor(time))}`, margin.l, 19);
    return pen.getImageData(0, 0, width, height);
  }
  return gifOf(frameTimes(rounds), paint, progress);
}

/**
 * The last frame should have every colour, since it gives the palette.
 * @type {(times: number[], paint: (time: number) => Promise<ImageData>, progress: (share: number) => void) => Promise<Blob>}
 */
export async function gifOf(times, paint, progress) {
  const { GIFEncoder, quantize, applyPalette } = await import("../vendor/gifenc.js");
  const palette = quantize((await paint(times[times.length - 1])).data, 255);
  const unchanged = palette.length;
  const gif = GIFEncoder();
  /** @type {Uint8Array | null} */
  let before = null;
  for (const [step, time] of times.entries()) {
    const { data, width, height } = await paint(time);
    const pixels = applyPalette(data, palette);
    const last = before;
    // Later frames hold only what moved, which makes the file a tenth of the size.
    const changes = last ? pixels.map((pixel, at) => (pixel === last[at] ? unchanged : pixel)) : pixels;
    gif.writeFrame(changes, width, height, {
      delay: step < times.length - 1 ? GIF_FRAME_MS : GIF_REST_MS,
      dispose: 1,
      ...(last ? { transparent: true, transparentIndex: unchanged } : { palette: [...palette, [0, 0, 0]] }),
    });
    before = pixels;
    progress(step / times.length);
  }
  gif.finish();
  return new Blob([gif.bytes()], { type: "image/gif" });
}

/** @type {(svg: Element | string) => Promise<HTMLImageElement>} */
export async function imageOf(svg) {
  const text = typeof svg === "string" ? svg : new XMLSerializer().serializeToString(svg);
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  return image;
}
