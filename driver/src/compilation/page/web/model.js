// The compiler's data (see `page/mod.rs`), turned into the rows that the columns show.

/**
 * @typedef {"ir" | "mir" | "asm"} Form
 * @typedef {{name: string, summary: string, form: Form}} Step
 * @typedef {[oldStart: number, oldEnd: number, newStart: number, newEnd: number]} Change
 * @typedef {{step: number, rows: number[][], changes: Change[] | null, graph: number | null}} Version
 * @typedef {{name: string, versions: Version[]}} Func
 * @typedef {{functions: string[], line: number, loop: number[] | null, step: string, kind: "applied" | "missed", message: string}} Remark
 * @typedef {{line: number, holder: string | null, counts: number[]}} HotLine
 * @typedef {{from: number, to: number, kind: string, back: boolean}} Edge
 * @typedef {{boxes: number[][], paths: number[][][]}} Layout
 * @typedef {{blocks: {name: string, depth: number, width: number}[], edges: Edge[], layout: Layout | null}} Drawing
 */

/**
 * @typedef {object} Row
 * @property {string} text
 * @property {number} line The source line that it stands for, or 0.
 * @property {"code" | "added" | "removed" | "unused" | "applied" | "missed" | "note"} kind
 * @property {string} [gutter] What stands in the margin, if not the line.
 * @property {Remark} [remark] The remark that it is a piece of.
 * @property {boolean} [inComment] Whether a source line starts inside a comment.
 */

/**
 * @type {{file: string, source: string, parts: [row: number, file: string, line: number][],
 *   rows: [string, number][], steps: Step[],
 *   functions: Func[], graphs: Drawing[], remarks: Remark[],
 *   heat: {cycles: number, lines: HotLine[], library: number[], sourceless: number[]} | null}}
 */
const data = JSON.parse(byId("data").textContent ?? "");

const sourceLines = data.source.trimEnd().split("\n");

/**
 * The number that `line` has in its own file, and the name of that if it is not the first.
 * @param {number} line
 * @returns {{number: string, name: string}}
 */
function originOf(line) {
  const [row, file, first] = data.parts.findLast(([row]) => row - 1 <= line) ?? [1, data.file, 1];
  const number = line && line >= row ? String(first + line - row) : "";
  return { number, name: file === data.file ? number : `${file}:${number}` };
}

/**
 * @param {string} name
 * @returns {Func | undefined}
 */
function functionNamed(name) {
  return data.functions.find((it) => it.name === name);
}

/**
 * The position in `func.versions` of the one that holds after `step`, or -1.
 * @param {Func} func
 * @param {number} step
 * @returns {number}
 */
function versionAt(func, step) {
  return func.versions.findLastIndex((version) => version.step <= step);
}

/**
 * The version that `step` made, if it changed the text of `func`.
 * @param {Func} func
 * @param {number} step
 * @returns {Version | undefined}
 */
function versionMadeBy(func, step) {
  return func.versions.find((it) => it.step === step && it.changes?.length !== 0);
}

/**
 * @param {Version | undefined} version
 * @returns {Row[]}
 */
function rowsOf(version) {
  const stored = (version?.rows ?? []).flatMap(([first, count]) =>
    data.rows.slice(first, first + count),
  );
  return stored.map(([text, line]) => ({ text, line, kind: "code" }));
}

/**
 * The code of `func` after `step`, with the changes of that step marked.
 * @param {Func} func
 * @param {number} step
 * @param {boolean} withRemoved
 * @returns {Row[]}
 */
function codeRows(func, step, withRemoved) {
  const position = versionAt(func, step);
  const version = func.versions[position];
  const [old, rows] = [rowsOf(func.versions[position - 1]), rowsOf(version)];
  /** @type {Row[][]} */
  const pieces = [];
  if (rows.length === 0) {
    const text = version ? `Removed by ${data.steps[version.step].name}.` : "Not made yet.";
    pieces.push([{ text, line: 0, kind: "note" }]);
  }
  let done = 0;
  for (const [oldStart, oldEnd, start, end] of versionMadeBy(func, step)?.changes ?? []) {
    pieces.push(
      rows.slice(done, start),
      withRemoved ? old.slice(oldStart, oldEnd).map((row) => ({ ...row, kind: "removed" })) : [],
      rows.slice(start, end).map((row) => ({ ...row, kind: "added" })),
    );
    done = end;
  }
  return [...pieces, rows.slice(done)].flat();
}

/**
 * @param {Remark} remark
 * @param {number} width The most characters in a row, but for a long word.
 * @returns {Row[]}
 */
function remarkRows(remark, width) {
  const { message, step, kind } = remark;
  const piece = new RegExp(`\\S.{0,${width}}(?=\\s|$)|\\S+`, "g");
  const mark = kind === "applied" ? "✓" : "✗";
  const texts = `${message} [${step}]`.match(piece) ?? [];
  return texts.map((text, at) => ({ text, line: 0, kind, remark, gutter: at ? "" : mark }));
}

/**
 * The whole source. The lines that give `func` no code are grey, unless they ran in a profile.
 * @param {Func} func
 * @param {boolean} withRemarks
 * @param {number} width That of a remark, in characters.
 * @returns {Row[]}
 */
function sourceRows(func, withRemarks, width) {
  const lines = linesOf(func);
  const used = new Set([...lines, ...costs.keys()]);
  const remarks = data.remarks.filter((it) => withRemarks && it.functions.includes(func.name));
  const remarksByLine = Map.groupBy(remarks, (it) => it.line || (lines[0] ?? 1));
  let inComment = false;
  return sourceLines.flatMap((text, index) => {
    const line = index + 1;
    /** @type {Row} */
    const row = { text, line, kind: used.has(line) ? "code" : "unused", inComment };
    inComment = endsInComment(row);
    return [row, ...(remarksByLine.get(line) ?? []).flatMap((it) => remarkRows(it, width))];
  });
}
