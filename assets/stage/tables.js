// The words and numbers around the plots: legend, verdicts and tables.
import { $, all, count, element, icon, percent } from "stage/dom.js";

const slug = (verdict) => verdict.replaceAll(" ", "-");
const verdictOf = (verdict, words = verdict, attributes = {}) =>
  element("span", { class: `verdict ${slug(verdict)}`, ...attributes }, icon(slug(verdict)), words);

// Pictures arrive many times a second while runs come in, and must not take the keyboard's place away.
function refill(parent, children) {
  const focusable = () => all("a, button, [tabindex]", parent);
  const place = focusable().indexOf(document.activeElement);
  parent.replaceChildren(...children);
  focusable()[place]?.focus({ preventScroll: true });
}

export function showLegend({ legend = [], series = [] }, seek) {
  const marks = legend.map((mark) =>
    element(
      "button",
      { class: "quiet mark", "data-mark": mark.name, "data-tip": mark.help, onclick: () => mark.round && seek(mark.round) },
      icon(mark.symbol, mark.colour),
      element("span", {}, mark.label, mark.when && element("small", {}, mark.when)),
    ),
  );
  const swatches = series.map((each) => element("span", { class: "swatch" }, icon(each.symbol, each.colour), each.label));
  refill($("legend"), [...marks, ...swatches]);
}

export function showClaims(claims) {
  for (const item of all("[data-claim]")) {
    const { verdict, evidence } = claims[item.dataset.claim];
    item.querySelector(".verdict").replaceWith(verdictOf(verdict));
    item.querySelector("p").textContent = evidence;
  }
}

// `name` gives the content of a row's first cell.
export function showComparison(series, name) {
  const cell = (content) => element("td", {}, content);
  const rows = series.map(({ row, evidence, symbol, colour, label }, index) => {
    const heading = element("th", { scope: "row" }, element("div", {}, icon(symbol, colour), ...name(label, index)));
    if (!row) return element("tr", {}, heading, element("td", { colspan: 13, class: "hint" }, "no runs yet"));
    const rounds = ["train_min", "test_min", "margin_max"].map((mark) => count(row[`${mark}_round`]));
    const lmc = row.lmc_round ? count(row.lmc_round) : `${percent(row.arrived_share).replace(".0", "")} of runs`;
    const errors = ["least", "lmc", "final"].map((when) => row[`${when}_test_error`]).map((e) => (e === null ? "–" : percent(e)));
    const verdicts = Object.entries(evidence).map(([claim, tip]) =>
      verdictOf(row[claim], row[claim].replace("does not apply", "n/a"), { "data-tip": tip, tabindex: 0 }),
    );
    return element("tr", {}, heading, ...[...rounds, lmc, ...errors, ...verdicts].map(cell));
  });
  refill($("comparison").tBodies[0], rows);
}

const HEADINGS = {
  round: "Round",
  ifx: "I(F;X) / H(X)",
  ify: "I(F;Y) / H(Y)",
  margin: "Margin",
  train_error: "Training error",
  test_error: "Test error",
  share_at_lmc: "Share of runs at LMC",
};

export function showNumbers(numbers) {
  const names = Object.keys(HEADINGS).filter((name) => name in numbers);
  const row = (cells) => element("tr", {}, ...cells);
  const cell = (name, value) => (name === "round" ? element("th", { scope: "row" }, value) : element("td", {}, value.toFixed(4)));
  $("numbers")
    .querySelector("table")
    .replaceChildren(
      element("thead", {}, row(names.map((name) => element("th", { scope: "col" }, HEADINGS[name])))),
      element("tbody", {}, ...numbers.round.map((_, at) => row(names.map((name) => cell(name, numbers[name][at]))))),
    );
  $("numbers").showModal();
}
