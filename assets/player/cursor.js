// Which round is shown. Time runs along the logarithm of the round, since nearly all movement happens early.

export const SECONDS_PER_E_FOLD = 1.7;
export const SPEEDS = [0.25, 0.5, 1, 2, 4];
const LONGEST_FRAME = 0.25; // seconds: a hidden tab gets no frames, and should not leap when it returns

const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/**
 * The place of the last of some rising rounds that is not after `time`.
 * @type {(rounds: number[], time: number) => number}
 */
export const placeOf = (rounds, time) =>
  Math.max(
    0,
    rounds.findLastIndex((each) => each <= time),
  );

export class Cursor {
  rounds = 1;
  speed = 1;
  playing = false;
  /** The last round that may be shown. A lesson lowers it while it waits for a prediction. */
  horizon = () => Infinity;
  #time = 1;
  #frame = 0;
  /** @type {Set<Mover>} */
  #movers = new Set();
  /** @type {Set<() => void>} */
  #settlers = new Set();

  get round() {
    return Math.floor(this.#time);
  }

  get #last() {
    return Math.min(this.rounds, this.horizon());
  }

  /** Between two rounds while playing, unless the user has asked for reduced motion. */
  get time() {
    return this.playing && !prefersStillness() ? this.#time : this.round;
  }

  /** The round that someone has stopped to look at, which links and exports keep. */
  get pausedRound() {
    return this.playing || this.round === this.rounds ? null : this.round;
  }

  /**
   * Calls back on every frame and jump. Gives a function that unsubscribes.
   * @param {Mover} listener
   */
  onMove(listener) {
    this.#movers.add(listener);
    return () => this.#movers.delete(listener);
  }

  /**
   * Calls back after a pause, a start, a jump or a change of speed. Gives a function that unsubscribes.
   * @param {() => void} listener
   */
  onSettle(listener) {
    this.#settlers.add(listener);
    return () => this.#settlers.delete(listener);
  }

  /** @param {number} rounds */
  setRounds(rounds) {
    this.rounds = rounds;
    this.#time = Math.min(this.#time, this.#last);
    this.#move();
  }

  /** @param {number} speed one of SPEEDS; anything else is the usual speed */
  setSpeed(speed) {
    this.speed = SPEEDS.includes(speed) ? speed : 1;
    this.#settle();
  }

  /** @param {number} notches */
  changeSpeed(notches) {
    this.setSpeed(SPEEDS[SPEEDS.indexOf(this.speed) + notches] ?? this.speed);
  }

  /** @param {number} round */
  seek(round) {
    this.#time = Math.max(1, Math.min(this.#last, Math.round(round)));
    this.pause();
  }

  /** @param {number} rounds */
  step(rounds) {
    this.seek(this.round + rounds);
  }

  pause() {
    this.#time = this.round;
    this.#setPlaying(false);
  }

  play(until = Infinity) {
    if (this.#time >= this.#last) this.#time = 1;
    this.#setPlaying(true);
    let before = performance.now();
    const advance = () => {
      const now = performance.now();
      const seconds = Math.min((now - before) / 1000, LONGEST_FRAME);
      before = now;
      this.#time *= Math.exp((seconds * this.speed) / SECONDS_PER_E_FOLD);
      if (this.#time >= Math.min(until, this.#last)) return this.seek(until);
      this.#frame = requestAnimationFrame(advance);
      this.#move();
    };
    this.#frame = requestAnimationFrame(advance);
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  /** Plays unasked, so with reduced motion it goes straight to the end. */
  replay(from = 1, until = Infinity) {
    if (prefersStillness() || from >= Math.min(until, this.#last)) return this.seek(until);
    this.#time = from;
    this.play(until);
  }

  /** @param {boolean} playing */
  #setPlaying(playing) {
    cancelAnimationFrame(this.#frame);
    this.playing = playing;
    this.#move();
    this.#settle();
  }

  #move() {
    const { time } = this;
    for (const listener of this.#movers) listener(time);
  }

  #settle() {
    for (const listener of this.#settlers) listener();
  }
}
