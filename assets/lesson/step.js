// "Copy as a lesson step": what is on screen, as TOML for a lecturer's file.
import { all } from "../player/dom.js";

const NOT_OF_THE_PICTURE = /^(lesson|step|answer|present|embed|controls|round|speed)=/;

/** @type {(query: string, round: number) => string} */
export function stepOnScreen(query, round) {
  const pairs = query.split("&").filter((pair) => pair && !NOT_OF_THE_PICTURE.test(pair));
  const charts = all("main [id$=-panel]").filter((panel) => panel.checkVisibility());
  const names = charts.map((panel) => panel.id.replace(/-panel$/, ""));
  const look = names[charts.findIndex((panel) => panel.matches("[data-subject]"))] ?? "plane";
  const text = all("#headline, #sentence").map((line) => line.textContent);
  // A JSON string is a TOML string too.
  return `[[steps]]
link = ${JSON.stringify([...pairs, `round=${round}`].join("&"))}
look = "${look}"  # one of: ${names.join(", ")}
text = ${JSON.stringify(text.join(" ").trim())}
# question = "What will happen?"
# choices = ["This", "That"]
# answer = 1
# then = "round=${Number(all("#last-round")[0]?.textContent.replace(/\D/g, "")) || round}"
# reveal = "Why it did."

`;
}
