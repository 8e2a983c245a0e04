// A column of text. Only the rows near the view are in the document, so any length is quick.

/** `--row` in `columns.css`. */
const ROW_HEIGHT = 18;
/** Rows are drawn in batches of this many, with one batch to spare on each side of the view. */
const BATCH = 100;
/** In pixels: what a remark's row has besides its text, and a generous character of that. */
const [REMARK_MARGINS, REMARK_CHARACTER] = [56, 6.2];

/**
 * What a row lights up. A remark stands for its line and the loop around that.
 * @param {Row | undefined} row
 * @returns {Focus}
 */
function focusOf(row) {
  return { line: row?.remark?.line ?? row?.line ?? 0, loop: row?.remark?.loop };
}

/**
 * @param {Row} row
 * @returns {boolean}
 */
function isChange(row) {
  return row.kind === "added" || row.kind === "removed";
}

class Listing {
  /** @type {Row[]} */
  rows = [];
  /** The position of the row that the keys act on, or -1. */
  cursor = -1;
  /** The characters of a remark that fit in a row. */
  #width = 0;

  /**
   * @param {Notation} notation
   * @param {string} title
   * @param {string} subtitle
   * @param {(width: number) => Row[]} rowsFor Gives the rows, with remarks cut to a width.
   */
  constructor(notation, title, subtitle, rowsFor) {
    this.notation = notation;
    this.rowsFor = rowsFor;
    this.body = element("div", "rows");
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
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(root);
  }

  /**
   * Puts a message above the rows.
   * @param {(Node | string)[]} words
   */
  announce(...words) {
    this.scroller.before(element("p", "banner", ...words));
  }

  /** Gets the rows for the width of the column, in steps, so that a drag seldom has to. */
  #fit() {
    const characters = (this.root.clientWidth - REMARK_MARGINS) / REMARK_CHARACTER;
    const width = Math.max(16, 4 * Math.floor(characters / 4));
    if (width === this.#width) return;
    this.#width = width;
    const rows = this.rowsFor(width);
    if (rows === this.rows) return;
    const top = this.rows.slice(this.scroller.scrollTop / ROW_HEIGHT).find((it) => it.line);
    const distance = top ? this.rows.indexOf(top) * ROW_HEIGHT - this.scroller.scrollTop : 0;
    [this.rows, this.first, this.cursor] = [rows, -1, -1];
    this.body.style.height = `${(rows.length + 1) * ROW_HEIGHT}px`;
    if (!top) return;
    this.scroller.scrollTop = rows.findIndex((it) => it.line === top.line) * ROW_HEIGHT - distance;
  }

  /** Puts the rows near the view into the document. */
  draw() {
    if (!this.root.isConnected) return;
    this.#fit();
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
    made.dataset.gutter = row.gutter ?? originOf(row.line).number;
    this.drawnRows.set(made, row);
    const heat = heatOf(row.line);
    if (heat) {
      made.style.setProperty("--warmth", String(heat.warmth));
      made.title = `Line ${originOf(row.line).name}: ${heat.detail}`;
    }
    if (data.heat && this.notation === "source" && !row.remark) {
      made.append(element("span", "heat", heat?.share ?? ""));
    }
    if (row.remark || row.kind === "note") {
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
      const isOwnLine = row.line !== 0 && row.line === focus.line;
      made.classList.toggle("lit", isOwnLine || isInLoop(row.line, focus));
      made.classList.toggle("around", !isOwnLine && isInLoop(row.line, focus));
      made.classList.toggle("own", !!row.remark && row.remark.step === data.steps[step]?.name);
      made.classList.toggle("cursor", row === this.rows[this.cursor]);
    }
    for (const [made, name] of this.drawnNames) {
      made.classList.toggle("lit", focus.name !== undefined && isSameName(name, focus.name));
    }
  }

  /**
   * @param {Element} target
   * @returns {Row | undefined}
   */
  #rowAt(target) {
    return this.drawnRows.get(target.closest(".row") ?? target);
  }

  /**
   * Puts the cursor on the row at `target`.
   * @param {Element} target
   * @returns {Row | undefined}
   */
  placeCursor(target) {
    const row = this.#rowAt(target);
    if (row) this.cursor = this.rows.indexOf(row);
    return row;
  }

  /**
   * Moves the cursor by one row. If it is out of view, it goes to the first row in view.
   * @param {number} direction
   * @returns {Row | undefined}
   */
  moveCursor(direction) {
    const { scrollTop, clientHeight } = this.scroller;
    const [first, end] = [scrollTop, scrollTop + clientHeight].map((it) => it / ROW_HEIGHT);
    const isInView = this.cursor + 1 > first && this.cursor < end;
    const wanted = isInView ? this.cursor + direction : Math.ceil(first);
    this.cursor = clamp(wanted, 0, this.rows.length - 1);
    const top = this.cursor * ROW_HEIGHT;
    this.scroller.scrollTop = clamp(scrollTop, top + ROW_HEIGHT - clientHeight, top);
    this.draw();
    return this.rows[this.cursor];
  }

  /**
   * What pointing at `target` lights up. A value stands for the line that defines it.
   * @param {Element} target
   * @returns {Focus}
   */
  focusAt(target) {
    const name = this.drawnNames.get(target);
    const definition = name && this.rows[this.#definition(name)];
    const focus = focusOf(this.#rowAt(target));
    return { ...focus, line: definition?.line || focus.line, name };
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
  reveal(focus) {
    const { line, name } = focus;
    const positions = [
      name ? this.#definition(name) : -1,
      this.rows.findIndex((it) => line && it.line === line),
      this.rows.findIndex((it) => isInLoop(it.line, focus)),
    ];
    this.cursor = positions.find((it) => it >= 0) ?? -1;
    this.show(this.cursor);
  }

  /**
   * Scrolls to where reading starts: the first change, or else the function's `firstLine`.
   * @param {number} firstLine
   */
  open(firstLine) {
    if (this.rows.some(isChange)) this.showChange(true);
    else this.show(this.rows.findIndex((it) => firstLine && it.line === firstLine));
  }

  /**
   * Scrolls to the next change below the view, or else to the first.
   * @param {boolean} fromStart
   */
  showChange(fromStart) {
    const { scrollTop, clientHeight } = this.scroller;
    const start = fromStart ? 0 : Math.floor((scrollTop + clientHeight) / ROW_HEIGHT);
    const next = this.rows.findIndex((row, at) => at >= start && isChange(row));
    this.show(next >= 0 ? next : this.rows.findIndex(isChange));
  }

  /**
   * Scrolls to the row at `position`, unless that is -1 or well in view.
   * @param {number} position
   */
  show(position) {
    const [top, { scrollTop, clientHeight }] = [position * ROW_HEIGHT, this.scroller];
    const margin = clientHeight / 5;
    if (
      position >= 0 &&
      (top < scrollTop + margin / 2 || top > scrollTop + clientHeight - margin)
    ) {
      this.scroller.scrollTop = top - margin;
    }
    this.draw();
  }
}
