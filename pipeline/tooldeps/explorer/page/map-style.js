/** How Sigma draws each tool and edge of a picture. */

import { crossesServices, opacityOf } from "./map-ground.js";
import { mix, premultiplied, rgba } from "./theme.js";

const OUT_OF_FOCUS = 0.26;
const OBSERVED_WIDTH = 2.2;
const CROWDED_SERVICE = 150; // tools; past this, all of a service's edges are drawn lighter
// Pixels per layout unit at which edges become visible, and at which arrowheads fit.
const LINES_FROM = 1;
const ARROWS_FROM = 6;

/** Sigma's type of edge for a scale, or null where the edges in a service would be a smear. */
export function edgeTypeAt(scale) {
  if (scale >= ARROWS_FROM) return "arrow";
  return scale >= LINES_FROM ? "line" : null;
}

export function toolStyle(tool, { scene, palette }) {
  const colour = palette.dots.get(tool.service);
  const isLit = !scene.focus || scene.focus.tools.has(tool);
  const color = rgba(isLit ? colour : mix(palette.background, colour, OUT_OF_FOCUS));
  return { x: tool.x, y: tool.y, size: tool.radius, color };
}

/** Null for an edge that is out of sight, or that another layer draws: a band or the chain. */
export function edgeStyle(edge, { scene, bands, palette, edgeType }) {
  const { focus, edges } = scene;
  const style = (type, size, strength) => {
    const opacity = strength * opacityOf(edges.get(edge));
    const color = premultiplied(palette.dots.get(edge.from.service), opacity);
    return { type, size: edge.observed ? size * OBSERVED_WIDTH : size, color };
  };
  if (focus)
    return focus.edges.has(edge) && !focus.chain.has(edge) ? style("arrow", 0.46, 1) : null;
  if (crossesServices(edge) ? bands.length > 0 : edgeType === null) return null;
  const thinning = Math.min(1, Math.sqrt(CROWDED_SERVICE / edge.to.service.tools.length));
  return style(edgeType ?? "line", 0.36, thinning * (edgeType === "arrow" ? 0.75 : 0.5));
}
