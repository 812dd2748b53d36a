/** A list of producers or consumers, each with its evidence and the rule that would forbid it. */

import { copyButton, el } from "./dom.js";
import { deprecatedTag, effectTag, longList, toolLink } from "./panel-parts.js";
import { forbidRule } from "./rule.js";
import { linkPasses } from "./scene.js";

/** `end` names the tool to show: "from" for producers, "to" for consumers. */
export function linkList(links, end, state) {
  const label = end === "from" ? "Producers" : "Consumers";
  return longList(el("ul.links", { "aria-label": label }), links, (link) =>
    linkRow(link, end, state),
  );
}

function linkRow(link, end, state) {
  const other = link[end];
  const row = el("li.link");
  const facts = el(
    "div.facts",
    {},
    link.input !== null && el("code.tag", { title: "Input" }, link.input),
    confidence(link.confidence),
    el("span", { title: "Matcher" }, link.matcher),
    end === "from" && other.effect !== "read" && effectTag(other),
    deprecatedTag(other),
    !linkPasses(link, state) && el("span.tag", {}, "Filtered out"),
    link.input !== null && forbidButton(link, row),
  );
  const support = (each) =>
    el("p.reason", {}, `Also ${each.matcher}, ${each.confidence.toFixed(2)}: ${each.reason}`);
  const details = el(
    "div.evidence",
    {},
    facts,
    el("p.reason", {}, link.reason),
    link.support?.map(support),
    path("Read from ", link.outputPath),
    path("Goes into ", link.inputPath),
  );
  row.append(toolLink(other, state), details);
  return row;
}

const path = (words, value) => value && el("p.reason", {}, words, el("code", {}, value));

function confidence(value) {
  const meter = el("span.meter");
  meter.style.setProperty("--value", value);
  return el("span.score", { title: "Confidence" }, meter, value.toFixed(2));
}

function forbidButton(link, row) {
  let box = null;
  const click = () => {
    box ??= ruleBox(link);
    if (box.isConnected) box.remove();
    else row.append(box);
    button.setAttribute("aria-expanded", box.isConnected);
    box.scrollIntoView({ block: "nearest" });
  };
  const button = el("button.plain", { type: "button", "aria-expanded": false, click }, "Wrong?");
  return button;
}

function ruleBox(link) {
  const rule = forbidRule(link);
  const shown = el("pre", {}, rule);
  return el(
    "div.rule",
    {},
    el(
      "p",
      {},
      "To remove this edge, save the rule in a YAML file and build with ",
      el("code", {}, "--rules FILE"),
      ".",
    ),
    shown,
    rule.includes("*") &&
      el("p.alert", {}, "In a rule, * matches any text, so this may remove other edges too."),
    copyButton("Copy rule", rule, shown),
  );
}
