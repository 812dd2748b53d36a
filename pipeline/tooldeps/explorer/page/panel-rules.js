/** The boxes that offer a rule, and say what a build with it would give. */

import { code, copyButton, el } from "./dom.js";
import { toolLink } from "./panel-parts.js";
import { linkRule, userRule } from "./rule.js";

const MOST_PRODUCERS = 3;

/** A button that opens a box at the end of `row`, and closes it again. */
export function ruleButton(label, row, choices) {
  let box = null;
  const click = () => {
    box ??= el("div.rule", {}, choices(), howToUse());
    if (box.isConnected) box.remove();
    else row.append(box);
    button.setAttribute("aria-expanded", box.isConnected);
    box.scrollIntoView({ block: "nearest" });
  };
  const button = el("button.plain", { type: "button", "aria-expanded": false, click }, label);
  row.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !box?.isConnected) return;
    event.stopPropagation();
    click();
    button.focus();
  });
  return button;
}

const howToUse = () =>
  el("p.muted", {}, "Save a rule in a YAML file, and build with ", code("--rules FILE"), ".");

export function wrongChoices(link, state) {
  const scope = scopeOf(link, state);
  const path = link.inputPath;
  const isInside = (other) =>
    !path || [".", "["].some((step) => `${other.inputPath}.`.startsWith(path + step));
  const others = scope.links.filter((other) => !isInside(other) || other.from !== link.from);
  const outside = scope.links.filter((other) => !isInside(other));
  return [
    choice(`${link.from.slug} does not yield it`, outcome(link, scope, others, state), {
      rule: linkRule("forbid", link, scope.selector),
      label: "Copy rule",
    }),
    choice("This comes from the user", outcome(link, scope, outside, state), {
      rule: userRule(link, scope.selector),
      label: "Copy user rule",
    }),
  ];
}

export function rightChoice(link, state) {
  const scope = scopeOf(link, state);
  const every = link.to.feeds.filter(({ input }) => input === link.input);
  const crowdedOut = producersOf([link, ...every]).slice(MOST_PRODUCERS);
  const left = scope.links.filter(({ from }) => !crowdedOut.includes(from));
  const result = [
    outcome(link, scope, [link, ...left], state),
    crowdedOut.map(({ slug }) =>
      el("p.alert", {}, code(slug), ` would go: an input keeps ${MOST_PRODUCERS} producers.`),
    ),
  ];
  return choice(`${link.from.slug} does yield it`, result, {
    rule: linkRule("add", link, scope.selector),
    label: "Copy rule",
  });
}

/** The operations that a rule on this link is about, and the input's links for them. */
function scopeOf({ to, input, operations, selector, when }, { tool, operation }) {
  const links = to.feeds.filter((link) => link.input === input);
  const serving = (chosen) =>
    links.filter((link) => link.operations.some((each) => chosen.includes(each)));
  if (tool === to && operation) {
    return { name: operation.name, selector: operation.selector, links: serving([operation]) };
  }
  return selector ? { name: when, selector, links: serving(operations) } : { links };
}

const producersOf = (links) => [...new Set(links.map((link) => link.from))];

function choice(title, result, { rule, label }) {
  const shown = el("pre", {}, rule);
  return el(
    "div",
    { role: "group", "aria-label": title },
    el("h5", {}, title),
    result,
    shown,
    /(?<!\[)\*/.test(rule) &&
      el("p.alert", {}, "In a rule, * matches any text, so this may change other edges too."),
    copyButton(label, rule, shown),
  );
}

/** The rules are exact, so what an input is left with can be read from the graph. */
function outcome({ input }, scope, left, state) {
  const where = scope.name && el("p", {}, "Only for ", code(scope.name), ".");
  if (left.length === 0) return [where, el("p", {}, "No tool would feed ", code(input), ".")];
  const row = (tool) => {
    const paths = left.filter((link) => link.from === tool).map((link) => link.inputPath);
    const stays = producersOf(scope.links).includes(tool);
    return el(
      "li.row",
      {},
      toolLink({ tool }, state),
      [...new Set(paths)].map((path) => path && code(path)),
      stays ? el("span.tag", {}, "Stays") : el("span.tag.caution", {}, "Is added"),
    );
  };
  const rows = el("ul.rows", {}, producersOf(left).map(row));
  return [where, el("p", {}, code(input), " would come from:"), rows];
}
