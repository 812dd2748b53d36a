/** What a state shows: the tools and edges that pass the filters, and those in focus. */

export function linkPasses(link, state) {
  return (
    link.confidence >= state.confidence &&
    link.matchers.some((matcher) => !state.without.includes(matcher)) &&
    (state.deprecated || [link.from, link.to].every((end) => !end.deprecated || end === state.tool))
  );
}

/**
 * `tools` is a set; `edges` maps each edge to its confidence. `focus` is null with no selection.
 * A selection reaches past the toolkit and service filters, since a producer may sit anywhere.
 */
export function sceneOf(model, state) {
  const passing = new Map();
  const connected = new Set();
  for (const edge of model.edges) {
    const links = edge.links.filter((link) => linkPasses(link, state));
    if (links.length === 0) continue;
    passing.set(edge, Math.max(...links.map((link) => link.confidence)));
    connected.add(edge.from).add(edge.to);
  }
  const tools = new Set(model.tools.filter((tool) => toolPasses(tool, state, connected)));
  const focus = state.tool && (state.trace ? traceOf : neighboursOf)(state.tool, passing);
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

function neighboursOf(tool, passing) {
  const edges = edgesAmong([...tool.incoming, ...tool.outgoing], passing);
  const tools = new Set([tool, ...[...edges].flatMap((edge) => [edge.from, edge.to])]);
  return { tool, tools, edges, steps: [], chain: new Set() };
}

/** Every ancestor, nearest first, and the recommended chain, which no filter hides. */
function traceOf(tool, passing) {
  const steps = tool.chain.map((step) => step.tool);
  const chain = new Set(tool.chain.flatMap((step) => step.links.map((link) => link.edge)));
  const tools = new Set([tool, ...steps]);
  const edges = new Set(chain);
  // A set's loop also visits what is added during it, so this walks breadth first.
  for (const reached of tools) {
    for (const edge of edgesAmong(reached.incoming, passing)) {
      edges.add(edge);
      tools.add(edge.from);
    }
  }
  return { tool, tools, edges, steps, chain };
}
