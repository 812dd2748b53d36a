/** The selection and the filters. They live in the address, so a link restores the view. */

export const NO_FILTERS = {
  toolkit: null,
  service: null,
  confidence: 0,
  without: [],
  deprecated: true,
  unconnected: true,
};

/** Read the address. Filters that name something absent from this graph are dropped. */
export function readState(model) {
  const address = new URLSearchParams(location.hash.slice(1));
  const tool = model.toolsBySlug.get(address.get("tool")) ?? null;
  const toolkit = model.toolkits.has(address.get("toolkit")) ? address.get("toolkit") : null;
  const services = toolkit === null ? model.services : model.toolkits.get(toolkit);
  const service = services.find(({ name }) => name === address.get("service")) ?? null;
  return {
    tool,
    operation: tool?.operations.find(({ name }) => name === address.get("operation")) ?? null,
    missingTool: tool ? null : address.get("tool"),
    trace: tool !== null && address.get("trace") === "1",
    toolkit: service ? service.toolkit : toolkit,
    service,
    confidence: Math.min(Math.max(Number(address.get("confidence")) || 0, 0), 1),
    without: model.matchers.filter((matcher) => address.getAll("without").includes(matcher)),
    deprecated: address.get("deprecated") !== "0",
    unconnected: address.get("unconnected") !== "0",
  };
}

export function addressOf(state) {
  const address = new URLSearchParams();
  if (state.tool) address.set("tool", state.tool.slug);
  if (state.operation?.tool === state.tool) address.set("operation", state.operation.name);
  if (state.tool && state.trace) address.set("trace", "1");
  if (state.toolkit !== null) address.set("toolkit", state.toolkit);
  if (state.service) address.set("service", state.service.name);
  if (state.confidence) address.set("confidence", state.confidence);
  for (const matcher of state.without) address.append("without", matcher);
  if (!state.deprecated) address.set("deprecated", "0");
  if (!state.unconnected) address.set("unconnected", "0");
  return `#${address}`;
}

export const filtersOf = (state) => addressOf({ ...state, tool: null });

export const isFiltered = (state) => filtersOf(state) !== "#";

/** The changes that undo `enter`. */
export const LEAVE = { toolkit: null, service: null };

/** The changes that narrow the map to one service. */
export const enter = (service) => ({ tool: null, toolkit: service.toolkit, service });
