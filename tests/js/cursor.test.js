import assert from "node:assert/strict";
import { beforeEach, mock, test } from "node:test";
import { Cursor, placeOf, SECONDS_PER_E_FOLD } from "../../assets/player/cursor.js";

let now, nextFrame, isStill, cursor;

/** Lets frames pass, each of this many milliseconds. */
function pass(frames, milliseconds = 100) {
  for (let frame = 0; frame < frames && nextFrame; frame++) {
    const draw = nextFrame;
    nextFrame = null;
    now += milliseconds;
    draw();
  }
}

beforeEach(() => {
  [now, nextFrame, isStill] = [0, null, false];
  mock.method(performance, "now", () => now);
  globalThis.matchMedia = () => ({ matches: isStill });
  globalThis.requestAnimationFrame = (draw) => (nextFrame = draw);
  globalThis.cancelAnimationFrame = () => (nextFrame = null);
  cursor = new Cursor();
  cursor.setRounds(100);
});

test("time grows by a factor of e in a fixed time, and twice as fast at double speed", () => {
  cursor.play();
  pass(10, 100 * SECONDS_PER_E_FOLD);
  assert.ok(Math.abs(cursor.time - Math.E) < 1e-9);
  cursor.setSpeed(2);
  pass(10, 100 * SECONDS_PER_E_FOLD);
  assert.ok(Math.abs(cursor.time - Math.E ** 3) < 1e-9);
});

test("playback stops at the last round, and Play there starts again", () => {
  cursor.play();
  pass(1000);
  assert.deepEqual([cursor.time, cursor.playing, nextFrame], [100, false, null]);
  cursor.toggle();
  assert.deepEqual([cursor.round, cursor.playing], [1, true]);
});

test("a replay stops where it was asked to", () => {
  cursor.replay(3, 7);
  assert.equal(cursor.round, 3);
  pass(1000);
  assert.deepEqual([cursor.time, cursor.playing], [7, false]);
});

test("a tab that was hidden does not leap", () => {
  cursor.play();
  pass(1, 60_000);
  assert.equal(cursor.round, 1);
});

test("with reduced motion nothing plays unasked, and Play moves by whole rounds", () => {
  isStill = true;
  cursor.replay();
  assert.deepEqual([cursor.round, cursor.playing], [100, false]);
  cursor.play();
  pass(15);
  assert.equal(cursor.time, 2);
});

test("only a round that someone has stopped at is kept", () => {
  cursor.seek(7);
  assert.equal(cursor.pausedRound, 7);
  cursor.play();
  assert.equal(cursor.pausedRound, null);
  cursor.seek(Infinity);
  assert.equal(cursor.pausedRound, null);
});

test("rounds and speeds stay within what there is", () => {
  cursor.step(-5);
  assert.equal(cursor.round, 1);
  cursor.seek(80);
  cursor.setRounds(20);
  assert.equal(cursor.round, 20);
  for (let press = 0; press < 9; press++) cursor.changeSpeed(1);
  assert.equal(cursor.speed, 4);
  cursor.setSpeed(Number("fast"));
  assert.equal(cursor.speed, 1);
});

test("subscribers hear every frame, or only where it settles, until they leave", () => {
  const [moves, settles] = [mock.fn(), mock.fn()];
  const leave = cursor.onMove(moves);
  cursor.onSettle(settles);
  cursor.play();
  pass(5);
  leave();
  cursor.pause();
  assert.deepEqual([moves.mock.callCount(), settles.mock.callCount()], [6, 2]);
});

test("a subscriber can pause playback", () => {
  cursor.onMove((time) => time > 2 && cursor.playing && cursor.pause());
  cursor.play();
  pass(1000);
  assert.equal(cursor.round, 2);
});

test("among thinned rounds, the last that has been reached is shown", () => {
  assert.deepEqual(
    [0, 1, 4.9, 5, 99].map((time) => placeOf([1, 2, 5, 10], time)),
    [0, 0, 1, 2, 3],
  );
});
