/** Starts the page, and redraws it whenever the address changes. */

import { byId, fill } from "./dom.js";
import { filterBar } from "./filters.js";
import { bindControls } from "./keys.js";
import { hasWebGL, ToolMap } from "./map.js";
import { readModel } from "./model.js";
import { overviewPanel } from "./panel-overview.js";
import { toolPanel } from "./panel-tool.js";
import { sceneOf } from "./scene.js";
import { searchDialog } from "./search-dialog.js";
import {
  ALL_FILTERED,
  EMPTY,
  NO_WEBGL,
  openLegendWhenWide,
  showNotice,
  showStatus,
  WEBGL_FAILED,
} from "./stage.js";
import { addressOf, enter, LEAVE, readState } from "./state.js";
import { watchTheme } from "./theme.js";
import { swapPanel, visit } from "./visits.js";

const model = readModel(JSON.parse(byId("graph-data").textContent));
const panel = byId("panel");
const title = document.title;
let state = readState(model);
let map = null;
let mapFault = null;

watchTheme(() => map?.restyle());
if (model.tools.length === 0) mapFault = EMPTY;
else if (!hasWebGL()) mapFault = NO_WEBGL;
else startMap();

const showFilters = filterBar(model, go);
bindControls({
  map,
  search: searchDialog(model.tools, (call) => {
    go(call, { move: "stay" });
    map?.frame();
    focusHeading();
  }),
  trace: () => state.tool && go({ trace: !state.trace }),
  clear: () => go(state.tool ? { tool: null } : LEAVE),
});
addEventListener("hashchange", () => update("fly"));
for (const type of ["pointerover", "focusin", "pointerleave"]) {
  panel.addEventListener(type, ({ target }) => {
    map?.hover(model.tools[target.closest("[data-tool]")?.dataset.tool] ?? null);
  });
}

document.body.classList.toggle("empty", mapFault === EMPTY);
openLegendWhenWide();
drawPanel(drawStage("jump"));
requestAnimationFrame(() => document.body.setAttribute("data-ready", ""));

function startMap() {
  const on = {
    call: (call) => go(call, { move: state.trace ? "fly" : "stay" }),
    service: (service) => go(enter(service)),
    nothing: () => go({ tool: null }, { move: "stay" }),
    lost: () => {
      mapFault = WEBGL_FAILED;
      showNotice(mapFault);
    },
  };
  try {
    map = new ToolMap(model, on);
  } catch (error) {
    // A faulty graphics driver must not take search and the panel down with the map.
    reportError(error);
    mapFault = WEBGL_FAILED;
  }
}

function go(changes, { gesture, move = "fly" } = {}) {
  const address = addressOf({ ...state, ...changes });
  if (address === (location.hash || "#")) return;
  visit(address, gesture);
  update(move);
}

function update(move) {
  const before = state;
  state = readState(model);
  const changed = (...keys) => keys.some((key) => state[key] !== before[key]);
  const isNewPlace = changed("tool", "trace", "toolkit", "service");
  const scene = drawStage(isNewPlace || changed("operation") ? move : "stay");
  if (swapPanel(panel)) return;
  const focused = panel.contains(document.activeElement) ? document.activeElement : null;
  const [top, offset] = [panel.scrollTop, focused?.offsetTop];
  drawPanel(scene);
  // Redrawing the panel drops the keyboard's place in it, and may move the control just used.
  const again = focused?.id && !changed("tool") ? byId(focused.id) : null;
  panel.scrollTop = isNewPlace ? 0 : top + (again ? again.offsetTop - offset : 0);
  if (again) again.focus({ preventScroll: true });
  else if (focused) focusHeading();
}

/** Draw all but the panel, and return the scene. */
function drawStage(move) {
  const scene = sceneOf(model, state);
  document.title = state.tool ? `${state.tool.slug} · ${title}` : title;
  showFilters(state);
  showStatus(model, state, scene);
  showNotice(mapFault ?? (scene.tools.size === 0 ? ALL_FILTERED : null));
  map?.show(scene, move);
  return scene;
}

function drawPanel(scene) {
  fill(panel, state.tool ? toolPanel(state, scene, go) : overviewPanel(state, scene));
}

function focusHeading() {
  panel.querySelector("h2").focus({ preventScroll: true });
}
