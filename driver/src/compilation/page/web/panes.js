// Shares the window's width among the columns, so that none is ever off the screen.
//
// A pane is a place for a column, and keeps its width when the column in it changes. As many panes
// are open as fit, and those are the ones last asked for. On a phone one fits, so the buttons that
// show and hide panes work as tabs.

/**
 * A number is the pane of a pinned step.
 * @typedef {"source" | "current" | "graph" | number} Pane
 */

/** Each open pane gets this many pixels on average, and can be dragged down to the second figure. */
const [PANE_WIDTH, MIN_PANE_WIDTH] = [240, 100];
/** An arrow key moves a splitter this far. */
const SPLITTER_STEP = 24;

class Panes {
  /** @type {Pane[]} Those that the reader has not hidden, the last asked for first. */
  #wanted = [];
  /** @type {Map<Pane, number>} Widths are in proportion to these. */
  #weights = new Map();
  /** @type {Map<Pane, HTMLElement>} The open ones, from left to right. */
  #boxes = new Map();
  /** @type {Pane[]} All that there is a column for. */
  #offered = [];

  /**
   * @param {HTMLElement} root
   * @param {HTMLElement} bar Gets a button for each pane.
   * @param {() => void} render Is called when other panes are to be open.
   */
  constructor(root, bar, render) {
    this.root = root;
    this.bar = bar;
    this.render = render;
    let capacity = this.#capacity();
    new ResizeObserver(() => {
      if (capacity !== (capacity = this.#capacity())) render();
    }).observe(root);
  }

  /** @returns {number} */
  #capacity() {
    return Math.max(1, Math.floor(this.root.clientWidth / PANE_WIDTH));
  }

  /** @returns {Pane[]} */
  #candidates() {
    return this.#wanted.filter((it) => this.#offered.includes(it));
  }

  /**
   * @param {Pane} pane
   * @returns {boolean}
   */
  isOpen(pane) {
    return this.#boxes.has(pane);
  }

  /** @param {Pane[]} panes The one that matters most comes first. */
  want(...panes) {
    this.#wanted = [...new Set([...panes, ...this.#wanted])];
  }

  /** @param {Pane} pane */
  toggle(pane) {
    if (!this.isOpen(pane)) this.want(pane);
    else if (this.#capacity() > 1 && this.#boxes.size > 1) {
      // The others are to get its room, so none that was crowded out comes back.
      const gone = [pane, ...this.#offered.filter((it) => !this.isOpen(it))];
      this.#wanted = this.#wanted.filter((it) => !gone.includes(it));
    }
    this.render();
  }

  /**
   * Opens those of `offers` that are wanted and fit.
   * @param {{pane: Pane, name: string, content: () => HTMLElement}[]} offers From left to right.
   */
  arrange(offers) {
    this.#offered = offers.map((it) => it.pane);
    if (this.#candidates().length === 0) this.want("current");
    const chosen = this.#candidates().slice(0, this.#capacity());
    const old = this.#boxes;
    this.#boxes = new Map();
    for (const [pane, box] of old) if (!chosen.includes(pane)) box.remove();
    const open = offers.filter((it) => chosen.includes(it.pane));
    open.forEach(({ pane, name, content }, at) => {
      const box = old.get(pane) ?? this.#box(pane, name);
      this.#boxes.set(pane, box);
      if (this.root.children[at] !== box) this.root.insertBefore(box, this.root.children[at]);
      const column = content();
      if (column.parentElement === box) return;
      box.querySelector(".column")?.remove();
      box.prepend(column);
    });
    this.#applyWeights();
    this.#drawBar(offers);
  }

  /** @param {{pane: Pane, name: string}[]} offers */
  #drawBar(offers) {
    const focused = this.bar.querySelector(":focus")?.id;
    const buttons = offers.map(({ pane, name }) => {
      const made = button("", () => this.toggle(pane), name);
      made.id = typeof pane === "number" ? `step-${pane}` : pane;
      made.title = "Show or hide this column";
      made.ariaPressed = String(this.isOpen(pane));
      return made;
    });
    this.bar.replaceChildren(...buttons);
    buttons.find((it) => it.id === focused)?.focus();
  }

  /**
   * @param {Pane} pane
   * @param {string} name
   * @returns {HTMLElement}
   */
  #box(pane, name) {
    const hide = labelled(
      `Hide the column: ${name}`,
      button("hide", () => this.toggle(pane), "×"),
    );
    const splitter = labelled(`Resize the column: ${name}`, element("div", "splitter"));
    Object.assign(splitter, { tabIndex: 0, role: "separator", ariaOrientation: "vertical" });
    splitter.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      splitter.setPointerCapture(event.pointerId);
    });
    splitter.addEventListener("pointermove", (event) => {
      if (!splitter.hasPointerCapture(event.pointerId)) return;
      this.#widen(pane, event.x - centreOf(splitter).x);
    });
    splitter.addEventListener("keydown", (event) => {
      const direction = HORIZONTAL_ARROWS[event.key];
      if (direction && !isModified(event)) this.#widen(pane, direction * SPLITTER_STEP);
    });
    splitter.addEventListener("dblclick", () => {
      this.#weights.clear();
      this.#applyWeights();
    });
    return element("div", "pane", hide, splitter);
  }

  /**
   * Widens `pane` at the cost of the one to its right.
   * @param {Pane} pane
   * @param {number} pixels
   */
  #widen(pane, pixels) {
    const open = [...this.#boxes.keys()];
    /** @type {Pane[]} */
    const pair = [pane, open[open.indexOf(pane) + 1]];
    const [left, right] = pair.map((it) => this.#boxes.get(it)?.getBoundingClientRect().width ?? 0);
    const width = clamp(left + pixels, MIN_PANE_WIDTH, left + right - MIN_PANE_WIDTH);
    const weight = this.#weight(pair[0]) + this.#weight(pair[1]);
    this.#weights.set(pair[0], (weight * width) / (left + right));
    this.#weights.set(pair[1], weight - this.#weight(pair[0]));
    this.#applyWeights();
  }

  /**
   * The assembly starts narrower, since its lines are short.
   * @param {Pane} pane
   * @returns {number}
   */
  #weight(pane) {
    return this.#weights.get(pane) ?? (pane === data.steps.length - 1 ? 4 : 5);
  }

  #applyWeights() {
    const weights = [...this.#boxes.keys()].map((it) => this.#weight(it));
    const total = weights.reduce((sum, it) => sum + it, 0);
    for (const [pane, box] of this.#boxes) {
      const percent = (100 * this.#weight(pane)) / total;
      box.style.width = `${percent}%`;
      box.querySelector(".splitter")?.setAttribute("aria-valuenow", percent.toFixed(0));
    }
  }
}
