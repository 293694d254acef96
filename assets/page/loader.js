// Gets the picture for the state: what is stored comes at once, and a Dash background job makes the rest.
import { ask, Refusal } from "./server.js";

const SILENCE_MS = 6000; // a job reports every second, so this much silence means that it is lost
const MOST_LOSSES = 2;
const RESTING = 3;
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const tellDash = (store, data) => window.dash_clientside.set_props(store, { data });

export class Loader {
  #current = null; // the latest request; answers to any other are dropped
  #jobs = 0;
  #isDashBusy = false;

  // `listener` has onAnswer(answer), onStatus(status) and onBadLink(answer).
  constructor(listener) {
    this.listener = listener;
    window.jobNews.listen = (news) => this.#hear(news);
  }

  async load(query, { confirmed = false, losses = 0 } = {}) {
    this.#abandon();
    const work = (this.#current = { query, confirmed, losses, shown: -1, promised: 0, total: 0, restUntil: 0 });
    this.#report(work, { state: "running", isNew: losses === 0 });
    const answer = await this.#fetch(work);
    if (answer && work.shown < work.total) return this.#startJob(work, answer.queries);
    if (work !== this.#current) return;
    this.#cancelJob();
    if (answer) this.#report(work, { state: "done" });
  }

  async stop() {
    const work = this.#current;
    this.#abandon();
    this.#cancelJob();
    const stopped = (this.#current = { ...work, job: null, fetching: null });
    this.#report(stopped, { state: "stopped" });
    if (await this.#fetch(stopped)) this.#report(stopped, { state: stopped.shown < stopped.total ? "stopped" : "done" });
  }

  #abandon() {
    clearTimeout(this.#current?.watchdog);
    this.#current = null;
  }

  #cancelJob() {
    if (this.#isDashBusy) tellDash("cancel", ++this.#jobs);
    this.#isDashBusy = false;
  }

  #report(work, status) {
    if (work !== this.#current) return;
    this.listener.onStatus({ done: Math.max(work.shown, work.promised), total: work.total, ...status });
  }

  // Draws what is stored now. Gives nothing if the request has failed or been replaced.
  async #fetch(work) {
    try {
      const answer = await ask(`view?${work.query}`, { signal: AbortSignal.timeout(120_000) });
      if (work !== this.#current) return null;
      if (answer.error) return void this.listener.onBadLink(answer);
      const hasGrown = sum(answer.done) > work.shown;
      work.total = sum(answer.total);
      if (hasGrown) {
        work.shown = sum(answer.done);
        await this.listener.onAnswer(answer);
      }
      return work === this.#current ? answer : null;
    } catch (error) {
      return void this.#lose(work, error);
    }
  }

  #startJob(work, queries) {
    work.job = ++this.#jobs;
    work.request = { id: work.job, queries, confirmed: work.confirmed };
    this.#report(work, { state: "running" });
    this.#send(work);
  }

  #send(work) {
    this.#watch(work);
    if (!window.jobNews.ready) return;
    tellDash("request", work.request);
    work.request = null;
    this.#isDashBusy = true;
  }

  #watch(work) {
    clearTimeout(work.watchdog);
    work.watchdog = setTimeout(() => this.#lose(work, new Error("The server has stopped answering.")), SILENCE_MS);
  }

  #lose(work, error) {
    if (work !== this.#current) return;
    clearTimeout(work.watchdog);
    work.job = null;
    if (error instanceof Refusal || work.losses >= MOST_LOSSES) {
      this.#cancelJob();
      return this.#report(work, { state: "error", message: error.message });
    }
    work.watchdog = setTimeout(() => this.load(work.query, { ...work, losses: work.losses + 1 }), 500);
  }

  #hear(news) {
    const work = this.#current;
    if (work?.job && work.request) return this.#send(work);
    if (!work?.job || news?.id !== work.job || !news.state) return;
    const done = sum(news.done);
    if (done > work.promised && news.state !== "done") work.losses = 0;
    work.promised = done;
    if (["queued", "running"].includes(news.state)) {
      this.#watch(work);
      this.#report(work, { ...news, done: Math.max(done, work.shown) });
      if (done > work.shown && !work.fetching && performance.now() > work.restUntil) this.#sharpen(work);
    } else this.#finish(work, news);
  }

  // Drawing often shares the cores with the training, so it rests for a few times as long as it took.
  async #sharpen(work) {
    const began = performance.now();
    await (work.fetching = this.#fetch(work));
    work.fetching = null;
    work.restUntil = performance.now() + RESTING * (performance.now() - began);
  }

  async #finish(work, { state, message }) {
    clearTimeout(work.watchdog);
    work.job = null;
    this.#isDashBusy = false;
    await work.fetching;
    if (work.shown < work.promised && !(await this.#fetch(work))) return;
    if (state !== "done" || work.shown === work.total) return this.#report(work, { state, message });
    this.#lose(work, new Error("The server could not keep the finished runs."));
  }
}
