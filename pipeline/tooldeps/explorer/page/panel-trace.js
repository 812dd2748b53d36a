/** The recommended chain as numbered steps, and the list of all ancestors. */

import { code, el } from "./dom.js";
import { groupBy, jobOf } from "./model.js";
import {
  codes,
  deprecatedTag,
  effectTag,
  SOURCES,
  section,
  toolLink,
  toolList,
} from "./panel-parts.js";

export function chainSection(state) {
  const { chain } = jobOf(state);
  const isOpen = state.tool.operations.length > 0 && !state.operation;
  const varying = chain
    .at(-1)
    .feeds.filter(({ link }) => link.operations.length < state.tool.operations.length);
  if (isOpen && varying.length > 0) {
    const names = codes([...new Set(varying.map(({ link }) => link.input))]);
    const advice = " depends on the operation. Choose one below for its chain.";
    return section("Recommended chain", null, el("p.muted", {}, "The source of ", names, advice));
  }
  const note = isOpen
    ? "This is what every operation needs. Choose one below for its own chain."
    : chain.length === 1 && "No other tool has to run first.";
  const steps = chain.map((step) => stepItem(step, step === chain.at(-1), state));
  return section(
    "Recommended chain",
    null,
    el("ol.chain", {}, steps),
    note && el("p.muted", {}, note),
  );
}

function stepItem(step, isLast, state) {
  const { tool, feeds, ask = [], optional, given } = step;
  const writesOnTheWay = !isLast && jobOf(step).effect !== "read";
  return el(
    "li",
    {},
    toolLink(step, state),
    given && el("p", {}, "With ", code(given)),
    feeds.map(feedLine),
    [...groupBy(ask, ({ source, reason }) => source === "nowhere" || reason).values()].map(askLine),
    optional && el("p.muted", {}, "Skip it if the user knows the value."),
    el("div.facts", {}, writesOnTheWay && effectTag(jobOf(step)), deprecatedTag(tool)),
  );
}

function feedLine({ link, number }) {
  const { input, inputPath, outputPath, observed } = link;
  return el(
    "p.feed",
    {},
    input === null ? "After" : [code(inputPath ?? input), " from"],
    ` step ${number}`,
    outputPath && el("span.muted", {}, ", at ", code(outputPath)),
    observed && el("span.muted", {}, ", observed"),
  );
}

/** Values that are asked for on the same grounds. */
function askLine(questions) {
  const [{ source, reason }] = questions;
  const names = questions.map(({ names }, place) => [place > 0 && ", ", codes(names, " or ")]);
  if (source === "nowhere") return el("p.nowhere", {}, names, `: ${SOURCES.nowhere}`);
  return el("p.ask", {}, names, " from the user", reason && el("span.muted", {}, `: ${reason}`));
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
