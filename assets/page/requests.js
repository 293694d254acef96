// Asks Python for the page. Edits wait here until they are answered, so none is lost and none is applied twice.

export const CONTROLS = "controls.children";

export class Requests {
  #number = 0;
  #query = "";
  /** @type {Edit[]} */
  #edits = [];
  /** @type {{cause: Cause, edits: number} | null} */
  #sent = null;
  /** @type {Cause | null} */
  #waiting = null;
  /** @type {Record<string, string>} */
  #held = {};

  /** @param {(request: PageRequest) => void} send */
  constructor(send) {
    this.send = send;
  }

  get isWaiting() {
    return this.#sent !== null;
  }

  /** Whether the last answer is about to be outdated. */
  get isBusy() {
    return this.#sent !== null || this.#waiting !== null;
  }

  get hasEdits() {
    return this.#edits.length > 0;
  }

  /** @type {(query: string, cause: "load" | "follow") => void} */
  open(query, cause) {
    [this.#query, this.#edits, this.#sent, this.#waiting] = [
      query,
      [],
      this.#sent && { cause, edits: 0 },
      null,
    ];
    this.#ask(cause);
  }

  /**
   * A new request makes Dash drop the answer to the last. So a stream of edits, as from a drag, takes turns.
   * @type {(edit: Edit, takesTurns?: boolean) => void}
   */
  edit(edit, takesTurns = false) {
    const isRepeat = this.#edits.length > (this.#sent?.edits ?? 0) && this.#edits.at(-1)?.name === edit.name;
    if (isRepeat && !edit.by) this.#edits.pop();
    this.#edits.push(edit);
    if (takesTurns && this.#sent) this.#waiting = "edit";
    else this.#ask("edit");
  }

  refresh() {
    if (this.#sent) this.#waiting ??= "refresh";
    else this.#ask("refresh");
  }

  retry() {
    this.#ask(this.#sent?.cause ?? "refresh");
  }

  /** @param {string} part one that the page no longer holds as it was sent */
  forget(part) {
    delete this.#held[part];
  }

  /**
   * Gives why it was asked for, or nothing if it has been overtaken. Call `proceed` once it is shown.
   * @param {Answer} answer
   */
  receive(answer) {
    if (answer.number !== this.#number || !this.#sent) return null;
    const { cause, edits } = this.#sent;
    this.#edits.splice(0, edits);
    [this.#query, this.#sent] = [answer.query, null];
    this.#held = { ...answer.held };
    return cause;
  }

  proceed() {
    if (this.#waiting && !this.#sent) this.#ask(this.#waiting);
  }

  /** @param {Cause} cause */
  #ask(cause) {
    // Dash may already have put part of an overtaken answer on the page.
    if (this.#sent) this.#held = {};
    if (this.hasEdits) this.forget(CONTROLS);
    const overtaken = this.#sent?.cause;
    const isStillOpening = cause === "edit" && (overtaken === "load" || overtaken === "follow");
    this.#sent = { cause: isStillOpening ? overtaken : cause, edits: this.#edits.length };
    this.#waiting = null;
    this.send({
      number: ++this.#number,
      query: this.#query,
      edits: [...this.#edits],
      held: { ...this.#held },
    });
  }
}
