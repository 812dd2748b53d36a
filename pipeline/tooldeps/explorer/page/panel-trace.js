/** The recommended chain as numbered steps, and the list of all ancestors. */

import { el } from "./dom.js";
import { deprecatedTag, effectTag, section, toolLink, toolList } from "./panel-parts.js";

export function chainSection(state) {
  const { chain } = state.tool;
  const numbers = new Map(chain.map((step, place) => [step.tool, place + 1]));
  return section(
    "Recommended chain",
    null,
    el(
      "ol.chain",
      {},
      chain.map((step) => stepItem(step, numbers, state)),
    ),
    chain.length === 1 && el("p.muted", {}, "No other tool has to run first."),
  );
}

function stepItem(step, numbers, state) {
  const { tool, links, ask = [], optional } = step;
  const code = (name) => el("code", {}, name);
  const feed = ({ input, from }) =>
    el(
      "p.feed",
      {},
      input === null ? "After" : [code(input), " from"],
      ` step ${numbers.get(from)}`,
    );
  const choices = (names) => names.map((name, place) => [place > 0 && " or ", code(name)]);
  const questions = ask.map((names, place) => [place > 0 && ", ", choices(names)]);
  const writesOnTheWay = tool !== state.tool && tool.effect !== "read";
  return el(
    "li",
    {},
    toolLink(tool, state),
    links.map(feed),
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
