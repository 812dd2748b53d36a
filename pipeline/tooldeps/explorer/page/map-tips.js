/** The note beside the pointer. */

import { byId, code, count, el, fill } from "./dom.js";

const POINTER_ROOM = 16;

export function showToolTip(tool, view) {
  const about = [tool.service.label, count(tool.dependents, "dependent")];
  show(code(tool.slug), about, view.project(tool), tool.radius * view.dot + 10, view);
}

/** A small disc has no room for a long name. */
export function showServiceTip(service, point, view) {
  if (!service) return;
  show(
    service.label,
    [service.toolkit, count(service.tools.length, "tool")],
    point,
    POINTER_ROOM,
    view,
  );
}

function show(name, about, { x, y }, clear, view) {
  const tooltip = fill(byId("tooltip"), name, el("small", {}, about.join(" · ")));
  tooltip.hidden = false;
  const above = y - clear - tooltip.offsetHeight;
  const left = Math.min(x - tooltip.offsetWidth / 2, view.width - tooltip.offsetWidth - 8);
  tooltip.style.translate = `${Math.max(left, 8)}px ${above > 8 ? above : y + clear}px`;
}
