// Python's packed frames, unpacked: every number of a round is looked up here, and none is worked out.
import { placeOf } from "../player/cursor.js";
import { inflate } from "../player/layers.js";

export const [LEFT_OUT, WRONG, CHANGED] = [1, 2, 4];
const NOTHING = 5e-5; // a step that four decimals do not show

/**
 * Gives a function that takes one slice along the first axis.
 * @template {Float32Array | Uint16Array | Uint8Array} T
 * @param {Packed} packed
 * @param {new (buffer: ArrayBuffer) => T} Kind
 */
async function slices(packed, Kind) {
  const values = new Kind(await inflate(packed));
  const size = values.length / packed.shape[0];
  return (/** @type {number} */ at) => /** @type {T} */ (values.subarray(at * size, (at + 1) * size));
}

/**
 * The same for floats that come as their three high bytes: byte x row x time.
 * @param {Packed} packed
 */
async function histories(packed) {
  const bytes = new Uint8Array(await inflate(packed));
  const [, rows, times] = packed.shape;
  const bits = new Uint32Array(rows * times);
  for (let at = 0; at < bits.length; at++) {
    const value = (bytes[at] << 8) | (bytes[bits.length + at] << 16) | (bytes[2 * bits.length + at] << 24);
    bits[(at % times) * rows + Math.floor(at / times)] = value;
  }
  return (/** @type {number} */ time) => new Float32Array(bits.buffer, 4 * time * rows, rows);
}

/** @param {Frames} given */
export async function unpack(given) {
  const { frames, maps, rows } = given;
  const [places, nodes, scores, steps, weights, leaves, flags, scoreMaps, stepMaps] = await Promise.all([
    slices(rows.places, Float32Array),
    slices(given.nodes, Float32Array),
    histories(given.scores),
    slices(given.steps, Float32Array),
    histories(given.weights),
    slices(given.leaves, Uint16Array),
    slices(given.flags, Uint8Array),
    maps && slices(maps.scores, Uint8Array),
    maps && slices(maps.steps, Uint8Array),
  ]);
  const rounds = frames.map((frame) => frame.round);

  /** @type {(line: number) => TreeNode} */
  function node(line) {
    const [question, end, rows, leaves, step, ...region] = nodes(line);
    return { question: given.questions[question], end, rows, leaves, step, region };
  }

  /** The last round that is here and not after this one. @param {number} round */
  function at(round) {
    const place = placeOf(rounds, round);
    const frame = frames[place];
    const [[before, after], [first, end]] = [frame.stages, frame.nodes];
    return {
      ...frame,
      values: { before: scores(before), tree: steps(place), after: scores(after) },
      shades: scoreMaps &&
        stepMaps && { before: scoreMaps(before), tree: stepMaps(place), after: scoreMaps(after) },
      weights: weights(place),
      leaves: leaves(place),
      flags: flags(place),
      tree: Array.from({ length: end - first }, (_, line) => node(first + line)),
    };
  }

  /**
   * One row's score after each of the first frames, and its weight in it.
   * @type {(row: number, count: number) => {scores: number[], weights: number[]}}
   */
  const history = (row, count) => ({
    scores: frames.slice(0, count).map((frame) => scores(frame.stages[1])[row]),
    weights: frames.slice(0, count).map((_, place) => weights(place)[row]),
  });

  return { given, rounds, across: places(0), up: places(1), flipped: new Set(rows.flipped), at, history };
}

/** @typedef {Awaited<ReturnType<typeof unpack>>} Recording */
/** @typedef {ReturnType<Recording["at"]>} Round */

/**
 * What a painter is to show. `row` is a place among the drawn rows, and `lit` a node of the tree.
 * @typedef {{recording: Recording, round: Round, row: number, lit: number | null}} Shown
 */

/** @type {(tree: TreeNode[], node: number, leaf: number) => boolean} */
export const leadsTo = (tree, node, leaf) => node <= leaf && leaf < tree[node].end;

/**
 * A score or a step, with its sign.
 * @type {(value: number) => string}
 */
export function signed(value) {
  const size = Math.abs(value);
  if (size < NOTHING) return "0.00";
  const digits = size >= 100 ? 0 : size >= 10 ? 1 : size >= 0.005 ? 2 : 4;
  return `${value < 0 ? "−" : "+"}${size.toFixed(digits)}`;
}

/**
 * What a leaf does: a step in boosting, and a vote in a forest. `lean` is below 0 for one side, above for the other.
 * @type {(node: TreeNode, boosts: boolean) => {words: string, lean: number}}
 */
export const effectOf = ({ step }, boosts) =>
  boosts
    ? { words: signed(step), lean: Math.abs(step) < NOTHING ? 0 : step }
    : { words: `${Math.round(100 * step)}%`, lean: step - 0.5 };
