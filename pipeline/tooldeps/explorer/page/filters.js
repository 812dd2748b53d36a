/** The filter controls. */

import { byId, el, fill } from "./dom.js";
import { enter, isFiltered, LEAVE, NO_FILTERS } from "./state.js";

/** Wire the controls up, and return the function that sets them to a state. */
export function filterBar(model, change) {
  const form = byId("filters");
  const { toolkit, service, confidence, deprecated, unconnected } = form.elements;
  const toolkits = [...model.toolkits.keys()];
  const services = new Map(model.services.map((each) => [String(each.id), each]));
  const matchers = matcherMenu(model.matchers, (without) => change({ without }));

  fill(
    toolkit,
    option("", "All toolkits"),
    toolkits.map((name, place) => option(place, name)),
  );
  toolkit.addEventListener("input", () => {
    const chosen = toolkits[toolkit.value];
    change(chosen === undefined ? LEAVE : { tool: null, toolkit: chosen, service: null });
  });
  service.addEventListener("input", () => {
    const chosen = services.get(service.value);
    change(chosen ? enter(chosen) : { service: null });
  });
  confidence.addEventListener("input", () => {
    const least = confidence.value === confidence.min ? 0 : confidence.valueAsNumber;
    change({ confidence: least }, { gesture: "confidence" });
  });
  for (const box of [deprecated, unconnected]) {
    box.addEventListener("input", () => change({ [box.name]: box.checked }));
  }
  byId("reset-filters").addEventListener("click", () => {
    change(NO_FILTERS);
    toolkit.focus();
  });
  byId("toggle-filters").addEventListener("click", ({ currentTarget: button }) => {
    button.setAttribute("aria-expanded", form.classList.toggle("open"));
  });

  let listedFor;
  return (state) => {
    if (state.toolkit !== listedFor) {
      listedFor = state.toolkit;
      const listed = [...model.toolkits].filter(([name]) => [null, name].includes(state.toolkit));
      fill(service, option("", "All services"), serviceOptions(listed));
    }
    toolkit.value = state.toolkit === null ? "" : toolkits.indexOf(state.toolkit);
    service.value = state.service?.id ?? "";
    confidence.value = state.confidence;
    byId("confidence-value").textContent = state.confidence
      ? `≥ ${state.confidence.toFixed(2)}`
      : "any";
    deprecated.checked = state.deprecated;
    unconnected.checked = state.unconnected;
    matchers(state.without);
    byId("reset-filters").disabled = !isFiltered(state);
    byId("toggle-filters").classList.toggle("active", isFiltered(state));
  };
}

const option = (value, label) => el("option", { value }, label);

function serviceOptions(toolkits) {
  return toolkits.map(([label, services]) => {
    const options = services.map((service) => option(service.id, service.label));
    return toolkits.length > 1 ? el("optgroup", { label }, options) : options;
  });
}

function matcherMenu(names, change) {
  const menu = byId("matchers");
  const input = () => change(boxes.filter((box) => !box.checked).map((box) => box.value));
  const boxes = names.map((value) => el("input", { type: "checkbox", value, input }));
  fill(
    menu.querySelector("fieldset"),
    boxes.map((box) => el("label.check", {}, box, box.value)),
  );
  menu.hidden = names.length === 0;
  for (const type of ["pointerdown", "focusin"]) {
    document.addEventListener(type, (event) => {
      if (!menu.contains(event.target)) menu.open = false;
    });
  }
  menu.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !menu.open) return;
    event.stopPropagation();
    menu.open = false;
    menu.querySelector("summary").focus();
  });
  return (without) => {
    for (const box of boxes) box.checked = !without.includes(box.value);
    menu.querySelector("summary").textContent = without.length
      ? `Matchers: ${names.length - without.length} of ${names.length}`
      : "All matchers";
  };
}
