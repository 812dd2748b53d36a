/** The words on the map: what it shows, or why it shows nothing. */

import { byId, count, el, fill, number } from "./dom.js";

export const EMPTY = [
  "This graph is empty.",
  "It has no tools. Build one with “tooldeps build SOURCE”, then run “tooldeps explore” again.",
];
export const NO_WEBGL = [
  "The map needs WebGL.",
  "This browser does not offer it. Search, the filters and the panel work without it.",
];
export const WEBGL_FAILED = [
  "The browser failed to draw the map.",
  "Reload to try again; your selection is kept. Search and the panel still work.",
];
export const ALL_FILTERED = ["No tool passes these filters.", "Reset them to see the whole map."];

/** Cover the map with a title and an explanation, or with null uncover it. */
export function showNotice(notice) {
  byId("notice").hidden = notice === null;
  if (notice) fill(byId("notice"), el("h2", {}, notice[0]), el("p.muted", {}, notice[1]));
}

export function openLegendWhenWide() {
  const wide = matchMedia("(min-width: 1100px)");
  const apply = () => byId("legend").toggleAttribute("open", wide.matches);
  wide.addEventListener("change", apply);
  apply();
}

export function showStatus(model, state, scene) {
  byId("status").textContent = statusOf(model, state, scene);
}

function statusOf(model, { tool, trace }, { tools, edges, focus }) {
  if (trace) {
    return `${count(focus.tools.size - 1, "ancestor")} · chain of ${count(focus.steps.length, "step")}`;
  }
  if (tool) {
    const producers = [...focus.edges].filter((edge) => edge.to === tool).length;
    return `${count(producers, "producer")} · ${count(focus.edges.size - producers, "consumer")}`;
  }
  const share = tools.size < model.tools.length ? `${number(tools.size)} of ` : "";
  return `${share}${count(model.tools.length, "tool")} · ${count(edges.size, "edge")}`;
}
