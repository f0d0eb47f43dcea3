// The text of queries. The server parses them; this only colours, completes and writes them.

/**
 * @typedef {object} Token
 * @property {"space" | "keyword" | "function" | "name" | "mark"} kind
 * @property {string} text
 * @property {number} start
 * @property {number} end
 */

/**
 * A node of a query, as the API's explain gives it.
 * @typedef {object} QueryNode
 * @property {string} kind
 * @property {string} [name]
 * @property {number} [min]
 * @property {number} [percent]
 * @property {number} [count]
 * @property {QueryNode[]} [operands]
 */

const KEYWORD = /^(and|or|not)$/i;
const ENDS_WORD = /[\s(),"]/;
const TOKEN = /\s+|[(),]|"(?:\\[^]?|[^"\\])*(?:"\*?)?|[^\s(),"]+/g;

/** @param {string} text @returns {Token[]} */
export function tokenise(text) {
  return [...text.matchAll(TOKEN)].map(({ 0: token, index: start }) => {
    const end = start + token.length;
    return { kind: kindOf(token, text[end]), text: token, start, end };
  });
}

/** @param {string} token @param {string | undefined} following @returns {Token["kind"]} */
function kindOf(token, following) {
  if (/^\s/.test(token)) return "space";
  if (/^[(),]/.test(token)) return "mark";
  if (KEYWORD.test(token)) return "keyword";
  return following === "(" && !token.startsWith('"') ? "function" : "name";
}

/** @param {string} name */
const inQuotes = (name) => `"${name.replace(/["\\]/g, "\\$&")}"`;

/** @param {string} name */
export const quote = (name) => (name === "" || KEYWORD.test(name) || name.endsWith("*") || ENDS_WORD.test(name) ? inQuotes(name) : name);

/** @param {string} token a name, whose closing quote may be yet to come */
export const unquote = (token) => (token.startsWith('"') ? token.slice(1).replace(/\\(.)|"$/g, "$1") : token);

/**
 * Writes a tree as text. A condition that is not filled in yet is left out.
 * @param {QueryNode} node
 * @param {string} [parent] the kind of node that it is an operand of
 * @returns {string}
 */
export function write(node, parent = "") {
  const { kind, name = "", min = 1, percent = 0, operands = [] } = node;
  const parts = operands.map((operand) => write(operand, kind)).filter(Boolean);
  switch (kind) {
    case "not":
      return parts.length > 0 ? `NOT ${parts[0]}` : "";
    case "and":
    case "or": {
      const text = parts.join(` ${kind.toUpperCase()} `);
      return parts.length > 1 && parent && parent !== "atleast" ? `(${text})` : text;
    }
    case "atleast":
      return parts.length > 0 ? `atleast(${min}, ${parts.join(", ")})` : "";
    case "all":
    case "untagged":
      return `${kind}()`;
  }
  if (name.trim() === "") return "";
  if (kind === "tag") return quote(name);
  if (kind === "prefix") return `${ENDS_WORD.test(name) ? inQuotes(name) : name}*`;
  return kind === "sample" ? `sample(${percent}%, ${quote(name)})` : `${kind}(${quote(name)})`;
}
