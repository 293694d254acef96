// A site is built without knowing where it will be put, so its iframe snippets get their address here.

/** @type {(snippet: HTMLElement, round?: number | null) => void} */
export function address(snippet, round = null) {
  snippet.dataset.relative ??= snippet.textContent;
  // Nobody else can open a file on this computer.
  const site =
    location.protocol === "file:" ? "https://ADDRESS-OF-THIS-SITE/" : new URL(".", location.href).href;
  snippet.textContent = snippet.dataset.relative.replace(
    /src="([^"]*)"/,
    (_, page) => `src="${site}${page}${round ? `&amp;round=${round}` : ""}"`,
  );
}
