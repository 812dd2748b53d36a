/** The embedded graph, with its references resolved. */

import { labelServices, labelTools } from "./names.js";

const GOLDEN_ANGLE = 137.508;
const FIRST_HUE = 262;

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The job that a call, or the page's state, stands for. */
export const jobOf = ({ tool, operation }) => operation ?? tool;

export const byDependents = (a, b) => b.dependents - a.dependents || a.id - b.id;

/**
 * A job is a whole tool or one of its operations: each has an `effect`, `required`, `feeds` and a
 * `chain`. A call is a `tool` with the arguments that it is `given`, and their `operation` or null.
 */
export function readModel({ services, tools, links }) {
  services.forEach((service, id) => {
    Object.assign(service, { id, tools: [] });
  });
  tools.forEach((tool, id) => {
    Object.assign(tool, { id, service: services[tool.service], feeds: [], outgoing: [] });
    tool.operations ??= [];
    tool.service.tools.push(tool);
  });
  for (const link of links) resolveLink(link, tools);
  for (const tool of tools) resolveTool(tool, tools, links);
  const toolkits = groupBy(services, (service) => service.toolkit);
  for (const [toolkit, members] of toolkits) {
    labelServices(members);
    labelTools(
      toolkit,
      members.flatMap((each) => each.tools),
    );
  }
  const largestFirst = services.toSorted((a, b) => b.tools.length - a.tools.length);
  largestFirst.forEach((service, place) => {
    service.hue = (FIRST_HUE + place * GOLDEN_ANGLE) % 360;
  });
  return {
    tools,
    toolkits,
    services: largestFirst,
    edges: edgesOf(links.filter((link) => link.from !== link.to)),
    matchers: [...new Set(links.flatMap((link) => link.evidence.map((e) => e.matcher)))].sort(),
    toolsBySlug: new Map(tools.map((tool) => [tool.slug, tool])),
  };
}

function resolveCall(call, tools) {
  call.tool = tools[call.tool];
  call.operation = call.tool.operations[call.operation] ?? null;
}

function resolveLink(link, tools) {
  resolveCall(link.call, tools);
  Object.assign(link, { from: link.call.tool, to: tools[link.to] });
  link.evidence = [link, ...(link.support ?? [])];
  link.operations = link.operations?.map((id) => link.to.operations[id]) ?? link.to.operations;
  link.to.feeds.push(link);
  if (link.from !== link.to) link.from.outgoing.push(link);
}

function resolveTool(tool, tools, links) {
  tool.dependents = new Set(tool.outgoing.map((link) => link.to)).size;
  for (const miss of tool.inputs.flatMap((input) => input.dropped ?? [])) resolveCall(miss, tools);
  for (const operation of tool.operations) {
    operation.tool = tool;
    const orderings = tool.feeds.filter((link) => link.input === null);
    operation.feeds = [...operation.feeds.map((id) => links[id]), ...orderings];
    operation.outgoing = tool.outgoing.filter(({ call }) =>
      [null, operation].includes(call.operation),
    );
  }
  for (const step of [tool, ...tool.operations].flatMap((job) => job.chain)) {
    resolveCall(step, tools);
    step.feeds = (step.feeds ?? []).map(([id, number]) => ({ link: links[id], number }));
  }
}

/** One edge for each pair of tools, however many inputs it feeds. */
function edgesOf(links) {
  const pairs = groupBy(links, (link) => `${link.from.id} ${link.to.id}`);
  return [...pairs.values()].map((shared) => {
    const edge = { from: shared[0].from, to: shared[0].to, links: shared };
    edge.observed = shared.some((link) => link.observed);
    for (const link of shared) link.edge = edge;
    return edge;
  });
}
