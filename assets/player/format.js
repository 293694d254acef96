// Numbers as words.

/** @type {(number: number) => string} */
export const count = (number) => number.toLocaleString("en");

/**
 * Only exactly none and exactly all are called 0% and 100%.
 * @type {(share: number) => string}
 */
export function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.9995) return ">99.9%";
  return share === 0 || share === 1 ? `${100 * share}%` : `${(100 * share).toFixed(1)}%`;
}

/**
 * Some numbers are measured only at some rounds, and the last one stands until the next.
 * @type {(numbers: Content["numbers"], name: string, round: number) => string}
 */
export function shareAt(numbers, name, round) {
  const share = numbers[name]?.findLast((each, at) => at < round && each !== null);
  return typeof share === "number" ? percent(share) : "unknown";
}

/**
 * The headline and the sentence under it, with the round's numbers in place of each {name}.
 * @type {(content: Pick<Content, "sentences" | "situations" | "numbers" | "unit" | "still">, round: number) => [string, string]}
 */
export function narrate({ sentences, situations, numbers, unit, still }, round) {
  const [headline, rest] = sentences[situations[round - 1]];
  return [
    still ? headline : `${unit} ${count(round)}: ${headline}`,
    rest.replace(/{(\w+)}/g, (_, name) => shareAt(numbers, name, round)),
  ];
}
