/** The panel for a selected tool: its operations, inputs, producers and consumers. */

import { breakable, code, copyButton, el, swatch } from "./dom.js";
import { groupBy, jobOf } from "./model.js";
import { inputSections } from "./panel-inputs.js";
import { linkList } from "./panel-links.js";
import { deprecatedTag, description, effectTag, section } from "./panel-parts.js";
import { ancestorSection, chainSection } from "./panel-trace.js";
import { addressOf, enter } from "./state.js";

export function toolPanel(state, scene, go) {
  const job = jobOf(state);
  const feeds = groupBy(job.feeds, (link) => link.input);
  const consumers = job.outgoing.toSorted((a, b) => b.confidence - a.confidence);
  return [
    heading(state, go),
    state.trace && chainSection(state),
    operationSection(state),
    inputSections(state, feeds),
    feeds.has(null) && section("Runs after", null, linkList(feeds.get(null), "from", state)),
    state.trace && ancestorSection(state, scene.focus),
    section(
      "Consumers",
      new Set(consumers.map((link) => link.to)).size,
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
    state.operation && el("p", {}, "With ", code(breakable(state.operation.name))),
    tool.title && el("p", {}, tool.title),
    tool.route && el("p.muted", {}, code(breakable(tool.route))),
    description(tool.description),
    el(
      "div.actions",
      {},
      el("button.control", { id: "trace", type: "button", "aria-pressed": trace, click }, "Trace"),
      copyButton("Copy name", tool.slug, name),
      el("span.grow"),
      deprecatedTag(tool),
      effectTag(jobOf(state)),
    ),
  );
}

/** Choosing an operation narrows the inputs, the consumers and the chain to its own. */
function operationSection(state) {
  const { operations } = state.tool;
  const row = (operation, place) => {
    const attributes = {
      id: `operation-${place}`,
      href: addressOf({ ...state, operation }),
      "aria-current": operation === state.operation,
    };
    const ids = (operation?.required ?? []).filter(({ source }) => source !== "user");
    const name = el(
      "span.grow",
      {},
      operation ? code(breakable(operation.name)) : "All",
      ids.length > 0 && el("span.muted", {}, ` needs ${ids.map((each) => each.name).join(", ")}`),
    );
    return el("li", {}, el("a.row.operation", attributes, name, operation && effectTag(operation)));
  };
  return (
    operations.length > 0 &&
    section("Operations", operations.length, el("ul", {}, [null, ...operations].map(row)))
  );
}
