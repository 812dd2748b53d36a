/** Lists of producers or consumers with their evidence, and of the candidates that were dropped. */

import { breakable, code, el } from "./dom.js";
import { jobOf } from "./model.js";
import { codes, deprecatedTag, effectTag, longList, toolLink } from "./panel-parts.js";
import { rightChoice, ruleButton, wrongChoices } from "./panel-rules.js";
import { passingConfidence } from "./scene.js";

/** `end` names the tool to show: "from" for producers, "to" for consumers. */
export function linkList(links, end, state) {
  const label = end === "from" ? "Producers" : "Consumers";
  return longList(el("ul.links", { "aria-label": label }), links, (link) =>
    linkRow(link, end, state),
  );
}

function linkRow(link, end, state) {
  const other =
    end === "from" ? link.call : { tool: link.to, operation: link.when && link.operations[0] };
  const row = el("li.link");
  const facts = el(
    "div.facts",
    {},
    end === "to" && link.input !== null && el("code.tag", { title: "Input" }, link.input),
    confidence(link.confidence),
    el("span", { title: "Matcher" }, link.matcher),
    "probability" in link && probability(link.probability),
    link.observed && el("span.tag.observed", { title: "A real call confirmed it" }, "Observed"),
    link.from === link.to && el("span.tag", {}, "Self-lookup"),
    end === "from" && jobOf(other).effect !== "read" && effectTag(jobOf(other)),
    deprecatedTag(other.tool),
    passingConfidence(link, state) === null && el("span.tag", {}, "Filtered out"),
  );
  const offer = link.input !== null && ruleButton("Wrong?", row, () => wrongChoices(link, state));
  const isSettled = end === "from" && state.operation;
  const support = (each) =>
    el("p.reason", {}, `Also ${each.matcher}, ${each.confidence.toFixed(2)}: ${each.reason}`);
  const details = el(
    "div.evidence",
    {},
    facts,
    detail(end === "from" ? "Call it with " : "Call this tool with ", link.call.given),
    detail("Read from ", link.outputPath),
    link.otherPaths && el("p.detail", {}, "Or perhaps from ", codes(link.otherPaths, " or ")),
    detail("Goes into ", link.inputPath),
    !isSettled && detail("Only for ", link.when),
    el("p.reason", {}, link.reason),
    link.support?.map(support),
  );
  row.append(linkHead(other, offer, state), details);
  return row;
}

const linkHead = (call, offer, state) => el("div.row.link-head", {}, toolLink(call, state), offer);

const detail = (words, value) => value && el("p.detail", {}, words, code(breakable(value)));

function confidence(value) {
  const meter = el("span.meter");
  meter.style.setProperty("--value", value);
  return el("span.score", { title: "Confidence" }, meter, value.toFixed(2));
}

function probability(value) {
  // No estimate is certain, so none is rounded up to 100%.
  const percent = Math.min(Math.round(value * 100), 99);
  return el("span", { title: "The estimated chance that it is right" }, `${percent}% likely`);
}

/** `isOpen` where no tool yields a value that only a tool can know. */
export function droppedList({ name, dropped }, isOpen, state) {
  const item = ({ tool, reason }) => {
    const row = el("li.link");
    const link = { from: tool, to: state.tool, input: name };
    const offer = tool !== state.tool && ruleButton("Right?", row, () => rightChoice(link, state));
    row.append(linkHead({ tool }, offer, state), el("p.evidence", {}, `Dropped: ${reason}.`));
    return row;
  };
  return el(
    "details.dropped",
    { open: isOpen ? "" : undefined },
    el("summary", {}, `Nearest candidates (${dropped.length})`),
    el("ul", { "aria-label": "Dropped candidates" }, dropped.map(item)),
  );
}
