/** Keyboard shortcuts, and the buttons that do the same. */

import { byId } from "./dom.js";

const ZOOM = 1.7;
const PAN = 0.18;
const ARROWS = {
  ArrowLeft: [-PAN, 0],
  ArrowRight: [PAN, 0],
  ArrowUp: [0, PAN],
  ArrowDown: [0, -PAN],
};

/** `map` is null without WebGL. */
export function bindControls({ search, trace, clear, map }) {
  const help = () => byId("help").showModal();
  const zoomIn = () => map?.camera.zoom(ZOOM);
  const zoomOut = () => map?.camera.zoom(1 / ZOOM);
  const fit = () => map?.frame();
  const buttons = {
    "open-search": search,
    "open-help": help,
    "zoom-in": zoomIn,
    "zoom-out": zoomOut,
    "zoom-fit": fit,
  };
  const keys = new Map([
    ["/", search],
    ["?", help],
    ["t", trace],
    ["escape", clear],
    ["+", zoomIn],
    ["=", zoomIn],
    ["-", zoomOut],
    ["0", fit],
  ]);

  for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
  if (/Mac|iPhone|iPad/.test(navigator.userAgent)) byId("search-key").textContent = "⌘ K";

  document.addEventListener("keydown", (event) => {
    const action = isSearchChord(event) ? search : isBare(event) && keys.get(keyOf(event));
    if (!action) return;
    event.preventDefault();
    action();
  });
  byId("map").addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS && isBare(event))) return;
    event.preventDefault();
    map?.camera.pan(...ARROWS[event.key]);
  });
  for (const dialog of document.querySelectorAll("dialog")) {
    // Only a press on the backdrop has the dialog itself as its target.
    dialog.addEventListener("mousedown", ({ target }) => target === dialog && dialog.close());
  }
}

const keyOf = (event) => event.key.toLowerCase();

/** On a layout without Latin letters, the key in K's place counts. */
function isSearchChord(event) {
  const isK = /^[a-z]$/.test(keyOf(event)) ? keyOf(event) === "k" : event.code === "KeyK";
  return isK && (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey;
}

/** Whether a key is pressed alone, and is not meant for a dialog or a list of options. */
function isBare(event) {
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  return !isModified && !document.querySelector("dialog[open]") && !event.target.closest("select");
}
