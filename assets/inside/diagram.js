// The tree as a diagram: as many levels as fit, from any node down.
import { shape } from "../player/dom.js";
import { count } from "../player/format.js";
import { effectOf, leadsTo } from "./recording.js";
import { fitted } from "./sheet.js";

const LEAF_WIDTH = 48; // the least, and like all lengths here in units of a pixel at the usual type size
const LEVEL_HEIGHT = 46;

/**
 * The nodes on show. `place` counts the columns of those that end the diagram, and `room` is a node's share.
 * @typedef {{node: number, depth: number, place: number, room: number, parent?: Placed, isEnd: boolean}} Placed
 * @type {(tree: TreeNode[], top: number, levels: number) => Placed[]}
 */
export function arrange(tree, top, levels) {
  /** @type {Placed[]} */
  const placed = [];
  let columns = 0;
  /** @type {(node: number, depth: number, parent?: Placed) => Placed} */
  function add(node, depth, parent) {
    const isEnd = !tree[node].question || depth === levels;
    const own = { node, depth, place: columns + 0.5, room: 1, parent, isEnd };
    placed.push(own);
    if (isEnd) columns++;
    else {
      const [yes, no] = [node + 1, tree[node + 1].end].map((child) => add(child, depth + 1, own));
      Object.assign(own, { place: (yes.place + no.place) / 2, room: yes.room + no.room });
    }
    return own;
  }
  add(top, 0);
  return placed;
}

/** The most levels that fit. @type {(tree: TreeNode[], top: number, width: number, height: number) => Placed[]} */
function fitting(tree, top, width, height) {
  for (let levels = Math.floor((height - 42) / LEVEL_HEIGHT); levels > 1; levels--) {
    const placed = arrange(tree, top, levels);
    if (placed[0].room * LEAF_WIDTH <= width) return placed;
  }
  return arrange(tree, top, 1);
}

/**
 * Its colours are written out, so that it can be put in a file. The sheet's pen only measures text.
 * @type {(sheet: Sheet, shown: import("./recording.js").Shown, top: number) => SVGElement}
 */
