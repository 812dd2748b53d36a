/** Moving the view, and turning layout units into pixels. */

const FLIGHT_MS = 550;
const STEP_MS = 160;
const PADDING = { top: 64, bottom: 52, side: 28 };
// Pixels per layout unit. Past LIFE_SIZE, dots grow more slowly than the space between them.
const LIFE_SIZE = 3.2;
const SMALLEST_DOT = 0.65;
const CLOSEST_FIT = 13;
const CLOSEST_ZOOM = 70;

export function boundsOf(discs) {
  const box = { left: Infinity, right: -Infinity, bottom: Infinity, top: -Infinity };
  for (const { x, y, radius } of discs) {
    box.left = Math.min(box.left, x - radius);
    box.right = Math.max(box.right, x + radius);
    box.bottom = Math.min(box.bottom, y - radius);
    box.top = Math.max(box.top, y + radius);
  }
  return box;
}

/** The pixel radius of a dot whose radius in the layout is 1. */
export function dotScale(scale) {
  return scale < LIFE_SIZE ? Math.max(scale, SMALLEST_DOT) : LIFE_SIZE * (scale / LIFE_SIZE) ** 0.4;
}

/** Sigma's camera over a square world, so that one number converts between the two. */
export class MapCamera {
  constructor(sigma, discs) {
    const { left, right, bottom, top } = boundsOf(discs);
    this.sigma = sigma;
    this.camera = sigma.getCamera();
    this.side = Math.max(right - left, top - bottom);
    this.origin = { x: left, y: bottom };
    sigma.setCustomBBox({ x: [left, left + this.side], y: [bottom, bottom + this.side] });
    sigma.setSettings({
      zoomToSizeRatioFunction: (ratio) => 1 / dotScale(this.scaleAt(ratio)),
      minCameraRatio: this.scaleAt(1) / CLOSEST_ZOOM,
      maxCameraRatio: Math.max(3, this.scaleAt(1) / LIFE_SIZE),
    });
  }

  scaleAt(ratio) {
    const { width, height } = this.sigma.getDimensions();
    return Math.min(width, height) / this.side / ratio;
  }

  /** The scale at the end of the flight that is under way, if there is one. */
  finalScale() {
    return this.scaleAt((this.camera.isAnimated() && this.target?.ratio) || this.camera.ratio);
  }

  /** The current view: its size, its scales, and where a point of the layout is on screen. */
  view() {
    const { width, height } = this.sigma.getDimensions();
    const scale = this.scaleAt(this.camera.ratio);
    const middleX = this.origin.x + this.camera.x * this.side;
    const middleY = this.origin.y + this.camera.y * this.side;
    const project = ({ x, y }) => ({
      x: width / 2 + (x - middleX) * scale,
      y: height / 2 - (y - middleY) * scale,
    });
    const shows = ({ x, y }, margin) =>
      x > -margin && x < width + margin && y > -margin && y < height + margin;
    return { width, height, scale, dot: dotScale(scale), project, shows };
  }

  /** Show all the discs, with at least `margin` layout units around them. */
  fit(discs, { margin = 0, animate = true }) {
    const { left, right, bottom, top } = boundsOf(discs);
    const { width, height } = this.sigma.getDimensions();
    const scale = Math.min(
      Math.max(width - 2 * PADDING.side, width / 2) / (right - left + 2 * margin),
      Math.max(height - PADDING.top - PADDING.bottom, height / 2) / (top - bottom + 2 * margin),
      CLOSEST_FIT,
    );
    const lift = (PADDING.top - PADDING.bottom) / 2 / scale;
    const target = {
      x: ((left + right) / 2 - this.origin.x) / this.side,
      y: ((bottom + top) / 2 + lift - this.origin.y) / this.side,
      ratio: this.scaleAt(1) / scale,
    };
    this.move(target, animate ? FLIGHT_MS : 0);
  }

  zoom(factor) {
    this.move({ ratio: this.camera.ratio / factor }, STEP_MS);
  }

  /** Move by a share of the view's shorter side. */
  pan(right, up) {
    const { x, y, ratio } = this.camera;
    this.move({ x: x + right * ratio, y: y + up * ratio }, STEP_MS);
  }

  move(target, duration) {
    this.target = target;
    if (duration === 0 || matchMedia("(prefers-reduced-motion: reduce)").matches) {
      this.camera.setState(target);
    } else {
      this.camera.animate(target, { duration, easing: "cubicInOut" });
    }
  }
}
