/** The map: Sigma draws tools and edges, between a canvas of services and one of labels. */

import { byId } from "./dom.js";
import { MapCamera } from "./map-camera.js";
import { bandsOf, drawGround } from "./map-ground.js";
import { drawLabels, labelPlan } from "./map-labels.js";
import { edgeStyle, edgeTypeAt, toolStyle } from "./map-style.js";
import { showServiceTip, showToolTip } from "./map-tips.js";
import { readPalette } from "./theme.js";

const REACH = 9; // pixels beyond a dot that still count as on it
const FOCUS_MARGIN = 14; // layout units
const FRAMED_SHARE = 0.85;
const MAX_MOVING_EDGES = 5000;
const REST_MS = 150;
const DOUBLE_CLICK_MS = 300;
const CONTROLS = ["status", "legend", "zoom"];

export function hasWebGL() {
  const canvas = document.createElement("canvas");
  return (canvas.getContext("webgl2") ?? canvas.getContext("webgl")) !== null;
}

export class ToolMap {
  /** `on` holds the callbacks: call(call), service(service), nothing() and lost(). */
  constructor(model, on) {
    loadLibraries();
    this.model = model;
    this.container = byId("map");
    this.picture = { hovered: null };
    this.targets = [];
    this.sigma = new Sigma(new graphology.DirectedGraph(), this.container, settings(model));
    this.camera = new MapCamera(this.sigma, model.services);
    this.sigma.createCanvasContext("ground").resize(true);
    const { ground, edges, nodes, labels } = this.sigma.getCanvases();
    edges.before(ground);
    this.layers = { ground: ground.getContext("2d"), labels: labels.getContext("2d") };
    this.sigma.on("afterRender", () => this.paint()).on("resize", () => this.dropHover());
    nodes.addEventListener("webglcontextlost", on.lost);
    new ResizeObserver(() => this.sigma.scheduleRender()).observe(this.container);
    this.watchPointer(on);
    this.watchZoom();
  }

  /** Draw a scene. `move` is how the view gets to it: "fly", "jump" or "stay". */
  show(scene, move) {
    Object.assign(this.picture, { scene, bands: bandsOf(scene), plan: labelPlan(scene) });
    byId("legend-bands").hidden = this.picture.bands.length === 0;
    byId("legend-observed").hidden = ![...scene.edges.keys()].some((edge) => edge.observed);
    this.dropHover();
    this.dropClick();
    if (move !== "stay") this.frame(move);
    this.restyle();
  }

  /** Hand Sigma only what is visible, so that a focus on a large graph stays quick. */
  restyle() {
    const { picture } = this;
    picture.palette = readPalette(this.model.services);
    picture.edgeType = edgeTypeAt(this.camera.finalScale());
    const graph = new graphology.DirectedGraph();
    for (const tool of picture.scene.tools) graph.addNode(tool.id, toolStyle(tool, picture));
    for (const edge of picture.scene.edges.keys()) {
      const style = edgeStyle(edge, picture);
      if (style) graph.addEdge(edge.from.id, edge.to.id, style);
    }
    this.sigma.setGraph(graph);
  }

  /** Frame the tools in focus, or else all that are shown. */
  frame(move = "fly") {
    const animate = move === "fly";
    const { focus, services } = this.picture.scene;
    this.sigma.resize();
    if (focus) this.camera.fit(framedTools(focus), { margin: FOCUS_MARGIN, animate });
    else if (services.length > 0) this.camera.fit(services, { animate });
  }

  paint() {
    const view = this.camera.view();
    this.layers.ground.clearRect(0, 0, view.width, view.height);
    drawGround(this.layers.ground, view, this.picture);
    this.paintLabels();
  }

  paintLabels() {
    const view = this.camera.view();
    this.layers.labels.clearRect(0, 0, view.width, view.height);
    this.targets = drawLabels(this.layers.labels, view, CONTROLS.map(boxOf), this.picture);
  }

  /** Ring a tool, or none. */
  hover(tool) {
    byId("tooltip").hidden = true;
    if (tool === this.picture.hovered) return;
    this.picture.hovered = tool;
    this.paintLabels();
  }

  /** Forget the hovered tool, ahead of a redraw that may take it from under the pointer. */
  dropHover() {
    byId("tooltip").hidden = true;
    this.picture.hovered = null;
  }

