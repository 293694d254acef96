import assert from "node:assert/strict";
import { test } from "node:test";
import { arrange } from "../../assets/inside/diagram.js";
import { nodeAfter, turnsTo } from "../../assets/inside/input.js";
import { Pad } from "../../assets/inside/pad.js";
import { signed } from "../../assets/inside/recording.js";

function padWith(points, most = 1000) {
  const [sent, said] = [[], []];
  const state = { points, most, side: 200, tool: "0" };
  const pad = new Pad(state, (each) => sent.push(JSON.parse(each)), said.push.bind(said));
  const click = (place) => {
    pad.begin(place);
    pad.end();
  };
  return { pad, state, sent, said, click };
}

test("a click with a shaky hand is one point, and a stroke is sent once", () => {
  const { pad, sent } = padWith([]);
  pad.begin([50, 50]);
  pad.move([51, 51]);
  pad.end();
  assert.deepEqual(sent, [[[50, 50, 0, false]]]);
  pad.begin([20, 100]);
  for (const across of [60, 100, 260]) pad.move([across, 100]);
  pad.end();
  assert.equal(sent.length, 2);
  assert.ok(sent[1].length > 30 && sent[1].every(([across]) => across < 200));
});

test("an answer that comes in the middle of a stroke does not undo it", () => {
  const { pad, state, sent } = padWith([]);
  pad.begin([50, 50]);
  pad.adopt(state);
  pad.end();
  assert.equal(sent[0].length, 1);
});

test("a stroke that the browser cancels leaves nothing", () => {
  const { pad, sent } = padWith([]);
  pad.begin([50, 50]);
  pad.cancel();
  assert.deepEqual([pad.points, sent, pad.canUndo], [[], [], false]);
});

test("a second flip gives the label back, of three classes too", () => {
  const points = [0, 1, 2, 2].map((label, place) => [50 * place, 50, label, false]);
  const { pad, sent, click } = padWith(points);
  pad.tool = "flip";
  click([99, 52]);
  click([99, 52]);
  assert.deepEqual([sent[0][2], sent[1]], [[100, 50, 0, true], points]);
});

test("a full drawing says so, and takes no more", () => {
  const { sent, said, click } = padWith(
    [
      [1, 1, 0, false],
      [2, 2, 1, false],
    ],
    2,
  );
  click([50, 50]);
  assert.deepEqual([sent, said], [[], ["A drawing holds up to 2 points."]]);
});

// The root's yes child is a leaf. Its no child has a question and a leaf below it.
const TREE = [7, 2, 7, 6, 5, 6, 7].map((end, node) => ({
  end,
  question: end > node + 1 ? ["x", "< 1"] : undefined,
}));

test("a diagram ends at its last level, with each question over the middle of its answers", () => {
  const placed = arrange(TREE, 0, 2).map(({ node, place, isEnd }) => [node, place, isEnd]);
  assert.deepEqual(placed, [
    [0, 1.25, false],
    [1, 0.5, true],
    [2, 2, false],
    [3, 1.5, true],
    [6, 2.5, true],
  ]);
});

test("the answers that lead to a node find it again", () => {
  assert.deepEqual(turnsTo(TREE, 5), [false, true, false]);
  for (const node of TREE.keys()) assert.equal(nodeAfter(TREE, turnsTo(TREE, node)), node);
});

test("a small step does not read as none", () => {
  assert.deepEqual([0, 0.5, -0.0012, -123.4].map(signed), ["0.00", "+0.50", "−0.0012", "−123"]);
});
