// What the columns and the lists share: what is lit up, a frame, and the arrow keys.

/**
 * What is lit up: a source line, a name, and the first and last line of a loop.
 * @typedef {{line: number, name?: Token, loop?: number[] | null}} Focus
 */

/**
 * @param {number} line
 * @param {Focus} focus
 * @returns {boolean}
 */
function isInLoop(line, { loop }) {
  return !!loop && loop[0] <= line && line <= loop[1];
}

/**
 * The frame of a column. Its `tools` stand beside the title.
 * @param {string} kind
 * @param {string} title
 * @param {string} subtitle
 * @param {Element} content
 * @returns {{root: HTMLElement, tools: HTMLElement, scroller: HTMLElement}}
 */
function frame(kind, title, subtitle, content) {
  const tools = element("div", "tools");
  const header = element("header", "", element("h2", "", title), tools, element("p", "", subtitle));
  header.title = `${title}: ${subtitle}`;
  const scroller = element("div", "scroller", content);
  Object.assign(scroller, { tabIndex: 0, role: "group", ariaLabel: title });
  return { root: element("section", `column ${kind}`, header, scroller), tools, scroller };
}

/**
 * Whether a key is the browser's, since it comes with Ctrl, Alt or Meta.
 * @param {KeyboardEvent} event
 * @returns {boolean}
 */
function isModified(event) {
  return event.ctrlKey || event.metaKey || event.altKey;
}

/** @type {Record<string, number | undefined>} */
const VERTICAL_ARROWS = { ArrowUp: -1, ArrowDown: 1 };
/** @type {Record<string, number | undefined>} */
const HORIZONTAL_ARROWS = { ArrowLeft: -1, ArrowRight: 1 };

/**
 * Lets the up and down arrows choose among the buttons in `list` that can be seen.
 * @param {HTMLElement} list
 * @param {string} selector
 */
function moveWithArrows(list, selector) {
  list.addEventListener("keydown", (event) => {
    const direction = VERTICAL_ARROWS[event.key];
    if (!direction || isModified(event)) return;
    event.preventDefault();
    const side =
      direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const start = /** @type {Element} */ (event.target);
    const all = /** @type {NodeListOf<HTMLElement>} */ (list.querySelectorAll(selector));
    const beyond = [...all].filter(
      (it) => start.compareDocumentPosition(it) & side && it.checkVisibility(),
    );
    const next = beyond.at(direction > 0 ? 0 : -1);
    next?.focus();
    next?.click();
  });
}
