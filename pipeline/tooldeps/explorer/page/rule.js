/** The text of the rules that correct a link. */

// JSON leaves these bare, but YAML refuses them or reads them as line breaks, or they hide text.
const UNSAFE = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/g;

const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

const quoted = (text) => JSON.stringify(text).replace(UNSAFE, escaped);

function ruleOf(section, fields) {
  const pairs = Object.entries({ ...fields, exact: true })
    .filter(([, value]) => value)
    .map(([key, value]) => `${key}: ${quoted(value)}`);
  return `version: 1\n${section}:\n  - {${pairs.join(", ")}}\n`;
}

/** `section` is "add" or "forbid". `when` picks some of the consumer's operations. */
export const linkRule = (section, { from, to, input, inputPath }, when) =>
  ruleOf(section, { from: from.slug, to: to.slug, input: inputPath ?? input, when });

export const userRule = ({ to, input, inputPath }, when) =>
  ruleOf("resolutions", { tool: to.slug, input: inputPath ?? input, resolution: "user", when });
