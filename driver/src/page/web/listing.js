// A column of text. Only the rows near the view are in the document, so any length is quick.

/**
 * What is lit up.
 * @typedef {{line: number, name?: Token}} Focus
 */

/** `--row` in `page.css`. */
const ROW_HEIGHT = 18;
/** Rows are drawn in batches of this many, with one batch to spare on each side of the view. */
const BATCH = 100;

/**
 * Makes an element. Strings among its children stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * The frame of a column.
 * @param {string} kind
 * @param {string} title
 * @param {string} subtitle
 * @param {Element} content
 * @returns {{root: HTMLElement, scroller: HTMLElement}}
 */
function frame(kind, title, subtitle, content) {
  const header = element("header", "", element("h2", "", title), element("p", "", subtitle));
  header.title = subtitle;
  const scroller = element("div", "scroller", content);
  return { root: element("section", `column ${kind}`, header, scroller), scroller };
}

class Listing {
  /**
   * @param {Notation} notation
   * @param {string} title
   * @param {string} subtitle
   * @param {Row[]} rows
   */
  constructor(notation, title, subtitle, rows) {
    this.notation = notation;
    this.rows = rows;
    this.body = element("div", "rows");
    this.body.style.height = `${(rows.length + 1) * ROW_HEIGHT}px`;
    const { root, scroller } = frame(notation, title, subtitle, this.body);
    this.root = root;
    this.scroller = scroller;
    /** @type {Map<Element, Row>} The rows that are in the document. */
    this.drawnRows = new Map();
    /** @type {Map<Element, Token>} The names in them. */
    this.drawnNames = new Map();
    this.first = -1;
    /** @type {Focus} */
    this.focus = { line: 0 };
    /** The step whose remarks stand out. */
    this.step = -1;
    scroller.addEventListener("scroll", () => this.draw());
  }

  /** Puts the rows near the view into the document. */
  draw() {
    const batch = Math.floor(this.scroller.scrollTop / ROW_HEIGHT / BATCH);
    const first = Math.max(0, batch - 1) * BATCH;
    if (first === this.first) return;
    this.first = first;
    this.drawnRows.clear();
    this.drawnNames.clear();
    const count = 3 * BATCH + Math.ceil(screen.height / ROW_HEIGHT);
    this.body.replaceChildren(...this.rows.slice(first, first + count).map((it) => this.#row(it)));
    this.body.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.light(this.focus, this.step);
  }

  /**
   * @param {Row} row
   * @returns {HTMLElement}
   */
  #row(row) {
    const made = element("div", `row ${row.kind}`);
    made.dataset.gutter = row.gutter ?? String(row.line || "");
    this.drawnRows.set(made, row);
    const heat = heatOf(row.line);
    if (heat) {
      made.style.setProperty("--warmth", String(heat.warmth));
      made.title = `Line ${row.line}: ${heat.detail}`;
    }
    if (data.heat && this.notation === "source") {
      made.append(element("span", "heat", heat?.share ?? ""));
    }
    if (row.step !== undefined || row.kind === "note") {
      made.append(row.text);
      return made;
    }
    for (const token of tokenise(row, this.notation)) {
      const span = made.appendChild(element("span", token.kind, token.text));
      if (NAMES.has(token.kind)) this.drawnNames.set(span, token);
    }
    return made;
  }

  /**
   * @param {Focus} focus
   * @param {number} step
   */
  light(focus, step) {
    [this.focus, this.step] = [focus, step];
    for (const [made, row] of this.drawnRows) {
      made.classList.toggle("lit", row.line !== 0 && row.line === focus.line);
      made.classList.toggle("own", row.step === step);
    }
    for (const [made, name] of this.drawnNames) {
      made.classList.toggle("lit", focus.name !== undefined && isSameName(name, focus.name));
    }
  }

  /**
   * @param {Element} target
   * @returns {Row | undefined}
   */
  rowAt(target) {
    return this.drawnRows.get(target.closest(".row") ?? target);
  }

  /**
   * What pointing at `target` lights up. A value stands for the line that defines it.
   * @param {Element} target
   * @returns {Focus}
   */
  focusAt(target) {
    const name = this.drawnNames.get(target);
    const definition = name && this.rows[this.#definition(name)];
    return { line: definition?.line || (this.rowAt(target)?.line ?? 0), name };
  }

  /**
   * The position of the row that defines a value or a block, or -1.
   * @param {Token} name
   * @returns {number}
   */
  #definition({ text, kind }) {
    const start = kind === "label" ? `${text}:` : `  ${text} = `;
    return this.rows.findIndex((row) => row.kind !== "removed" && row.text.startsWith(start));
  }

  /**
   * Brings `focus` into view, if this column has it.
   * @param {Focus} focus
   */
  reveal({ line, name }) {
    const definition = name ? this.#definition(name) : -1;
    this.show(definition >= 0 ? definition : this.rows.findIndex((it) => line && it.line === line));
  }

  /**
   * Scrolls to the next change below the view, or else to the first.
   * @param {boolean} fromStart
   */
  showChange(fromStart) {
    const { scrollTop, clientHeight } = this.scroller;
    const start = fromStart ? 0 : Math.floor((scrollTop + clientHeight) / ROW_HEIGHT);
    /** @type {(row: Row) => boolean} */
    const isChange = (row) => row.kind === "added" || row.kind === "removed";
    const next = this.rows.findIndex((row, at) => at >= start && isChange(row));
    this.show(next >= 0 ? next : this.rows.findIndex(isChange));
  }

  /**
   * Scrolls to the row at `position`, unless that is -1 or well in view.
   * @param {number} position
   */
  show(position) {
    const [top, { scrollTop, clientHeight }] = [position * ROW_HEIGHT, this.scroller];
    if (position >= 0 && (top < scrollTop || top > scrollTop + clientHeight - 4 * ROW_HEIGHT)) {
      this.scroller.scrollTop = top - clientHeight / 5;
    }
    this.draw();
  }
}
