/** The panel when no tool is selected: what the map holds, as lists. */

import { count, el, number, swatch } from "./dom.js";
import { byDependents, groupBy } from "./model.js";
import { section, toolList } from "./panel-parts.js";
import { addressOf, enter } from "./state.js";

const MOST_NEEDED = 6;

export function overviewPanel(state, scene) {
  const tools = [...scene.tools].sort(byDependents);
  const isOneService = scene.services.length === 1;
  const listed = isOneService ? tools : tools.slice(0, MOST_NEEDED).filter((t) => t.dependents);
  const dependents = (tool) => tool.dependents && count(tool.dependents, "dependent");
  return [
    heading(state, scene),
    listed.length > 0 &&
      section(isOneService ? "Tools" : "Most needed", null, toolList(listed, state, dependents)),
    scene.services.length > 1 && serviceSections(state, scene),
  ];
}

function heading(state, scene) {
  const wider = state.service ? { service: null } : { toolkit: null };
  const figure = (value, noun) =>
    el("li", {}, el("strong", {}, number(value)), ` ${noun}${value === 1 ? "" : "s"}`);
  return el(
    "header.section",
    {},
    state.missingTool !== null &&
      el("p.alert", { role: "alert" }, `This graph has no tool named “${state.missingTool}”.`),
    state.toolkit !== null &&
      el(
        "a.back",
        { href: addressOf({ ...state, ...wider }) },
        `← ${state.service ? state.toolkit : "All toolkits"}`,
      ),
    el("h2", { tabindex: -1 }, state.service?.label ?? state.toolkit ?? "What must run first?"),
    state.toolkit === null &&
      el("p.muted", {}, "Pick a tool to see where each of its inputs comes from."),
    el(
      "ul.figures",
      {},
      figure(scene.tools.size, "tool"),
      figure(scene.edges.size, "edge"),
      figure(scene.services.length, "service"),
    ),
  );
}

function serviceSections(state, scene) {
  const row = (service) =>
    el(
      "li",
      {},
      el(
        "a.row",
        { href: addressOf({ ...state, ...enter(service) }) },
        swatch(service),
        el("span.grow", {}, service.label),
        el("span.aside", {}, number(service.tools.filter((tool) => scene.tools.has(tool)).length)),
      ),
    );
  const alphabetical = scene.services.toSorted((a, b) => a.id - b.id);
  return [...groupBy(alphabetical, (service) => service.toolkit)].map(([toolkit, services]) =>
    section(`Services of ${toolkit}`, null, el("ul.services", {}, services.map(row))),
  );
}
