/** Building elements. Strings only ever become text nodes, so catalog text stays text. */

import { piecesOf } from "./names.js";

export const byId = (id) => document.getElementById(id);

/** Make an element from "tag.class.class", its attributes and its children. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replace an element's children. Arrays are flattened, and empty values are dropped. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

/** A name that may wrap between its words. */
export function breakable(name) {
  return piecesOf(name).map((part) => [part, el("wbr")]);
}

export const code = (text) => el("code", {}, text);

/** The items with a separator between them. */
export const joined = (items, separator) => items.map((item, at) => [at > 0 && separator, item]);

export function swatch(service) {
  const dot = el("span.swatch");
  dot.style.setProperty("--hue", service.hue);
  return dot;
}

// toLocaleString would load the browser's locale data, which delays the first frame.
export const number = (value) => String(value).replace(/\B(?=(\d{3})+$)/g, ",");

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** A button that copies `text`. Where the browser refuses, it selects `shown` instead. */
export function copyButton(label, text, shown) {
  const button = el("button.control", { type: "button", "aria-live": "polite" }, label);
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(shown);
      button.textContent = "Selected: now copy it";
    }
    setTimeout(() => fill(button, label), 2500);
  });
  return button;
}
