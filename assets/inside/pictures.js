// The view as a PNG or GIF file: the headline, the three pictures and the tree, light and captioned.
import { canvas } from "../player/dom.js";
import { frameTimes, gifOf, imageOf } from "../player/pictures.js";
import { diagramOf } from "./diagram.js";
import { paintPicture } from "./maps.js";
import { paintHistory, rowWords } from "./rows.js";
import { dot, styleAt, write } from "./sheet.js";
import { PICTURES } from "./view.js";

const FONT = "Helvetica, Arial, sans-serif"; // the tree is drawn as an image, which cannot use the page's font
const [WIDTH, HEIGHT, MARGIN] = [1080, 690, 18];
const [MAPS_TOP, MAPS_HEIGHT, LOWER_TOP, LOWER_HEIGHT, TREE_WIDTH] = [104, 300, 436, 216, 680];
const PNG_SCALE = 3;

/**
 * @type {(view: import("./view.js").InsideView, player: import("../player/player.js").Player, kind: string,
 *   round: number | null, progress: (share: number) => void) => Promise<Blob>}
 */
export async function pictureFile(view, player, kind, round, progress) {
  if (view.pad?.state.needs) throw new Error("The drawing has too few points.");
  const light = document.body.appendChild(
    Object.assign(document.createElement("div"), { className: "light" }),
  );
  const scale = kind === "png" ? PNG_SCALE : 1;
  const pen = canvas(scale * WIDTH, scale * HEIGHT);
  const sheet = { ...styleAt(light), pen, width: WIDTH, height: HEIGHT, unit: 1, font: FONT };
  pen.scale(scale, scale);
  /** @param {number} time */
  async function paint(time) {
    await paintPage(sheet, view.at(Math.floor(time)), player.content?.title ?? "");
    return pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height);
  }
  try {
    const { rounds } = player.cursor;
    if (kind === "gif") return await gifOf(frameTimes(rounds), paint, progress);
    await paint(round ?? rounds);
    return await new Promise((resolve, reject) => {
      pen.canvas.toBlob((png) => (png ? resolve(png) : reject(new Error("The browser made no picture."))));
    });
  } finally {
    light.remove();
  }
}

/** @type {(sheet: Sheet, shown: import("./recording.js").Shown, caption: string) => Promise<void>} */
async function paintPage(sheet, shown, caption) {
  const { pen } = sheet;
  const { round, recording } = shown;
  const { titles, classes } = recording.given;
  /** @type {(words: string, x: number, y: number, size: number, most: number, colour?: string) => void} */
  const put = (words, x, y, size, most, colour = "muted") =>
    write(sheet, words, x, y, { size, most, colour, align: "left", weight: colour === "muted" ? 400 : 700 });
  /** @type {(x: number, y: number, width: number, height: number, paint: (part: Sheet) => void) => void} */
  function within(x, y, width, height, paint) {
    pen.save();
    pen.translate(x, y);
    paint({ ...sheet, width, height });
    pen.restore();
  }

  pen.fillStyle = sheet.colourOf("card");
  pen.fillRect(0, 0, WIDTH, HEIGHT);
  put(round.headline, MARGIN, 24, 20, 860, "ink");
  put(round.sentence, MARGIN, 48, 13, WIDTH - 2 * MARGIN);
  if (round.total)
    write(sheet, `Total weight ${round.total}`, WIDTH - MARGIN, 24, { size: 13, align: "right" });
  const width = (WIDTH - MARGIN) / 3;
  const headings = [
    ["Before", titles.before],
    [`+  ${titles.step_title}`, titles.step],
    ["=  After", titles.after],
  ];
  for (const [place, name] of PICTURES.entries()) {
    const x = place * width + 6;
    put(headings[place][0], x + 36, MAPS_TOP - 27, 15, width - 44, "ink");
    put(headings[place][1], x + 36, MAPS_TOP - 10, 11, width - 44);
    within(x, MAPS_TOP, width, MAPS_HEIGHT, (part) => paintPicture(part, name, shown));
  }
  let x = MARGIN + 28;
  for (const [name, colour] of classes) {
    dot(sheet, x, LOWER_TOP - 20, 4.5, colour);
    put(name, x + 9, LOWER_TOP - 20, 12, 700 / classes.length);
    x += Math.min(700 / classes.length, pen.measureText(name).width) + 28;
  }
  put(
    `Hollow: test rows.${recording.flipped.size ? "  ×: a flipped label." : ""}`,
    x,
    LOWER_TOP - 20,
    12,
    260,
  );
  const tree = diagramOf({ ...sheet, width: TREE_WIDTH, height: LOWER_HEIGHT }, shown, 0);
  pen.drawImage(await imageOf(tree), MARGIN, LOWER_TOP);
  const [left, room] = [TREE_WIDTH + 2 * MARGIN, WIDTH - TREE_WIDTH - 3 * MARGIN];
  put(rowWords(shown).join(": "), left, LOWER_TOP + 12, 13, room, "test");
  within(left, LOWER_TOP + 26, room, LOWER_HEIGHT - 26, (part) => paintHistory(part, shown));
  put(`Run 1 of ${caption}`, MARGIN, HEIGHT - 16, 12, WIDTH - 2 * MARGIN);
}
