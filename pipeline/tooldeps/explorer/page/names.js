/** Labels: names without the start that they share with all their neighbours. */

const LEAST_SHARING = 3;

/** A name in pieces, each with its separator: `list_`, `Api2010`, `Call`. */
export const piecesOf = (name) =>
  name.split(/(?<=[_./ |-])(?![_./ |-])|(?<=[\p{Ll}\p{N}])(?=\p{Lu})/u);

/** Label the services of one toolkit. */
export function labelServices(services) {
  for (const service of services) service.label = service.name || service.toolkit;
  const named = services.filter((service) => service.label !== service.toolkit);
  if (named.length < LEAST_SHARING) return;
  const names = named.map((service) => piecesOf(service.name));
  const shared = names[0].findIndex((piece, at) =>
    names.some((name) => name[at] !== piece || at === name.length - 1),
  );
  named.forEach((service, place) => {
    service.label = names[place].slice(shared).join("");
  });
}

/** Give each tool of a toolkit a label for the map, without the toolkit's name in front. */
export function labelTools(toolkit, tools) {
  const strip = (name, prefix) => (name.startsWith(prefix) && name.slice(prefix.length)) || name;
  const names = tools.map((tool) => strip(tool.slug, `${toolkit}:`));
  const [prefix, word] = names[0].match(/^([\p{L}\p{N}]+)[_./-]+/u) ?? ["", ""];
  const isRedundant =
    toolkit.toLowerCase().includes(word.toLowerCase()) && names.every((n) => n.startsWith(prefix));
  tools.forEach((tool, place) => {
    tool.label = isRedundant ? strip(names[place], prefix) : names[place];
  });
}
