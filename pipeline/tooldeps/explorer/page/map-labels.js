/** The layer over the tools. Labels are placed most important first, and never overlap. */

import { boundsOf } from "./map-camera.js";
import { Sheet } from "./map-sheet.js";
import { byDependents, groupBy } from "./model.js";

const MAX_TOOL_LABELS = 90;
const MAX_ATTEMPTS = 400;
// Sizes in pixels. A service or tool is named once its radius in the layout covers this many.
const NAMED_SERVICE = 8;
const NAMED_TOOL = 13;
const STEP_RADIUS = 10;
const WIDE_TOOLKIT = 260;

/** What may get a label in a scene, in order of importance. */
export function labelPlan(scene) {
  const { focus } = scene;
  const first = new Set(focus ? [focus.tool, ...focus.steps] : []);
  const producers = new Set(focus?.tool.incoming.map((link) => link.from));
  const rest = [...(focus ?? scene).tools]
    .filter((tool) => !first.has(tool))
    .sort((a, b) => producers.has(b) - producers.has(a) || byDependents(a, b));
  const toolkits = [...groupBy(scene.services, (service) => service.toolkit)].map(
    ([name, services]) => ({ name, services, ...boundsOf(services) }),
  );
  // A toolkit's name says nothing new above its only service, unless the two differ.
  const headed = toolkits.filter(({ name, services }) => services.some((s) => s.label !== name));
  return { first, rest, toolkits: toolkits.length > 1 ? headed : [] };
}

/** `covered` holds the boxes where controls lie over the map. */
export function drawLabels(context, view, covered, { scene, plan, palette, hovered }) {
  const sheet = new Sheet(context, view, palette, covered);
  if (scene.focus) drawFocus(sheet, scene.focus, plan.first);
  for (const toolkit of plan.toolkits) drawToolkitName(sheet, toolkit);
  if (!scene.focus) drawServiceNames(sheet, scene.services, 1);
  drawToolNames(sheet, plan.rest, scene.focus ? 0 : NAMED_TOOL);
  if (scene.focus) drawServiceNames(sheet, scene.services, 0.75);
  if (hovered) sheet.ring(dotOf(hovered, view), palette.text);
}

const dotOf = (tool, view) => ({ ...view.project(tool), radius: tool.radius * view.dot });

/** Ring the selected tool, and number the steps of its chain. */
function drawFocus(sheet, { tool: selected, steps, chain }, tools) {
  const spaces = new Map();
  for (const tool of tools) {
    const dot = dotOf(tool, sheet.view);
    if (steps.length > 0) {
      dot.radius = Math.max(dot.radius, STEP_RADIUS);
      sheet.badge(dot, steps.indexOf(tool) + 1);
    }
    if (tool === selected) sheet.ring(dot, sheet.palette.accent);
    spaces.set(tool, { ...dot, radius: dot.radius + (tool === selected ? 5 : 2) });
    sheet.reserve(spaces.get(tool));
  }
  for (const edge of chain) sheet.arrow(spaces.get(edge.from), spaces.get(edge.to));
  for (const [tool, space] of spaces) sheet.beside(tool.label, space, { weight: 650, size: 12 });
}

function drawToolNames(sheet, tools, smallest) {
  const { view } = sheet;
  const named = tools
    .filter((tool) => tool.radius * view.scale >= smallest && view.shows(view.project(tool), 0))
    .slice(0, MAX_ATTEMPTS)
    .map((tool) => [tool, dotOf(tool, view)]);
  for (const [, dot] of named) sheet.reserve(dot);
  let room = MAX_TOOL_LABELS;
  for (const [tool, dot] of named) {
    if (room > 0 && sheet.beside(tool.label, dot, { weight: 480, size: 10.5 })) room--;
  }
}

function drawToolkitName(sheet, { name, left, right, top }) {
  const { x, y } = sheet.view.project({ x: (left + right) / 2, y: top });
  const isWide = (right - left) * sheet.view.scale >= WIDE_TOOLKIT;
  const style = { weight: 700, size: isWide ? 16 : 12 };
  sheet.write(name, style, () => [{ x, y: y - (isWide ? 24 : 11) }]);
}

function drawServiceNames(sheet, services, opacity) {
  const { view, palette } = sheet;
  const discs = services
    .map((service) => ({ service, ...view.project(service), radius: service.radius * view.scale }))
    .filter((disc) => view.shows(disc, disc.radius));
  const named = discs.filter(
    ({ service, radius }) => radius >= NAMED_SERVICE || service.label === service.toolkit,
  );
  for (const disc of named.slice(0, MAX_ATTEMPTS)) {
    const size = Math.min(9.5 + disc.radius / 22, 15);
    const style = { weight: 620, size, opacity, colour: palette.names.get(disc.service) };
    sheet.write(disc.service.label, style, (extent) => rimPlaces(disc, extent, discs));
  }
}

/** The top and the bottom of a disc, unless a name there would seem to be a neighbour's. */
function rimPlaces(disc, { halfWidth }, discs) {
  const intrudes = ({ x, y }, other) => {
    const across = Math.max(Math.abs(other.x - x) - halfWidth, 0);
    return other !== disc && Math.hypot(across, other.y - y) < other.radius - 3;
  };
  const rims = [-1, 1].map((side) => ({ x: disc.x, y: disc.y + side * disc.radius }));
  return rims.filter((place) => !discs.some((other) => intrudes(place, other)));
}