  dropClick() {
    clearTimeout(this.waitingClick);
  }

  /** A click waits until it cannot be the first half of a double click, which only zooms. */
  watchPointer(on) {
    const click = ({ event }) => {
      const call = this.callAt(event);
      const service = this.serviceAt(event);
      const act = () => (call ? on.call(call) : service ? on.service(service) : on.nothing());
      this.dropClick();
      this.waitingClick = setTimeout(act, DOUBLE_CLICK_MS);
    };
    for (const target of ["Node", "Stage"]) {
      this.sigma.on(`click${target}`, click).on(`doubleClick${target}`, () => this.dropClick());
    }
    this.container.addEventListener("pointermove", (event) => {
      const point = { x: event.offsetX, y: event.offsetY };
      const tool = event.buttons ? null : (this.callAt(point)?.tool ?? null);
      this.container.classList.toggle("on-tool", tool !== null);
      this.hover(tool);
      if (tool) showToolTip(tool, this.camera.view());
      else if (!event.buttons) showServiceTip(this.serviceAt(point), point, this.camera.view());
    });
    this.container.addEventListener("pointerleave", () => this.hover(null));
  }

  /** Once the view rests, draw edges in the detail that suits it. */
  watchZoom() {
    let timer = null;
    const rested = () => {
      const { scene, edgeType } = this.picture;
      if (!scene.focus && edgeType !== edgeTypeAt(this.camera.finalScale())) this.restyle();
    };
    this.sigma.getCamera().on("updated", () => {
      this.dropHover();
      clearTimeout(timer);
      timer = setTimeout(rested, REST_MS);
    });
  }

  /** A badge or a name, or else the nearest dot in reach: Sigma's own test needs an exact hit. */
  callAt(point) {
    const holds = ({ x, y, halfWidth, halfHeight }) =>
      Math.abs(point.x - x) <= halfWidth && Math.abs(point.y - y) <= halfHeight;
    const target = this.targets.find(holds);
    const view = this.camera.view();
    let nearest = { call: null, gap: Math.min(REACH, 2 * view.scale) };
    for (const tool of this.picture.scene.tools) {
      const gap = distance(view.project(tool), point) - tool.radius * view.dot;
      if (gap < nearest.gap) nearest = { call: { tool }, gap };
    }
    // Without a focus, a name may lie over another tool's dot.
    return target && (this.picture.scene.focus || nearest.gap > 0) ? target.call : nearest.call;
  }

  /** A focus leaves the services in the background. */
  serviceAt(point) {
    const { focus, services } = this.picture.scene;
    const view = this.camera.view();
    const holds = (disc) => distance(view.project(disc), point) < disc.radius * view.scale;
    return focus || services.length === 1 ? undefined : services.find(holds);
  }
}

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

function boxOf(id) {
  const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = byId(id);
  const [halfWidth, halfHeight] = [offsetWidth / 2, offsetHeight / 2];
  return { x: offsetLeft + halfWidth, y: offsetTop + halfHeight, halfWidth, halfHeight };
}

/** A trace shows all of itself. A selection stays in the middle, among most of its neighbours. */
function framedTools({ tool, tools, steps }) {
  if (steps.length > 0) return tools;
  const mirrored = ({ x, y, radius }) => ({ x: 2 * tool.x - x, y: 2 * tool.y - y, radius });
  const nearestFirst = [...tools].sort((a, b) => distance(a, tool) - distance(b, tool));
  const near = nearestFirst.slice(0, Math.ceil(tools.size * FRAMED_SHARE));
  return near.flatMap((each) => [each, mirrored(each)]);
}

function settings(model) {
  const head = { lengthToThicknessRatio: 3.6, widenessToThicknessRatio: 2.8 };
  return {
    allowInvalidContainer: true,
    defaultDrawNodeHover: () => {},
    doubleClickTimeout: DOUBLE_CLICK_MS,
    edgeProgramClasses: { arrow: Sigma.rendering.createEdgeArrowProgram(head) },
    enableCameraRotation: false,
    hideEdgesOnMove: model.edges.length > MAX_MOVING_EDGES,
    minEdgeThickness: 1.7,
    // Without a graphics card, points draw many times faster than Sigma's circles.
    nodeProgramClasses: { circle: Sigma.rendering.NodePointProgram },
    renderLabels: false,
    stagePadding: 0,
  };
}
