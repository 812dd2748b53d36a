/** The recommended chain as numbered steps, and the list of all ancestors. */

import { el } from "./dom.js";
import { deprecatedTag, effectTag, section, toolLink, toolList } from "./panel-parts.js";

export function chainSection(state) {
  const { chain } = state.tool;
  return section(
    "Recommended chain",
    null,
    el(
      "ol.chain",
      {},
      chain.map((step) => stepItem(step, state)),
    ),
    chain.length === 1 && el("p.muted", {}, "No other tool has to run first."),
  );
}

function stepItem(step, state) {
  const { tool, feeds = [], ask = [], optional, given, reads } = step;
  const code = (name) => el("code", {}, name);
  const feed = ([input, number]) =>
    el("p.feed", {}, input === null ? "After" : [code(input), " from"], ` step ${number}`);
  const choices = (names) => names.map((name, place) => [place > 0 && " or ", code(name)]);
  const questions = ask.map((names, place) => [place > 0 && ", ", choices(names)]);
  const writesOnTheWay = step !== state.tool.chain.at(-1) && tool.effect !== "read" && !reads;
  return el(
    "li",
    {},
    toolLink(tool, state),
    given && el("p.feed", {}, "With ", code(given)),
    feeds.map(feed),
    ask.length > 0 && el("p.ask", {}, questions, " from the user"),
    optional && el("p.muted", {}, "Skip it if the user knows the value."),
    el("div.facts", {}, writesOnTheWay && effectTag(tool), deprecatedTag(tool)),
  );
}

export function ancestorSection(state, focus) {
  const ancestors = [...focus.tools].filter((tool) => tool !== state.tool);
  return (
    ancestors.length > 0 &&
    section(
      "Ancestors",
      ancestors.length,
      toolList(ancestors, state, (tool) => tool.service.label),
    )
  );
}
