// The costs that `sysyc profile` found: those of one line, and the list of the hottest.

/** The list names no more lines than this, and sums up the rest. */
const MAX_HOT_LINES = 50;
const COUNT_NAMES = ["cycles", "instructions", "mispredictions", "misses"];

/** The lines that ran, the hottest first. */
const hotLines = data.heat?.lines.toSorted((a, b) => b.counts[0] - a.counts[0]) ?? [];
const costs = new Map(hotLines.map((it) => [it.line, it.counts]));

/**
 * @param {number} cycles
 * @returns {string}
 */
function shareOf(cycles) {
  return `${((100 * cycles) / (data.heat?.cycles || 1)).toFixed(1)}%`;
}

/**
 * How hot a source line is: its `warmth` beside the hottest, from 0 to 1, and that in words.
 * @param {number} line
 * @returns {{warmth: number, share: string, detail: string} | undefined}
 */
function heatOf(line) {
  const counts = costs.get(line);
  if (!counts) return undefined;
  return {
    warmth: counts[0] / (hotLines[0].counts[0] || 1),
    share: shareOf(counts[0]),
    detail: counts
      .map((count, at) => `${count.toLocaleString("en")} ${COUNT_NAMES[at]}`)
      .join(", "),
  };
}

/**
 * Where the code of a hot line ran.
 * @param {HotLine} hot
 * @returns {Func | undefined}
 */
function functionOf({ holder }) {
  return functionNamed(holder ?? "");
}

class HotList {
  /**
   * @param {HTMLElement} root
   * @param {(hot: HotLine) => void} choose
   */
  constructor(root, choose) {
    /** @type {Map<number, HTMLElement>} */
    this.entries = new Map();
    for (const hot of hotLines.slice(0, MAX_HOT_LINES)) {
      const text = `${originOf(hot.line).name}: ${sourceLines[hot.line - 1].trim()}`;
      const cells = HotList.#figures(hot.counts, text, hot.holder ?? "");
      const entry = button("hot-line", () => choose(hot), ...cells);
      const heat = heatOf(hot.line);
      entry.style.setProperty("--warmth", String(heat?.warmth));
      entry.ariaLabel = `Line ${text}, ${heat?.share}: ${heat?.detail}`;
      this.entries.set(hot.line, entry);
    }
    const rest = hotLines.slice(MAX_HOT_LINES);
    const sum = COUNT_NAMES.map((_, at) => rest.reduce((sum, it) => sum + it.counts[at], 0));
    /** @type {[number[], string][]} */
    const remainders = [
      [sum, `${rest.length} more lines`],
      [data.heat?.library ?? [], "The C library"],
      [data.heat?.sourceless ?? [], "Returns from the runtime, and other code without a line"],
    ];
    const sums = remainders
      .filter(([[, instructions]]) => instructions > 0)
      .map(([counts, text]) => element("div", "rest", ...HotList.#figures(counts, text, "")));
    const headings = HotList.#cells("share", "hot line", "runs in", COUNT_NAMES);
    root.append(element("div", "headings", ...headings), ...this.entries.values(), ...sums);
    moveWithArrows(root, ".hot-line");
  }

  /**
   * @param {number[]} counts
   * @param {string} text
   * @param {string} holder
   * @returns {HTMLElement[]}
   */
  static #figures(counts, text, holder) {
    const figures = counts.map((it) => it.toLocaleString("en"));
    return HotList.#cells(shareOf(counts[0]), text, holder, figures);
  }

  /**
   * @param {string} share
   * @param {string} text
   * @param {string} holder
   * @param {string[]} counts
   * @returns {HTMLElement[]}
   */
  static #cells(share, text, holder, counts) {
    return [
      element("span", "share", share),
      element("span", "text", text),
      element("span", "holder", holder),
      ...counts.map((it) => element("span", "count", it)),
    ];
  }

  /**
   * Marks the entry of `line`, and makes it the list's one stop for the Tab key.
   * @param {number} line
   */
  mark(line) {
    const stop = this.entries.get(line) ?? this.entries.values().next().value;
    for (const [own, entry] of this.entries) {
      entry.ariaCurrent = String(own === line);
      entry.tabIndex = entry === stop ? 0 : -1;
    }
    this.entries.get(line)?.scrollIntoView({ block: "nearest" });
  }
}
