import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { narrate, percent } from "../../assets/player/format.js";
import { barOutline, inflate, pixelsOf } from "../../assets/player/layers.js";
import { frameTimes } from "../../assets/player/pictures.js";
import { themed } from "../../assets/player/plots.js";
import { positionAt } from "../../assets/player/reveal.js";
import { enableScrubbing } from "../../assets/player/scrub.js";

test("only exactly none and exactly all are 0% and 100%", () => {
  assert.deepEqual([0, 1e-5, 0.256, 0.99999, 1].map(percent), ["0%", "<0.1%", "25.6%", ">99.9%", "100%"]);
});

test("a sentence takes the numbers of its round", () => {
  const sentences = [
    ["first.", ""],
    ["later.", "Error is {error}, and {missing}."],
  ];
  const content = { unit: "Round", sentences, situations: [0, 1], numbers: { error: [0.5, 0.25] } };
  assert.deepEqual(narrate(content, 2), ["Round 2: later.", "Error is 25.0%, and unknown."]);
});

test("a theme changes colours and lengths, and leaves data and users' words alone", () => {
  const trace = { x: [1], name: "var(--ink)", marker: { size: 4, color: "var(--ink)", opacity: 0.5 } };
  const figure = { data: [trace], layout: { margin: { l: 10 }, colorscale: [[0, "var(--early)"]] } };
  const before = structuredClone(figure);
  assert.deepEqual(
    themed(figure, (name) => `<${name}>`, 2),
    {
      data: [{ ...trace, type: "scatter", uid: "n0", marker: { size: 8, color: "<ink>", opacity: 0.5 } }],
      layout: { margin: { l: 20 }, colorscale: [[0, "<early>"]] },
    },
  );
  assert.deepEqual(figure, before);
});

test("the head moves evenly between the rounds that a path has", () => {
  const at = (time) =>
    positionAt(
      [1, 2, 6],
      [
        [0, 0],
        [10, 0],
        [10, 8],
      ],
      time,
    );
  assert.deepEqual(at(1.5), { passed: 0, point: [5, 0] });
  assert.deepEqual(at(3), { passed: 1, point: [10, 2] });
  assert.deepEqual(at(50), { passed: 2, point: [10, 8] });
});

test("a bar is as long as the root of its share, from its own base", () => {
  assert.equal(barOutline([0, 0, 0, 9], { base: 0, height: -1 }), "M0.5,0v1h0.5V0z");
  assert.match(barOutline([1, 3], { base: 2, height: 1 }), /^M-1,-2v-0.5h1V-2zM0,-2v-0.866/);
  assert.equal(barOutline([0, 0], { base: 0, height: 1 }), "");
});

test("a map's shades are unpacked and coloured", async () => {
  const shades = await inflate({ deflated: deflateSync(Uint8Array.of(1, 0, 255)).toString("base64") });
  assert.deepEqual([...new Uint8Array(shades)], [1, 0, 255]);
  const pixels = pixelsOf(
    [
      ["a", 1],
      ["b", 0.2],
    ],
    (name) => ({ a: "#ff0010", b: "#010203" })[name],
  );
  assert.deepEqual([...new Uint8Array(pixels.buffer)], [255, 0, 16, 255, 1, 2, 3, 51]);
});

test("a GIF runs from the first round to exactly the last", () => {
  const times = frameTimes(5000);
  assert.deepEqual([times[0], times.at(-1), frameTimes(1)], [1, 5000, [1]]);
  assert.deepEqual(
    times,
    times.toSorted((a, b) => a - b),
  );
});

function scrubbed(pointerType, ...steps) {
  const [node, seen] = [{ setPointerCapture() {} }, []];
  enableScrubbing(node, (x) => seen.push(x));
  for (const [what, clientX, clientY] of steps)
    node[`onpointer${what}`]({ pointerType, button: 0, clientX, clientY });
  return seen;
}

test("a mouse scrubs from the press to the release", () => {
  const steps = [
    ["move", 1, 0],
    ["down", 2, 0],
    ["move", 3, 50],
    ["up", 3, 50],
    ["move", 4, 0],
  ];
  assert.deepEqual(scrubbed("mouse", ...steps), [2, 3]);
});

test("a finger scrubs by a tap or a sideways drag, and never by scrolling", () => {
  assert.deepEqual(scrubbed("touch", ["down", 5, 0], ["up", 6, 1]), [6]);
  assert.deepEqual(scrubbed("touch", ["down", 5, 0], ["move", 7, 0], ["move", 40, 9]), [40]);
  assert.deepEqual(scrubbed("touch", ["down", 5, 0], ["move", 15, 30], ["cancel"]), []);
  assert.deepEqual(scrubbed("touch", ["down", 5, 0], ["move", 6, 30], ["up", 6, 30]), []);
});
