// The compiler's data (see `page/mod.rs`), turned into the rows that the columns show.

/**
 * @typedef {"ir" | "mir" | "asm"} Form
 * @typedef {{name: string, summary: string, form: Form}} Step
 * @typedef {[oldStart: number, oldEnd: number, newStart: number, newEnd: number]} Change
 * @typedef {{step: number, rows: number[][], changes: Change[] | null, graph: number | null}} Version
 * @typedef {{name: string, versions: Version[]}} Func
 * @typedef {{functions: string[], line: number, step: string, kind: "applied" | "missed", message: string}} Remark
 * @typedef {{from: number, to: number, kind: string, back: boolean}} Edge
 * @typedef {{boxes: number[][], paths: number[][][]}} Layout
 * @typedef {{blocks: {name: string, depth: number}[], edges: Edge[], layout: Layout | null}} Drawing
 */

/**
 * @typedef {object} Row
 * @property {string} text
 * @property {number} line The source line that it stands for, or 0.
 * @property {"code" | "added" | "removed" | "unused" | "applied" | "missed" | "note"} kind
 * @property {string} [gutter] What stands in the margin, if not the line.
 * @property {number} [step] The step that made a remark.
 * @property {string} [holder] The function that then held the code.
 * @property {boolean} [inComment] Whether a source line starts inside a comment.
 */

/**
 * @type {{file: string, source: string, rows: [string, number][], steps: Step[],
 *   functions: Func[], graphs: Drawing[], remarks: Remark[],
 *   heat: {cycles: number, lines: number[][]} | null}}
 */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** The cycles, instructions, mispredictions and misses of each source line, in a profile. */
const costs = new Map(data.heat?.lines.map(([line, ...counts]) => [line, counts]));
const hottest = [...costs.values()].reduce((most, [cycles]) => Math.max(most, cycles), 1);

/**
 * How hot a source line is: its `warmth` beside the hottest, from 0 to 1, and that in words.
 * @param {number} line
 * @returns {{warmth: number, share: string, detail: string} | undefined}
 */
function heatOf(line) {
  const counts = costs.get(line);
  if (!counts || !data.heat) return undefined;
  const names = ["cycles", "instructions", "mispredictions", "misses"];
  return {
    warmth: counts[0] / hottest,
    share: `${((100 * counts[0]) / data.heat.cycles).toFixed(1)}%`,
    detail: counts.map((count, at) => `${count.toLocaleString("en")} ${names[at]}`).join(", "),
  };
}

/** A remark is cut into rows of about this many characters. */
const REMARK_WIDTH = 62;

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
 * The source lines from which `func` has code at any step, in order.
 * @param {Func} func
 * @returns {number[]}
 */
function linesOf(func) {
  /** @type {Set<number>} */
  const lines = new Set();
  for (const [first, count] of func.versions.flatMap((version) => version.rows)) {
    for (let row = first; row < first + count; row++) lines.add(data.rows[row][1]);
  }
  lines.delete(0);
  return [...lines].sort((a, b) => a - b);
}

/**
 * @param {Remark} remark
 * @returns {Row[]}
 */
function remarkRows({ message, step, kind, functions: [holder] }) {
  const piece = new RegExp(`\\S.{0,${REMARK_WIDTH}}(?=\\s|$)|\\S+`, "g");
  const number = data.steps.findIndex((it) => it.name === step);
  const mark = kind === "applied" ? "✓" : "✗";
  const texts = `${message} [${step}]`.match(piece) ?? [];
  return texts.map((text, at) => ({
    text,
    line: 0,
    kind,
    step: number,
    holder,
    gutter: at ? "" : mark,
  }));
}

/**
 * The whole source. The lines that give `func` no code are dimmed.
 * @param {Func} func
 * @param {boolean} withRemarks
 * @returns {Row[]}
 */
function sourceRows(func, withRemarks) {
  const lines = linesOf(func);
  const used = new Set(lines);
  const remarks = data.remarks.filter((it) => withRemarks && it.functions.includes(func.name));
  const remarksByLine = Map.groupBy(remarks, (it) => it.line || (lines[0] ?? 1));
  let inComment = false;
  return data.source
    .trimEnd()
    .split(/\r?\n/)
    .flatMap((text, index) => {
      const line = index + 1;
      /** @type {Row} */
      const row = { text, line, kind: used.has(line) ? "code" : "unused", inComment };
      inComment = endsInComment(row);
      return [row, ...(remarksByLine.get(line) ?? []).flatMap(remarkRows)];
    });
}
