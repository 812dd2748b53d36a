/** The boxes that offer a rule, and say what a build with it would give. */

import { code, copyButton, el } from "./dom.js";
import { toolLink } from "./panel-parts.js";
import { linkRule, userRule } from "./rule.js";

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
  return button;
}

const howToUse = () =>
  el("p.muted", {}, "Save a rule in a YAML file, and build with ", code("--rules FILE"), ".");

export function wrongChoices(link, state) {
  const value = code(link.inputPath ?? link.input);
  return [
    choice(`${link.from.slug} does not yield it`, outcome(link, state), {
      rule: linkRule("forbid", link),
      label: "Copy rule",
    }),
    choice("This comes from the user", el("p", {}, "No tool would feed ", value, "."), {
      rule: userRule(link),
      label: "Copy user rule",
    }),
  ];
}

export function rightChoice(link) {
  const result = el("p", {}, "It would feed ", code(link.input), ".");
  return choice(`${link.from.slug} does yield it`, result, {
    rule: linkRule("add", link),
    label: "Copy rule",
  });
}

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

/** The producers that the build gives the input once this one is forbidden. */
function outcome({ to, input, ifForbidden }, state) {
  if (!ifForbidden) {
    const cause = "This page was written without tools.json, so it cannot say which.";
    return el("p", {}, `Another tool may take its place. ${cause}`);
  }
  if (ifForbidden.length === 0) return el("p", {}, "No tool would feed ", code(input), ".");
  const isNew = (tool) => !to.feeds.some((link) => link.input === input && link.from === tool);
  const row = (tool) =>
    el(
      "li.row",
      {},
      toolLink({ tool }, state),
      isNew(tool) ? el("span.tag.caution", {}, "Takes its place") : el("span.tag", {}, "Stays"),
    );
  return [el("p", {}, code(input), " would come from:"), el("ul.rows", {}, ifForbidden.map(row))];
}
