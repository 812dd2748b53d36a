/** A canvas to write on, which remembers the boxes that are taken. Lengths are in pixels. */

import { rgba } from "./theme.js";

const MAX_CHARACTERS = 44;
const ARROWHEAD = 10;
const FINGER_SLIP = 6;

function shortened(text) {
  const characters = [...text];
  if (characters.length <= MAX_CHARACTERS) return text;
  // Names often differ only at the end.
  const half = MAX_CHARACTERS / 2;
  return `${characters.slice(0, half).join("")}…${characters.slice(1 - half).join("")}`;
}

export class Sheet {
  /** `taken` holds boxes, each a centre with `halfWidth` and `halfHeight`. */
  constructor(context, view, palette, taken) {
    Object.assign(this, { context, view, palette, taken, targets: [] });
    Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  }

  reserve({ x, y, radius }) {
    this.taken.push({ x, y, halfWidth: radius * 0.8, halfHeight: radius * 0.8 });
  }

  isFree({ x, y, halfWidth, halfHeight }) {
    const { width, height } = this.view;
    const isInside =
      x >= halfWidth && x <= width - halfWidth && y >= halfHeight && y <= height - halfHeight;
    const overlaps = (box) =>
      Math.abs(box.x - x) < box.halfWidth + halfWidth &&
      Math.abs(box.y - y) < box.halfHeight + halfHeight;
    return isInside && !this.taken.some(overlaps);
  }

  /** Write at the first free place that `placesFor` offers, and return its box, if any. */
  write(text, { weight, size, colour = this.palette.text, opacity = 1 }, placesFor) {
    const { context } = this;
    const label = shortened(text);
    context.font = `${weight} ${Math.round(size * 2) / 2}px ${this.palette.font}`;
    const extent = { halfWidth: context.measureText(label).width / 2 + 3, halfHeight: size * 0.68 };
    const boxes = placesFor(extent).map((place) => ({ ...place, ...extent }));
    const box = boxes.find((each) => this.isFree(each));
    if (!box) return null;
    this.taken.push(box);
    context.lineWidth = 4;
    context.strokeStyle = rgba(this.palette.background, 0.9);
    context.fillStyle = rgba(colour, opacity);
    context.strokeText(label, box.x, box.y);
    context.fillText(label, box.x, box.y);
    return box;
  }

  /** Name a call's tool next to a circle, on `side` (-1 or 1) if there is room. */
  beside(call, { x, y, radius }, side, style) {
    const box = this.write(call.tool.label, style, ({ halfWidth, halfHeight }) => {
      const [across, down] = [radius + halfWidth + 1, radius + halfHeight + 1];
      const slide = halfWidth - radius;
      return [
        { x: x + side * across, y },
        { x: x - side * across, y },
        ...[0, slide, -slide].flatMap((by) => [
          { x: x + by, y: y + down },
          { x: x + by, y: y - down },
        ]),
      ];
    });
    if (box) this.targets.push({ ...box, call });
  }

  ring({ x, y, radius }, colour) {
    const { context } = this;
    context.beginPath();
    context.arc(x, y, radius + 3, 0, 2 * Math.PI);
    context.lineWidth = 2;
    context.strokeStyle = rgba(colour);
    context.stroke();
  }

  /** A dotted line from a badge that had to move, back to its tool. */
  leader(from, to) {
    const { context } = this;
    context.save();
    context.setLineDash([2, 3]);
    context.lineWidth = 1.5;
    context.strokeStyle = rgba(this.palette.accent);
    context.beginPath();
    context.moveTo(from.x, from.y);
    context.lineTo(to.x, to.y);
    context.stroke();
    context.restore();
  }

  badge({ x, y, radius }, text, call) {
    const { context, palette } = this;
    const reach = radius + FINGER_SLIP;
    this.targets.push({ x, y, halfWidth: reach, halfHeight: reach, call });
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fillStyle = rgba(palette.accent);
    context.fill();
    context.font = `700 12px ${palette.font}`;
    context.fillStyle = rgba(palette.onAccent);
    context.fillText(text, x, y + 0.5);
  }

  /** An arrow from the rim of one circle to the rim of another. */
  arrow(from, to) {
    const { context } = this;
    const tip = Math.hypot(to.x - from.x, to.y - from.y) - to.radius;
    if (tip - from.radius < ARROWHEAD) return;
    context.save();
    context.translate(from.x, from.y);
    context.rotate(Math.atan2(to.y - from.y, to.x - from.x));
    context.fillStyle = rgba(this.palette.accent);
    context.beginPath();
    context.rect(from.radius, -1.25, tip - from.radius - ARROWHEAD + 1, 2.5);
    context.moveTo(tip, 0);
    context.lineTo(tip - ARROWHEAD, ARROWHEAD / 2);
    context.lineTo(tip - ARROWHEAD, -ARROWHEAD / 2);
    context.fill();
    context.restore();
  }
}
