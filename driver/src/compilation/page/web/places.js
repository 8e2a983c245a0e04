// Where the code of a source line is. Passes move it between functions, and may delete it.

/** @typedef {{func: Func, step: number}} Place A function, after a step. */

/** @type {Map<Version, Set<number>>} */
const versionLines = new Map();
const linesWithCode = new Set(data.rows.map(([, line]) => line));

/**
 * The source lines from which `version` has code.
 * @param {Version | undefined} version
 * @returns {Set<number>}
 */
function linesIn(version) {
  if (!version) return new Set();
  const lines = versionLines.get(version) ?? new Set(rowsOf(version).map((it) => it.line));
  lines.delete(0);
  versionLines.set(version, lines);
  return lines;
}

/**
 * The source lines from which `func` has code at any step, in order.
 * @param {Func} func
 * @returns {number[]}
 */
function linesOf(func) {
  return [...new Set(func.versions.flatMap((it) => [...linesIn(it)]))].sort((a, b) => a - b);
}

/**
 * The functions that have code from `line` after `step`.
 * @param {number} line
 * @param {number} step
 * @returns {Func[]}
 */
function holdersOf(line, step) {
  return data.functions.filter((it) => linesIn(it.versions[versionAt(it, step)]).has(line));
}

/**
 * The last place that has code from `line`, if any has.
 * @param {number} line
 * @returns {Place | undefined}
 */
function lastPlaceOf(line) {
  if (!linesWithCode.has(line)) return undefined;
  for (let step = data.steps.length - 1; step >= 0; step--) {
    const [func] = holdersOf(line, step);
    if (func) return { func, step };
  }
  return undefined;
}

/**
 * The function that took over the code of `func`, if a step before `step` removed that.
 * @param {Func} func
 * @param {number} step
 * @returns {Func | undefined}
 */
function heirOf(func, step) {
  const version = func.versions[versionAt(func, step)];
  if (!version || version.rows.length > 0 || version.step === step) return undefined;
  const own = [...linesIn(func.versions[0])];
  const shares = data.functions.map((other) => {
    const lines = linesIn(other.versions[versionAt(other, step)]);
    return own.filter((line) => lines.has(line)).length;
  });
  const most = shares.reduce((most, it) => Math.max(most, it), 1);
  return data.functions[shares.indexOf(most)];
}

/**
 * Where to look for `line`, for a reader at `place`. That stays as it is if it shows the line, or if
 * the line is the function's own and no other has its code.
 * @param {number} line
 * @param {Place} place
 * @returns {Place}
 */
function placeOf(line, place) {
  const { func, step } = place;
  const holders = holdersOf(line, step);
  if (holders.includes(heirOf(func, step) ?? func)) return place;
  if (holders.length > 0) return { func: holders[0], step };
  return linesOf(func).includes(line) ? place : (lastPlaceOf(line) ?? place);
}

/**
 * The last step that changed `func` and left it as IR.
 * @param {Func} func
 * @returns {number}
 */
function lastIrStep(func) {
  /** @type {(at: number) => boolean} */
  const leavesIr = (at) => data.steps[at].form === "ir" && !!versionMadeBy(func, at)?.rows.length;
  return changingSteps(func).findLast(leavesIr) ?? 0;
}

/**
 * @param {Func} func
 * @returns {number[]}
 */
function changingSteps(func) {
  return [...data.steps.keys()].filter((at) => versionMadeBy(func, at));
}
