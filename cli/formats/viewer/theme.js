/** Light or dark. The choice is the reader's and not part of what a link shows, so the browser keeps it, not the address. */
import { byId } from "viewer/dom.js";

const KEY = "sampler-theme";

/**
 * A browser may deny storage to a local file. The choice then lasts until the page is left.
 * @template Result
 * @param {(storage: Storage) => Result} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** @param {() => void} onChange */
export function followTheme(onChange) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const systemTheme = () => system.matches ? "dark" : "light";
  let chosen = withStorage((storage) => storage.getItem(KEY)) ?? "";
  const apply = () => dataset.theme = chosen || systemTheme();
  system.onchange = () => {
    apply();
    onChange();
  };
  byId("theme").onclick = () => {
    const other = dataset.theme === "dark" ? "light" : "dark";
    chosen = other === systemTheme() ? "" : other;
    withStorage((storage) => storage.setItem(KEY, chosen));
    apply();
    onChange();
  };
  apply();
}
