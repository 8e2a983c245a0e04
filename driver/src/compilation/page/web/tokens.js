// Cuts a row into tokens, to colour them and to find the names that can be pointed at.

/**
 * @typedef {Form | "source"} Notation
 * @typedef {{text: string, kind: string}} Token `kind` is a class of `columns.css`.
 */

/**
 * A pattern for any one token. The kinds are tried in order.
 * @param {Record<string, RegExp>} kinds
 * @returns {RegExp}
 */
function grammar(kinds) {
  const groups = Object.entries(kinds).map(([kind, it]) => `(?<${kind}>${it.source})`);
  return new RegExp([...groups, "(?<plain>\\s+|[^])"].join("|"), "gu");
}

const STRING = /"(?:\\.|[^"\\])*"/;

/** @type {(names: Record<string, RegExp>) => RegExp} */
const code = (names) =>
  grammar({
    string: STRING,
    comment: /[;#].*/,
    keyword: /(?<=^\s+|= )[a-z.][\w.]*|^(?:define|declare|function)\b/,
    symbol: /(?:@|sy\$)[\w.$]+/,
    ...names,
    type: /\b(?:i1|i8|i16|i32|i64|f32|f64|ptr|void|internal|stride|extent|odds|to|x)\b(?![.:])/,
    label: /^[\w.]+(?=:)|[a-zA-Z_.][\w.]*/,
    number: /-?\d[\w.]*/,
  });

const IR = code({ value: /%[\w.]+/ });
/** Machine IR has numbers of its own, so its `%6` is not that of the IR. */
const MACHINE = code({ register: /%\w+|\b(?:f?[ast]\d+|ra|sp|zero)\b(?!\.)/ });

const KEYWORDS = `
  break case char const continue default do double else enum extern float for goto if inline int
  long return short signed sizeof static struct switch typedef union unsigned void volatile while
`.match(/\w+/g) ?? [];

const SOURCE = grammar({
  string: new RegExp(`${STRING.source}|'(?:\\\\.|[^'\\\\])+'`),
  comment: /\/\/.*|\/\*.*?(?:\*\/|$)/,
  keyword: new RegExp(`\\b(?:${KEYWORDS.join("|")})\\b`),
  symbol: /[a-zA-Z_]\w*(?=\()/,
  variable: /[a-zA-Z_]\w*/,
  number: /\d[\w.]*/,
});

/** @type {Record<Notation, RegExp>} */
const GRAMMARS = { source: SOURCE, ir: IR, mir: MACHINE, asm: MACHINE };

/** The kinds of token that name something. */
const NAMES = new Set(["value", "register", "symbol", "label", "variable"]);

/**
 * @param {Row} row
 * @param {Notation} notation
 * @returns {Token[]}
 */
function tokenise({ text, inComment }, notation) {
  const opening = inComment ? "/*" : "";
  const matches = (opening + text).matchAll(GRAMMARS[notation]);
  return [...matches].map(({ 0: whole, index, groups = {} }) => ({
    text: index === 0 ? whole.slice(opening.length) : whole,
    kind: Object.keys(groups).find((kind) => groups[kind] !== undefined) ?? "plain",
  }));
}

/**
 * Whether a block comment is still open at the end of a source line.
 * @param {Row} row
 * @returns {boolean}
 */
function endsInComment(row) {
  if (!row.inComment && !row.text.includes("/*")) return false;
  const last = tokenise(row, "source").at(-1);
  return last?.kind === "comment" && !last.text.startsWith("//") && !last.text.endsWith("*/");
}

/**
 * Whether two names mean the same thing. The variable `i` of the source is `%i`, `%i.1` and so on.
 * @param {Token} a
 * @param {Token} b
 * @returns {boolean}
 */
function isSameName(a, b) {
  /** @type {(name: Token) => string} */
  const stem = (name) => name.text.replace(/^(%|@|sy\$)|\..*/g, "");
  /** @type {(name: Token) => boolean} */
  const isOfSource = (name) => name.kind === "variable" || name.kind === "symbol";
  if ([a, b].some(({ kind }) => kind === "label" || kind === "register")) {
    return a.text === b.text && a.kind === b.kind;
  }
  return isOfSource(a) || isOfSource(b) ? stem(a) === stem(b) : a.text === b.text;
}
