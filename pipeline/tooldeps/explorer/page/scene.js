/** What a state shows: the tools and edges that pass the filters, and those in focus. */

import { jobOf } from "./model.js";

/** The confidence of a link's best evidence that passes the filters, or null if none does. */
export function passingConfidence(link, state) {
  const isHidden = (end) => end.deprecated && !state.deprecated && end !== state.tool;
  const passing = link.evidence
    .filter(({ matcher }) => !state.without.includes(matcher))
    .map(({ confidence }) => confidence)
    .filter((confidence) => confidence >= state.confidence);
  return passing.length === 0 || [link.from, link.to].some(isHidden) ? null : Math.max(...passing);
}

/**
 * `tools` is a set; `edges` maps each edge to its confidence. `focus` is null with no selection.
 * A selection reaches past the toolkit and service filters, since a producer may sit anywhere.
 */
export function sceneOf(model, state) {
  const passing = new Map();
  const connected = new Set();
  for (const edge of model.edges) {
    const found = edge.links.map((link) => passingConfidence(link, state));
    if (found.every((confidence) => confidence === null)) continue;
    passing.set(edge, Math.max(...found));
    connected.add(edge.from).add(edge.to);
  }
  const tools = new Set(model.tools.filter((tool) => toolPasses(tool, state, connected)));
  const focus = state.tool && (state.trace ? traceOf : neighboursOf)(state, passing);
  for (const tool of focus?.tools ?? []) tools.add(tool);
  const edges = new Map([...passing].filter(([{ from, to }]) => tools.has(from) && tools.has(to)));
  for (const edge of focus?.chain ?? []) {
    edges.set(edge, Math.max(...edge.links.map((link) => link.confidence)));
  }
  const services = model.services.filter((service) => service.tools.some((t) => tools.has(t)));
  return { tools, edges, services, focus };
}

function toolPasses(tool, state, connected) {
  return (
    (state.toolkit === null || tool.service.toolkit === state.toolkit) &&
    (state.service === null || tool.service === state.service) &&
    (state.deprecated || !tool.deprecated) &&
    (state.unconnected || connected.has(tool))
  );
}

const edgesAmong = (links, passing) =>
  new Set(links.map((link) => link.edge).filter((edge) => passing.has(edge)));

function neighboursOf(state, passing) {
  const { tool } = state;
  const { feeds, outgoing } = jobOf(state);
  const edges = edgesAmong([...feeds, ...outgoing], passing);
  const tools = new Set([tool, ...[...edges].flatMap((edge) => [edge.from, edge.to])]);
  return { tool, tools, edges, steps: [], chain: new Set() };
}

/** Every ancestor, nearest first, and the recommended chain, which no filter hides. */
function traceOf(state, passing) {
  const { tool } = state;
  const job = jobOf(state);
  const steps = job.chain;
  // A self-lookup has no edge.
  const chain = new Set(steps.flatMap((step) => step.feeds.flatMap(({ link }) => link.edge ?? [])));
  const tools = new Set([tool, ...steps.map((step) => step.tool)]);
  const edges = new Set(chain);
  // A set's loop also visits what is added during it, so this walks breadth first.
  for (const reached of tools) {
    for (const edge of edgesAmong((reached === tool ? job : reached).feeds, passing)) {
      edges.add(edge);
      tools.add(edge.from);
    }
  }
  return { tool, tools, edges, steps, chain };
}
