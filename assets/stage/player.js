// The round cursor and its controls. Time runs along the logarithm of the round, since nearly
// all movement happens in the first few.
import { $, setText } from "stage/dom.js";

export const SECONDS_PER_E_FOLD = 1.7;
export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

// Whether a key press is ours, or belongs to a field, a dialog or the browser.
export const isShortcut = (event) =>
  !(event.ctrlKey || event.metaKey || event.altKey) &&
  !event.target.closest?.("[type=text], select, dialog, :popover-open, .scrolls") &&
  !(event.target.matches?.("input:not(#scrubber)") && /^(Arrow|Home|End|Page)/.test(event.key));

export class Player {
  rounds = 1;
  time = 1; // between two rounds while playing
  playing = false;
  onChange = () => {}; // after a pause, a start, a jump or a change of speed

  constructor(draw) {
    this.draw = draw;
    const step = (by) => this.seek(this.round + by);
    const actions = {
      first: () => this.seek(1),
      back: () => step(-1),
      play: () => (this.playing ? this.pause() : this.play()),
      forward: () => step(1),
      last: () => this.seek(this.rounds),
    };
    for (const [id, action] of Object.entries(actions)) $(id).onclick = action;
    $("scrubber").oninput = ({ target }) => this.seek(this.rounds ** target.value);
    $("speed").onchange = () => this.onChange();

    addEventListener("keydown", (event) => {
      const stride = event.shiftKey ? 10 : 1;
      const action = {
        " ": event.target.closest?.("button, a, summary") ? null : actions.play,
        Home: actions.first,
        End: actions.last,
        ArrowLeft: () => step(-stride),
        ArrowRight: () => step(stride),
        "+": () => this.#changeSpeed(1),
        "=": () => this.#changeSpeed(1),
        "-": () => this.#changeSpeed(-1),
      }[event.key];
      if (!action || !isShortcut(event)) return;
      event.preventDefault();
      action();
    });
  }

  get round() {
    return Math.floor(this.time);
  }

  setRounds(rounds) {
    this.rounds = rounds;
    this.time = Math.min(this.time, rounds);
    setText($("last-round"), String(rounds));
    this.#show();
  }

  seek(round) {
    this.time = Math.max(1, Math.min(this.rounds, Math.round(round)));
    this.pause();
  }

  pause() {
    this.time = this.round;
    this.#setPlaying(false);
  }

  play(until = Infinity) {
    if (this.time >= this.rounds) this.time = 1;
    this.#setPlaying(true);
    let before = performance.now();
    const advance = () => {
      const now = performance.now();
      // A hidden tab gets no frames, and should not leap when it returns.
      const seconds = Math.min(now - before, 250) / 1000;
      before = now;
      this.time *= Math.exp((seconds * $("speed").value) / SECONDS_PER_E_FOLD);
      if (this.time >= Math.min(until, this.rounds)) return this.seek(Math.min(until, this.rounds));
      this.#show();
      this.frame = requestAnimationFrame(advance);
    };
    this.frame = requestAnimationFrame(advance);
  }

  // Plays unasked, so with reduced motion it goes straight to the end.
  replay(from = 1, until = Infinity) {
    if (prefersStillness() || from >= Math.min(until, this.rounds)) return this.seek(until);
    this.time = from;
    this.play(until);
  }

  #changeSpeed(by) {
    const menu = $("speed");
    menu.selectedIndex = Math.max(0, Math.min(menu.length - 1, menu.selectedIndex + by));
    this.onChange();
  }

  #setPlaying(playing) {
    cancelAnimationFrame(this.frame);
    this.playing = playing;
    $("play").ariaLabel = playing ? "Pause" : "Play";
    this.#show();
    this.onChange();
  }

  #show() {
    const time = prefersStillness() ? this.round : this.time;
    $("scrubber").value = this.rounds > 1 ? Math.log(time) / Math.log(this.rounds) : 1;
    $("scrubber").ariaValueText = `Round ${this.round} of ${this.rounds}`;
    setText($("round"), String(this.round));
    this.draw(time);
  }
}
