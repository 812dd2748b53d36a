/** The layer over the tools. Labels are placed most important first, and never overlap. */

import { boundsOf } from "./map-camera.js";
import { Sheet } from "./map-sheet.js";
import { byDependents, groupBy } from "./model.js";

const MAX_TOOL_NAMES = 160;
const FEW_TOOLS = 80;
const MAX_SERVICE_NAMES = 400;
// Sizes in pixels. A service or tool is named once its radius in the layout covers this many.
const NAMED_SERVICE = 8;
const NAMED_TOOL = 10;
const STEP_RADIUS = 10;
const STEP_GAP = 16;
const ROOMY_SERVICE = 22;
const WIDEST_NAME = 3.5; // times the width of its disc

/** What may get a label in a scene, in order of importance. */
export function labelPlan(scene) {
  const { focus } = scene;
  const first = new Set(focus ? [focus.tool, ...focus.steps.map((step) => step.tool)] : []);
  const producers = new Set(focus?.tool.feeds.map((link) => link.from));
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

/**
 * `covered` holds the boxes where controls lie over the map. Return the boxes of the badges and of
 * the tools' names, each with the call that a click on it opens.
 */
export function drawLabels(context, view, covered, { scene, plan, palette, hovered }) {
  const sheet = new Sheet(context, view, palette, covered);
  if (scene.focus) drawFocus(sheet, scene.focus, plan.first);
  for (const toolkit of plan.toolkits) drawToolkitName(sheet, toolkit);
  if (!scene.focus) drawServiceNames(sheet, scene.services, 1);
  drawToolNames(sheet, plan.rest, scene.focus);
  if (scene.focus) drawServiceNames(sheet, scene.services, 0.75);
  if (hovered) sheet.ring(dotOf(hovered, view), palette.text);
  return sheet.targets;
}

const dotOf = (tool, view) => ({ ...view.project(tool), radius: tool.radius * view.dot });

/** Ring the selected tool, and number the steps of its chain. */
function drawFocus(sheet, { tool: selected, steps, chain }, tools) {
  const spaces = new Map();
  for (const tool of tools) {
    const dot = dotOf(tool, sheet.view);
    // A tool takes several steps where one of its operations feeds another.
    const own = steps.filter((step) => step.tool === tool);
    const mark = own.length > 0 ? badgePlace(dot, own.length, [...spaces.values()]) : dot;
    const call = tool === selected ? { tool } : { tool, operation: own.at(-1).operation };
    if (own.length > 0) {
      sheet.leader(mark, dot);
      sheet.badge(mark, own.map((step) => steps.indexOf(step) + 1).join(","), call);
    }
    if (tool === selected) sheet.ring(mark, sheet.palette.accent);
    spaces.set(tool, { ...mark, call, radius: mark.radius + (tool === selected ? 5 : 2) });
    sheet.reserve(spaces.get(tool));
  }
  for (const edge of chain) sheet.arrow(spaces.get(edge.from), spaces.get(edge.to));
  for (const [tool, space] of spaces) {
    sheet.beside(space.call, space, freeSide(tool), { weight: 650, size: 12 });
  }
}

/** On its dot if there is room for an arrow, or else at the nearest such place on a spiral. */
function badgePlace(dot, numbers, others) {
  const radius = Math.max(dot.radius, (STEP_RADIUS * (numbers + 1)) / 2);
  for (let turn = 0; ; turn++) {
    const [x, y] = [dot.x + turn * Math.cos(turn), dot.y + turn * Math.sin(turn)];
    const isClear = (other) =>
      Math.hypot(other.x - x, other.y - y) > other.radius + radius + STEP_GAP;
    if (others.every(isClear)) return { x, y, radius };
  }
}

/** Large dots are always named. Small ones are in a focus, or when few tools are in sight. */
function drawToolNames(sheet, tools, focus) {
  const { view, palette } = sheet;
  const inSight = tools.filter((tool) => view.shows(view.project(tool), 0));
  const write = (named, colour) => {
    const dots = named.slice(0, MAX_TOOL_NAMES).map((tool) => [tool, dotOf(tool, view)]);
    const style = { weight: 480, size: 11, colour };
    for (const [, dot] of dots) sheet.reserve(dot);
    for (const [tool, dot] of dots) sheet.beside({ tool }, dot, freeSide(tool), style);
  };
  // In a trace, the chain is the story and the other ancestors step back.
  if (focus) return write(inSight, focus.steps.length > 0 ? palette.muted : palette.text);
  const bySize = groupBy(inSight, (tool) => tool.radius * view.scale >= NAMED_TOOL);
  write(bySize.get(true) ?? [], palette.text);
  if (inSight.length <= FEW_TOOLS && view.scale >= NAMED_TOOL / 2) {
    write(bySize.get(false) ?? [], palette.muted);
  }
}

/** -1 for left or 1 for right, whichever hides fewer of the tool's edges. */
function freeSide({ x, feeds, outgoing }) {
  const others = [...feeds.map((link) => link.from), ...outgoing.map((link) => link.to)];
  return others.reduce((sum, other) => sum + Math.sign(other.x - x), 0) > 0 ? -1 : 1;
}

/** Above its services or, where a control is in the way, lower, to one side or below. */
function drawToolkitName(sheet, { name, left, right, top, bottom }) {
  const { x, y } = sheet.view.project({ x: (left + right) / 2, y: top });
  const width = (right - left) * sheet.view.scale;
  const size = Math.min(10 + width / 60, 16);
  const gap = Math.min(6 + width / 18, 24);
  const places = [
    ...[gap, gap / 3].map((lift) => ({ x, y: y - lift })),
    ...[1, -1].map((side) => ({ x: x + (side * width) / 3, y: y - gap })),
    { x, y: y + (top - bottom) * sheet.view.scale + gap / 2 },
  ];
  sheet.write(name, { weight: 700, size }, ({ halfWidth }) => (halfWidth < width ? places : []));
}

function drawServiceNames(sheet, services, opacity) {
  const { view, palette } = sheet;
  const discs = services
    .map((service) => ({ service, ...view.project(service), radius: service.radius * view.scale }))
    .filter((disc) => view.shows(disc, disc.radius));
  const named = discs.filter(
    ({ service, radius }) => radius >= NAMED_SERVICE || service.label === service.toolkit,
  );
  for (const disc of named.slice(0, MAX_SERVICE_NAMES)) {
    const size = Math.min(9.5 + disc.radius / 22, 15);
    const style = { weight: 620, size, opacity, colour: palette.names.get(disc.service) };
    sheet.write(disc.service.label, style, (extent) => rimPlaces(disc, extent, discs));
  }
}

/** The top and the bottom of a disc, best where the name lies on no neighbour. */
function rimPlaces(disc, { halfWidth }, discs) {
  const intrudes = ({ x, y }, other) => {
    const across = Math.max(Math.abs(other.x - x) - halfWidth, 0);
    return other !== disc && Math.hypot(across, other.y - y) < other.radius - 3;
  };
  if (halfWidth > WIDEST_NAME * disc.radius) return [];
  const rims = [-1, 1].map((side) => ({ x: disc.x, y: disc.y + side * disc.radius }));
  const clear = rims.filter((place) => !discs.some((other) => intrudes(place, other)));
  return disc.radius >= ROOMY_SERVICE ? [...clear, ...rims] : clear;
}
