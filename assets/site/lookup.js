// Finds a link's page in a published site's index. Python has spelt every page's values; this only compares.

/** @typedef {{values: Record<string, string>, files: string[]}} Page */
/** @typedef {{parameters: string[], homes: Record<string, Record<string, string>>, pages: Page[]}} Index */

/** @type {(one: string, other: string) => boolean} */
const isSame = (one, other) =>
  one.toLowerCase() === other.toLowerCase() || (one !== "" && other !== "" && Number(one) === Number(other));

/**
 * From 0 to 1 between numbers. Words are all equally far apart.
 * @type {(one: string, other: string) => number}
 */
const gap = (one, other) => Math.abs(+one - +other) / (Math.abs(+one) + Math.abs(+other)) || 1;

/**
 * The page that a link asks for, or else the nearest, with whatever it does not have.
 * @type {(index: Index, link: URLSearchParams) => {page: Page, missing: string[]}}
 */
export function lookUp({ parameters, homes, pages }, link) {
  /** @type {(name: string) => string} */
  const asked = (name) =>
    (name === "pin" ? link.getAll(name).join("&") : (link.getAll(name).at(-1) ?? "")).trim();
  const isLesson = pages.some(({ values }) => values.lesson === asked("lesson"));
  const view = Object.hasOwn(homes, asked("view")) ? asked("view") : Object.keys(homes)[0];
  const usual = isLesson ? { lesson: "", step: "1", answer: "" } : homes[view];
  const candidates = pages.filter(({ values }) =>
    isLesson ? values.lesson === asked("lesson") : values.view === view,
  );
  const names = new Set([...Object.keys(usual), ...candidates.flatMap(({ values }) => Object.keys(values))]);
  if (!isLesson) for (const name of parameters) names.add(name); // even those that no page has

  const scored = candidates.map((page) => {
    const missing = [];
    let distance = 0;
    for (const name of names) {
      const [wanted, own] = [asked(name) || usual[name] || "", page.values[name] ?? usual[name] ?? ""];
      if (isSame(wanted, own)) continue;
      if (asked(name)) missing.push(name);
      // The data or the step matters most, and what a link says matters more than what it leaves as usual.
      distance += (!asked(name) ? 1 : ["dataset", "step"].includes(name) ? 1e4 : 100) + gap(wanted, own);
    }
    return { page, missing, distance };
  });
  const { page, missing } = scored.reduce((best, each) => (each.distance < best.distance ? each : best));
  return { page, missing: missing.map((name) => `${name}=${asked(name).slice(0, 40)}`) };
}
