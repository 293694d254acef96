// What the player does when the page has gone to another link.

/**
 * Gives nothing if the player should be left alone.
 * @type {(answer: Pick<Answer, "query" | "round" | "is_reveal">, situation: {cause: Cause, isNewJourney: boolean,
 *   keepsRound: boolean, isDragging: boolean, isPaused: boolean}) => Cue | undefined}
 */
export function cueFor(
  { query, round, is_reveal },
  { cause, isNewJourney, keepsRound, isDragging, isPaused },
) {
  if (round && is_reveal && cause === "follow")
    return (cursor) => cursor.replay(isNewJourney ? 1 : cursor.round, round);
  if (round && cause !== "edit") return (cursor) => cursor.seek(round);
  const isNewStep = cause === "follow" && isNewJourney && query.includes("lesson=");
  if (cause === "load" || isNewStep) return (cursor) => cursor.replay();
  // Someone who has paused part-way is comparing that round; anyone else sees the new journey.
  if (isPaused || !isNewJourney || (keepsRound && cause === "edit")) return;
  return isDragging ? (cursor) => cursor.seek(Infinity) : (cursor) => cursor.replay();
}
