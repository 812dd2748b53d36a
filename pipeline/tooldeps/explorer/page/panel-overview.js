/** The panel when no tool is selected: what the map holds, as lists. */

import { breakable, count, el, number, swatch } from "./dom.js";
import { byDependents, groupBy } from "./model.js";
import { section, toolList } from "./panel-parts.js";
import { addressOf, enter, LEAVE } from "./state.js";

const MOST_NEEDED = 6;
const MAX_OPEN_TOOLKITS = 8;

export function overviewPanel(state, scene) {
  const tools = [...scene.tools].sort(byDependents);
  const isOneService = scene.services.length === 1;
  const listed = isOneService ? tools : tools.slice(0, MOST_NEEDED).filter((t) => t.dependents);
  const dependents = (tool) => tool.dependents && count(tool.dependents, "dependent");
  return [
    heading(state, scene),
    listed.length > 0 &&
      section(isOneService ? "Tools" : "Most needed", null, toolList(listed, state, dependents)),
    scene.services.length > 1 && partSections(state, scene),
  ];
}

function heading(state, scene) {
  const observed = [...scene.edges.keys()].filter((edge) => edge.observed).length;
  const figure = (value, noun) =>
    el("li", {}, el("strong", {}, number(value)), ` ${noun}${value === 1 ? "" : "s"}`);
  return el(
    "header.section",
    {},
    state.missingTool !== null &&
      el("p.alert", { role: "alert" }, `This graph has no tool named “${state.missingTool}”.`),
    state.toolkit !== null &&
      el("a.back", { href: addressOf({ ...state, ...LEAVE }) }, "← The whole map"),
    el("h2", { tabindex: -1 }, state.service?.label ?? state.toolkit ?? "What must run first?"),
    state.toolkit === null &&
      el("p.muted", {}, "Pick a tool to see where each of its inputs comes from."),
    el(
      "ul.figures",
      {},
      figure(scene.tools.size, "tool"),
      figure(scene.edges.size, "edge"),
      figure(scene.services.length, "service"),
      observed > 0 && el("li", {}, el("strong", {}, number(observed)), " observed"),
    ),
  );
}

/** The services of each toolkit or, where that would go on too long, only the toolkits. */
function partSections(state, scene) {
  const row = (changes, label, services, mark) => {
    const tools = services.flatMap((service) => service.tools.filter((t) => scene.tools.has(t)));
    const parts = [
      mark,
      el("span.grow", {}, breakable(label)),
      el("span.aside", {}, number(tools.length)),
    ];
    return el("li", {}, el("a.row", { href: addressOf({ ...state, ...changes }) }, parts));
  };
  const serviceRow = (service) => row(enter(service), service.label, [service], swatch(service));
  const toolkitRow = ([toolkit, services]) => row({ toolkit }, toolkit, services);
  const alphabetical = scene.services.toSorted((a, b) => a.id - b.id);
  const toolkits = [...groupBy(alphabetical, (service) => service.toolkit)];
  if (toolkits.length > MAX_OPEN_TOOLKITS) {
    return section("Toolkits", null, el("ul.parts", {}, toolkits.map(toolkitRow)));
  }
  return toolkits.map(([toolkit, services]) =>
    section(`Services of ${toolkit}`, null, el("ul.parts", {}, services.map(serviceRow))),
  );
}