export function diagramOf(sheet, { recording: { given }, round: { tree, leaves }, row }, top) {
  const { pen, font, colourOf } = sheet;
  // It shrinks until two questions in a row fit, and a tree of one question may grow.
  const greatest = sheet.unit * (tree.length === 3 ? 1.3 : 1);
  const unit = Math.max(
    0.75,
    Math.min(greatest, sheet.width / (4.5 * LEAF_WIDTH), sheet.height / (3 * LEVEL_HEIGHT)),
  );
  const [width, height] = [sheet.width / unit, sheet.height / unit];
  const drawing = shape("svg", {
    width: sheet.width,
    height: sheet.height,
    viewBox: `0 0 ${width} ${height}`,
  });
  drawing.setAttribute("font-family", font);
  if (!tree.length) return drawing;
  const placed = fitting(tree, top, width, height);
  const column = Math.min(width / placed[0].room, 190);
  const deepest = Math.max(1, ...placed.map(({ depth }) => depth));
  const drop = Math.max(0, Math.min(110, (height - 52) / deepest));
  const first = 20 + 0.4 * (height - 52 - deepest * drop);
  /** @type {(each: Placed) => number[]} */
  const centre = ({ place, depth }) => [
    width / 2 + (place - placed[0].room / 2) * column,
    first + depth * drop,
  ];
  /** @type {(node: number) => boolean} */
  const isOnPath = (node) => leadsTo(tree, node, leaves[row]);

  /** @type {(words: string, x: number, y: number, size: number, weight: number, colour: string) => SVGElement} */
  function text(words, x, y, size, weight, colour) {
    const type = {
      "font-size": size,
      "font-weight": weight,
      fill: colourOf(colour),
      "text-anchor": "middle",
    };
    return Object.assign(shape("text", { x, y: y + 0.35 * size, ...type }), { textContent: words });
  }

  /** @type {(each: Placed, parent: Placed) => SVGElement[]} */
  function branch(each, parent) {
    const [[x0, y0], [x1, y1]] = [centre(parent), centre(each)];
    const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2 + 1];
    const d = `M${x0},${y0 + 8}C${x0},${y} ${x1},${y} ${x1},${y1 - 8}`;
    const thickness = 1.5 + (9 * tree[each.node].rows) / tree[top].rows;
    const parts = [
      shape("path", { d, fill: "none", stroke: colourOf("edge"), "stroke-width": thickness, opacity: 0.35 }),
    ];
    if (isOnPath(each.node))
      parts.push(shape("path", { d, fill: "none", stroke: colourOf("test"), "stroke-width": 2 }));
    if (drop < 58 && parent.depth) return parts;
    const answer = text(
      each.node === parent.node + 1 ? "yes" : "no",
      x,
      y,
      11,
      550,
      isOnPath(each.node) ? "test" : "muted",
    );
    for (const [name, value] of [
      ["stroke", colourOf("card")],
      ["stroke-width", "5"],
      ["paint-order", "stroke"],
      ["stroke-linejoin", "round"],
    ]) {
      answer.setAttribute(name, value);
    }
    return [...parts, answer];
  }

  /** @type {(each: Placed, across: number, down: number, fill: string, edge: string) => SVGElement} */
  function box(each, across, down, fill, edge) {
    const outline = {
      stroke: colourOf(isOnPath(each.node) ? "test" : edge),
      "stroke-width": isOnPath(each.node) ? 2 : 1,
    };
    return shape("rect", {
      x: -across / 2,
      y: -down / 2,
      width: across,
      height: down,
      rx: 6,
      fill: colourOf(fill),
      ...outline,
    });
  }

  /** @type {(each: Placed, asked: string[]) => SVGElement[]} */
  function question(each, [feature, test]) {
    const gaps = placed
      .filter((other) => other !== each && other.depth === each.depth)
      .map(
        (other) =>
          Math.abs(other.place - each.place) * column * (other.isEnd ? 2 : 1) - (other.isEnd ? column : 0),
      );
    const [x] = centre(each);
    const room = Math.min(2 * x, 2 * (width - x), ...gaps) - 14;
    pen.font = `550 12px ${font}`;
    const whole = `${feature} ${test}?`;
    const lines =
      pen.measureText(whole).width <= room
        ? [whole]
        : [feature, `${test}?`].map((words) => fitted(pen, words, room));
    const across =
      Math.max(...lines.map((words) => pen.measureText(words).width)) +
      (lines[1] ? 9 : Math.min(18, room + 9 - pen.measureText(whole).width));
    const words = lines.map((line, at) =>
      text(line, 0, 13.5 * (at - (lines.length - 1) / 2), 12, 550, "ink"),
    );
    return [box(each, across, lines[1] ? 33 : 25, "card", "edge"), ...words];
  }

  /** @type {(each: Placed) => SVGElement[]} */
  function end(each) {
    const node = tree[each.node];
    const across = Math.min(column - 4, 62);
    const rows = text(column > 60 ? rowsOf(node) : count(node.rows), 0, 22, 10.5, 400, "muted");
    if (node.leaves > 1) {
      const outline = box(each, across, 24, "page", "edge");
      outline.setAttribute("stroke-dasharray", "3 2");
      return [
        outline,
        text(across > 55 && node.leaves < 100 ? `${node.leaves} leaves` : "open", 0, 0, 11, 600, "accent"),
        rows,
      ];
    }
    const { words, lean } = effectOf(node, given.boosts);
    const colour = lean ? given.sides[Number(lean > 0)][1] : "muted";
    return [box(each, across, 24, colour, colour), text(words, 0, 0, 12.5, 650, "card"), rows];
  }

  drawing.append(...placed.flatMap((each) => (each.parent ? branch(each, each.parent) : [])));
  for (const each of placed) {
    const { question: asked, leaves: below } = tree[each.node];
    const about = describe(tree[each.node], given, each.isEnd);
    const group = shape("g", { transform: `translate(${centre(each)})`, tabindex: 0, "aria-label": about });
    Object.assign(group.dataset, {
      node: each.node,
      kind: !each.isEnd ? "question" : below > 1 ? "closed" : "leaf",
    });
    group.setAttribute("role", group.dataset.kind === "closed" ? "button" : "img");
    group.classList.toggle("on-path", isOnPath(each.node));
    group.append(...(asked && !each.isEnd ? question(each, asked) : end(each)));
    // A tip covers the nodes below it, so a question has one only if it is cut short.
    if (each.isEnd || group.textContent.includes("…")) group.dataset.tip = about;
    drawing.append(group);
  }
  return drawing;
}

/** @type {(node: TreeNode) => string} */
const rowsOf = ({ rows }) => `${count(rows)} row${rows === 1 ? "" : "s"}`;

/** @type {(node: TreeNode, given: Frames, isEnd: boolean) => string} */
function describe(node, { boosts, sides }, isEnd) {
  if (!isEnd) return `${node.question?.join(" ")}? Asked of ${rowsOf(node)}.`;
  if (node.leaves > 1) return `A branch of ${count(node.leaves)} leaves, for ${rowsOf(node)}. Open it.`;
  const { words, lean } = effectOf(node, boosts);
  if (!boosts) return `A leaf of ${rowsOf(node)}. It gives ${words} of its vote to ${sides[1][0]}.`;
  return `A leaf of ${rowsOf(node)}. It adds ${words} to their scores${lean ? `, toward ${sides[Number(lean > 0)][0]}` : ""}.`;
}
