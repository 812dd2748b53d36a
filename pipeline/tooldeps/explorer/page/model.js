/** The embedded graph, with its references resolved. */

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

export const byDependents = (a, b) => b.dependents - a.dependents || a.id - b.id;

export function readModel({ services, tools, links }) {
  services.forEach((service, id) => {
    Object.assign(service, { id, label: service.name || service.toolkit, tools: [] });
  });
  tools.forEach((tool, id) => {
    Object.assign(tool, { id, service: services[tool.service], incoming: [], outgoing: [] });
    tool.service.tools.push(tool);
  });
  for (const link of links) {
    Object.assign(link, { from: tools[link.from], to: tools[link.to] });
    link.matchers = [link, ...(link.support ?? [])].map((evidence) => evidence.matcher);
    link.from.outgoing.push(link);
    link.to.incoming.push(link);
  }
  for (const tool of tools) {
    tool.dependents = new Set(tool.outgoing.map((link) => link.to)).size;
    for (const step of tool.chain) {
      Object.assign(step, {
        tool: tools[step.tool],
        links: (step.links ?? []).map((i) => links[i]),
      });
    }
  }
  const toolkits = groupBy(services, (service) => service.toolkit);
  for (const [toolkit, members] of toolkits) {
    shortenNames(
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
    edges: edgesOf(links),
    matchers: [...new Set(links.flatMap((link) => link.matchers))].sort(),
    toolsBySlug: new Map(tools.map((tool) => [tool.slug, tool])),
  };
}

/** One edge for each pair of tools, however many inputs it feeds. */
function edgesOf(links) {
  const pairs = groupBy(links, (link) => `${link.from.id} ${link.to.id}`);
  return [...pairs.values()].map((shared) => {
    const edge = { from: shared[0].from, to: shared[0].to, links: shared };
    for (const link of shared) link.edge = edge;
    return edge;
  });
}

/** Give each tool of a toolkit a label for the map, without the toolkit's name in front. */
function shortenNames(toolkit, tools) {
  const strip = (name, prefix) => (name.startsWith(prefix) && name.slice(prefix.length)) || name;
  const names = tools.map((tool) => strip(tool.slug, `${toolkit}:`));
  const [prefix, word] = names[0].match(/^([\p{L}\p{N}]+)[_./-]+/u) ?? ["", ""];
  const isRedundant =
    toolkit.toLowerCase().includes(word.toLowerCase()) && names.every((n) => n.startsWith(prefix));
  tools.forEach((tool, place) => {
    tool.label = isRedundant ? strip(names[place], prefix) : names[place];
  });
}
