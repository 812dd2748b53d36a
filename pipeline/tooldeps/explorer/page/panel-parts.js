/** Pieces that the panel's views share. */

import { breakable, code, el, fill, joined, number, swatch } from "./dom.js";
import { addressOf } from "./state.js";

export function section(title, total, ...content) {
  const badge = total > 0 && el("span.total", {}, number(total));
  return el("section.section", { "aria-label": title }, el("h3", {}, title, badge), content);
}

/** A link to a call's tool, and to its operation if it has one. */
export function toolLink({ tool, operation = null }, state) {
  return el(
    "a.tool-link",
    { href: addressOf({ ...state, tool, operation }), "data-tool": tool.id },
    swatch(tool.service),
    code(breakable(tool.slug)),
  );
}

/** Where a required input comes from, in the order that the panel lists them. */
export const SOURCES = {
  tool: "From a tool",
  nowhere: "Nothing here yields it",
  tool_or_user: "Tool or user",
  user: "From the user",
};

export const codes = (texts, separator = ", ") => joined(texts.map(code), separator);

const FIRST_ROWS = 300;

/** Fill a list. Thousands of rows would stall the page, so they come on request. */
export function longList(list, items, row) {
  const click = () => {
    fill(list, items.map(row));
    list.children[FIRST_ROWS].querySelector("a").focus();
  };
  const all = el("button.plain", { type: "button", click }, `Show all ${number(items.length)}`);
  return fill(
    list,
    items.slice(0, FIRST_ROWS).map(row),
    items.length > FIRST_ROWS && el("li", {}, all),
  );
}

export function toolList(tools, state, aside) {
  const row = (tool) =>
    el("li.row", {}, toolLink({ tool }, state), el("span.aside", {}, aside(tool)));
  return longList(el("ul.rows"), tools, row);
}

const EFFECTS = {
  read: "Reads only",
  create: "Creates",
  update: "Updates",
  delete: "Deletes",
  unknown: "May write",
};

export function effectTag({ effect }) {
  return el(effect === "read" ? "span.tag" : "span.tag.caution", {}, EFFECTS[effect]);
}

export const deprecatedTag = (tool) => tool.deprecated && el("span.tag.caution", {}, "Deprecated");

const LONG_TEXT = 420;

/** The catalog's own words. A long text shows its start until it is opened. */
export function description(text) {
  if (!text) return null;
  const parts = text
    .split(/(?<!`)`([^`\n]+)`(?!`)/)
    .map((part, at) => (at % 2 ? code(part) : part));
  const paragraph = el("p.description", {}, parts);
  if (text.length <= LONG_TEXT) return paragraph;
  const click = () => {
    const folded = paragraph.classList.toggle("folded");
    toggle.textContent = folded ? "More" : "Less";
    toggle.setAttribute("aria-expanded", !folded);
  };
  const toggle = el("button.plain", { type: "button", click });
  click();
  return [paragraph, toggle];
}
