/** The rule that forbids a link. */

// JSON leaves these bare, but YAML refuses them or reads them as line breaks, or they hide text.
const UNSAFE = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/g;

const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

const quoted = (text) => JSON.stringify(text).replace(UNSAFE, escaped);

export function forbidRule({ from, to, input }) {
  const fields = `from: ${quoted(from.slug)}, to: ${quoted(to.slug)}, input: ${quoted(input)}`;
  return `version: 1\nforbid:\n  - {${fields}}\n`;
}
