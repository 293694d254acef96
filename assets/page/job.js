// Keeps the background callback working on what the page lacks, and on nothing else.

export class Job {
  #number = 0;
  #tab = Math.random().toString(36).slice(2);
  /** @type {string | null} the work that a job is doing */
  work = null;
  /** @type {Status | null} its latest news */
  news = null;

  /** @param {(store: "job" | "cancel", data: unknown) => void} tell */
  constructor(tell) {
    this.tell = tell;
  }

  /** @type {(work: string, query: string, confirmed: boolean) => void} */
  start(work, query, confirmed) {
    [this.work, this.news] = [work, null];
    this.tell("job", { number: ++this.#number, query, confirmed, tab: this.#tab });
  }

  cancel() {
    if (this.work) this.tell("cancel", ++this.#number);
    this.work = this.news = null;
  }

  /**
   * Whether this is news of the present job.
   * @param {News} news
   */
  hear(news) {
    const isOver = !["queued", "running"].includes(news.state);
    if (news.number !== this.#number) {
      // Dash cannot cancel a job that it has yet to hear from, so a quick Stop may have missed this one.
      if (!this.work && !isOver) this.tell("cancel", ++this.#number);
      return false;
    }
    if (!this.work) return false;
    if (isOver) this.work = null;
    else this.news = news;
    return true;
  }
}
