/** The layer under the tools: a disc for each service, and bands between services. */

import { groupBy } from "./model.js";
import { mix, rgba } from "./theme.js";

// More edges between services than this would tangle, so they merge into bands.
const MAX_LOOSE_EDGES = 60;
const BEND = 0.12;

export const crossesServices = (edge) => edge.from.service !== edge.to.service;

/** Confidences run from about 0.6 to 1, so the scale spends its range there. */
export const opacityOf = (confidence) => Math.max(0.12, Math.min(confidence, 1) ** 3);

/** One band for each pair of services, or none when the edges are few enough to draw. */
export function bandsOf(scene) {
  const crossing = [...scene.edges.keys()].filter(crossesServices);
  if (crossing.length <= MAX_LOOSE_EDGES) return [];
  const ends = (edge) => [edge.from.service, edge.to.service].sort((a, b) => a.id - b.id);
  const pairs = groupBy(crossing, (edge) => String(ends(edge).map((service) => service.id)));
  return [...pairs.values()].map((edges) => ({
    ends: ends(edges[0]),
    size: edges.length,
    confidence: edges.reduce((sum, edge) => sum + scene.edges.get(edge), 0) / edges.length,
  }));
}

export function drawGround(context, view, { scene, bands, palette }) {
  if (!scene.focus) for (const band of bands) drawBand(context, view, band, palette);
  const lit = scene.focus && new Set([...scene.focus.tools].map((tool) => tool.service));
  context.lineWidth = 1;
  for (const service of scene.services) {
    const centre = view.project(service);
    const radius = service.radius * view.scale;
    if (!view.shows(centre, radius)) continue;
    const strength = lit && !lit.has(service) ? 0.4 : 1;
    context.beginPath();
    context.arc(centre.x, centre.y, radius, 0, 2 * Math.PI);
    context.fillStyle = rgba(mix(palette.background, palette.dots.get(service), 0.08 * strength));
    context.strokeStyle = rgba(palette.dots.get(service), 0.3 * strength);
    context.fill();
    context.stroke();
  }
}

function drawBand(context, view, { ends, size, confidence }, palette) {
  const [a, b] = ends.map(view.project);
  context.beginPath();
  context.moveTo(a.x, a.y);
  context.quadraticCurveTo(
    (a.x + b.x) / 2 + (b.y - a.y) * BEND,
    (a.y + b.y) / 2 - (b.x - a.x) * BEND,
    b.x,
    b.y,
  );
  context.lineWidth = Math.min(0.35 * Math.sqrt(size), 3.5) * view.dot;
  context.strokeStyle = rgba(palette.muted, 0.34 * opacityOf(confidence));
  context.stroke();
}
