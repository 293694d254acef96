// The server sends the page's modules in one file, which ends with a call of this. It is a classic script.

/** @type {(sources: Record<string, string>, main: string) => void} */
globalThis.loadModules = (sources, main) => {
  const here = /** @type {HTMLScriptElement} */ (document.currentScript);
  const folder = new URL(".", here.src).href;
  /** @type {Record<string, string>} */
  const imports = { "assets/": folder };
  for (const [name, source] of Object.entries(sources)) {
    const file = new Blob([source, `//# sourceURL=${folder}${name}`], { type: "text/javascript" });
    // By its address too, so that a view's script, which is fetched on demand, gets the same instance.
    imports[`assets/${name}`] = imports[folder + name] = URL.createObjectURL(file);
  }
  const map = { type: "importmap", textContent: JSON.stringify({ imports }) };
  here.after(Object.assign(document.createElement("script"), map));
  import(folder + main);
};
