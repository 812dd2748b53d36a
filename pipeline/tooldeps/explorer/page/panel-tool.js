/** The panel for a selected tool: its inputs, producers and consumers. */

import { breakable, copyButton, el, swatch } from "./dom.js";
import { groupBy } from "./model.js";
import { linkList } from "./panel-links.js";
import { deprecatedTag, description, effectTag, section } from "./panel-parts.js";
import { ancestorSection, chainSection } from "./panel-trace.js";
import { addressOf, enter } from "./state.js";

const SOURCES = { tool: "From a tool", tool_or_user: "Tool or user", user: "From the user" };

export function toolPanel(state, scene, go) {
  const { tool } = state;
  const feeds = groupBy(tool.incoming, (link) => link.input);
  const consumers = tool.outgoing.toSorted((a, b) => b.confidence - a.confidence);
  return [
    heading(state, go),
    state.trace && chainSection(state),
    requiredSection(state, feeds),
    optionalSection(state, feeds),
    feeds.has(null) && section("Runs after", null, linkList(feeds.get(null), "from", state)),
    state.trace && ancestorSection(state, scene.focus),
    section(
      "Consumers",
      tool.dependents,
      consumers.length > 0
        ? linkList(consumers, "to", state)
        : el("p.muted", {}, "No tool depends on this one."),
    ),
  ];
}

function heading(state, go) {
  const { tool, trace } = state;
  const { service } = tool;
  const name = el("h2.slug", { tabindex: -1 }, breakable(tool.slug));
  const place = service.label === service.toolkit ? "" : `${service.toolkit} / `;
  const click = () => go({ trace: !trace });
  return el(
    "header.section",
    {},
    el(
      "div.row",
      {},
      el(
        "a.back.row",
        { href: addressOf({ ...state, ...enter(service) }) },
        swatch(service),
        place + service.label,
      ),
      el("a.icon", { href: addressOf({ ...state, tool: null }), "aria-label": "Close" }, "×"),
    ),
    name,
    tool.title && el("p", {}, tool.title),
    tool.operation && el("p.muted", {}, el("code", {}, breakable(tool.operation))),
    description(tool.description),
    el(
      "div.actions",
      {},
      el("button.control", { id: "trace", type: "button", "aria-pressed": trace, click }, "Trace"),
      copyButton("Copy name", tool.slug, name),
      el("span.grow"),
      deprecatedTag(tool),
      effectTag(tool),
    ),
  );
}

function requiredSection(state, feeds) {
  const { inputs, groups } = state.tool;
  const required = Object.keys(SOURCES).flatMap((source) =>
    inputs.filter((input) => input.resolution === source),
  );
  const choice = ({ condition, inputs }) =>
    el("p.choice", {}, `Needs ${condition} `, names(inputs));
  return section(
    "Required inputs",
    required.length,
    required.map((input) => inputCard(input, feeds, state)),
    groups.map(choice),
    required.length + groups.length === 0 && el("p.muted", {}, "This tool requires no input."),
  );
}

function optionalSection(state, feeds) {
  const optional = state.tool.inputs.filter((input) => !input.resolution);
  if (optional.length === 0) return null;
  const best = (input) => feeds.get(input.name)[0].confidence;
  const fed = optional.filter((input) => feeds.has(input.name)).sort((a, b) => best(b) - best(a));
  const others = optional.filter((input) => !feeds.has(input.name)).map((input) => input.name);
  return section(
    "Optional inputs",
    optional.length,
    fed.map((input) => inputCard(input, feeds, state)),
    others.length > 0 && el("p.muted", {}, "With no producer: ", names(others)),
  );
}

const names = (inputs) => inputs.map((name, place) => [place > 0 && ", ", el("code", {}, name)]);

function inputCard(input, feeds, state) {
  const links = feeds.get(input.name);
  return el(
    "article.input",
    { "data-source": input.resolution, "aria-label": input.name },
    el(
      "div.row",
      {},
      el("h4.grow", {}, el("code.input-name", {}, input.name), el("span.type", {}, input.type)),
      input.resolution && el("span.tag.source", {}, SOURCES[input.resolution]),
    ),
    description(input.description),
    input.reason && el("p.reason", {}, input.reason),
    links && linkList(links, "from", state),
  );
}
