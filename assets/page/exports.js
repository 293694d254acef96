// The Export menu. Pictures are drawn here, from the figure on the page; the server writes the rest.
import { $, all, element, setText } from "stage/dom.js";
import { SECONDS_PER_E_FOLD } from "stage/player.js";
import { themed } from "stage/plots.js";
import { reveal } from "stage/reveal.js";
import { linkToShare } from "./compare.js";
import { notify, request } from "./server.js";

const PNG_SCALE = 3;
const GIF_FRAME_MS = 80;
const GIF_REST_MS = 2500;

// `shown` gives the server's answer for the settings in force, once it has a picture.
export function connectExports(shown) {
  for (const button of all("[data-export]")) {
    button.onclick = async () => {
      $("export-menu").hidePopover();
      const kind = button.dataset.export;
      const answer = shown();
      if (!answer) return notify("There is nothing to export yet: no run with these settings has finished.");
      if (kind === "code") return showCode(answer);
      const label = $("export").lastChild;
      try {
        setText(label, "Working…");
        const file = await make(kind, answer, (share) => setText(label, `${Math.round(100 * share)}%`));
        save(file, `${fileName(answer)}.${kind}`);
      } catch (error) {
        notify(`The export failed. ${error.message}`);
      }
      setText(label, "Export");
    };
  }
  $("copy-link").onclick = () => copy(linkToShare(), $("copy-link").lastChild);
  for (const button of all("[data-copy]")) button.onclick = () => copy($(button.dataset.copy).textContent, button);
}

async function make(kind, { picture, asked }, progress) {
  if (!["svg", "png", "gif"].includes(kind)) return (await request(`export.${kind}?${asked}`)).blob();
  const plot = document.body.appendChild(element("div", { class: "light offstage", "aria-hidden": "true" }));
  try {
    const figure = { data: picture.plane.data, layout: { ...picture.plane.layout, ...picture.print } };
    const { data, layout, config } = themed(figure, plot, 1);
    layout.font.family = "Helvetica, Arial, sans-serif"; // a file cannot bring the page's own font along
    await Plotly.newPlot(plot, data, layout, config);
    if (kind === "gif") return await animate(plot, picture.rounds, progress);
    const options = { format: kind, width: layout.width, height: layout.height, scale: kind === "png" ? PNG_SCALE : 1 };
    return await (await fetch(await Plotly.toImage(plot, options))).blob();
  } finally {
    Plotly.purge(plot);
    plot.remove();
  }
}

async function animate(plot, rounds, progress) {
  const { GIFEncoder, quantize, applyPalette } = await import("../vendor/gifenc.js");
  const { width, height } = plot.layout;
  const pen = element("canvas", { width, height }).getContext("2d", { willReadFrequently: true });
  const [moving, labels] = all(".main-svg", plot);
  const moveTo = reveal(plot);
  labels.prepend(moving.querySelector("defs").cloneNode(true)); // the colour bar's gradient
  const still = await imageOf(labels);
  async function frame(time) {
    moveTo(time);
    pen.drawImage(await imageOf(moving), 0, 0);
    pen.drawImage(still, 0, 0);
    Object.assign(pen, { font: "bold 16px Helvetica, Arial, sans-serif", fillStyle: plot.layout.font.color });
    pen.fillText(`Round ${Math.floor(time)}`, plot.layout.margin.l, 19);
    return pen.getImageData(0, 0, width, height).data;
  }

  const palette = quantize(await frame(rounds), 255);
  const unchanged = palette.length;
  const steps = Math.ceil((1000 * SECONDS_PER_E_FOLD * Math.log(rounds)) / GIF_FRAME_MS);
  const gif = GIFEncoder();
  let before = null;
  for (let step = 0; step <= steps; step++) {
    const pixels = applyPalette(await frame(step < steps ? rounds ** (step / steps) : rounds), palette);
    // Later frames hold only what moved, which makes the file a tenth of the size.
    const changes = before ? pixels.map((pixel, at) => (pixel === before[at] ? unchanged : pixel)) : pixels;
    gif.writeFrame(changes, width, height, {
      delay: step < steps ? GIF_FRAME_MS : GIF_REST_MS,
      dispose: 1,
      ...(before ? { transparent: true, transparentIndex: unchanged } : { palette: [...palette, [0, 0, 0]] }),
    });
    before = pixels;
    progress(step / (steps + 1));
  }
  gif.finish();
  return new Blob([gif.bytes()], { type: "image/gif" });
}

async function imageOf(svg) {
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}` });
  await image.decode();
  return image;
}

function fileName({ picture, dataset, done, total }) {
  const subject = picture.series ? "comparison" : dataset.name.replace(/\.\w+$/, "");
  return `lmc-${subject}${String(done) === String(total) ? "" : "-unfinished"}`;
}

function save(file, name) {
  const href = URL.createObjectURL(file);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function showCode({ command, python }) {
  const src = linkToShare({ embed: 1, controls: "depth,rounds", present: null });
  $("code-command").textContent = command;
  $("code-python").textContent = python;
  $("code-iframe").textContent = element("iframe", { src, width: "100%", height: 600, title: "LMC Explorer" }).outerHTML;
  $("code").showModal();
}

async function copy(text, label) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    return void prompt("Copy this:", text); // browsers keep the clipboard from plain HTTP, as on a class's server
  }
  label.dataset.words ??= label.textContent;
  label.textContent = "Copied";
  setTimeout(() => (label.textContent = label.dataset.words), 1500);
}
