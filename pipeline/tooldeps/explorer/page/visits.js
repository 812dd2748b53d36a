/** The browser's history. Each entry keeps its panel as it was left, so Back returns to the spot. */

const MAX_KEPT = 30;

const kept = new Map();
let entries = 0;
let shown = entryKey();

/** An entry that a link made has no name yet. Names must also differ from those before a reload. */
function entryKey() {
  if (!history.state?.name) {
    history.replaceState({ ...history.state, name: `${performance.timeOrigin}/${++entries}` }, "");
  }
  return `${history.state.name} ${location.hash}`;
}

/** Go to an address. The changes of one `gesture`, such as moving a slider, share an entry. */
export function visit(address, gesture) {
  const goesOn = gesture !== undefined && history.state?.gesture === gesture;
  history[goesOn ? "replaceState" : "pushState"]({ gesture }, "", address);
}

/** Keep the panel for the entry just left. Put back the one of this entry, if it has been here. */
export function swapPanel(panel) {
  const focused = panel.contains(document.activeElement) ? document.activeElement : null;
  kept.delete(shown);
  kept.set(shown, { nodes: [...panel.childNodes], top: panel.scrollTop, focused });
  shown = entryKey();
  const left = kept.get(shown);
  if (kept.size > MAX_KEPT) kept.delete(kept.keys().next().value);
  if (!left) return false;
  panel.replaceChildren(...left.nodes);
  panel.scrollTop = left.top;
  left.focused?.focus({ preventScroll: true });
  return true;
}
