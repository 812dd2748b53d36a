/** The selected job's inputs, each with where it comes from. */

import { el } from "./dom.js";
import { jobOf } from "./model.js";
import { droppedList, linkList } from "./panel-links.js";
import { codes, description, SOURCES, section } from "./panel-parts.js";

/** `feeds` maps the name of an input to its links. */
export function inputSections(state, feeds) {
  const demands = new Map(jobOf(state).required.map((demand) => [demand.name, demand]));
  const inputs = state.tool.inputs.map((input) => ({ ...input, ...demands.get(input.name) }));
  return [requiredSection(inputs, feeds, state), optionalSection(inputs, feeds, state)];
}

function requiredSection(inputs, feeds, state) {
  const { groups = [], operations } = state.tool;
  const required = Object.keys(SOURCES).flatMap((source) =>
    inputs.filter((input) => input.source === source),
  );
  const choice = ({ condition, inputs }) =>
    el("p.choice", {}, `Needs ${condition} `, codes(inputs));
  const none = state.operation
    ? "This operation requires nothing more."
    : `This tool requires no input${operations.length > 0 ? " for all operations" : ""}.`;
  return section(
    "Required inputs",
    required.length,
    required.map((input) => inputCard(input, feeds, state)),
    groups.map(choice),
    required.length + groups.length === 0 && el("p.muted", {}, none),
  );
}

function optionalSection(inputs, feeds, state) {
  // An operation's selector is required of the tool, and settled by choosing the operation.
  const settled = state.tool.required.map((demand) => demand.name);
  const optional = inputs.filter(
    ({ name, source }) => !source && !settled.includes(name) && !isForOthers(name, feeds, state),
  );
  if (optional.length === 0) return null;
  const best = (input) => feeds.get(input.name)[0].confidence;
  const fed = optional.filter((input) => feeds.has(input.name)).sort((a, b) => best(b) - best(a));
  const others = optional.filter((input) => !feeds.has(input.name)).map((input) => input.name);
  return section(
    "Optional inputs",
    optional.length,
    fed.map((input) => inputCard(input, feeds, state)),
    others.length > 0 && el("p.muted", {}, "With no producer: ", codes(others)),
  );
}

/** Whether only the tool's other operations are known to take an input. */
function isForOthers(name, feeds, { tool, operation }) {
  const takes = (other) =>
    other.required.some((each) => each.name === name) ||
    other.feeds.some((link) => link.input === name);
  return Boolean(operation) && !feeds.has(name) && tool.operations.some(takes);
}

function inputCard(input, feeds, state) {
  const links = feeds.get(input.name);
  const isUnmet = input.source === "nowhere";
  return el(
    "article.input",
    { "data-source": input.source, "aria-label": input.name },
    el(
      "div.row",
      {},
      el("h4.grow", {}, el("code.input-name", {}, input.name), el("span.type", {}, input.type)),
      input.source && el("span.tag.source", {}, SOURCES[input.source]),
    ),
    description(input.description),
    input.reason && el("p.reason", {}, input.reason),
    links && linkList(links, "from", state),
    input.dropped && droppedList(input, isUnmet, state),
    !input.dropped && isUnmet && el("p.muted", {}, "The graph records no near candidate."),
  );
}
