/** Light and dark, and the colours that the map draws with. */

import { byId } from "./dom.js";

const STORAGE_KEY = "tooldeps-theme";
const root = document.documentElement;

/** Follow the system until the button is used. `changed` runs after every later switch. */
export function watchTheme(changed) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = withStorage((storage) => storage.getItem(STORAGE_KEY));
  const apply = () => {
    root.dataset.theme = chosen ?? (system.matches ? "dark" : "light");
  };
  system.addEventListener("change", () => {
    apply();
    changed();
  });
  byId("toggle-theme").addEventListener("click", () => {
    chosen = root.dataset.theme === "dark" ? "light" : "dark";
    withStorage((storage) => storage.setItem(STORAGE_KEY, chosen));
    apply();
    changed();
  });
  apply();
}

/** Browsers may deny storage to a local file. The choice then lasts for this visit. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/** The style sheet's colours, each as [red, green, blue]. */
export function readPalette(services) {
  const style = getComputedStyle(root);
  const value = (name) => style.getPropertyValue(`--${name}`).trim();
  const colour = (name) =>
    value(name)
      .match(/\w\w/g)
      .map((pair) => Number.parseInt(pair, 16));
  const shades = (lightness, chroma) =>
    new Map(services.map((service) => [service, oklch(lightness, chroma, service.hue)]));
  return {
    font: value("sans"),
    background: colour("canvas"),
    text: colour("text"),
    muted: colour("muted"),
    accent: colour("accent"),
    onAccent: colour("on-accent"),
    dots: shades(Number(value("dot-lightness")), Number(value("dot-chroma"))),
    names: shades(Number(value("name-lightness")), 0.1),
  };
}

export const rgba = (colour, opacity = 1) => `rgba(${colour.join(",")},${opacity})`;

/** Sigma blends colours that are already multiplied by their opacity. */
export function premultiplied(colour, opacity) {
  const scaled = colour.map((channel) => Math.round(channel * opacity));
  return rgba(scaled, opacity.toFixed(2));
}

export const mix = (from, to, share) => from.map((c, i) => Math.round(c + (to[i] - c) * share));

/** OKLCH to sRGB, by Björn Ottosson's matrices. In OKLCH, every hue looks equally bright. */
function oklch(lightness, chroma, hue) {
  const a = chroma * Math.cos((hue * Math.PI) / 180);
  const b = chroma * Math.sin((hue * Math.PI) / 180);
  const l = (lightness + 0.39634 * a + 0.2158 * b) ** 3;
  const m = (lightness - 0.10556 * a - 0.06385 * b) ** 3;
  const s = (lightness - 0.08948 * a - 1.29149 * b) ** 3;
  return [
    4.07674 * l - 3.30771 * m + 0.23097 * s,
    -1.26844 * l + 2.60976 * m - 0.34132 * s,
    -0.0042 * l - 0.70342 * m + 1.70761 * s,
  ].map((linear) => {
    const encoded = linear > 0.0031308 ? 1.055 * linear ** (1 / 2.4) - 0.055 : 12.92 * linear;
    return Math.round(255 * Math.min(Math.max(encoded, 0), 1));
  });
}
