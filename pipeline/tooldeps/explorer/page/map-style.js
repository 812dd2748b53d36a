/** How Sigma draws each tool and edge of a picture. */

import { crossesServices, opacityOf } from "./map-ground.js";
import { mix, premultiplied, rgba } from "./theme.js";

const OUT_OF_FOCUS = 0.2;

export function toolStyle(tool, { scene, palette }) {
  const { x, y, radius } = tool;
  const colour = palette.dots.get(tool.service);
  const isLit = !scene.focus || scene.focus.tools.has(tool);
  const color = rgba(isLit ? colour : mix(palette.background, colour, OUT_OF_FOCUS));
  return { x, y, size: radius, color };
}

/** Null for an edge that is out of focus, or that another layer draws: a band or the chain. */
export function edgeStyle(edge, { scene, bands, palette }) {
  const { focus, edges } = scene;
  const opacity = opacityOf(edges.get(edge));
  const colour = palette.dots.get(edge.from.service);
  if (!focus) {
    if (bands.length > 0 && crossesServices(edge)) return null;
    return { size: 0.16, color: premultiplied(colour, 0.7 * opacity) };
  }
  if (!focus.edges.has(edge) || focus.chain.has(edge)) return null;
  return { size: 0.26, color: premultiplied(colour, opacity) };
}
