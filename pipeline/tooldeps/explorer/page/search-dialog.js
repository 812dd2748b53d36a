/** The search box and its list of results. */

import { breakable, byId, count, el, fill, swatch } from "./dom.js";
import { operationNamed, searchIndex } from "./search.js";

const MAX_RESULTS = 40;

/** Wire the dialog up, and return the function that opens it. */
export function searchDialog(tools, choose) {
  const dialog = byId("search");
  const input = dialog.querySelector("input");
  const list = byId("results");
  let search = null;
  let results = [];
  let active = 0;

  function pick(call) {
    dialog.close();
    choose(call);
  }

  function activate(place) {
    active = (place + results.length) % results.length;
    [...list.children].forEach((option, index) => {
      option.setAttribute("aria-selected", index === active);
    });
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function update() {
    search ??= searchIndex(tools);
    const found = search(input.value);
    results = found
      .slice(0, MAX_RESULTS)
      .map((tool) => ({ tool, operation: operationNamed(tool, input.value) }));
    fill(
      list,
      results.map((call) => option(call, () => pick(call))),
    );
    byId("search-summary").textContent = summary(found.length, input.value.trim());
    activate(0);
  }

  input.addEventListener("input", update);
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") activate(active + 1);
    else if (event.key === "ArrowUp") activate(active - 1);
    else if (event.key === "Enter" && results.length > 0) pick(results[active]);
    else return;
    event.preventDefault();
  });

  return () => {
    byId("help").close();
    if (!dialog.open) dialog.showModal();
    input.select();
    update();
  };
}

function summary(found, query) {
  if (found === 0) return "No tool matches.";
  const order = query ? "best match first" : "most dependents first";
  const share = found > MAX_RESULTS ? `The first ${MAX_RESULTS} of ` : "";
  return `${share}${count(found, "tool")}, ${order}`;
}

function option({ tool, operation }, click) {
  const facts = [tool.deprecated && "Deprecated", operation?.name, tool.title, tool.route];
  const about = facts.filter(Boolean);
  return el(
    "div.result",
    { id: `result-${tool.id}`, role: "option", click },
    swatch(tool.service),
    el("span.grow", {}, el("code", {}, breakable(tool.slug)), el("small", {}, about.join(" · "))),
    el("span.aside", {}, tool.service.label),
  );
}
