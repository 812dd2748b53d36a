/** Fuzzy search. Each word of a query is scored once against the vocabulary, not once per tool. */

import { byDependents } from "./model.js";

const TITLE_WEIGHT = 0.8;
const SERVICE_WEIGHT = 0.6;
const EXTRA_WORD_COST = 0.03;
const DEPRECATED_COST = 0.1;
const IN_ORDER_BONUS = 0.1;
const ARTICLES = new Set(["a", "an", "the"]);
const MIN_TYPO_LENGTH = 4;
const TWO_TYPOS_LENGTH = 8;

function wordsOf(text) {
  const spaced = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replace(/(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, "$1 $2");
  return spaced.toLowerCase().match(/[\p{L}\p{N}\p{M}]+|\p{Extended_Pictographic}/gu) ?? [];
}

/** A method and path, or a path: as it is, in any case, and with any names for its parameters. */
function routeForms(text) {
  const exact = text.replace(/\s+/g, " ");
  const lowered = exact.toLowerCase();
  return [exact, lowered, lowered.replace(/\{[^{}/]*\}|(?<=\/):\w+/g, "{}").replace(/\/$/, "")];
}

/** Whether a path is a route with values for its parameters, as `/tasks/12` is `/tasks/{}`. */
function fillsIn(path, route) {
  const [given, wanted] = [path.split("?")[0].split("/"), route.split("/")];
  const fits = (part, at) => part === given[at] || (part === "{}" && given[at] !== "");
  return given.length === wanted.length && given.length > 1 && wanted.every(fits);
}

/** The values that pick an operation, whose name is like `action=get|delete`. */
const valuesOf = ({ name }) => name.match(/(?<=[=|])[^|,]+/g) ?? [];

/** The tool's operation that a query spells out, or null. */
export function operationNamed(tool, query) {
  const isQuery = (value) => String(wordsOf(value)) === String(wordsOf(query));
  return tool.operations.find((operation) => valuesOf(operation).some(isQuery)) ?? null;
}

/** Return a function from a query to the matching tools, best first. */
export function searchIndex(tools) {
  const entries = tools.toSorted(byDependents).map(entryOf);
  const vocabulary = [...new Set(entries.flatMap((entry) => [...entry.weights.keys()]))];
  return (query) => {
    const typed = query.trim();
    if (typed === "") return entries.map((entry) => entry.tool);
    const words = wordsOf(typed);
    const asked = {
      typed,
      route: routeForms(typed),
      terms: words.map((term) => ({ term, similar: similarWords(term, vocabulary) })),
      phrase: words.filter((word) => !ARTICLES.has(word)).join(""),
    };
    const scored = entries.map((entry) => ({ tool: entry.tool, ...match(entry, asked) }));
    // Words that match nothing are forgiven only when no tool has them all.
    const most = scored.reduce((best, { matched }) => Math.max(best, matched), 1);
    return scored
      .filter(({ matched }) => matched === most)
      .sort((a, b) => b.score - a.score)
      .map(({ tool }) => tool);
  };
}

function entryOf(tool) {
  const name = wordsOf(tool.slug);
  const about = [tool.title, tool.route, ...tool.operations.flatMap(valuesOf)];
  const weights = new Map([
    ...wordsOf(`${tool.service.toolkit} ${tool.service.name}`).map((w) => [w, SERVICE_WEIGHT]),
    ...wordsOf(about.join(" ")).map((w) => [w, TITLE_WEIGHT]),
    ...name.map((word) => [word, 1]),
  ]);
  const meaningful = name.filter((word) => !ARTICLES.has(word));
  return {
    tool,
    weights,
    cost: EXTRA_WORD_COST * meaningful.length + (tool.deprecated ? DEPRECATED_COST : 0),
    joined: name.join(""),
    phrase: meaningful.join(""),
    lowered: tool.slug.toLowerCase(),
    routes: tool.route ? [tool.route, tool.route.replace(/^\S+ /, "")].map(routeForms) : [],
  };
}

function match(entry, { typed, route, terms, phrase }) {
  const all = Math.max(terms.length, 1);
  if (entry.tool.slug === typed) return { matched: all, score: Number.MAX_SAFE_INTEGER };
  if (entry.lowered === typed.toLowerCase()) return { matched: all, score: all * 3 };
  const fit = route.findIndex((form, at) => entry.routes.some((own) => own[at] === form));
  if (fit >= 0) return { matched: all, score: all * (2.9 - fit / 10) };
  if (entry.routes.some((own) => fillsIn(route[2], own[2]))) {
    // Of two paths that fit, the one with fewer parameters is meant.
    return { matched: all, score: all * (2.6 - entry.routes[1][2].split("{}").length / 100) };
  }
  // One word, such as "list", is more likely the start of a tool's name.
  if (all > 1 && operationNamed(entry.tool, typed)) return { matched: all, score: all };
  if (terms.length === 0) return { matched: Number(entry.lowered.includes(typed)), score: 0 };
  const scores = terms.map(({ term, similar }) => {
    let best = 0;
    for (const [word, weight] of entry.weights) {
      best = Math.max(best, weight * (similar.get(word) ?? 0));
    }
    return best || runTogetherScore(term, entry.joined);
  });
  const inOrder = entry.phrase.includes(phrase);
  return {
    matched: scores.filter(Boolean).length,
    score: scores.reduce((sum, score) => sum + score, inOrder ? IN_ORDER_BONUS : 0) - entry.cost,
  };
}

function similarWords(term, vocabulary) {
  const scored = vocabulary.map((word) => [word, similarity(term, word)]);
  return new Map(scored.filter(([, score]) => score > 0));
}

function similarity(term, word) {
  if (word.startsWith(term)) return 0.75 + (0.25 * term.length) / word.length;
  if (term.length < MIN_TYPO_LENGTH) return 0;
  const allowed = term.length < TWO_TYPOS_LENGTH ? 1 : 2;
  if (Math.abs(term.length - word.length) > allowed) return 0;
  const typos = editDistance(term, word);
  return typos <= allowed ? 0.8 - 0.15 * typos : 0;
}

/** Match across word boundaries: "listthreads" in full, or "lstthr" with letters left out. */
function runTogetherScore(term, joined) {
  if (joined.includes(term)) return 0.55;
  if (term.length < 3) return 0;
  let span = Infinity;
  for (
    let start = joined.indexOf(term[0]);
    start >= 0;
    start = joined.indexOf(term[0], start + 1)
  ) {
    let end = start;
    for (let i = 1; i < term.length && end >= 0; i++) end = joined.indexOf(term[i], end + 1);
    if (end < 0) break;
    span = Math.min(span, end - start + 1);
  }
  const density = term.length / span;
  return density >= 0.5 ? 0.5 * density : 0;
}

/** Insertions, deletions, replacements and swaps of neighbours each count as one. */
function editDistance(a, b) {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    rows[i] = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      rows[i][j] = Math.min(
        rows[i - 1][j] + 1,
        rows[i][j - 1] + 1,
        rows[i - 1][j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1),
        swapped ? rows[i - 2][j - 2] + 1 : Infinity,
      );
    }
  }
  return rows[a.length][b.length];
}
